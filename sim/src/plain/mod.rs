//! The one form that commands and settings take outside a game.

mod canonical;
mod reading;

use std::{cell::Cell, fmt};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;

use crate::Invalid;
use reading::Next;

/// Most commands fit in place, so that passing one on allocates nothing.
type Buffer = SmallVec<[u8; 24]>;

/// A plain value: integers, strings, booleans, nil, arrays, and maps with distinct string keys.
///
/// It is held as canonical MessagePack (shortest encodings, keys in byte order) whether it came
/// from a game, the wire or a log. So [`decode`](Plain::decode) gives all of them one result,
/// and a relay can print a command without knowing the game.
#[derive(PartialEq, Eq)]
pub struct Plain(Buffer);

impl Plain {
    /// How deep arrays and maps can nest.
    pub const MAX_DEPTH: u8 = 16;
    /// The most bytes of MessagePack in one value.
    pub const MAX_BYTES: usize = 64 << 10;

    /// Converts any serializable value that is plain.
    pub fn encode(value: &impl Serialize) -> Result<Self, Invalid> {
        Self::from_bytes(&rmp_serde::to_vec_named(value).map_err(Invalid::new)?)
    }

    /// Reads the value as a `T`.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, Invalid> {
        rmp_serde::from_slice(&self.0).map_err(|error| match error {
            // The library's words for this are about its format's markers.
            rmp_serde::decode::Error::TypeMismatch(_) => Invalid::new("it has the wrong type"),
            error => Invalid::new(error),
        })
    }

    /// Reads it as a format for people would, in which a `Fixed` can be a decimal in quotes.
    pub(crate) fn decode_readable<T: DeserializeOwned>(&self) -> Option<T> {
        T::deserialize(&mut rmp_serde::Deserializer::from_read_ref(&self.0).with_human_readable())
            .ok()
    }

    /// Checks untrusted MessagePack and makes it canonical.
    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self, Invalid> {
        let plain = rmp_serde::from_read(&mut bytes).map_err(Invalid::new)?;
        if !bytes.is_empty() {
            return Err(Invalid::new("bytes follow the value"));
        }
        Ok(plain)
    }

    /// The canonical MessagePack.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// How deep its arrays and maps nest.
    pub fn depth(&self) -> u8 {
        reading::skip(&mut self.as_bytes())
    }
}

impl Clone for Plain {
    fn clone(&self) -> Self {
        Self(Buffer::from_slice(&self.0))
    }
}

/// An empty map: settings with every key left out.
impl Default for Plain {
    fn default() -> Self {
        Self(Buffer::from_slice(&[0x80]))
    }
}

impl fmt::Debug for Plain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Next(&Cell::new(&self.0)).fmt(f)
    }
}

/// Writes the value itself, so it needs a format that describes itself, as JSON does.
impl Serialize for Plain {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Next(&Cell::new(&self.0)).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Plain {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        canonical::read(deserializer).map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn json(text: &str) -> Result<Plain, String> {
        serde_json::from_str(text).map_err(|error| error.to_string())
    }

    #[test]
    fn every_source_gives_the_same_bytes() {
        #[derive(Serialize)]
        struct Shot {
            y: i64,
            x: Option<u8>,
        }
        let canonical = b"\x82\xa1x\xc0\xa1y\x05";
        assert_eq!(Plain::encode(&Shot { y: 5, x: None }).unwrap().as_bytes(), canonical);
        assert_eq!(json(r#"{"y":5,"x":null}"#).unwrap().as_bytes(), canonical);
        let wide = b"\xde\x00\x02\xa1y\xd1\x00\x05\xd9\x01x\xc0";
        let plain = Plain::from_bytes(wide).unwrap();
        assert_eq!(plain.as_bytes(), canonical);
        assert_eq!(serde_json::to_string(&plain).unwrap(), r#"{"x":null,"y":5}"#);
    }

    #[test]
    fn values_of_every_width_come_back_as_they_were_with_their_keys_in_order() {
        let numbers = (0..64).flat_map(|shift| [1 << shift, (1 << shift) - 1, -1_i128 << shift]);
        let numbers = Vec::from_iter(numbers.map(|number| number.to_string())).join(",");
        let entries = [0, 1, 15, 16, 31, 32, 255, 256, 300].repeat(2).into_iter().zip(0..).map(
            |(length, at)| {
                format!(r#""{}{at}":[{{"b":null,"a":true}},[],{{}}]"#, "é".repeat(length))
            },
        );
        let text = format!("[{numbers},{},{{{}}}]", u64::MAX, Vec::from_iter(entries).join(","));
        let (plain, sorted) = (json(&text).unwrap(), text.parse::<serde_json::Value>().unwrap());
        assert_eq!(plain.as_bytes(), rmp_serde::to_vec(&sorted).unwrap());
        assert_eq!(serde_json::to_string(&plain).unwrap(), sorted.to_string());
        assert_eq!(plain.depth(), 4);
        let small = json(r#"{"b":[-1,null],"a":"x"}"#).unwrap();
        assert_eq!(format!("{small:?}"), r#"{"a": "x", "b": [-1, null]}"#);
    }

    #[test]
    fn what_is_not_plain_is_refused_with_the_cause() {
        assert!(json("1.5").unwrap_err().contains("floating point"));
        assert!(json(r#"{"a":1,"a":2}"#).unwrap_err().contains("twice"));
        assert!(json(&("[".repeat(18) + &"]".repeat(18))).unwrap_err().contains("16 deep"));
        assert!(json(&format!("[{}0]", "0,".repeat(70_000))).unwrap_err().contains("at most"));
        for bytes in [&b"\x81\x01\x01"[..], b"\xc4\x01a", b"\x01\x01", b"\xdd\xff\xff\xff\xff", b""]
        {
            assert!(Plain::from_bytes(bytes).is_err(), "{bytes:?}");
        }
    }
}
