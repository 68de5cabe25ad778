//! A direction in one byte, so that a unit stays small.

use serde::{Deserialize, Serialize};

use super::Point;

/// A direction in 256ths of a turn: 0 is right, and 64 is down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Facing(pub u8);

impl Facing {
    /// The direction of a short vector, to within 6 degrees. That of zero is 0.
    pub(super) fn of(Point { x, y }: Point) -> Self {
        // The share of y in |x| + |y| is close to the angle, and needs no table.
        let quarter = y.abs() * 64 / (x.abs() + y.abs()).max(1);
        let half = if x < 0 { 128 - quarter } else { quarter };
        Self((if y < 0 { -half } else { half }).to_le_bytes()[0])
    }

    /// Turned towards `target` by at most `limit`.
    pub(super) fn turned(self, target: Self, limit: i8) -> Self {
        let turn = target.0.wrapping_sub(self.0).cast_signed();
        Self(self.0.wrapping_add_signed(turn.clamp(-limit, limit)))
    }
}
