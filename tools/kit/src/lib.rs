//! Tickwire is a deterministic lockstep engine. Implement [`Game`], and get late join, prediction,
//! replays and desync repair with it.
//!
//! Players send commands, and a relay that knows no game puts them in order. Every client runs the
//! same [`Game::step`] on them, and so holds the same state. This is a whole game, with `relay`,
//! `bots`, `verify`, `check` and the other commands:
//!
//! ```no_run
#![doc = include_str!("../examples/tug.rs")]
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | Give a binary the command line | [`app`] |
//! | Play and watch replays in a window | [`ui::View`] |
//! | Have the computer play | [`Bot`] |
//! | Move and collide without floats | [`geometry`] |
//! | Test for determinism | [`Check`] |
//! | Play in an engine with a frame loop of its own | [`client::Connection`] |
//! | Host a room in the game's own process | [`relay::Relay`] |
//!
//! The default feature `sdl` opens the windows, and needs SDL 2's development package. Everything
//! else works without it.

mod app;
mod args;
mod commands;
mod flock;
mod identity;
mod interrupt;
mod participant;
mod preferences;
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
