//! Who has played since a room's last result. It follows from the stream, and is stored beside it.

use serde::{Deserialize, Serialize};
use tickwire_sim::{AccountId, Event, Name, Plain, Player, PlayerId, Roster, Seat, Tick};

use crate::limits::REMEMBERED_DEPARTURES;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ledger {
    /// The latest result.
    last: Option<(Tick, Plain)>,
    /// The last tick in which anybody joined or left.
    as_of: Tick,
    /// When each taken seat was taken, where that is known.
    joins: Vec<(Seat, Tick)>,
    /// Those who have left since the result, each with the ticks of their join and their leave.
    departures: Vec<(Participant, Tick, Tick)>,
    /// Whether any of those has been forgotten.
    pub is_incomplete: bool,
}

/// A player in a result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Participant {
    pub seat: Seat,
    pub name: Name,
    pub id: PlayerId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub account: Option<AccountId>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub left: bool,
}

impl From<&Player> for Participant {
    fn from(Player { seat, name, id, account, .. }: &Player) -> Self {
        Self { seat: *seat, name: name.clone(), id: *id, account: account.clone(), left: false }
    }
}

impl Ledger {
    pub fn last(&self) -> Option<&(Tick, Plain)> {
        self.last.as_ref()
    }

    /// The tick of the latest result, or 0.
    pub fn last_tick(&self) -> Tick {
        self.last.as_ref().map_or(0, |(tick, _)| *tick)
    }

    /// Takes a tick's events, unless it has already. `roster` is from before them.
    pub fn follow(&mut self, tick: Tick, events: &[Event<Plain>], roster: &Roster) {
        for event in if tick > self.as_of { events } else { &[] } {
            match (event, roster) {
                (Event::Join { seat, .. }, _) => self.joins.push((*seat, tick)),
                (Event::Leave { seat, .. }, roster) => {
                    roster.get(*seat).into_iter().for_each(|player| self.depart(player, tick));
                }
                _ => continue,
            }
            self.as_of = tick;
        }
    }

    fn depart(&mut self, player: &Player, tick: Tick) {
        let joined = self.joined(player.seat);
        self.joins.retain(|(seat, _)| *seat != player.seat);
        self.departures.retain(|(it, ..)| (it.id, it.seat) != (player.id, player.seat));
        self.departures.push((player.into(), joined, tick));
        if self.departures.len() > REMEMBERED_DEPARTURES {
            self.departures.remove(0);
            self.is_incomplete = true;
        }
    }

    fn joined(&self, seat: Seat) -> Tick {
        self.joins.iter().rfind(|(own, _)| *own == seat).map_or(0, |(_, tick)| *tick)
    }

    /// Takes a result, unless it has that or a later one.
    pub fn settle(&mut self, tick: Tick, outcome: Plain) {
        if tick > self.last_tick() {
            self.departures.retain(|(.., left)| *left > tick);
            (self.last, self.is_incomplete) = (Some((tick, outcome)), false);
        }
    }

    /// The stream has lost the ticks after `tick`.
    pub fn cut_after(&mut self, tick: Tick) {
        self.last.take_if(|(at, _)| *at > tick);
        self.joins.retain(|(_, joined)| *joined <= tick);
        self.departures.retain(|(.., left)| *left <= tick);
        self.as_of = self.as_of.min(tick);
    }

    /// Those who had played by `tick`: the seated, longest first, and then those who had left.
    pub fn participants(&self, tick: Tick, roster: &Roster) -> Vec<Participant> {
        let present =
            roster.players().iter().map(|it| (it.into(), self.joined(it.seat), Tick::MAX));
        let mut all = Vec::from_iter(present.chain(self.departures.iter().cloned()));
        all.retain(|(_, joined, _)| *joined <= tick);
        all.sort_by_key(|(_, joined, left)| (*left <= tick, *joined));
        let mut players = Vec::<Participant>::new();
        for (player, _, left) in all {
            if players.iter().all(|it| (it.id, it.seat) != (player.id, player.seat)) {
                players.push(Participant { left: left <= tick, ..player });
            }
        }
        players
    }
}
