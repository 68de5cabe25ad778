//! Ways to set a match up and run it.

use serde_json::{Value, json};
use tickwire_games::snake::{Command, Direction, Effect, Settings, Snake, SnakeBot};
use tickwire_sim::{
    Autopilot, Event, Game, Invalid, LeaveReason, Plain, PlayerId, Rng, Roster, Seat, Simulation,
    StateBytes, Step, Tick, TickEvents,
};

/// The smallest field, the default one and the largest.
pub const SIZES: [(i64, i64); 3] = [(3, 3), (60, 40), (255, 255)];

pub fn simulation((width, height): (i64, i64), seed: u64) -> Simulation<Snake> {
    Simulation::new(&Plain::encode(&Settings { width, height }).unwrap(), seed).unwrap()
}

/// Completes a readable state with whatever a test does not care about.
pub fn completed(mut state: Value) -> Value {
    let fill = |value: &mut Value, defaults: Value| {
        for (key, default) in defaults.as_object().unwrap() {
            value.as_object_mut().unwrap().entry(key).or_insert(default.clone());
        }
    };
    let rng = Rng::new(1);
    fill(&mut state, json!({"width": 10, "height": 10, "apples": [], "snakes": [], "rng": rng}));
    for (place, snake) in state["snakes"].as_array_mut().unwrap().iter_mut().enumerate() {
        fill(snake, json!({"seat": place, "name": "ada", "colour": place, "heading": "Right"}));
        fill(snake, json!({"away": false, "blocked": false, "queue": []}));
    }
    state
}

pub fn game(state: Value) -> Snake {
    serde_json::from_value(completed(state)).unwrap()
}

pub fn readable(game: &Snake) -> Value {
    serde_json::to_value(game).unwrap()
}

pub fn save(game: &Snake) -> StateBytes {
    StateBytes::of(game).unwrap()
}

/// Loads a state as a newcomer does.
pub fn load(state: &StateBytes) -> Result<Snake, Invalid> {
    let mut newcomer = simulation((3, 3), 0);
    newcomer.restore(0, state, Roster::default())?;
    Ok(newcomer.game().clone())
}

pub fn step(game: &mut Snake, tick: Tick, events: &[Event<Command>]) -> Vec<Effect> {
    let mut effects = Vec::new();
    game.step(&mut Step::new(tick, events, &(), &mut effects));
    effects
}

pub fn join<C>(seat: u8) -> Event<C> {
    let name = format!("bot-{seat}").parse().unwrap();
    Event::Join { seat: Seat(seat), name, id: PlayerId::of(&[seat]) }
}

pub fn leave(seat: u8) -> Event<Command> {
    Event::Leave { seat: Seat(seat), reason: LeaveReason::Quit }
}

pub fn turn(seat: u8, direction: Direction) -> Event<Command> {
    Event::Do { seat: Seat(seat), command: Command::Turn(direction) }
}

/// A tick of players who join, steer, drop out and leave at random. The room fills for 300 ticks
/// and drains for 100, over and over.
pub fn random_events(game: &Snake, tick: Tick, rng: &mut Rng) -> Vec<Event<Command>> {
    let (join_odds, leave_odds) = if tick % 400 < 300 { (100, 1) } else { (0, 100) };
    let mut events = Vec::new();
    for seat in 0..Snake::SEATS {
        let Some(snake) = game.snake(Seat(seat)) else {
            events.extend(rng.chance(join_odds, 1_000).then(|| join(seat)));
            continue;
        };
        while rng.chance(3, 10) {
            events.push(turn(seat, *rng.pick(&Direction::ALL).unwrap()));
        }
        if rng.chance(1, 50) {
            let seat = Seat(seat);
            events.push(if snake.is_away() { Event::Back { seat } } else { Event::Away { seat } });
        }
        events.extend(rng.chance(leave_odds, 1_000).then(|| leave(seat)));
    }
    events
}

/// Bots that play one match, each of whose commands lands some ticks late.
pub struct BotMatch {
    pub simulation: Simulation<Snake>,
    pub commands: u64,
    bots: Vec<Autopilot<SnakeBot>>,
    rng: Rng,
    /// Events by the tick that they land on.
    pending: Vec<(Tick, Event<Plain>)>,
}

impl BotMatch {
    pub fn new(size: (i64, i64), bots: u8) -> Self {
        Self {
            simulation: simulation(size, 7),
            commands: 0,
            bots: (0..bots).map(|_| Autopilot::default()).collect(),
            rng: Rng::new(8),
            pending: (0..bots).map(|seat| (1, join(seat))).collect(),
        }
    }

    /// Runs a tick and lets the bots think. A lateness of 0 lands a command on the next tick.
    pub fn advance(&mut self, lateness_ticks: impl Fn(&mut Rng) -> Tick) -> Vec<Effect> {
        let tick = self.simulation.tick() + 1;
        let due = self.pending.extract_if(.., |(lands, _)| *lands <= tick);
        let events = TickEvents { events: due.map(|(_, event)| event).collect(), sync: false };
        let effects = self.simulation.advance(&events).unwrap().effects;
        for (seat, bot) in (0..).map(Seat).zip(&mut self.bots) {
            for command in bot.think(&self.simulation, seat, &mut self.rng) {
                let event = Event::Do { seat, command: Plain::encode(&command).unwrap() };
                self.pending.push((tick + 1 + lateness_ticks(&mut self.rng), event));
                self.commands += 1;
            }
        }
        effects
    }
}
