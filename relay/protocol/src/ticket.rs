//! A studio's word that an account may enter a room: a JWT.

use std::{fmt, str::FromStr, sync::Arc};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};
use tickwire_sim::{AccountId, Invalid, Name, Plain, PlayerId, Seat};

use crate::wire::limits::SMALL_COMMAND_BYTES;
use crate::{Header, Label, RelayKey};

/// A JWT that admits to one room. Whoever has it is that player, so it is never printed.
///
/// Reading one checks its claims' form. Only the relay checks its signature and its time.
#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Ticket(Arc<(String, Claims)>);

/// What a [`Ticket`] says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Claims {
    /// `sub`.
    pub account: AccountId,
    /// The game that it admits to.
    pub game: Label,
    /// The room.
    pub room: Label,
    /// `exp`, in seconds since 1970.
    pub expires: u64,
    /// The player's name, which the client cannot change.
    pub name: Option<Name>,
    /// The seat to take. Further local players take those after it.
    pub seat: Option<Seat>,
    /// How many seats the connection can take: `local`, or 1, or 0 if `seat` is `false`.
    pub seats: u8,
    /// For [`Player::data`](tickwire_sim::Player::data), in place of the client's own value.
    pub data: Option<Plain>,
    /// What the room is created with.
    pub settings: Option<Plain>,
    /// The seed that the room is created with.
    pub seed: Option<u64>,
    /// The room's delay for spectators. The claim `spectator_delay` gives it in seconds.
    pub spectator_delay_ms: u32,
    /// The only relay to accept.
    pub relay_key: Option<RelayKey>,
}

impl Ticket {
    /// The longest, which has room for a large `data` and `settings`.
    pub const MAX_BYTES: usize = 16 << 10;

    /// What it says.
    pub fn claims(&self) -> &Claims {
        &self.0.1
    }

    /// The JWT, for a program that keeps it for its player.
    pub fn reveal(&self) -> &str {
        &self.0.0
    }
}

impl Claims {
    /// Gives `header` what the ticket says that its room is created with.
    pub fn shape(&self, header: &mut Header) {
        let before = (header.settings.clone(), header.seed);
        header.settings = self.settings.clone().unwrap_or(before.0.clone());
        header.seed = self.seed.unwrap_or(before.1);
        header.spectator_delay_ms = header.spectator_delay_ms.max(self.spectator_delay_ms);
        header.assets.take_if(|_| (&header.settings, header.seed) != (&before.0, before.1));
    }

    fn read(claims: &Map<String, Value>) -> Result<Self, Invalid> {
        let claims = Reader(claims);
        let watches = claims.0.get("seat") == Some(&Value::Bool(false));
        let seat = if watches { None } else { claims.number("seat", u64::from(u8::MAX) - 1)? };
        let locals = claims.number("local", PlayerId::MAX_LOCAL.into())?.unwrap_or(1);
        let most_delay = u64::from(Header::MAX_SPECTATOR_DELAY_MS / 1000);
        let delay = claims.number("spectator_delay", most_delay)?.unwrap_or(0);
        // Some libraries write a time with a fraction.
        let expires =
            claims.get("exp").map(|it| it.as_f64().ok_or(wrong("exp", "it is no number")));
        let data = claims.plain("data")?;
        if data.as_ref().is_some_and(|data| data.as_bytes().len() > SMALL_COMMAND_BYTES) {
            return Err(wrong("data", format_args!("it has over {SMALL_COMMAND_BYTES} bytes")));
        }
        if claims.get("settings").is_some_and(|settings| !settings.is_object()) {
            return Err(wrong("settings", "it is no object"));
        }
        let lacks = |name| Invalid::new(format_args!("the ticket lacks the claim `{name}`"));
        Ok(Self {
            account: claims.text("sub")?.ok_or_else(|| lacks("sub"))?,
            game: claims.text("game")?.ok_or_else(|| lacks("game"))?,
            room: claims.text("room")?.ok_or_else(|| lacks("room"))?,
            expires: expires.ok_or_else(|| lacks("exp"))?? as u64,
            name: claims.text("name")?,
            seat: seat.map(|seat| Seat(seat as u8)),
            seats: if watches { 0 } else { locals as u8 },
            data,
            settings: claims.plain("settings")?,
            seed: claims.number("seed", u64::MAX)?,
            spectator_delay_ms: delay as u32 * 1000,
            relay_key: claims.text("relay_key")?,
        })
    }
}

/// Reads claims one by one, so that an error can name its claim. `null` is as good as absent.
struct Reader<'a>(&'a Map<String, Value>);

impl Reader<'_> {
    fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name).filter(|value| !value.is_null())
    }

    fn text<T: FromStr<Err = Invalid>>(&self, name: &str) -> Result<Option<T>, Invalid> {
        let parse = |value: &Value| value.as_str().ok_or(Invalid::new("it is no string"))?.parse();
        self.get(name).map(parse).transpose().map_err(|why| wrong(name, why))
    }

    fn number(&self, name: &str, most: u64) -> Result<Option<u64>, Invalid> {
        let outside = || wrong(name, format_args!("it must be a whole number from 0 to {most}"));
        let parse = |value: &Value| value.as_u64().filter(|it| *it <= most).ok_or_else(outside);
        self.get(name).map(parse).transpose()
    }

    fn plain(&self, name: &str) -> Result<Option<Plain>, Invalid> {
        self.get(name).map(Plain::encode).transpose().map_err(|why| wrong(name, why))
    }
}

fn wrong(claim: &str, why: impl fmt::Display) -> Invalid {
    Invalid::new(format_args!("the ticket's claim `{claim}` is wrong: {why}"))
}

impl FromStr for Ticket {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let (text, most) = (text.trim(), Self::MAX_BYTES);
        if text.len() > most {
            return Err(Invalid::new(format_args!("a ticket has at most {most} bytes")));
        }
        let claims = match Vec::from_iter(text.split('.'))[..] {
            [_, _] | [_, _, ""] => return Err(Invalid::new("the ticket is unsigned")),
            [_, claims, _] => URL_SAFE_NO_PAD.decode(claims).ok(),
            _ => None,
        };
        let claims = claims.and_then(|claims| serde_json::from_slice(&claims).ok());
        let claims = claims.ok_or_else(|| Invalid::new("the ticket is no JWT: copy it again"))?;
        Ok(Self(Arc::new((text.to_owned(), Claims::read(&claims)?))))
    }
}

impl TryFrom<String> for Ticket {
    type Error = Invalid;

    fn try_from(text: String) -> Result<Self, Invalid> {
        text.parse()
    }
}

impl Serialize for Ticket {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.reveal())
    }
}

impl fmt::Debug for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a ticket to {}", self.claims().room)
    }
}
