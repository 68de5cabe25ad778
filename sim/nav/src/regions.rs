//! Connected components, found by joining runs of open cells.
//!
//! A diagonal step needs both cells beside it to be open, so it connects nothing new. A map has far
//! fewer runs than cells, which makes it cheap to label again after a change.

use crate::Cell;
use crate::bitmap::Bitmap;
use crate::cast::{count, index};

#[derive(Clone)]
pub(crate) struct Regions {
    /// Row by row, from left to right.
    runs: Vec<Run>,
    /// Where each row begins in `runs`, and then where the last one ends.
    starts: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Run {
    first: i32,
    last: i32,
    /// The index of its region's first run. During labelling it is the parent in a union-find.
    region: u32,
}

impl Regions {
    pub(crate) fn new(open: &Bitmap) -> Self {
        let (mut runs, mut starts, mut above) = (Vec::new(), vec![0], 0);
        for y in 0..open.height {
            let start = runs.len();
            push_runs(open.row(y), &mut runs);
            let mut below = start;
            while above < start && below < runs.len() {
                let (upper, lower) = (runs[above], runs[below]);
                if upper.first <= lower.last && lower.first <= upper.last {
                    let (a, b) = (root(&mut runs, above), root(&mut runs, below));
                    runs[a.max(b)].region = count(a.min(b));
                }
                *(if upper.last < lower.last { &mut above } else { &mut below }) += 1;
            }
            above = start;
            starts.push(runs.len());
        }
        // A parent comes before its children, so one pass gives each run its root.
        for at in 0..runs.len() {
            runs[at].region = runs[runs[at].region as usize].region;
        }
        Self { runs, starts }
    }

    /// The region of a cell, which must be open.
    pub(crate) fn of(&self, cell: Cell) -> u32 {
        let row = self.row(cell.y);
        row[row.partition_point(|run| run.last < cell.x)].region
    }

    /// The nearest open cell to one that is inside the grid, in one region or in any.
    pub(crate) fn nearest(&self, to: Cell, region: Option<u32>) -> Option<Cell> {
        self.runs.first()?;
        let height = count(self.starts.len() - 1).cast_signed();
        let is_wanted = |run: &&Run| region.is_none_or(|region| run.region == region);
        let mut best = (i32::MAX, None);
        for rise in 0..height {
            if rise * rise >= best.0 {
                break;
            }
            for y in [to.y - rise, to.y + rise].into_iter().filter(|y| (0..height).contains(y)) {
                let row = self.row(y);
                let (left, right) = row.split_at(row.partition_point(|run| run.last < to.x));
                let sides = [left.iter().rfind(is_wanted), right.iter().find(is_wanted)];
                for x in sides.into_iter().flatten().map(|run| to.x.clamp(run.first, run.last)) {
                    best = best.min(((x - to.x).pow(2) + rise * rise, Some(Cell::new(x, y))));
                }
            }
        }
        best.1
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.runs[..]) + size_of_val(&self.starts[..])
    }

    fn row(&self, y: i32) -> &[Run] {
        &self.runs[self.starts[index(y)]..self.starts[index(y + 1)]]
    }
}

fn push_runs(row: &[u64], runs: &mut Vec<Run>) {
    let (mut carry, mut begun) = (0, None);
    // The first bit of a row is the border, at column -1.
    for (left, &word) in (-1..).step_by(64).zip(row) {
        let mut edges = word ^ (word << 1 | carry);
        carry = word >> 63;
        while edges != 0 {
            let x = left + edges.trailing_zeros().cast_signed();
            edges &= edges - 1;
            match begun.take() {
                Some(first) => runs.push(Run { first, last: x - 1, region: count(runs.len()) }),
                None => begun = Some(x),
            }
        }
    }
}

fn root(runs: &mut [Run], mut at: usize) -> usize {
    while runs[at].region as usize != at {
        runs[at].region = runs[runs[at].region as usize].region;
        at = runs[at].region as usize;
    }
    at
}
