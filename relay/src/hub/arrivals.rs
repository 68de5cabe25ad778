//! From a hello to a room.

use tickwire_protocol::wire::{Binding, Hello, Seek, ToClient, Visitor};
use tickwire_protocol::{Checkpoint, Header, Time};
use tickwire_sim::StateHash;

use super::claims::{Admission, Unadmitted};
use super::founders::Wanted;
use super::rate_limiter::Action;
use super::{Connection, Hub};
use crate::limits::{LOOKUP_TIME, MAX_LOOKUPS};
use crate::places::Source;
use crate::store::{Claim, Request};
use crate::{Cause, ConnectionId, Output, Rejection};

/// A client on its way in.
pub struct Arrival {
    pub connection: ConnectionId,
    pub source: Source,
    pub binding: Binding,
    pub visitor: Visitor,
    /// Its saved game, once that is uploaded.
    pub from: Option<Checkpoint>,
}

impl Hub {
    pub(super) fn greet(&mut self, arrival: Arrival, now: Time) -> Result<(), Rejection> {
        self.check_ticket(&arrival.visitor)?;
        self.check_bans(&arrival)?;
        let Some(arrival) = self.seek(arrival, now)? else { return Ok(()) };
        let label = &arrival.visitor.hello.header.room;
        if !self.rooms.contains(label)
            && !self.lookups.contains_key(label)
            && !self.is_standing(label)
        {
            self.rate_limiter.allow(Action::NewRoom, arrival.source, now)?;
        }
        self.place(arrival, now)
    }

    /// Lets a client in, unless the store has to be asked first.
    pub(super) fn place(&mut self, arrival: Arrival, now: Time) -> Result<(), Rejection> {
        match self.rooms.get(&arrival.visitor.hello.header.room) {
            Some(entry) => self.admit(arrival, &entry.aside.clone(), now),
            None if self.setup.store.is_none() => self.admit(arrival, &[], now),
            None => self.wait_for(arrival, Request::Open, now),
        }
    }

    /// Has a client wait for the store's answer to `request`, or to one that is under way.
    fn wait_for(&mut self, arrival: Arrival, request: Request, now: Time) -> Result<(), Rejection> {
        let room = arrival.visitor.hello.header.room.clone();
        if !self.lookups.contains_key(&room) {
            if self.lookups.len() >= MAX_LOOKUPS {
                return Err(Cause::Busy.because("the relay is busy opening other rooms"));
            }
            self.ask(&room, request);
        }
        self.lookups.entry(room).and_modify(|lookup| lookup.waiting.push(arrival.connection));
        self.wait_deadlines.push_back((now + LOOKUP_TIME, arrival.connection));
        self.connections.insert(arrival.connection, Connection::Waiting(Box::new(arrival)));
        Ok(())
    }

