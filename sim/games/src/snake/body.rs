//! The cells that a snake covers.

use std::collections::VecDeque;

use super::{Cell, Direction, cell::Spot};

const RECENT_MOVES: u32 = u128::BITS / 2;

/// A chain of one or more cells, kept as the moves that lead from its tail to its head.
#[derive(Clone, Debug)]
pub struct Body {
    pub(super) head: Spot,
    tail: Spot,
    move_count: u32,
    /// The latest moves at two bits each, newest lowest. Most snakes have no others, and so move
    /// and clone with no allocation.
    recent: u128,
    /// The moves before those, oldest first.
    older: VecDeque<Direction>,
}

impl Body {
    pub(super) fn lone_head(cell: Cell) -> Self {
        Self {
            head: cell.into(),
            tail: cell.into(),
            move_count: 0,
            recent: 0,
            older: VecDeque::new(),
        }
    }

    /// The front cell.
    pub fn head(&self) -> Cell {
        self.head.cell()
    }

    /// The last cell, which is the head if there is no other.
    pub fn tail(&self) -> Cell {
        self.tail.cell()
    }

    /// How many cells it covers.
    pub fn length(&self) -> u32 {
        self.move_count + 1
    }

    /// The way from the head to the segment behind it. A lone head has none.
    pub fn towards_neck(&self) -> Option<Direction> {
        (self.move_count > 0).then(|| self.recent_move(0).opposite())
    }

    /// The cells, head first.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        let mut back = self.moves().rev().map(Direction::opposite);
        std::iter::successors(Some(self.head()), move |cell| Some(cell.next(back.next()?)))
    }

    /// The moves that lead from the tail to the head.
    pub(super) fn moves(&self) -> impl DoubleEndedIterator<Item = Direction> {
        let ages = (0..self.move_count.min(RECENT_MOVES)).rev();
        self.older.iter().copied().chain(ages.map(|age| self.recent_move(age)))
    }

    /// Adds a new head.
    #[inline]
    pub(super) fn extend(&mut self, direction: Direction) {
        if self.move_count >= RECENT_MOVES {
            self.older.push_back(self.recent_move(RECENT_MOVES - 1));
        }
        self.recent = self.recent << 2 | u128::from(direction.to_bits());
        self.move_count += 1;
        // A forged body can leave the field here, and is refused by the cell that it names.
        self.head = self.head().next(direction).into();
    }

    /// Drops the tail and returns its cell, unless it is a lone head.
    #[inline]
    pub(super) fn shorten(&mut self) -> Option<Spot> {
        self.move_count = self.move_count.checked_sub(1)?;
        let oldest = self.older.pop_front().unwrap_or_else(|| self.recent_move(self.move_count));
        let vacated = self.tail;
        self.tail = vacated.next(oldest);
        Some(vacated)
    }

    /// Does both, and returns the cell that it has left.
    #[inline]
    pub(super) fn slide(&mut self, direction: Direction) -> Spot {
        let vacated = self.tail;
        if self.move_count >= RECENT_MOVES {
            self.slide_long(direction);
        } else {
            self.recent = self.recent << 2 | u128::from(direction.to_bits());
            self.head = self.head.next(direction);
            self.tail = vacated.next(self.recent_move(self.move_count));
        }
        vacated
    }

    #[cold]
    fn slide_long(&mut self, direction: Direction) {
        self.extend(direction);
        self.shorten();
    }

    fn recent_move(&self, age: u32) -> Direction {
        Direction::from_bits((self.recent >> (2 * age)).to_le_bytes()[0])
    }
}
