//! Which ships a ship or a shot may touch in one tick. It lives for that tick, and is in no state.

use tickwire_sim::geometry::{Fixed, Grid};

use super::{Ship, Shot, World};

/// About twice the box that a ship can reach in a tick.
const GRID_CELL: Fixed = Fixed::int(128);
/// A tile is 2^this units wide.
const TILE_BITS: u32 = 5;
/// Tiles repeat after this many in each direction, so that a row is one number in any world.
const TILES: u32 = u128::BITS;

/// An index of the living ships, each by all that it can reach in the tick.
pub(super) struct Nearby {
    grid: Grid<usize>,
    /// The tiles that the middle of a shot's move must lie in to touch any ship. Most shots are in
    /// none, and one bit says so several times sooner than the grid can.
    tiles: [u128; TILES as usize],
}

impl Nearby {
    pub fn new(ships: &[Ship], world: &World) -> Self {
        let alive = ships.iter().enumerate().filter(|(_, ship)| ship.is_alive());
        let reach = |ship: &Ship| ship.circle().bounds().grown(ship.spec().top_speed);
        let boxes = alive.map(|(place, ship)| (place, reach(ship)));
        let mut grid = Grid::new();
        grid.rebuild(GRID_CELL, boxes.clone());

        let speeds = world.classes().iter().map(|class| class.spec().gun.speed);
        // The extra unit covers the rounding of a shot's velocity.
        let shot_reach = speeds.max().unwrap_or_default() / 2 + Shot::RADIUS + 1;
        let mut tiles = [0; TILES as usize];
        for area in boxes.map(|(_, area)| area.grown(shot_reach)) {
            let (left, right) = (tile(area.min().x), tile(area.max().x));
            let columns = (u128::MAX >> wrapped(left - right - 1)).rotate_left(wrapped(left));
            for row in tile(area.min().y)..=tile(area.max().y) {
                tiles[wrapped(row) as usize] |= columns;
            }
        }
        Self { grid, tiles }
    }

    /// The places of all ships that may overlap `ship`, its own included.
    pub fn around_ship(&mut self, ship: &Ship) -> impl Iterator<Item = usize> {
        self.grid.in_bounds(ship.circle().bounds())
    }

    /// The places of all ships that `shot` may touch in its next move, unless there are none.
    pub fn along_shot(&mut self, shot: &Shot) -> Option<impl Iterator<Item = usize>> {
        let middle = shot.position + shot.velocity / 2;
        let row = self.tiles[wrapped(tile(middle.y)) as usize];
        let marked = (row >> wrapped(tile(middle.x))) & 1 == 1;
        marked.then(|| self.grid.in_bounds(shot.circle().swept_bounds(shot.velocity)))
    }
}

fn tile(coordinate: Fixed) -> i32 {
    coordinate.floor() >> TILE_BITS
}

fn wrapped(tile: i32) -> u32 {
    tile.cast_unsigned() % TILES
}
