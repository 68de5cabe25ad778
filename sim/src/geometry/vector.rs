//! Points and displacements in the plane.

use serde::{Deserialize, Serialize};

use super::wide::{Offset, narrow, product, root, square};
use super::{Angle, Fixed, series};

/// A point or a displacement. It is serialized as `[x, y]`.
///
/// Vectors add and subtract, and multiply and divide by a [`Fixed`] or an `i32`, a component at a
/// time. The methods work in 128 bits, so they saturate only if the result itself is out of range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "(Fixed, Fixed)", into = "(Fixed, Fixed)")]
pub struct Vec2 {
    /// The part along [`Angle::ZERO`].
    pub x: Fixed,
    /// The part along [`Angle::QUARTER`].
    pub y: Fixed,
}

impl Vec2 {
    /// The origin, or no displacement.
    pub const ZERO: Self = Self::int(0, 0);

    /// A vector from its components.
    #[inline]
    pub const fn new(x: Fixed, y: Fixed) -> Self {
        Self { x, y }
    }

    /// A vector from whole numbers.
    #[inline]
    pub const fn int(x: i32, y: i32) -> Self {
        Self::new(Fixed::int(x), Fixed::int(y))
    }

    /// The unit vector with the cosine and the sine of `angle`.
    #[inline]
    pub const fn from_angle(angle: Angle) -> Self {
        series::unit_vector(angle)
    }

    /// Where it points, as [`Angle::atan2`] gives it.
    #[inline]
    pub const fn angle(self) -> Angle {
        Angle::atan2(self.y, self.x)
    }

    /// Both components by [`Fixed::to_f32`], for drawing.
    #[inline]
    #[expect(clippy::disallowed_types)]
    pub const fn to_f32(self) -> (f32, f32) {
        (self.x.to_f32(), self.y.to_f32())
    }

    /// The dot product, off by less than ε.
    #[inline]
    pub const fn dot(self, other: Self) -> Fixed {
        narrow(product(self.x, other.x).saturating_add(product(self.y, other.y)))
    }

    /// The cross product, off by less than ε. It is positive if `other` lies less than half a turn
    /// ahead, in the way that angles grow.
    #[inline]
    pub const fn cross(self, other: Self) -> Fixed {
        narrow(product(self.x, other.y) - product(self.y, other.x))
    }

    /// Its length, rounded down to a multiple of ε.
    #[inline]
    pub fn length(self) -> Fixed {
        self.distance(Self::ZERO)
    }

    /// The square of its length, which is quicker to find but saturates from a length of 46,341.
    #[inline]
    pub const fn length_squared(self) -> Fixed {
        self.dot(self)
    }

    /// The distance between two points, rounded down to a multiple of ε.
    #[inline]
    pub fn distance(self, other: Self) -> Fixed {
        root(Offset::between(other, self).length_squared())
    }

    /// Whether `other` is at most `range` away. It is exact, and takes no square root.
    #[inline]
    pub fn is_within(self, other: Self, range: Fixed) -> bool {
        range >= Fixed::ZERO
            && Offset::between(other, self).length_squared() <= square(range.size())
    }

    /// The unit vector that points the same way, or zero for zero.
    ///
    /// However short or long the vector, each component is off by less than 8 ε, and the result is
    /// never longer than 1. Along an axis it is exact.
    #[inline]
    #[must_use]
    pub fn normalised(self) -> Self {
        Offset::between(Self::ZERO, self).direction()
    }

    /// Itself, or if it is longer than `limit`, [`normalised`](Self::normalised) times `limit`.
    /// The result is never longer than the limit. A negative limit counts as 0.
    #[inline]
    #[must_use]
    pub fn clamp_length(self, limit: Fixed) -> Self {
        let limit = limit.max(Fixed::ZERO);
        if self.is_within(Self::ZERO, limit) { self } else { self.normalised() * limit }
    }

    /// Turned by a quarter of a turn: (-y, x).
    #[inline]
    #[must_use]
    pub fn perpendicular(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// Turned by `angle`. Each component is off by less than (1 + length) ε, and quarter turns are
    /// exact.
    #[inline]
    #[must_use]
    pub const fn rotated(self, angle: Angle) -> Self {
        self.rotated_by(Self::from_angle(angle))
    }

    /// Turned by the angle of `unit` and scaled by its length, off by less than ε a component.
    /// With one [`from_angle`](Self::from_angle), this turns many points.
    #[inline]
    #[must_use]
    pub const fn rotated_by(self, unit: Self) -> Self {
        let swapped = Self::new(unit.y, unit.x);
        Self::new(self.cross(swapped), self.dot(swapped))
    }

    /// The point `amount` of the way to `other`, by [`Fixed::lerp`].
    #[inline]
    #[must_use]
    pub const fn lerp(self, other: Self, amount: Fixed) -> Self {
        Self::new(self.x.lerp(other.x, amount), self.y.lerp(other.y, amount))
    }
}

impl From<(Fixed, Fixed)> for Vec2 {
    #[inline]
    fn from((x, y): (Fixed, Fixed)) -> Self {
        Self { x, y }
    }
}

impl From<Vec2> for (Fixed, Fixed) {
    #[inline]
    fn from(vector: Vec2) -> Self {
        (vector.x, vector.y)
    }
}
