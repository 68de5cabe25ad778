//! Who sits where. It follows from the events alone, so the relay can keep it without the game.

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{AccountId, Event, Invalid, Name, Plain, PlayerId, Seat};

/// A seated player.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Player {
    /// Their seat.
    pub seat: Seat,
    /// Their name.
    pub name: Name,
    /// Who they are.
    pub id: PlayerId,
    /// Whether their link is lost.
    pub away: bool,
    /// How many of their commands have run since they joined.
    pub commands: u64,
    /// The value that they have brought to their `Join`, such as a team or a deck.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "some")]
    pub data: Option<Plain>,
    /// Their account, if they have come with a ticket. The relay has checked it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub account: Option<AccountId>,
}

/// Reads nil as a value, where serde would take it for an absent one.
fn some<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Plain>, D::Error> {
    Plain::deserialize(from).map(Some)
}

impl Player {
    /// A player who has just joined.
    pub fn new(seat: Seat, name: Name, id: PlayerId) -> Self {
        Self { seat, name, id, away: false, commands: 0, data: None, account: None }
    }

    /// Their [`data`](Self::data), if it is a `T`. As with a command, any value can arrive.
    pub fn data_as<T: DeserializeOwned>(&self) -> Option<T> {
        self.data.as_ref()?.decode().ok()
    }
}

/// The players of a room, longest seated first, and what its owner has ordered.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Roster {
    #[serde(deserialize_with = "distinct")]
    players: Vec<Player>,
    /// Whether newcomers are refused a seat.
    pub locked: bool,
    /// Whether the match is paused.
    pub paused: bool,
}

fn distinct<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<Player>, D::Error> {
    let roster = Roster::try_from(Vec::deserialize(from)?).map_err(serde::de::Error::custom)?;
    Ok(roster.players)
}

impl Roster {
    /// The players, longest seated first.
    pub fn players(&self) -> &[Player] {
        &self.players
    }

    /// The player in `seat`.
    pub fn get(&self, seat: Seat) -> Option<&Player> {
        self.place_of(seat).map(|place| &self.players[place])
    }

    #[inline]
    fn place_of(&self, seat: Seat) -> Option<usize> {
        let is_theirs = |player: &Player| player.seat == seat;
        // Seats fill from the lowest, so this is usual, and spares a search for each command.
        let usual = self.players.get(seat.index()).is_some_and(is_theirs).then_some(seat.index());
        usual.or_else(|| self.players.iter().position(is_theirs))
    }

    /// Follows an event. Returns false, changing nothing, for a join to a taken seat or anything
    /// else from a free one.
    #[inline]
    pub fn apply<C>(&mut self, event: &Event<C>) -> bool {
        let Event::Do { seat, .. } = event else { return self.apply_change(event) };
        let Some(index) = self.place_of(*seat) else { return false };
        self.players[index].commands = self.players[index].commands.saturating_add(1);
        true
    }

    /// Follows a tick's events, and gives those that a game with this many seats is to see.
    pub(crate) fn admit<'a, C>(
        &mut self,
        events: &'a [Event<C>],
        seats: u8,
    ) -> impl Iterator<Item = &'a Event<C>> {
        let applied =
            events.iter().filter(move |event| event.seat().0 < seats && self.apply(event));
        applied.filter(|event| !event.is_part_of_join())
    }

    /// Fails if a player has a seat that `game` lacks.
    pub(crate) fn fit(&self, seats: u8, game: &str) -> Result<(), Invalid> {
        match self.players.iter().find(|player| player.seat.0 >= seats) {
            Some(player) => Err(Invalid::new(format_args!("{game} has no seat {}", player.seat))),
            None => Ok(()),
        }
    }

    #[cold]
    fn apply_change<C>(&mut self, event: &Event<C>) -> bool {
        match (event, self.place_of(event.seat())) {
            (Event::Join { seat, name, id }, None) => {
                self.players.push(Player::new(*seat, name.clone(), *id));
            }
            (Event::Join { .. } | Event::Do { .. }, Some(_)) | (_, None) => return false,
            (Event::Away { .. }, Some(index)) => self.players[index].away = true,
            (Event::Back { .. }, Some(index)) => self.players[index].away = false,
            // With nobody left to lift them, the orders lapse.
            (Event::Leave { .. }, Some(_)) if self.players.len() == 1 => *self = Self::default(),
            (Event::Leave { .. }, Some(index)) => drop(self.players.remove(index)),
            (Event::Lock { locked, .. }, Some(_)) => self.locked = *locked,
            (Event::Pause { paused, .. }, Some(_)) => self.paused = *paused,
            (Event::Data { data, .. }, Some(index)) => {
                self.players[index].data = Some(data.clone())
            }
            (Event::Account { account, .. }, Some(index)) => {
                self.players[index].account = Some(account.clone())
            }
        }
        true
    }
}

impl TryFrom<Vec<Player>> for Roster {
    type Error = Invalid;

    fn try_from(players: Vec<Player>) -> Result<Self, Invalid> {
        let mut taken = [false; 256];
        for player in &players {
            if std::mem::replace(&mut taken[player.seat.index()], true) {
                return Err(Invalid::new(format_args!("seat {} is listed twice", player.seat)));
            }
        }
        Ok(Self { players, ..Self::default() })
    }
}
