//! Tickwire is a deterministic lockstep engine. Implement [`Game`], and get late join, prediction,
//! replays and desync repair with it.
//!
//! [`app`] gives a binary the whole command line. A program with a frame loop of its own uses a
//! [`client::Connection`] instead.

mod app;
mod args;
mod commands;
mod flock;
mod identity;
mod interrupt;
mod participant;
mod recorder;
mod referee;
mod window;

pub use app::{App, app};
pub use tickwire_check::Check;
pub use tickwire_protocol::Header;
pub use tickwire_sim::{
    Bot, Event, Game, Invalid, LeaveReason, Name, Order, Plain, Player, PlayerId, Rng, Seat,
    Simulation, Step, Think, Tick, geometry,
};
#[doc(inline)]
pub use {
    tickwire_check as check, tickwire_client as client, tickwire_relay as relay,
    tickwire_replay as replay, tickwire_ui as ui,
};
