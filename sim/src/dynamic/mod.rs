//! Games whose type is not known at compile time.
//!
//! The engine reaches every game through a [`DynGame`] and its [`DynSimulation`]s. A [`Game`] gets
//! both from [`of`]. A game that is described at run time, such as one in another language,
//! implements [`DynGame`] and [`DynState`] instead.

mod effect;
mod forms;
mod gradual;
mod simulation;

use std::marker::PhantomData;
use std::sync::Arc;

use crate::{Event, Game, Invalid, Plain, Player, Seat, Simulation, StateBytes, Tick, settings};
pub use effect::{DynEffect, PlainEffect};
pub use gradual::{Hashing, Zipping};
pub use simulation::{DynSimulation, DynStepped};

/// What a game says of itself. The fields are the constants of [`Game`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// See [`Game::NAME`].
    pub name: String,
    /// See [`Game::RULES`].
    pub rules: u32,
    /// See [`Game::RATE`].
    pub rate: u16,
    /// See [`Game::SEATS`].
    pub seats: u8,
    /// See [`Game::GRACE_MS`].
    pub grace_ms: u32,
    /// See [`Game::PREDICT`].
    pub predict: bool,
    /// See [`Game::INPUT_DELAY`].
    pub input_delay: u8,
    /// See [`Game::SLACK_MS`].
    pub slack_ms: u8,
    /// See [`Game::HISTORY_TICKS`].
    pub history_ticks: u16,
    /// See [`Game::HAS_OWNER`].
    pub has_owner: bool,
    /// See [`Game::MAX_COMMAND_BYTES`].
    pub max_command_bytes: usize,
    /// See [`Game::CHAT`].
    pub chat: bool,
}

impl Description {
    /// A game with the defaults of [`Game`].
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            rules: 1,
            rate: 30,
            seats: 8,
            grace_ms: 5_000,
            predict: true,
            input_delay: 0,
            slack_ms: 0,
            history_ticks: 0,
            has_owner: false,
            max_command_bytes: 1 << 10,
            chat: true,
        }
    }
}

/// A game, which starts matches.
pub trait DynGame: Send + Sync + 'static {
    /// Its name and its constants, which must never change.
    fn describe(&self) -> &Description;

    /// Completes `given`, a map, with the game's defaults, and drops the keys that the game lacks.
    /// By default it has no settings.
    fn full_settings(&self, _given: &Plain) -> Result<Plain, Invalid> {
        Ok(Plain::default())
    }

    /// Makes tick 0 of a match, or says what is wrong with the settings, which may lack some keys.
    fn create(&self, settings: &Plain, seed: u64) -> Result<DynSimulation, Invalid>;

    /// The same on a map: see [`Game::from_map`]. By default it takes none.
    fn create_from_map(
        &self,
        _settings: &Plain,
        _seed: u64,
        _map: &[u8],
    ) -> Result<DynSimulation, Invalid> {
        Err(Invalid::new(format_args!("{} takes no map", self.describe().name)))
    }
}

/// The state of a game that has no [`Game`] impl. A clone must share nothing that a step changes.
pub trait DynState: Clone + 'static {
    /// Advances the state by one tick.
    fn step(&mut self, step: &mut DynStep) -> Result<(), Invalid>;

    /// The state as MessagePack, with its fields named. Equal states must give equal bytes.
    fn save(&self) -> Result<StateBytes, Invalid>;

    /// Replaces the state by one that another client has saved, or forged. On an error nothing
    /// may change.
    fn load(&mut self, state: &StateBytes) -> Result<(), Invalid>;

    /// See [`Game::outcome`].
    fn outcome(&self) -> Option<Plain> {
        None
    }

    /// The MessagePack of what never changes during a match. By default that is nil.
    fn assets(&self) -> Result<Vec<u8>, Invalid> {
        rmp_serde::to_vec(&()).map_err(Invalid::new)
    }
}

/// What [`DynState::step`] has to work with. It is like a [`Step`](crate::Step).
pub struct DynStep<'a> {
    /// The tick that this step produces. The first is 1.
    pub tick: Tick,
    /// What happened in this tick, in the relay's order. A command can be any plain value.
    pub events: &'a [&'a Event<Plain>],
    /// See [`Step::players`](crate::Step::players). In a game with an owner, that is the first.
    pub players: &'a [Player],
    /// See [`Step::rate`](crate::Step::rate).
    pub rate: u16,
    effects: Vec<(Option<Seat>, DynEffect)>,
}

impl DynStep<'_> {
    /// Hands the view an effect. With a seat, it is [of that player's own doing](crate::Step::emit_for).
    pub fn emit(&mut self, seat: Option<Seat>, effect: impl Clone + PartialEq + 'static) {
        self.effects.push((seat, DynEffect::new(effect)));
    }
}

/// `G`, with its type erased.
pub fn of<G: Game>() -> Arc<dyn DynGame> {
    let description = Description {
        name: G::NAME.into(),
        rules: G::RULES,
        rate: G::RATE,
        seats: G::SEATS,
        grace_ms: G::GRACE_MS,
        predict: G::PREDICT,
        input_delay: G::INPUT_DELAY,
        slack_ms: G::SLACK_MS,
        history_ticks: G::HISTORY_TICKS,
        has_owner: G::HAS_OWNER,
        max_command_bytes: G::MAX_COMMAND_BYTES,
        chat: G::CHAT,
    };
    Arc::new(Typed::<G>(description, PhantomData))
}

struct Typed<G>(Description, PhantomData<fn() -> G>);

impl<G: Game> DynGame for Typed<G> {
    fn describe(&self) -> &Description {
        &self.0
    }

    fn full_settings(&self, given: &Plain) -> Result<Plain, Invalid> {
        settings::complete::<G>(given)
    }

    fn create(&self, settings: &Plain, seed: u64) -> Result<DynSimulation, Invalid> {
        Simulation::<G>::new(settings, seed).map(DynSimulation::from)
    }

    fn create_from_map(
        &self,
        settings: &Plain,
        seed: u64,
        map: &[u8],
    ) -> Result<DynSimulation, Invalid> {
        Simulation::<G>::from_map(settings, seed, map).map(DynSimulation::from)
    }
}
