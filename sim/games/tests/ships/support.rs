//! Ways to set a match up and run it.

use serde_json::{Value, json};
use tickwire_games::pirates::Pirates;
use tickwire_games::ships::{Battle, Class, Command, Effect, Ship, ShipGame, Turn, World};
use tickwire_games::space::{Settings, Space};
use tickwire_sim::geometry::{Angle, Vec2};
use tickwire_sim::{Event, LeaveReason, PlayerId, Rng, Seat, Step, Tick};

pub const SPACE_CLASSES: [Class; 4] = [Class::Fighter, Class::Scout, Class::Gunship, Class::Lancer];

/// A match that is stepped by hand.
#[derive(Clone)]
pub struct Match<G> {
    pub game: G,
    pub world: World,
    pub tick: Tick,
}

pub fn pirates(seed: u64) -> Match<Pirates> {
    Match::new(&(), seed)
}

pub fn space(size: i64, seed: u64) -> Match<Space> {
    Match::new(&Settings { size }, seed)
}

/// Space with unshielded ships at rest that face right, seated in the order given.
pub fn duel(ships: &[(Class, i32, i32)]) -> Match<Space> {
    let mut play = space(4_000, 1);
    for (seat, &(class, x, y)) in (0..).zip(ships) {
        play.place(seat, class, Vec2::int(x, y), Angle::ZERO);
    }
    play
}

impl<G: ShipGame> Match<G> {
    fn new(settings: &G::Settings, seed: u64) -> Self {
        let (game, world) = G::new(settings, seed).unwrap();
        Self { game, world, tick: 0 }
    }

    pub fn battle(&self) -> &Battle {
        self.game.battle()
    }

    pub fn ship(&self, seat: u8) -> &Ship {
        self.battle().ship(Seat(seat)).unwrap()
    }

    /// Runs a tick, and checks that the state is still one that can be loaded.
    pub fn step(&mut self, events: &[Event<Command>]) -> Vec<Effect> {
        let mut effects = Vec::new();
        self.tick += 1;
        self.game.step(&mut Step::new(self.tick, events, &self.world, &mut effects));
        self.game.validate(&self.world).unwrap();
        effects
    }

    /// Runs a tick with these commands from one seat.
    pub fn send(&mut self, seat: u8, commands: &[Command]) -> Vec<Effect> {
        self.step(&Vec::from_iter(commands.iter().map(|&command| order(seat, command))))
    }

    pub fn click(&mut self, seat: u8) -> Vec<Effect> {
        self.send(seat, &[Command::Fire(true), Command::Fire(false)])
    }

    pub fn wait(&mut self, ticks: u8) -> Vec<Effect> {
        (0..ticks).flat_map(|_| self.step(&[])).collect()
    }

    /// Changes the readable state.
    pub fn edit(&mut self, change: impl FnOnce(&mut Value)) {
        let mut state = serde_json::to_value(&self.game).unwrap();
        change(&mut state);
        self.game = serde_json::from_value(state).unwrap();
    }

    /// Changes a field of a ship. The seats below it must be taken.
    pub fn set(&mut self, seat: u8, field: &str, value: impl serde::Serialize) {
        self.edit(|state| state["ships"][usize::from(seat)][field] = json!(value));
    }

    /// Seats a player, whose ship is then at rest and unshielded.
    pub fn place(&mut self, seat: u8, class: Class, position: Vec2, heading: Angle) {
        self.step(&[join(seat), order(seat, Command::Choose(class))]);
        self.set(seat, "position", position);
        self.set(seat, "heading", heading.to_bits() >> 16);
        self.edit(|state| state["ships"][usize::from(seat)]["timers"]["shield"] = json!(0));
    }
}

pub fn join<C>(seat: u8) -> Event<C> {
    let name = format!("bot-{seat}").parse().unwrap();
    Event::Join { seat: Seat(seat), name, id: PlayerId::of(&[seat]) }
}

pub fn leave(seat: u8) -> Event<Command> {
    Event::Leave { seat: Seat(seat), reason: LeaveReason::Quit }
}

pub fn order(seat: u8, command: Command) -> Event<Command> {
    Event::Do { seat: Seat(seat), command }
}

pub fn volleys(effects: &[Effect]) -> usize {
    effects.iter().filter(|effect| matches!(effect, Effect::Fired { .. })).count()
}

/// The seats that were hit, in order.
pub fn victims(effects: &[Effect]) -> Vec<u8> {
    let victim = |effect: &Effect| match effect {
        Effect::Hit { seat, .. } => Some(seat.0),
        _ => None,
    };
    effects.iter().filter_map(victim).collect()
}

pub fn random_command(rng: &mut Rng) -> Command {
    match rng.below(12) {
        0..3 => Command::Aim(rng.next_u32().to_le_bytes()[0]),
        3 => Command::Turn(*rng.pick(&[Turn::None, Turn::Left, Turn::Right]).unwrap()),
        4..7 => Command::Thrust(rng.chance(3, 4)),
        7..11 => Command::Fire(rng.chance(2, 3)),
        _ if rng.chance(1, 5) => Command::Choose(Class::Sloop),
        _ => Command::Choose(*rng.pick(&SPACE_CLASSES).unwrap()),
    }
}

/// A tick of players who come, go and drop out at random. Every fourth floods the room.
pub fn random_events(battle: &Battle, seats: u8, rng: &mut Rng) -> Vec<Event<Command>> {
    let mut events = Vec::new();
    for number in 0..seats {
        let seat = Seat(number);
        let Some(ship) = battle.ship(seat) else {
            events.extend(rng.chance(1, 10).then(|| join(number)));
            continue;
        };
        while rng.chance(if number % 4 == 0 { 19 } else { 3 }, 20) {
            events.push(order(number, random_command(rng)));
        }
        if rng.chance(1, if ship.is_away() { 10 } else { 200 }) {
            events.push(if ship.is_away() { Event::Back { seat } } else { Event::Away { seat } });
        }
        events.extend(rng.chance(1, 2_000).then(|| leave(number)));
    }
    events
}
