//! A bad network, on purpose.

use std::collections::BTreeMap;
use std::time::Duration;

use tickwire_sim::Rng;

use crate::Time;

/// How much worse to make a link than it is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Impairment {
    /// Added to the round trip, half in each direction.
    pub lag: Duration,
    /// Each packet's delay varies by up to this much either way, but never falls below zero.
    pub jitter: Duration,
    /// The share of packets lost in each direction, from 0 to 100.
    pub loss_percent: f32,
}

impl Impairment {
    /// One with these fields.
    pub fn new(lag_ms: u64, jitter_ms: u64, loss_percent: f32) -> Self {
        let [lag, jitter] = [lag_ms, jitter_ms].map(Duration::from_millis);
        Self { lag, jitter, loss_percent }
    }
}

/// One direction of an impaired link.
pub struct DelayLine<T> {
    /// By when each is due, and then in order of sending.
    queue: BTreeMap<(Time, u64), T>,
    sent: u64,
    rng: Rng,
}

impl<T> DelayLine<T> {
    /// A real network's queues are finite too.
    const MAX_DATAGRAMS: usize = 4096;
    /// What a loss costs TCP on top of a round trip: its shortest retransmission timer.
    const STALL: Duration = Duration::from_millis(200);

    /// An empty line. `seed` decides its losses and delays.
    pub fn new(seed: u64) -> Self {
        Self { queue: BTreeMap::new(), sent: 0, rng: Rng::new(seed) }
    }

    /// Sends a datagram, which may be lost or overtaken.
    pub fn push_datagram(&mut self, datagram: T, impairment: &Impairment, now: Time) {
        if !self.loses(impairment) && self.queue.len() < Self::MAX_DATAGRAMS {
            let due = now + self.delay(impairment);
            self.insert(due, datagram);
        }
    }

    /// Sends a message as TCP would: a loss holds it up, and all that follows it.
    pub fn push_in_order(&mut self, message: T, impairment: &Impairment, now: Time) {
        let stall =
            if self.loses(impairment) { impairment.lag + Self::STALL } else { Duration::ZERO };
        let last = self.queue.last_key_value().map_or(now, |((due, _), _)| *due);
        let due = last.max(now + self.delay(impairment) + stall);
        self.insert(due, message);
    }

    /// The next thing that has arrived by `now`.
    pub fn pop(&mut self, now: Time) -> Option<T> {
        Some(self.queue.first_entry().filter(|entry| entry.key().0 <= now)?.remove())
    }

    /// When the next thing arrives.
    pub fn next_due(&self) -> Option<Time> {
        self.queue.first_key_value().map(|((due, _), _)| *due)
    }

    /// How many things are on their way.
    pub fn len(&self) -> usize {
        self.queue.len()
    }

    /// Whether nothing is on its way.
    pub fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    fn insert(&mut self, due: Time, item: T) {
        self.sent += 1;
        self.queue.insert((due, self.sent), item);
    }

    fn loses(&mut self, impairment: &Impairment) -> bool {
        self.rng.chance((impairment.loss_percent * 100.0) as u32, 10_000)
    }

    fn delay(&mut self, impairment: &Impairment) -> Duration {
        let wobble = impairment.jitter * self.rng.below(2001) / 1000;
        (impairment.lag / 2 + wobble).saturating_sub(impairment.jitter)
    }
}
