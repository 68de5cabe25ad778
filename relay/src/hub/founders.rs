//! Clients who are creating a room, and have yet to upload its saved game or its map.

use std::collections::BTreeMap;

use tickwire_protocol::wire::{ToClient, ToRelay};
use tickwire_protocol::{Checkpoint, Content, Time};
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
    wanted: Wanted,
    parts: Intake,
    until: Time,
}

pub enum Wanted {
    SavedGame(Tick, StateHash, Roster),
    Map(StateHash),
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
    pub(super) fn ask_for_upload(
        &mut self,
        arrival: Arrival,
        wanted: Wanted,
        now: Time,
    ) -> Result<(), Rejection> {
        if self.founders.0.len() >= MAX_FOUNDERS {
            return Err(Cause::Busy.because("the relay is busy with other saved games and maps"));
        }
        let connection = arrival.connection;
        let request = match wanted {
            Wanted::SavedGame(tick, hash, _) => ToClient::Upload(tick, hash),
            Wanted::Map(hash) => ToClient::Upload(0, hash),
        };
        self.route(Output::message(connection, &request), now);
        let founder =
            Founder { arrival, wanted, parts: Intake::default(), until: now + UPLOAD_TIME };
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
            return Err(Cause::Invalid.because("the room's saved game or its map was not sent"));
        };
        let (hash, max_bytes) = match founder.wanted {
            Wanted::SavedGame(_, hash, _) => (hash, self.setup.limits.snapshot_bytes),
            Wanted::Map(hash) => (hash, Content::MAX_BYTES),
        };
        let unzip = founder.parts.add(&part, connection, hash, max_bytes)?;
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
        let Some(Founder { mut arrival, wanted, .. }) = self.founders.0.remove(&unzip.from) else {
            return Ok(());
        };
        result.ok_or_else(|| Cause::Busy.because("the relay is busy with other snapshots"))??;
        match wanted {
            Wanted::SavedGame(tick, hash, roster) => {
                arrival.from = Some(Checkpoint { tick, hash, roster, snapshot: unzip.snapshot });
            }
            Wanted::Map(hash) => {
                arrival.visitor.hello.header.content = Some(Content::claimed(hash, unzip.snapshot));
            }
        }
        self.place(arrival, now)
    }
}
