//! A throwaway state, run ahead with the commands that are known. It is never hashed or sent.

use std::collections::VecDeque;

use tickwire_protocol::Header;
use tickwire_sim::dynamic::DynSimulation;
use tickwire_sim::{Event, Invalid, Seat, Tick, TickEvents};

use crate::confirmed::Confirmed;
use crate::couch::Couch;
use crate::effects::Foreseen;
use crate::inbox::Inbox;

pub struct Prediction {
    tick: Tick,
    /// The states before and after that tick. Either is `None` where a confirmed one will do.
    before: Option<DynSimulation>,
    after: Option<DynSimulation>,
    /// The ticks that led from the confirmed state to `after`.
    guesses: VecDeque<TickEvents>,
    /// The first tick that has been confirmed and was guessed wrongly.
    refuted: Option<Tick>,
    /// The effects in those ticks that are shown ahead of time.
    foreseen: Vec<Foreseen>,
}

/// The likeliest `count` ticks to follow the confirmed state: those that have arrived, then ticks
/// with the local players' commands and their rivals' early ones. Each of those is where it asked to
/// be, or as soon after as it can.
pub fn guess(header: &Header, inbox: &Inbox, couch: &Couch, count: usize) -> Vec<TickEvents> {
    // Only the confirmed state pays for a sync. The prediction is then built anew from that.
    let unsynced = |tick: &TickEvents| TickEvents { events: tick.events.clone(), sync: false };
    let mut ticks = Vec::from_iter(inbox.ticks().take(count).map(unsynced));
    let (arrived, first) = (ticks.len(), inbox.head() + 1);
    ticks.resize_with(count, TickEvents::default);
    let unknown = &mut ticks[arrived..];

    let own = couch.outboxes.iter().filter_map(|outbox| Some((outbox.held()?.0, outbox.pending())));
    let own = own.flat_map(|(seat, all)| all.iter().map(move |it| (seat, it.tick, &it.command)));
    let early = inbox.early().iter().map(|it| (it.seat, it.tick, &it.command));
    // A seat's commands stay in order, so none runs sooner than the one before.
    let mut soonest = [0_u16; 256];
    for (seat, tick, command) in own.chain(early) {
        let index = &mut soonest[seat.index()];
        *index = tick.saturating_sub(first).try_into().unwrap_or(u16::MAX).max(*index);
        if let Some(tick) = unknown.get_mut(usize::from(*index)) {
            tick.events.push(Event::Do { seat, command: command.clone() });
        }
    }
    for (guess, tick) in unknown.iter_mut().zip(first..) {
        guess.events.sort_by_cached_key(|event| header.turn(tick, event.seat()));
    }
    ticks
}

impl Prediction {
    pub fn new(confirmed: &Confirmed) -> Self {
        let (before, after, guesses, refuted, foreseen) = Default::default();
        Self { tick: confirmed.state().tick(), before, after, guesses, refuted, foreseen }
    }

    pub fn states<'a>(
        &'a self,
        confirmed: &'a Confirmed,
    ) -> (&'a DynSimulation, &'a DynSimulation) {
        let before = if self.guesses.is_empty() { confirmed.before() } else { confirmed.state() };
        (self.before.as_ref().unwrap_or(before), self.after.as_ref().unwrap_or(confirmed.state()))
    }

    pub fn tick(&self) -> Tick {
        self.tick
    }

    pub fn foreseen(&self) -> &[Foreseen] {
        &self.foreseen
    }

    /// The confirmed state is about to run `tick`.
    pub fn confirm(&mut self, tick: Tick, events: &TickEvents) {
        if self.guesses.pop_front().as_ref() != Some(events) {
            self.refuted.get_or_insert(tick);
        }
    }

    /// Makes the state that of `confirmed` after `guesses`. Work done on guesses that still stand
    /// is kept, so a quiet room costs one step a tick. It keeps the effects of the seats that
    /// `is_shown` accepts, and returns how many ticks it has taken back.
    pub fn follow(
        &mut self,
        confirmed: &Confirmed,
        is_shown: impl Fn(Seat) -> bool,
        guesses: Vec<TickEvents>,
    ) -> Result<u64, Invalid> {
        let next = confirmed.state().tick() + 1;
        let differs = |&index: &usize| guesses.get(index) != self.guesses.get(index);
        let wrong =
            self.refuted.or((0..self.guesses.len()).find(differs).map(|at| next + at as Tick));
        // Being overtaken by the confirmed state takes nothing back.
        let undone = wrong.filter(|_| self.tick() + 1 >= next).map_or(0, |at| self.tick() + 1 - at);
        if wrong.is_some() {
            *self = Self::new(confirmed);
        }
        self.foreseen.retain(|foreseen| foreseen.tick > confirmed.state().tick());
        let count = guesses.len();
        for (index, guess) in guesses.into_iter().enumerate().skip(self.guesses.len()) {
            if index + 1 == count {
                self.before = self.after.clone().filter(|_| index > 0);
            }
            let after = self.after.get_or_insert_with(|| confirmed.state().clone());
            self.tick += 1;
            for (cause, effect) in after.advance(&guess)?.effects {
                let Some(seat) = cause.filter(|seat| is_shown(*seat)) else { continue };
                let commands = after.roster().get(seat).map_or(0, |player| player.commands);
                self.foreseen.push(Foreseen { tick: self.tick, seat, commands, effect });
            }
            self.guesses.push_back(guess);
        }
        Ok(undone)
    }
}
