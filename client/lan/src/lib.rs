//! Play with no server and no host, on a local network or between peers that name each other.
//!
//! Every peer can run the room, and at any time one does. When it goes, the survivors choose another
//! and play on. [`connect`] gives the same `Connection` as a relay would.

mod aside;
mod claim;
mod limits;
mod mirror;
#[cfg(feature = "native")]
mod native;
mod node;
mod note;

#[cfg(feature = "native")]
pub use native::{Config, Error, Nearby, Peer, Scout, connect};
// For the network simulator.
#[doc(hidden)]
pub use node::{Delivery, Destination, Discovery, Node};
