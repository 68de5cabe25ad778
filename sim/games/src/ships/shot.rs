//! A shot in flight.

use serde::{Deserialize, Serialize};
use tickwire_sim::Seat;
use tickwire_sim::geometry::{Circle, Fixed, Vec2};

use super::{Class, lattice};

/// Names a shot for its whole flight. Each ship counts its own shots, so a predicted shot keeps its
/// id whatever the other players turn out to have fired.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ShotId {
    /// Who fired it.
    pub owner: Seat,
    /// How many shots they had fired before, wrapping round.
    pub serial: u16,
}

/// A cannonball or a bolt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shot {
    pub(super) id: ShotId,
    pub(super) class: Class,
    #[serde(with = "lattice::vector")]
    pub(super) position: Vec2,
    #[serde(with = "lattice::vector")]
    pub(super) velocity: Vec2,
    pub(super) ticks_left: u8,
}

impl Shot {
    /// The radius of the circle that touches ships.
    pub const RADIUS: Fixed = Fixed::int(4);

    /// Its id.
    pub fn id(&self) -> ShotId {
        self.id
    }

    /// Who fired it. That seat always has a ship.
    pub fn owner(&self) -> Seat {
        self.id.owner
    }

    /// The class of the ship that fired it, at the time.
    pub fn class(&self) -> Class {
        self.class
    }

    /// Where it is. A tick ago it was one [`velocity`](Self::velocity) back, even if it is new.
    pub fn position(&self) -> Vec2 {
        self.position
    }

    /// How it moves in each tick.
    pub fn velocity(&self) -> Vec2 {
        self.velocity
    }

    /// How many more moves it makes, out of [`Gun::flight_ticks`](super::Gun::flight_ticks).
    pub fn ticks_left(&self) -> u8 {
        self.ticks_left
    }

    pub(super) fn circle(&self) -> Circle {
        Circle::new(self.position, Self::RADIUS)
    }
}
