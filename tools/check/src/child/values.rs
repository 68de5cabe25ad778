//! Faults that show in a value itself: floats, and commands that cannot travel.

use serde::Serialize;
use tickwire_protocol::wire::limits::MAX_COMMAND_BYTES;
use tickwire_replay::fields::{clip, float_path, quote};
use tickwire_sim::{Game, Plain, Rng, Simulation, Tick};

use super::Pad;
use crate::limits::{FLOAT_SEARCH_EVERY, MAX_LINE_CHARS};
use crate::{Fault, Finding, job::Note, random::Generator};

/// Enough to fill in the options and lists that the default settings leave empty.
const RANDOM_SETTINGS: usize = 50;

const FLOAT_CAUSE: &str = "floats can round differently on another platform or in another build. \
    Use integers or fixed point.";
const COMMAND_CAUSE: &str = "a command must be at most 1 KiB of integers up to 64 bits, strings, \
    booleans, lists and maps with string keys, and must deserialize as it serializes.";

pub struct Inspector<'a, G: Game> {
    pad: &'a Pad,
    /// The kinds of value in which a fault was found. One finding of each is enough.
    faulty: Vec<&'static str>,
    /// The states since the last search for floats.
    unsearched: Vec<Simulation<G>>,
}

impl<'a, G: Game> Inspector<'a, G> {
    pub fn new(pad: &'a Pad) -> Self {
        Self { pad, faulty: Vec::new(), unsearched: Vec::new() }
    }

    /// Returns whether the settings are free of floats.
    pub fn settings(&mut self, rng: &mut Rng) -> bool {
        let mut generator = Generator::default();
        let made_up = std::iter::from_fn(|| generator.value(rng, |_| true)).take(RANDOM_SETTINGS);
        let mut settings = [G::Settings::default()].into_iter().chain(made_up);
        !settings.any(|settings| self.has_float("settings", 0, &settings))
    }

    pub fn start(&mut self, simulation: &Simulation<G>) {
        self.has_float("assets", 0, simulation.assets());
        self.has_float("", 0, simulation.game());
    }

    pub fn state(&mut self, simulation: &Simulation<G>, is_last: bool) {
        if self.faulty.contains(&"") {
            return;
        }
        if !is_last && !simulation.tick().is_multiple_of(FLOAT_SEARCH_EVERY) {
            return self.unsearched.push(simulation.clone());
        }
        let earlier = std::mem::take(&mut self.unsearched);
        if float_path("", simulation.game()).is_some() {
            let mut states = earlier.iter().chain([simulation]);
            states.any(|state| self.has_float("", state.tick(), state.game()));
        }
    }

    /// Those of `commands` that a client could send.
    pub fn commands(&mut self, tick: Tick, commands: &[G::Command]) -> Vec<Plain> {
        let mut sent = Vec::new();
        for command in commands {
            match travel::<G>(command) {
                Ok(plain) => sent.push(plain),
                Err(_) if self.has_float("command", tick, command) => {}
                Err(reason) => {
                    let evidence = vec![quote(command), clip(reason, MAX_LINE_CHARS)];
                    let finding = Finding::new(Fault::Command, tick, COMMAND_CAUSE);
                    self.report("travel", Finding { evidence, ..finding });
                }
            }
        }
        sent
    }

    fn has_float(&mut self, root: &'static str, tick: Tick, value: &impl Serialize) -> bool {
        let field = float_path(root, value);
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

fn travel<G: Game>(command: &G::Command) -> Result<Plain, String> {
    let plain = Plain::encode(command).map_err(|why| format!("It is no plain value: {why}"))?;
    let size = plain.as_bytes().len();
    if size > MAX_COMMAND_BYTES {
        return Err(format!("It has {size} bytes."));
    }
    plain.decode::<G::Command>().map_err(|why| format!("It does not deserialize: {why}"))?;
    Ok(plain)
}
