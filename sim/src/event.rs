//! What happens in a tick.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{AccountId, Name, Plain, PlayerId};

/// A count of steps. Tick 0 is the state that `Game::new` returns; tick N follows step N.
#[doc(alias = "Frame")]
pub type Tick = u64;

/// A player's place in a room, from 0. It is given to somebody else once they leave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
#[doc(alias = "PlayerHandle", alias = "PlayerRef")]
pub struct Seat(pub u8);

impl Seat {
    /// The seat as an index into a table of players.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl fmt::Display for Seat {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Something that a player did. `C` is the game's command type.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event<C> {
    /// A player took a free seat.
    Join {
        /// The seat taken.
        seat: Seat,
        /// What they are called. Two players may share a name.
        name: Name,
        /// The same whenever this player comes back to this room.
        id: PlayerId,
    },
    /// A player's link was lost. They keep the seat for the grace time.
    Away {
        /// Whose link.
        seat: Seat,
    },
    /// A player who was away has returned.
    Back {
        /// Who returned.
        seat: Seat,
    },
    /// A seat became free.
    Leave {
        /// The seat freed.
        seat: Seat,
        /// Why.
        reason: LeaveReason,
    },
    /// A player sent a command.
    Do {
        /// Who sent it, as stamped by the relay.
        seat: Seat,
        /// What they sent.
        command: C,
    },
    /// The room's owner locked or unlocked the seats.
    Lock {
        /// The owner.
        seat: Seat,
        /// Whether newcomers are now refused a seat.
        locked: bool,
    },
    /// The room's owner paused or resumed the match. In between, a tick closes only when a player
    /// comes or goes, and commands wait.
    Pause {
        /// The owner.
        seat: Seat,
        /// Whether it is now paused.
        paused: bool,
    },
    /// Follows the `Join` of a player who brings a value. `step` does not get this event, and reads
    /// [`Player::data`](crate::Player::data) instead.
    Data {
        /// Who has just joined.
        seat: Seat,
        /// What they bring.
        data: Plain,
    },
    /// Follows the `Join` of a player who has come with a ticket. `step` does not get this event, and
    /// reads [`Player::account`](crate::Player::account) instead.
    Account {
        /// Who has just joined.
        seat: Seat,
        /// Their account.
        account: AccountId,
    },
}

impl<C> Event<C> {
    /// The seat that the event is about.
    pub fn seat(&self) -> Seat {
        match self {
            Self::Join { seat, .. }
            | Self::Away { seat }
            | Self::Back { seat }
            | Self::Leave { seat, .. }
            | Self::Do { seat, .. }
            | Self::Lock { seat, .. }
            | Self::Pause { seat, .. }
            | Self::Data { seat, .. }
            | Self::Account { seat, .. } => *seat,
        }
    }

    /// Whether it only adds to the `Join` before it.
    pub fn is_part_of_join(&self) -> bool {
        matches!(self, Self::Data { .. } | Self::Account { .. })
    }
}

/// Why a seat became free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LeaveReason {
    /// The player said goodbye.
    Quit,
    /// The player was away for longer than the grace time.
    Timeout,
    /// The room's owner or the relay's operator turned the player out of the seat.
    Kicked,
    /// A reason that this version does not know.
    #[serde(other)]
    Other,
}

/// What only a room's owner can do. See [`Game::HAS_OWNER`](crate::Game::HAS_OWNER).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Order {
    /// Locks or unlocks the seats. A player who lost theirs with their link can still return.
    Lock(bool),
    /// Pauses or resumes the match.
    Pause(bool),
    /// Turns a player out of their seat for good. They can still watch.
    Kick(Seat),
}

/// One tick as the relay closed it, with commands still in their plain form.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TickEvents {
    /// The events, in order.
    pub events: Vec<Event<Plain>>,
    /// Whether every client reloads its state from its own snapshot after this tick.
    pub sync: bool,
}

impl TickEvents {
    /// How many of the events are for a game to see.
    pub(crate) fn offered(&self) -> usize {
        self.events.iter().filter(|event| !event.is_part_of_join()).count()
    }
}
