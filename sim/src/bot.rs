//! Computer players.

use std::collections::VecDeque;

use crate::{Game, Plain, Rng, Seat, Simulation, Tick};

/// A command that has not run after this long was refused. It is 2 s at 30 ticks a second.
const PATIENCE_TICKS: Tick = 60;

/// A computer player. It sees the state and sends commands as a person does, so it is no part
/// of the simulation and need not be deterministic.
pub trait Bot<G: Game>: Default + 'static {
    /// Runs when the state has advanced, while the bot has a seat.
    ///
    /// A command takes a tick or more to show in the state: see [`Think::lag_ticks`].
    fn think(&mut self, game: &G, think: &mut Think<G>);
}

/// What [`Bot::think`] has to work with.
pub struct Think<'a, G: Game> {
    simulation: &'a Simulation<G>,
    seat: Seat,
    rng: &'a mut Rng,
    lag: &'a Lag,
    commands: Vec<G::Command>,
    /// The last command that was sent by `hold`.
    held: Option<Plain>,
}

impl<'a, G: Game> Think<'a, G> {
    /// Lets `bot` think once for `seat`, and returns the commands that it sent. They are taken to
    /// run in the next tick; where they may be later, use an [`Autopilot`].
    pub fn run(
        bot: &mut impl Bot<G>,
        simulation: &'a Simulation<G>,
        seat: Seat,
        rng: &'a mut Rng,
    ) -> Vec<G::Command> {
        Lag::default().think(bot, simulation, seat, rng).0
    }

    /// The bot's own seat.
    pub fn seat(&self) -> Seat {
        self.seat
    }

    /// The tick of the state that the bot sees.
    pub fn tick(&self) -> Tick {
        self.simulation.tick()
    }

    /// How many ticks a command has lately taken to show in the state. It is at least 1.
    pub fn lag_ticks(&self) -> Tick {
        // The lesser of two, so that one slow command does not mislead the next.
        self.lag.latest_ticks[0].min(self.lag.latest_ticks[1]).max(1)
    }

    /// The commands of earlier thoughts that have not yet run, oldest first, each with the tick at
    /// which it is due. One that is overdue has a tick that has passed.
    pub fn in_flight(&self) -> impl Iterator<Item = (Tick, G::Command)> + use<'a, G> {
        let lag_ticks = self.lag_ticks();
        let sent = self.lag.in_flight.iter();
        sent.filter_map(move |(sent_at, it)| Some((sent_at + lag_ticks, it.decode().ok()?)))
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

    /// Sends a command that says what the bot holds down, unless that is unchanged.
    pub fn hold(&mut self, command: G::Command) {
        let plain = Plain::encode(&command).ok();
        if plain.is_none() || plain != self.held {
            self.held = plain;
            self.send(command);
        }
    }
}

/// Runs a bot whose commands cross a network, and keeps track of them for it.
#[derive(Debug, Default)]
pub struct Autopilot<B> {
    bot: B,
    lag: Lag,
}

impl<B> Autopilot<B> {
    /// One for a bot that is not its type's default.
    pub fn new(bot: B) -> Self {
        Self { bot, lag: Lag::default() }
    }

    /// Lets the bot think once for `seat`, and returns the commands to send.
    pub fn think<G: Game>(
        &mut self,
        simulation: &Simulation<G>,
        seat: Seat,
        rng: &mut Rng,
    ) -> Vec<G::Command>
    where
        B: Bot<G>,
    {
        let now = simulation.tick();
        self.lag.observe(simulation.roster().get(seat).map_or(0, |player| player.commands), now);
        let (commands, held) = self.lag.think(&mut self.bot, simulation, seat, rng);
        self.lag.held = held;
        let sent = commands.iter().filter_map(|command| Plain::encode(command).ok());
        self.lag.in_flight.extend(sent.map(|command| (now, command)));
        commands
    }
}

#[derive(Debug, Default)]
struct Lag {
    /// Each with the tick that was showing when it was sent.
    in_flight: VecDeque<(Tick, Plain)>,
    /// How many of the seat's commands had run at the last thought.
    ran: u64,
    /// How long the last two sendings took to show.
    latest_ticks: [Tick; 2],
    held: Option<Plain>,
}

impl Lag {
    /// A seat's commands run in order, so their count says which have.
    fn observe(&mut self, ran: u64, now: Tick) {
        // A count that falls is that of a new seat, to which nothing is on its way.
        let Some(landed) = ran.checked_sub(std::mem::replace(&mut self.ran, ran)) else {
            self.held = None;
            return self.in_flight.clear();
        };
        if let Some((sent_at, _)) = (0..landed).map_while(|_| self.in_flight.pop_front()).last() {
            self.latest_ticks = [self.latest_ticks[1], now.saturating_sub(sent_at)];
            self.latest_ticks[1] = self.latest_ticks[1].min(PATIENCE_TICKS);
        }
        self.in_flight.retain(|(sent_at, _)| now.abs_diff(*sent_at) <= PATIENCE_TICKS);
    }

    fn think<G: Game>(
        &self,
        bot: &mut impl Bot<G>,
        simulation: &Simulation<G>,
        seat: Seat,
        rng: &mut Rng,
    ) -> (Vec<G::Command>, Option<Plain>) {
        let (commands, held) = (Vec::new(), self.held.clone());
        let mut think = Think { simulation, seat, rng, lag: self, commands, held };
        bot.think(simulation.game(), &mut think);
        (think.commands, think.held)
    }
}
