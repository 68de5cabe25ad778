//! Computer players.

use crate::{Game, Rng, Seat, Simulation, Tick};

/// A computer player. It sees the state and sends commands as a person does, so it is no part
/// of the simulation and need not be deterministic.
pub trait Bot<G: Game>: Default + 'static {
    /// Runs when the state has advanced, while the bot has a seat.
    ///
    /// A command takes a tick or more to show in the state.
    fn think(&mut self, game: &G, think: &mut Think<G>);
}

/// What [`Bot::think`] has to work with.
pub struct Think<'a, G: Game> {
    simulation: &'a Simulation<G>,
    seat: Seat,
    rng: &'a mut Rng,
    commands: Vec<G::Command>,
}

impl<'a, G: Game> Think<'a, G> {
    /// Lets `bot` think once for `seat`, and returns the commands that it sent.
    pub fn run(
        bot: &mut impl Bot<G>,
        simulation: &'a Simulation<G>,
        seat: Seat,
        rng: &'a mut Rng,
    ) -> Vec<G::Command> {
        let mut think = Self { simulation, seat, rng, commands: Vec::new() };
        bot.think(simulation.game(), &mut think);
        think.commands
    }

    /// The bot's own seat.
    pub fn seat(&self) -> Seat {
        self.seat
    }

    /// The tick of the state that the bot sees.
    pub fn tick(&self) -> Tick {
        self.simulation.tick()
    }

    /// The game's assets.
    pub fn assets(&self) -> &'a G::Assets {
        self.simulation.assets()
    }

    /// Random numbers of the bot's own.
    pub fn rng(&mut self) -> &mut Rng {
        self.rng
    }

    /// Sends a command.
    pub fn send(&mut self, command: G::Command) {
        self.commands.push(command);
    }
}
