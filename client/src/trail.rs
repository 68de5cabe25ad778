//! The hashes and states that one run of the ticks has given lately.

use std::collections::{BTreeMap, VecDeque};

use tickwire_sim::{StateBytes, StateHash, Tick};

/// With a check on every tick at the highest rate, this outlasts a vote and a second one.
const MAX_TICKS: usize = 2048;
/// States are kept for the room's sake and for reports, as far as this much memory goes.
const MAX_STATE_BYTES: usize = 4 * StateBytes::MAX_BYTES;
/// Tracing serializes about this much a tick. So a small state is hashed at every tick, which lets
/// a report name the first bad one, and a large state costs no more than a small one.
const TRACED_BYTES_PER_TICK: usize = 4096;

#[derive(Clone, Default)]
pub struct Trail {
    /// At checks and syncs.
    states: VecDeque<(Tick, StateHash, StateBytes)>,
    state_bytes: usize,
    /// At those and at traced ticks.
    hashes: VecDeque<(Tick, StateHash)>,
    next_trace: Tick,
}

impl Trail {
    pub fn wants_trace(&self, tick: Tick) -> bool {
        tick >= self.next_trace
    }

    /// Notes the state of `tick`, and keeps its bytes too if it is `reported`.
    pub fn push(&mut self, tick: Tick, state: StateBytes, reported: bool) -> StateHash {
        let (hash, bytes) = (state.hash(), state.as_bytes().len());
        self.next_trace = tick + bytes.div_ceil(TRACED_BYTES_PER_TICK) as u64;
        self.hashes.drain(..self.hashes.len().saturating_sub(MAX_TICKS));
        self.hashes.push_back((tick, hash));
        if reported {
            self.state_bytes += bytes;
            self.states.push_back((tick, hash, state));
        }
        while self.states.len() > MAX_TICKS || self.state_bytes > MAX_STATE_BYTES {
            self.forget_oldest();
        }
        hash
    }

    pub fn forget_before(&mut self, tick: Tick) {
        while self.states.front().is_some_and(|(own, ..)| *own < tick) {
            self.forget_oldest();
        }
        while self.hashes.pop_front_if(|(own, _)| *own < tick).is_some() {}
    }

    pub fn forget_after(&mut self, tick: Tick) {
        while let Some((.., state)) = self.states.pop_back_if(|(own, ..)| *own > tick) {
            self.state_bytes -= state.as_bytes().len();
        }
        self.hashes.retain(|(own, _)| *own <= tick);
        self.next_trace = 0;
    }

    /// Whether it has no state later than `tick`.
    pub fn ends_by(&self, tick: Tick) -> bool {
        self.states.back().is_none_or(|(last, ..)| *last <= tick)
    }

    fn forget_oldest(&mut self) {
        self.state_bytes -= self.states.pop_front().map_or(0, |(.., state)| state.as_bytes().len());
    }

    pub fn state_at(&self, tick: Tick) -> Option<(StateHash, &StateBytes)> {
        let index = self.states.binary_search_by_key(&tick, |(own, ..)| *own).ok()?;
        Some((self.states[index].1, &self.states[index].2))
    }

    /// The hashes after one tick and before another.
    pub fn trace(&self, after: Tick, before: Tick) -> BTreeMap<Tick, StateHash> {
        self.hashes.iter().copied().filter(|(tick, _)| after < *tick && *tick < before).collect()
    }
}
