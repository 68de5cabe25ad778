//! From any format that describes itself to canonical MessagePack, in one pass.

use std::fmt;

use rmp::encode;
use serde::Deserializer;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::reading::{Token, skip, token};
use super::{Buffer, Plain};

pub fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Buffer, D::Error> {
    let mut out = Buffer::new();
    Node { out: &mut out, depth: 0, is_key: false }.deserialize(deserializer)?;
    Ok(out)
}

/// Appends one value.
struct Node<'a> {
    out: &'a mut Buffer,
    depth: u8,
    is_key: bool,
}

impl Node<'_> {
    fn child(&mut self, is_key: bool) -> Node<'_> {
        Node { out: self.out, depth: self.depth + 1, is_key }
    }

    /// Every value takes at least a byte, so a huge one is refused before it is built.
    fn check_size<E: de::Error>(&self, more_bytes: usize) -> Result<(), E> {
        if self.out.len() + more_bytes > Plain::MAX_BYTES {
            return Err(E::custom(format_args!("a value has at most {} bytes", Plain::MAX_BYTES)));
        }
        Ok(())
    }

    fn write<T, F, E: de::Error>(
        self,
        write: impl FnOnce(&mut Buffer) -> Result<T, F>,
    ) -> Result<(), E> {
        if self.is_key {
            return Err(E::custom("a map's keys must be strings"));
        }
        write(self.out).map_err(|_| E::custom("a value could not be written"))?;
        self.check_size(0)
    }

    /// Puts a head in place of the one byte that was kept for it at `start`.
    fn close<T, F, E: de::Error>(
        self,
        start: usize,
        head: impl FnOnce(&mut Buffer) -> Result<T, F>,
    ) -> Result<(), E> {
        self.write(|out| {
            let mut bytes = Buffer::new();
            head(&mut bytes).map(|_| {
                out[start] = bytes[0];
                if bytes.len() > 1 {
                    out.insert_from_slice(start + 1, &bytes[1..]);
                }
            })
        })
    }
}

impl<'de> DeserializeSeed<'de> for Node<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        if self.depth > Plain::MAX_DEPTH {
            let limit = Plain::MAX_DEPTH;
            return Err(de::Error::custom(format_args!("a value nests at most {limit} deep")));
        }
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Node<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an integer, string, boolean, nil, array or map")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.write(encode::write_nil)
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        self.write(|out| encode::write_bool(out, value))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        self.write(|out| encode::write_uint(out, value))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        self.write(|out| encode::write_sint(out, value))
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<(), E> {
        self.check_size(value.len())?;
        Self { is_key: false, ..self }.write(|out| encode::write_str(out, value))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        let (start, mut length) = (self.out.len(), 0);
        self.out.push(0);
        while items.next_element_seed(self.child(false))?.is_some() {
            length += 1;
        }
        self.close(start, |out| encode::write_array_len(out, length))
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<(), A::Error> {
        let (start, mut length) = (self.out.len(), 0);
        self.out.push(0);
        while entries.next_key_seed(self.child(true))?.is_some() {
            entries.next_value_seed(self.child(false))?;
            length += 1;
        }
        if length > 1 {
            sort_entries(&mut self.out[start + 1..]).map_err(de::Error::custom)?;
        }
        self.close(start, |out| encode::write_map_len(out, length))
    }
}

fn sort_entries(bytes: &mut [u8]) -> Result<(), String> {
    let (mut rest, mut entries) = (&*bytes, std::collections::BTreeMap::new());
    while let entry @ [_, ..] = rest {
        let Token::Text(key) = token(&mut rest) else { unreachable!("keys are strings") };
        skip(&mut rest);
        if entries.insert(key, &entry[..entry.len() - rest.len()]).is_some() {
            return Err(format!("the key {key:?} appears twice"));
        }
    }
    let sorted = Vec::from_iter(entries.into_values()).concat();
    bytes.copy_from_slice(&sorted);
    Ok(())
}
