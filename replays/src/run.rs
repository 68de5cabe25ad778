//! A simulation whose game is known only at run time, since each part of a log names its own.

use std::any::Any;

#[cfg(not(target_family = "wasm"))]
use serde_content::{Serializer, Value};
use tickwire_protocol::{Checkpoint, Header};
use tickwire_sim::{Game, Invalid, Roster, Simulation, StateBytes, StateHash, Tick, TickEvents};

use crate::Error;
#[cfg(not(target_family = "wasm"))]
use crate::fields::Fields;

pub trait Run: Any {
    fn tick(&self) -> Tick;
    fn roster(&self) -> &Roster;
    /// Runs the next tick, and returns how many of its events the game never saw.
    fn advance(&mut self, events: &TickEvents) -> Result<usize, Error>;
    /// Loads a recorded state. On an error nothing changes.
    fn restore(&mut self, checkpoint: &Checkpoint) -> Result<(), Invalid>;
    /// Loads a state in place of this tick's. On an error nothing changes.
    fn load(&mut self, state: &StateBytes) -> Result<(), Invalid>;
    /// How two states of this game differ.
    #[cfg(not(target_family = "wasm"))]
    fn compare(&self, states: [&StateBytes; 2]) -> Fields;
    fn hash(&mut self) -> Result<StateHash, Error>;
    fn save(&self) -> Result<StateBytes, Error>;
    fn assets_hash(&self) -> Result<StateHash, Invalid>;
    /// The state in its human-readable form.
    #[cfg(not(target_family = "wasm"))]
    fn tree(&self) -> Result<Value<'static>, Error>;
    fn fork(&self) -> Box<dyn Run>;
}

impl dyn Run {
    /// Whether `header` names other assets than the game has made here.
    pub fn has_other_assets(&self, header: &Header) -> bool {
        header.assets.is_some_and(|recorded| self.assets_hash().is_ok_and(|own| own != recorded))
    }
}

pub struct Running<G: Game> {
    pub simulation: Simulation<G>,
    /// What the latest step emitted.
    pub effects: Vec<G::Effect>,
    /// The tick's hash, once known. After a sync or a restore it is that of the bytes loaded,
    /// which saving again need not give.
    hash: Option<StateHash>,
}

pub fn start<G: Game>(header: &Header) -> Result<Box<dyn Run>, Invalid> {
    let simulation = Simulation::<G>::new(&header.settings, header.seed)?;
    Ok(Box::new(Running { simulation, effects: Vec::new(), hash: None }))
}

impl<G: Game> Running<G> {
    fn failed(&self, cause: Invalid) -> Error {
        Error::Game { tick: self.tick(), cause }
    }
}

impl<G: Game> Run for Running<G> {
    fn tick(&self) -> Tick {
        self.simulation.tick()
    }

    fn roster(&self) -> &Roster {
        self.simulation.roster()
    }

    fn advance(&mut self, events: &TickEvents) -> Result<usize, Error> {
        let stepped = self.simulation.advance(events).map_err(|cause| self.failed(cause))?;
        self.effects = stepped.effects;
        self.hash = stepped.synced.map(|state| state.hash());
        Ok(stepped.skipped)
    }

    fn restore(&mut self, checkpoint: &Checkpoint) -> Result<(), Invalid> {
        let state = checkpoint.snapshot.open(checkpoint.hash)?;
        let jumps = checkpoint.tick != self.tick();
        self.simulation.restore(checkpoint.tick, &state, checkpoint.roster.clone())?;
        if jumps {
            self.effects.clear();
        }
        self.hash = Some(checkpoint.hash);
        Ok(())
    }

    fn load(&mut self, state: &StateBytes) -> Result<(), Invalid> {
        self.simulation.restore(self.tick(), state, self.roster().clone())?;
        self.hash = Some(state.hash());
        Ok(())
    }

    #[cfg(not(target_family = "wasm"))]
    fn compare(&self, states: [&StateBytes; 2]) -> Fields {
        Fields::of_states::<G>(states.map(StateBytes::as_bytes))
    }

    fn hash(&mut self) -> Result<StateHash, Error> {
        let hash = match self.hash {
            Some(hash) => hash,
            None => self.save()?.hash(),
        };
        Ok(*self.hash.insert(hash))
    }

    fn save(&self) -> Result<StateBytes, Error> {
        self.simulation.save().map_err(|cause| self.failed(cause))
    }

    fn assets_hash(&self) -> Result<StateHash, Invalid> {
        self.simulation.assets_hash()
    }

    #[cfg(not(target_family = "wasm"))]
    fn tree(&self) -> Result<Value<'static>, Error> {
        Serializer::new().human_readable().serialize(self.simulation.game()).map_err(|error| {
            self.failed(Invalid::new(format_args!("the state cannot be printed: {error}")))
        })
    }

    fn fork(&self) -> Box<dyn Run> {
        let (simulation, effects) = (self.simulation.clone(), self.effects.clone());
        Box::new(Self { simulation, effects, hash: self.hash })
    }
}
