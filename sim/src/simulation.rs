//! A game being run over a stream.

use std::sync::Arc;

use crate::decoder::Decoder;
use crate::{Game, Invalid, Plain, Roster, Seat, StateBytes, Step, Tick, TickEvents, settings};

/// A game at some tick, with its assets and players. Clones share the assets.
pub struct Simulation<G: Game> {
    game: G,
    assets: Arc<G::Assets>,
    tick: Tick,
    roster: Roster,
    pub(crate) rate: u16,
    decoder: Decoder<G>,
}

impl<G: Game> Clone for Simulation<G> {
    fn clone(&self) -> Self {
        let (game, assets, roster) = (self.game.clone(), self.assets.clone(), self.roster.clone());
        Self { game, assets, tick: self.tick, roster, rate: self.rate, decoder: Decoder::default() }
    }
}

/// What a tick gave besides the next state.
#[non_exhaustive]
pub struct Stepped<G: Game> {
    /// The effects that the game emitted.
    pub effects: Vec<G::Effect>,
    /// After a sync tick, the bytes that the state was reloaded from. Theirs is the tick's hash.
    pub(crate) synced: Option<StateBytes>,
    /// How many events the game never saw: commands that it lacks, or events for the wrong seat.
    pub skipped: usize,
    causes: Vec<(usize, Seat)>,
}

impl<G: Game> Stepped<G> {
    /// The effects, each with the seat that it was emitted for, if any.
    pub fn into_effects(self) -> impl Iterator<Item = (Option<Seat>, G::Effect)> {
        let mut causes = self.causes.into_iter().peekable();
        self.effects.into_iter().enumerate().map(move |(index, effect)| {
            (causes.next_if(|(at, _)| *at == index).map(|(_, seat)| seat), effect)
        })
    }
}

impl<G: Game> Simulation<G> {
    /// Tick 0 of a match. `settings` is a map; keys left out take their defaults.
    pub fn new(settings: &Plain, seed: u64) -> Result<Self, Invalid> {
        G::new(&settings::decode::<G>(settings)?, seed).map(Self::at_start)
    }

    /// The same on a map: see [`Game::from_map`].
    pub fn from_map(settings: &Plain, seed: u64, map: &[u8]) -> Result<Self, Invalid> {
        G::from_map(&settings::decode::<G>(settings)?, seed, map).map(Self::at_start)
    }

    fn at_start((game, assets): (G, G::Assets)) -> Self {
        let (roster, decoder) = Default::default();
        Self { game, assets: Arc::new(assets), tick: 0, roster, rate: G::RATE, decoder }
    }

    /// The same in a room whose rate is not the game's usual one.
    #[must_use]
    pub fn at_rate(self, rate: u16) -> Self {
        Self { rate, ..self }
    }

    /// Jumps to a saved state of the same match. On an error nothing changes.
    pub fn restore(
        &mut self,
        tick: Tick,
        state: &StateBytes,
        roster: Roster,
    ) -> Result<(), Invalid> {
        roster.fit(G::SEATS, G::NAME)?;
        state.check_shape()?;
        self.game = state.load::<G>(&self.assets)?;
        self.tick = tick;
        self.roster = roster;
        Ok(())
    }

    /// Runs the next tick. It fails only if a sync finds that the game cannot load its own state.
    pub fn advance(&mut self, tick: &TickEvents) -> Result<Stepped<G>, Invalid> {
        self.decoder.clear();
        self.roster.admit(&tick.events, G::SEATS).for_each(|event| self.decoder.push(event));
        self.tick += 1;
        let (events, mut effects) = (self.decoder.events(), Vec::new());
        let mut step = Step::<G>::new(self.tick, events, &self.assets, &mut effects)
            .in_room(self.roster.players(), self.rate);
        self.game.step(&mut step);
        let causes = step.causes;

        // Reloading resets whatever the game forgot to serialize, on every client alike.
        let synced = tick.sync.then(|| self.save()).transpose()?;
        if let Some(state) = &synced {
            self.game = state.load::<G>(&self.assets)?;
        }
        Ok(Stepped { effects, causes, synced, skipped: tick.offered() - events.len() })
    }

    /// Serializes the state.
    pub fn save(&self) -> Result<StateBytes, Invalid> {
        StateBytes::of(&self.game)
    }

    /// The state.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// The game's assets.
    pub fn assets(&self) -> &G::Assets {
        &self.assets
    }

    /// The tick of the state.
    pub fn tick(&self) -> Tick {
        self.tick
    }

    /// The players as of this tick.
    pub fn roster(&self) -> &Roster {
        &self.roster
    }
}
