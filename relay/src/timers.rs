//! One deadline for each connection. Deadlines are moved far more often than they expire.

use tickwire_protocol::Time;

const NEVER: u64 = u64::MAX;

/// Setting a deadline is a single write. Finding the expired ones takes a pass over all, which runs
/// only once `earliest` has come.
#[derive(Default)]
pub struct Timers {
    times_us: Vec<u64>,
    earliest: Option<Time>,
}

impl Timers {
    #[inline]
    pub fn set(&mut self, index: usize, due: Option<Time>) {
        if index >= self.times_us.len() {
            self.times_us.resize(index + 1, NEVER);
        }
        self.times_us[index] = due.map_or(NEVER, Time::as_micros);
        self.earliest = Time::sooner(self.earliest, due);
    }

    /// No deadline is earlier than this.
    pub fn earliest(&self) -> Option<Time> {
        self.earliest
    }

    /// Clears the deadlines that have expired, and calls `wake` with the index of each.
    #[inline]
    pub fn expire(&mut self, now: Time, mut wake: impl FnMut(usize)) {
        if self.earliest.is_none_or(|earliest| now < earliest) {
            return;
        }
        let mut earliest_us = NEVER;
        for (index, time_us) in self.times_us.iter_mut().enumerate() {
            if *time_us <= now.as_micros() {
                *time_us = NEVER;
                wake(index);
            }
            earliest_us = earliest_us.min(*time_us);
        }
        self.earliest = (earliest_us != NEVER).then(|| Time::from_micros(earliest_us));
    }
}
