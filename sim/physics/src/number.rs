//! The numbers of the inner loops: 64 bits, of which 24 are the fraction.
//!
//! A product is one 64-bit multiplication, so it has to stay below 2^15 = 32,768, and so does a
//! dividend. The limits see to that:
//!
//! | Product | At most |
//! | --- | --- |
//! | An offset between two points, by a unit vector | 2 × (5,120 + 520) × √2 = 15,953 |
//! | Two lengths within a shape | 128 × 128 = 16,384 |
//! | A relative speed in the solver, by a fraction | 2 × 512 × (√2 + 1) = 2,473 |
//! | An impulse, by its effect on another row | 1,024 × √257 = 16,416 |
//! | A change of impulse, by the response to it | 2,048 × 8 = 16,384 |
//!
//! Arithmetic wraps, so that no profile could change a result. In this crate's tests it panics.

use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tickwire_sim::geometry::{Angle, Fixed, Vec2};

const FRACTION_BITS: u32 = 24;
/// How many more bits of fraction a [`Fixed`] has.
const EXTRA_BITS: u32 = 32 - FRACTION_BITS;

#[inline]
const fn in_range((value, overflowed): (i64, bool)) -> i64 {
    assert!(!(cfg!(test) && overflowed), "a limit fails to prevent an overflow");
    value
}

#[inline]
const fn product(a: Num, b: Num) -> i64 {
    in_range(a.0.overflowing_mul(b.0))
}

/// The number nearest to the sum of two products.
#[inline]
const fn rounded(a: i64, b: i64) -> Num {
    let sum = in_range(a.overflowing_add(b));
    Num(in_range(sum.overflowing_add(1 << (FRACTION_BITS - 1))) >> FRACTION_BITS)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Num(pub i64);

impl Num {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self::int(1);

    pub const fn int(value: i32) -> Self {
        Self((value as i64) << FRACTION_BITS)
    }

    pub const fn ratio(numerator: i32, denominator: i32) -> Self {
        Self::of(Fixed::ratio(numerator, denominator))
    }

    /// The nearest to `value`.
    #[inline]
    pub const fn of(value: Fixed) -> Self {
        Self(value.to_bits().saturating_add(1 << (EXTRA_BITS - 1)) >> EXTRA_BITS)
    }

    #[inline]
    pub const fn fixed(self) -> Fixed {
        Fixed::from_bits(self.0.saturating_mul(1 << EXTRA_BITS))
    }

    /// `part / (part + rest)`, for positive numbers of any size.
    #[inline]
    pub fn share(part: Fixed, rest: Fixed) -> Self {
        let whole = (part + rest).to_bits();
        let excess = (FRACTION_BITS + 1).saturating_sub(whole.leading_zeros());
        Self(part.to_bits() >> excess) / Self(whole >> excess)
    }

    #[inline]
    pub fn abs(self) -> Self {
        self.max(-self)
    }

    #[inline]
    pub fn half(self) -> Self {
        Self(self.0 >> 1)
    }

    /// The nearest number from `-limit` to `limit`.
    #[inline]
    pub fn within(self, limit: Self) -> Self {
        self.min(limit).max(-limit)
    }

    #[inline]
    pub fn is_within(self, limit: Self) -> bool {
        (-limit..=limit).contains(&self)
    }

    /// A product of up to 2^23, for which `self` gives up 8 bits.
    #[inline]
    pub fn times_large(self, other: Self) -> Self {
        Self(product(Self(self.0 >> 8), other) >> (FRACTION_BITS - 8))
    }
}

impl Add for Num {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(in_range(self.0.overflowing_add(other.0)))
    }
}

impl Sub for Num {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(in_range(self.0.overflowing_sub(other.0)))
    }
}

impl Neg for Num {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl Mul for Num {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        rounded(product(self, other), 0)
    }
}

/// Dividing by zero gives zero.
impl Div for Num {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        Self(product(self, Self::ONE).checked_div(other.0).unwrap_or(0))
    }
}

