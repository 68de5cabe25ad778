//! How values become bytes, in a way that lets later releases add to them.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use tickwire_sim::Invalid;

pub fn encode(message: &impl Serialize) -> Bytes {
    postcard::to_allocvec(message).expect("every message fits postcard").into()
}

/// Reads a value off the front of `bytes`. What follows a message is a later release's fields.
pub fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T, Invalid> {
    let (value, rest) = postcard::take_from_bytes(bytes).map_err(|_| malformed())?;
    *bytes = rest;
    Ok(value)
}

/// Appends a value to `bytes`.
pub fn put(bytes: &mut Vec<u8>, value: &impl Serialize) {
    *bytes = postcard::to_extend(value, std::mem::take(bytes)).expect("every value fits postcard");
}

pub fn malformed() -> Invalid {
    Invalid::new("a message was malformed")
}

pub fn version_mismatch(client: u8, relay: u8) -> Invalid {
    Invalid::new(format_args!(
        "the client speaks protocol version {client} and the relay version {relay}: upgrade the older one"
    ))
}

/// For the rare messages that nest: MessagePack with the fields' names, so that any part can grow.
pub mod named {
    use serde::de::{DeserializeOwned, Error};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    /// Unknown fields are skipped by recursion, which this bounds.
    const MAX_DEPTH: usize = 32;

    pub fn serialize<S: Serializer>(value: &impl Serialize, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_bytes(&rmp_serde::to_vec_named(value).expect("it fits MessagePack"))
    }

    pub fn deserialize<'de, T, D>(from: D) -> Result<T, D::Error>
    where
        T: DeserializeOwned,
        D: Deserializer<'de>,
    {
        let mut reader = rmp_serde::Deserializer::from_read_ref(<&[u8]>::deserialize(from)?);
        reader.set_max_depth(MAX_DEPTH);
        T::deserialize(&mut reader).map_err(D::Error::custom)
    }
}
