//! A path, and its smoothing.

use serde::{Deserialize, Serialize};
use tickwire_sim::geometry::{Fixed, Vec2};

use crate::{Cell, Layer};

/// Smoothing looks this many waypoints ahead, which keeps its cost in proportion to the path.
const LOOKAHEAD: usize = 16;

/// Cells joined by straight lines. It can be kept in a game's state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Path {
    waypoints: Vec<Cell>,
}

impl Path {
    /// The path through cells that are joined by straight or diagonal runs. It keeps only turns.
    pub(crate) fn through(cells: impl ExactSizeIterator<Item = Cell>) -> Self {
        let direction = |from: Cell, to: Cell| (to.x.cmp(&from.x), to.y.cmp(&from.y));
        let mut waypoints = Vec::with_capacity(cells.len());
        for cell in cells {
            match &mut waypoints[..] {
                [.., last] if *last == cell => {}
                [.., before, last] if direction(*before, *last) == direction(*last, cell) => {
                    *last = cell;
                }
                _ => waypoints.push(cell),
            }
        }
        Self { waypoints }
    }

    /// The start, each turn and the goal. A unit walks to the [centre](crate::Size::centre) of each.
    pub fn waypoints(&self) -> &[Cell] {
        &self.waypoints
    }

    /// Its length in cells.
    pub fn length(&self) -> Fixed {
        let place = |cell: Cell| Vec2::int(cell.x, cell.y);
        let legs = self.waypoints.windows(2).map(|leg| place(leg[0]).distance(place(leg[1])));
        legs.fold(Fixed::ZERO, |sum, leg| sum + leg)
    }

    /// Whether a unit can still walk all of it, after the grid has changed.
    pub fn is_clear(&self, layer: &Layer) -> bool {
        self.waypoints.first().is_none_or(|&start| layer.is_open(start))
            && self.waypoints.windows(2).all(|leg| layer.has_line_of_sight(leg[0], leg[1]))
    }

    /// The path without the waypoints that a unit can skip by walking straight, at any angle.
    /// It is never longer, but need not be the shortest of all paths at any angle.
    #[must_use]
    pub fn smoothed(&self, layer: &Layer) -> Self {
        let (mut waypoints, mut rest) = (Vec::new(), &self.waypoints[..]);
        while let [from, ahead @ ..] = rest {
            waypoints.push(*from);
            let near = &ahead[..ahead.len().min(LOOKAHEAD)];
            let farthest = near.iter().rposition(|&to| layer.has_line_of_sight(*from, to));
            rest = &ahead[farthest.unwrap_or(0)..];
        }
        Self { waypoints }
    }
}
