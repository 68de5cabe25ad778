//! The cells that a snake covers.

use smallvec::SmallVec;

use super::{Cell, Direction};

const MOVES_PER_BYTE: u32 = 4;
/// Spent moves are dropped this many bytes at a time, so that a long body is seldom shifted.
const DROPPED_BYTES: u32 = 8;

/// A chain of one or more cells, kept as the moves that lead from its tail to its head.
#[derive(Clone, Debug)]
pub struct Body {
    head: Cell,
    tail: Cell,
    /// Two bits a move, oldest first. Up to about 100 fit inline, and clone with no allocation.
    moves: SmallVec<[u8; 32]>,
    /// The moves from `first` up to `end` are the body's; those before are spent.
    first: u32,
    end: u32,
}

impl Body {
    pub(super) fn lone_head(cell: Cell) -> Self {
        Self { head: cell, tail: cell, moves: SmallVec::new(), first: 0, end: 0 }
    }

    /// The front cell.
    pub fn head(&self) -> Cell {
        self.head
    }

    /// The last cell, which is the head if there is no other.
    pub fn tail(&self) -> Cell {
        self.tail
    }

    /// How many cells it covers.
    pub fn length(&self) -> u32 {
        self.end - self.first + 1
    }

    /// The way from the head to the segment behind it. A lone head has none.
    pub fn towards_neck(&self) -> Option<Direction> {
        self.moves().next_back().map(Direction::opposite)
    }

    /// The cells, head first.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        let mut back = self.moves().rev().map(Direction::opposite);
        std::iter::successors(Some(self.head), move |cell| Some(cell.next(back.next()?)))
    }

    /// The moves that lead from the tail to the head.
    pub(super) fn moves(&self) -> impl DoubleEndedIterator<Item = Direction> {
        let bytes = self.moves.as_slice();
        (self.first..self.end).map(move |index| {
            let (byte, shift) = locate(index);
            Direction::from_bits(bytes[byte] >> shift)
        })
    }

    /// Adds a new head.
    pub(super) fn extend(&mut self, direction: Direction) {
        let (byte, shift) = locate(self.end);
        if shift == 0 {
            self.moves.push(0);
        }
        self.moves[byte] |= direction.to_bits() << shift;
        self.end += 1;
        self.head = self.head.next(direction);
    }

    /// Drops the tail and returns its cell, unless it is a lone head.
    pub(super) fn shorten(&mut self) -> Option<Cell> {
        let vacated = self.tail;
        let oldest = self.moves().next()?;
        self.tail = vacated.next(oldest);
        self.first += 1;
        if self.first == DROPPED_BYTES * MOVES_PER_BYTE {
            self.moves.drain(..DROPPED_BYTES as usize);
            self.end -= self.first;
            self.first = 0;
        }
        Some(vacated)
    }
}

/// The byte that holds a move, and the place of the move's bits in it.
pub(super) fn locate(index: u32) -> (usize, u32) {
    ((index / MOVES_PER_BYTE) as usize, index % MOVES_PER_BYTE * 2)
}
