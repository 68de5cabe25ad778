//! How overlapping agents push and slow each other.

use std::ops::Range;

use crate::buckets::{Buckets, Entry};
use crate::cast::{count, index};
use crate::point::CELL_BITS;
use crate::slide::MAX_MOTION;
use crate::{Point, Stance};

/// How many agents one agent looks at, for each cell in its reach. It keeps a heap linear.
const CANDIDATES_PER_CELL: usize = 6;
/// More than the candidates of one row, for the largest agent.
const BATCH: usize = 512;
/// Shares and fractions are in 256ths.
const WHOLE: i32 = 256;
/// The part of its speed that an agent keeps in the tightest jam, so that no jam lasts for good.
const MIN_SPEED: i32 = WHOLE / 16;

/// `reach / distance - 1` in 256ths, by `distance² / reach²` in 512ths. It saves a square root.
const STRETCH: [i32; 512] = {
    let (mut table, mut ratio) = ([0; _], 0);
    while ratio < 512 {
        table[index(ratio)] = (WHOLE * WHOLE * 1_024 / (2 * ratio + 1)).isqrt() - WHOLE;
        ratio += 1;
    }
    table
};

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
        let per_depth = 3 * WHOLE * WHOLE / radius;
        let loss = |part: i32, axis: usize| {
            let depth = i32::from(self.blocked[2 * axis + usize::from(part > 0)]).min(radius);
            part * (depth * per_depth / WHOLE).min(WHOLE - MIN_SPEED) / WHOLE
        };
        let slowed = |it: Point| Point::new(it.x - loss(it.x, 0), it.y - loss(it.y, 1));
        let velocity = velocity.limited(MAX_MOTION);
        let ahead = slowed(velocity);
        // An agent swerves to the side with more room, or a queue would press itself against a wall
        // on one side. The right wins a tie, so opposite streams form lanes.
        let (x, y) = ((ahead.y - velocity.y) / 2, (velocity.x - ahead.x) / 2);
        let (right, left) = (slowed(Point::new(x, y)), slowed(Point::new(-x, -y)));
        let length = |it: Point| it.x.abs() + it.y.abs();
        let swerve = if length(left) > length(right) { left } else { right };
        ahead + swerve + push
    }

    /// Records an overlap, given as the displacement that would end it.
    #[inline]
    fn add(&mut self, Point { x, y }: Point, share: i32, other: Stance) {
        // Half of each overlap is resolved in a tick. More would make a packed crowd tremble.
        self.push = self.push + Point::new(x * share / 32, y * share / 32);
        let blocks = i32::from(other != Stance::Idle);
        #[expect(clippy::cast_possible_truncation, reason = "an overlap is less than 16 cells")]
        let (x, y) = ((x * blocks) as i16, (y * blocks) as i16);
        let [left, right, above, below] = self.blocked;
        self.blocked = [left.max(x), right.max(-x), above.max(y), below.max(-y)];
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
    let mut pairs = Pairs { entries, contacts, ranks: [[0; 2]; _], length: 0 };
    let least_radius = entries.iter().map(|entry| entry.radius).min().unwrap_or(0);
    for (rank, entry) in entries.iter().enumerate() {
        let [columns, [top, bottom]] = buckets.cells_around(entry.at, 2 * i32::from(entry.radius));
        let row = entry.at.y >> CELL_BITS;
        let most = CANDIDATES_PER_CELL * index(columns[1] - columns[0] + 2);
        let own = buckets.span(columns, row);
        pairs.collect(rank, rank + 1..own.end.min(rank + 1 + most), entry.radius);
        for y in row + 1..bottom + 1 {
            pairs.collect(rank, sample(buckets.span(columns, y), most, rank), entry.radius);
        }
        if entry.radius > least_radius {
            pairs.collect(rank, own.start.max(rank.saturating_sub(most))..rank, entry.radius - 1);
            for y in top..row {
                pairs.collect(rank, sample(buckets.span(columns, y), most, rank), entry.radius - 1);
            }
        }
    }
    pairs.resolve();
}

/// A batch of overlapping pairs. Whether two agents overlap is hard for a processor to predict, so
/// pairs are collected without a branch and resolved together.
struct Pairs<'a> {
    entries: &'a [Entry],
    contacts: &'a mut [Contact],
    ranks: [[u32; 2]; BATCH],
    length: usize,
}

impl Pairs<'_> {
    /// Adds those of `others` that overlap an agent and have at most `max_radius`.
    #[inline(always)]
    fn collect(&mut self, rank: usize, others: Range<usize>, max_radius: i16) {
        if self.length + others.len() > BATCH {
            self.resolve();
        }
        let (entry, mut length) = (self.entries[rank], self.length);
        for (other_rank, other) in others.clone().zip(&self.entries[others]) {
            let (Point { x, y }, reach) = (offset(&entry, other), entry.radius + other.radius);
            let overlaps = i64::from(x).pow(2) + i64::from(y).pow(2) < i64::from(reach).pow(2);
            self.ranks[length] = [count(rank), count(other_rank)];
            length += usize::from(overlaps & (other.radius <= max_radius));
        }
        self.length = length;
    }

    fn resolve(&mut self) {
        for ranks in &self.ranks[..self.length] {
            let [rank, other_rank] = ranks.map(|rank| rank as usize);
            let (entry, other) = (&self.entries[rank], &self.entries[other_rank]);
            let (escape, share) = (escape(entry, other), share(entry, other));
            self.contacts[rank].add(escape, share, other.stance);
            let opposite = Point::new(-escape.x, -escape.y);
            self.contacts[other_rank].add(opposite, WHOLE - share, entry.stance);
        }
        self.length = 0;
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
    let squared = (offset.x * offset.x + offset.y * offset.y).cast_unsigned();
    let scale = STRETCH[(squared * 512 / (reach * reach).cast_unsigned()) as usize];
    let (x, y) = (offset.x * scale / WHOLE, offset.y * scale / WHOLE);
    // A slant makes the weaker agent step aside, where a straight push would drive it along.
    if entry.stance == other.stance { Point::new(x, y) } else { Point::new(x + y / 8, y - x / 8) }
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
