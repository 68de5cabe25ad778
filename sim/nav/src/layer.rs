//! A grid as units of one size see it.

use std::fmt;
use std::sync::{Arc, OnceLock};

use crate::bitmap::Bitmap;
use crate::cast::index;
use crate::regions::Regions;
use crate::{Cell, Size};

// The bits of `Layer::flags`: whether a cell is open, and which of its four neighbours are.
pub(crate) const LEFT: u8 = 1;
pub(crate) const RIGHT: u8 = 2;
pub(crate) const UP: u8 = 4;
pub(crate) const DOWN: u8 = 8;
pub(crate) const OPEN: u8 = 16;

/// The cells in which a unit of one [`Size`] can stand. [`Grid::layer`](crate::Grid::layer) gives it.
///
/// A unit steps to any of the eight cells around it, but never cuts the corner of a blocked cell.
#[derive(Clone)]
pub struct Layer {
    size: Size,
    /// A cached flow field shares this, to tell which cells it was made for.
    pub(crate) rows: Arc<Bitmap>,
    /// The same with x and y swapped, so that a column can be scanned as quickly as a row.
    pub(crate) columns: Bitmap,
    /// By [`Self::slot`].
    pub(crate) flags: Vec<u8>,
    /// Dropped by each change, and built again when next needed.
    regions: OnceLock<Regions>,
}

impl Layer {
    pub(crate) fn new(open: &Bitmap, size: Size) -> Self {
        let (width, height) = (open.width, open.height);
        let rows = if size == Size::ONE {
            open.clone()
        } else {
            Bitmap::from_fn(width, height, |cell| fits(open, size, cell))
        };
        let mut layer = Self {
            size,
            columns: Bitmap::from_fn(height, width, |cell| rows.get(Cell::new(cell.y, cell.x))),
            rows: Arc::new(rows),
            flags: vec![0; index((width + 2) * (height + 2))],
            regions: OnceLock::new(),
        };
        for cell in (0..height).flat_map(|y| (0..width).map(move |x| Cell::new(x, y))) {
            if layer.is_open(cell) {
                layer.toggle_flags(cell);
            }
        }
        layer
    }

    /// Follows a change of one cell of the grid.
    pub(crate) fn update(&mut self, open: &Bitmap, changed: Cell) {
        let span = self.size.span();
        for (x, y) in span.clone().flat_map(|y| span.clone().map(move |x| (x, y))) {
            let cell = Cell::new(changed.x - x, changed.y - y);
            let is_open = fits(open, self.size, cell);
            if is_open != self.is_open(cell) {
                Arc::make_mut(&mut self.rows).set(cell, is_open);
                self.columns.set(Cell::new(cell.y, cell.x), is_open);
                self.toggle_flags(cell);
                self.regions.take();
            }
        }
    }

    fn toggle_flags(&mut self, cell: Cell) {
        let (slot, stride) = (self.slot(cell), self.stride());
        self.flags[slot] ^= OPEN;
        self.flags[slot + 1] ^= LEFT;
        self.flags[slot - 1] ^= RIGHT;
        self.flags[slot + stride] ^= UP;
        self.flags[slot - stride] ^= DOWN;
    }

    /// The size of its units.
    #[inline]
    pub fn size(&self) -> Size {
        self.size
    }

    /// Whether a unit can stand in a cell.
    #[inline]
    pub fn is_open(&self, cell: Cell) -> bool {
        self.rows.get(cell)
    }

    /// Whether both cells are open and a path joins them. It needs no search.
    pub fn are_connected(&self, a: Cell, b: Cell) -> bool {
        self.region(a).is_some_and(|region| self.region(b) == Some(region))
    }

    /// The open cell that is nearest to `cell` in a straight line, unless no cell is open.
    /// A cell outside the grid is first moved to the edge.
    pub fn nearest_open(&self, cell: Cell) -> Option<Cell> {
        self.regions().nearest(self.clamp(cell), None)
    }

    /// The same among the cells that a unit can reach from `start`, unless `start` is blocked.
    /// Use it to turn a click into a goal.
    pub fn nearest_reachable(&self, start: Cell, goal: Cell) -> Option<Cell> {
        self.regions().nearest(self.clamp(goal), Some(self.region(start)?))
    }

    /// Whether the line between the middles of two cells touches only open cells. A unit can walk
    /// along such a line.
    pub fn has_line_of_sight(&self, from: Cell, to: Cell) -> bool {
        if !self.is_open(from) || !self.is_open(to) {
            return false;
        }
        let (across, down) = ((to.x - from.x).abs(), (to.y - from.y).abs());
        let (step_x, step_y) = ((to.x - from.x).signum(), (to.y - from.y).signum());
        // The sign of `lead` tells by which side the line leaves a cell. At 0 it is the corner.
        let (mut at, mut lead) = (from, across - down);
        while at != to {
            let (beside, below) = (Cell::new(at.x + step_x, at.y), Cell::new(at.x, at.y + step_y));
            (at, lead) = match lead {
                1.. => (beside, lead - 2 * down),
                ..0 => (below, lead + 2 * across),
                0 if !self.is_open(beside) || !self.is_open(below) => return false,
                0 => (Cell::new(beside.x, below.y), 2 * (across - down)),
            };
            if !self.is_open(at) {
                return false;
            }
        }
        true
    }

    /// The index of a cell that is inside the grid, in an array that has a border of one cell.
    #[inline]
    pub(crate) fn slot(&self, cell: Cell) -> usize {
        index(cell.y + 1) * self.stride() + index(cell.x + 1)
    }

    /// The distance between the slots of two rows.
    #[inline]
    pub(crate) fn stride(&self) -> usize {
        index(self.rows.width + 2)
    }

    pub(crate) fn bytes(&self) -> usize {
        let regions = self.regions.get().map_or(0, Regions::bytes);
        self.rows.bytes() + self.columns.bytes() + self.flags.len() + regions
    }

    fn clamp(&self, cell: Cell) -> Cell {
        Cell::new(cell.x.clamp(0, self.rows.width - 1), cell.y.clamp(0, self.rows.height - 1))
    }

    fn region(&self, cell: Cell) -> Option<u32> {
        self.is_open(cell).then(|| self.regions().of(cell))
    }

    fn regions(&self) -> &Regions {
        self.regions.get_or_init(|| Regions::new(&self.rows))
    }
}

fn fits(open: &Bitmap, size: Size, cell: Cell) -> bool {
    size.span().all(|y| size.span().all(|x| open.get(Cell::new(cell.x + x, cell.y + y))))
}

impl fmt::Debug for Layer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Layer").field("size", &self.size).finish_non_exhaustive()
    }
}
