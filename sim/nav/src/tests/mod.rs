//! Generated maps, and a plain Dijkstra to compare with.

mod crowds;
mod flows;
mod grids;
mod marches;
mod paths;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use tickwire_sim::Rng;
use tickwire_sim::geometry::Fixed;

use crate::{Cell, Grid, Size};

/// Scattered cells and rectangles. Some widths and heights are next to the end of a word.
fn random_grid(rng: &mut Rng) -> Grid {
    let long = *rng.pick(&[1, 7, 30, 61, 62, 63, 64, 65, 126, 127, 140]).unwrap();
    let short = rng.between(1, 36);
    let (width, height) = if rng.chance(1, 2) { (long, short) } else { (short, long) };
    let percent = *rng.pick(&[0, 0, 1, 3, 15, 35]).unwrap();
    let mut grid = Grid::from_fn(width, height, |_| !rng.chance(percent, 100)).unwrap();
    for _ in 0..rng.below(8) {
        paint(&mut grid, rng, false);
    }
    grid
}

/// Opens or blocks a random rectangle.
fn paint(grid: &mut Grid, rng: &mut Rng, is_open: bool) {
    let (corner, width) = (random_cell(grid, rng), rng.between(1, 16));
    for y in 0..rng.between(1, 16 / width + 1) {
        for x in 0..width {
            grid.set_open(Cell::new(corner.x + x, corner.y + y), is_open);
        }
    }
}

fn random_cell(grid: &Grid, rng: &mut Rng) -> Cell {
    Cell::new(rng.between(0, grid.width() - 1), rng.between(0, grid.height() - 1))
}

fn cells(grid: &Grid) -> impl Iterator<Item = Cell> + use<> {
    let width = grid.width();
    (0..grid.height()).flat_map(move |y| (0..width).map(move |x| Cell::new(x, y)))
}

/// Runs a check on many grids and sizes, again after each of some changes to the grid.
fn on_changing_grids(seeds: u64, mut check: impl FnMut(&Grid, Size, &mut Rng)) {
    for seed in 0..seeds {
        let rng = &mut Rng::new(seed);
        let mut grid = random_grid(rng);
        let size = Size::new(*rng.pick(&[1, 1, 1, 2, 3, 4, 8]).unwrap());
        for is_open in [false, true, false] {
            check(&grid, size, rng);
            paint(&mut grid, rng, is_open);
        }
    }
}

fn fits(grid: &Grid, size: Size, cell: Cell) -> bool {
    let (side, back) = (size.cells(), (size.cells() - 1) / 2);
    (0..side * side)
        .all(|it| grid.is_open(Cell::new(cell.x - back + it % side, cell.y - back + it / side)))
}

/// The distance to each cell that can be reached. It reads only `Grid::is_open`.
fn dijkstra(grid: &Grid, size: Size, start: Cell) -> BTreeMap<Cell, Fixed> {
    let mut distances = BTreeMap::new();
    let mut queue = BinaryHeap::new();
    queue.extend(fits(grid, size, start).then_some(Reverse((Fixed::ZERO, start))));
    while let Some(Reverse((distance, cell))) = queue.pop() {
        if distances.contains_key(&cell) {
            continue;
        }
        distances.insert(cell, distance);
        let is_open = |x, y| fits(grid, size, Cell::new(cell.x + x, cell.y + y));
        for (x, y) in [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)] {
            if is_open(x, y) && is_open(x, 0) && is_open(0, y) {
                let step = Fixed::int(x * x + y * y).sqrt();
                queue.push(Reverse((distance + step, Cell::new(cell.x + x, cell.y + y))));
            }
        }
    }
    distances
}
