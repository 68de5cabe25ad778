//! The distance from each cell to a goal, by the fast marching method.
//!
//! Fast marching is Dijkstra's algorithm with a front that is round, not eight-sided, so the slope
//! of its distances points in any direction. The search pauses between bands, each one cell wide,
//! and always settles cells in the same order. So where it has paused changes no settled cell.

use std::mem;

use crate::cast::{count, index};
use crate::layer::{DOWN, LEFT, Layer, RIGHT, UP};
use crate::point::CELL_BITS;
use crate::{CELL, Cell, Point};

const STEP: u32 = CELL.cast_unsigned();
/// Cells whose distances differ only in these bits are settled in any order.
const BUCKET_BITS: u32 = 5;
const BUCKETS_PER_BAND: u32 = STEP >> BUCKET_BITS;
/// A queued cell is at most one band ahead of the front.
const BUCKETS: u32 = 2 * BUCKETS_PER_BAND;

/// How much farther a cell is than the nearer of two neighbours, one in its row and one in its
/// column, by the difference of their distances. It solves `rise² + (rise - difference)² = STEP²`.
const RISE: [u32; index(CELL) + 1] = {
    let (mut table, mut difference) = ([0; _], 0);
    while difference <= STEP {
        let root = (16 * (2 * STEP * STEP - difference * difference)).isqrt();
        table[difference as usize] = (4 * difference + root + 4) / 8;
        difference += 1;
    }
    table
};

pub(crate) struct Field {
    /// By slot, with the bits inverted. Unreached cells are then zeros, which are cheap to allocate.
    distances: Vec<u32>,
    /// The slots at the front, by bucket. A slot can also be left over in a later bucket.
    queue: [Vec<u32>; BUCKETS as usize],
    /// How many cells come before each band. The last entry is for the first unsettled band.
    cells_before: Vec<u32>,
}

impl Field {
    pub(crate) fn new(layer: &Layer, goal: Cell) -> Self {
        let distances = vec![0; layer.flags.len()];
        let mut field = Self { distances, queue: Default::default(), cells_before: vec![0] };
        if layer.is_open(goal) {
            field.distances[layer.slot(goal)] = !0;
            field.queue[0].push(count(layer.slot(goal)));
        }
        field
    }

    #[inline]
    pub(crate) fn distance(&self, slot: usize) -> u32 {
        !self.distances[slot]
    }

    /// How many cells are in the bands before that of a slot, if the slot is settled.
    #[inline]
    pub(crate) fn cells_nearer(&self, slot: usize) -> Option<u32> {
        let band = (self.distance(slot) >> CELL_BITS) as usize;
        (band + 1 < self.cells_before.len()).then(|| self.cells_before[band])
    }

    /// The way downhill from a settled slot. It is about one cell long, or zero at the goal.
    #[inline]
    pub(crate) fn slope(&self, slot: usize, stride: usize) -> Point {
        let here = self.distance(slot);
        let along = |step: usize| {
            let (back, ahead) = (self.distance(slot - step), self.distance(slot + step));
            let drop = here.saturating_sub(back.min(ahead)).cast_signed();
            if back < ahead { -drop } else { drop }
        };
        Point::new(along(1), along(stride))
    }

    /// Settles bands until a slot is settled, or `limit` cells are. The slot must be reachable.
    pub(crate) fn settle(&mut self, layer: &Layer, slot: usize, limit: u32) {
        while self.cells_nearer(slot).is_none() {
            let band = self.cells_before.len() - 1;
            let (before, first) = (self.cells_before[band], count(band) * BUCKETS_PER_BAND);
            if before >= limit {
                break;
            }
            let buckets = first..first + BUCKETS_PER_BAND;
            let cells: u32 = buckets.map(|bucket| self.settle_bucket(layer, bucket)).sum();
            self.cells_before.push(before + cells);
        }
    }

    fn settle_bucket(&mut self, layer: &Layer, bucket: u32) -> u32 {
        let (ring, stride) = ((bucket % BUCKETS) as usize, layer.stride());
        let mut settled = 0;
        // Settling a cell can bring a neighbour into the same bucket.
        while !self.queue[ring].is_empty() {
            let mut slots = mem::take(&mut self.queue[ring]);
            for slot in slots.drain(..).map(|slot| slot as usize) {
                let distance = self.distance(slot);
                if distance >> BUCKET_BITS != bucket {
                    continue;
                }
                settled += 1;
                let flags = layer.flags[slot];
                self.relax(flags & LEFT, slot - 1, stride, distance);
                self.relax(flags & RIGHT, slot + 1, stride, distance);
                self.relax(flags & UP, slot - stride, 1, distance);
                self.relax(flags & DOWN, slot + stride, 1, distance);
            }
            if self.queue[ring].is_empty() {
                self.queue[ring] = slots;
            }
        }
        settled
    }

    /// Updates a slot from a settled neighbour at distance `from`, and from the two neighbours on
    /// the other axis, which are `across` slots away.
    #[inline(always)]
    fn relax(&mut self, open_flag: u8, slot: usize, across: usize, from: u32) {
        let old = self.distance(slot);
        if open_flag == 0 || old <= from {
            return;
        }
        let other = self.distance(slot - across).min(self.distance(slot + across));
        // Every cell must be above a neighbour, or a unit would find no way down.
        let new = (from.min(other) + RISE[from.abs_diff(other).min(STEP) as usize]).max(from + 1);
        if new < old {
            self.distances[slot] = !new;
            if new >> BUCKET_BITS != old >> BUCKET_BITS {
                self.queue[((new >> BUCKET_BITS) % BUCKETS) as usize].push(count(slot));
            }
        }
    }
}
