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
const MAX_BYTES_PER_SECOND: u32 = 2 << 20;
/// A sender that is polled once a frame may make up for this much time at once.
const BURST: Duration = Duration::from_millis(16);
/// More delay than this on every packet of a round is a queue, which would delay ticks too.
const MAX_QUEUE: Duration = Duration::from_millis(25);
/// More loss than this is taken for congestion.
const MAX_LOSS_PERCENT: usize = 35;
const FIRST_ROUND_TRIP: Duration = Duration::from_millis(150);
const MAX_LOSS_TIMEOUT: Duration = Duration::from_millis(1500);

pub struct Pacer {
    peer_ack_delay: Duration,
    round_trip: Option<Duration>,
    deviation: Duration,
    shortest: Duration,
    window_bytes: usize,
    ready_at: Time,
    round: Round,
}

/// About one round trip, after which the window is adjusted.
struct Round {
    ends: Time,
    shortest: Duration,
    packets: usize,
    resent: usize,
}

impl Pacer {
    pub fn new(peer_ack_delay: Duration) -> Self {
        Self {
            peer_ack_delay,
            round_trip: None,
            deviation: FIRST_ROUND_TRIP / 4,
            shortest: Duration::MAX,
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
    pub fn loss_timeout(&self) -> Duration {
        let slack = (self.deviation * 4).max(Duration::from_millis(20));
        (self.round_trip() + slack + self.peer_ack_delay).min(MAX_LOSS_TIMEOUT)
    }

    fn round_trip(&self) -> Duration {
        self.round_trip.unwrap_or(FIRST_ROUND_TRIP)
    }

    pub fn handle_packet(&mut self, bytes: usize, resent: bool, now: Time) {
        self.round.packets += 1;
        self.round.resent += usize::from(resent);
        // A window is spread over half a round trip.
        let spread = self.round_trip() * bytes as u32 / (2 * self.window_bytes as u32);
        let cost = spread.max(Duration::from_secs(bytes as u64) / MAX_BYTES_PER_SECOND);
        let earliest = Time::ZERO + (now - (Time::ZERO + BURST));
        self.ready_at = self.ready_at.max(earliest) + cost;
    }

    /// `wants_more` is whether there is anything that a larger window would let go.
    pub fn handle_round_trip(&mut self, sample: Duration, wants_more: bool, now: Time) {
        let sample = sample.min(MAX_LOSS_TIMEOUT);
        let smoothed = self.round_trip.unwrap_or(sample);
        self.deviation = (self.deviation * 3 + smoothed.abs_diff(sample)) / 4;
        self.round_trip = Some((smoothed * 7 + sample) / 8);
        self.shortest = self.shortest.min(sample);
        self.round.shortest = self.round.shortest.min(sample);
        if now < self.round.ends {
            return;
        }

        let next = Round::until(now + self.round_trip());
        let round = std::mem::replace(&mut self.round, next);
        let queued = round.shortest > self.shortest + MAX_QUEUE + self.peer_ack_delay;
        let lossy = round.packets >= 8 && round.resent * 100 > round.packets * MAX_LOSS_PERCENT;
        if queued || lossy {
            self.window_bytes = (self.window_bytes * 2 / 3).max(MIN_WINDOW_BYTES);
            if self.window_bytes == MIN_WINDOW_BYTES {
                // So little cannot be the cause: the path itself has become longer.
                self.shortest = round.shortest;
            }
        } else if wants_more {
            self.window_bytes = (self.window_bytes * 3 / 2).min(MAX_WINDOW_BYTES);
        }
    }
}

impl Round {
    fn until(ends: Time) -> Self {
        Self { ends, shortest: Duration::MAX, packets: 0, resent: 0 }
    }
}
