//! Circles, and when moving ones first touch.

use serde::{Deserialize, Serialize};

use super::wide::{Offset, UNIT, saturate, square};
use super::{Bounds, Fixed, Vec2};

/// A disc, with its edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Circle {
    /// Where it is.
    pub centre: Vec2,
    /// How far it reaches. A negative radius counts as 0.
    pub radius: Fixed,
}

impl Circle {
    /// A circle from its centre and radius.
    #[inline]
    pub const fn new(centre: Vec2, radius: Fixed) -> Self {
        Self { centre, radius }
    }

    /// A circle of no size, such as a shot.
    #[inline]
    pub const fn point(centre: Vec2) -> Self {
        Self::new(centre, Fixed::ZERO)
    }

    /// The smallest box around it.
    #[inline]
    pub fn bounds(self) -> Bounds {
        Bounds::new(self.centre, self.centre).grown(self.radius)
    }

    /// The smallest box around all that it covers while it moves by `motion`.
    #[inline]
    pub fn swept_bounds(self, motion: Vec2) -> Bounds {
        Bounds::new(self.centre, self.centre + motion).grown(self.radius)
    }

    /// Whether `point` is inside it or on its edge. It is exact.
    #[inline]
    pub fn contains(self, point: Vec2) -> bool {
        self.overlaps(Self::point(point))
    }

    /// Whether the two have a point in common. It is exact.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        Offset::between(self.centre, other.centre).length_squared() <= square(self.reach(other))
    }

    /// When it first touches `other`, while it moves by `motion` and the other by `other_motion`:
    /// from 0, the start of both moves, to 1, their end. No speed lets one pass through the other.
    ///
    /// Circles that [overlap](Self::overlaps) at the start give 0, even if they are moving apart.
    ///
    /// The answer is right for radii that are off by less than 16 ε × (1 + the distance between
    /// the centres), and the time is then rounded down to a multiple of ε. So a graze that close
    /// can go either way.
    #[inline]
    pub fn sweep(self, motion: Vec2, other: Self, other_motion: Vec2) -> Option<Fixed> {
        let gap = Offset::between(self.centre, other.centre);
        let travel = Offset::between(other_motion, motion);
        let reach = i128::from(self.reach(other));
        let apart =
            |gap: i128, travel: i128| (gap > travel.max(0) + reach) | (gap < travel.min(0) - reach);
        if apart(gap.x, travel.x) | apart(gap.y, travel.y) {
            return None;
        }
        self.time_of_contact(other, travel)
    }

    /// How far from `origin` a ray first meets it; 0 if the origin is inside. `direction` can have
    /// any length, and a ray with none meets only what it starts in.
    ///
    /// The error is that of [`sweep`](Self::sweep).
    pub fn ray(self, origin: Vec2, direction: Vec2) -> Option<Fixed> {
        if self.contains(origin) {
            return Some(Fixed::ZERO);
        }
        Self::point(origin).clearance(self, direction.normalised()).map(saturate)
    }

    /// The distance between the centres at which the two touch.
    #[inline]
    fn reach(self, other: Self) -> u64 {
        self.radius.size() + other.radius.size()
    }

    fn time_of_contact(self, other: Self, travel: Offset) -> Option<Fixed> {
        if self.overlaps(other) {
            return Some(Fixed::ZERO);
        }
        let axis = travel.direction();
        let (clearance, length) = (self.clearance(other, axis)?, travel.along(axis));
        (clearance <= length).then(|| saturate(clearance * UNIT / length))
    }

    /// How far it can move along the unit vector `axis` until it touches `other`, which it does
    /// not yet. Measuring along and across the path keeps every term within 128 bits, where the
    /// usual quadratic's discriminant takes 256.
    fn clearance(self, other: Self, axis: Vec2) -> Option<i128> {
        let gap = Offset::between(self.centre, other.centre);
        let (ahead, aside) = (gap.along(axis), gap.along(axis.perpendicular()));
        if ahead <= 0 {
            return None;
        }
        let aside = u64::try_from(aside.unsigned_abs()).ok()?;
        let half_chord = square(self.reach(other)).checked_sub(square(aside))?.isqrt();
        Some((ahead - half_chord.cast_signed()).max(0))
    }
}
