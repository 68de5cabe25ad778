//! What the view shows once.

use tickwire_sim::Seat;
use tickwire_sim::geometry::{Fixed, Vec2};

use super::{Kind, PieceId};

/// Something to see or hear.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// A vehicle or an item has appeared.
    Made {
        /// Which.
        piece: PieceId,
        /// Whether it was welded to something.
        welded: bool,
    },
    /// A vehicle or an object has gone.
    Removed {
        /// What it was.
        kind: Kind,
        /// Where it was.
        position: Vec2,
    },
    /// A hook was thrown.
    Thrown {
        /// Whose.
        seat: Seat,
        /// Whether it struck anything.
        caught: bool,
    },
    /// A player let go of their rope.
    Released {
        /// Who.
        seat: Seat,
    },
    /// Two things met hard.
    Knock {
        /// One of them.
        kind: Kind,
        /// Where.
        point: Vec2,
        /// How fast they closed, in m/s.
        speed: Fixed,
    },
    /// A player could not build or remove.
    Refused {
        /// Who.
        seat: Seat,
        /// Why.
        why: Refusal,
    },
}

/// Why nothing was built or removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The yard holds its [`limit`](super::Yard::limit) of objects.
    Full,
    /// It is beyond [`REACH`](super::REACH).
    TooFar,
    /// The player acts more often than [`ACTION_TICKS`](super::ACTION_TICKS) allows.
    TooFast,
    /// The item's middle would be beyond a wall.
    InWall,
    /// The welded whole would be larger than the physics allows.
    TooLarge,
    /// It is a vehicle or a pillar.
    Permanent,
    /// The piece or the socket that was named is not there.
    Gone,
}
