//! Rigid bodies in the plane, with the same results on every platform and in every profile.
//!
//! A [`World`] is a field of a game's state. It is cheap to clone, saves all that a later step
//! reads, and checks itself as it is loaded. Units are metres, kilograms, seconds and radians.
//!
//! ```
//! use tickwire_physics::{BodyDef, Config, Shape, World};
//! use tickwire_sim::geometry::{Bounds, Fixed, Vec2};
//!
//! let arena = Bounds::new(Vec2::ZERO, Vec2::int(40, 30));
//! let mut world = World::new(Config::new(30, arena))?;
//! let block = BodyDef::new(Shape::rectangle(Fixed::ONE, Fixed::ONE)?);
//! let left = world.add(block.position(Vec2::int(10, 10)))?;
//! let right = world.add(block.position(Vec2::int(11, 10)))?;
//! world.weld(left, right, Vec2::int(10, 10))?;
//!
//! world.apply_impulse(left, Vec2::int(6, 0), Vec2::int(10, 10));
//! for _ in 0..30 {
//!     world.step();
//! }
//! assert_eq!(world.body(right).map(|body| body.position().x.round()), Some(14));
//! # Ok::<(), tickwire_physics::Error>(())
//! ```
//!
//! No argument makes a method panic. A number out of [range](limits) is clamped unless the method
//! returns an error for it, and the id of something that has been removed names nothing.

// With clippy.toml, these keep floats and word-sized results out of the simulation.
#![deny(
    clippy::float_arithmetic,
    clippy::cast_possible_truncation,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss
)]

mod backstop;
mod body;
mod broad;
mod character;
mod config;
mod contact;
mod definition;
mod error;
mod force;
mod group;
mod hull;
pub mod limits;
mod narrow;
mod number;
mod packed;
mod pairs;
mod query;
mod role;
mod rope;
mod row;
mod sets;
mod shape;
mod sleep;
mod slots;
mod solver;
mod step;
#[cfg(test)]
mod tests;
mod tree;
mod weld;
mod world;

pub use body::{Body, BodyId, Surface};
pub use character::{Character, Ground, Moved};
pub use config::Config;
pub use definition::BodyDef;
pub use error::Error;
pub use query::RayHit;
pub use rope::{Anchor, Rope, RopeId};
pub use shape::Shape;
pub use step::Hit;
pub use weld::{Weld, WeldId};
pub use world::World;
