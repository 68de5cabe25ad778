//! What a client and a relay say to each other; `docs/protocol.md` describes it.
//!
//! This is shared by Tickwire's own crates and changes with [`VERSION`]. It is no public API.

mod codebook;
pub mod limits;
mod lineage;
mod link;
mod message;
mod part;
mod tick;
pub mod udp;

pub use codebook::Codebook;
pub use lineage::{Branch, Lineage, Position};
pub use link::{Link, MAX_PACKET_BYTES, Side};
pub use message::{Hello, Lane, Lateness, Ping, Seating, Start, ToClient, ToRelay, VERSION};
pub use part::{Assembler, Part};
pub use tick::TickCodec;

pub use crate::password::{Proof, Seal};
