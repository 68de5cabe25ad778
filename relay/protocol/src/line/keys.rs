//! The keys of each kind of line, in the order in which they are written.

use std::{borrow::Cow, fmt, ops::Not};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::de::{self, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tickwire_sim::{
    AccountId, Event, Invalid, LeaveReason, Name, Plain, Player, PlayerId, Roster, Seat, StateHash,
    Tick, TickEvents,
};

use super::spelling::Spelled;
use crate::{Checkpoint, Content, Header, Line};

/// Only the keys that say what kind of line this is.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Kind {
    #[serde(deserialize_with = "some")]
    pub tickwire: Option<u64>,
    #[serde(deserialize_with = "present")]
    pub tick: bool,
    #[serde(deserialize_with = "present")]
    pub check: bool,
    #[serde(deserialize_with = "present")]
    pub content: bool,
    #[serde(deserialize_with = "present")]
    pub data: bool,
    #[serde(deserialize_with = "present")]
    pub snapshot: bool,
    #[serde(deserialize_with = "present")]
    pub dispute: bool,
    #[serde(deserialize_with = "present")]
    pub quiet: bool,
    #[serde(deserialize_with = "present")]
    pub result: bool,
}

fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    IgnoredAny::deserialize(deserializer).map(|_| true)
}

/// Reads `null` as a value, where serde would take it for an absent key: `"do":null` is a command.
fn some<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}

fn tick<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Tick, D::Error> {
    match Tick::deserialize(deserializer)? {
        tick @ ..=Line::MAX_TICK => Ok(tick),
        _ => Err(de::Error::custom(format_args!("a tick is at most {}", Line::MAX_TICK))),
    }
}

#[derive(Serialize)]
pub struct HeaderKeys<'a> {
    pub tickwire: u64,
    #[serde(flatten)]
    pub header: &'a Header,
}

#[derive(Serialize, Deserialize)]
pub struct ContentKeys {
    content: StateHash,
    data: String,
}

impl From<&Content> for ContentKeys {
    fn from(map: &Content) -> Self {
        let data = map.gzipped().map(|gzipped| STANDARD.encode(gzipped.as_bytes()));
        Self { content: map.hash(), data: data.unwrap_or_default() }
    }
}

impl TryFrom<ContentKeys> for Content {
    type Error = Invalid;

    fn try_from(ContentKeys { content, data }: ContentKeys) -> Result<Self, Invalid> {
        let not_base64 = |why| Invalid::new(format_args!("the map's data is not base64: {why}"));
        Ok(Self::claimed(content, STANDARD.decode(data).map_err(not_base64)?.into()))
    }
}

#[derive(Serialize, Deserialize)]
pub struct CheckKeys {
    #[serde(deserialize_with = "tick")]
    pub check: Tick,
    pub hash: StateHash,
}

#[derive(Serialize, Deserialize)]
pub struct DisputeKeys {
    #[serde(deserialize_with = "tick")]
    pub dispute: Tick,
    #[serde(default)]
    pub between: Vec<Seat>,
}

#[derive(Serialize, Deserialize)]
pub struct ResultKeys {
    #[serde(deserialize_with = "tick")]
    pub result: Tick,
    #[serde(deserialize_with = "Plain::deserialize")]
    pub outcome: Plain,
}

#[derive(Serialize, Deserialize)]
pub struct QuietKeys {
    #[serde(deserialize_with = "tick")]
    pub quiet: Tick,
}

/// By itself this reads only known keys, which is fast. [`AnyTickKeys`] reads the rest.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TickKeys<'a, const SPELLED: bool = false> {
    #[serde(deserialize_with = "tick")]
    tick: Tick,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    #[serde(serialize_with = "write_events", deserialize_with = "read_events::<_, SPELLED>")]
    events: Cow<'a, [Event<Plain>]>,
    #[serde(default, skip_serializing_if = "Not::not")]
    sync: bool,
}

/// Inside [`Spelled`], a tick that may have unknown keys, in its events too.
pub type AnyTickKeys<'a> = TickKeys<'a, true>;

impl<'a> TickKeys<'a> {
    pub fn new(tick: Tick, events: &'a TickEvents) -> Self {
        Self { tick, events: Cow::Borrowed(&events.events), sync: events.sync }
    }
}

impl<const SPELLED: bool> From<TickKeys<'_, SPELLED>> for Line {
    fn from(TickKeys { tick, events, sync }: TickKeys<SPELLED>) -> Self {
        Self::Tick(tick, TickEvents { events: events.into_owned(), sync })
    }
}

fn write_events<S: Serializer>(events: &[Event<Plain>], serializer: S) -> Result<S::Ok, S::Error> {
    // A player's account and the value that they bring stand in their join.
    let groups = events.chunk_by(|_, next| next.is_part_of_join());
    serializer.collect_seq(groups.map(|group| {
        group[1..].iter().fold((&group[0]).into(), |keys, part| match part {
            Event::Data { data, .. } => EventKeys { data: Some(data.clone()), ..keys },
            Event::Account { account, .. } => EventKeys { account: Some(account.clone()), ..keys },
            _ => keys,
        })
    }))
}

