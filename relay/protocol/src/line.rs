//! The stream as text: one JSON object a line, in pure ASCII.

use std::fmt::Write;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::{Deserialize, Deserializer, Serialize};
use tickwire_sim::{
    Event, Invalid, LeaveReason, Name, Plain, Player, PlayerId, Roster, Seat, Snapshot, StateHash,
    Tick, TickEvents,
};

use crate::Header;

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

/// One line of a room's stream.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Line {
    /// Starts the stream, or another part of it.
    Header(Header),
    /// The state at an earlier tick; straight after a header, the state that the part starts from.
    Snapshot(Checkpoint),
    /// One whole tick.
    Tick(Tick, TickEvents),
    /// The hash that the clients settled on for an earlier tick.
    Check(Tick, StateHash),
    /// A check at this tick was tied between these seats, and went to the longest seated.
    Dispute(Tick, Vec<Seat>),
}

/// Why some text is no line of a stream.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LineError {
    /// It is no whole JSON object: a banner, perhaps, or a line cut short.
    NotJson(Invalid),
    /// It is a known kind of line with something wrong in it.
    Malformed(Invalid),
    /// It is the header of a format with this version.
    Version(u64),
}

impl Line {
    /// The version of the format, in the header's `tickwire` key.
    pub const FORMAT: u64 = 1;
    /// The longest line: room for the largest snapshot in base64.
    pub const MAX_BYTES: usize = 12 << 20;
    /// The highest tick, which is the highest integer that every JSON reader holds exactly.
    pub const MAX_TICK: Tick = (1 << 53) - 1;

    /// The line for a tick, unless it is an empty one that the stream leaves out.
    pub fn for_tick(header: &Header, tick: Tick, events: &TickEvents) -> Option<Self> {
        let written = events.sync || !events.events.is_empty() || header.is_check(tick);
        written.then(|| Self::Tick(tick, events.clone()))
    }

    /// The line as text, without a line ending.
    pub fn to_json(&self) -> String {
        let json = match self {
            Self::Header(header) => {
                serde_json::to_string(&Versioned { tickwire: Self::FORMAT, header })
            }
            Self::Snapshot(checkpoint) => serde_json::to_string(&Keys {
                snapshot: Some(checkpoint.tick),
                hash: Some(checkpoint.hash),
                players: Some(checkpoint.roster.players().iter().map(PlayerKeys::from).collect()),
                data: Some(STANDARD.encode(checkpoint.snapshot.as_bytes())),
                ..Keys::default()
            }),
            Self::Tick(tick, events) => serde_json::to_string(&Keys {
                tick: Some(*tick),
                events: events.events.iter().map(EventKeys::from).collect(),
                sync: events.sync,
                ..Keys::default()
            }),
            Self::Check(tick, hash) => serde_json::to_string(&Keys {
                check: Some(*tick),
                hash: Some(*hash),
                ..Keys::default()
            }),
            Self::Dispute(tick, seats) => serde_json::to_string(&Keys {
                dispute: Some(*tick),
                between: seats.clone(),
                ..Keys::default()
            }),
        };
        ascii(json.expect("every line fits JSON"))
    }

    /// Reads a line. `None` is a kind of line that this version does not know.
    pub fn parse(text: &str) -> Result<Option<Self>, LineError> {
        if !text.trim_start().starts_with('{') {
            return Err(LineError::NotJson(Invalid::new("it is not a JSON object")));
        }
        let keys = match from_json::<Keys>(text) {
            Ok(keys) => keys,
            // A newer kind of line is free to give our keys other meanings.
            Err(error) => match from_json::<Kind>(text) {
                Ok(Kind { tickwire: Some(version), .. }) => {
                    Keys { tickwire: Some(version), ..Keys::default() }
                }
                Ok(Kind { tick: None, check: None, snapshot: None, dispute: None, .. }) => {
                    return Ok(None);
                }
                Err(not_json @ LineError::NotJson(_)) => return Err(not_json),
                _ => return Err(error),
            },
        };
        match keys.tickwire {
            Some(Self::FORMAT) => {
                let header: Header = from_json(text)?;
                header.validate().map_err(LineError::Malformed)?;
                Ok(Some(Self::Header(header)))
            }
            Some(version) => Err(LineError::Version(version)),
            None => keys.into_line().map_err(LineError::Malformed),
        }
    }
}

fn from_json<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, LineError> {
    serde_json::from_str(text).map_err(|error| {
        // The parser sees one line at a time, so its own line number would mislead.
        let cause = Invalid::new(error.to_string().replace(" at line 1 column ", " at column "));
        if error.is_data() { LineError::Malformed(cause) } else { LineError::NotJson(cause) }
    })
}

/// Escapes what is not printable ASCII, which in JSON can only stand inside a string.
fn ascii(json: String) -> String {
    if json.bytes().all(|byte| byte < 0x7f) {
        return json;
    }
    let mut escaped = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte < 0x7f => escaped.push(byte.into()),
            _ => write!(escaped, "\\u{unit:04x}").expect("writing to memory cannot fail"),
        }
    }
    escaped
}

#[derive(Serialize)]
struct Versioned<'a> {
    tickwire: u64,
    #[serde(flatten)]
    header: &'a Header,
}

