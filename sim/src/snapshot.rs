//! A state as bytes: plain for hashing, gzipped for travel.

use std::io::Read;
use std::{fmt, sync::Arc};

use flate2::bufread::GzDecoder;
use serde::de::{Deserialize, IgnoredAny};

use crate::dynamic::Zipping;
use crate::{Game, Invalid, StateHash};

/// A state's MessagePack bytes, with field names. It is cheap to clone.
#[derive(Clone, PartialEq, Eq)]
pub struct StateBytes(Arc<Vec<u8>>);

impl StateBytes {
    /// The largest state that the engine carries.
    pub const MAX_BYTES: usize = 8 << 20;
    /// How deep a state can nest. Deeper ones could overflow the stack while loading.
    pub const MAX_DEPTH: usize = 32;

    /// Serializes a state.
    pub fn of<G: Game>(game: &G) -> Result<Self, Invalid> {
        let mut bytes = Vec::new();
        rmp_serde::encode::write_named(&mut bytes, game)
            .map_err(|error| Invalid::new(format_args!("the state cannot be saved: {error}")))?;
        Self::try_from(bytes)
    }

    /// The bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The state's hash.
    pub fn hash(&self) -> StateHash {
        StateHash::of(&self.0)
    }

    /// Gzips the bytes.
    pub fn compress(&self) -> Snapshot {
        Zipping::new(self.clone()).advance(usize::MAX).expect("that is every slice")
    }

    /// Deserializes and validates the state. Bytes from elsewhere need
    /// [`check_shape`](Self::check_shape) first.
    pub(crate) fn load<G: Game>(&self, assets: &G::Assets) -> Result<G, Invalid> {
        let mut reader = rmp_serde::Deserializer::from_read_ref(self.as_bytes());
        reader.set_max_depth(Self::MAX_DEPTH + 1);
        let game = G::deserialize(&mut reader).map_err(unloadable)?;
        game.validate(assets).map_err(unloadable)?;
        Ok(game)
    }

    /// rmp-serde's depth limit skips enums, so the shape is measured without the game's types.
    pub(crate) fn check_shape(&self) -> Result<(), Invalid> {
        let mut rest = self.as_bytes();
        let mut shape = rmp_serde::Deserializer::new(&mut rest);
        shape.set_max_depth(Self::MAX_DEPTH + 1);
        IgnoredAny::deserialize(&mut shape).map_err(unloadable)?;
        if rest.is_empty() { Ok(()) } else { Err(unloadable("bytes follow its end")) }
    }
}

fn unloadable(why: impl fmt::Display) -> Invalid {
    Invalid::new(format_args!("the state does not load: {why}"))
}

impl TryFrom<Vec<u8>> for StateBytes {
    type Error = Invalid;

    fn try_from(mut bytes: Vec<u8>) -> Result<Self, Invalid> {
        if bytes.len() > Self::MAX_BYTES {
            let limit = Self::MAX_BYTES >> 20;
            return Err(Invalid::new(format_args!("the state is larger than {limit} MiB")));
        }
        bytes.shrink_to_fit();
        Ok(Self(bytes.into()))
    }
}

impl fmt::Debug for StateBytes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "StateBytes({} bytes)", self.0.len())
    }
}

/// A state's bytes, gzipped, or what somebody claims to be that. It is cheap to clone.
#[derive(Clone, PartialEq, Eq)]
#[doc(alias = "GameStateCell")]
pub struct Snapshot(Arc<[u8]>);

impl Snapshot {
    /// The size of the largest state if it does not compress at all.
    pub const MAX_BYTES: usize = StateBytes::MAX_BYTES + (16 << 10);

    /// The gzipped bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Unzips the state and checks that it has the `expected` hash.
    pub fn open(&self, expected: StateHash) -> Result<StateBytes, Invalid> {
        self.open_within(expected, StateBytes::MAX_BYTES)
    }

    /// The same, under a relay's own limit.
    pub fn open_within(
        &self,
        expected: StateHash,
        max_bytes: usize,
    ) -> Result<StateBytes, Invalid> {
        let mut bytes = Vec::new();
        GzDecoder::new(self.as_bytes())
            .take(max_bytes as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| Invalid::new(format_args!("the snapshot does not unzip: {error}")))?;
        if bytes.len() > max_bytes && max_bytes < StateBytes::MAX_BYTES {
            return Err(Invalid::new(format_args!("the state has over {max_bytes} bytes")));
        }
        // A reader of gzip skips padding, which every newcomer and the log would have to carry.
        if self.0.len() > bytes.len() + bytes.len() / 256 + 256 {
            return Err(Invalid::new("a snapshot was larger than the state in it"));
        }
        let state = StateBytes::try_from(bytes)?;
        if state.hash() != expected {
            return Err(Invalid::new("the snapshot's data does not match its hash"));
        }
        Ok(state)
    }
}

impl From<Vec<u8>> for Snapshot {
    fn from(gzipped: Vec<u8>) -> Self {
        Self(gzipped.into())
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Snapshot({} bytes)", self.0.len())
    }
}
