//! What a world is made with.

use serde::{Deserialize, Serialize};
use tickwire_sim::geometry::{Bounds, Vec2};

use crate::Error;
use crate::limits::{MAX_GRAVITY, MAX_POSITION, MAX_RATE, MAX_SUBSTEPS, MIN_RATE, MIN_WIDTH};
use crate::number::{Num, Vector};

/// What stays the same for the life of a [`World`](crate::World).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Config {
    pub(crate) rate: u16,
    pub(crate) substeps: u8,
    pub(crate) arena: Bounds,
    pub(crate) gravity: Vec2,
    pub(crate) sleeping: bool,
}

impl Config {
    /// A world that takes `rate` steps a second, and has walls of endless thickness around `arena`.
    pub const fn new(rate: u16, arena: Bounds) -> Self {
        Self { rate, substeps: 4, arena, gravity: Vec2::ZERO, sleeping: true }
    }

    /// The acceleration of every body, in m/s². There is none by default.
    #[must_use]
    pub const fn gravity(self, gravity: Vec2) -> Self {
        Self { gravity, ..self }
    }

    /// How often the solver runs in a step: 4 by default. More make stacks and ropes stiffer.
    #[must_use]
    pub const fn substeps(self, substeps: u8) -> Self {
        Self { substeps, ..self }
    }

    /// Whether bodies that have come to rest are left alone until disturbed, as by default.
    #[must_use]
    pub const fn sleeping(self, sleeping: bool) -> Self {
        Self { sleeping, ..self }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if !(MIN_RATE..=MAX_RATE).contains(&self.rate)
            || !(1..=MAX_SUBSTEPS).contains(&self.substeps)
        {
            return Err(Error::Rate);
        }
        let (min, max) = (self.arena.min(), self.arena.max());
        let farthest = max.x.max(max.y).max(-min.x.min(min.y));
        if farthest > MAX_POSITION || (max.x - min.x).min(max.y - min.y) < MIN_WIDTH {
            return Err(Error::Arena);
        }
        if !self.gravity.is_within(Vec2::ZERO, MAX_GRAVITY) {
            return Err(Error::Gravity);
        }
        Ok(())
    }

    pub(crate) fn timing(&self) -> Timing {
        let rate = i32::from(self.rate);
        let substep_rate = rate * i32::from(self.substeps);
        Timing {
            step_s: Num::ratio(1, rate),
            substep_rate,
            substep_share: Num::ratio(1, self.substeps.into()),
            fall: Vector::of(self.gravity / rate),
        }
    }

    /// Each wall as the direction into it, and how far that way its face is.
    pub(crate) fn walls(&self) -> [(Vector, Num); 4] {
        let (min, max) = (Vector::of(self.arena.min()), Vector::of(self.arena.max()));
        let (x, y) = (Vector::X, Vector::X.perpendicular());
        [(-x, -min.x), (x, max.x), (-y, -min.y), (y, max.y)]
    }
}

/// What follows from the rate, worked out once a step.
#[derive(Clone, Copy)]
pub(crate) struct Timing {
    pub step_s: Num,
    /// Substeps a second.
    pub substep_rate: i32,
    /// The part of a step that a substep is.
    pub substep_share: Num,
    /// The velocity that gravity adds in a step.
    pub fall: Vector,
}

impl Timing {
    /// The speed that covers `distance` in a substep, up to more than any that the solver meets.
    #[inline]
    pub fn speed_to_cover(&self, distance: Num) -> Num {
        Num(distance.0 * i64::from(self.substep_rate)).within(Num::int(8_192))
    }

    /// How far `speed` goes in a substep.
    #[inline]
    pub fn covered_at(&self, speed: Num) -> Num {
        Num(speed.0 / i64::from(self.substep_rate))
    }
}
