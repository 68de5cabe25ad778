//! The state as it is hashed and sent: the [postcard] encoding of a [`Battle`], as one string of
//! bytes. Readable formats get its fields by name.
//!
//! Recorded matches hold hashes of these bytes. So any change to the fields or variants of the
//! types in a battle, or to their order, needs new `RULES` in both games.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::{Battle, MAX_SHOTS};

/// A shot takes at most 20 bytes and a ship at most 60.
const MAX_BYTES: usize = MAX_SHOTS * 20 + 256 * 60;

impl Battle {
    pub(crate) fn pack<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return self.serialize(serializer);
        }
        serializer.serialize_bytes(&postcard::to_allocvec(self).map_err(ser::Error::custom)?)
    }

    pub(crate) fn unpack<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return Self::deserialize(deserializer);
        }
        let bytes = serde_bytes::ByteBuf::deserialize(deserializer)?;
        if bytes.len() > MAX_BYTES {
            return Err(de::Error::custom("it is larger than any battle"));
        }
        let battle: Self = postcard::from_bytes(&bytes)
            .map_err(|error| de::Error::custom(format_args!("it is no battle: {error}")))?;
        // With padded numbers or stray bytes, a state would have another hash once it was loaded.
        if postcard::to_allocvec(&battle).map_err(de::Error::custom)? != *bytes {
            return Err(de::Error::custom("it holds data that is no part of a battle"));
        }
        Ok(battle)
    }
}
