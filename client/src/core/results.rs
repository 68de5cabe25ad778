//! A client's part in results: it tells the relay of each outcome, and answers for those of others.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_protocol::wire::ToRelay;
use tickwire_sim::{Plain, Tick};

use super::{Core, Phase};
use crate::Notice;

/// Far more than can be unsettled at once.
const KEPT_OUTCOMES: usize = 8;
const MAX_QUESTIONS: usize = 256;

#[derive(Default)]
pub struct Results {
    /// The latest ticks that have brought an outcome here.
    outcomes: BTreeMap<Tick, Plain>,
    /// The client has run the ticks after this one, and remembers what they brought.
    known_after: Tick,
    /// The ticks that the relay has asked about.
    questions: BTreeSet<Tick>,
    /// The tick of the room's latest result.
    settled: Tick,
}

impl Results {
    /// The ticks after `tick` are to run again, perhaps as other ticks.
    pub fn forget_after(&mut self, tick: Tick) {
        self.outcomes.retain(|own, _| *own <= tick);
    }

    /// The room has gone back to `tick`.
    pub fn change_branch(&mut self, tick: Tick) {
        self.forget_after(tick);
        self.settled = self.settled.min(tick);
    }

    pub fn start_from(&mut self, tick: Tick) {
        self.forget_after(tick);
        self.known_after = tick;
    }

    pub fn ask(&mut self, tick: Tick) {
        self.questions.extend((self.questions.len() < MAX_QUESTIONS).then_some(tick));
    }
}

impl Core {
    pub(super) fn claim_outcome(&mut self, tick: Tick, outcome: Plain) {
        self.transmit(&message(tick, Some(&outcome)));
        let Results { outcomes, known_after, .. } = &mut self.results;
        outcomes.insert(tick, outcome);
        if outcomes.len() > KEPT_OUTCOMES
            && let Some((forgotten, _)) = outcomes.pop_first()
        {
            *known_after = forgotten.max(*known_after);
        }
    }

    /// A relay may have died before it stored a result, even one that it had announced.
    pub(super) fn repeat_outcomes(&mut self) {
        for (tick, outcome) in self.results.outcomes.clone() {
            self.transmit(&message(tick, Some(&outcome)));
        }
    }

    pub(super) fn answer_for_outcomes(&mut self) {
        let has_state = self.room.as_ref().is_some_and(|it| !matches!(it.phase, Phase::Loading(_)));
        while let Some(&tick) = self.results.questions.first()
            && has_state
            && tick <= self.tick()
        {
            self.results.questions.remove(&tick);
            let own = self.results.outcomes.get(&tick);
            if own.is_some() || tick > self.results.known_after {
                self.transmit(&message(tick, own));
            }
        }
    }

    pub(super) fn report_result(&mut self, tick: Tick, outcome: Plain) {
        self.recording.iter_mut().for_each(|recording| recording.result(tick, &outcome));
        if tick > self.results.settled {
            self.results.settled = tick;
            self.notify(Notice::Result(tick, outcome));
        }
    }
}

fn message(tick: Tick, outcome: Option<&Plain>) -> ToRelay {
    ToRelay::Outcome(tick, outcome.map(|outcome| outcome.as_bytes().to_vec().into()))
}
