//! The real relay, clients and links on a simulated network, under a virtual clock.
//!
//! A [`World`] is steered by hand in scenario tests, or by a seed in [`run_seeds`]. A [`Mesh`] is
//! the same without a relay. A world can also store its rooms, on a [`Disk`] that fails.

mod audit;
mod carrier;
mod chaos;
mod mesh;
mod path;
mod peer;
pub mod probe;
mod storage;
mod world;

pub use chaos::{Topology, run_seeds};
pub use mesh::Mesh;
pub use path::{Path, Transport};
pub use peer::Peer;
pub use storage::{Disk, Stop, Store};
pub use tickwire_lan::Destination;
pub use world::{World, relay_secret, seal};
