//! Towns, which change hands.

use serde::{Deserialize, Serialize};
use tickwire_nav::{Crowd, Teams};
use tickwire_sim::Step;

use super::{CELL, Effect, Legion, Point, Side};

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

impl Legion {
    /// A town changes hands once another side has stood alone in it for long enough.
    pub(super) fn capture_towns(&mut self, crowd: &Crowd, step: &mut Step<Self>) {
        for town in &mut self.towns {
            let Town { at, side: from, capture } = *town;
            let inside = |teams| crowd.nearest(at, Town::RADIUS, teams, |_| true);
            let intruder = inside(Teams::ALL.without(from.0)).map(|index| self.units[index].side);
            let alone = intruder.filter(|by| inside(Teams::ALL.without(by.0)).is_none());
            town.capture = alone.map(|by| match capture {
                Some((side, ticks)) if side == by => (by, ticks + 1),
                _ => (by, 1),
            });
            if let Some((by, Town::CAPTURE_TICKS)) = town.capture {
                (town.side, town.capture) = (by, None);
                step.emit(Effect::Captured { at, from, by });
            }
        }
    }
}
