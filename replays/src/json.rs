//! Any serde value as JSON in pure ASCII, even where JSON has no form for it.

use std::io::{self, Write};

use serde::{Serialize, Serializer, ser};
use serde_content::{Data, Value};
use serde_json::ser::Formatter;

pub fn write(value: &Value, out: &mut impl Write) -> io::Result<()> {
    Ok(Json(value).serialize(&mut serde_json::Serializer::with_formatter(out, Ascii))?)
}

/// Escapes what serde_json would leave as it is and a terminal might act on.
struct Ascii;

impl Formatter for Ascii {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        if text.bytes().all(|byte| byte < 0x7f) {
            return out.write_all(text.as_bytes());
        }
        text.encode_utf16().try_for_each(|unit| match u8::try_from(unit) {
            Ok(byte) if byte < 0x7f => out.write_all(&[byte]),
            _ => write!(out, "\\u{unit:04x}"),
        })
    }
}

/// Serializes as the original value would, but that every key of a map is a string.
struct Json<'a, T>(&'a T);

impl Serialize for Json<'_, Value<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Seq(items) | Value::Tuple(items) => {
                serializer.collect_seq(items.iter().map(Json))
            }
            Value::Map(entries) => {
                serializer.collect_map(entries.iter().map(|(key, value)| (Key(key), Json(value))))
            }
            Value::Option(Some(value)) => Json(&**value).serialize(serializer),
            Value::Struct(record) => Json(&record.data).serialize(serializer),
            Value::Enum(choice) => match &choice.data {
                Data::Unit => serializer.serialize_str(&choice.variant),
                data => serializer.collect_map([(&choice.variant, Json(data))]),
            },
            scalar => scalar.serialize(serializer),
        }
    }
}

impl Serialize for Json<'_, Data<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Data::Unit => serializer.serialize_unit(),
            Data::NewType { value } => Json(value).serialize(serializer),
            Data::Tuple { values } => serializer.collect_seq(values.iter().map(Json)),
            Data::Struct { fields } => {
                serializer.collect_map(fields.iter().map(|(name, value)| (name, Json(value))))
            }
        }
    }
}

/// A map's key: itself if it is written as a string, or else its JSON inside a string.
struct Key<'a>(&'a Value<'a>);

impl Serialize for Key<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = serde_json::to_string(&Json(self.0)).map_err(ser::Error::custom)?;
        serializer.serialize_str(&serde_json::from_str::<String>(&json).unwrap_or(json))
    }
}
