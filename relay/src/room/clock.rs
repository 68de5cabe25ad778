//! When ticks are due.

use std::time::Duration;

use tickwire_protocol::{Header, Time};

use crate::limits::MAX_CLOCK_DEBT;

/// Counts from one origin, so that neither rounding nor late wake-ups add up to drift.
pub struct Clock {
    origin: Time,
    /// How many beats from the origin the next one is.
    beats: u64,
    next_beat: Time,
    speed_percent: u8,
}

impl Clock {
    /// Its beats are those after `now` that are a whole number of ticks after `origin`.
    pub fn start(header: &Header, origin: Time, now: Time) -> Self {
        let beats = header.ticks_in(now + Duration::from_micros(1) - origin).max(1);
        Self { origin, beats, next_beat: origin + header.duration_of(beats), speed_percent: 100 }
    }

    /// Its first beat is one tick after `origin`, at a share of the room's rate.
    pub fn at_speed(header: &Header, origin: Time, speed_percent: u8) -> Self {
        let mut clock = Self { origin, beats: 0, next_beat: origin, speed_percent };
        clock.count_beat(header);
        clock
    }

    pub fn speed_percent(&self) -> u8 {
        self.speed_percent
    }

    fn count_beat(&mut self, header: &Header) {
        self.beats += 1;
        let elapsed = header.duration_of(self.beats * 100) / u32::from(self.speed_percent);
        self.next_beat = self.origin + elapsed;
    }

    /// The same with one more beat, which is due at once.
    pub fn hurried(self, now: Time) -> Self {
        Self { beats: self.beats - 1, next_beat: now, ..self }
    }

    pub fn next_beat(&self) -> Time {
        self.next_beat
    }

    /// Takes the next beat if it is due, and says when that was.
    pub fn beat(&mut self, header: &Header, now: Time) -> Option<Time> {
        let due = Some(self.next_beat).filter(|due| now >= *due)?;
        if now - due <= MAX_CLOCK_DEBT {
            self.count_beat(header);
        } else if self.speed_percent == 100 {
            *self = Self::start(header, self.origin, now);
        } else {
            *self = Self::at_speed(header, now, self.speed_percent);
        }
        Some(due)
    }

    /// The time since the last beat was due, in 256ths of a tick.
    pub fn phase(&self, header: &Header, now: Time) -> u8 {
        let left = (self.next_beat - now).as_micros() as u64 * u64::from(header.rate) * 256;
        256_u64
            .saturating_sub(left * u64::from(self.speed_percent) / 100_000_000)
            .try_into()
            .unwrap_or(u8::MAX)
    }
}
