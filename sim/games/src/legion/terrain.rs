//! The cells of a map.

use serde::Serialize;

use super::Point;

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
    width: i32,
    height: i32,
    ground: Vec<Ground>,
    #[serde(with = "serde_bytes")]
    elevation: Vec<u8>,
}

impl Terrain {
    /// The elevation of the lowest hill. Open land is lower.
    pub const HILL_ELEVATION: u8 = 128;

    /// Makes a map from the ground and elevation of each cell. Open land that is cut off from the
    /// largest region becomes hill.
    pub(super) fn new(width: i32, height: i32, cell: impl Fn(i32, i32) -> (Ground, u8)) -> Self {
        let cells = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        let (ground, elevation) = cells.map(|(x, y)| cell(x, y)).unzip();
        let mut terrain = Self { width, height, ground, elevation };
        terrain.keep_largest_region();
        terrain
    }

    /// The number of columns.
    pub fn width(&self) -> i32 {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> i32 {
        self.height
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
        let (x, y) = at.cell();
        self.ground(x, y).is_open()
    }

    /// The column and row of each open cell, row by row.
    pub fn open_cells(&self) -> impl Iterator<Item = (i32, i32)> {
        let cells = (0..self.height).flat_map(|y| (0..self.width).map(move |x| (x, y)));
        cells.filter(|&(x, y)| self.ground(x, y).is_open())
    }

    fn index(&self, x: i32, y: i32) -> Option<usize> {
        let is_inside = (0..self.width).contains(&x) && (0..self.height).contains(&y);
        is_inside.then(|| (y * self.width + x).cast_unsigned() as usize)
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
