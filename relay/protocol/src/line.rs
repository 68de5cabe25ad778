//! The stream as text: one JSON object a line, in pure ASCII.

mod keys;
mod spelling;

use std::fmt;

use serde::Deserialize;
use tickwire_sim::dynamic::DynSimulation;
use tickwire_sim::{Invalid, Plain, Roster, Seat, Snapshot, StateHash, Tick, TickEvents};

use crate::{Content, Header};
use keys::{
    AnyTickKeys, CheckKeys, ContentKeys, DisputeKeys, HeaderKeys, Kind, QuietKeys, ResultKeys,
    SnapshotKeys, TickKeys,
};
use spelling::{OtherKind, Spelled};

/// The first character after the printable ones of ASCII.
const DELETE: u8 = 0x7f;

/// A snapshot with all that is needed to go on from it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    /// The tick of the state.
    pub tick: Tick,
    /// The hash of the state.
    pub hash: StateHash,
    /// The players as of that tick.
    pub roster: Roster,
    /// The gzipped state.
    pub snapshot: Snapshot,
}

impl Checkpoint {
    /// A simulation as it stands.
    pub fn of(simulation: &DynSimulation) -> Result<Self, Invalid> {
        let (state, roster) = (simulation.save()?, simulation.roster().clone());
        Ok(Self { tick: simulation.tick(), hash: state.hash(), roster, snapshot: state.compress() })
    }
}

/// One line of a room's stream.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Line {
    /// Starts the stream, or another part of it.
    Header(Header),
    /// The map that the header above it names. A later header with the same map has none.
    Content(Content),
    /// The state at an earlier tick; straight after those two, the state that the part starts from.
    Snapshot(Checkpoint),
    /// One whole tick.
    Tick(Tick, TickEvents),
    /// The hash that the clients settled on for an earlier tick.
    Check(Tick, StateHash),
    /// A check at this tick was tied between these seats, and went to the longest seated.
    Dispute(Tick, Vec<Seat>),
    /// The [outcome](tickwire_sim::Game::outcome) that the room settled on for an earlier tick.
    Result(Tick, Plain),
    /// The room has reached this tick, and those since the last tick line were empty.
    Quiet(Tick),
}

/// Why some text is no line of a stream.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LineError {
    /// It is no whole JSON object: a banner, perhaps, or a line cut short.
    NotJson(Invalid),
    /// It is a known kind of line with something wrong in it, such as a mistyped key.
    Malformed(Invalid),
    /// It is the header of a format with this version.
    Version(u64),
}

impl fmt::Display for LineError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotJson(cause) | Self::Malformed(cause) => cause.fmt(f),
            Self::Version(version) => write!(
                f,
                "the log is in format {version}, and this program reads format {}",
                Line::FORMAT
            ),
        }
    }
}

impl std::error::Error for LineError {}

impl Line {
    /// The version of the format, in the header's `tickwire` key.
    pub const FORMAT: u64 = 1;
    /// The longest line: room for the largest snapshot in base64.
    pub const MAX_BYTES: usize = 12 << 20;
    /// The highest tick, which is the highest integer that every JSON reader holds exactly.
    pub const MAX_TICK: Tick = (1 << 53) - 1;

    /// The lines that start a stream: `header`, and its map.
    pub fn opening(header: &Header) -> Vec<Self> {
        let map = header.content.clone().filter(|map| map.gzipped().is_some());
        [Self::Header(header.clone())].into_iter().chain(map.map(Self::Content)).collect()
    }

    /// The line for a tick, unless it is an empty one that the stream leaves out.
    pub fn for_tick(header: &Header, tick: Tick, events: &TickEvents) -> Option<Self> {
        let written = events.sync || !events.events.is_empty() || header.is_check(tick);
        written.then(|| Self::Tick(tick, events.clone()))
    }

    /// The line as text, without a line ending.
    pub fn to_json(&self) -> String {
        let mut text = Vec::with_capacity(128);
        self.write_json(&mut text);
        String::from_utf8(text).expect("it is ASCII")
    }

