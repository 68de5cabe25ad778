//! Cells, and places within them.

use std::ops::{Add, Sub};

use serde::{Deserialize, Serialize};
use tickwire_sim::geometry::{Fixed, Vec2};

/// The width of a cell, in the units of a [`Point`].
pub const CELL: i32 = 1 << CELL_BITS;
pub(crate) const CELL_BITS: u32 = 8;

/// A square of a grid. It is serialized as `[x, y]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "[i32; 2]", into = "[i32; 2]")]
pub struct Cell {
    /// The column, from the left.
    pub x: i32,
    /// The row, from the top.
    pub y: i32,
}

impl Cell {
    /// A cell from its column and row.
    #[inline]
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }
}

/// A place or a displacement, in 256ths of a cell. It is serialized as `[x, y]`.
///
/// It is half as large as a [`Vec2`] and quicker to compute with. The two convert with `into`, and
/// one cell is 1 in a `Vec2`. All arithmetic saturates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "[i32; 2]", into = "[i32; 2]")]
pub struct Point {
    /// To the right.
    pub x: i32,
    /// Down.
    pub y: i32,
}

impl Point {
    /// The top left corner of a grid, or no displacement.
    pub const ZERO: Self = Self::new(0, 0);

    /// A point from its coordinates.
    #[inline]
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The middle of the cell in column `x` and row `y`.
    #[inline]
    pub const fn of_cell(x: i32, y: i32) -> Self {
        Self::new(
            x.saturating_mul(CELL).saturating_add(CELL / 2),
            y.saturating_mul(CELL).saturating_add(CELL / 2),
        )
    }

    /// The cell that it is in.
    #[inline]
    pub const fn cell(self) -> Cell {
        Cell::new(self.x >> CELL_BITS, self.y >> CELL_BITS)
    }

    /// The square of the distance between two points.
    #[inline]
    pub const fn distance_squared(self, other: Self) -> i64 {
        let (x, y) = (other.x as i64 - self.x as i64, other.y as i64 - self.y as i64);
        x.saturating_mul(x).saturating_add(y.saturating_mul(y))
    }

    /// Whether `other` is at most `range` away.
    #[inline]
    pub const fn is_within(self, other: Self, range: i32) -> bool {
        range >= 0 && self.distance_squared(other) <= range as i64 * range as i64
    }

    /// The displacement that goes straight towards `target` by `speed`, or to it if it is nearer.
    #[inline]
    #[must_use]
    pub fn step_towards(self, target: Self, speed: i32) -> Self {
        let (offset, speed) = (target - self, i64::from(speed.max(0)));
        let length = offset.distance_squared(Self::ZERO).isqrt();
        if length <= speed {
            return offset;
        }
        let scale = |part| saturate(i64::from(part) * speed / length);
        Self::new(scale(offset.x), scale(offset.y))
    }

    /// Each coordinate brought into the range from `-limit` to `limit`.
    #[inline]
    pub(crate) fn limited(self, limit: i32) -> Self {
        Self::new(self.x.max(-limit).min(limit), self.y.max(-limit).min(limit))
    }
}

fn saturate(value: i64) -> i32 {
    value.try_into().unwrap_or(if value < 0 { i32::MIN } else { i32::MAX })
}

impl Add for Point {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x.saturating_add(other.x), self.y.saturating_add(other.y))
    }
}

impl Sub for Point {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x.saturating_sub(other.x), self.y.saturating_sub(other.y))
    }
}

/// Rounds down, so the point is in the same cell as the vector.
impl From<Vec2> for Point {
    fn from(vector: Vec2) -> Self {
        Self::new((vector.x * CELL).floor(), (vector.y * CELL).floor())
    }
}

impl From<Point> for Vec2 {
    fn from(point: Point) -> Self {
        Self::new(Fixed::int(point.x) / CELL, Fixed::int(point.y) / CELL)
    }
}

macro_rules! as_array {
    ($($type:ty),+) => {$(
        impl From<[i32; 2]> for $type {
            #[inline]
            fn from([x, y]: [i32; 2]) -> Self {
                Self { x, y }
            }
        }

        impl From<$type> for [i32; 2] {
            #[inline]
            fn from(value: $type) -> Self {
                [value.x, value.y]
            }
        }
    )+};
}
as_array!(Cell, Point);
