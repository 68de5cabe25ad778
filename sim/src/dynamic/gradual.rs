//! Hashing and zipping a large state a slice at a time, so that no frame takes long.
//!
//! A slice is about a millisecond's work on a slow processor. The size is fixed, so that a test
//! under a virtual clock always goes the same way.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use sha2::{Digest, Sha256};

use crate::{Snapshot, StateBytes, StateHash};

/// A larger state is zipped quickly rather than tightly.
const MAX_TIGHT_BYTES: usize = 128 << 10;
/// A state up to this size is one slice, so that a newcomer to a small game waits for no frames.
const MAX_SMALL_BYTES: usize = 32 << 10;
const TIGHT_SLICE_BYTES: usize = 16 << 10;
const QUICK_SLICE_BYTES: usize = 96 << 10;

/// [`StateBytes::hash`] under way.
pub struct Hashing {
    rest: Rest,
    digest: Sha256,
}

/// [`StateBytes::compress`] under way.
pub struct Zipping {
    rest: Rest,
    encoder: GzEncoder<Vec<u8>>,
}

struct Rest {
    state: StateBytes,
    done_bytes: usize,
    slice_bytes: usize,
}

impl Rest {
    /// The next slices, and whether they are the last.
    fn take(&mut self, slices: usize) -> (&[u8], bool) {
        let rest = &self.state.as_bytes()[self.done_bytes..];
        let length = rest.len().min(slices.saturating_mul(self.slice_bytes));
        self.done_bytes += length;
        (&rest[..length], length == rest.len())
    }
}

impl Hashing {
    /// The size of a slice.
    pub const SLICE_BYTES: usize = 256 << 10;

    /// It has done nothing yet.
    pub fn new(state: StateBytes) -> Self {
        let rest = Rest { state, done_bytes: 0, slice_bytes: Self::SLICE_BYTES };
        Self { rest, digest: Sha256::new() }
    }

    /// Does up to this many slices, and gives the hash once it has done all.
    pub fn advance(&mut self, slices: usize) -> Option<StateHash> {
        let (bytes, is_last) = self.rest.take(slices);
        self.digest.update(bytes);
        is_last.then(|| StateHash::of_digest(self.digest.clone()))
    }
}

impl Zipping {
    /// It has done nothing yet.
    pub fn new(state: StateBytes) -> Self {
        let (level, slice_bytes) = match state.as_bytes().len() {
            ..=MAX_SMALL_BYTES => (Compression::default(), MAX_SMALL_BYTES),
            length if length <= MAX_TIGHT_BYTES => (Compression::default(), TIGHT_SLICE_BYTES),
            _ => (Compression::fast(), QUICK_SLICE_BYTES),
        };
        let rest = Rest { state, done_bytes: 0, slice_bytes };
        Self { rest, encoder: GzEncoder::new(Vec::new(), level) }
    }

    /// Does up to this many slices, and gives the snapshot on doing the last.
    pub fn advance(&mut self, slices: usize) -> Option<Snapshot> {
        const IN_MEMORY: &str = "writing to memory cannot fail";
        let (bytes, is_last) = self.rest.take(slices);
        if !bytes.is_empty() {
            self.encoder.write_all(bytes).expect(IN_MEMORY);
        }
        is_last.then(|| {
            self.encoder.try_finish().expect(IN_MEMORY);
            // Some of flate2's backends make random bytes larger, which a relay would refuse.
            let state = self.rest.state.as_bytes();
            if self.encoder.get_ref().len() > state.len() + state.len() / 512 + 128 {
                self.encoder = GzEncoder::new(Vec::new(), Compression::none());
                self.encoder
                    .write_all(state)
                    .and_then(|()| self.encoder.try_finish())
                    .expect(IN_MEMORY);
            }
            std::mem::take(self.encoder.get_mut()).into()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;

    #[test]
    fn slices_give_what_one_go_does() {
        let mut rng = Rng::new(1);
        for length in [0, 1, MAX_SMALL_BYTES, MAX_SMALL_BYTES + 1, 3 * Hashing::SLICE_BYTES + 5] {
            let bytes = Vec::from_iter((0..length).map(|_| rng.next_u32().to_le_bytes()[0]));
            let state = StateBytes::try_from(bytes).unwrap();
            let (mut hashing, mut zipping) =
                (Hashing::new(state.clone()), Zipping::new(state.clone()));
            let (calls, hash) = (1..).find_map(|calls| Some((calls, hashing.advance(1)?))).unwrap();
            assert_eq!((calls, hash), (length.div_ceil(Hashing::SLICE_BYTES).max(1), state.hash()));
            let snapshot = std::iter::repeat_with(|| zipping.advance(1)).flatten().next().unwrap();
            assert_eq!(snapshot.open(hash), Ok(state));
        }
    }
}
