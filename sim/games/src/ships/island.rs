//! Land, and how it is made from a seed.

use serde::Serialize;
use tickwire_sim::Rng;
use tickwire_sim::geometry::{Angle, Bounds, Circle, Fixed, Vec2};

/// The water between two islands, or an island and the edge: room for a ship to turn round.
const CHANNEL: Fixed = Fixed::int(220);
/// How many islands of each size are tried, by the radius of their cores. The large ones go first,
/// while there is room.
const PLAN: [(u8, i32, i32); 3] = [(4, 130, 170), (7, 80, 115), (9, 42, 62)];
/// An island that finds no room in this many places is left out.
const ATTEMPTS: u8 = 30;
/// An arm ends before its lobes get smaller than this.
const MIN_LOBE: Fixed = Fixed::int(28);

/// A piece of land: all that its lobes cover.
///
/// The lobes overlap closely, so the coast is smooth. Filling them all, with the radii grown for
/// shallows or shrunk for higher ground, draws exactly what ships and shots run into.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Island {
    lobes: Vec<Circle>,
    bounds: Bounds,
}

impl Island {
    /// The circles that it is made of. The first is its core and the largest; the rest form curved
    /// arms that taper away from it.
    pub fn lobes(&self) -> &[Circle] {
        &self.lobes
    }

    /// The smallest box around it.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The islands of a square sea.
    pub(super) fn scatter(side: i32, rng: &mut Rng) -> Vec<Self> {
        let inner = Bounds::new(Vec2::int(1, 1) * CHANNEL, Vec2::int(1, 1) * (side - CHANNEL));
        let mut islands: Vec<Self> = Vec::new();
        for (count, least, most) in PLAN {
            for _ in 0..count {
                let mut attempts = (0..ATTEMPTS).map(|_| {
                    let centre = Vec2::int(rng.between(0, side), rng.between(0, side));
                    Self::grow(Circle::new(centre, Fixed::int(rng.between(least, most))), rng)
                });
                let found = attempts.find(|new| {
                    inner.contains(new.bounds.min())
                        && inner.contains(new.bounds.max())
                        && !islands.iter().any(|old| old.is_near(new))
                });
                islands.extend(found);
            }
        }
        islands
    }

    fn grow(core: Circle, rng: &mut Rng) -> Self {
        let mut lobes = vec![core];
        let (arms, first) = (rng.between(2, 3), Angle::from_bits(rng.next_u32()));
        for arm in 0..arms {
            let mut course = first + Angle::ratio(arm, arms) + Angle::degrees(rng.between(-25, 25));
            let bend = Angle::degrees(rng.between(-13, 13));
            let mut lobe = core;
            for _ in 0..rng.between(3, 9) {
                lobe.centre += Vec2::from_angle(course) * (lobe.radius * 2 / 5);
                lobe.radius = lobe.radius * rng.between(78, 99) / 100;
                if lobe.radius < MIN_LOBE {
                    break;
                }
                lobes.push(lobe);
                course += bend;
            }
        }
        let bounds = lobes.iter().map(|lobe| lobe.bounds()).fold(core.bounds(), around);
        Self { lobes, bounds }
    }

    fn is_near(&self, other: &Self) -> bool {
        self.bounds.grown(CHANNEL).overlaps(other.bounds)
            && self.lobes.iter().any(|lobe| {
                let reach = Circle::new(lobe.centre, lobe.radius + CHANNEL);
                other.lobes.iter().any(|lobe| lobe.overlaps(reach))
            })
    }
}

fn around(a: Bounds, b: Bounds) -> Bounds {
    let min = Vec2::new(a.min().x.min(b.min().x), a.min().y.min(b.min().y));
    Bounds::new(min, Vec2::new(a.max().x.max(b.max().x), a.max().y.max(b.max().y)))
}
