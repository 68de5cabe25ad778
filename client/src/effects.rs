//! Handing each effect to the view once, although prediction runs a tick many times.

use std::collections::VecDeque;

use tickwire_sim::dynamic::DynEffect;
use tickwire_sim::{Roster, Seat, Tick};

use crate::uncollected::{self, MAX_UNCOLLECTED};

/// An effect of one player's doing, in a predicted tick.
#[derive(Clone)]
pub struct Foreseen {
    pub tick: Tick,
    pub seat: Seat,
    /// How many of the player's commands had run by then. Until as many are confirmed, the effect
    /// may only be late.
    pub commands: u64,
    pub effect: DynEffect,
}

#[derive(Default)]
pub struct Effects {
    ready: VecDeque<DynEffect>,
    retracted: VecDeque<DynEffect>,
    /// Those shown on a guess, and not yet confirmed.
    shown: Vec<Foreseen>,
}

impl Effects {
    pub fn take(&mut self) -> Vec<DynEffect> {
        std::mem::take(&mut self.ready).into()
    }

    pub fn take_retracted(&mut self) -> Vec<DynEffect> {
        std::mem::take(&mut self.retracted).into()
    }

    /// Takes all the effects in the present guess, and shows the new ones.
    pub fn foresee(&mut self, guess: &[Foreseen]) {
        let mut unclaimed = std::mem::take(&mut self.shown);
        for foreseen in guess {
            if !claim(&mut unclaimed, foreseen.seat, &foreseen.effect) {
                uncollected::push(&mut self.ready, foreseen.effect.clone());
            }
        }
        unclaimed.truncate(MAX_UNCOLLECTED);
        self.shown = unclaimed;
        self.shown.extend_from_slice(guess);
        self.shown.sort_by_key(|foreseen| foreseen.tick);
    }

    /// Takes a confirmed effect, and the seat that it was emitted for.
    pub fn confirm(&mut self, effect: DynEffect, cause: Option<Seat>) {
        if !cause.is_some_and(|seat| claim(&mut self.shown, seat, &effect)) {
            uncollected::push(&mut self.ready, effect);
        }
    }

    /// Retracts the guesses that have not come true within `patience` ticks of when they could.
    pub fn expire(&mut self, confirmed: Tick, roster: &Roster, patience: u64) {
        let is_over = |shown: &mut Foreseen| {
            if roster.get(shown.seat).is_some_and(|player| player.commands < shown.commands) {
                shown.tick = shown.tick.max(confirmed);
            }
            confirmed > shown.tick + patience
        };
        for shown in self.shown.extract_if(.., is_over) {
            uncollected::push(&mut self.retracted, shown.effect);
        }
    }
}

/// Removes the shown effect of `seat` that `effect` is: an equal one, or else the oldest of its variant.
fn claim(shown: &mut Vec<Foreseen>, seat: Seat, effect: &DynEffect) -> bool {
    let find = |is_same: fn(&DynEffect, &DynEffect) -> bool| {
        shown.iter().position(|shown| shown.seat == seat && is_same(&shown.effect, effect))
    };
    let found = find(DynEffect::eq).or_else(|| find(DynEffect::is_like));
    found.map(|index| shown.remove(index)).is_some()
}
