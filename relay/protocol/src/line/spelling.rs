//! Tells a mistyped key, which is an error, from a key of a later version, which is skipped.

use std::fmt;

use serde::de::{self, DeserializeSeed, IgnoredAny, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

type Names = &'static [&'static str];

/// The keys that give a line its kind.
const KINDS: Names = &["tickwire", "tick", "check", "snapshot", "dispute", "quiet", "result"];
/// The keys that a person may well type before a line's kind.
const CONTENTS: Names = &["events", "sync", "hash", "outcome"];
/// No key that is longer than this resembles a known one.
const MAX_KEY_BYTES: usize = 32;

#[derive(Clone, Copy, PartialEq)]
enum Difference {
    /// Only in case, or in `_`, `-` and spaces.
    Style,
    /// Also in one letter, or in the order of two.
    Letter,
}

/// The known key that `key` is a near miss of, by its index.
fn near_miss(key: &str, known: Names) -> Option<(usize, Difference)> {
    let letters = |key: &str| -> Vec<char> {
        let letters = key.chars().filter(|letter| !matches!(letter, '_' | '-' | ' '));
        letters.map(|letter| letter.to_ascii_lowercase()).collect()
    };
    let typed = (key.len() <= MAX_KEY_BYTES).then(|| letters(key))?;
    let mut found = None;
    for (index, name) in known.iter().enumerate() {
        let meant = letters(name);
        if typed == meant {
            return Some((index, Difference::Style));
        }
        if is_one_slip(&typed, &meant) {
            found = Some((index, Difference::Letter));
        }
    }
    found
}

fn is_one_slip(typed: &[char], meant: &[char]) -> bool {
    let same = typed.iter().zip(meant).take_while(|(a, b)| a == b).count();
    match (&typed[same..], &meant[same..]) {
        ([a, b, typed @ ..], [c, d, meant @ ..]) if (a, b) == (d, c) && typed == meant => true,
        // Too many words are one letter away from `do` and `id`.
        _ if meant.len() <= 2 => false,
        (typed, [_, meant @ ..]) if typed == meant => true,
        // Another first letter makes another word: `kick`, `cause`, `block`.
        _ if same == 0 => false,
        ([_, typed @ ..], meant) => typed == meant || meant.get(1..) == Some(typed),
        _ => false,
    }
}

fn mistyped<E: de::Error>(key: &str, meant: &str) -> E {
    E::custom(format_args!("the key {key:?} looks like a mistyped {meant:?}"))
}

/// A line of no known kind. Reading it fails if its kind is only mistyped.
pub struct OtherKind;

impl<'de> Deserialize<'de> for OtherKind {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Self)
    }
}

impl<'de> Visitor<'de> for OtherKind {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a line")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
        // After the key that names a new kind, words such as `ticks` and `checks` are its own.
        let mut has_kind = false;
        while let Some((key, IgnoredAny)) = map.next_entry::<String, _>()? {
            match near_miss(&key, KINDS) {
                Some((index, difference)) if difference == Difference::Style || !has_kind => {
                    return Err(mistyped(&key, KINDS[index]));
                }
                _ => has_kind |= !CONTENTS.contains(&key.as_str()),
            }
        }
        Ok(self)
    }
}

/// A struct that is read from an object in which no key is a near miss of one of its fields.
/// Other unknown keys never reach it, so they are skipped even if it denies unknown fields.
pub struct Spelled<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Spelled<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        T::deserialize(Struct(from)).map(Self)
    }
}

/// Learns the known keys from the struct itself, so that no list of them can go out of date.
struct Struct<D>(D);

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Struct<D> {
    type Error = D::Error;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        known: Names,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        self.0.deserialize_map(Object { known, visitor })
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.0.deserialize_any(visitor)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

struct Object<V> {
    known: Names,
    visitor: V,
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Object<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.visitor.expecting(f)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<V::Value, A::Error> {
        let seen = Seen { known: self.known, present: 0, suspects: Vec::new() };
        self.visitor.visit_map(Entries { map, seen })
    }
}

/// Passes on the entries of an object whose keys are known, and skips the others.
struct Entries<A> {
    map: A,
    seen: Seen,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Entries<A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, A::Error> {
        while let Some(key) = self.map.next_key::<String>()? {
            if let Some(known) = self.seen.note(key)? {
                return seed.deserialize(known.into_deserializer()).map(Some);
            }
            self.map.next_value::<IgnoredAny>()?;
        }
        self.seen.finish().map(|()| None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.map.next_value_seed(seed)
    }
}

/// The keys of one object so far.
struct Seen {
    known: Names,
    /// A bit for each known key.
    present: u64,
    /// Keys that are one letter off, each with the index of the known key.
    suspects: Vec<(usize, String)>,
}

impl Seen {
    /// Gives the key back if it is known.
    fn note<E: de::Error>(&mut self, key: String) -> Result<Option<&'static str>, E> {
        if let Some(index) = self.known.iter().position(|name| *name == key) {
            self.present |= 1 << index;
            return Ok(Some(self.known[index]));
        }
        match near_miss(&key, self.known) {
            Some((index, Difference::Style)) => return Err(mistyped(&key, self.known[index])),
            Some((index, _)) if self.suspects.iter().all(|(other, _)| *other != index) => {
                self.suspects.push((index, key));
            }
            _ => {}
        }
        Ok(None)
    }

    /// A key that stands beside the one that it resembles was not meant as that one.
    fn finish<E: de::Error>(&self) -> Result<(), E> {
        let slip = self.suspects.iter().find(|(index, _)| self.present & (1 << index) == 0);
        slip.map_or(Ok(()), |(index, key)| Err(mistyped(key, self.known[*index])))
    }
}
