//! The rules and bots of Tickwire's bundled games.

// With clippy.toml, these keep floats and word-sized results out of the simulation.
#![deny(
    clippy::float_arithmetic,
    clippy::cast_possible_truncation,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss
)]

pub mod duel;
pub mod legion;
pub mod pirates;
pub mod sandbox;
mod settings;
pub mod ships;
pub mod snake;
pub mod space;

use std::sync::Arc;

use tickwire_sim::dynamic::{DynGame, of};

/// Every bundled game.
// This also compiles their generic code here, once, for all the crates that use it.
pub fn all() -> [Arc<dyn DynGame>; 6] {
    [
        of::<snake::Snake>(),
        of::<pirates::Pirates>(),
        of::<space::Space>(),
        of::<sandbox::Sandbox>(),
        of::<duel::Duel>(),
        of::<legion::Legion>(),
    ]
}
