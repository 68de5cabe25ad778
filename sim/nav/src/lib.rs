//! Pathfinding and crowds on a grid, with the same results on every platform.
//!
//! A [`Grid`] says which cells are open. A [`Flow`] leads a group to a goal, and a [`Crowd`] keeps
//! its units apart and out of walls. A [`Pathfinder`] finds the shortest path for one unit.
//!
//! ```
//! use tickwire_nav::{Agent, Cell, Crowd, FlowCache, Grid, Point, Size, Stance};
//!
//! // A wall from top to bottom, with a gap.
//! let grid = Grid::from_fn(40, 20, |cell| cell.x != 20 || cell.y == 3)?;
//! let (flows, mut crowd) = (FlowCache::default(), Crowd::default());
//! let soldier = |y| Agent { at: Point::of_cell(2, y), radius: 96, team: 0, stance: Stance::Moving };
//! let mut units = Vec::from_iter((0..20).map(soldier));
//! let mut arrived = 0;
//!
//! for _tick in 0..400 {
//!     let flow = flows.towards(grid.layer(Size::ONE), Cell::new(35, 15));
//!     crowd.rebuild(&grid, units.iter().copied());
//!     for (index, unit) in units.iter_mut().enumerate() {
//!         let mut velocity = Point::ZERO;
//!         if unit.stance == Stance::Moving && let Some(heading) = flow.heading(unit.at) {
//!             if heading.has_arrived(arrived, unit.radius) {
//!                 unit.stance = Stance::Idle;
//!                 arrived += 1;
//!             } else {
//!                 velocity = heading.velocity(48);
//!             }
//!         }
//!         unit.at = crowd.advance(&grid, index, velocity);
//!     }
//! }
//! assert_eq!(arrived, 20);
//! # Ok::<(), tickwire_sim::Invalid>(())
//! ```
//!
//! No argument makes a method panic. Everything outside the grid is blocked.

// With clippy.toml, these keep floats and word-sized results out of the simulation.
#![deny(
    clippy::float_arithmetic,
    clippy::cast_possible_truncation,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss
)]

mod bitmap;
mod buckets;
mod cache;
mod cast;
mod crowd;
mod field;
mod flow;
mod grid;
mod jump;
mod layer;
mod map_file;
mod path;
mod point;
mod regions;
mod search;
mod separation;
mod size;
mod slide;
#[cfg(test)]
mod tests;

pub use cache::FlowCache;
pub use crowd::{Agent, Crowd, Stance, Teams};
pub use flow::{Flow, Heading};
pub use grid::Grid;
pub use layer::Layer;
pub use path::Path;
pub use point::{CELL, Cell, Point};
pub use search::{NoPath, Pathfinder};
pub use size::Size;
