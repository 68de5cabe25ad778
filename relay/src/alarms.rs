//! A time for each of many numbered things, which is put off far more often than it comes.

use tickwire_protocol::Time;

const NEVER: u64 = u64::MAX;

/// Setting one is a single write. Finding those that are due is a pass over all, which is needed
/// only when the earliest that was set since the last pass has come.
#[derive(Default)]
pub struct Alarms {
    times_us: Vec<u64>,
    earliest: Option<Time>,
}

impl Alarms {
    #[inline]
    pub fn set(&mut self, index: usize, due: Option<Time>) {
        if index >= self.times_us.len() {
            self.times_us.resize(index + 1, NEVER);
        }
        self.times_us[index] = due.map_or(NEVER, Time::as_micros);
        self.earliest = Time::sooner(self.earliest, due);
    }

    /// None is due before this.
    pub fn earliest(&self) -> Option<Time> {
        self.earliest
    }

    /// Clears those that are due, and hands them to `wake`.
    #[inline]
    pub fn ring(&mut self, now: Time, mut wake: impl FnMut(usize)) {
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