    /// Lets a client into its room. If that is not in memory, the store has no current match of it.
    pub(super) fn admit(
        &mut self,
        mut arrival: Arrival,
        aside: &[Claim],
        now: Time,
    ) -> Result<(), Rejection> {
        let label = arrival.visitor.hello.header.room.clone();
        self.check_expiry(&arrival.visitor)?;
        if self.has_lost_quick_seats(&arrival.visitor.hello, now) {
            return self.greet(arrival, now);
        }
        match self.admission(&arrival, aside, now) {
            Err(Unadmitted::Rejected(rejection)) => return Err(rejection),
            Err(Unadmitted::NeedsSalt(salt)) => {
                let Arrival { connection, source, binding, .. } = arrival;
                self.await_newcomer(connection, source, Some(binding), now);
                self.route(Output::message(connection, &ToClient::Salt(salt)), now);
                return Ok(());
            }
            Ok(Admission::Enter) => {
                if let Some(hash) = self.lost_map(&arrival.visitor.hello.header, now)? {
                    return self.ask_for_upload(arrival, Wanted::Map(hash), now);
                }
            }
            Ok(Admission::BringBack(id)) => {
                return self.set_aside(arrival, Request::BringBack(id, None), now);
            }
            Ok(Admission::Create(seal)) => {
                self.check_founder(&arrival.visitor)?;
                // Friends who spell a name differently would otherwise wait for each other in two rooms.
                let Hello { ticket, resume, header, .. } = &arrival.visitor.hello;
                let is_typed = ticket.is_none() && resume.is_none() && header.room != header.game;
                if is_typed
                    && aside.is_empty()
                    && !self.rooms.contains(&label)
                    && let Some(other) = self.rooms.namesake(&label)
                {
                    return Err(Cause::Invalid.because(format_args!("there is no room {label}, but there is {other}: capitals count in a room's name")));
                }
                if let Some(hash) = arrival.visitor.hello.header.missing_map() {
                    return self.ask_for_upload(arrival, Wanted::Map(hash), now);
                }
                if let Some((tick, hash, roster)) =
                    arrival.visitor.hello.saved.clone().filter(|_| arrival.from.is_none())
                {
                    return self.ask_for_upload(
                        arrival,
                        Wanted::SavedGame(tick, hash, roster),
                        now,
                    );
                }
                if let Some(is_held) = self.rooms.get(&label).map(|entry| entry.room.is_held()) {
                    if is_held && self.setup.store.is_some() {
                        return self.set_aside(arrival, Request::SetAside, now);
                    }
                    self.rate_limiter.allow(Action::NewRoom, arrival.source, now)?;
                }
                let seal = seal.or(arrival.visitor.seals.first().copied());
                self.create(
                    self.header_for(&arrival.visitor),
                    arrival.from.take(),
                    seal,
                    aside,
                    now,
                )?;
            }
        }
        let Arrival { connection, visitor, source, .. } = arrival;
        let room = self.rooms.id(&label).expect("it was open, or has been created");
        self.rooms.expect_client(room, now);
        if self.is_referee(&visitor) {
            self.rooms[room].room.appoint(visitor.id);
        }
        if let Some(id) =
            self.drive(room, now, |room| room.handle_hello(connection, &visitor, now))?
        {
            if let Some(Seek::Seats(count)) = visitor.hello.seek {
                self.rooms[room].room.reserve(id, count, now);
            }
            if !self.neighbours.pages.is_empty() {
                let relays = self.relays_from(self.rooms[room].room.lineage().room_id);
                self.route(Output::message(connection, &relays), now);
            }
            self.connections.insert(connection, Connection::In(room, id, source));
        }
        Ok(())
    }

    /// If the store has lost the map of the room in memory, a client with `wish` has to bring it.
    fn lost_map(&mut self, wish: &Header, now: Time) -> Result<Option<StateHash>, Rejection> {
        let missing = |hub: &Self| hub.rooms.get(&wish.room)?.room.header().missing_map();
        if let Some(room) = missing(self).and(self.rooms.id(&wish.room)) {
            self.drive(room, now, |room| room.fill_map(wish.content.as_ref()));
        }
        match missing(self) {
            Some(hash) if wish.missing_map() != Some(hash) => Err(Cause::Invalid.because(
                format_args!("room {} has lost its map {hash}: join with --map", wish.room),
            )),
            missing => Ok(missing),
        }
    }

    /// Saves and closes the empty room that is in a client's way, and has the store put it aside.
    fn set_aside(
        &mut self,
        arrival: Arrival,
        request: Request,
        now: Time,
    ) -> Result<(), Rejection> {
        let Header { room, game, rules, .. } = &arrival.visitor.hello.header;
        if let Some(entry) = self.rooms.get(room) {
            if entry.is_unrecorded || self.lookups.contains_key(room) {
                return Err(Cause::Busy.because(format_args!("room {room} has yet to be stored")));
            }
            self.rate_limiter.allow(Action::NewRoom, arrival.source, now)?;
            if entry.room.is_held() {
                tracing::warn!(%room, for_game = %game, for_rules = rules, "the room's match is set aside for another, and `admin restore` brings it back");
            }
            self.close(room.clone(), now);
        }
        self.wait_for(arrival, request, now)
    }

    pub(super) fn end_waits(&mut self, now: Time) {
        while let Some((_, id)) = self.wait_deadlines.pop_front_if(|(until, _)| now >= *until) {
            if let Some(Connection::Waiting(_)) = self.connections.get(&id) {
                self.reject(id, Err(Cause::Busy.because("the room took too long to find")), now);
            }
        }
        for id in self.founders.overdue(now) {
            self.reject(
                id,
                Err(Cause::Invalid.because("the saved game or the map took too long to upload")),
                now,
            );
        }
    }
}
