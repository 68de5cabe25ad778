//! Agents sorted by cell, to find those near a place.

use std::ops::Range;

use crate::cast::{count, index};
use crate::point::CELL_BITS;
use crate::{Agent, CELL, Grid, Point, Stance, Teams};

/// A block is 4 by 4 cells.
const BLOCK_CELLS: i32 = 4;
const BLOCK: i32 = BLOCK_CELLS * CELL;
const BLOCK_BITS: u32 = BLOCK.ilog2();
const BUCKETS_PER_AGENT: usize = 4;
/// Rows that share buckets are at least this far apart, which is more than any two agents reach.
const MIN_ROWS: usize = 40;
const MAX_RANGE: i32 = 64 * CELL;
const MAX_CANDIDATES: usize = 512;

/// An agent in 16 bytes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Entry {
    pub(crate) at: Point,
    pub(crate) index: u32,
    pub(crate) radius: i16,
    team: u8,
    pub(crate) stance: Stance,
}

/// The cells of a row have consecutive buckets. The rows wrap around in a table whose size follows
/// the number of agents, so a bucket can also hold agents from far away.
#[derive(Clone, Default)]
pub(crate) struct Buckets {
    pub(crate) entries: Vec<Entry>,
    /// Where each agent is in `entries`.
    ranks: Vec<u32>,
    /// Where each bucket begins in `entries`, and then where the last one ends.
    starts: Vec<u32>,
    /// The teams in each block, row by row.
    teams: Vec<u32>,
    width: i32,
    height: i32,
    /// The size of the table, minus 1.
    mask: usize,
}

impl Buckets {
    /// A counting sort of agents that are inside the grid.
    pub(crate) fn rebuild(&mut self, grid: &Grid, agents: &[Agent]) {
        (self.width, self.height) = (grid.width(), grid.height());
        let (width, height) = (index(self.width), index(self.height));
        let wanted = (agents.len() * BUCKETS_PER_AGENT).max(width * MIN_ROWS);
        self.mask = wanted.min(width * height).next_power_of_two() - 1;
        self.starts.clear();
        self.starts.resize(self.mask + width + 2, 0);
        self.teams.clear();
        self.teams.resize(self.block(0, (self.height - 1) / BLOCK_CELLS + 1), 0);
        self.ranks.clear();
        for agent in agents {
            let bucket = self.bucket(agent.at.x >> CELL_BITS, agent.at.y >> CELL_BITS);
            self.ranks.push(self.starts[bucket + 1]);
            self.starts[bucket + 1] += 1;
            let block = self.block(agent.at.x >> BLOCK_BITS, agent.at.y >> BLOCK_BITS);
            self.teams[block] |= Teams::only(agent.team).0;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.entries.resize(agents.len(), Entry::default());
        for (index, &Agent { at, radius, team, stance }) in agents.iter().enumerate() {
            let bucket = self.bucket(at.x >> CELL_BITS, at.y >> CELL_BITS);
            self.ranks[index] += self.starts[bucket];
            let radius = radius.try_into().unwrap_or(i16::MAX);
            self.entries[self.ranks[index] as usize] =
                Entry { at, index: count(index), radius, team, stance };
        }
    }

    /// Where an agent is in `entries`.
    #[inline]
    pub(crate) fn rank(&self, index: usize) -> usize {
        self.ranks[index] as usize
    }

    /// The first and last cell, on each axis, of the part of the grid within `reach` of a place.
    #[inline]
    pub(crate) fn cells_around(&self, at: Point, reach: i32) -> [[i32; 2]; 2] {
        [(at.x, self.width), (at.y, self.height)].map(|(middle, cells)| {
            [((middle - reach) >> CELL_BITS).max(0), ((middle + reach) >> CELL_BITS).min(cells - 1)]
        })
    }

    /// The entries of some cells in one row.
    #[inline]
    pub(crate) fn span(&self, [left, right]: [i32; 2], y: i32) -> Range<usize> {
        let row = self.bucket(0, y);
        self.starts[row + index(left)] as usize..self.starts[row + index(right) + 1] as usize
    }

    #[inline]
    fn bucket(&self, x: i32, y: i32) -> usize {
        (index(y * self.width) & self.mask) + index(x)
    }

    #[inline]
    fn block(&self, x: i32, y: i32) -> usize {
        index(y) * index(self.width).div_ceil(index(BLOCK_CELLS)) + index(x)
    }

    pub(crate) fn nearest(
        &self,
        at: Point,
        range: i32,
        teams: Teams,
        mut filter: impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        let (at, range) = (at.limited(1 << 24), range.clamp(-1, MAX_RANGE));
        let [[left, right], [top, bottom]] = self.cells_around(at, range);
        if range < 0 || left > right || top > bottom {
            return None;
        }
        // Most units have no enemy in range, and this is all that they pay.
        if (top / BLOCK_CELLS..=bottom / BLOCK_CELLS).all(|y| !self.holds(teams, [left, right], y))
        {
            return None;
        }
        let mut best = (i64::from(range * range), u32::MAX);
        let mut candidates_left = MAX_CANDIDATES;
        // Rows are visited from the middle outwards, and each find narrows those that remain.
        let middle = (at.y >> CELL_BITS).clamp(top, bottom);
        let mut reach = range;
        for turn in 0..=2 * (middle - top).max(bottom - middle) {
            let y = middle + if turn % 2 == 0 { turn / 2 } else { -(turn + 1) / 2 };
            let [columns, [top, bottom]] = self.cells_around(at, reach);
            if (turn + 1) / 2 > (middle - top).max(bottom - middle) {
                break;
            }
            if y < top || y > bottom {
                continue;
            }
            let Some(columns) = self.trim(teams, columns, y / BLOCK_CELLS) else { continue };
            let row = &self.entries[self.span(columns, y)];
            let before = best;
            for entry in row.iter().take(candidates_left) {
                if Teams::only(entry.team).0 & teams.0 != 0 && entry.at.y >> CELL_BITS == y {
                    let found = (at.distance_squared(entry.at), entry.index);
                    if found < best && filter(entry.index as usize) {
                        best = found;
                    }
                }
            }
            candidates_left = candidates_left.saturating_sub(row.len());
            if best != before {
                reach = u32::try_from(best.0).map_or(reach, |it| it.isqrt().cast_signed());
            }
        }
        (best.1 != u32::MAX).then_some(best.1 as usize)
    }

    /// Whether any of `teams` is in the blocks that cover some columns, in one row of blocks.
    #[inline]
    fn holds(&self, teams: Teams, columns: [i32; 2], block_y: i32) -> bool {
        self.blocks(columns, block_y).iter().fold(0, |all, block| all | block) & teams.0 != 0
    }

    /// The same columns, without the blocks at either end that hold none of `teams`.
    #[inline]
    fn trim(&self, teams: Teams, [left, right]: [i32; 2], block_y: i32) -> Option<[i32; 2]> {
        let blocks = self.blocks([left, right], block_y);
        let first = blocks.iter().position(|block| block & teams.0 != 0)?;
        let last = blocks.iter().rposition(|block| block & teams.0 != 0)?;
        let column = |block| (left / BLOCK_CELLS + count(block).cast_signed()) * BLOCK_CELLS;
        Some([left.max(column(first)), right.min(column(last + 1) - 1)])
    }

    #[inline]
    fn blocks(&self, [left, right]: [i32; 2], block_y: i32) -> &[u32] {
        &self.teams
            [self.block(left / BLOCK_CELLS, block_y)..=self.block(right / BLOCK_CELLS, block_y)]
    }
}
