//! What a Tickwire game is made of: the [`Game`] and [`Bot`] traits, [`Event`]s and an [`Rng`].
//!
//! [`Simulation`] runs a game over the ticks of a stream. Live play and replays both go through
//! it, which is why they cannot disagree.

// With clippy.toml, these keep floats and word-sized results out of the simulation.
#![deny(
    clippy::float_arithmetic,
    clippy::cast_possible_truncation,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss
)]

mod account;
mod bot;
mod buttons;
mod decoder;
mod digest;
pub mod dynamic;
mod event;
mod game;
pub mod geometry;
mod id_set;
mod name;
mod plain;
mod rng;
mod roster;
mod settings;
mod simulation;
mod snapshot;
mod table;

pub use account::AccountId;
pub use bot::{Autopilot, Bot, Think};
pub use buttons::{Buttons, Inputs};
pub use digest::{PlayerId, StateHash};
pub use event::{Event, LeaveReason, Order, Seat, Tick, TickEvents};
pub use game::{Game, Invalid, Step};
pub use id_set::IdSet;
pub use name::Name;
pub use plain::Plain;
pub use rng::Rng;
pub use roster::{Player, Roster};
pub use simulation::{Simulation, Stepped};
pub use snapshot::{Snapshot, StateBytes};
pub use table::Table;
