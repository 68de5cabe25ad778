//! What a room is: the first line of its stream, and the first thing that a client is told.

use std::{fmt, str::FromStr, sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher13;
use tickwire_sim::dynamic::{self, DynGame, DynSimulation};
use tickwire_sim::{Game, Invalid, Plain, Seat, StateHash, Tick};

use crate::Content;
use crate::wire::limits::{MAX_COMMAND_BYTES, MAX_SETTINGS_BYTES, SMALL_COMMAND_BYTES};

/// The name of a room or a game. Its alphabet makes it safe in a path, a URL and a terminal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Label(Arc<str>);

impl Label {
    /// The most characters in a label.
    pub const MAX_CHARS: usize = 32;

    /// The label as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Label {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_';
        if (1..=Self::MAX_CHARS).contains(&text.len()) && text.bytes().all(allowed) {
            return Ok(Self(text.into()));
        }
        Err(Invalid::new(format_args!(
            "the name of a room or game has 1 to {} characters, out of A-Z, a-z, 0-9, - and _",
            Self::MAX_CHARS
        )))
    }
}

impl FromStr for Label {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        text.to_owned().try_into()
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Everything that is fixed when a room is created.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Header {
    /// The room's name.
    pub room: Label,
    /// The game's name.
    pub game: Label,
    /// The version of the game's rules.
    pub rules: u32,
    /// Ticks a second.
    pub rate: u16,
    /// How many can play at once.
    pub seats: u8,
    /// States are compared at the multiples of this many ticks.
    pub check_every: u32,
    /// The seed of tick 0.
    #[serde(default)]
    pub seed: u64,
    /// The game's settings, as a map.
    #[serde(default, with = "crate::header::settings")]
    pub settings: Plain,
    /// How long a player who has lost their link keeps the seat.
    #[serde(default)]
    pub grace_ms: u32,
    /// Rises whenever the room is continued or restarted. With a tick it is a place in the stream.
    #[serde(default)]
    pub epoch: u32,
    /// Whether the longest seated player can lock the seats, pause and kick.
    #[serde(default)]
    pub has_owner: bool,
    /// The hash of the game's assets, as whoever created the room had them.
    #[serde(default)]
    pub assets: Option<StateHash>,
    /// See [`Game::SLACK_MS`].
    #[serde(default, skip_serializing_if = "is_zero")]
    pub slack_ms: u8,
    /// The rate that the game is told, if the operator has changed `rate` in mid-match.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first_rate: Option<u16>,
    /// See [`Game::MAX_COMMAND_BYTES`].
    #[serde(default = "small_command_bytes", skip_serializing_if = "is_small")]
    pub command_bytes: usize,
    /// The room's map: see [`set_map`](Self::set_map).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content: Option<Content>,
    /// Whether the room is in no list, and gets no quick players.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unlisted: bool,
    /// How much later whoever has no seat gets the stream. Peers cannot enforce it, and have none.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub spectator_delay_ms: u32,
    /// The relay sets this for a room that is for one sitting, which it keeps for a day.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub made_by: Option<MadeBy>,
}

/// See [`Header::made_by`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum MadeBy {
    /// Quick play.
    Quick,
    /// A ticket. The room never admits anybody without one.
    Ticket,
    /// Something of a later release.
    #[serde(other)]
    Other,
}

fn small_command_bytes() -> usize {
    SMALL_COMMAND_BYTES
}

fn is_small(bytes: &usize) -> bool {
    *bytes == SMALL_COMMAND_BYTES
}

