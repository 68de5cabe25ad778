//! Where rooms are kept while they are not in memory. `docs/storage.md` describes the model.
//!
//! The hub sends [`Request`]s and lines. A `LogWriter` turns those into jobs, and one `Keeper` for
//! each room does its jobs in order, on a `Backend`: a folder, or NATS. None of this owns a thread
//! or a clock, so the simulator runs the same code on a disk that fails.

#[cfg(feature = "store")]
pub mod backend;
#[cfg(feature = "store")]
mod encoding;
#[cfg(feature = "store")]
pub mod eviction;
#[cfg(feature = "store")]
pub mod folder;
#[cfg(feature = "store")]
pub mod keeper;
#[cfg(feature = "store")]
pub mod posting;
#[cfg(feature = "store")]
pub mod record;
#[cfg(feature = "store")]
mod recovery;
#[cfg(feature = "store")]
mod sums;
#[cfg(feature = "store")]
pub mod survey;
#[cfg(feature = "store")]
pub mod writer;

use serde::{Deserialize, Serialize};
use tickwire_protocol::wire::{Seal, Visitor};
use tickwire_protocol::{Content, Header, Label};
use tickwire_sim::{Invalid, StateHash};

use crate::{Cause, Rejection, Stored};

/// What the hub asks of the store about one room. Each is answered with one [`Answer`].
#[derive(Clone, Debug)]
pub enum Request {
    /// Read the room.
    Open,
    /// Set its current match aside, and then read the room.
    SetAside,
    /// Put the match with this id in the place of the current one, under this password or else its
    /// own, and then read the room.
    BringBack(u64, Option<Seal>),
    /// End all its matches, so that the name is free.
    Close,
    /// End the current match, and start another from this header or else from its own.
    Reset(Option<Header>),
    /// Go back to the save with this number, or else to the one before the present.
    Restore(Option<u64>),
    /// Set or remove the password.
    Guard(Option<Seal>),
}

/// A [`Request`] with what the store needs to carry it out.
#[derive(Debug)]
pub struct Question {
    /// What to do.
    pub request: Request,
    /// Whether this relay could open the room.
    pub has_space: bool,
    /// A random id, for a match that the request starts or brings back.
    pub match_id: u64,
}

/// What a store says of a room.
pub enum Answer {
    /// This relay may run it. The current match is `None` if a client may create one.
    Found(Option<Box<Stored>>, Vec<Claim>),
    /// The change is stored. These are the matches that are set aside now.
    Changed(Vec<Claim>),
    /// The change makes no sense for this room, for this reason.
    Declined(Invalid),
    /// The relay whose page has this URL runs it, or has space for it.
    Elsewhere(String),
    /// The store cannot say just now, for this reason. That never means that there is no room.
    Unknown(Invalid),
}

/// A match that holds a room's name.
#[derive(Clone, Debug)]
pub struct Claim {
    /// Its id.
    pub id: u64,
    /// `None` if nothing is left of the match but its password.
    pub origin: Option<Origin>,
    /// Its password.
    pub seal: Option<Seal>,
}

/// The parts of a header that decide a match's states. The rest can change while it is stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// The game's name.
    pub game: Label,
    /// The version of its rules.
    pub rules: u32,
    seed: u64,
    settings: StateHash,
    seats: u8,
    has_owner: bool,
    /// The hash of its map.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content: Option<StateHash>,
}

impl Origin {
    /// That of `header`.
    pub fn of(header: &Header) -> Self {
        let Header { rules, seed, seats, has_owner, .. } = *header;
        let settings = StateHash::of(header.settings.as_bytes());
        let content = header.content.as_ref().map(Content::hash);
        Self { game: header.game.clone(), rules, seed, settings, seats, has_owner, content }
    }

    /// Turns away a client that has come for something else, saying what the room plays.
    pub(crate) fn admits(&self, visitor: &Visitor, has_password: bool) -> Result<(), Rejection> {
        let hello = &visitor.hello;
        let (Self { game, rules, .. }, theirs) = (self, &hello.header);
        let why = if *game != theirs.game {
            format!("plays {game}, not {}: choose another room", theirs.game)
        } else if visitor.has_password() && !has_password {
            format!(
                "is taken: it plays {game} with no password, so leave yours out or choose another room"
            )
        } else if *rules != theirs.rules {
            let other = theirs.rules;
            format!(
                "plays {game} by rules {rules}, and this client has rules {other}: upgrade the older one"
            )
        } else if hello.saved.is_some() && *self != Self::of(theirs) {
            format!("plays another match of {game} than the saved game: choose another room")
        } else {
            return Ok(());
        };
        Err(Cause::Invalid.because(format_args!("room {} {why}", theirs.room)))
    }

    /// Whether the two differ in their seeds at most.
    pub fn is_like(&self, other: &Self) -> bool {
        *self == Self { seed: self.seed, ..other.clone() }
    }
}

/// How much a match has been played for its size. When space runs out, the lowest go first.
pub(crate) fn worth(played_ms: u64, bytes: u64) -> u64 {
    played_ms.saturating_mul(1 << 20) / bytes.max(1)
}
