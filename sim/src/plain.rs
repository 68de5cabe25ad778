//! The one form that commands and settings take outside a game.

use std::{collections::BTreeMap, fmt, sync::Arc};

use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use crate::Invalid;

/// A plain value: integers, strings, booleans, nil, arrays, and maps with distinct string keys.
///
/// It is held as canonical MessagePack (shortest encodings, keys in byte order) whether it came
/// from a game, the wire or a log. So [`decode`](Plain::decode) gives all of them one result,
/// and a relay can print a command without knowing the game.
#[derive(Clone, PartialEq, Eq)]
pub struct Plain(Arc<[u8]>);

impl Plain {
    /// How deep arrays and maps can nest.
    pub const MAX_DEPTH: u8 = 16;
    /// The most bytes of MessagePack in one value.
    pub const MAX_BYTES: usize = 16 << 10;

    /// Converts any serializable value that is plain.
    pub fn encode(value: &impl Serialize) -> Result<Self, Invalid> {
        Self::from_bytes(&rmp_serde::to_vec_named(value).map_err(Invalid::new)?)
    }

    /// Reads the value as a `T`.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, Invalid> {
        rmp_serde::from_slice(&self.0).map_err(Invalid::new)
    }

    /// Checks untrusted MessagePack and makes it canonical.
    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self, Invalid> {
        let tree: Tree = rmp_serde::from_read(&mut bytes).map_err(Invalid::new)?;
        if !bytes.is_empty() {
            return Err(Invalid::new("bytes follow the value"));
        }
        Self::from_tree(&tree)
    }

    /// The canonical MessagePack.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// How deep its arrays and maps nest.
    #[doc(hidden)]
    pub fn depth(&self) -> u8 {
        self.decode::<Tree>().map_or(0, |tree| tree.depth())
    }

    fn from_tree(tree: &Tree) -> Result<Self, Invalid> {
        let bytes = rmp_serde::to_vec(tree).map_err(Invalid::new)?;
        if bytes.len() > Self::MAX_BYTES {
            return Err(too_large());
        }
        Ok(Self(bytes.into()))
    }
}

fn too_large() -> Invalid {
    Invalid::new(format_args!("a value has at most {} bytes", Plain::MAX_BYTES))
}

/// An empty map: settings with every key left out.
impl Default for Plain {
    fn default() -> Self {
        Self([0x80].into())
    }
}

impl fmt::Debug for Plain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.decode::<Tree>().map_err(|_| fmt::Error)?.fmt(f)
    }
}

/// Writes the value itself, so it needs a format that describes itself, as JSON does.
impl Serialize for Plain {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.decode::<Tree>().map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Plain {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_tree(&Tree::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Tree {
    Nil,
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    Text(String),
    Array(Vec<Tree>),
    Map(BTreeMap<String, Tree>),
}

impl Tree {
    fn depth(&self) -> u8 {
        let deepest = match self {
            Self::Array(items) => items.iter().map(Self::depth).max(),
            Self::Map(entries) => entries.values().map(Self::depth).max(),
            _ => None,
        };
        deepest.map_or(0, |depth| depth + 1)
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nil => f.write_str("null"),
            Self::Bool(value) => value.fmt(f),
            Self::Unsigned(value) => value.fmt(f),
            Self::Signed(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
            Self::Array(value) => value.fmt(f),
            Self::Map(value) => value.fmt(f),
        }
    }
}

impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Every node takes at least a byte, so a huge value is refused before it is built.
        let mut nodes_left = Plain::MAX_BYTES;
        Node { depth: 0, nodes_left: &mut nodes_left }.deserialize(deserializer)
    }
}

struct Node<'a> {
    depth: u8,
    nodes_left: &'a mut usize,
}

impl Node<'_> {
    fn child(&mut self) -> Node<'_> {
        Node { depth: self.depth + 1, nodes_left: self.nodes_left }
    }
}

impl<'de> DeserializeSeed<'de> for Node<'_> {
    type Value = Tree;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Tree, D::Error> {
        if self.depth > Plain::MAX_DEPTH {
            let limit = Plain::MAX_DEPTH;
            return Err(de::Error::custom(format_args!("a value nests at most {limit} deep")));
        }
        *self.nodes_left =
            self.nodes_left.checked_sub(1).ok_or_else(|| de::Error::custom(too_large()))?;
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Node<'_> {
    type Value = Tree;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an integer, string, boolean, nil, array or map")
    }

    fn visit_unit<E>(self) -> Result<Tree, E> {
        Ok(Tree::Nil)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Tree, E> {
        Ok(Tree::Bool(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Tree, E> {
        Ok(Tree::Unsigned(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Tree, E> {
        Ok(Tree::Signed(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<Tree, E> {
        Ok(Tree::Text(value.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Tree, A::Error> {
        let mut array = Vec::new();
        while let Some(item) = items.next_element_seed(self.child())? {
            array.push(item);
        }
        Ok(Tree::Array(array))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Tree, A::Error> {
        let mut map = BTreeMap::new();
        while let Some(key) = entries.next_key_seed(self.child())? {
            let Tree::Text(key) = key else {
                return Err(de::Error::custom("a map's keys must be strings"));
            };
            if map.contains_key(&key) {
                return Err(de::Error::custom(format_args!("the key {key:?} appears twice")));
            }
            map.insert(key, entries.next_value_seed(self.child())?);
        }
        Ok(Tree::Map(map))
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
    fn what_is_not_plain_is_refused_with_the_cause() {
        assert!(json("1.5").unwrap_err().contains("floating point"));
        assert!(json(r#"{"a":1,"a":2}"#).unwrap_err().contains("twice"));
        assert!(json(&("[".repeat(18) + &"]".repeat(18))).unwrap_err().contains("16 deep"));
        assert!(json(&format!("[{}0]", "0,".repeat(20_000))).unwrap_err().contains("at most"));
        for bytes in [&b"\x81\x01\x01"[..], b"\xc4\x01a", b"\x01\x01", b"\xdd\xff\xff\xff\xff", b""]
        {
            assert!(Plain::from_bytes(bytes).is_err(), "{bytes:?}");
        }
    }
}
