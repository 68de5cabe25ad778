//! When an end says what has arrived.
//!
//! An acknowledgement of its own is a packet of some forty bytes, and costs a relay as much time as
//! a tick does. So it waits for something to ride on, unless much is being repeated meanwhile.

use std::time::Duration;

use super::Side;
use crate::Time;

/// With this much unacknowledged, repeating it costs more than an acknowledgement.
pub const PROMPT_BYTES: usize = 24;

/// How long an acknowledgement waits.
#[derive(Clone, Copy)]
pub struct Delays {
    /// After the one before, once there is much to acknowledge or the link loses packets.
    pub prompt: Duration,
    /// After the first thing to acknowledge, in any case.
    pub lazy: Duration,
}

impl Delays {
    /// A tick comes sooner, and a client has little to repeat.
    pub const RELAY: Self =
        Self { prompt: Duration::from_millis(120), lazy: Duration::from_millis(120) };
    /// A ping comes sooner.
    pub const CLIENT: Self =
        Self { prompt: Duration::from_millis(40), lazy: Duration::from_millis(240) };
    /// The bulk lane is always acknowledged at once.
    pub const NONE: Self = Self { prompt: Duration::ZERO, lazy: Duration::ZERO };
}

pub struct Acks {
    side: Side,
    due: Option<Time>,
    owed_bytes: usize,
    last_sent: Time,
}

impl Acks {
    pub fn new(side: Side) -> Self {
        Self { side, due: None, owed_bytes: 0, last_sent: Time::ZERO }
    }

    pub fn due(&self) -> Option<Time> {
        self.due
    }

    /// A packet that brings nothing new is a repeat, so the last acknowledgement may be lost.
    pub fn owe(&mut self, new_bytes: usize, is_lossy: bool, now: Time) {
        self.owed_bytes += new_bytes;
        let is_pressing = self.owed_bytes >= PROMPT_BYTES || new_bytes == 0 || is_lossy;
        self.owe_by(match self.side {
            Side::Relay => now + Delays::RELAY.lazy,
            Side::Client if is_pressing => now.max(self.last_sent + Delays::CLIENT.prompt),
            Side::Client => now + Delays::CLIENT.lazy,
        });
    }

    pub fn owe_by(&mut self, due: Time) {
        self.due = Some(self.due.map_or(due, |earlier| earlier.min(due)));
    }

    /// A packet is going out. Returns whether anything was owed.
    pub fn settle(&mut self, now: Time) -> bool {
        (self.owed_bytes, self.last_sent) = (0, now);
        self.due.take().is_some()
    }
}
