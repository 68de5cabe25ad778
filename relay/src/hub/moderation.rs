//! What an operator does to people: kicking, banning and speaking to them.

use std::collections::BTreeSet;
use std::net::IpAddr;

use tickwire_protocol::{Chat, ChatText, Label, Time};
use tickwire_sim::{Invalid, Name, PlayerId, Seat};

use super::arrivals::Arrival;
use super::rooms::RoomId;
use super::{Connection, Hub};
use crate::bans::Banned;
use crate::places::Source;
use crate::{Cause, Rejection};

const BANNED: &str = "the operator has banned you";

/// The bans in force, by what a connection is known by.
#[derive(Default)]
pub struct Bans {
    players: BTreeSet<PlayerId>,
    sources: BTreeSet<Source>,
}

impl Bans {
    fn cover(&self, id: PlayerId, source: Source) -> bool {
        (0..PlayerId::MAX_LOCAL).any(|local| self.players.contains(&id.local(local)))
            || self.sources.contains(&source)
    }
}

impl Hub {
    fn open_room(&self, room: &Label) -> Result<RoomId, Invalid> {
        self.rooms
            .id(room)
            .ok_or_else(|| Invalid::new(format_args!("room {room} is not open on this relay")))
    }

    /// Turns out whoever has this name or account, and gives them no seat in that room again.
    pub fn kick(
        &mut self,
        room: &Label,
        who: &str,
        seat: Option<Seat>,
        now: Time,
    ) -> Result<(), Invalid> {
        let room = self.open_room(room)?;
        let id = self.rooms[room].room.find(who, seat)?.id;
        self.drive(room, now, |room| room.kick(id, "the operator has turned you out", now));
        Ok(())
    }

    /// What to ban them by, their name, and their address unless they are away.
    pub fn identify(
        &self,
        room: &Label,
        who: &str,
        seat: Option<Seat>,
    ) -> Result<(Banned, Option<Name>, Option<IpAddr>), Invalid> {
        let person = self.rooms[self.open_room(room)?].room.find(who, seat)?;
        let address = person.connection.and_then(|id| match self.connections.get(&id)? {
            Connection::In(.., source) => Some(source.ip()),
            _ => None,
        });
        Ok((
            person.account.map_or(Banned::Player(person.id), Banned::Account),
            person.name,
            address,
        ))
    }

    /// Replaces the bans, and turns out those whom they cover.
    pub fn set_bans(&mut self, banned: impl IntoIterator<Item = Banned>, now: Time) {
        self.bans = Bans::default();
        for it in banned {
            match it {
                Banned::Account(account) => self.bans.players.insert(account.player_id()),
                Banned::Player(id) => self.bans.players.insert(id),
                Banned::Address(ip) => self.bans.sources.insert(Source::of(ip)),
            };
        }
        let referee = self.referee.as_ref().map(|(id, _)| *id);
        let covered = self.connections.values().filter_map(|connection| match *connection {
            Connection::In(room, id, source) if self.bans.cover(id, source) => Some((room, id)),
            _ => None,
        });
        for (room, id) in Vec::from_iter(covered.filter(|(_, id)| Some(*id) != referee)) {
            self.drive(room, now, |room| room.remove(id, BANNED, now));
        }
    }

    pub(super) fn check_bans(
        &self,
        Arrival { visitor, source, .. }: &Arrival,
    ) -> Result<(), Rejection> {
        let room = self.rooms.get(&visitor.hello.header.room).map(|entry| &entry.room);
        let account = visitor.claims().map(|claims| claims.account.player_id());
        let ids = [Some(visitor.id), account, room.map(|room| room.id_of(visitor))];
        if ids.into_iter().flatten().any(|id| self.bans.cover(id, *source))
            && !self.is_referee(visitor)
        {
            return Err(Cause::Banned.because(BANNED));
        }
        Ok(())
    }

    /// Says something to one room or to all, and returns how many clients hear it.
    pub fn say(
        &mut self,
        room: Option<&Label>,
        text: &ChatText,
        now: Time,
    ) -> Result<usize, Invalid> {
        let rooms = match room {
            Some(room) => vec![self.open_room(room)?],
            None => self.rooms.ids().collect(),
        };
        let say = |room: &mut crate::Room| {
            room.say(Chat { from: None, text: text.clone() }, false);
            room.connections().len()
        };
        Ok(rooms.into_iter().map(|room| self.drive(room, now, say)).sum())
    }
}
