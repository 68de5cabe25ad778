//! Snapshots travel in parts of equal size, each small enough for one datagram.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use tickwire_sim::{Invalid, Snapshot};

use super::limits::MAX_PART_BYTES;

/// Some of a snapshot's bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// Which snapshot.
    pub id: u64,
    /// Whether these are its first bytes.
    pub first: bool,
    /// Whether these are its last bytes.
    pub last: bool,
    /// The bytes.
    pub bytes: Bytes,
}

impl Part {
    /// With a tick, the id of the room's state at a check that the client failed.
    pub const EVIDENCE: u64 = 1 << 55;
    /// The id of the room's map.
    pub const CONTENT: u64 = 1 << 54;

    /// Cuts a snapshot into parts.
    pub fn cut(id: u64, snapshot: &Snapshot) -> impl Iterator<Item = Self> {
        let pieces = equal_pieces(Bytes::copy_from_slice(snapshot.as_bytes()), MAX_PART_BYTES);
        pieces.enumerate().map(move |(index, (bytes, last))| Self {
            id,
            first: index == 0,
            last,
            bytes,
        })
    }
}

/// As few pieces as will do, whose sizes differ by a byte at most, and whether each is the last.
pub(super) fn equal_pieces(
    mut rest: Bytes,
    max_bytes: usize,
) -> impl Iterator<Item = (Bytes, bool)> {
    let count = rest.len().div_ceil(max_bytes).max(1);
    (1..=count).rev().map(move |left| match left {
        1 => (std::mem::take(&mut rest), true),
        _ => (rest.split_to(rest.len() / left), false),
    })
}

/// Puts parts together again. They arrive in order.
#[derive(Default)]
pub struct Assembler {
    bytes: Vec<u8>,
}

impl Assembler {
    /// Adds a part, and returns the snapshot if it was the last.
    pub fn add(&mut self, part: &Part) -> Result<Option<Snapshot>, Invalid> {
        if part.first {
            self.bytes.clear();
        }
        if self.bytes.len() + part.bytes.len() > Snapshot::MAX_BYTES {
            let limit = Snapshot::MAX_BYTES >> 20;
            return Err(Invalid::new(format_args!("a snapshot was larger than {limit} MiB")));
        }
        self.bytes.extend_from_slice(&part.bytes);
        Ok(part.last.then(|| std::mem::take(&mut self.bytes).into()))
    }
}