fn read_events<'de, 'a, D: Deserializer<'de>, const SPELLED: bool>(
    from: D,
) -> Result<Cow<'a, [Event<Plain>]>, D::Error> {
    struct Events<const SPELLED: bool>;
    impl<'de, const SPELLED: bool> Visitor<'de> for Events<SPELLED> {
        type Value = Vec<Event<Plain>>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a list of events")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
            let mut events = Vec::new();
            loop {
                let keys: Option<EventKeys> = if SPELLED {
                    list.next_element()?.map(|Spelled(keys)| keys)
                } else {
                    list.next_element()?
                };
                let Some(mut keys) = keys else { return Ok(events) };
                let joined = keys.seat.filter(|_| keys.join.is_some());
                let (account, brought) =
                    (joined.zip(keys.account.take()), joined.zip(keys.data.take()));
                events.extend(keys.into_event().map_err(de::Error::custom)?);
                events.extend(account.map(|(seat, account)| Event::Account { seat, account }));
                events.extend(brought.map(|(seat, data)| Event::Data { seat, data }));
            }
        }
    }
    from.deserialize_seq(Events::<SPELLED>).map(Cow::Owned)
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an event")]
struct EventKeys {
    seat: Option<Seat>,
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "some")]
    join: Option<Name>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<PlayerId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    account: Option<AccountId>,
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "some")]
    data: Option<Plain>,
    #[serde(skip_serializing_if = "Not::not")]
    away: bool,
    #[serde(skip_serializing_if = "Not::not")]
    back: bool,
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "some")]
    leave: Option<LeaveReason>,
    #[serde(rename = "do", skip_serializing_if = "Option::is_none", deserialize_with = "some")]
    command: Option<Plain>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lock: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pause: Option<bool>,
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
            Event::Lock { locked, .. } => Self { lock: Some(*locked), ..keys },
            Event::Pause { paused, .. } => Self { pause: Some(*paused), ..keys },
            // Without a join it has no meaning, and readers skip it.
            Event::Data { .. } | Event::Account { .. } => keys,
            _ => unreachable!("every event has a form in the stream"),
        }
    }
}

impl EventKeys {
    /// `None` is a kind of event that this version does not know.
    fn into_event(self) -> Result<Option<Event<Plain>>, &'static str> {
        let seat = self.seat.unwrap_or(Seat(0));
        let kinds = [
            self.command.is_some(),
            self.join.is_some(),
            self.leave.is_some(),
            self.away,
            self.back,
            self.lock.is_some(),
            self.pause.is_some(),
        ];
        match kinds.into_iter().filter(|is_given| *is_given).count() {
            0 => return Ok(None),
            1 if self.seat.is_none() => return Err("an event lacks its `seat`"),
            1 => {}
            _ => {
                return Err(
                    "an event has only one of `join`, `do`, `away`, `back`, `leave`, `lock` and `pause`",
                );
            }
        }
        Ok(Some(match self {
            Self { command: Some(command), .. } => Event::Do { seat, command },
            Self { join: Some(name), id, .. } => {
                Event::Join { seat, id: id_or_default(id, &name), name }
            }
            Self { leave: Some(reason), .. } => Event::Leave { seat, reason },
            Self { lock: Some(locked), .. } => Event::Lock { seat, locked },
            Self { pause: Some(paused), .. } => Event::Pause { seat, paused },
            Self { away: true, .. } => Event::Away { seat },
            _ => Event::Back { seat },
        }))
    }
}

#[derive(Serialize, Deserialize)]
pub struct SnapshotKeys {
    #[serde(deserialize_with = "tick")]
    snapshot: Tick,
    hash: StateHash,
    #[serde(default, deserialize_with = "read_players")]
    players: Vec<PlayerKeys>,
    #[serde(default, skip_serializing_if = "Not::not")]
    locked: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    paused: bool,
    data: String,
}

impl From<&Checkpoint> for SnapshotKeys {
    fn from(checkpoint: &Checkpoint) -> Self {
        Self {
            snapshot: checkpoint.tick,
            hash: checkpoint.hash,
            players: checkpoint.roster.players().iter().map(PlayerKeys::from).collect(),
            locked: checkpoint.roster.locked,
            paused: checkpoint.roster.paused,
            data: STANDARD.encode(checkpoint.snapshot.as_bytes()),
        }
    }
}

impl TryFrom<SnapshotKeys> for Checkpoint {
    type Error = Invalid;

    fn try_from(keys: SnapshotKeys) -> Result<Self, Invalid> {
        let players: Vec<_> = keys.players.into_iter().map(Player::from).collect();
        let data = STANDARD
            .decode(keys.data)
            .map_err(|error| Invalid::new(format_args!("`data` is not base64: {error}")))?;
        let mut roster = Roster::try_from(players)?;
        // With no player there is no owner to lift them.
        if !roster.players().is_empty() {
            (roster.locked, roster.paused) = (keys.locked, keys.paused);
        }
        Ok(Self { tick: keys.snapshot, hash: keys.hash, roster, snapshot: data.into() })
    }
}

#[derive(Serialize, Deserialize)]
struct PlayerKeys {
    seat: Seat,
    name: Name,
    id: Option<PlayerId>,
    #[serde(default)]
    commands: u64,
    #[serde(default, skip_serializing_if = "Not::not")]
    away: bool,
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "some")]
    data: Option<Plain>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    account: Option<AccountId>,
}

fn read_players<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<PlayerKeys>, D::Error> {
    Ok(Vec::deserialize(from)?.into_iter().map(|Spelled(keys)| keys).collect())
}

impl From<&Player> for PlayerKeys {
    fn from(player: &Player) -> Self {
        let &Player { seat, id, commands, away, .. } = player;
        Self {
            seat,
            name: player.name.clone(),
            id: Some(id),
            commands,
            away,
            data: player.data.clone(),
            account: player.account.clone(),
        }
    }
}

impl From<PlayerKeys> for Player {
    fn from(keys: PlayerKeys) -> Self {
        let id = id_or_default(keys.id, &keys.name);
        let mut player = Self::new(keys.seat, keys.name, id);
        player.commands = keys.commands;
        player.away = keys.away;
        (player.data, player.account) = (keys.data, keys.account);
        player
    }
}
