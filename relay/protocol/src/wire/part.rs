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
    /// Cuts a snapshot into as few parts as will do, whose sizes differ by a byte at most.
    pub fn cut(id: u64, snapshot: &Snapshot) -> impl Iterator<Item = Self> {
        let mut rest = Bytes::copy_from_slice(snapshot.as_bytes());
        let count = rest.len().div_ceil(MAX_PART_BYTES);
        (0..count).map(move |index| {
            let bytes = rest.split_to(rest.len() / (count - index));
            Self { id, first: index == 0, last: rest.is_empty(), bytes }
        })
    }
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
