//! Places and directions on the field.

use serde::{Deserialize, Serialize};

/// One of the four ways that a snake can head.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    /// Lowers y.
    Up,
    /// Raises y.
    Down,
    /// Lowers x.
    Left,
    /// Raises x.
    Right,
}

impl Direction {
    /// Every direction. Saved states and random choices depend on this order.
    pub const ALL: [Self; 4] = [Self::Up, Self::Down, Self::Left, Self::Right];

    /// The way back.
    pub fn opposite(self) -> Self {
        Self::from_bits(self.to_bits() ^ 1)
    }

    /// What a move adds to x and y.
    pub fn offset(self) -> (i8, i8) {
        static OFFSETS: [(i8, i8); 4] = [(0, -1), (0, 1), (-1, 0), (1, 0)];
        OFFSETS[usize::from(self.to_bits())]
    }

    /// The direction in two bits. Opposites differ in the lower.
    pub(super) fn to_bits(self) -> u8 {
        self as u8
    }

    /// The direction in the lowest two bits.
    pub(super) fn from_bits(bits: u8) -> Self {
        match bits & 3 {
            0 => Self::Up,
            1 => Self::Down,
            2 => Self::Left,
            _ => Self::Right,
        }
    }
}

/// A square of the field, counted from its top left. It is written as `[x, y]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "(u8, u8)", into = "(u8, u8)")]
pub struct Cell {
    /// The column.
    pub x: u8,
    /// The row.
    pub y: u8,
}

impl Cell {
    /// The cell one move away. Past the top or the left it wraps to 255, which is in no field.
    pub fn next(self, direction: Direction) -> Self {
        let (across, down) = direction.offset();
        Self { x: self.x.wrapping_add_signed(across), y: self.y.wrapping_add_signed(down) }
    }

    /// The move that leads to `neighbour`, if one does.
    pub fn direction_to(self, neighbour: Self) -> Option<Direction> {
        Direction::ALL.into_iter().find(|&direction| self.next(direction) == neighbour)
    }

    /// The fewest moves that lead to `other`.
    pub fn distance(self, other: Self) -> u16 {
        u16::from(self.x.abs_diff(other.x)) + u16::from(self.y.abs_diff(other.y))
    }
}

impl From<(u8, u8)> for Cell {
    fn from((x, y): (u8, u8)) -> Self {
        Self { x, y }
    }
}

impl From<Cell> for (u8, u8) {
    fn from(cell: Cell) -> Self {
        (cell.x, cell.y)
    }
}

/// A cell as one number, which a move changes by one addition. Past an edge it is in no field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Spot(u16);

impl Spot {
    /// From one row to the next, whatever the field's width.
    pub const ROW: usize = 256;

    pub fn next(self, direction: Direction) -> Self {
        const OFFSETS: [i16; 4] = [-256, 256, -1, 1];
        Self(self.0.wrapping_add_signed(OFFSETS[usize::from(direction.to_bits())]))
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn cell(self) -> Cell {
        let [x, y] = self.0.to_le_bytes();
        Cell { x, y }
    }
}

impl From<Cell> for Spot {
    fn from(cell: Cell) -> Self {
        Self(u16::from_le_bytes([cell.x, cell.y]))
    }
}
