//! The states that a newcomer can start from, and the uploads that will replace them.

use std::collections::VecDeque;

use bytes::Bytes;
use tickwire_protocol::wire::{Part, ToClient};
use tickwire_protocol::{Checkpoint, Time};
use tickwire_sim::{PlayerId, Roster, Snapshot, StateHash, Tick};

use crate::limits::{UPLOAD_PATIENCE, UPLOAD_TIME};

/// A state to start from.
pub struct Base {
    /// Unique in the room, and the id of its parts.
    pub serial: u64,
    /// `None` is tick 0, which every client makes for itself.
    pub checkpoint: Option<Checkpoint>,
    /// The snapshot as messages, encoded once for every newcomer.
    pub parts: Vec<Bytes>,
    /// The uploader, for as long as nobody else is known to have loaded it.
    pub only_loaded_by: Option<PlayerId>,
}

impl Base {
    pub fn new(serial: u64, checkpoint: Option<Checkpoint>) -> Self {
        let cut = checkpoint.iter().flat_map(|checkpoint| Part::cut(serial, &checkpoint.snapshot));
        let parts = cut.map(|part| ToClient::Part(part).encode()).collect();
        Self { serial, checkpoint, parts, only_loaded_by: None }
    }

    pub fn tick(&self) -> Tick {
        self.checkpoint.as_ref().map_or(0, |checkpoint| checkpoint.tick)
    }
}

/// A settled sync whose snapshot has yet to arrive.
struct Wanted {
    tick: Tick,
    hash: StateHash,
    roster: Roster,
    /// Those who reported the hash and have not been asked.
    holders: Vec<PlayerId>,
    /// How many reported the hash. Each has reloaded from the same bytes.
    loaders: usize,
    expires: Time,
}

pub struct Snapshots {
    latest: Base,
    /// Kept until a second client has loaded the latest, which might be forged.
    previous: Option<Base>,
    wanted: VecDeque<Wanted>,
    next_ask: Time,
}

impl Snapshots {
    pub fn new(latest: Base) -> Self {
        Self { latest, previous: None, wanted: VecDeque::new(), next_ask: Time::ZERO }
    }

    pub fn latest(&self) -> &Base {
        &self.latest
    }

    pub fn oldest(&self) -> &Base {
        self.previous.as_ref().unwrap_or(&self.latest)
    }

    /// Each is held whole, and again in parts.
    pub fn held_bytes(&self) -> usize {
        let checkpoints = self.previous.iter().chain([&self.latest]).flat_map(|it| &it.checkpoint);
        checkpoints.map(|checkpoint| 2 * checkpoint.snapshot.as_bytes().len()).sum()
    }

    pub fn want(&mut self, tick: Tick, hash: StateHash, roster: Roster, now: Time) {
        let expires = now + UPLOAD_TIME;
        self.wanted.push_back(Wanted {
            tick,
            hash,
            roster,
            holders: Vec::new(),
            loaders: 0,
            expires,
        });
    }

    /// Notes that `id` has loaded the agreed state of `tick`.
    pub fn loaded(&mut self, tick: Tick, id: PlayerId) {
        if let Some(wanted) = self.wanted.iter_mut().find(|wanted| wanted.tick == tick) {
            if !wanted.holders.contains(&id) {
                wanted.holders.push(id);
                wanted.loaders += 1;
            }
        } else if tick == self.latest.tick() && self.latest.only_loaded_by != Some(id) {
            self.latest.only_loaded_by = None;
            self.previous = None;
        }
    }

    /// Whom to ask for which snapshot now. `cost` ranks those who are free to upload.
    pub fn next_upload<C: Ord>(
        &mut self,
        now: Time,
        cost: impl Fn(PlayerId) -> Option<C>,
    ) -> Option<(PlayerId, Tick, StateHash)> {
        self.wanted.retain(|wanted| now < wanted.expires);
        if now < self.next_ask {
            return None;
        }
        let ask = self.wanted.iter_mut().rev().find_map(|wanted| {
            let costs = wanted.holders.iter().enumerate();
            let (_, index) = costs.filter_map(|(index, id)| Some((cost(*id)?, index))).min()?;
            Some((wanted.holders.swap_remove(index), wanted.tick, wanted.hash))
        })?;
        self.next_ask = now + UPLOAD_PATIENCE;
        Some(ask)
    }

    /// Whether any sync's snapshot may yet arrive.
    pub fn is_waiting(&self) -> bool {
        !self.wanted.is_empty()
    }

    /// Stops waiting for an upload that will not come.
    pub fn ask_again(&mut self) {
        self.next_ask = Time::ZERO;
    }

    /// Takes an upload that has the hash, and returns it if it has become the latest.
    pub fn receive(
        &mut self,
        tick: Tick,
        hash: StateHash,
        snapshot: Snapshot,
        from: PlayerId,
    ) -> Option<Checkpoint> {
        let index =
            self.wanted.iter().position(|wanted| (wanted.tick, wanted.hash) == (tick, hash))?;
        self.ask_again();
        let Wanted { roster, loaders, .. } = self.wanted.drain(..=index).next_back()?;
        let checkpoint = Checkpoint { tick, hash, roster, snapshot };
        let mut base = Base::new(self.latest.serial + 1, Some(checkpoint.clone()));
        base.only_loaded_by = (loaders < 2).then_some(from);
        let replaced = std::mem::replace(&mut self.latest, base);
        self.previous = (loaders < 2).then_some(replaced);
        Some(checkpoint)
    }
}
