//! A part of a log being simulated.

use std::any::Any;
use std::cell::OnceCell;

use serde_content::Value;
use tickwire_protocol::{Checkpoint, Header, unwind};
use tickwire_sim::dynamic::{DynEffect, DynSimulation};
use tickwire_sim::{Invalid, Plain, Roster, StateBytes, StateHash, Tick, TickEvents};

use crate::Error;
use crate::fields::{Fields, Printer};

pub struct Run {
    pub simulation: DynSimulation,
    /// What the latest step emitted.
    pub effects: Vec<DynEffect>,
    /// The same as a `Vec` of the game's own type, once a timeline has been asked for that.
    pub typed_effects: OnceCell<Box<dyn Any>>,
    /// The tick's hash, once known. After a sync or a restore it is that of the bytes loaded,
    /// which saving again need not give.
    hash: Option<StateHash>,
    printer: Printer,
}

impl Run {
    pub fn new(simulation: DynSimulation, printer: Printer) -> Self {
        Self {
            simulation,
            effects: Vec::new(),
            typed_effects: OnceCell::new(),
            hash: None,
            printer,
        }
    }

    pub fn fork(&self) -> Self {
        let fresh = Self::new(self.simulation.clone(), self.printer);
        Self { effects: self.effects.clone(), hash: self.hash, ..fresh }
    }

    pub fn tick(&self) -> Tick {
        self.simulation.tick()
    }

    pub fn roster(&self) -> &Roster {
        self.simulation.roster()
    }

    /// Runs the next tick, and returns how many of its events the game never saw.
    pub fn advance(&mut self, events: &TickEvents) -> Result<usize, Error> {
        let tick = self.tick() + 1;
        let stepped = unwind::catch(|| self.simulation.advance(events))
            .map_err(|message| Error::Crash { tick, message })?
            .map_err(|cause| self.failed(cause))?;
        self.effects.clear();
        self.effects.extend(stepped.effects.into_iter().map(|(_, effect)| effect));
        self.hash = stepped.synced.map(|state| state.hash());
        Ok(stepped.skipped)
    }

    /// Loads a recorded state. On an error nothing changes.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<(), Invalid> {
        let state = checkpoint.snapshot.open(checkpoint.hash)?;
        let jumps = checkpoint.tick != self.tick();
        self.simulation.restore(checkpoint.tick, &state, checkpoint.roster.clone())?;
        if jumps {
            self.effects.clear();
        }
        self.hash = Some(checkpoint.hash);
        Ok(())
    }

    /// Loads a state in place of this tick's. On an error nothing changes.
    pub fn load(&mut self, state: &StateBytes) -> Result<(), Invalid> {
        self.simulation.restore(self.tick(), state, self.roster().clone())?;
        self.hash = Some(state.hash());
        Ok(())
    }

    /// How two states of this game differ.
    pub fn compare(&self, states: [&StateBytes; 2]) -> Fields {
        (self.printer.compare)(states.map(StateBytes::as_bytes))
    }

    pub fn hash(&mut self) -> Result<StateHash, Error> {
        let hash = match self.hash {
            Some(hash) => hash,
            None => self.save()?.hash(),
        };
        Ok(*self.hash.insert(hash))
    }

    pub fn outcome(&self) -> Result<Option<Plain>, Error> {
        let tick = self.tick();
        unwind::catch(|| self.simulation.outcome())
            .map_err(|message| Error::Crash { tick, message })
    }

    pub fn save(&self) -> Result<StateBytes, Error> {
        self.simulation.save().map_err(|cause| self.failed(cause))
    }

    /// Whether `header` names other assets than the game has made here.
    pub fn has_other_assets(&self, header: &Header) -> bool {
        let own = || self.simulation.assets_hash();
        header.assets.is_some_and(|recorded| own().is_ok_and(|own| own != recorded))
    }

    /// The state in its human-readable form.
    pub fn tree(&self) -> Result<Value<'static>, Error> {
        (self.printer.tree)(&self.simulation).map_err(|error| {
            self.failed(Invalid::new(format_args!("the state cannot be printed: {error}")))
        })
    }

    fn failed(&self, cause: Invalid) -> Error {
        Error::Game { tick: self.tick(), cause }
    }
}
