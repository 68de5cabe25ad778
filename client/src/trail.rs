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
    /// At checks and syncs. They outlast their states, so that a late verdict is still judged.
    reported: VecDeque<(Tick, StateHash)>,
    /// At the latest of those.
    states: VecDeque<(Tick, StateBytes)>,
    state_bytes: usize,
    /// At those and at traced ticks.
    hashes: VecDeque<(Tick, StateHash)>,
    next_trace: Tick,
}

impl Trail {
    pub fn wants_trace(&self, tick: Tick) -> bool {
        tick >= self.next_trace
    }

    /// Notes the state of `tick`, whose hash is to follow. It is kept if it is to be reported.
    pub fn push_state(&mut self, tick: Tick, state: &StateBytes, is_reported: bool) {
        let bytes = state.as_bytes().len();
        self.next_trace = tick + bytes.div_ceil(TRACED_BYTES_PER_TICK) as u64;
        if is_reported {
            self.state_bytes += bytes;
            self.states.push_back((tick, state.clone()));
        }
        while self.states.len() > MAX_TICKS || self.state_bytes > MAX_STATE_BYTES {
            self.forget_oldest_state();
        }
    }

    pub fn push_hash(&mut self, tick: Tick, hash: StateHash, is_reported: bool) {
        for hashes in
            [&mut self.hashes].into_iter().chain(is_reported.then_some(&mut self.reported))
        {
            hashes.drain(..hashes.len().saturating_sub(MAX_TICKS));
            hashes.push_back((tick, hash));
        }
    }

    pub fn forget_before(&mut self, tick: Tick) {
        while self.states.front().is_some_and(|(own, _)| *own < tick) {
            self.forget_oldest_state();
        }
        for hashes in [&mut self.hashes, &mut self.reported] {
            while hashes.pop_front_if(|(own, _)| *own < tick).is_some() {}
        }
    }

    pub fn forget_after(&mut self, tick: Tick) {
        while let Some((_, state)) = self.states.pop_back_if(|(own, _)| *own > tick) {
            self.state_bytes -= state.as_bytes().len();
        }
        self.hashes.retain(|(own, _)| *own <= tick);
        self.reported.retain(|(own, _)| *own <= tick);
        self.next_trace = 0;
    }

    /// Whether it has reported nothing later than `tick`.
    pub fn ends_by(&self, tick: Tick) -> bool {
        self.reported.back().is_none_or(|(last, _)| *last <= tick)
    }

    fn forget_oldest_state(&mut self) {
        self.state_bytes -= self.states.pop_front().map_or(0, |(_, state)| state.as_bytes().len());
    }

    /// The hash that was reported for `tick`.
    pub fn hash_at(&self, tick: Tick) -> Option<StateHash> {
        find(&self.reported, tick).copied()
    }

    pub fn state_at(&self, tick: Tick) -> Option<&StateBytes> {
        find(&self.states, tick)
    }

    /// The state of `tick`, if it had this hash.
    pub fn state_with(&self, tick: Tick, hash: StateHash) -> Option<&StateBytes> {
        self.state_at(tick).filter(|_| self.hash_at(tick) == Some(hash))
    }

    /// The hashes after one tick and before another.
    pub fn trace(&self, after: Tick, before: Tick) -> BTreeMap<Tick, StateHash> {
        self.hashes.iter().copied().filter(|(tick, _)| after < *tick && *tick < before).collect()
    }
}

fn find<T>(entries: &VecDeque<(Tick, T)>, tick: Tick) -> Option<&T> {
    Some(&entries[entries.binary_search_by_key(&tick, |(own, _)| *own).ok()?].1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_of_a_largest_state_outlasts_its_bytes() {
        let state = StateBytes::try_from(vec![0; StateBytes::MAX_BYTES]).unwrap();
        let (mut trail, hash) = (Trail::default(), StateHash::of(b"own"));
        for tick in 1..=20 {
            trail.push_state(tick, &state, true);
            trail.push_hash(tick, hash, true);
        }
        assert_eq!((trail.state_at(1), trail.hash_at(1)), (None, Some(hash)));
        assert!(trail.state_at(20).is_some() && trail.state_bytes <= MAX_STATE_BYTES);
    }
}
