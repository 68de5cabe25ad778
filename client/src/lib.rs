//! The Tickwire client, which keeps a game in step with a relay.
//!
//! [`Client`] is the logic and does no I/O, so it runs in a browser and under a virtual clock.
//! `Connection` gives it sockets, natively and in a browser, and is what a program uses.
//!
//! An author who needs no more than the client can depend on this crate alone, and implement
//! [`sim::Game`].

mod carrier;
mod client;
mod clock;
mod confirmed;
#[cfg(feature = "native")]
mod connection;
mod core;
mod couch;
mod damage;
mod effects;
mod history;
mod inbox;
mod local;
mod options;
mod outbox;
mod pace;
mod prediction;
mod random;
mod recording;
mod relays;
mod session;
mod sight;
#[cfg(feature = "native")]
mod sockets;
mod stats;
mod status;
mod trail;
mod uncollected;
mod zipper;

pub use self::core::Transmit;
pub use bytes::Bytes;
pub use carrier::{Carrier, Channel};
pub use client::Client;
pub use couch::LocalSeats;
pub use history::History;
pub use local::LocalPlayer;
pub use options::{MapCache, Options};
#[doc(hidden)]
pub use random::random;
pub use sight::{Between, DynSight, Sight};
#[cfg(all(feature = "native", not(target_family = "wasm")))]
#[doc(hidden)]
pub use sockets::exchange;
pub use stats::{Stats, Traffic};
pub use status::{Failure, Notice, Refusal, Status};
pub use tickwire_protocol::wire::{Lane, Lateness};
pub use tickwire_protocol::{
    Chat, ChatText, Checkpoint, Claims, Content, Crash, Desync, Header, Impairment, Line,
    ListedPlayer, ListedRoom, MadeBy, Password, RelayKey, RoomFilter, RoomList, Speaker, Ticket,
    Time,
};
#[doc(no_inline)]
pub use tickwire_sim as sim;
#[cfg(feature = "native")]
pub use {
    connection::Connection,
    sockets::{Address, Sockets},
};
