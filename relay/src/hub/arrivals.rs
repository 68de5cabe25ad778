//! From a hello to a room.

use std::collections::btree_map::Entry;

use tickwire_protocol::wire::{Hello, Seal};
use tickwire_protocol::{Checkpoint, Time};
use tickwire_sim::PlayerId;

use super::conduct::Deed;
use super::{Connection, Hub};
use crate::limits::{LOOKUP_TIME, MAX_LOOKUPS};
use crate::places::Source;
use crate::{Cause, ConnectionId, Output, Rejection};

/// A client on its way in.
pub struct Arrival {
    pub connection: ConnectionId,
    pub source: Source,
    pub hello: Hello,
    /// Its saved game, once that is uploaded.
    pub from: Option<Checkpoint>,
}

impl Hub {
    pub(super) fn greet(
        &mut self,
        connection: ConnectionId,
        source: Source,
        bytes: &[u8],
        now: Time,
    ) -> Result<(), Rejection> {
        self.conduct.allow(Deed::Hello, source, now)?;
        let hello = Hello::decode(bytes)?;
        let label = &hello.header.room;
        if !self.rooms.contains(label)
            && !self.lookups.contains_key(label)
            && !self.is_standing(label)
        {
            self.conduct.allow(Deed::NewRoom, source, now)?;
        }
        self.place(Arrival { connection, source, hello, from: None }, now)
    }

    /// Lets a client in, unless the store has to be asked first.
    pub(super) fn place(&mut self, arrival: Arrival, now: Time) -> Result<(), Rejection> {
        let room = arrival.hello.header.room.clone();
        if self.setup.store.is_none() || self.rooms.contains(&room) {
            return self.admit(arrival, now);
        }
        let (has_space, is_busy) = (self.has_space(&room), self.lookups.len() >= MAX_LOOKUPS);
        match self.lookups.entry(room.clone()) {
            Entry::Occupied(waiting) => waiting.into_mut().push(arrival.connection),
            Entry::Vacant(_) if is_busy => {
                return Err(Cause::Busy.because("the relay is busy opening other rooms"));
            }
            Entry::Vacant(waiting) => {
                waiting.insert(vec![arrival.connection]);
                self.outputs.push_back(Output::Find { room, has_space });
            }
        }
        self.patience.push_back((now + LOOKUP_TIME, arrival.connection));
        self.connections.insert(arrival.connection, Connection::Waiting(Box::new(arrival)));
        Ok(())
    }

    /// Lets a client into its room, which is new if it is not in memory.
    pub(super) fn admit(&mut self, mut arrival: Arrival, now: Time) -> Result<(), Rejection> {
        let (hello, label) = (&arrival.hello, arrival.hello.header.room.clone());
        // One who has been let in before is no guesser, whoever shares their address.
        if let Some(room) = self.rooms.get(&label).map(|entry| &entry.room)
            && let Some(seal) = room.seal()
            && !(room.knows(PlayerId::of(&hello.secret)) && room.opens_to(hello.proof))
            && !self.is_referee(hello)
        {
            self.check_password(seal, &arrival, now)?;
        }
        let replaces = self.gives_way(&arrival, now);
        if replaces || !self.rooms.contains(&label) {
            if let Some(saved) = arrival.hello.saved.take() {
                return self.ask_for_saved_game(arrival, saved, now);
            }
            if replaces {
                self.conduct.allow(Deed::NewRoom, arrival.source, now)?;
            }
            let Hello { header, proof, .. } = &arrival.hello;
            self.create(header.clone(), arrival.from.take(), *proof, now)?;
        }
        let Arrival { connection, hello, .. } = arrival;
        let room = self.rooms.id(&label).expect("it was open, or has been created");
        self.rooms.expect_client(room, now);
        if let Some(id) =
            self.drive(room, now, |room| room.handle_hello(connection, &hello, now))?
        {
            if !self.relays.is_empty() {
                self.route(Output::message(connection, &self.relays_for(room)), now);
            }
            self.connections.insert(connection, Connection::In(room, id));
        }
        Ok(())
    }

    pub(super) fn check_password(
        &mut self,
        seal: Seal,
        arrival: &Arrival,
        now: Time,
    ) -> Result<(), Rejection> {
        let Hello { header, proof, .. } = &arrival.hello;
        // Giving none is no guess: it is how a page finds out that it has to ask.
        proof.ok_or_else(|| {
            Cause::Password.because(format_args!("room {} has a password", header.room))
        })?;
        self.conduct.judge(seal.opens_to(*proof), arrival.source, now)
    }

    fn is_referee(&self, hello: &Hello) -> bool {
        self.referee.as_ref().is_some_and(|(id, _)| *id == PlayerId::of(&hello.secret))
    }

    /// Whether a room of that name is abandoned, and is not what this client has come for.
    fn gives_way(&self, Arrival { hello, from, .. }: &Arrival, now: Time) -> bool {
        let wish = &hello.header;
        self.rooms.get(&wish.room).is_some_and(|entry| {
            let open = entry.room.header();
            let brings_its_own = hello.saved.is_some() || from.is_some();
            (hello.unfit || brings_its_own || (&open.game, open.rules) != (&wish.game, wish.rules))
                && entry.is_idle()
                && now >= entry.name_kept_until
        })
    }

    pub(super) fn end_waits(&mut self, now: Time) {
        while let Some((_, id)) = self.patience.pop_front_if(|(until, _)| now >= *until) {
            if let Some(Connection::Waiting(_)) = self.connections.get(&id) {
                self.reject(id, Err(Cause::Busy.because("the room took too long to find")), now);
            }
        }
        for id in self.founders.overdue(now) {
            self.reject(
                id,
                Err(Cause::Invalid.because("the saved game took too long to upload")),
                now,
            );
        }
    }
}
