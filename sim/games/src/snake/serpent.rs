//! One player's snake.

use tickwire_sim::{Name, Seat};

use super::{Body, Cell, Direction, cell::Spot, queue::Queue};

/// One player's snake.
#[derive(Clone, Debug)]
pub struct Serpent {
    pub(super) seat: Seat,
    pub(super) name: Name,
    pub(super) colour: u8,
    pub(super) away: bool,
    pub(super) blocked: bool,
    pub(super) heading: Direction,
    pub(super) queue: Queue,
    pub(super) body: Option<Body>,
}

impl Serpent {
    pub(super) fn new(seat: Seat, name: Name, colour: u8) -> Self {
        let (heading, queue) = (Direction::Up, Queue::EMPTY);
        Self { seat, name, colour, away: false, blocked: false, heading, queue, body: None }
    }

    /// The player's seat.
    pub fn seat(&self) -> Seat {
        self.seat
    }

    /// The player's name.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// A number below 32 that no other snake has, kept until the player leaves.
    pub fn colour(&self) -> u8 {
        self.colour
    }

    /// Whether the player's link is lost. The snake moves on regardless.
    pub fn is_away(&self) -> bool {
        self.away
    }

    /// Whether it could not move on the latest tick.
    pub fn is_blocked(&self) -> bool {
        self.blocked
    }

    /// Where its head points.
    pub fn heading(&self) -> Direction {
        self.heading
    }

    /// The turns that it has yet to take, oldest first.
    pub fn queue(&self) -> &[Direction] {
        self.queue.as_slice()
    }

    /// Its body, unless it is waiting for room on the field.
    pub fn body(&self) -> Option<&Body> {
        self.body.as_ref()
    }

    /// How many cells it covers.
    pub fn length(&self) -> u32 {
        self.body().map_or(0, Body::length)
    }

    /// The cells that it covers, head first.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        self.body.iter().flat_map(Body::cells)
    }

    pub(super) fn ahead(&self) -> Option<Spot> {
        self.body().map(|body| body.head.next(self.heading))
    }

    #[inline]
    pub(super) fn queue_turn(&mut self, direction: Direction) {
        if self.body.is_some() {
            self.queue.offer(direction, self.heading);
        }
    }

    /// Takes the first queued direction that does not point at the neck.
    #[inline]
    pub(super) fn turn(&mut self) {
        let neck = self.body().and_then(Body::towards_neck);
        let mut turns = std::iter::from_fn(|| self.queue.take_first());
        self.heading = turns.find(|&way| Some(way) != neck).unwrap_or(self.heading);
    }
}
