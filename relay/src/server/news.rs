//! What the helper threads tell the driver. Each message answers a job, so the queue stays short.

use tickwire_protocol::Label;

use super::ban_list::Ban;
use crate::store::keeper::Event;
use crate::{AuthResult, Vacancy, Verdict};

#[cfg_attr(not(all(feature = "cluster", feature = "backend")), expect(dead_code))]
pub enum News {
    Store(StoreKind, Label, Event),
    /// These rooms were in memory when the relay last stopped.
    LeftOpen(Vec<Label>),
    /// NATS has not taken a write, which will be tried again.
    NatsFailure,
    /// The pages of the cluster's other relays.
    Relays(Vec<String>),
    /// Another relay's page, how many more rooms it could open, and its free seats.
    Neighbour(String, usize, Option<Vec<Vacancy>>),
    NatsUp(bool),
    Bans(Vec<Ban>),
    /// The webhook has taken the result with this id.
    Posted(Label, String),
    PostFailed,
    /// How many results wait for it.
    Unposted(usize),
    Verdict(Verdict),
    Auth(AuthResult),
}

/// Which store a message or a metric is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoreKind {
    Disk,
    Nats,
}

impl StoreKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Disk => "disk",
            Self::Nats => "nats",
        }
    }
}
