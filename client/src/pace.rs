//! Whether a client that is behind is gaining on its room, and what speed it could keep up with.

use std::cmp::Ordering;
use std::time::Duration;

use tickwire_protocol::wire::limits::MIN_SPEED_PERCENT;
use tickwire_protocol::{Header, Time};

/// Long enough that a busy moment on the machine does not count against it.
const JUDGED_AFTER: Duration = Duration::from_secs(8);
/// A longer pause between updates is a frozen process, which says nothing about its speed.
const MAX_PAUSE: Duration = Duration::from_secs(1);
/// How long a client works at a backlog before it asks for a snapshot, and between askings.
const SKIP_AFTER: Duration = Duration::from_millis(2500);
/// About how long a fresh snapshot of a large state takes to be made, uploaded and downloaded.
const SNAPSHOT_TIME: Duration = Duration::from_secs(1);
/// How often a client works out the speed that it can keep up with.
const LOAD_EVERY: Duration = Duration::from_millis(500);
/// The share of its time that a client means to spend on ticks. The rest is for drawing, and for
/// making up what it has lost.
const BEARABLE_LOAD_PERCENT: u128 = 80;
/// A speed is claimed in such steps, and raised only by two, so that noise does not change it.
const SPEED_STEP_PERCENT: u8 = 5;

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

    /// The machine's speed in percent of real time, once it is known to be below the room's.
    pub fn too_slow(&self, header: &Header, speed_percent: u8) -> Option<u32> {
        let spent = self.last_worked - self.began;
        let needed = header.ticks_in(spent);
        let is_losing = self.ticks * 100 < needed * u64::from(speed_percent);
        (spent >= JUDGED_AFTER && is_losing).then(|| (self.ticks * 100 / needed) as u32)
    }

    /// Whether the client is gaining on its room, but so slowly that a newer snapshot would take it
    /// through `left` ticks sooner.
    pub fn gains_slowly(&self, header: &Header, left: u64) -> bool {
        let spent = self.last_worked - self.began;
        let gained = self.ticks.saturating_sub(header.ticks_in(spent));
        gained > 0 && spent.mul_f64(left as f64 / gained as f64) > SNAPSHOT_TIME
    }

    /// Whether it has lasted for longer than one slow frame.
    pub fn is_lasting(&self) -> bool {
        self.last_worked - self.began >= LOAD_EVERY
    }

    /// The room has changed its speed, so the client gets another chance to keep up.
    pub fn judge_anew(&mut self) {
        (self.began, self.ticks) = (self.last_worked, 0);
    }

    pub fn take_skip(&mut self) -> bool {
        let due = self.last_worked >= self.next_skip;
        if due {
            self.next_skip = self.last_worked + SKIP_AFTER;
        }
        due
    }
}

/// What a client's ticks have cost lately, and what it has told the relay of that.
pub struct Load {
    since: Time,
    ticks: u64,
    spent: Duration,
    pub claimed_percent: u8,
}

impl Load {
    pub fn new(now: Time) -> Self {
        Self { since: now, ticks: 0, spent: Duration::ZERO, claimed_percent: 100 }
    }

    /// Whether the client cannot keep up with the room's full rate.
    pub fn is_heavy(&self) -> bool {
        self.claimed_percent < 100
    }

    pub fn add(&mut self, ticks: u64, spent: Duration) {
        if ticks > 0 {
            (self.ticks, self.spent) = (self.ticks + ticks, self.spent + spent);
        }
    }

    /// The share of the room's rate that the client can keep up with, if that is news.
    pub fn poll_speed(&mut self, header: &Header, is_behind: bool, now: Time) -> Option<u8> {
        if now - self.since < LOAD_EVERY || self.ticks == 0 {
            return None;
        }
        let played = header.duration_of(std::mem::take(&mut self.ticks)).as_micros();
        let spent = std::mem::take(&mut self.spent).as_micros().max(1);
        self.since = now;
        let bearable = (played * BEARABLE_LOAD_PERCENT / spent).min(100) as u8;
        let bearable = (bearable - bearable % SPEED_STEP_PERCENT).max(MIN_SPEED_PERCENT);
        let is_news = match bearable.cmp(&self.claimed_percent) {
            Ordering::Less => is_behind || self.is_heavy(),
            Ordering::Equal => false,
            Ordering::Greater => {
                bearable >= (self.claimed_percent + 2 * SPEED_STEP_PERCENT).min(100)
            }
        };
        is_news.then(|| {
            self.claimed_percent = bearable;
            bearable
        })
    }
}
