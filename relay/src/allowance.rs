//! A token bucket: a count for each period, all of which may be spent at once.

use std::time::Duration;

use tickwire_protocol::Time;

#[derive(Clone, Copy)]
pub struct Rate {
    pub count: u32,
    pub per: Duration,
}

impl Rate {
    /// In whole microseconds, as a [`Time`] has no finer.
    fn each(self) -> Duration {
        Duration::from_micros((self.per.as_micros() as u64 / u64::from(self.count)).max(1))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Allowance {
    /// When the bucket will be full again.
    whole_at: Time,
}

impl Allowance {
    pub fn has_some(&self, rate: Rate, now: Time) -> bool {
        self.whole_at - now <= rate.each() * (rate.count - 1)
    }

    /// Takes a token, and returns false if there is none.
    pub fn spend(&mut self, rate: Rate, now: Time) -> bool {
        let has_some = self.has_some(rate, now);
        if has_some {
            self.whole_at = self.whole_at.max(now) + rate.each();
        }
        has_some
    }

    pub fn is_whole(&self, now: Time) -> bool {
        self.whole_at <= now
    }
}
