//! How fast a lane may send.
//!
//! It backs off when a queue builds up on the path, or when loss is heavy. Backing off at any
//! loss, as TCP does, would make a snapshot crawl over just the links that need it soonest.

use std::time::Duration;

use super::MAX_PACKET_BYTES;
use crate::Time;

const MIN_WINDOW_BYTES: usize = 4 * MAX_PACKET_BYTES;
const FIRST_WINDOW_BYTES: usize = 16 * MAX_PACKET_BYTES;
const MAX_WINDOW_BYTES: usize = 160 * MAX_PACKET_BYTES;
/// Keeps one transfer from taking the relay's time, or overflowing a receiver's socket.
const MAX_BYTES_PER_SECOND: u64 = 2 << 20;
/// A sender that is polled once a frame may make up for this much time at once.
const BURST_US: u64 = 16_000;
/// More delay than this on every packet of a round is a queue, which would delay ticks too.
const MAX_QUEUE_US: u32 = 25_000;
/// More loss than this is taken for congestion.
const MAX_LOSS_PERCENT: u64 = 35;
const FIRST_ROUND_TRIP_US: u32 = 150_000;
const MAX_LOSS_TIMEOUT_US: u32 = 1_500_000;

pub struct Pacer {
    peer_ack_delay_us: u32,
    round_trip_us: Option<u32>,
    deviation_us: u32,
    shortest_us: u32,
    window_bytes: usize,
    ready_at: Time,
    round: Round,
}

/// About one round trip, after which the window is adjusted.
struct Round {
    ends: Time,
    shortest_us: u32,
    packets: u64,
    resent: u64,
}

impl Pacer {
    pub fn new(peer_ack_delay: Duration) -> Self {
        Self {
            peer_ack_delay_us: peer_ack_delay.as_micros() as u32,
            round_trip_us: None,
            deviation_us: FIRST_ROUND_TRIP_US / 4,
            shortest_us: u32::MAX,
            window_bytes: FIRST_WINDOW_BYTES,
            ready_at: Time::ZERO,
            round: Round::until(Time::ZERO),
        }
    }

    pub fn window_bytes(&self) -> usize {
        self.window_bytes
    }

    pub fn ready_at(&self) -> Time {
        self.ready_at
    }

    /// How long after sending a segment it is taken for lost.
    pub fn loss_timeout_us(&self) -> u64 {
        let slack_us = (self.deviation_us * 4).max(20_000);
        (self.round_trip_us() + slack_us + self.peer_ack_delay_us).min(MAX_LOSS_TIMEOUT_US).into()
    }

    fn round_trip_us(&self) -> u32 {
        self.round_trip_us.unwrap_or(FIRST_ROUND_TRIP_US)
    }

    pub fn handle_packet(&mut self, bytes: usize, resent: bool, now: Time) {
        self.round.packets += 1;
        self.round.resent += u64::from(resent);
        // A window is spread over half a round trip.
        let spread_us =
            u64::from(self.round_trip_us()) * bytes as u64 / (2 * self.window_bytes as u64);
        let cost_us = spread_us.max(bytes as u64 * 1_000_000 / MAX_BYTES_PER_SECOND);
        let earliest_us = now.as_micros().saturating_sub(BURST_US);
        self.ready_at = Time::from_micros(self.ready_at.as_micros().max(earliest_us) + cost_us);
    }

    /// `wants_more` is whether there is anything that a larger window would let go.
    pub fn handle_round_trip(&mut self, sample_us: u64, wants_more: bool, now: Time) {
        let sample_us = sample_us.min(MAX_LOSS_TIMEOUT_US.into()) as u32;
        let smoothed_us = self.round_trip_us.unwrap_or(sample_us);
        self.deviation_us = (self.deviation_us * 3 + smoothed_us.abs_diff(sample_us)) / 4;
        self.round_trip_us = Some((smoothed_us * 7 + sample_us) / 8);
        self.shortest_us = self.shortest_us.min(sample_us);
        self.round.shortest_us = self.round.shortest_us.min(sample_us);
        if now < self.round.ends {
            return;
        }

        let next = Round::until(now + Duration::from_micros(self.round_trip_us().into()));
        let round = std::mem::replace(&mut self.round, next);
        let queued = round.shortest_us > self.shortest_us + MAX_QUEUE_US + self.peer_ack_delay_us;
        let lossy = round.packets >= 8 && round.resent * 100 > round.packets * MAX_LOSS_PERCENT;
        if queued || lossy {
            self.window_bytes = (self.window_bytes * 2 / 3).max(MIN_WINDOW_BYTES);
            if self.window_bytes == MIN_WINDOW_BYTES {
                // The smallest window cannot fill a queue, so the path's own round trip has grown.
                self.shortest_us = round.shortest_us;
            }
        } else if wants_more {
            self.window_bytes = (self.window_bytes * 3 / 2).min(MAX_WINDOW_BYTES);
        }
    }
}

impl Round {
    fn until(ends: Time) -> Self {
        Self { ends, shortest_us: u32::MAX, packets: 0, resent: 0 }
    }
}
