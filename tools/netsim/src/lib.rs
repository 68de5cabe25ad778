//! The real relay, clients and links on a simulated network, under a virtual clock.
//!
//! A [`World`] is steered by hand in scenario tests, or by a seed in [`run_seeds`].

mod audit;
mod chaos;
mod path;
mod peer;
pub mod probe;
mod world;

pub use chaos::run_seeds;
pub use path::{Carrier, Path};
pub use peer::Peer;
pub use world::World;
