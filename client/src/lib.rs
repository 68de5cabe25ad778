//! The Tickwire client, which keeps a game in step with a relay.
//!
//! [`Client`] is the logic and does no I/O, so it runs in a browser and under a virtual clock.
//! `Connection` gives it sockets, and is what a native program uses.

mod client;
mod clock;
mod confirmed;
mod damage;
mod effects;
mod inbox;
#[cfg(feature = "native")]
mod native;
mod options;
mod outbox;
mod pace;
mod prediction;
mod recording;
mod relays;
mod session;
mod sight;
mod stats;
mod status;
mod trail;
mod uncollected;

pub use client::{Client, Transmit};
#[cfg(feature = "native")]
pub use native::{Address, Connection};
#[cfg(feature = "native")]
#[doc(hidden)]
pub use native::{Carrier, Route, exchange};
pub use options::Options;
pub use sight::{Between, Sight};
pub use stats::{Stats, Traffic};
pub use status::{Failure, Notice, Refusal, Status};
pub use tickwire_protocol::wire::{Lane, Lateness};
pub use tickwire_protocol::{Checkpoint, Desync, Impairment, Line, Password, Time};
