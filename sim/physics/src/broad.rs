//! The broad phase: which boxes overlap. It keeps nothing between steps.
//!
//! The plane is cut into strips a few boxes high, and each strip is swept from left to right.
//! Unlike the cells of a grid, strips cost little for a box that is far larger than the rest.

use crate::limits::{MAX_OPEN, MAX_PARTNERS};
use crate::number::{Num, Vector};

/// The space that a body may take up during a step, in 1/256 m from a corner beyond all arenas.
#[derive(Clone, Copy, Default)]
pub struct Area {
    min: [u32; 2],
    max: [u32; 2],
    body: u16,
    /// Areas of the same family are never paired.
    family: u16,
}

/// The family of all that is fixed. No crowd of other partners keeps an area from meeting it.
pub const FIXED: u16 = u16::MAX;
/// A coordinate takes 22 bits.
const MAX_UNITS: u32 = (1 << 22) - 1;

#[inline]
fn units(coordinate: Num) -> u32 {
    u32::try_from((coordinate.0 >> 16) + (1 << 21)).unwrap_or(0).min(MAX_UNITS)
}

impl Area {
    /// The box between two corners as it moves by `travel`, with `slack` all round.
    #[inline]
    pub fn new(
        body: u16,
        family: u16,
        (min, max): (Vector, Vector),
        travel: Vector,
        slack: Num,
    ) -> Self {
        let back = Vector::new(travel.x.min(Num::ZERO) - slack, travel.y.min(Num::ZERO) - slack);
        let (min, max) = (min + back, max + travel - back);
        Self { min: [units(min.x), units(min.y)], max: [units(max.x), units(max.y)], body, family }
    }
}

/// The bodies whose areas overlap, each pair once and all in order.
pub fn overlapping(areas: &[Area]) -> Vec<[u16; 2]> {
    // At twice the mean height or more, the strips hold at most 2.5 entries for each area.
    let heights: u64 = areas.iter().map(|area| u64::from(area.max[1] - area.min[1])).sum();
    let strip_bits = (heights / areas.len().max(1) as u64).max(1).ilog2() + 2;

    // An entry is its strip, its left edge and its area's index, so no two are equal.
    let mut entries = Vec::with_capacity(areas.len() * 2);
    for (index, area) in (0..).zip(areas) {
        for strip in area.min[1] >> strip_bits..(area.max[1] >> strip_bits) + 1 {
            entries.push(u64::from(strip) << 38 | u64::from(area.min[0]) << 16 | index);
        }
    }
    entries.sort_unstable();

    let mut pairs = Vec::with_capacity(areas.len());
    let mut open: Vec<Area> = Vec::new();
    for strip in entries.chunk_by(|a, b| a >> 38 == b >> 38) {
        open.clear();
        for entry in strip {
            let area = areas[(entry & 0xffff) as usize];
            let enough = pairs.len() + MAX_PARTNERS;
            open.retain(|other| other.max[0] >= area.min[0]);
            for other in &open {
                // Of the strips that two areas share, the first one reports them.
                let top = area.min[1].max(other.min[1]);
                if (top <= area.max[1].min(other.max[1]))
                    & (u64::from(top >> strip_bits) == entry >> 38)
                    & (area.family != other.family)
                    && (pairs.len() < enough || area.family == FIXED || other.family == FIXED)
                {
                    pairs.push([area.body.min(other.body), area.body.max(other.body)]);
                }
            }
            if open.len() < MAX_OPEN {
                open.push(area);
            }
        }
    }
    pairs.sort_unstable_by_key(|&pair| order(pair));
    pairs
}

/// A pair as one number, which compares faster.
#[inline]
pub fn order([a, b]: [u16; 2]) -> u32 {
    u32::from(a) << 16 | u32::from(b)
}
