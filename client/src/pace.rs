//! Whether a client that is behind is gaining on its room.

use std::time::Duration;

use tickwire_protocol::{Header, Time};

/// Long enough that a busy moment on the machine does not count against it.
const JUDGED_AFTER: Duration = Duration::from_secs(8);
/// A longer pause between updates is a frozen process, which says nothing about its speed.
const MAX_PAUSE: Duration = Duration::from_secs(1);
/// How long a client works at a backlog before it asks for a snapshot, and between askings.
const SKIP_AFTER: Duration = Duration::from_millis(2500);

/// A spell of updates that each ran out of time before they ran out of ticks.
pub struct Pace {
    began: Time,
    ticks: u64,
    last_worked: Time,
    next_skip: Time,
}

impl Pace {
    /// Adds an update that ran `ticks` from `started` until `now`, with more still to run.
    pub fn strained(spell: Option<Self>, ticks: u64, started: Time, now: Time) -> Self {
        let fresh = Self {
            began: started,
            ticks: 0,
            last_worked: started,
            next_skip: started + SKIP_AFTER,
        };
        let spell = spell.filter(|spell| started - spell.last_worked < MAX_PAUSE).unwrap_or(fresh);
        Self { ticks: spell.ticks + ticks, last_worked: now, ..spell }
    }

    /// The machine's speed in percent of real time, once it is known to be too low.
    pub fn too_slow(&self, header: &Header) -> Option<u32> {
        let spent = self.last_worked - self.began;
        let needed = header.ticks_in(spent);
        (spent >= JUDGED_AFTER && self.ticks < needed).then(|| (self.ticks * 100 / needed) as u32)
    }

    pub fn take_skip(&mut self) -> bool {
        let due = self.last_worked >= self.next_skip;
        if due {
            self.next_skip = self.last_worked + SKIP_AFTER;
        }
        due
    }
}
