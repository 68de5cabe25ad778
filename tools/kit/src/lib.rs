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
//! | Draw images and play sound files | [`ui::Image`], [`ui::Sound`] |
//! | Take held buttons as input | [`Buttons`], [`Inputs`] |
//! | Have the computer play | [`Bot`] |
//! | Move and collide without floats | [`geometry`] |
//! | Simulate rigid bodies, welds and ropes | [`physics`] |
//! | Find paths, and keep crowds apart | [`nav`] |
//! | Keep and command thousands of units | [`Table`], [`IdSet`] |
//! | Test for determinism | [`Check`] |
//! | Test on a simulated network | [`testing::Room`] |
//! | Play in an engine with a frame loop of its own | [`client::Connection`] |
//! | Play over sockets of its own | [`client::Carrier`] |
//! | Describe a game at run time | [`dynamic`] |
//! | Host a room in the game's own process | [`relay::Relay`] |
//! | Play with no server | [`lan::connect`] |
//!
//! The default feature `sdl` opens the windows, and needs SDL 2's development package. Everything
//! else works without it. Built for wasm, [`app`] is the browser's client, and the crate has no
//! `Check`, relay or peer.
//!
//! What these pages show is stable. Items that they hide serve Tickwire's own crates, and can
//! change in any release.

mod app;
#[cfg(not(target_family = "wasm"))]
mod args;
#[cfg(not(target_family = "wasm"))]
mod bots;
#[cfg(not(target_family = "wasm"))]
mod commands;
#[cfg(not(target_family = "wasm"))]
mod console;
#[cfg(not(target_family = "wasm"))]
mod files;
#[cfg(not(target_family = "wasm"))]
mod identity;
#[cfg(not(target_family = "wasm"))]
mod interrupt;
#[cfg(not(target_family = "wasm"))]
mod invitation;
#[cfg(not(target_family = "wasm"))]
mod maps;
#[cfg(not(target_family = "wasm"))]
mod participant;
#[cfg(not(target_family = "wasm"))]
mod preferences;
mod program;
#[cfg(not(target_family = "wasm"))]
mod recorder;
#[cfg(not(target_family = "wasm"))]
mod referee;
#[cfg(not(target_family = "wasm"))]
mod registry;
#[cfg(not(target_family = "wasm"))]
mod target;
#[cfg(not(target_family = "wasm"))]
pub mod testing;
#[cfg(not(target_family = "wasm"))]
mod window;
#[cfg(not(target_family = "wasm"))]
mod wish;

#[cfg(not(target_family = "wasm"))]
pub use app::run_dyn;
pub use app::{App, app};
pub use program::Args;
#[cfg(not(target_family = "wasm"))]
pub use tickwire_check::Check;
pub use tickwire_protocol::{Content, Header, Label};
pub use tickwire_sim::{
    AccountId, Autopilot, Bot, Buttons, Event, Game, IdSet, Inputs, Invalid, LeaveReason, Name,
    Order, Plain, Player, PlayerId, Rng, Roster, Seat, Simulation, Snapshot, StateBytes, StateHash,
    Step, Stepped, Table, Think, Tick, TickEvents, dynamic, geometry,
};
#[cfg(not(target_family = "wasm"))]
#[doc(inline)]
pub use {tickwire_check as check, tickwire_lan as lan};
#[doc(inline)]
pub use {
    tickwire_client as client, tickwire_nav as nav, tickwire_physics as physics,
    tickwire_replay as replay, tickwire_ui as ui,
};

/// The relay, which orders players' commands into ticks. It knows no game.
// Listed by name, since rustdoc would show the crate's hidden re-exports here.
#[cfg(not(target_family = "wasm"))]
pub mod relay {
    #[doc(inline)]
    pub use tickwire_relay::{
        Admin, CertificateFiles, Config, Error, Limits, PageUrl, Referee, Relay, Webhook,
    };
}
