//! What a view shows or plays once.

use tickwire_sim::Seat;
use tickwire_sim::geometry::{Angle, Vec2};

use super::Class;

/// Something that happened in a tick. `Fired` and `Refitted` reach their own player as soon as they
/// are predicted; the rest wait until they are confirmed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// A ship fired a volley.
    Fired {
        /// Whose ship.
        seat: Seat,
        /// Its class.
        class: Class,
        /// The gun's muzzle.
        position: Vec2,
        /// Where the gun pointed.
        direction: Angle,
    },
    /// A shot cost a ship some hull.
    Hit {
        /// Whose ship.
        seat: Seat,
        /// Whose shot.
        by: Seat,
        /// Where the shot was when they touched.
        position: Vec2,
        /// The hull lost.
        damage: u8,
    },
    /// A new ship's shield stopped a shot.
    Deflected {
        /// Whose ship.
        seat: Seat,
        /// Where the shot was when they touched.
        position: Vec2,
    },
    /// The `Hit` just before took the last of a ship's hull.
    Destroyed {
        /// Whose ship.
        seat: Seat,
        /// Who gets the kill.
        by: Seat,
        /// The ship's class.
        class: Class,
        /// Where the ship was.
        position: Vec2,
        /// How it was moving.
        velocity: Vec2,
    },
    /// A shot came to the end of its range: it fell into the sea, or faded in space.
    Splashed {
        /// Where.
        position: Vec2,
    },
    /// A shot struck an island.
    StruckLand {
        /// The point of the coast.
        position: Vec2,
    },
    /// A ship entered the world, for the first time or after being destroyed.
    Launched {
        /// Whose ship.
        seat: Seat,
        /// Where.
        position: Vec2,
    },
    /// A ship changed class.
    Refitted {
        /// Whose ship.
        seat: Seat,
        /// Its new class.
        class: Class,
        /// Where it is.
        position: Vec2,
    },
}
