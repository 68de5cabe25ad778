//! Places and directions, in small integers so that a unit stays small.

use serde::{Deserialize, Serialize};

/// The width of a cell of the map, in the units of a [`Point`].
pub const CELL: i32 = 256;

/// A place, in 256ths of a cell from the top left corner of the map. The y axis points down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "[i32; 2]", into = "[i32; 2]")]
pub struct Point {
    /// To the right.
    pub x: i32,
    /// Down.
    pub y: i32,
}

impl Point {
    /// A point from its coordinates.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The middle of a cell.
    pub const fn of_cell(x: i32, y: i32) -> Self {
        Self::new(x * CELL + CELL / 2, y * CELL + CELL / 2)
    }

    /// The column and row of the cell that it is in.
    pub const fn cell(self) -> (i32, i32) {
        (self.x.div_euclid(CELL), self.y.div_euclid(CELL))
    }

    /// The square of the distance between two points of a map.
    pub const fn distance_squared(self, other: Self) -> i64 {
        let (x, y) = (other.x as i64 - self.x as i64, other.y as i64 - self.y as i64);
        x * x + y * y
    }

    /// Whether another point of the map is at most `range` away.
    pub const fn is_within(self, other: Self, range: i32) -> bool {
        self.distance_squared(other) <= range as i64 * range as i64
    }
}

impl From<[i32; 2]> for Point {
    fn from([x, y]: [i32; 2]) -> Self {
        Self { x, y }
    }
}

impl From<Point> for [i32; 2] {
    fn from(point: Point) -> Self {
        [point.x, point.y]
    }
}

/// A direction in 256ths of a turn: 0 is right, and 64 is down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Facing(pub u8);

impl Facing {
    /// The direction of a short vector, to within 6 degrees. That of zero is 0.
    pub(super) fn of([x, y]: [i32; 2]) -> Self {
        // The share of y in |x| + |y| is close to the angle, and needs no table.
        let quarter = y.abs() * 64 / (x.abs() + y.abs()).max(1);
        let half = if x < 0 { 128 - quarter } else { quarter };
        Self((if y < 0 { -half } else { half }).to_le_bytes()[0])
    }

    /// Turned towards `target` by at most `limit`.
    pub(super) fn turned(self, target: Self, limit: i8) -> Self {
        let turn = target.0.wrapping_sub(self.0).cast_signed();
        Self(self.0.wrapping_add_signed(turn.clamp(-limit, limit)))
    }
}
