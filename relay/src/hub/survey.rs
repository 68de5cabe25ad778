//! What a hub shows of its rooms to those who are not in them.

use std::cmp::Reverse;
use std::net::IpAddr;

use tickwire_protocol::wire::Lateness;
use tickwire_protocol::{Header, Label, Line, Password, Time};
use tickwire_sim::Player;

use super::Hub;
use super::conduct::Conduct;
use crate::places::Source;
use crate::{Cause, Rejection, Room};

pub struct Summary {
    pub header: Header,
    pub is_standing: bool,
    pub has_password: bool,
    pub tick: u64,
    pub spectators: usize,
    pub players: Vec<Player>,
    pub lateness: Vec<Lateness>,
}

#[derive(Default)]
pub struct Census {
    pub rooms: usize,
    pub players: usize,
    pub spectators: usize,
}

/// Who asks for a stream, and for which. With no name it is the busiest that has no password.
pub struct Reader {
    pub room: Option<Label>,
    pub password: Option<Password>,
    pub from: IpAddr,
}

impl Reader {
    /// Judges the password for a room that has one. Giving none is no guess.
    pub fn judge(
        &self,
        is_right: impl Fn(&Password) -> bool,
        conduct: &mut Conduct,
        now: Time,
    ) -> Result<(), (Withheld, Option<Rejection>)> {
        let given = self.password.as_ref().ok_or((Withheld::Password, None))?;
        conduct.judge(is_right(given), Source::of(self.from), now).map_err(|rejection| {
            let is_wrong = rejection.cause() == Cause::Password;
            (if is_wrong { Withheld::Password } else { Withheld::TooManyGuesses }, Some(rejection))
        })
    }
}

/// Why a stream is not shown.
#[derive(Debug, PartialEq, Eq)]
pub enum Withheld {
    NoSuchRoom,
    Password,
    TooManyGuesses,
}

impl Hub {
    /// The room that `reader` may follow, and its stream from the latest snapshot up to now.
    pub fn show(&mut self, reader: &Reader, now: Time) -> Result<(Label, Vec<Line>), Withheld> {
        let rooms = self.rooms.ids().map(|id| &self.rooms[id].room);
        let room = match &reader.room {
            Some(label) => self.rooms.get(label).map(|entry| &entry.room),
            None => rooms.max_by_key(|room| (room.seal().is_none(), self.rank(room))),
        };
        let room = room.ok_or(Withheld::NoSuchRoom)?;
        let label = room.header().room.clone();
        if room.seal().is_some() {
            let is_right = |given: &Password| room.opens_to(Some(given.proof(&label)));
            reader.judge(is_right, &mut self.conduct, now).map_err(|(withheld, rejection)| {
                self.outputs.extend(rejection.map(Rejection::count));
                withheld
            })?;
        }
        Ok((label, room.lines_so_far()))
    }

    fn rank(&self, room: &Room) -> (usize, bool) {
        (room.roster().players().len(), self.is_standing(&room.header().room))
    }

    /// The `most` busiest rooms, busiest first, and the standing one in any case.
    pub fn summaries(&self, most: usize, now: Time) -> Vec<Summary> {
        let mut rooms = Vec::from_iter(self.rooms.ids().map(|id| &self.rooms[id].room));
        rooms.sort_by_key(|room| Reverse(self.rank(room)));
        let listed =
            rooms.iter().enumerate().filter(|(rank, room)| *rank < most || self.rank(room).1);
        let summary = |(_, room): (usize, &&Room)| Summary {
            header: room.header().clone(),
            is_standing: self.rank(room).1,
            has_password: room.seal().is_some(),
            tick: room.tick(),
            spectators: room.spectators(),
            players: room.roster().players().to_vec(),
            lateness: room.lateness(now),
        };
        // In a cluster another relay may be running it, and the page still opens on it.
        let elsewhere = self.standing.iter().filter(|own| !self.rooms.contains(&own.header.room));
        Vec::from_iter(listed.map(summary).chain(elsewhere.map(|own| Summary {
            header: own.header.clone(),
            is_standing: true,
            has_password: own.proof.is_some(),
            tick: 0,
            spectators: 0,
            players: Vec::new(),
            lateness: Vec::new(),
        })))
    }

    pub fn census(&self) -> Census {
        self.rooms.ids().map(|id| &self.rooms[id]).fold(Census::default(), |sum, entry| Census {
            rooms: sum.rooms + 1,
            players: sum.players + entry.room.roster().players().len(),
            spectators: sum.spectators + entry.room.spectators(),
        })
    }
}
