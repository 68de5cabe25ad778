//! A throwaway state, run ahead with the player's own commands. It is never hashed or sent.

use std::collections::VecDeque;

use tickwire_sim::dynamic::DynSimulation;
use tickwire_sim::{Event, Invalid, Seat, Tick, TickEvents};

use crate::confirmed::Confirmed;
use crate::effects::Foreseen;
use crate::inbox::Inbox;
use crate::outbox::Outbox;

pub struct Prediction {
    before: DynSimulation,
    after: DynSimulation,
    /// The ticks that led from the confirmed state to `after`.
    guesses: VecDeque<TickEvents>,
    /// Whether a tick has been confirmed that was guessed wrongly.
    refuted: bool,
    /// The effects emitted for the player in those ticks.
    foreseen: Vec<Foreseen>,
}

/// The likeliest `count` ticks to follow the confirmed state: those that have arrived, then ticks
/// with only the player's own commands, each where it asked to be or as soon after as it can.
pub fn guess(inbox: &Inbox, outbox: &Outbox, seat: Seat, count: usize) -> Vec<TickEvents> {
    let mut pending = outbox.pending().iter().peekable();
    let unknown = (inbox.head() + 1..).map(|tick| {
        let due = std::iter::from_fn(|| pending.next_if(|pending| pending.tick <= tick));
        let events = due.map(|pending| Event::Do { seat, command: pending.command.clone() });
        TickEvents { events: events.collect(), sync: false }
    });
    inbox.ticks().cloned().chain(unknown).take(count).collect()
}

impl Prediction {
    pub fn new(confirmed: &Confirmed) -> Self {
        let (before, after) = (confirmed.before().clone(), confirmed.state().clone());
        Self { before, after, guesses: VecDeque::new(), refuted: false, foreseen: Vec::new() }
    }

    pub fn states(&self) -> (&DynSimulation, &DynSimulation) {
        (&self.before, &self.after)
    }

    pub fn tick(&self) -> Tick {
        self.after.tick()
    }

    pub fn foreseen(&self) -> &[Foreseen] {
        &self.foreseen
    }

    /// The confirmed state is about to run `tick`.
    pub fn confirm(&mut self, tick: &TickEvents) {
        self.refuted |= self.guesses.pop_front().as_ref() != Some(tick);
    }

    /// Makes the state that of `confirmed` after `guesses`. Work done on guesses that still stand
    /// is kept, so a quiet room costs one step a tick. Returns whether it rolled back.
    pub fn follow(
        &mut self,
        confirmed: &Confirmed,
        seat: Seat,
        guesses: Vec<TickEvents>,
    ) -> Result<bool, Invalid> {
        let standing = !self.refuted && guesses.iter().take(self.guesses.len()).eq(&self.guesses);
        // Being overtaken by the confirmed state takes nothing back.
        let rolled_back = !standing && self.tick() >= confirmed.state().tick();
        if !standing {
            *self = Self::new(confirmed);
        }
        self.foreseen.retain(|foreseen| foreseen.tick > confirmed.state().tick());
        let count = guesses.len();
        for (index, guess) in guesses.into_iter().enumerate().skip(self.guesses.len()) {
            if index + 1 == count {
                self.before = self.after.clone();
            }
            let own = self
                .after
                .advance(&guess)?
                .effects
                .into_iter()
                .filter(|(cause, _)| *cause == Some(seat));
            let (tick, commands) =
                (self.tick(), self.after.roster().get(seat).map_or(0, |player| player.commands));
            self.foreseen.extend(own.map(|(_, effect)| Foreseen { tick, commands, effect }));
            self.guesses.push_back(guess);
        }
        Ok(rolled_back)
    }
}
