//! Short codes for commands, which both ends learn as they go and neither needs the game for.
//!
//! A command's *shape* is its MessagePack with the integers taken out. The first command of a
//! shape is spelt out and gives the shape the next code. Later ones are that code and their
//! integers, so `{"Turn":"Up"}` takes one byte and `{"Aim":90}` two.

use rmp::Marker;
use smallvec::SmallVec;
use tickwire_sim::{Invalid, Plain};

use super::encoding::{malformed, put, take};

/// Stands for a command that is spelt out. Higher bytes are left to a tick's other events.
pub(super) const SPELT_OUT: u8 = 240;
/// Longer shapes hold text, such as chat, and seldom come again.
const MAX_SHAPE_BYTES: usize = 64;
/// Stands for an integer in a shape. It is MessagePack's zero, so a shape is MessagePack too.
const HOLE: u8 = 0;

type Scratch = SmallVec<[u8; MAX_SHAPE_BYTES]>;

/// The shapes seen so far. A shape's code is its index.
#[derive(Clone, Default)]
pub struct Codebook {
    /// End to end. Most games' are few and short enough to be held in place.
    shapes: SmallVec<[u8; 24]>,
    ends: SmallVec<[u16; 8]>,
}

impl Codebook {
    /// Appends `command` to `out`.
    pub fn encode(&mut self, command: &Plain, out: &mut Vec<u8>) {
        if let Some(code) = self.code_of(command) {
            out.push(code);
            Self::put_integers(command, out);
        } else {
            put(out, &(SPELT_OUT, command.as_bytes()));
            self.learn(command);
        }
    }

    pub(super) fn code_of(&self, command: &Plain) -> Option<u8> {
        let shape = shape_of(command);
        (0..self.ends.len() as u8).find(|code| self.shape(*code) == Some(&shape))
    }

    fn shape(&self, code: u8) -> Option<&[u8]> {
        let end = *self.ends.get(usize::from(code))?;
        let start = code.checked_sub(1).map_or(0, |before| self.ends[usize::from(before)]);
        Some(&self.shapes[start.into()..end.into()])
    }

    pub(super) fn put_integers(command: &Plain, out: &mut Vec<u8>) {
        out.extend(tokens(command.as_bytes()).filter(|token| is_integer(token)).flatten());
    }

    /// Reads a command off the front of `bytes`.
    pub fn decode(&mut self, bytes: &mut &[u8]) -> Result<Plain, Invalid> {
        match take(bytes)? {
            SPELT_OUT => Plain::from_bytes(take(bytes)?).inspect(|command| self.learn(command)),
            code => self.fill(code, bytes),
        }
    }

    /// The command of a known shape, with its integers off the front of `bytes`.
    pub(super) fn fill(&self, code: u8, bytes: &mut &[u8]) -> Result<Plain, Invalid> {
        let shape = self.shape(code).ok_or_else(malformed)?;
        let mut filled = Scratch::new();
        for mut token in tokens(shape) {
            if token == [HOLE] {
                token =
                    tokens(bytes).next().filter(|next| is_integer(next)).ok_or_else(malformed)?;
                *bytes = &bytes[token.len()..];
            }
            filled.extend_from_slice(token);
        }
        Plain::from_bytes(&filled)
    }

    fn learn(&mut self, command: &Plain) {
        let shape = shape_of(command);
        if shape.len() <= MAX_SHAPE_BYTES && self.ends.len() < usize::from(SPELT_OUT) {
            self.shapes.extend_from_slice(&shape);
            self.ends.push(self.shapes.len() as u16);
        }
    }
}

fn shape_of(command: &Plain) -> Scratch {
    let mut shape = Scratch::new();
    for token in tokens(command.as_bytes()) {
        shape.extend_from_slice(if is_integer(token) { &[HOLE] } else { token });
    }
    shape
}

fn is_integer(token: &[u8]) -> bool {
    use Marker::{FixNeg, FixPos, I8, I16, I32, I64, U8, U16, U32, U64};
    let marker = Marker::from_u8(token[0]);
    matches!(marker, FixPos(_) | FixNeg(_) | U8 | U16 | U32 | U64 | I8 | I16 | I32 | I64)
}

/// Splits a plain value's MessagePack into scalars and the heads of arrays and maps.
fn tokens(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let length = match Marker::from_u8(*bytes.first()?) {
            Marker::U8 | Marker::I8 => 2,
            Marker::U16 | Marker::I16 | Marker::Array16 | Marker::Map16 => 3,
            Marker::U32 | Marker::I32 => 5,
            Marker::U64 | Marker::I64 => 9,
            Marker::FixStr(length) => 1 + usize::from(length),
            Marker::Str8 => 2 + usize::from(*bytes.get(1)?),
            Marker::Str16 => 3 + usize::from(u16::from_be_bytes([*bytes.get(1)?, *bytes.get(2)?])),
            _ => 1,
        };
        bytes.split_off(..length)
    })
}
