//! The straight scans of jump point search, 64 cells at a time.
//!
//! A shortest path only needs to turn just past the end of a wall beside it. Such a cell is a jump
//! point: its neighbour to one side is open, and the cell behind that neighbour is blocked.

use crate::bitmap::Bitmap;
use crate::cast::{count, index};

/// The first jump point after column `x` of row `y`, in the direction `step`, which is 1 or -1.
/// The column `goal` counts as a jump point. There is none if a wall comes first.
#[inline(always)]
pub(crate) fn scan(open: &Bitmap, x: i32, y: i32, step: i32, goal: Option<i32>) -> Option<i32> {
    let rows = open.rows_around(y);
    let first = index(x + 1 + step);
    let bit = if step > 0 { stop_forwards(rows, first) } else { stop_backwards(rows, first) };
    let stop = count(bit).cast_signed() - 1;
    let is_open = rows[1][bit / 64] >> (bit % 64) & 1 == 1;
    let passed = goal.filter(|goal| (goal - x) * step > 0 && (stop - goal) * step > 0);
    passed.or(is_open.then_some(stop))
}

/// The lowest bit from `first` on that is a wall or a jump point. The border guarantees one.
#[inline(always)]
fn stop_forwards([above, row, below]: [&[u64]; 3], first: usize) -> usize {
    let (mut at, mut wanted) = (first / 64, u64::MAX << (first % 64));
    loop {
        let openings = |side: &[u64]| {
            let carry = side.get(at.wrapping_sub(1)).map_or(0, |word| word >> 63);
            side[at] & !(side[at] << 1 | carry)
        };
        let stops = (!row[at] | openings(above) | openings(below)) & wanted;
        if stops != 0 {
            return at * 64 + stops.trailing_zeros() as usize;
        }
        (at, wanted) = (at + 1, u64::MAX);
    }
}

/// The highest such bit up to `first`.
#[inline(always)]
fn stop_backwards([above, row, below]: [&[u64]; 3], first: usize) -> usize {
    let (mut at, mut wanted) = (first / 64, u64::MAX >> (63 - first % 64));
    loop {
        let openings = |side: &[u64]| {
            let carry = side.get(at + 1).map_or(0, |word| word << 63);
            side[at] & !(side[at] >> 1 | carry)
        };
        let stops = (!row[at] | openings(above) | openings(below)) & wanted;
        if stops != 0 {
            return at * 64 + stops.ilog2() as usize;
        }
        (at, wanted) = (at - 1, u64::MAX);
    }
}