/// Readable formats get a decimal, as they do of a [`Fixed`].
impl Serialize for Num {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            self.fixed().serialize(serializer)
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Num {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            Fixed::deserialize(deserializer).map(Self::of)
        } else {
            i64::deserialize(deserializer).map(Self)
        }
    }
}

/// A point, a displacement, or a rotation as its cosine and sine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vector {
    pub x: Num,
    pub y: Num,
}

impl Vector {
    pub const ZERO: Self = Self::new(Num::ZERO, Num::ZERO);
    pub const X: Self = Self::new(Num::ONE, Num::ZERO);

    #[inline]
    pub const fn new(x: Num, y: Num) -> Self {
        Self { x, y }
    }

    #[inline]
    pub const fn of(vector: Vec2) -> Self {
        Self::new(Num::of(vector.x), Num::of(vector.y))
    }

    #[inline]
    pub const fn fixed(self) -> Vec2 {
        Vec2::new(self.x.fixed(), self.y.fixed())
    }

    #[inline]
    pub const fn from_angle(angle: Angle) -> Self {
        Self::of(Vec2::from_angle(angle))
    }

    #[inline]
    pub fn dot(self, other: Self) -> Num {
        rounded(product(self.x, other.x), product(self.y, other.y))
    }

    #[inline]
    pub fn cross(self, other: Self) -> Num {
        rounded(product(self.x, other.y), product(-self.y, other.x))
    }

    #[inline]
    pub fn perpendicular(self) -> Self {
        Self::new(-self.y, self.x)
    }

    #[inline]
    pub fn rotated(self, rotation: Self) -> Self {
        let swapped = Self::new(rotation.y, rotation.x);
        Self::new(self.cross(swapped), self.dot(swapped))
    }

    #[inline]
    pub fn unrotated(self, rotation: Self) -> Self {
        Self::new(rotation.dot(self), rotation.cross(self))
    }

    /// Each component by [`Num::within`].
    #[inline]
    pub fn within(self, limit: Num) -> Self {
        Self::new(self.x.within(limit), self.y.within(limit))
    }

    #[inline]
    pub fn is_within(self, limit: Num) -> bool {
        self.x.is_within(limit) && self.y.is_within(limit)
    }

    /// No less than its length, and quicker to find.
    #[inline]
    pub fn taxicab(self) -> Num {
        self.x.abs() + self.y.abs()
    }

    #[inline]
    pub fn length(self) -> Num {
        let (x, y) = (self.x.0.unsigned_abs(), self.y.0.unsigned_abs());
        // With 31 bits a side, the sum of the squares fits.
        let excess = 33_u32.saturating_sub((x | y).leading_zeros());
        let (x, y) = (x >> excess, y >> excess);
        Num(((x * x + y * y).isqrt() << excess).cast_signed())
    }

    /// Its length and direction. One that is too short to have a direction points along x.
    #[inline]
    pub fn polar(self) -> (Num, Self) {
        let length = self.length();
        if length < Num::ratio(1, 4_096) {
            return (length, Self::X);
        }
        (length, Self::new(self.x / length, self.y / length))
    }

    /// Itself, shortened to `limit` if it is longer.
    #[inline]
    pub fn capped(self, limit: Num) -> Self {
        if self.taxicab() <= limit {
            return self;
        }
        let length = self.length();
        if length <= limit { self } else { (self * (limit / length)).within(limit) }
    }
}

impl Add for Vector {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Vector {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Neg for Vector {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::ZERO - self
    }
}

impl Mul<Num> for Vector {
    type Output = Self;

    #[inline]
    fn mul(self, factor: Num) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

macro_rules! assign {
    ($($type:ty),+) => {$(
        impl AddAssign for $type {
            #[inline]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl SubAssign for $type {
            #[inline]
            fn sub_assign(&mut self, other: Self) {
                *self = *self - other;
            }
        }
    )+};
}
assign!(Num, Vector);
