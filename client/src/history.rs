//! The latest confirmed states.

use std::collections::VecDeque;

use tickwire_sim::dynamic::DynSimulation;
use tickwire_sim::{Game, Tick};

use crate::Between;

/// The latest confirmed states, as many as [`Game::HISTORY_TICKS`] asks for, to show again as a kill
/// cam. It has fewer after a join, a repair or a seek in a replay.
#[derive(Default)]
pub struct History {
    /// Of consecutive ticks, oldest first.
    states: VecDeque<DynSimulation>,
    capacity: usize,
}

impl History {
    /// An empty one that keeps this many states.
    pub const fn new(ticks: u16) -> Self {
        Self { states: VecDeque::new(), capacity: ticks as usize }
    }

    /// Adds a state. It replaces any of its tick or later, and all of them if it leaves a gap.
    pub fn push(&mut self, state: &DynSimulation) {
        if self.capacity == 0 {
            return;
        }
        while self.states.pop_back_if(|last| last.tick() + 1 != state.tick()).is_some() {}
        self.states.drain(..(self.states.len() + 1).saturating_sub(self.capacity));
        self.states.push_back(state.clone());
    }

    /// The state at `tick`, if it is kept.
    pub fn get(&self, tick: Tick) -> Option<&DynSimulation> {
        self.states.get(tick.checked_sub(self.states.front()?.tick())?.try_into().ok()?)
    }

    /// The moment `blend` of the way to `tick` from the tick before, if both are kept.
    pub fn between<G: Game>(&self, tick: Tick, blend: f32) -> Option<Between<'_, G>> {
        let (before, after) = (self.get(tick.checked_sub(1)?)?, self.get(tick)?);
        Some(Between::new(before.typed()?, after.typed()?, blend))
    }
}
