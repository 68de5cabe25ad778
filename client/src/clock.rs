//! The room's clock as seen from here.
//!
//! Two offsets are tracked, each of which mixes the clocks' difference with a one-way delay. One
//! says when a tick will have arrived, which paces the confirmed state. The other says which tick
//! a command sent now will reach, which is how far to predict. Neither needs the delays to be
//! equal, and their sum is the round trip.

use std::collections::VecDeque;
use std::time::Duration;

use tickwire_protocol::Time;
use tickwire_protocol::wire::limits::MAX_OPEN_PINGS;
use tickwire_sim::Tick;

/// Samples are kept this long: short enough to follow a link, long enough to see its tail.
const WINDOW: Duration = Duration::from_secs(5);
/// More than a window holds at the highest rate.
const MAX_SAMPLES: usize = 2048;
/// The share of samples that an offset covers. The rest arrive late.
const COVERED_PERCENT: usize = 95;
/// Added to each offset, for timers and scheduling.
const MARGIN_S: f64 = 0.004;
/// The most that the game's speed is bent by to move an offset, which the eye does not notice.
const MAX_SLEW: f64 = 0.03;
/// A sample this far off is a spike, not jitter. Buffering for it would only add delay.
const SPIKE_S: f64 = 0.25;
/// After spikes for this long the delay has really changed, and the offset jumps.
const SPIKE_PATIENCE: Duration = Duration::from_secs(1);
/// For this long after its first sample an offset is set rather than slewed.
const SETTLING_TIME: Duration = Duration::from_secs(1);
const TRANSIT_EVERY: Duration = Duration::from_millis(100);

/// A moment on the room's clock: `fraction` of the way from `tick` to the next.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Moment {
    pub tick: Tick,
    pub fraction: f32,
}

pub struct Clock {
    rate: f64,
    /// Both clocks are counted from here, so that floats stay precise at any tick.
    origin: (Time, Tick),
    /// Local time at which a tick arrives, less the room's time at which it closed.
    arrival: Offset,
    /// The room's time at which a message arrives, less the local time at which it was sent.
    departure: Offset,
    /// Like `arrival`, but without the time that ticks wait here for a slow frame to end.
    transit: Offset,
    /// The sample of the last tick to be read since the previous update, which has waited least.
    freshest_s: Option<f64>,
    /// Ticks up to here are sent as history, long after they closed.
    history_end: Tick,
    open_pings: VecDeque<Time>,
    updated: Time,
    /// Input is read between updates, so a command leaves up to this much later than it seems to.
    frame_s: f64,
}

impl Clock {
    pub fn new(rate: u16, head: Tick, now: Time) -> Self {
        let (arrival, departure, open_pings) = Default::default();
        Self {
            rate: rate.into(),
            origin: (now, head),
            history_end: head,
            arrival,
            departure,
            transit: Offset::default(),
            freshest_s: None,
            open_pings,
            updated: now,
            frame_s: 0.0,
        }
    }

    pub fn ignore_up_to(&mut self, head: Tick) {
        self.history_end = head;
    }

    pub fn handle_tick(&mut self, tick: Tick, now: Time) {
        if tick <= self.history_end {
            return;
        }
        let sample_s = self.local_s(now) - self.room_s(tick, 0.0);
        self.freshest_s = Some(sample_s);
        if self.arrival.sample(sample_s, now) {
            // The room's clock may have been stopped, which moves the other offset too.
            self.departure = Offset::default();
        }
    }

    /// Notes a ping, unless too many are unanswered to send another.
    pub fn open_ping(&mut self, now: Time) -> bool {
        let open = self.open_pings.len() < MAX_OPEN_PINGS;
        self.open_pings.extend(open.then_some(now));
        open
    }

    /// `head` is the latest tick, unless the room is paused.
    pub fn handle_pong(&mut self, head: Option<Tick>, phase: u8, now: Time) {
        if let (Some(sent), Some(head)) = (self.open_pings.pop_front(), head) {
            self.departure
                .sample(self.room_s(head, f64::from(phase) / 256.0) - self.local_s(sent), now);
        }
    }

    /// The room's clock has stood still, so what was measured no longer holds.
    pub fn restart(&mut self, head: Tick, now: Time) {
        (self.origin, self.history_end) = ((now, head), self.history_end.max(head));
        (self.arrival, self.departure, self.transit, self.freshest_s) = Default::default();
    }

    /// After `head` the room closes this many ticks a second. The offsets still hold.
    pub fn change_rate(&mut self, rate: f64, head: Tick) {
        if let Ok(passed) = Duration::try_from_secs_f64(self.room_s(head, 0.0)) {
            self.origin = (self.origin.0 + passed, head);
        }
        self.rate = rate;
    }

