//! What a hub shows of its rooms to those who are not in them.

use std::net::IpAddr;

use tickwire_protocol::wire::{Lateness, Salt, Seal};
use tickwire_protocol::{Header, Label, Password, Time};
use tickwire_sim::Player;

use super::Hub;
use super::rate_limiter::RateLimiter;
use super::rooms::Entry;
use crate::places::Source;
use crate::{Cause, Excerpt, Rejection};

pub struct Summary {
    pub header: Header,
    pub is_standing: bool,
    /// False for a standing room that another relay runs, or that cannot be read.
    pub is_in_memory: bool,
    pub has_password: bool,
    /// False if the next client can have the name for something else.
    pub is_held: bool,
    pub is_locked: bool,
    pub played_ms: u64,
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
    /// What the password gives, once [`Withheld::Unstretched`] has asked for that.
    pub seal: Option<Seal>,
    pub from: IpAddr,
}

impl Reader {
    /// Checks the reader's password. A missing one does not count as a wrong guess.
    pub fn judge(
        &self,
        is_right: impl Fn(&Password) -> bool,
        rate_limiter: &mut RateLimiter,
        now: Time,
    ) -> Result<(), (Withheld, Option<Rejection>)> {
        let given = self.password.as_ref().ok_or((Withheld::Password, None))?;
        rate_limiter.judge(is_right(given), Source::of(self.from), now).map_err(|rejection| {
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
    /// Ask again with the password's seal for this room and salt, which is too slow to work out here.
    Unstretched(Label, Salt),
}

impl Hub {
    /// The room that `reader` may follow, and its stream from the latest snapshot up to now.
    pub fn show(&mut self, reader: &Reader, now: Time) -> Result<Excerpt, Withheld> {
        let entries = self.rooms.ids().map(|id| &self.rooms[id]);
        let entry = match &reader.room {
            Some(label) => self.rooms.get(label),
            None => entries
                .filter(|it| !it.room.header().unlisted)
                .max_by_key(|entry| (entry.room.seal().is_none(), rank(entry, now))),
        };
        let room = &entry.ok_or(Withheld::NoSuchRoom)?.room;
        if let Some(seal) = room.seal() {
            // Before the stretching, this only turns away an address that has guessed too often.
            let may_be_right = |_: &Password| reader.seal.is_none_or(|own| own == seal);
            reader.judge(may_be_right, &mut self.rate_limiter, now).map_err(
                |(withheld, rejection)| {
                    self.outputs.extend(rejection.map(Rejection::count));
                    withheld
                },
            )?;
            reader
                .seal
                .ok_or_else(|| Withheld::Unstretched(room.header().room.clone(), seal.salt()))?;
        }
        Ok(room.public_excerpt())
    }

    /// The rooms in memory, and the standing one in any case.
    pub fn summaries(&self, now: Time) -> Vec<Summary> {
        let listed = self.rooms.ids().map(|id| summary(&self.rooms[id], now));
        // In a cluster another relay may be running it, and the page still opens on it.
        let elsewhere = self.standing.iter().filter(|own| !self.rooms.contains(&own.header.room));
        Vec::from_iter(listed.chain(elsewhere.map(|own| Summary {
            header: own.header.clone(),
            is_standing: true,
            is_in_memory: false,
            has_password: own.seal.is_some(),
            is_held: true,
            is_locked: false,
            played_ms: 0,
            tick: 0,
            spectators: 0,
            players: Vec::new(),
            lateness: Vec::new(),
        })))
    }

    /// One room, if it is in memory.
    pub fn summary(&self, room: &Label, now: Time) -> Option<Summary> {
        self.rooms.get(room).map(|entry| summary(entry, now))
    }

    /// Counts the rooms in memory, and their players and spectators.
    pub fn census(&self, now: Time) -> Census {
        self.rooms.ids().map(|id| &self.rooms[id]).fold(Census::default(), |sum, entry| Census {
            rooms: sum.rooms + 1,
            players: sum.players + entry.players(now).len(),
            spectators: sum.spectators + entry.room.spectators(),
        })
    }
}

fn rank(entry: &Entry, now: Time) -> (usize, bool) {
    (entry.players(now).len(), entry.is_standing)
}

fn summary(entry: &Entry, now: Time) -> Summary {
    let (room, mut players) = (&entry.room, entry.players(now).to_vec());
    players.iter_mut().for_each(|player| player.away |= room.awaits_first_visitor());
    Summary {
        header: room.header().clone(),
        is_standing: entry.is_standing,
        is_in_memory: true,
        has_password: room.seal().is_some(),
        is_held: room.is_held() || !entry.is_empty(now) || entry.is_standing,
        is_locked: room.roster().locked,
        played_ms: room.played_ms(),
        tick: room.tick(),
        spectators: room.spectators(),
        players,
        lateness: room.lateness(now),
    }
}
