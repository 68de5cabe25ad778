//! Walking MessagePack that is known to be canonical.

use std::{cell::Cell, fmt};

use rmp::{Marker, decode};
use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};

const CANONICAL: &str = "a plain value's bytes are canonical";

/// A scalar, or the head of an array or a map.
pub enum Token<'a> {
    Nil,
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    Text(&'a str),
    Array(u32),
    Map(u32),
}

pub fn token<'a>(bytes: &mut &'a [u8]) -> Token<'a> {
    use Marker::{
        Array16, FixArray, FixMap, FixNeg, FixStr, I8, I16, I32, I64, Map16, Str8, Str16,
    };
    let token = match Marker::from_u8(bytes[0]) {
        Marker::Null => decode::read_nil(bytes).ok().map(|()| Token::Nil),
        Marker::True | Marker::False => decode::read_bool(bytes).ok().map(Token::Bool),
        FixNeg(_) | I8 | I16 | I32 | I64 => decode::read_int(bytes).ok().map(Token::Signed),
        FixArray(_) | Array16 => decode::read_array_len(bytes).ok().map(Token::Array),
        FixMap(_) | Map16 => decode::read_map_len(bytes).ok().map(Token::Map),
        FixStr(_) | Str8 | Str16 => (decode::read_str_len(bytes).ok())
            .and_then(|length| str::from_utf8(bytes.split_off(..length as usize)?).ok())
            .map(Token::Text),
        _ => decode::read_int(bytes).ok().map(Token::Unsigned),
    };
    token.expect(CANONICAL)
}

/// Passes over one value, and returns how deep it nests.
pub fn skip(bytes: &mut &[u8]) -> u8 {
    let children = match token(bytes) {
        Token::Array(length) => length,
        Token::Map(length) => 2 * length,
        _ => 0,
    };
    (0..children).map(|_| skip(bytes) + 1).max().unwrap_or(0)
}

/// The value at the front of the bytes. Writing it takes it off them.
pub struct Next<'a>(pub &'a Cell<&'a [u8]>);

impl Next<'_> {
    fn token(&self) -> Token<'_> {
        let mut bytes = self.0.get();
        let token = token(&mut bytes);
        self.0.set(bytes);
        token
    }
}

impl Serialize for Next<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.token() {
            Token::Nil => serializer.serialize_unit(),
            Token::Bool(value) => serializer.serialize_bool(value),
            Token::Unsigned(value) => serializer.serialize_u64(value),
            Token::Signed(value) => serializer.serialize_i64(value),
            Token::Text(value) => serializer.serialize_str(value),
            Token::Array(length) => {
                let mut items = serializer.serialize_seq(Some(length as usize))?;
                (0..length).try_for_each(|_| items.serialize_element(self))?;
                items.end()
            }
            Token::Map(length) => {
                let mut entries = serializer.serialize_map(Some(length as usize))?;
                (0..length).try_for_each(|_| entries.serialize_entry(self, self))?;
                entries.end()
            }
        }
    }
}

impl fmt::Debug for Next<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.token() {
            Token::Nil => f.write_str("null"),
            Token::Bool(value) => value.fmt(f),
            Token::Unsigned(value) => value.fmt(f),
            Token::Signed(value) => value.fmt(f),
            Token::Text(value) => value.fmt(f),
            Token::Array(length) => f.debug_list().entries((0..length).map(|_| self)).finish(),
            Token::Map(length) => f.debug_map().entries((0..length).map(|_| (self, self))).finish(),
        }
    }
}
