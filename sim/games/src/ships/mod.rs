//! What [Pirates](crate::pirates) and [Space](crate::space) share: ships, shots and their rules.
//!
//! Both games hold a [`Battle`], take the same [`Command`]s and emit the same [`Effect`]s. They
//! differ in their [`World`], which says how large it is, where land is and which [`Class`]es of
//! ship it has.
//!
//! Lengths are in units that suit a view at about a pixel each, and speeds in units a tick. The y
//! axis points down, so angles grow clockwise.

mod battle;
mod bot;
mod class;
mod command;
mod effect;
mod gunnery;
mod island;
mod lattice;
mod launch;
mod motion;
mod nearby;
mod packed;
mod rules;
mod ship;
mod shot;
mod validation;
mod world;

use tickwire_sim::Game;

pub use battle::Battle;
pub(crate) use bot::Pilot;
pub use class::{Class, Gun, Spec};
pub use command::{Command, Intent, Steering, Turn};
pub use effect::Effect;
pub use island::Island;
pub use ship::{Ship, ShipId};
pub use shot::{Shot, ShotId};
pub use world::World;

/// Long enough to see who did it and to choose another class.
pub const WRECK_TICKS: u8 = 75;
/// A new ship's shield outlasts every shot that was in the air at its launch.
pub const SHIELD_TICKS: u8 = 60;
/// How long a ship flashes after a hit.
pub const FLASH_TICKS: u8 = 6;
/// How long a ship must go unhit to change class: too long for that to be a way to duck.
pub const REFIT_TICKS: u8 = 30;
/// A click counts for this long, so one that comes just before the gun is ready is not lost.
pub const CLICK_TICKS: u8 = 6;
/// Bounds a state and a step. A full room with every gun firing has under 2,000 shots.
pub const MAX_SHOTS: usize = 12_000;

/// Pirates or Space, for code that serves both.
pub trait ShipGame: Game<Command = Command, Assets = World, Effect = Effect> {
    /// The ships and shots.
    fn battle(&self) -> &Battle;
}
