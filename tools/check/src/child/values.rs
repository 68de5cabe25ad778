//! Faults that show in a value itself: floats, and commands that cannot travel.

use tickwire_replay::fields::{clip, float_path, quote};
use tickwire_sim::dynamic::DynSimulation;
use tickwire_sim::{Plain, Tick};

use super::Pad;
use crate::limits::{FLOAT_SEARCH_EVERY, MAX_LINE_CHARS};
use crate::{Fault, Finding, job::Note, subject::Command};

const FLOAT_CAUSE: &str = "floats can round differently on another platform or in another build. \
    Use integers or fixed point.";
const COMMAND_CAUSE: &str = "a command must be within MAX_COMMAND_BYTES, hold only integers up to \
    64 bits, strings, booleans, lists and maps with string keys, and deserialize as it serializes.";

pub struct Inspector<'a> {
    pad: &'a Pad,
    /// The kinds of value in which a fault was found. One finding of each is enough.
    faulty: Vec<&'static str>,
    /// The states since the last search for floats.
    unsearched: Vec<DynSimulation>,
}

impl<'a> Inspector<'a> {
    pub fn new(pad: &'a Pad) -> Self {
        Self { pad, faulty: Vec::new(), unsearched: Vec::new() }
    }

    /// Returns whether the settings are free of floats.
    pub fn settings(&mut self, samples: &[Vec<u8>]) -> bool {
        !samples.iter().any(|settings| self.has_float("settings", 0, settings))
    }

    pub fn start(&mut self, simulation: &DynSimulation) {
        self.has_float("assets", 0, &simulation.assets().unwrap_or_default());
        self.has_float("", 0, &saved(simulation));
    }

    pub fn state(&mut self, simulation: &DynSimulation, is_last: bool) {
        if self.faulty.contains(&"") {
            return;
        }
        if !is_last && !simulation.tick().is_multiple_of(FLOAT_SEARCH_EVERY) {
            return self.unsearched.push(simulation.clone());
        }
        let earlier = std::mem::take(&mut self.unsearched);
        if float_path("", &saved(simulation)).is_some() {
            let mut states = earlier.iter().chain([simulation]);
            states.any(|state| self.has_float("", state.tick(), &saved(state)));
        }
    }

    /// Those of `commands` that a client could send.
    pub fn commands(&mut self, tick: Tick, commands: Vec<Command>) -> Vec<Plain> {
        let mut sound = Vec::new();
        for Command { saved, sent } in commands {
            match sent {
                Ok(plain) => sound.push(plain),
                Err(_) if self.has_float("command", tick, &saved) => {}
                Err(reason) => {
                    let evidence = vec![quote(&saved), clip(reason, MAX_LINE_CHARS)];
                    let finding = Finding::new(Fault::Command, tick, COMMAND_CAUSE);
                    self.report("travel", Finding { evidence, ..finding });
                }
            }
        }
        sound
    }

    fn has_float(&mut self, root: &'static str, tick: Tick, saved: &[u8]) -> bool {
        let field = float_path(root, saved);
        let found = field.is_some();
        if found {
            self.report(root, Finding { field, ..Finding::new(Fault::Float, tick, FLOAT_CAUSE) });
        }
        found
    }

    fn report(&mut self, kind: &'static str, finding: Finding) {
        if !self.faulty.contains(&kind) {
            self.faulty.push(kind);
            self.pad.note(Note::Found(finding));
        }
    }
}

/// A state that cannot be saved is another trial's finding.
fn saved(simulation: &DynSimulation) -> Vec<u8> {
    simulation.save().map(|state| state.as_bytes().to_vec()).unwrap_or_default()
}
