//! What a client and a relay say to each other; `docs/protocol.md` describes it.
//!
//! This is shared by Tickwire's own crates and is no public API.

mod codebook;
mod encoding;
mod hello;
pub mod limits;
mod lineage;
mod link;
mod message;
mod noise;
mod part;
mod records;
mod tick;
pub mod udp;

pub use codebook::Codebook;
pub use hello::{Hello, Identity, Seek, Validity, Visitor};
pub use lineage::{Branch, Lineage, Position};
pub use link::{Link, MAX_PACKET_BYTES, Side};
pub use message::{
    Directive, Lane, Lateness, Ping, RoomLimits, Seating, Start, ToClient, ToRelay, VERSION,
    Welcome,
};
pub use noise::{Binding, Cipher, Entropy, Initiator, Responder};
pub use part::{Assembler, Part};
pub use records::Records;
pub use tick::TickCodec;

pub use crate::password::{PasswordKey, Salt, Seal};
