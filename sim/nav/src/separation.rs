//! How overlapping agents push and slow each other.

use std::ops::Range;

use crate::buckets::{Buckets, Entry};
use crate::cast::index;
use crate::point::CELL_BITS;
use crate::slide::MAX_MOTION;
use crate::{Point, Stance};

/// How many agents one agent looks at, for each cell in its reach. It keeps a heap linear.
const CANDIDATES_PER_CELL: usize = 6;
/// Shares and fractions are in 256ths.
const WHOLE: i32 = 256;
/// The part of its speed that an agent keeps in the tightest jam, so that no jam lasts for good.
const MIN_SPEED: i32 = WHOLE / 8;

/// What an agent's neighbours do to it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contact {
    /// The sum of their pushes, in 16ths of the units of a [`Point`].
    push: Point,
    /// The deepest overlap to the left, to the right, above and below, with agents that are not idle.
    blocked: [i16; 4],
}

impl Contact {
    /// The move of an agent that wants to move by `velocity`.
    ///
    /// Pushes alone cannot hold back the weight of a deep crowd. So an agent also slows down when
    /// it overlaps another ahead of it, and a queue forms.
    #[inline]
    pub(crate) fn motion(&self, velocity: Point, radius: i32) -> Point {
        let push = Point::new(self.push.x / 16, self.push.y / 16).limited(radius / 2 + 1);
        if self.blocked == [0; 4] || velocity == Point::ZERO {
            return velocity + push;
        }
        let loss = |part: i32, axis: usize| {
            let depth = i32::from(self.blocked[2 * axis + usize::from(part > 0)]);
            part * (depth * 2 * WHOLE / radius).min(WHOLE - MIN_SPEED) / WHOLE
        };
        let velocity = velocity.limited(MAX_MOTION);
        let lost = Point::new(loss(velocity.x, 0), loss(velocity.y, 1));
        // Everybody swerves to the same hand, so two who meet head-on pass each other.
        velocity - lost + Point::new(-lost.y / 4, lost.x / 4) + push
    }

    /// Records an overlap, given as the displacement that would end it.
    #[inline]
    fn add(&mut self, escape: Point, share: i32, other: Stance) {
        // Half of each overlap is resolved in a tick. More would make a packed crowd tremble.
        self.push = self.push + Point::new(escape.x * share / 32, escape.y * share / 32);
        if other != Stance::Idle {
            let depths = [escape.x, -escape.x, escape.y, -escape.y];
            for (blocked, depth) in self.blocked.iter_mut().zip(depths) {
                *blocked = (*blocked).max(depth.try_into().unwrap_or(0));
            }
        }
    }
}

/// Fills `contacts`, in the order of the buckets.
///
/// Each pair is handled once: by the larger agent, or of two equals by the one that comes first.
/// So an agent only looks as far as its own diameter, however large the others are.
pub(crate) fn find_contacts(buckets: &Buckets, contacts: &mut Vec<Contact>) {
    let entries = &buckets.entries[..];
    contacts.clear();
    contacts.resize(entries.len(), Contact::default());
    let least_radius = entries.iter().map(|entry| entry.radius).min().unwrap_or(0);
    for (rank, entry) in entries.iter().enumerate() {
        let [columns, [top, bottom]] = buckets.cells_around(entry.at, 2 * i32::from(entry.radius));
        let row = entry.at.y >> CELL_BITS;
        let most = CANDIDATES_PER_CELL * index(columns[1] - columns[0] + 2);
        let mut visit = |ranks: Range<usize>, includes_equals: bool| {
            let largest = entry.radius - i16::from(!includes_equals);
            for (other_rank, other) in ranks.clone().zip(&entries[ranks]) {
                let (offset, reach) =
                    (offset(entry, other), i64::from(entry.radius + other.radius));
                let squared = i64::from(offset.x).pow(2) + i64::from(offset.y).pow(2);
                if (squared < reach * reach) & (other.radius <= largest) {
                    let (escape, share) = (escape(entry, other), share(entry, other));
                    contacts[rank].add(escape, share, other.stance);
                    let opposite = Point::new(-escape.x, -escape.y);
                    contacts[other_rank].add(opposite, WHOLE - share, entry.stance);
                }
            }
        };
        let own = buckets.span(columns, row);
        visit(rank + 1..own.end.min(rank + 1 + most), true);
        for y in row + 1..=bottom {
            visit(sample(buckets.span(columns, y), most, rank), true);
        }
        if entry.radius > least_radius {
            visit(own.start.max(rank.saturating_sub(most))..rank, false);
            for y in top..row {
                visit(sample(buckets.span(columns, y), most, rank), false);
            }
        }
    }
}

/// At most `most` of some ranks. Each agent takes another part, so all of a heap gets pushed.
#[inline]
fn sample(ranks: Range<usize>, most: usize, seed: usize) -> Range<usize> {
    if ranks.len() <= most {
        return ranks;
    }
    let start = ranks.start + seed % (ranks.len() - most + 1);
    start..start + most
}

#[inline]
fn offset(entry: &Entry, other: &Entry) -> Point {
    Point::new(entry.at.x - other.at.x, entry.at.y - other.at.y)
}

/// The displacement of `entry` that would end its overlap with `other`.
#[inline]
fn escape(entry: &Entry, other: &Entry) -> Point {
    let (offset, reach) = (offset(entry, other), i32::from(entry.radius + other.radius));
    if offset == Point::ZERO {
        // Agents on one spot part in a direction that differs from pair to pair.
        let hash = (entry.index.wrapping_mul(0x9e37_79b1) ^ other.index).wrapping_mul(0x85eb_ca6b);
        let [x, y, ..] = hash.to_be_bytes().map(|byte| i32::from(byte.cast_signed()) | 1);
        return Point::new(x * reach / 128, y * reach / 128);
    }
    let distance = (offset.x * offset.x + offset.y * offset.y).isqrt();
    let scale = (reach - distance) * WHOLE / distance;
    Point::new(offset.x * scale / WHOLE, offset.y * scale / WHOLE)
}

/// The part of an overlap for which `entry` gives way.
#[inline]
fn share(entry: &Entry, other: &Entry) -> i32 {
    let weight = |entry: &Entry| {
        i32::from(entry.radius)
            * match entry.stance {
                Stance::Idle => 1,
                Stance::Moving => 4,
                Stance::Holding => 16,
            }
    };
    let (own, others) = (weight(entry), weight(other));
    if own == others { WHOLE / 2 } else { WHOLE * others / (own + others) }
}
