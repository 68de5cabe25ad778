//! Boxes whose sides follow the axes.

use serde::{Deserialize, Serialize};

use super::{Fixed, Vec2};

/// A box whose sides follow the axes, and belong to it. It is serialized as `[min, max]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "(Vec2, Vec2)", into = "(Vec2, Vec2)")]
pub struct Bounds {
    min: Vec2,
    max: Vec2,
}

impl Bounds {
    /// The box with these opposite corners, in any order.
    #[inline]
    pub const fn new(a: Vec2, b: Vec2) -> Self {
        let (left, right) = ordered(a.x, b.x);
        let (top, bottom) = ordered(a.y, b.y);
        Self { min: Vec2::new(left, top), max: Vec2::new(right, bottom) }
    }

    /// The corner with the least coordinates.
    #[inline]
    pub const fn min(self) -> Vec2 {
        self.min
    }

    /// The corner with the greatest coordinates.
    #[inline]
    pub const fn max(self) -> Vec2 {
        self.max
    }

    /// With every side moved out by `margin`. A negative margin counts as 0.
    #[inline]
    #[must_use]
    pub fn grown(self, margin: Fixed) -> Self {
        let margin = margin.max(Fixed::ZERO);
        let corner = Vec2::new(margin, margin);
        Self { min: self.min - corner, max: self.max + corner }
    }

    /// The least box that holds both.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: Vec2::new(self.min.x.min(other.min.x), self.min.y.min(other.min.y)),
            max: Vec2::new(self.max.x.max(other.max.x), self.max.y.max(other.max.y)),
        }
    }

    /// Whether `point` is inside it or on its edge.
    #[inline]
    pub fn contains(self, point: Vec2) -> bool {
        self.overlaps(Self { min: point, max: point })
    }

    /// Whether the two have a point in common.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        // One branch on all four is easier to predict than a branch on each.
        (self.min.x <= other.max.x)
            & (other.min.x <= self.max.x)
            & (self.min.y <= other.max.y)
            & (other.min.y <= self.max.y)
    }

    /// The point of the box that is nearest to `point`.
    #[inline]
    pub fn nearest(self, point: Vec2) -> Vec2 {
        Vec2::new(point.x.clamp(self.min.x, self.max.x), point.y.clamp(self.min.y, self.max.y))
    }
}

#[inline]
const fn ordered(a: Fixed, b: Fixed) -> (Fixed, Fixed) {
    if a.to_bits() <= b.to_bits() { (a, b) } else { (b, a) }
}

impl From<(Vec2, Vec2)> for Bounds {
    #[inline]
    fn from((a, b): (Vec2, Vec2)) -> Self {
        Self::new(a, b)
    }
}

impl From<Bounds> for (Vec2, Vec2) {
    #[inline]
    fn from(bounds: Bounds) -> Self {
        (bounds.min, bounds.max)
    }
}
