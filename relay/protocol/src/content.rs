//! A room's map: a file that is named by its hash, and passed to whoever lacks it.

use std::io::Read;

use flate2::bufread::MultiGzDecoder;
use serde::{Deserialize, Serialize};
use tickwire_sim::{Invalid, Snapshot, StateBytes, StateHash};

/// A room's map, or only its hash until the data has arrived. It is cheap to clone, and is
/// serialized and compared as its hash.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
#[doc(alias = "Map")]
pub struct Content {
    hash: StateHash,
    #[serde(skip)]
    gzipped: Option<Snapshot>,
}

impl Content {
    /// The largest map, unzipped.
    pub const MAX_BYTES: usize = 4 << 20;

    /// Reads a map from a file. One that is gzipped is the same map as its contents.
    pub fn read(file: impl Read) -> Result<Self, Invalid> {
        let mut bytes = read_within_limit(file, 2 * Self::MAX_BYTES)?;
        if bytes.starts_with(&[0x1f, 0x8b]) {
            bytes = read_within_limit(MultiGzDecoder::new(&bytes[..]), Self::MAX_BYTES)?;
        }
        if bytes.len() > Self::MAX_BYTES {
            return Err(too_large());
        }
        let bytes = StateBytes::try_from(bytes)?;
        Ok(Self::claimed(bytes.hash(), bytes.compress()))
    }

    /// What somebody says is the map with this hash. [`open`](Self::open) finds out.
    pub fn claimed(hash: StateHash, gzipped: Snapshot) -> Self {
        Self { hash, gzipped: Some(gzipped) }
    }

    /// The hash of its unzipped bytes.
    pub fn hash(&self) -> StateHash {
        self.hash
    }

    /// Its data as it travels and is stored, if that is here.
    pub fn gzipped(&self) -> Option<&Snapshot> {
        self.gzipped.as_ref()
    }

    /// Whether its data is here, and is what its hash says.
    pub fn is_sound(&self) -> bool {
        self.open().is_ok()
    }

    /// Unzips it, and checks its size and its hash.
    pub fn open(&self) -> Result<StateBytes, Invalid> {
        let hash = self.hash;
        let missing =
            || Invalid::new(format_args!("the map {hash} is missing: give it with --map"));
        let opened = self.gzipped.as_ref().ok_or_else(missing)?.open_within(hash, Self::MAX_BYTES);
        opened.map_err(|_| {
            let most = Self::MAX_BYTES >> 20;
            Invalid::new(format_args!("the map {hash} is damaged, or larger than {most} MiB"))
        })
    }
}

impl PartialEq for Content {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl Eq for Content {}

fn read_within_limit(file: impl Read, max_bytes: usize) -> Result<Vec<u8>, Invalid> {
    let mut bytes = Vec::new();
    let read = file.take(max_bytes as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|why| Invalid::new(format_args!("the map cannot be read: {why}")))?;
    if bytes.len() > max_bytes { Err(too_large()) } else { Ok(bytes) }
}

fn too_large() -> Invalid {
    Invalid::new(format_args!("a map has at most {} MiB", Content::MAX_BYTES >> 20))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gzipped_file_is_the_same_map_and_its_size_is_bounded_either_way() {
        let map = Content::read(&b"....@@...."[..]).unwrap();
        let again = Content::read(map.gzipped().unwrap().as_bytes()).unwrap();
        assert_eq!(again.open().unwrap().as_bytes(), b"....@@....");
        assert_eq!(again.hash(), StateHash::of(b"....@@...."));

        assert!(Content::read(&vec![0; Content::MAX_BYTES][..]).is_ok());
        let large = StateBytes::try_from(vec![0; Content::MAX_BYTES + 1]).unwrap();
        let bomb = large.compress();
        for file in [large.as_bytes(), bomb.as_bytes()] {
            assert_eq!(Content::read(file), Err(too_large()));
        }
        assert!(Content::claimed(large.hash(), bomb).open().is_err());
        assert_eq!(Content::read(std::io::repeat(0)), Err(too_large()));
    }
}