fn is_zero<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Header {
    /// The most ticks a second.
    pub const MAX_RATE: u16 = 240;
    /// The most ticks between two checks.
    pub const MAX_CHECK_EVERY: u32 = 100_000;
    /// The longest grace time: ten minutes.
    pub const MAX_GRACE_MS: u32 = 600_000;
    /// The most slack. A modified client could look that far ahead at its rivals' commands.
    const MAX_SLACK_MS: u8 = 100;
    /// The longest delay for spectators: ten minutes.
    pub(crate) const MAX_SPECTATOR_DELAY_MS: u32 = 600_000;

    /// A room of `G` with the game's defaults, but for the keys in `settings`. It fails if the
    /// game refuses those.
    pub fn for_game<G: Game>(settings: &Plain, seed: u64) -> Result<Self, Invalid> {
        Self::for_dyn_game(&*dynamic::of::<G>(), settings, seed)
    }

    /// The same for a game of any type.
    pub fn for_dyn_game(game: &dyn DynGame, settings: &Plain, seed: u64) -> Result<Self, Invalid> {
        let own = game.describe();
        let header = Self {
            room: own.name.parse()?,
            game: own.name.parse()?,
            rules: own.rules,
            rate: own.rate,
            seats: own.seats,
            check_every: own.rate.into(),
            seed,
            settings: game.full_settings(settings)?,
            grace_ms: own.grace_ms,
            epoch: 0,
            has_owner: own.has_owner,
            assets: Some(game.create(settings, seed)?.assets_hash()?),
            slack_ms: own.slack_ms,
            first_rate: None,
            command_bytes: own.max_command_bytes,
            content: None,
            unlisted: false,
            spectator_delay_ms: 0,
            made_by: None,
        };
        header.validate().map(|()| header)
    }

    /// Gives the room a map, unless `game` refuses it. Whoever creates the room supplies the map,
    /// and those who join are sent it.
    pub fn set_map(&mut self, game: &dyn DynGame, map: Content) -> Result<(), Invalid> {
        let start = game.create_from_map(&self.settings, self.seed, map.open()?.as_bytes())?;
        (self.assets, self.content) = (Some(start.assets_hash()?), Some(map));
        Ok(())
    }

    /// The hash of the room's map, if only that is known of it.
    pub fn missing_map(&self) -> Option<StateHash> {
        self.content.as_ref().filter(|map| map.gzipped().is_none()).map(Content::hash)
    }

    /// Takes the data of the room's map from `other`, if that has it.
    pub fn fill_map(&mut self, other: Option<&Content>) {
        if other.is_some_and(|other| Some(other.hash()) == self.missing_map()) {
            self.content = other.cloned();
        }
    }

    /// Checks that every number is within its limits.
    pub fn validate(&self) -> Result<(), Invalid> {
        let within = |key: &str, value: u32, low: u32, high: u32| {
            if (low..=high).contains(&value) {
                return Ok(());
            }
            Err(Invalid::new(format_args!("{key} must be from {low} to {high}, not {value}")))
        };
        within("rate", self.rate.into(), 1, Self::MAX_RATE.into())?;
        within("first_rate", self.first_rate.unwrap_or(1).into(), 1, Self::MAX_RATE.into())?;
        within("slack_ms", self.slack_ms.into(), 0, Self::MAX_SLACK_MS.into())?;
        let size = |bytes: usize| u32::try_from(bytes).unwrap_or(u32::MAX);
        within("command_bytes", size(self.command_bytes), 1, size(MAX_COMMAND_BYTES))?;
        let settings_bytes = size(self.settings.as_bytes().len());
        within("the settings' bytes", settings_bytes, 1, size(MAX_SETTINGS_BYTES))?;
        within("seats", self.seats.into(), 1, u8::MAX.into())?;
        within("check_every", self.check_every, 1, Self::MAX_CHECK_EVERY)?;
        within("spectator_delay_ms", self.spectator_delay_ms, 0, Self::MAX_SPECTATOR_DELAY_MS)?;
        within("grace_ms", self.grace_ms, 0, Self::MAX_GRACE_MS)
    }

    /// Changes the rate of a match that is under way. Its game is still told the first one.
    pub fn change_rate(&mut self, rate: u16) {
        self.first_rate = Some(self.first_rate.unwrap_or(self.rate)).filter(|first| *first != rate);
        self.rate = rate;
    }

    /// Tick 0 of the room, as `game` makes it.
    pub fn start(&self, game: &dyn DynGame) -> Result<DynSimulation, Invalid> {
        let start = match &self.content {
            Some(map) => game.create_from_map(&self.settings, self.seed, map.open()?.as_bytes()),
            None => game.create(&self.settings, self.seed),
        };
        Ok(start?.at_rate(self.first_rate.unwrap_or(self.rate)))
    }

    /// Within `tick` the seats act in rising order of this number, so none is first more often than
    /// another.
    pub fn turn(&self, tick: Tick, seat: Seat) -> u64 {
        SipHasher13::new_with_keys(self.seed, tick).hash(&[seat.0])
    }

    /// How many ticks it takes for `span` to pass.
    pub fn ticks_in(&self, span: Duration) -> u64 {
        let rate = u64::from(self.rate);
        let rest = (u64::from(span.subsec_micros()) * rate).div_ceil(1_000_000);
        span.as_secs().saturating_mul(rate).saturating_add(rest)
    }

    /// How long `ticks` ticks take, with no error that adds up.
    pub fn duration_of(&self, ticks: u64) -> Duration {
        Duration::from_secs(ticks) / self.rate.into()
    }

    /// Whether states are compared at `tick`.
    pub fn is_check(&self, tick: Tick) -> bool {
        tick.is_multiple_of(self.check_every.into())
    }
}

/// The settings are written out in a log, and are MessagePack bytes on the wire.
mod settings {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
    use tickwire_sim::Plain;

    pub fn serialize<S: Serializer>(settings: &Plain, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            settings.serialize(serializer)
        } else {
            serializer.serialize_bytes(settings.as_bytes())
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Plain, D::Error> {
        if deserializer.is_human_readable() {
            Plain::deserialize(deserializer)
        } else {
            Plain::from_bytes(<&[u8]>::deserialize(deserializer)?).map_err(de::Error::custom)
        }
    }
}
