//! A record as bytes. It holds the password, so it is written twice, each copy with a checksum.

use serde::Deserialize;
use tickwire_protocol::Label;
use tickwire_sim::Invalid;

use super::record::Record;
use super::sums::crc;
use crate::Metadata;

const START: &str = r#"{"version":2,"crc":""#;
const MIDDLE: &str = r#"","record":"#;
const END: &str = "}";

/// Version 1 had one match for each room, and kept nothing but its metadata and its last log.
#[derive(Deserialize)]
struct Version1 {
    room: Label,
    log: String,
    #[serde(flatten)]
    metadata: Metadata,
}

impl Record {
    /// Two equal lines of JSON.
    pub fn encode(&self) -> Vec<u8> {
        let json = serde_json::to_string(self).expect("a record has only strings for keys");
        format!("{START}{:08x}{MIDDLE}{json}{END}\n", crc(json.as_bytes())).repeat(2).into_bytes()
    }

    /// Reads the record of `room`, in any version, from whichever copy is sound.
    pub fn decode(bytes: &[u8], room: &Label) -> Result<Self, Invalid> {
        // Damage to the first line's ending leaves no whole line, but one sound half.
        let lines = bytes.split_inclusive(|byte| *byte == b'\n');
        let mut copies = lines.chain(bytes.chunks((bytes.len() / 2).max(1)));
        let record = copies.find_map(version_2).or_else(|| version_1(bytes));
        match record {
            Some(record) if record.room == *room => Ok(record),
            Some(other) => Err(Invalid::new(format_args!("it is that of room {}", other.room))),
            None => Err(Invalid::new("it is damaged, or from a later release")),
        }
    }
}

fn version_2(line: &[u8]) -> Option<Record> {
    let inner = str::from_utf8(line).ok()?.trim_end().strip_prefix(START)?.strip_suffix(END)?;
    let (sum, json) = inner.split_once(MIDDLE)?;
    let is_sound = u32::from_str_radix(sum, 16) == Ok(crc(json.as_bytes()));
    serde_json::from_str(json).ok().filter(|_| is_sound)
}

fn version_1(bytes: &[u8]) -> Option<Record> {
    let Version1 { room, log, metadata } = serde_json::from_slice(bytes).ok()?;
    let mut record = Record::new(room);
    record.adopt(&metadata, log);
    Some(record)
}