    /// The room has started afresh on the same link, so its pings will still be answered.
    pub fn inherit_pings(&mut self, old: Self) {
        self.open_pings = old.open_pings;
    }

    pub fn update(&mut self, now: Time) {
        let elapsed_s = (now - std::mem::replace(&mut self.updated, now)).as_secs_f64();
        self.frame_s += (elapsed_s.min(0.05) - self.frame_s) / 16.0;
        // A few samples a second are enough for a figure to show.
        let is_due =
            self.transit.samples.back().is_none_or(|(last, _)| now - *last >= TRANSIT_EVERY);
        if let Some(sample_s) = self.freshest_s.take().filter(|_| is_due) {
            // It has waited for up to a frame, and no longer than the next tick takes to come.
            self.transit.sample(sample_s - elapsed_s.min(1.0 / self.rate) / 2.0, now);
        }
        self.transit.slew(elapsed_s);
        self.arrival.slew(elapsed_s);
        self.departure.slew(elapsed_s);
    }

    /// The moment to show of the confirmed state, as of the last update.
    pub fn playout(&self) -> Option<Moment> {
        Some(self.moment(self.local_s(self.updated) - self.arrival.value_s? - MARGIN_S))
    }

    /// Where the room will be when a command sent now reaches it, if that is late by `slack`.
    pub fn reach(&self, slack: Duration) -> Option<Moment> {
        let delay_s = self.departure.value_s? + self.frame_s + MARGIN_S + slack.as_secs_f64();
        Some(self.moment(self.local_s(self.updated) + delay_s))
    }

    pub fn round_trip(&self) -> Option<Duration> {
        let known = self.transit.value_s.is_some() && self.departure.value_s.is_some();
        known.then(|| {
            Duration::try_from_secs_f64(self.transit.median_s + self.departure.median_s)
                .unwrap_or_default()
        })
    }

    pub fn jitter_buffer(&self) -> Duration {
        let buffer_s =
            self.arrival.value_s.map_or(0.0, |value_s| value_s + MARGIN_S - self.arrival.median_s);
        Duration::try_from_secs_f64(buffer_s).unwrap_or_default()
    }

    fn local_s(&self, time: Time) -> f64 {
        (time.as_micros() as f64 - self.origin.0.as_micros() as f64) / 1e6
    }

    fn room_s(&self, tick: Tick, fraction: f64) -> f64 {
        (tick.wrapping_sub(self.origin.1) as i64 as f64 + fraction) / self.rate
    }

    fn moment(&self, room_s: f64) -> Moment {
        let ticks = room_s * self.rate;
        let tick = self.origin.1.saturating_add_signed(ticks.floor() as i64);
        Moment { tick, fraction: (ticks - ticks.floor()) as f32 }
    }
}

/// Follows the high end of noisy samples, gently.
#[derive(Default)]
struct Offset {
    samples: VecDeque<(Time, f64)>,
    first_sampled: Time,
    spiking_since: Option<Time>,
    median_s: f64,
    target_s: f64,
    value_s: Option<f64>,
}

impl Offset {
    /// Returns whether the offset jumped.
    fn sample(&mut self, sample_s: f64, now: Time) -> bool {
        let spike = self.value_s.is_some_and(|value_s| {
            sample_s > value_s + SPIKE_S || sample_s < self.median_s - SPIKE_S
        });
        if spike {
            // Nothing arrives early by chance, so a low sample is believed at once.
            let late = sample_s > self.median_s;
            if late && now - *self.spiking_since.get_or_insert(now) < SPIKE_PATIENCE {
                return false;
            }
            *self = Self::default();
        }
        self.spiking_since = None;
        if self.value_s.is_none() {
            self.first_sampled = now;
        }

        while self.samples.pop_front_if(|(taken, _)| now - *taken > WINDOW).is_some() {}
        self.samples.truncate(MAX_SAMPLES);
        self.samples.push_back((now, sample_s));
        let mut sorted: Vec<f64> = self.samples.iter().map(|(_, sample_s)| *sample_s).collect();
        let count = sorted.len();
        let mut percentile = |percent: usize| {
            *sorted.select_nth_unstable_by(count * percent / 100, f64::total_cmp).1
        };
        (self.median_s, self.target_s) = (percentile(50), percentile(COVERED_PERCENT));
        if now - self.first_sampled < SETTLING_TIME {
            self.value_s = Some(self.target_s);
        }
        spike
    }

    fn slew(&mut self, elapsed_s: f64) {
        if let Some(value_s) = &mut self.value_s {
            // Aims to close the gap in half a second.
            let speed = ((self.target_s - *value_s) * 2.0).clamp(-MAX_SLEW, MAX_SLEW);
            *value_s += speed * elapsed_s.min(0.5);
        }
    }
}
