//! Towns, which change hands and raise units.

use serde::{Deserialize, Serialize};

use super::{CELL, Point, Side};

/// A town. It blocks nobody's way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Town {
    /// Its middle, which never moves.
    pub at: Point,
    /// Who holds it.
    pub side: Side,
    /// Another side that stands alone in it, and for how many ticks it has.
    pub capture: Option<(Side, u8)>,
}

impl Town {
    /// A unit this near to a town's middle stands in it.
    pub const RADIUS: i32 = 4 * CELL;
    /// How long a side must stand alone in a town to take it.
    pub const CAPTURE_TICKS: u8 = 40;
}
