//! A battle of armies for up to 16, with tens of thousands of units, at 20 ticks a second.

mod bot;
mod combat;
mod commands;
mod facing;
mod generator;
mod movement;
mod muster;
mod orders;
mod players;
mod routes;
mod rules;
mod survey;
mod terrain;
mod town;
mod unit;
mod validation;
mod world;

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use tickwire_sim::{Game, IdSet, Invalid, Rng, Seat, Step, Table};

use crate::settings::within;
use orders::Orders;
use players::Player;
use routes::Routes;

pub use bot::LegionBot;
pub use combat::SIGHT;
pub use commands::MAX_COMMANDS_PER_TICK;
pub use facing::Facing;
pub use muster::RAISE_TICKS;
pub use orders::{Leg, MAX_LEGS, MAX_ORDERS};
pub use terrain::{Ground, Terrain};
pub use tickwire_nav::{CELL, Cell, Point};
pub use town::Town;
pub use unit::{Action, Kind, Side, Spec, Unit};
pub use world::World;

/// What a room of Legion is created with. The numbers are wide so that any mistake reaches
/// [`Legion::new`], which names the range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The width and height of a generated map, from 96 to 1,024 cells.
    pub size: i64,
    /// The most units in the world, from 200 to 100,000.
    pub units: i64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { size: 512, units: 10_000 }
    }
}

/// What a player can do. Ids that are not those of the player's own living units are ignored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Command {
    /// Units go to a place, and ignore enemies on the way.
    Move {
        /// Which units. [`Legion::id_set`] makes a small set.
        units: IdSet,
        /// Where to. A place that is blocked means the nearest open one.
        to: Point,
        /// Whether they first finish their present order.
        queue: bool,
    },
    /// Units go to a place, and fight what they meet.
    Attack {
        /// Which units.
        units: IdSet,
        /// Where to.
        to: Point,
        /// Whether they first finish their present order.
        queue: bool,
    },
    /// Units drop their orders.
    Halt {
        /// Which units.
        units: IdSet,
    },
}

/// Something to be seen or heard once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// A town has changed hands.
    Captured {
        /// Its middle.
        at: Point,
        /// Who held it.
        from: Side,
        /// Who holds it now.
        by: Side,
    },
    /// A player has been given a town and an army, on joining or after losing everything.
    Settled {
        /// The player.
        seat: Seat,
        /// The town's middle.
        at: Point,
    },
    /// A unit has died. A tick reports at most 16 of its deaths.
    Died {
        /// Where it stood.
        at: Point,
        /// Whose it was.
        side: Side,
        /// What it was.
        kind: Kind,
    },
}

/// What a player has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Standing {
    /// The player.
    pub seat: Seat,
    /// How many towns they hold.
    pub towns: u32,
    /// How many units they have.
    pub units: u32,
}

/// The state of a room of Legion.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Legion {
    /// In the order of their ids.
    units: Table<Unit>,
    towns: Vec<Town>,
    players: [Option<Player>; Self::SEATS as usize],
    orders: Orders,
    routes: Routes,
    next_id: u32,
    rng: Rng,
}

impl Game for Legion {
    const NAME: &str = "legion";
    const RATE: u16 = 20;
    const SEATS: u8 = 16;
    const PREDICT: bool = false;
    const MAX_COMMAND_BYTES: usize = 64 << 10;

    type Settings = Settings;
    type Command = Command;
    type Assets = World;
    type Effect = Effect;

    fn new(settings: &Settings, seed: u64) -> Result<(Self, World), Invalid> {
        let mut rng = Rng::new(seed);
        let terrain = generator::generate(
            within("size", settings.size, 96, Terrain::MAX_SIDE.into())?,
            &mut rng,
        )?;
        Self::start(terrain, settings, rng)
    }

    fn from_map(settings: &Settings, seed: u64, map: &[u8]) -> Result<(Self, World), Invalid> {
        Self::start(Terrain::parse(map)?, settings, Rng::new(seed))
    }

    fn step(&mut self, step: &mut Step<Self>) {
        self.advance(step);
    }

    fn validate(&self, world: &World) -> Result<(), Invalid> {
        self.check(world)
    }
}

impl Legion {
    fn start(
        terrain: Terrain,
        settings: &Settings,
        mut rng: Rng,
    ) -> Result<(Self, World), Invalid> {
        let world = World::new(terrain, within("units", settings.units, 200, 100_000)?, &mut rng)?;
        let towns = world.sites.iter().map(|&at| Town { at, side: Side::NEUTRAL, capture: None });
        let (units, players, orders, routes) = Default::default();
        let mut game =
            Self { units, towns: towns.collect(), players, orders, routes, next_id: 0, rng };
        game.raise_garrisons(&world);
        Ok((game, world))
    }

    /// Every living unit, in the order of their ids.
    pub fn units(&self) -> &[Unit] {
        &self.units
    }

    /// The unit with an id, if it lives.
    pub fn unit(&self, id: u32) -> Option<&Unit> {
        self.units.binary_search_by_key(&id, |unit| unit.id).ok().map(|index| &self.units[index])
    }

    /// Every town, always in the same order.
    pub fn towns(&self) -> &[Town] {
        &self.towns
    }

    /// The legs of its order that a unit has yet to finish, the present one first.
    pub fn route(&self, unit: &Unit) -> &[Leg] {
        self.orders.route(unit)
    }

    /// The goals that have a flow field. Units that go to any other walk straight at it.
    pub fn routed_goals(&self) -> &[Point] {
        &self.routes.goals
    }

    /// The players, with most towns first and then most units. It visits every unit.
    pub fn ranking(&self) -> Vec<Standing> {
        let (towns, units) = (self.town_counts(), self.unit_counts());
        let seats = (0..Self::SEATS).map(Seat).filter(|seat| self.players[seat.index()].is_some());
        let mut ranking = Vec::from_iter(seats.map(|seat| Standing {
            seat,
            towns: towns[seat.index()],
            units: units[seat.index()],
        }));
        ranking.sort_by_key(|it| Reverse((it.towns, it.units)));
        ranking
    }

    /// A set for a command, with the units for which `is_chosen` is true.
    ///
    /// It also takes in the ids that lie between two chosen units and are dead or another side's.
    /// A command ignores those, and one run of ids is much smaller to send than many.
    pub fn id_set(&self, mut is_chosen: impl FnMut(&Unit) -> bool) -> IdSet {
        // Together with 100,000 living units, this stays within what a set can hold.
        let mut spare_ids: u32 = 1 << 19;
        let (mut runs, mut open_side) = (Vec::<RangeInclusive<u32>>::new(), None);
        for unit in self.units() {
            if !is_chosen(unit) {
                open_side = open_side.filter(|&side| side != unit.side);
                continue;
            }
            let mut first = unit.id;
            if let Some(run) = runs.last().filter(|_| open_side == Some(unit.side))
                && let Some(left) = spare_ids.checked_sub(unit.id - run.end() - 1)
            {
                (first, spare_ids) = (*run.start(), left);
                runs.pop();
            }
            runs.push(first..=unit.id);
            open_side = Some(unit.side);
        }
        runs.into_iter().flatten().collect()
    }

    fn town_counts(&self) -> [u32; Side::COUNT] {
        count(self.towns.iter().map(|town| town.side))
    }

    fn unit_counts(&self) -> [u32; Side::COUNT] {
        count(self.units.iter().map(|unit| unit.side))
    }
}

fn count(sides: impl Iterator<Item = Side>) -> [u32; Side::COUNT] {
    let mut counts = [0; Side::COUNT];
    sides.for_each(|side| counts[side.index()] += 1);
    counts
}
