//! How much room a unit needs.

use std::ops::RangeInclusive;

use crate::{CELL, Cell, Point};

/// The side of the square of open cells that a unit needs: from 1 to 8.
///
/// A unit of odd size stands in the middle of its cell. One of even size stands on its cell's
/// bottom right corner. [`centre`](Self::centre) and [`cell_at`](Self::cell_at) allow for that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size(i32);

impl Size {
    /// A unit that fits in one cell.
    pub const ONE: Self = Self(1);
    /// The largest size: 8 by 8 cells.
    pub const MAX: Self = Self(8);

    /// A size in cells, clamped to the range from 1 to 8.
    #[inline]
    pub const fn new(cells: i32) -> Self {
        match cells {
            ..1 => Self::ONE,
            1..=8 => Self(cells),
            9.. => Self::MAX,
        }
    }

    /// The least size that holds a circle, whose radius is in the units of a [`Point`].
    #[inline]
    pub const fn of_radius(radius: i32) -> Self {
        Self::new(radius.saturating_add(CELL / 2 - 1) / (CELL / 2))
    }

    /// Its side, in cells.
    #[inline]
    pub const fn cells(self) -> i32 {
        self.0
    }

    /// Where the centre of a unit of this size is when it stands in `cell`.
    #[inline]
    pub fn centre(self, cell: Cell) -> Point {
        Point::of_cell(cell.x, cell.y) + self.shift()
    }

    /// The cell in which a unit of this size stands when its centre is at `centre`.
    #[inline]
    pub fn cell_at(self, centre: Point) -> Cell {
        (centre - self.shift()).cell()
    }

    /// From the middle of a unit's cell to the middle of the square that it covers.
    #[inline]
    pub(crate) const fn shift(self) -> Point {
        let shift = (1 - self.0 % 2) * (CELL / 2);
        Point::new(shift, shift)
    }

    /// The columns or rows that a unit covers, relative to its own.
    pub(crate) const fn span(self) -> RangeInclusive<i32> {
        -((self.0 - 1) / 2)..=self.0 / 2
    }
}