/// Only the keys that say what kind of line this is.
#[derive(Deserialize)]
struct Kind {
    tickwire: Option<u64>,
    tick: Option<serde::de::IgnoredAny>,
    check: Option<serde::de::IgnoredAny>,
    snapshot: Option<serde::de::IgnoredAny>,
    dispute: Option<serde::de::IgnoredAny>,
}

/// The keys of every kind of line but the header, so that a line is parsed in one pass.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Keys {
    #[serde(skip_serializing)]
    tickwire: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tick: Option<Tick>,
    #[serde(skip_serializing_if = "Option::is_none")]
    check: Option<Tick>,
    #[serde(skip_serializing_if = "Option::is_none")]
    snapshot: Option<Tick>,
    #[serde(skip_serializing_if = "Option::is_none")]
    dispute: Option<Tick>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    events: Vec<EventKeys>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    sync: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    hash: Option<StateHash>,
    #[serde(skip_serializing_if = "Option::is_none")]
    players: Option<Vec<PlayerKeys>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    between: Vec<Seat>,
}

impl Keys {
    fn into_line(self) -> Result<Option<Line>, Invalid> {
        let missing = |key: &str| Invalid::new(format_args!("missing field `{key}`"));
        let Some(tick) = self.tick.or(self.check).or(self.snapshot).or(self.dispute) else {
            return Ok(None);
        };
        if tick > Line::MAX_TICK {
            return Err(Invalid::new(format_args!("a tick is at most {}", Line::MAX_TICK)));
        }
        Ok(Some(if self.tick.is_some() {
            let events = self.events.into_iter().filter_map(|keys| keys.into_event().transpose());
            Line::Tick(
                tick,
                TickEvents { events: events.collect::<Result<_, _>>()?, sync: self.sync },
            )
        } else if self.check.is_some() {
            Line::Check(tick, self.hash.ok_or_else(|| missing("hash"))?)
        } else if self.snapshot.is_some() {
            let players = self.players.unwrap_or_default().into_iter().map(Player::from);
            let data = STANDARD
                .decode(self.data.ok_or_else(|| missing("data"))?)
                .map_err(|error| Invalid::new(format_args!("`data` is not base64: {error}")))?;
            Line::Snapshot(Checkpoint {
                tick,
                hash: self.hash.ok_or_else(|| missing("hash"))?,
                roster: players.collect::<Vec<_>>().try_into()?,
                snapshot: data.into(),
            })
        } else {
            Line::Dispute(tick, self.between)
        }))
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct EventKeys {
    seat: Option<Seat>,
    #[serde(skip_serializing_if = "Option::is_none")]
    join: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<PlayerId>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    away: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    back: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    leave: Option<LeaveReason>,
    #[serde(rename = "do", skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    command: Option<Plain>,
}

/// `"do":null` is a command, where serde would take it for an absent key.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Plain>, D::Error> {
    Plain::deserialize(deserializer).map(Some)
}

/// A scenario typed by hand gives no ids, so there a player is known by name.
fn id_or_default(id: Option<PlayerId>, name: &Name) -> PlayerId {
    id.unwrap_or_else(|| PlayerId::of(name.as_str().as_bytes()))
}

impl From<&Event<Plain>> for EventKeys {
    fn from(event: &Event<Plain>) -> Self {
        let keys = Self { seat: Some(event.seat()), ..Self::default() };
        match event {
            Event::Join { name, id, .. } => {
                Self { join: Some(name.clone()), id: Some(*id), ..keys }
            }
            Event::Away { .. } => Self { away: true, ..keys },
            Event::Back { .. } => Self { back: true, ..keys },
            Event::Leave { reason, .. } => Self { leave: Some(*reason), ..keys },
            Event::Do { command, .. } => Self { command: Some(command.clone()), ..keys },
            _ => unreachable!("every event has a form in the stream"),
        }
    }
}

impl EventKeys {
    fn into_event(self) -> Result<Option<Event<Plain>>, Invalid> {
        let seat = self.seat.ok_or_else(|| Invalid::new("an event lacks its `seat`"));
        Ok(Some(match self {
            Self { command: Some(command), .. } => Event::Do { seat: seat?, command },
            Self { join: Some(name), id, .. } => {
                Event::Join { seat: seat?, id: id_or_default(id, &name), name }
            }
            Self { leave: Some(reason), .. } => Event::Leave { seat: seat?, reason },
            Self { away: true, .. } => Event::Away { seat: seat? },
            Self { back: true, .. } => Event::Back { seat: seat? },
            _ => return Ok(None),
        }))
    }
}

#[derive(Serialize, Deserialize)]
struct PlayerKeys {
    seat: Seat,
    name: Name,
    id: Option<PlayerId>,
    #[serde(default)]
    commands: u64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    away: bool,
}

impl From<&Player> for PlayerKeys {
    fn from(player: &Player) -> Self {
        let &Player { seat, id, commands, away, .. } = player;
        Self { seat, name: player.name.clone(), id: Some(id), commands, away }
    }
}

impl From<PlayerKeys> for Player {
    fn from(keys: PlayerKeys) -> Self {
        let id = id_or_default(keys.id, &keys.name);
        let mut player = Self::new(keys.seat, keys.name, id);
        player.commands = keys.commands;
        player.away = keys.away;
        player
    }
}
