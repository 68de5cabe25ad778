//! What the threads that work for the rooms tell the driver. Each answers a job, so few can wait.

use tickwire_protocol::Label;

use crate::Verdict;
use crate::store::keeper::Event;

#[cfg_attr(not(feature = "cluster"), expect(dead_code))]
pub enum News {
    Store(Sink, Label, Event),
    /// These rooms were in memory when the relay last stopped.
    LeftOpen(Vec<Label>),
    /// NATS has not taken a write, which will be tried again.
    NatsFailure,
    /// The pages of the cluster's other relays.
    Relays(Vec<String>),
    NatsUp(bool),
    Verdict(Verdict),
}

/// Which store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sink {
    Disk,
    Nats,
}

impl Sink {
    pub fn name(self) -> &'static str {
        match self {
            Self::Disk => "disk",
            Self::Nats => "nats",
        }
    }
}
