//! Ways to set a match up and run it.

use serde_json::{Value, json};
use tickwire_games::legion::{Command, Effect, Kind, Legion, Point, Settings, Side, Unit, World};
use tickwire_sim::{Event, Game, IdSet, LeaveReason, PlayerId, Seat, Step, Tick};

/// A match that is stepped by hand.
pub struct Match {
    pub game: Legion,
    pub world: World,
    pub tick: Tick,
}

/// A `.map` file with a character for each cell.
pub fn map(width: i32, height: i32, cell: impl Fn(i32, i32) -> char) -> Vec<u8> {
    let rows =
        (0..height).map(|y| (0..width).map(|x| cell(x, y)).chain(['\n']).collect::<String>());
    format!("type octile\nheight {height}\nwidth {width}\nmap\n{}", String::from_iter(rows)).into()
}

pub fn cell_of(at: Point) -> (i32, i32) {
    (at.cell().x, at.cell().y)
}

pub fn join(seat: u8) -> Event<Command> {
    Event::Join { seat: Seat(seat), name: "ada".parse().unwrap(), id: PlayerId::of(&[seat]) }
}

pub fn leave(seat: u8) -> Event<Command> {
    Event::Leave { seat: Seat(seat), reason: LeaveReason::Quit }
}

pub fn send(seat: u8, command: Command) -> Event<Command> {
    Event::Do { seat: Seat(seat), command }
}

pub fn walk(units: &IdSet, to: Point) -> Command {
    Command::Move { units: units.clone(), to, queue: false }
}

pub fn then_walk(units: &IdSet, to: Point) -> Command {
    Command::Move { units: units.clone(), to, queue: true }
}

pub fn attack(units: &IdSet, to: Point) -> Command {
    Command::Attack { units: units.clone(), to, queue: false }
}

impl Match {
    pub fn new(size: i64, units: i64, seed: u64) -> Self {
        let (game, world) = Legion::new(&Settings { size, units }, seed).unwrap();
        Self { game, world, tick: 0 }
    }

    /// A match on a map with no units yet, in which seat 0 holds every town.
    pub fn alone(map: &[u8], units: i64) -> Self {
        let (game, world) = Legion::from_map(&Settings { units, size: 0 }, 1, map).unwrap();
        let mut play = Self { game, world, tick: 0 };
        play.step(&[join(0)]);
        play.edit(|state| {
            state["units"] = json!([]);
            state["towns"].as_array_mut().unwrap().iter_mut().for_each(|it| it["side"] = json!(0));
        });
        play
    }

    /// Two players on a map whose top 14 rows are far from every town and its recruits.
    pub fn arena() -> Self {
        let cell = |x, y| if (14..30).contains(&y) && x > 0 { '@' } else { '.' };
        let mut play = Self::alone(&map(160, 190, cell), 600);
        play.step(&[join(1)]);
        assert!(play.game.towns().iter().all(|town| town.at.cell().y >= 30));
        play
    }

    /// Adds a block of units, one in each cell, and gives their ids.
    pub fn deploy(&mut self, side: u8, kind: Kind, corner: (i32, i32), size: (i32, i32)) -> IdSet {
        let mut ids = Vec::new();
        self.edit(|state| {
            let mut id = u32::try_from(state["next_id"].as_u64().unwrap()).unwrap();
            for index in 0..size.0 * size.1 {
                let mut unit = Unit::default();
                unit.at = Point::of_cell(corner.0 + index % size.0, corner.1 + index / size.0);
                (unit.id, unit.side, unit.kind, unit.health) =
                    (id, Side(side), kind, kind.spec().health);
                state["units"].as_array_mut().unwrap().push(json!(unit));
                ids.push(id);
                id += 1;
            }
            state["next_id"] = json!(id);
        });
        ids.into_iter().collect()
    }

    /// Changes the readable state.
    pub fn edit(&mut self, change: impl FnOnce(&mut Value)) {
        let mut state = serde_json::to_value(&self.game).unwrap();
        change(&mut state);
        self.game = serde_json::from_value(state).unwrap();
    }

    /// Runs a tick, and checks that the state is still one that can be loaded.
    pub fn step(&mut self, events: &[Event<Command>]) -> Vec<Effect> {
        let mut effects = Vec::new();
        self.tick += 1;
        self.game.step(&mut Step::new(self.tick, events, &self.world, &mut effects));
        self.game.validate(&self.world).unwrap();
        effects
    }

    pub fn wait(&mut self, ticks: Tick) -> Vec<Effect> {
        (0..ticks).flat_map(|_| self.step(&[])).collect()
    }

    /// The living units of a set.
    pub fn living<'a>(&'a self, ids: &'a IdSet) -> impl Iterator<Item = &'a Unit> {
        ids.iter().filter_map(|id| self.game.unit(id))
    }

    pub fn army(&self, side: Side) -> impl Iterator<Item = &Unit> {
        self.game.units().iter().filter(move |unit| unit.side == side)
    }

    pub fn towns_of(&self, side: Side) -> Vec<Point> {
        self.game.towns().iter().filter(|town| town.side == side).map(|town| town.at).collect()
    }
}
