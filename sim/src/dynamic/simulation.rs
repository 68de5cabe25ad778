//! A match of any game.

use std::any::Any;

use super::{Description, DynEffect, DynState, DynStep};
use crate::{
    Game, Invalid, Plain, Roster, Seat, Simulation, StateBytes, StateHash, Tick, TickEvents,
};

/// A [`Simulation`] with its type erased, or the same around a [`DynState`].
pub struct DynSimulation(Box<dyn Erased>);

/// What a tick gave besides the next state.
#[non_exhaustive]
pub struct DynStepped {
    /// The effects, each with the seat that it was emitted for, if any.
    pub effects: Vec<(Option<Seat>, DynEffect)>,
    /// After a sync tick, the bytes that the state was reloaded from. Theirs is the tick's hash.
    pub synced: Option<StateBytes>,
    /// How many events the game never saw.
    pub skipped: usize,
}

trait Erased: Any {
    fn fork(&self) -> DynSimulation;
    fn place(&self) -> (Tick, &Roster);
    fn set_rate(&mut self, rate: u16);
    fn advance(&mut self, tick: &TickEvents) -> Result<DynStepped, Invalid>;
    fn restore(&mut self, tick: Tick, state: &StateBytes, roster: Roster) -> Result<(), Invalid>;
    fn save(&self) -> Result<StateBytes, Invalid>;
    fn outcome(&self) -> Option<Plain>;
    fn assets(&self) -> Result<Vec<u8>, Invalid>;

    fn assets_hash(&self) -> Result<StateHash, Invalid> {
        Ok(StateHash::of(&self.assets()?))
    }
}

impl DynSimulation {
    /// Tick 0 of a match of `game`, which is in `state`.
    pub fn new(game: &Description, state: impl DynState) -> Self {
        let Description { seats, rate, .. } = *game;
        Self(Box::new(Described { state, seats, rate, tick: 0, roster: Roster::default() }))
    }

    /// The same in a room whose rate is not the game's usual one.
    #[must_use]
    pub fn at_rate(mut self, rate: u16) -> Self {
        self.0.set_rate(rate);
        self
    }

    /// The same with its type, if it is a match of `G`.
    pub fn typed<G: Game>(&self) -> Option<&Simulation<G>> {
        (&*self.0 as &dyn Any).downcast_ref()
    }

    /// The state, if it was [made](Self::new) with an `S`.
    pub fn state<S: DynState>(&self) -> Option<&S> {
        (&*self.0 as &dyn Any).downcast_ref().map(|own: &Described<S>| &own.state)
    }

    /// The tick of the state.
    pub fn tick(&self) -> Tick {
        self.0.place().0
    }

    /// The players as of this tick.
    pub fn roster(&self) -> &Roster {
        self.0.place().1
    }

    /// Runs the next tick.
    pub fn advance(&mut self, tick: &TickEvents) -> Result<DynStepped, Invalid> {
        self.0.advance(tick)
    }

    /// Jumps to a saved state of the same match. On an error nothing changes.
    pub fn restore(
        &mut self,
        tick: Tick,
        state: &StateBytes,
        roster: Roster,
    ) -> Result<(), Invalid> {
        self.0.restore(tick, state, roster)
    }

    /// Serializes the state.
    pub fn save(&self) -> Result<StateBytes, Invalid> {
        self.0.save()
    }

    /// See [`Game::outcome`].
    pub fn outcome(&self) -> Option<Plain> {
        self.0.outcome()
    }

    /// The assets as MessagePack, with their fields named.
    pub fn assets(&self) -> Result<Vec<u8>, Invalid> {
        self.0.assets()
    }

    /// The hash by which clients tell that their assets are the same.
    pub fn assets_hash(&self) -> Result<StateHash, Invalid> {
        self.0.assets_hash()
    }
}

impl Clone for DynSimulation {
    fn clone(&self) -> Self {
        self.0.fork()
    }
}

impl<G: Game> From<Simulation<G>> for DynSimulation {
    fn from(simulation: Simulation<G>) -> Self {
        Self(Box::new(simulation))
    }
}

impl<G: Game> Erased for Simulation<G> {
    fn fork(&self) -> DynSimulation {
        self.clone().into()
    }

    fn place(&self) -> (Tick, &Roster) {
        (self.tick(), self.roster())
    }

    fn set_rate(&mut self, rate: u16) {
        self.rate = rate;
    }

    fn advance(&mut self, tick: &TickEvents) -> Result<DynStepped, Invalid> {
        let mut stepped = self.advance(tick)?;
        let (synced, skipped) = (stepped.synced.take(), stepped.skipped);
        let effects = stepped.into_effects().map(|(seat, effect)| (seat, DynEffect::new(effect)));
        Ok(DynStepped { effects: effects.collect(), synced, skipped })
    }

    fn restore(&mut self, tick: Tick, state: &StateBytes, roster: Roster) -> Result<(), Invalid> {
        self.restore(tick, state, roster)
    }

    fn save(&self) -> Result<StateBytes, Invalid> {
        self.save()
    }

    fn outcome(&self) -> Option<Plain> {
        self.game().outcome()
    }

    fn assets(&self) -> Result<Vec<u8>, Invalid> {
        rmp_serde::to_vec_named(self.assets()).map_err(Invalid::new)
    }

    /// Logs hold the hash of the form without the fields' names.
    fn assets_hash(&self) -> Result<StateHash, Invalid> {
        let bytes = rmp_serde::to_vec(self.assets())
            .map_err(|error| Invalid::new(format_args!("the assets cannot be hashed: {error}")))?;
        Ok(StateHash::of(&bytes))
    }
}

#[derive(Clone)]
struct Described<S> {
    state: S,
    seats: u8,
    rate: u16,
    tick: Tick,
    roster: Roster,
}

impl<S: DynState> Erased for Described<S> {
    fn fork(&self) -> DynSimulation {
        DynSimulation(Box::new(self.clone()))
    }

    fn place(&self) -> (Tick, &Roster) {
        (self.tick, &self.roster)
    }

    fn set_rate(&mut self, rate: u16) {
        self.rate = rate;
    }

    fn advance(&mut self, tick: &TickEvents) -> Result<DynStepped, Invalid> {
        let events = Vec::from_iter(self.roster.admit(&tick.events, self.seats));
        self.tick += 1;
        let (players, rate) = (self.roster.players(), self.rate);
        let mut step =
            DynStep { tick: self.tick, events: &events, players, rate, effects: Vec::new() };
        self.state.step(&mut step)?;
        let synced = tick.sync.then(|| self.save()).transpose()?;
        synced.iter().try_for_each(|state| self.state.load(state))?;
        Ok(DynStepped { effects: step.effects, synced, skipped: tick.offered() - events.len() })
    }

    fn restore(&mut self, tick: Tick, state: &StateBytes, roster: Roster) -> Result<(), Invalid> {
        roster.fit(self.seats, "the game")?;
        state.check_shape()?;
        self.state.load(state)?;
        (self.tick, self.roster) = (tick, roster);
        Ok(())
    }

    fn save(&self) -> Result<StateBytes, Invalid> {
        self.state.save()
    }

    fn outcome(&self) -> Option<Plain> {
        self.state.outcome()
    }

    fn assets(&self) -> Result<Vec<u8>, Invalid> {
        self.state.assets()
    }
}
