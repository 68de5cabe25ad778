//! Moves a unit without letting it into a wall.

use crate::layer::{DOWN, LEFT, OPEN, RIGHT, UP};
use crate::{Agent, CELL, Grid, Layer, Point, Size};

/// The longest move along each axis.
pub(crate) const MAX_MOTION: i32 = 8 * CELL;
/// A step this short cannot skip a cell.
const MAX_STEP: i32 = CELL / 2;
/// Less than half a cell, so that there is room to move in the narrowest passage.
const MAX_MARGIN: i32 = CELL * 7 / 16;

impl Grid {
    /// Where a round unit ends up that tries to move by `motion`, at most 8 cells along each axis.
    ///
    /// It slides along walls, and its centre never enters or crosses a cell that is blocked for its
    /// [size](Size::of_radius). Its edge can overlap a corner. A unit that starts in a blocked cell,
    /// as when a building appears on top of it, is put in the nearest open one.
    #[inline]
    pub fn slide(&self, from: Point, radius: i32, motion: Point) -> Point {
        let radius = radius.clamp(1, Agent::MAX_RADIUS);
        let size = Size::of_radius(radius);
        let (layer, cell) = (self.layer(size), size.cell_at(from));
        if !layer.rows.contains(cell) || layer.flags[layer.slot(cell)] & OPEN == 0 {
            return layer.nearest_open(cell).map_or(from, |cell| size.centre(cell));
        }
        // The layer has already allowed for all of the radius but this part.
        let margin = (radius - (size.cells() - 1) * (CELL / 2)).min(MAX_MARGIN);
        let (mut at, mut rest) = (from - size.shift(), motion.limited(MAX_MOTION));
        let steps = (rest.x.abs().max(rest.y.abs()) + MAX_STEP - 1) / MAX_STEP;
        for steps_left in (2..=steps).rev() {
            let part = Point::new(rest.x / steps_left, rest.y / steps_left);
            (at, rest) = (step(layer, at, part, margin), rest - part);
        }
        step(layer, at, rest, margin) + size.shift()
    }
}

/// Moves along one axis and then the other, so that no corner is cut.
#[inline]
fn step(layer: &Layer, mut at: Point, motion: Point, margin: i32) -> Point {
    // A unit that has come round a corner can overlap the wall. It is eased out as it moves, and
    // not as it stands, or a resting crowd would keep pushing it back.
    let easing = (motion.x.abs() + motion.y.abs()) / 4;
    let along_axis = |from: i32, motion: i32, open_before: u8, open_after: u8| {
        let (edge, mut to) = (from & -CELL, from + motion);
        if open_before == 0 {
            to = to.max((edge + margin).min(from + easing));
        }
        if open_after == 0 {
            to = to.min((edge + CELL - margin).max(from - easing));
        }
        to
    };
    let flags = layer.flags[layer.slot(at.cell())];
    at.x = along_axis(at.x, motion.x, flags & LEFT, flags & RIGHT);
    let flags = layer.flags[layer.slot(at.cell())];
    at.y = along_axis(at.y, motion.y, flags & UP, flags & DOWN);
    at
}
