//! The yard's size, and what it starts with.

use serde::Serialize;
use tickwire_physics::{Config, Error, World};
use tickwire_sim::geometry::{Angle, Bounds, Vec2};
use tickwire_sim::{Game, Rng};

use super::kind::decimetres;
use super::{Kind, Piece, PieceId, SPARE_OBJECTS, Sandbox};

/// A bay holds one stack, with a lane around it.
const BAY: (i32, i32) = (12, 8);
/// The yard has a bay for every so many objects. A stack has more, so some bays stay empty.
const OBJECTS_PER_BAY: u16 = 7;
const SPARE_BAYS: u16 = 32;

/// What never changes in a match of Sandbox.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Yard {
    /// The number of bays along each side.
    side: i32,
    limit: u16,
    pillars: u16,
    stocked: Vec<Vec2>,
}

impl Yard {
    /// The space between the walls. It starts at the origin.
    pub fn bounds(&self) -> Bounds {
        Bounds::new(Vec2::ZERO, Vec2::int(BAY.0, BAY.1) * self.side)
    }

    /// The most crates, beams and discs that it holds.
    pub fn limit(&self) -> usize {
        self.limit.into()
    }

    /// The middle of each bay that started with a stack.
    pub fn stocked_bays(&self) -> &[Vec2] {
        &self.stocked
    }

    pub(super) fn pillars(&self) -> usize {
        self.pillars.into()
    }

    pub(super) fn config(&self) -> Config {
        Config::new(Sandbox::RATE, self.bounds())
    }

    /// A crossing of two lanes, at most `spread` bays from the middle.
    pub(super) fn crossing(&self, spread: i32, rng: &mut Rng) -> Vec2 {
        let (low, high) = (self.side / 2 - spread, (self.side + 1) / 2 + spread);
        let mut line = || rng.between(low.max(1), high.min(self.side - 1));
        Vec2::int(line() * BAY.0, line() * BAY.1)
    }

    pub(super) fn lay_out(loose: u16, rng: &mut Rng) -> Result<(Self, World), Error> {
        let side = (loose / OBJECTS_PER_BAY + SPARE_BAYS).isqrt().into();
        let mut yard = Self { side, limit: loose + SPARE_OBJECTS, pillars: 0, stocked: Vec::new() };
        let mut world = World::new(yard.config())?;
        let mut serial = 0;
        let mut put = |kind, position, angle| {
            let piece = Piece { id: PieceId::of_yard(serial), kind, owner: None };
            serial += 1;
            world.add(piece.body().position(position).angle(angle))
        };

        let mut bays = Vec::new();
        for (column, row) in (0..side * side).map(|bay| (bay % side, bay / side)) {
            let middle = Vec2::int(column * BAY.0 + BAY.0 / 2, row * BAY.1 + BAY.1 / 2);
            if column % 2 == 1 && row % 4 == 1 {
                put(Kind::Pillar, middle, Angle::ZERO)?;
                yard.pillars += 1;
            } else {
                bays.push((rng.next_u32(), middle));
            }
        }
        bays.sort_by_key(|&(lot, _)| lot);
        let mut left = usize::from(loose);
        for (_, middle) in bays {
            if left == 0 {
                break;
            }
            yard.stocked.push(middle);
            for (kind, offset, angle) in stack(rng).into_iter().take(left) {
                put(kind, middle + offset, angle)?;
                left -= 1;
            }
        }
        Ok((yard, world))
    }
}

/// At least nine objects that do not touch, about the middle of a bay.
fn stack(rng: &mut Rng) -> Vec<(Kind, Vec2, Angle)> {
    let mut stack = Vec::new();
    let style = rng.below(4);
    let mut put = |kind, x_dm, y_dm, degrees| {
        let askew = if kind == Kind::Beam { 1 } else { 5 };
        let angle = Angle::degrees(degrees + rng.between(-askew, askew));
        stack.push((kind, decimetres(x_dm, y_dm), angle));
    };
    match style {
        0 => (0..12).for_each(|n| put(Kind::Crate, n % 4 * 14 - 21, n / 4 * 14 - 14, 0)),
        1 => (0..9).for_each(|n| put(Kind::Beam, n * 6 - 24, 0, 90)),
        2 => {
            for (row, n) in (0..4).flat_map(|row| (0..=row).map(move |n| (row, n))) {
                put(Kind::Disc, row * 12 - 18, n * 13 - row * 13 / 2, n * 50);
            }
        }
        _ => {
            for n in -1..=1 {
                put(Kind::Crate, -22, n * 14, 0);
                put(Kind::Disc, -7, n * 14, n * 50);
                put(Kind::Beam, 15 + n * 7, 0, 90);
            }
        }
    }
    stack
}
