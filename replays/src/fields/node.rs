//! Any serde value as a tree that can be compared, searched and quoted.

use std::{borrow::Cow, fmt, fmt::Write};

use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_content::{Data, Number, Serializer, Value};
use tickwire_sim::StateBytes;

use crate::limits::MAX_QUOTED_CHARS;

/// A tuple of at most this many numbers, such as a position, reads best as one value.
const MAX_POINT_NUMBERS: usize = 3;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Node {
    Integer(i128),
    /// The bits of an `f64`, so that a NaN equals itself.
    Float(u64),
    Text(Cow<'static, str>),
    /// Any other value without parts, as it is printed.
    Word(Cow<'static, str>),
    Point(Vec<Node>),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

impl Node {
    /// The form that a person reads.
    pub fn readable(value: &impl Serialize) -> Option<Self> {
        Serializer::new().human_readable().serialize(value).ok().map(Self::from)
    }

    pub fn of_message_pack(bytes: &[u8]) -> Option<Self> {
        is_message_pack(bytes).then(|| rmp_serde::from_slice::<Value>(bytes).ok())?.map(Self::from)
    }

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self::List(bytes.iter().map(|&byte| Self::Integer(byte.into())).collect())
    }

    /// The same tree with every list and map sorted.
    pub fn sorted(self) -> Self {
        fn sort<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
            let mut items = Vec::from_iter(items);
            items.sort_unstable();
            items
        }
        match self {
            Self::List(items) => Self::List(sort(items.into_iter().map(Self::sorted))),
            Self::Map(entries) => {
                Self::Map(sort(entries.into_iter().map(|(key, value)| (key, value.sorted()))))
            }
            other => other,
        }
    }

    /// The path to the first float, if there is one.
    pub fn float_path(&self) -> Option<String> {
        match self {
            Self::Float(_) => Some(String::new()),
            Self::Point(items) | Self::List(items) => (items.iter().enumerate())
                .find_map(|(index, item)| item.float_path().map(|rest| format!("[{index}]{rest}"))),
            Self::Map(entries) => entries.iter().find_map(|(key, value)| {
                let rest =
                    key.float_path().map(|_| String::new()).or_else(|| value.float_path())?;
                Some(key.as_step() + &rest)
            }),
            Self::Integer(_) | Self::Text(_) | Self::Word(_) => None,
        }
    }

    /// This key as a step in a path.
    pub fn as_step(&self) -> String {
        let is_name = |text: &str| {
            text.len() <= MAX_QUOTED_CHARS
                && text.starts_with(|first: char| !first.is_ascii_digit())
                && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        match self {
            Self::Text(name) if is_name(name) => format!(".{name}"),
            key => format!("[{}]", clip(key, MAX_QUOTED_CHARS)),
        }
    }
}

/// Whether `bytes` start with a whole value that is safe to load: its lengths are true, and it
/// is no deeper than a state may be.
pub fn is_message_pack(bytes: &[u8]) -> bool {
    let mut shape = rmp_serde::Deserializer::from_read_ref(bytes);
    shape.set_max_depth(StateBytes::MAX_DEPTH + 1);
    IgnoredAny::deserialize(&mut shape).is_ok()
}

/// The start of `value` in printable ASCII. The rest is never formatted.
pub fn clip(value: impl fmt::Display, max_chars: usize) -> String {
    struct Clipped(String, usize);
    impl Write for Clipped {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for character in text.chars() {
                match character {
                    _ if self.0.len() >= self.1 => return Err(fmt::Error),
                    ' '..='~' => self.0.push(character),
                    _ => self.0.extend(character.escape_default()),
                }
            }
            Ok(())
        }
    }
    let mut clipped = Clipped(String::new(), max_chars);
    let whole = write!(clipped, "{value}").is_ok();
    clipped.0 + if whole { "" } else { "..." }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let comma = |index| if index == 0 { "" } else { "," };
        match self {
            Self::Integer(number) => number.fmt(f),
            Self::Float(bits) => write!(f, "{:?}", f64::from_bits(*bits)),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Word(word) => word.fmt(f),
            Self::Point(items) | Self::List(items) => {
                f.write_char('[')?;
                for (index, item) in items.iter().enumerate() {
                    write!(f, "{}{item}", comma(index))?;
                }
                f.write_char(']')
            }
            Self::Map(entries) => {
                f.write_char('{')?;
                for (index, (key, value)) in entries.iter().enumerate() {
                    write!(f, "{}{key}:{value}", comma(index))?;
                }
                f.write_char('}')
            }
        }
    }
}

impl From<Value<'_>> for Node {
    fn from(value: Value) -> Self {
        match value {
            Value::Unit | Value::Option(None) => Self::Word("null".into()),
            Value::Bool(truth) => Self::Word(if truth { "true" } else { "false" }.into()),
            Value::Number(number) => number.into(),
            Value::Char(character) => Self::Text(character.to_string().into()),
            Value::String(text) => Self::Text(text.into_owned().into()),
            Value::Bytes(bytes) => Self::of_bytes(&bytes),
            Value::Seq(items) => Self::List(items.into_iter().map(Self::from).collect()),
            Value::Tuple(items) => {
                let is_point = items.len() <= MAX_POINT_NUMBERS
                    && items.iter().all(|item| matches!(item, Value::Number(_)));
                let items = items.into_iter().map(Self::from).collect();
                if is_point { Self::Point(items) } else { Self::List(items) }
            }
            Value::Map(entries) => {
                Self::Map(entries.into_iter().map(|(key, to)| (key.into(), to.into())).collect())
            }
            Value::Option(Some(value)) => (*value).into(),
            Value::Struct(record) => record.data.into(),
            Value::Enum(choice) => match choice.data {
                Data::Unit => Self::Text(choice.variant),
                data => Self::Map(vec![(Self::Text(choice.variant), data.into())]),
            },
        }
    }
}

impl From<Data<'_>> for Node {
    fn from(data: Data) -> Self {
        match data {
            Data::Unit => Value::Unit.into(),
            Data::NewType { value } => value.into(),
            Data::Tuple { values } => Value::Tuple(values).into(),
            Data::Struct { fields } => Self::Map(
                fields.into_iter().map(|(name, value)| (Self::Text(name), value.into())).collect(),
            ),
        }
    }
}

impl From<Number> for Node {
    fn from(number: Number) -> Self {
        match number {
            Number::I8(number) => Self::Integer(number.into()),
            Number::U8(number) => Self::Integer(number.into()),
            Number::I16(number) => Self::Integer(number.into()),
            Number::U16(number) => Self::Integer(number.into()),
            Number::I32(number) => Self::Integer(number.into()),
            Number::U32(number) => Self::Integer(number.into()),
            Number::I64(number) => Self::Integer(number.into()),
            Number::U64(number) => Self::Integer(number.into()),
            Number::I128(number) => Self::Integer(number),
            Number::U128(number) => Self::Word(number.to_string().into()),
            Number::F32(number) => Self::Float(f64::from(number).to_bits()),
            Number::F64(number) => Self::Float(number.to_bits()),
            other => Self::Word(format!("{other:?}").into()),
        }
    }
}
