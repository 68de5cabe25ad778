//! Handing each effect to the view once, although prediction runs a tick many times.

use std::collections::VecDeque;

use tickwire_sim::Tick;
use tickwire_sim::dynamic::DynEffect;

use crate::uncollected::{self, MAX_UNCOLLECTED};

/// One of the player's own effects, in a predicted tick.
#[derive(Clone)]
pub struct Foreseen {
    pub tick: Tick,
    /// How many of the player's commands had run by then. Until as many are confirmed, the effect
    /// may only be late.
    pub commands: u64,
    pub effect: DynEffect,
}

#[derive(Default)]
pub struct Effects {
    ready: VecDeque<DynEffect>,
    /// Those shown on a guess, and not yet confirmed.
    shown: Vec<Foreseen>,
}

impl Effects {
    pub fn take(&mut self) -> Vec<DynEffect> {
        std::mem::take(&mut self.ready).into()
    }

    /// Takes all of the player's own effects in the present guess, and shows the new ones.
    pub fn foresee(&mut self, guess: &[Foreseen]) {
        let mut unclaimed = std::mem::take(&mut self.shown);
        for foreseen in guess {
            if !claim(&mut unclaimed, &foreseen.effect) {
                uncollected::push(&mut self.ready, foreseen.effect.clone());
            }
        }
        unclaimed.truncate(MAX_UNCOLLECTED);
        self.shown = unclaimed;
        self.shown.extend_from_slice(guess);
        self.shown.sort_by_key(|foreseen| foreseen.tick);
    }

    /// Takes a confirmed effect. `own` is whether it was emitted for this player.
    pub fn confirm(&mut self, effect: DynEffect, own: bool) {
        if !(own && claim(&mut self.shown, &effect)) {
            uncollected::push(&mut self.ready, effect);
        }
    }

    /// Gives up on guesses that have not come true within `patience` ticks of when they could.
    pub fn expire(&mut self, confirmed: Tick, commands: Option<u64>, patience: u64) {
        self.shown.retain_mut(|shown| {
            if commands.is_some_and(|ran| ran < shown.commands) {
                shown.tick = shown.tick.max(confirmed);
            }
            confirmed <= shown.tick + patience
        });
    }
}

/// Removes the shown effect that `effect` is: an equal one, or else the oldest of its variant.
fn claim(shown: &mut Vec<Foreseen>, effect: &DynEffect) -> bool {
    let equal = shown.iter().position(|shown| shown.effect == *effect);
    let alike = || shown.iter().position(|shown| shown.effect.is_like(effect));
    equal.or_else(alike).map(|index| shown.remove(index)).is_some()
}
