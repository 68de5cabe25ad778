//! Between MessagePack and the JSON that a script reads and writes. Keys keep their order.

use std::fmt::Write;

use rmpv::Value;
use tickwire_sim::Invalid;

/// The largest whole number that JavaScript's `number` tells from the next.
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// JSON that is being written for a script.
///
/// `JSON.parse` would round a large integer, so that is written as `[0.5,"DIGITS"]`. No value of a
/// game has a fraction, so nothing else looks like it.
#[derive(Default)]
pub struct JsonText(pub String);

impl JsonText {
    /// Adds text that is JSON already.
    pub fn raw(&mut self, text: impl std::fmt::Display) -> &mut Self {
        write!(self.0, "{text}").expect("writing to memory cannot fail");
        self
    }

    /// Adds a string.
    pub fn string(&mut self, text: &str) -> &mut Self {
        self.raw(serde_json::to_string(text).expect("every string fits JSON"))
    }

    /// Adds what `write` makes of `value`, or `null`.
    pub fn optional<T>(
        &mut self,
        value: Option<T>,
        write: impl FnOnce(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        match value {
            Some(value) => write(self, value),
            None => self.raw("null"),
        }
    }

    /// Adds an array.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        self.0.push('[');
        for (index, item) in items.into_iter().enumerate() {
            write(self.raw(if index > 0 { "," } else { "" }), item);
        }
        self.raw(']')
    }

    /// Adds a plain value.
    pub fn plain(&mut self, value: &tickwire_sim::Plain) -> &mut Self {
        self.message_pack(value.as_bytes()).expect("a plain value fits JSON")
    }

    /// Adds a player.
    pub fn player(&mut self, player: &tickwire_sim::Player) -> &mut Self {
        let tickwire_sim::Player { seat, name, id, away, account, data, .. } = player;
        self.raw(format_args!(r#"{{"seat":{seat},"id":"{id}","away":{away},"name":"#))
            .string(name.as_str());
        self.raw(r#","account":"#).optional(account.as_ref(), |json, it| json.string(it.as_str()));
        self.raw(r#","data":"#).optional(data.as_ref(), Self::plain).raw('}')
    }

    pub(crate) fn message_pack(&mut self, mut bytes: &[u8]) -> Result<&mut Self, Invalid> {
        self.value(&rmpv::decode::read_value(&mut bytes).map_err(Invalid::new)?)?;
        Ok(self)
    }

    fn value(&mut self, value: &Value) -> Result<(), Invalid> {
        let unfit = || Invalid::new("it holds a float, raw bytes or a key that is no string");
        match value {
            Value::Nil => self.raw("null"),
            Value::Boolean(value) => self.raw(value),
            Value::Integer(number) => match number.as_i64() {
                Some(safe) if safe.unsigned_abs() <= MAX_SAFE_INTEGER => self.raw(safe),
                _ => self.raw(format_args!(r#"[0.5,"{number}"]"#)),
            },
            Value::String(text) => self.string(text.as_str().ok_or_else(unfit)?),
            Value::Array(items) => {
                self.raw('[');
                for (index, item) in items.iter().enumerate() {
                    self.raw(if index > 0 { "," } else { "" }).value(item)?;
                }
                self.raw(']')
            }
            Value::Map(entries) => {
                self.raw('{');
                for (index, (key, item)) in entries.iter().enumerate() {
                    let key = key.as_str().ok_or_else(unfit)?;
                    self.raw(if index > 0 { "," } else { "" }).string(key).raw(':').value(item)?;
                }
                self.raw('}')
            }
            _ => return Err(unfit()),
        };
        Ok(())
    }
}

pub fn to_message_pack(json: &str) -> Result<Vec<u8>, Invalid> {
    let (value, mut bytes) =
        (serde_json::from_str::<Value>(json).map_err(Invalid::new)?, Vec::new());
    rmpv::encode::write_value(&mut bytes, &value).map_err(Invalid::new)?;
    Ok(bytes)
}