    /// Appends the line as text to `out`, without a line ending.
    pub fn write_json(&self, out: &mut Vec<u8>) {
        use serde_json::to_writer as write;
        let (start, to) = (out.len(), &mut *out);
        let written = match self {
            Self::Header(header) => write(to, &HeaderKeys { tickwire: Self::FORMAT, header }),
            Self::Content(map) => write(to, &ContentKeys::from(map)),
            Self::Snapshot(checkpoint) => write(to, &SnapshotKeys::from(checkpoint)),
            Self::Tick(tick, events) => write(to, &TickKeys::new(*tick, events)),
            &Self::Check(check, hash) => write(to, &CheckKeys { check, hash }),
            Self::Dispute(tick, seats) => {
                write(to, &DisputeKeys { dispute: *tick, between: seats.clone() })
            }
            Self::Result(tick, outcome) => {
                write(to, &ResultKeys { result: *tick, outcome: outcome.clone() })
            }
            &Self::Quiet(quiet) => write(to, &QuietKeys { quiet }),
        };
        written.expect("every line fits JSON");
        if out[start..].iter().max().is_some_and(|highest| *highest >= DELETE) {
            let json = String::from_utf8(out.split_off(start)).expect("JSON is text");
            write_ascii(&json, out);
        }
    }

    /// Reads a line. `None` is a kind of line that this version does not know.
    pub fn parse(text: &str) -> Result<Option<Self>, LineError> {
        // Nearly every line is a tick as it was written here, and needs only one pass.
        if text.starts_with(r#"{"tick":"#)
            && let Some(line) = usual_tick(text)
        {
            return Ok(Some(line));
        }
        if !text.trim_start().starts_with('{') {
            return Err(LineError::NotJson(Invalid::new("it is not a JSON object")));
        }
        // The kind comes first, because each kind is free to give a key its own meaning.
        let kind: Kind =
            serde_json::from_str(text).map_err(|error| {
                match serde_json::from_str::<serde::de::IgnoredAny>(text) {
                    Ok(_) => malformed(error),
                    Err(error) => LineError::NotJson(cause(&error)),
                }
            })?;
        let line = if kind.tick {
            contents::<AnyTickKeys>(text)?.into()
        } else if let Some(version) = kind.tickwire {
            if version != Self::FORMAT {
                return Err(LineError::Version(version));
            }
            let header: Header = contents(text)?;
            header.validate().map_err(LineError::Malformed)?;
            Self::Header(header)
        } else if kind.check {
            let CheckKeys { check, hash } = contents(text)?;
            Self::Check(check, hash)
        } else if kind.snapshot {
            let keys: SnapshotKeys = contents(text)?;
            Self::Snapshot(keys.try_into().map_err(LineError::Malformed)?)
        } else if kind.dispute {
            let DisputeKeys { dispute, between } = contents(text)?;
            Self::Dispute(dispute, between)
        } else if kind.result {
            let ResultKeys { result, outcome } = contents(text)?;
            Self::Result(result, outcome)
        } else if kind.quiet {
            Self::Quiet(contents::<QuietKeys>(text)?.quiet)
        } else if kind.content && kind.data {
            let keys: ContentKeys = contents(text)?;
            Self::Content(keys.try_into().map_err(LineError::Malformed)?)
        } else {
            return serde_json::from_str(text).map(|OtherKind| None).map_err(malformed);
        };
        Ok(Some(line))
    }
}

fn usual_tick(text: &str) -> Option<Line> {
    // A page has no room for a second reader of ticks.
    if cfg!(target_family = "wasm") {
        contents::<AnyTickKeys>(text).ok().map(Line::from)
    } else {
        serde_json::from_str::<TickKeys>(text).ok().map(Line::from)
    }
}

/// Reads a JSON object, skipping unknown keys and refusing mistyped ones.
fn contents<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, LineError> {
    serde_json::from_str(text).map(|Spelled(keys)| keys).map_err(malformed)
}

fn malformed(error: serde_json::Error) -> LineError {
    LineError::Malformed(cause(&error))
}

fn cause(error: &serde_json::Error) -> Invalid {
    // The parser quotes the value at fault, which may be megabytes long.
    const KEPT_CHARS: usize = 100;
    // It also sees one line at a time, so its own line number would mislead.
    let text = error.to_string().replace(" at line 1 column ", " at column ");
    let head = text.char_indices().nth(KEPT_CHARS);
    let tail = text.char_indices().nth_back(KEPT_CHARS);
    match head.zip(tail) {
        Some(((head, _), (tail, _))) if head < tail => {
            Invalid::new(format_args!("{}...{}", &text[..head], &text[tail..]))
        }
        _ => Invalid::new(text),
    }
}

/// Escapes what is not printable ASCII, which in JSON can only stand inside a string.
fn write_ascii(json: &str, out: &mut Vec<u8>) {
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte < DELETE => out.push(byte),
            _ => out.extend(format!("\\u{unit:04x}").bytes()),
        }
    }
}
