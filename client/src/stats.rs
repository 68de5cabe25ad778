//! What a client counts and measures.

use std::time::Duration;

use tickwire_sim::Tick;

use crate::outbox::Counts;

/// Counts since the client was made, and its latest measurements.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[doc(alias = "NetworkStats")]
pub struct Stats {
    /// The time for a message to reach the relay and an answer to come back.
    pub round_trip: Duration,
    /// How long a tick is held back, beyond its usual delay, so that jitter does not show.
    pub jitter_buffer: Duration,
    /// The tick of the first state that it held.
    pub first_tick: Tick,
    /// Ticks received and not yet run.
    pub backlog_ticks: u64,
    /// How far the predicted state is ahead of the confirmed one.
    pub predicted_ticks: u64,
    /// How often the predicted state had to be rebuilt.
    pub rollbacks: u64,
    /// The ticks that those have changed, each from its first wrong guess to the present.
    pub rollback_ticks: u64,
    /// How long a confirmed tick has lately taken to run.
    pub step_time: Duration,
    /// How long prediction has lately taken in an update.
    pub prediction_time: Duration,
    /// Commands that [`send`](crate::Client::send) accepted.
    pub commands_sent: u64,
    /// Those that have run.
    pub commands_applied: u64,
    /// Those that ran in the tick that they were predicted for.
    pub commands_on_time: u64,
    /// Those that never will run: see [`Notice::CommandsRefused`](crate::Notice::CommandsRefused).
    pub commands_refused: u64,
    /// How often a wrong state was put right.
    pub repairs: u64,
    /// How often a lost link was replaced.
    pub reconnects: u64,
    /// What carries the link, such as `UDP`.
    pub carrier: &'static str,
    /// The share of the relay's latest packets that were lost, where the carrier can tell.
    pub loss_percent: Option<u8>,
    /// Bytes of payload received.
    pub bytes_in: u64,
    /// Bytes of payload sent.
    pub bytes_out: u64,
}

/// What a driver has seen of its link since it last said.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Traffic {
    /// See [`Stats::carrier`].
    pub carrier: &'static str,
    /// See [`Stats::loss_percent`].
    pub loss_percent: Option<u8>,
    /// Bytes of payload received.
    pub bytes_in: u64,
    /// Bytes of payload sent.
    pub bytes_out: u64,
}

/// Moves a smoothed time towards its latest sample.
pub(crate) fn ease(time: &mut Duration, sample: Duration) {
    *time = (*time * 7 + sample) / 8;
}

impl Stats {
    pub(crate) fn count<const N: usize>(&mut self, players: [Counts; N]) {
        let sum = |count: fn(&Counts) -> u64| players.iter().map(count).sum();
        (self.commands_sent, self.commands_applied) = (sum(|it| it.sent), sum(|it| it.applied));
        (self.commands_on_time, self.commands_refused) =
            (sum(|it| it.on_time), sum(|it| it.refused));
    }

    pub(crate) fn add(&mut self, traffic: Traffic) {
        self.bytes_in += traffic.bytes_in;
        self.bytes_out += traffic.bytes_out;
        (self.carrier, self.loss_percent) = (traffic.carrier, traffic.loss_percent);
    }
}

impl Traffic {
    /// A copy, after which the bytes count from zero again.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self { bytes_in: 0, bytes_out: 0, ..*self })
    }
}
