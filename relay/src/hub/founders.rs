//! Clients who are creating a room from a saved game, and have yet to upload its snapshot.

use std::collections::BTreeMap;

use tickwire_protocol::wire::{ToClient, ToRelay};
use tickwire_protocol::{Checkpoint, Time};
use tickwire_sim::{Roster, StateHash, Tick};

use super::arrivals::Arrival;
use super::{Connection, Hub};
use crate::limits::{MAX_FOUNDERS, UPLOAD_TIME};
use crate::unzip::Intake;
use crate::{Cause, ConnectionId, Output, Rejection, Verdict};

#[derive(Default)]
pub struct Founders(BTreeMap<ConnectionId, Founder>);

struct Founder {
    arrival: Arrival,
    saved: (Tick, StateHash, Roster),
    parts: Intake,
    until: Time,
}

impl Founders {
    pub fn remove(&mut self, connection: ConnectionId) {
        self.0.remove(&connection);
    }

    pub fn uploads(&self) -> impl Iterator<Item = (ConnectionId, usize)> {
        self.0.iter().map(|(id, founder)| (*id, founder.parts.held_bytes()))
    }

    pub fn next_deadline(&self) -> Option<Time> {
        self.0.values().map(|founder| founder.until).min()
    }

    pub fn overdue(&self, now: Time) -> Vec<ConnectionId> {
        self.0.iter().filter(|(_, founder)| now >= founder.until).map(|(id, _)| *id).collect()
    }
}

impl Hub {
    pub(super) fn ask_for_saved_game(
        &mut self,
        arrival: Arrival,
        saved: (Tick, StateHash, Roster),
        now: Time,
    ) -> Result<(), Rejection> {
        if self.founders.0.len() >= MAX_FOUNDERS {
            return Err(Cause::Busy.because("the relay is busy with other saved games"));
        }
        let connection = arrival.connection;
        self.route(Output::message(connection, &ToClient::Upload(saved.0, saved.1)), now);
        let founder =
            Founder { arrival, saved, parts: Intake::default(), until: now + UPLOAD_TIME };
        self.founders.0.insert(connection, founder);
        self.connections.insert(connection, Connection::Founding);
        Ok(())
    }

    pub(super) fn take_saved_part(
        &mut self,
        connection: ConnectionId,
        bytes: &[u8],
        now: Time,
    ) -> Result<(), Rejection> {
        let (Some(founder), ToRelay::Part(part)) =
            (self.founders.0.get_mut(&connection), ToRelay::decode(bytes)?)
        else {
            return Err(Cause::Invalid.because("the saved game's snapshot was not sent"));
        };
        let unzip = founder.parts.add(&part, connection, founder.saved.1, &self.setup.limits)?;
        match unzip.map(|unzip| unzip.run_or_defer(self.setup.has_workers)) {
            Some(Ok(verdict)) => return self.take_saved_game(verdict, now),
            Some(Err(unzip)) => self.outputs.push_back(Output::Unzip(unzip)),
            None => {}
        }
        Ok(())
    }

    pub(super) fn take_saved_game(
        &mut self,
        Verdict(unzip, result): Verdict,
        now: Time,
    ) -> Result<(), Rejection> {
        let Some(Founder { mut arrival, saved: (tick, hash, roster), .. }) =
            self.founders.0.remove(&unzip.from)
        else {
            return Ok(());
        };
        result.ok_or_else(|| Cause::Busy.because("the relay is busy with other snapshots"))??;
        arrival.from = Some(Checkpoint { tick, hash, roster, snapshot: unzip.snapshot });
        self.place(arrival, now)
    }
}
