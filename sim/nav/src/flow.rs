//! What a flow field tells a unit.

use std::fmt;
use std::sync::{Arc, Mutex};

use crate::cache::lock;
use crate::field::Field;
use crate::{CELL, Cell, Layer, Point};

/// A flow field: the way to one goal from everywhere, for units of one size.
///
/// [`FlowCache::towards`](crate::FlowCache::towards) gives it. Get it once for each group in each
/// step. Its answers depend only on the layer, the goal and the [budget](Self::with_budget).
#[derive(Clone)]
pub struct Flow<'a> {
    pub(crate) layer: &'a Layer,
    pub(crate) goal: Cell,
    pub(crate) field: Arc<Mutex<Field>>,
    pub(crate) budget: u32,
}

/// The way to a goal from one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Heading {
    /// Where to go. It is about [`CELL`] long, and zero in the goal's cell.
    pub direction: Point,
    /// About how far it is to walk, in the units of a [`Point`].
    pub distance: i32,
    /// How many cells are nearer to the goal, with distances rounded down to whole cells. Any
    /// [budget](Flow::with_budget) above this number reaches the cell.
    pub cells_nearer: u32,
}

impl Flow<'_> {
    /// The same field, cut off after the `cells` cells nearest to the goal and any others at the
    /// same whole distance. It never computes more than those.
    ///
    /// The cut is in the same place whatever the cache holds. To spread a long search over several
    /// ticks, keep a budget with the order, and raise it in each tick.
    #[must_use]
    pub fn with_budget(self, cells: u32) -> Self {
        Self { budget: cells, ..self }
    }

    /// The way for a unit whose centre is at `at`. There is none if the unit cannot reach the goal,
    /// or is beyond the budget.
    ///
    /// The field is computed from the goal outwards, only as far as it has been asked about.
    #[inline]
    pub fn heading(&self, at: Point) -> Option<Heading> {
        let cell = self.layer.size().cell_at(at);
        let slot = self.layer.rows.contains(cell).then(|| self.layer.slot(cell))?;
        let field = &mut *lock(&self.field);
        let cells_nearer = field.cells_nearer(slot).or_else(|| self.extend(field, cell))?;
        (cells_nearer < self.budget).then(|| Heading {
            direction: field.slope(slot, self.layer.stride()),
            distance: field.distance(slot).cast_signed(),
            cells_nearer,
        })
    }

    #[cold]
    fn extend(&self, field: &mut Field, cell: Cell) -> Option<u32> {
        let slot = self.layer.are_connected(cell, self.goal).then(|| self.layer.slot(cell))?;
        field.settle(self.layer, slot, self.budget);
        field.cells_nearer(slot)
    }
}

impl Heading {
    /// The displacement of one tick, for a unit that moves by `speed` in a tick.
    #[inline]
    pub fn velocity(self, speed: i32) -> Point {
        let scale = |part: i32| {
            part.saturating_mul(speed).saturating_add(part.signum() * (CELL / 2)) / CELL
        };
        Point::new(scale(self.direction.x), scale(self.direction.y))
    }

    /// Whether a unit should stop here, when `arrived` units of its group have stopped before it.
    ///
    /// A unit stops on reaching the ground that those units need. That ground grows from the goal
    /// along the field, so it fits a corridor as well as a plain. The game keeps the count with the
    /// order, and makes a unit that has arrived [idle](crate::Stance::Idle).
    #[inline]
    pub fn has_arrived(self, arrived: u32, radius: i32) -> bool {
        // Each unit gets a little more than the square around its circle.
        let area = 5 * u64::from(radius.unsigned_abs().min(1 << 12)).pow(2);
        let cell_area = u64::from((CELL * CELL).cast_unsigned());
        u64::from(self.cells_nearer) * cell_area <= u64::from(arrived) * area
    }
}

impl fmt::Debug for Flow<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Flow").field("goal", &self.goal).finish_non_exhaustive()
    }
}
