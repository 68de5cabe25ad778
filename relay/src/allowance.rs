//! So many of something in so long, of which any number may come at once.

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
    /// When all that has been spent will have come back.
    whole_at: Time,
}

impl Allowance {
    pub fn has_some(&self, rate: Rate, now: Time) -> bool {
        self.whole_at - now <= rate.each() * (rate.count - 1)
    }

    /// Spends one, if there is one.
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
