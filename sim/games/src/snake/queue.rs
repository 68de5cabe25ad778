//! The turns that a player has asked for and the snake has yet to take.

use tickwire_sim::Invalid;

use super::Direction;

/// Enough for a quick U-turn and the turn after it. More would feel like lag.
const CAPACITY: u8 = 3;

/// Directions, oldest first.
#[derive(Clone, Copy, Debug)]
pub(super) struct Queue {
    entries: [Direction; CAPACITY as usize],
    length: u8,
}

impl Queue {
    pub const EMPTY: Self = Self { entries: [Direction::Up; CAPACITY as usize], length: 0 };

    pub fn as_slice(&self) -> &[Direction] {
        &self.entries[..self.length.into()]
    }

    /// Takes in a turn for a snake that has this `heading`.
    #[inline]
    pub fn offer(&mut self, direction: Direction, heading: Direction) {
        if direction == self.last().unwrap_or(heading) {
            return;
        }
        if self.last() == Some(direction.opposite()) || self.length == CAPACITY {
            self.length -= 1;
        }
        if direction != self.last().unwrap_or(heading) {
            self.entries[usize::from(self.length)] = direction;
            self.length += 1;
        }
    }

    pub fn is_empty(self) -> bool {
        self.length == 0
    }

    pub fn take_first(&mut self) -> Option<Direction> {
        let [first, second, third] = self.entries;
        *self = Self { entries: [second, third, first], length: self.length.checked_sub(1)? };
        Some(first)
    }

    /// The length in the lowest two bits, and then two bits an entry.
    pub fn to_bits(self) -> u8 {
        let entries = self.as_slice().iter().rfold(0, |bits, entry| bits << 2 | entry.to_bits());
        entries << 2 | self.length
    }

    pub fn from_bits(bits: u8) -> Self {
        let entries = [2, 4, 6].map(|shift| Direction::from_bits(bits >> shift));
        Self { entries, length: bits & 3 }
    }

    fn last(&self) -> Option<Direction> {
        self.as_slice().last().copied()
    }
}

impl TryFrom<&[Direction]> for Queue {
    type Error = Invalid;

    fn try_from(directions: &[Direction]) -> Result<Self, Invalid> {
        let mut queue = Self::EMPTY;
        for &direction in directions {
            let Some(entry) = queue.entries.get_mut(usize::from(queue.length)) else {
                return Err(Invalid::new(format_args!("a queue holds at most {CAPACITY} turns")));
            };
            *entry = direction;
            queue.length += 1;
        }
        Ok(queue)
    }
}
