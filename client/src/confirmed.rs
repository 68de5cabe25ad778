//! The state that the relay's ticks lead to, and what is kept to vouch for it.

use std::collections::VecDeque;

use tickwire_protocol::{Checkpoint, Header};
use tickwire_sim::{Game, Invalid, Simulation, StateBytes, StateHash, Tick, TickEvents};

use crate::inbox;

/// Syncs come at most once a second, and are settled and uploaded within a few.
const KEPT_SYNCS: usize = 10;
/// With a check on every tick at the highest rate, this outlasts the slowest vote.
const KEPT_HASHES: usize = 4096;

pub struct Confirmed<G: Game> {
    state: Simulation<G>,
    /// The state one tick earlier, if that was wanted for drawing.
    before: Option<Simulation<G>>,
    /// The last sync that the room agreed with, and the ticks since, to simulate again in a tie.
    agreed: Simulation<G>,
    since_agreed: VecDeque<TickEvents>,
    since_agreed_bytes: usize,
    /// Own hashes that the room has not settled yet.
    hashes: VecDeque<(Tick, StateHash)>,
    syncs: VecDeque<(Simulation<G>, StateBytes)>,
}

impl<G: Game> Confirmed<G> {
    pub fn new(state: Simulation<G>) -> Self {
        let (since_agreed, hashes, syncs) = Default::default();
        Self {
            agreed: state.clone(),
            state,
            before: None,
            since_agreed,
            since_agreed_bytes: 0,
            hashes,
            syncs,
        }
    }

    pub fn state(&self) -> &Simulation<G> {
        &self.state
    }

    pub fn state_mut(&mut self) -> &mut Simulation<G> {
        &mut self.state
    }

    pub fn before(&self) -> &Simulation<G> {
        self.before.as_ref().unwrap_or(&self.state)
    }

    /// Runs a tick. Returns its effects, and its hash if it is to be reported.
    pub fn advance(
        &mut self,
        header: &Header,
        tick: TickEvents,
        keep_before: bool,
    ) -> Result<(Vec<G::Effect>, Option<StateHash>), Invalid> {
        self.before = keep_before.then(|| self.state.clone());
        let stepped = self.state.advance(&tick)?;
        self.since_agreed_bytes += inbox::weight(&tick);
        self.since_agreed.push_back(tick);
        if self.since_agreed_bytes > inbox::MAX_BYTES {
            self.agree_on(self.state.clone());
        }

        let hash = match stepped.synced {
            Some(bytes) => {
                let hash = bytes.hash();
                self.syncs.push_front((self.state.clone(), bytes));
                self.syncs.truncate(KEPT_SYNCS);
                hash
            }
            None if header.is_check(self.state.tick()) => self.state.save()?.hash(),
            None => return Ok((stepped.effects, None)),
        };
        if self.hashes.len() == KEPT_HASHES {
            self.hashes.pop_front();
        }
        self.hashes.push_back((self.state.tick(), hash));
        Ok((stepped.effects, Some(hash)))
    }

    /// Whether the own hash at `tick` was the room's, if there was one.
    pub fn settle(&mut self, tick: Tick, hash: StateHash) -> Option<bool> {
        while self.hashes.pop_front_if(|(own, _)| *own < tick).is_some() {}
        let agrees = self.hashes.pop_front_if(|(own, _)| *own == tick)?.1 == hash;
        if let Some((state, _)) = self.sync_at(tick).filter(|_| agrees && tick > self.agreed.tick())
        {
            self.agree_on(state.clone());
        }
        Some(agrees)
    }

    fn agree_on(&mut self, state: Simulation<G>) {
        let passed = self.since_agreed.drain(..(state.tick() - self.agreed.tick()) as usize);
        self.since_agreed_bytes -= passed.map(|tick| inbox::weight(&tick)).sum::<usize>();
        self.agreed = state;
    }

    /// Goes back to the last agreed state. Returns the ticks to run again, and the hashes that
    /// they gave the first time.
    pub fn rewind(&mut self) -> (VecDeque<TickEvents>, VecDeque<(Tick, StateHash)>) {
        self.state = self.agreed.clone();
        self.before = None;
        self.syncs.retain(|(state, _)| state.tick() <= self.agreed.tick());
        self.since_agreed_bytes = 0;
        (std::mem::take(&mut self.since_agreed), std::mem::take(&mut self.hashes))
    }

    /// The snapshot of a recent sync tick.
    pub fn checkpoint(&self, tick: Tick) -> Option<Checkpoint> {
        let (state, bytes) = self.sync_at(tick)?;
        Some(Checkpoint {
            tick,
            hash: bytes.hash(),
            roster: state.roster().clone(),
            snapshot: bytes.compress(),
        })
    }

    fn sync_at(&self, tick: Tick) -> Option<&(Simulation<G>, StateBytes)> {
        self.syncs.iter().find(|(state, _)| state.tick() == tick)
    }
}
