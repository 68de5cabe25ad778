//! When ticks are due.

use std::time::Duration;

use tickwire_protocol::{Header, Time};

use crate::limits::MAX_CLOCK_DEBT;

/// Counts from one starting time, so that neither rounding nor late wake-ups add up to drift.
pub struct Clock {
    started: Time,
    beats: u64,
}

impl Clock {
    pub fn start(now: Time) -> Self {
        Self { started: now, beats: 0 }
    }

    /// A clock whose first beat is due at once.
    pub fn overdue(header: &Header, now: Time) -> Self {
        Self::start(Time::ZERO + (now - (Time::ZERO + header.duration_of(1))))
    }

    pub fn next_beat(&self, header: &Header) -> Time {
        self.started + header.duration_of(self.beats + 1)
    }

    /// Takes the next beat if it is due, and says how late it is.
    pub fn beat(&mut self, header: &Header, now: Time) -> Option<Duration> {
        let due = self.next_beat(header);
        if now - due > MAX_CLOCK_DEBT {
            *self = Self::start(now);
        } else if now >= due {
            self.beats += 1;
        }
        (now >= due).then(|| now - due)
    }

    /// The time since the last beat was due, in 256ths of a tick.
    pub fn phase(&self, header: &Header, now: Time) -> u8 {
        let since = now - (self.started + header.duration_of(self.beats));
        header.ticks_in(since.saturating_mul(256)).try_into().unwrap_or(u8::MAX)
    }
}
