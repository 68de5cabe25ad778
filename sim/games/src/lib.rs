//! The rules and bots of Tickwire's bundled games.

// With clippy.toml, these keep floats and word-sized results out of the simulation.
#![deny(
    clippy::float_arithmetic,
    clippy::cast_possible_truncation,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss
)]

pub mod pirates;
pub mod sandbox;
pub mod ships;
pub mod snake;
pub mod space;
