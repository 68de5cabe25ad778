//! The cells of a map.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use serde::Serialize;
use tickwire_nav::{CELL, Cell, Grid, Layer, Point, Size};
use tickwire_sim::Invalid;

/// What a cell is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "u8")]
pub enum Ground {
    /// Open land.
    Grass,
    /// Open land that is wet. Only a loaded map has it.
    Swamp,
    /// A way over a river.
    Bridge,
    /// A way through a ridge.
    Pass,
    /// Blocks the way.
    Hill,
    /// Blocks the way.
    Water,
    /// Blocks the way. Only a loaded map has it.
    Forest,
}

impl Ground {
    /// Whether a unit can stand on it.
    pub const fn is_open(self) -> bool {
        matches!(self, Self::Grass | Self::Swamp | Self::Bridge | Self::Pass)
    }
}

impl From<Ground> for u8 {
    fn from(ground: Ground) -> Self {
        ground as Self
    }
}

/// A map. Every open cell can be reached from every other.
#[derive(Clone, Debug, Serialize)]
pub struct Terrain {
    grid: Grid,
    ground: Vec<Ground>,
    #[serde(with = "serde_bytes")]
    elevation: Vec<u8>,
}

impl Terrain {
    /// The elevation of the lowest hill. Open land is lower.
    pub const HILL_ELEVATION: u8 = 128;

    /// The greatest width and height.
    pub const MAX_SIDE: i32 = 1_024;

    /// Makes a map from the ground and elevation of each cell. Open land that is cut off from the
    /// largest region becomes hill.
    pub(super) fn new(
        width: i32,
        height: i32,
        cell: impl Fn(i32, i32) -> (Ground, u8),
    ) -> Result<Self, Invalid> {
        let cells = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        let (ground, elevation) = cells.map(|(x, y)| cell(x, y)).unzip();
        let mut terrain = Self { grid: Grid::new(width, height)?, ground, elevation };
        terrain.keep_largest_region();
        terrain.grid = Grid::from_fn(width, height, |it| terrain.ground(it.x, it.y).is_open())?;
        Ok(terrain)
    }

    /// Reads a `.map` file.
    pub(super) fn parse(file: &[u8]) -> Result<Self, Invalid> {
        let grid = Grid::parse(file)?;
        let (width, height, most) = (grid.width(), grid.height(), Self::MAX_SIDE);
        if width.max(height) > most {
            return Err(Invalid::new(format_args!(
                "a map of Legion is at most {most} cells on a side, not {width} by {height}"
            )));
        }
        // The grid has checked the file, but keeps only whether each cell is open.
        let rows = Vec::from_iter(file.split(|&byte| byte == b'\n').skip(4));
        Self::new(width, height, |x, y| {
            let row = rows.get(y.cast_unsigned() as usize);
            match (
                grid.is_open(Cell::new(x, y)),
                row.and_then(|it| it.get(x.cast_unsigned() as usize)),
            ) {
                (true, Some(b'S')) => (Ground::Swamp, 40),
                (true, _) => (Ground::Grass, 72),
                (false, Some(b'W')) => (Ground::Water, 8),
                (false, Some(b'T')) => (Ground::Forest, 96),
                (false, _) => (Ground::Hill, 160),
            }
        })
    }

    /// The number of columns.
    pub fn width(&self) -> i32 {
        self.grid.width()
    }

    /// The number of rows.
    pub fn height(&self) -> i32 {
        self.grid.height()
    }

    /// What a cell is. Outside the map it is hill.
    pub fn ground(&self, x: i32, y: i32) -> Ground {
        self.index(x, y).map_or(Ground::Hill, |index| self.ground[index])
    }

    /// How high a cell is, for shading. No rule reads it.
    pub fn elevation(&self, x: i32, y: i32) -> u8 {
        self.index(x, y).map_or(Self::HILL_ELEVATION, |index| self.elevation[index])
    }

    /// Whether a unit can stand at a point.
    pub fn is_open(&self, at: Point) -> bool {
        self.grid.is_open(at.cell())
    }

    /// The column and row of each open cell, row by row.
    pub fn open_cells(&self) -> impl Iterator<Item = (i32, i32)> {
        let cells = (0..self.height()).flat_map(|y| (0..self.width()).map(move |x| (x, y)));
        cells.filter(|&(x, y)| self.ground(x, y).is_open())
    }

    /// The middle of an open cell that is as near as any to a point, which can be anywhere.
    pub fn nearest_open(&self, to: Point) -> Point {
        let cell = self.layer().nearest_open(to.cell()).unwrap_or_default();
        Point::of_cell(cell.x, cell.y)
    }

    pub(super) fn grid(&self) -> &Grid {
        &self.grid
    }

    pub(super) fn layer(&self) -> &Layer {
        self.grid.layer(Size::ONE)
    }

    /// The last open point on the way from one point, which is open, to another.
    pub(super) fn last_open_on_line(&self, from: Point, to: Point) -> Point {
        let steps = (to.x - from.x).abs().max((to.y - from.y).abs()) / (CELL / 2) + 1;
        let part = |from: i32, to: i32, step| from + (to - from) * step / steps;
        let line = (1..=steps).map(|it| Point::new(part(from.x, to.x, it), part(from.y, to.y, it)));
        line.take_while(|&at| self.is_open(at)).last().unwrap_or(from)
    }

    /// The middles of `count` open cells that lie together around an open point.
    pub(super) fn cells_around(&self, at: Point, count: usize) -> Vec<Point> {
        let start = (at.cell().x, at.cell().y);
        let (mut cells, mut seen) = (Vec::new(), BTreeSet::from([start]));
        let mut edge = BinaryHeap::from([Reverse((0, start))]);
        while cells.len() < count
            && let Some(Reverse((_, (x, y)))) = edge.pop()
        {
            cells.push(Point::of_cell(x, y));
            for (x, y) in [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)] {
                if self.ground(x, y).is_open() && seen.insert((x, y)) {
                    edge.push(Reverse((Point::of_cell(x, y).distance_squared(at), (x, y))));
                }
            }
        }
        cells
    }

    fn index(&self, x: i32, y: i32) -> Option<usize> {
        let is_inside = (0..self.width()).contains(&x) && (0..self.height()).contains(&y);
        is_inside.then(|| (y * self.width() + x).cast_unsigned() as usize)
    }

    fn keep_largest_region(&mut self) {
        let mut seen = vec![false; self.ground.len()];
        let regions = self.open_cells().map(|cell| self.flood(cell, &mut seen));
        let mut regions = Vec::from_iter(regions.filter(|region| !region.is_empty()));
        regions.sort_by_key(Vec::len);
        regions.pop();
        for index in regions.into_iter().flatten() {
            (self.ground[index], self.elevation[index]) = (Ground::Hill, Self::HILL_ELEVATION);
        }
    }

    /// The indices of the cells that can be reached from `start` and were not yet `seen`.
    fn flood(&self, start: (i32, i32), seen: &mut [bool]) -> Vec<usize> {
        let (mut region, mut stack) = (Vec::new(), vec![start]);
        while let Some((x, y)) = stack.pop() {
            let index = self.index(x, y).filter(|&it| self.ground[it].is_open() && !seen[it]);
            if let Some(index) = index {
                seen[index] = true;
                region.push(index);
                stack.extend([(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]);
            }
        }
        region
    }
}
