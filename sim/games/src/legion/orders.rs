//! Orders, each shared by the units that were given it.

use serde::{Deserialize, Serialize};

use super::Point;

/// One stretch of an order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leg {
    /// Where it ends.
    pub to: Point,
    /// Whether units fight what they meet on the way.
    pub attack: bool,
}
