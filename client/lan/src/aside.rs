//! What a follower and its sequencer say to each other on the link, which their client and room
//! never see.

use std::net::SocketAddr;

use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::note::{Contact, NodeId};

/// No message of a client or a room starts so.
const MARK: u8 = 0x1d;

#[derive(Debug, Serialize, Deserialize)]
pub enum Aside {
    /// A follower's first message.
    Name(NodeId),
    RoundTripMs(u16),
    /// A peer that the follower has heard, and the sequencer may not. Asking it opens a NAT.
    Stranger(SocketAddr),
    /// The line of succession, whole or as changes.
    Line {
        whole: bool,
        left: Vec<NodeId>,
        joined: Vec<Contact>,
    },
}

impl Aside {
    pub fn encode(&self) -> Bytes {
        postcard::to_allocvec(&(MARK, self)).expect("an aside fits").into()
    }

    pub fn decode(message: &[u8]) -> Option<Self> {
        postcard::from_bytes(message.strip_prefix(&[MARK])?).ok()
    }
}
