//! What never changes in a match: the map, the sites of its towns, and the limits.

use std::cell::RefCell;

use serde::Serialize;
use tickwire_nav::{Crowd, Flow, FlowCache};
use tickwire_sim::{Invalid, Rng, Tick};

use super::{CELL, Point, Side, Terrain, Town};

/// There are more towns than seats, so a newcomer never takes a player's last one.
const MIN_TOWNS: usize = 20;
const MAX_TOWNS: usize = 128;
const CELLS_PER_TOWN: usize = 6_000;
/// The cells of all flow fields in use, on a map that is large enough for this to matter.
const MAX_FIELD_CELLS: usize = 68 * 512 * 512;
/// The cells of new flow fields in an average tick.
const FIELD_CELLS_PER_TICK: usize = 512 * 512;
/// Room for those fields, at a little over 4 bytes a cell, and for some that were used lately.
const FLOW_CACHE_BYTES: usize = 5 * MAX_FIELD_CELLS;
/// Two towns never overlap.
const MIN_TOWN_DISTANCE: i32 = 2 * Town::RADIUS + CELL;

/// The assets of Legion.
#[derive(Debug, Serialize)]
pub struct World {
    terrain: Terrain,
    max_units: u32,
    pub(super) sites: Vec<Point>,
    flows: FlowCache,
    /// Scratch memory, so that a step need not allocate it.
    pub(super) crowd: RefCell<Crowd>,
}

impl World {
    pub(super) fn new(terrain: Terrain, max_units: u32, rng: &mut Rng) -> Result<Self, Invalid> {
        let open = Vec::from_iter(terrain.open_cells());
        let towns = (open.len() / CELLS_PER_TOWN).clamp(MIN_TOWNS, MAX_TOWNS);
        // Towns lie in wide fields if the map has enough of those.
        let sites = [8, 4, 2, 1, 0].into_iter().find_map(|clearance| {
            place_towns(&clearings(&terrain, &open, clearance), towns, clearance, rng)
        });
        let sites = sites.ok_or_else(|| {
            Invalid::new(format_args!("the map has no room for {towns} towns in one region"))
        })?;
        if max_units as usize > open.len() {
            let most = open.len();
            return Err(Invalid::new(format_args!(
                "the map has room for {most} units, not {max_units}: lower the setting `units`"
            )));
        }
        let flows = FlowCache::new(FLOW_CACHE_BYTES);
        Ok(Self { terrain, max_units, sites, flows, crowd: RefCell::default() })
    }

    /// The map.
    pub fn terrain(&self) -> &Terrain {
        &self.terrain
    }

    /// The setting `units`.
    pub fn max_units(&self) -> u32 {
        self.max_units
    }

    /// How many units one town supports. It is also the size of a newcomer's army.
    pub fn units_per_town(&self) -> u32 {
        self.max_units / self.town_count()
    }

    /// How many flow fields can be in use. A newcomer builds them all, so a large map has fewer.
    pub fn max_fields(&self) -> usize {
        (MAX_FIELD_CELLS / self.cells()).clamp(Side::COUNT, 4 * Side::COUNT)
    }

    /// One flow field is admitted in this many ticks.
    pub(super) fn ticks_per_field(&self) -> Tick {
        self.cells().div_ceil(FIELD_CELLS_PER_TICK) as Tick
    }

    pub(super) fn flow(&self, goal: Point) -> Flow<'_> {
        self.flows.towards(self.terrain.layer(), goal.cell())
    }

    pub(super) fn town_count(&self) -> u32 {
        u32::try_from(self.sites.len()).expect("there are at most 128 towns")
    }

    /// How far the units that a town supports reach when they stand around it.
    pub(super) fn camp_radius(&self) -> i32 {
        (self.units_per_town() / 3).isqrt().cast_signed() * CELL + Town::RADIUS
    }

    fn cells(&self) -> usize {
        (self.terrain.width() * self.terrain.height()).cast_unsigned() as usize
    }
}

/// The middles of the cells that have `clearance` open cells in each of eight directions.
fn clearings(terrain: &Terrain, open: &[(i32, i32)], clearance: i32) -> Vec<Point> {
    const DIRECTIONS: [(i32, i32); 8] =
        [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];
    let is_clear = |&&(x, y): &&(i32, i32)| {
        let is_open = |(dx, dy), far| terrain.ground(x + dx * far, y + dy * far).is_open();
        (1..=clearance).all(|far| DIRECTIONS.into_iter().all(|way| is_open(way, far)))
    };
    // Every other cell is enough to choose from, but a maze can have walls on all of those.
    let sample = open.iter().filter(|(x, y)| clearance == 0 || (x % 2 == 0 && y % 2 == 0));
    sample.filter(is_clear).map(|&(x, y)| Point::of_cell(x, y)).collect()
}

/// Spreads towns evenly: each is the one of some random candidates that is farthest from the rest.
fn place_towns(
    places: &[Point],
    count: usize,
    clearance: i32,
    rng: &mut Rng,
) -> Option<Vec<Point>> {
    let least_distance = MIN_TOWN_DISTANCE.max(3 * clearance * CELL);
    let mut sites: Vec<Point> = Vec::new();
    while sites.len() < count {
        let nearest = |at: &Point| sites.iter().map(|it| it.distance_squared(*at)).min();
        let candidates = (0..16 * (sites.len() + 1)).filter_map(|_| rng.pick(places).copied());
        let best = candidates.max_by_key(nearest)?;
        if sites.iter().any(|it| it.is_within(best, least_distance)) {
            return None;
        }
        sites.push(best);
    }
    Some(sites)
}
