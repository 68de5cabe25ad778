//! The client's running counts, as rates.

use std::time::Duration;

use tickwire_client::Stats;

/// Long enough to hold several ticks and pings, and for a figure to be read before it changes.
const PERIOD: Duration = Duration::from_secs(1);

/// Each is for one second.
#[derive(Clone, Copy, Default)]
pub struct Rates {
    pub bytes_in: f32,
    pub bytes_out: f32,
    pub rollbacks: f32,
}

#[derive(Default)]
pub struct Meter {
    /// The counts when this period began.
    began: Stats,
    age: Duration,
    rates: Rates,
}

impl Meter {
    pub fn follow(&mut self, stats: &Stats, elapsed: Duration) {
        self.age += elapsed;
        if self.age < PERIOD {
            return;
        }
        let rate = |count: fn(&Stats) -> u64| {
            count(stats).saturating_sub(count(&self.began)) as f32 / self.age.as_secs_f32()
        };
        let rates = Rates {
            bytes_in: rate(|stats| stats.bytes_in),
            bytes_out: rate(|stats| stats.bytes_out),
            rollbacks: rate(|stats| stats.rollbacks),
        };
        *self = Self { began: stats.clone(), age: Duration::ZERO, rates };
    }

    /// Those of the last whole period.
    pub fn rates(&self) -> Rates {
        self.rates
    }
}
