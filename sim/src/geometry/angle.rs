//! Directions and rotations.

use std::ops::{Add, Div, Mul, Neg, Sub};

use serde::{Deserialize, Serialize};

use super::wide::{saturate, widen};
use super::{Fixed, Vec2, series};

/// A direction or a rotation, in steps of 2^-32 of a turn (1.5e-9 radians).
///
/// It grows from the x axis towards the y axis, which on a screen is clockwise. Adding,
/// subtracting, negating and multiplying by an `i32` are exact, and wrap. Angles are ordered from 0
/// up to a full turn, and serialized as the integer [`to_bits`](Self::to_bits).
///
/// ```
/// use tickwire_sim::geometry::Angle;
///
/// let (heading, wanted) = (Angle::ratio(1, 16), Angle::ratio(-1, 8));
/// assert_eq!((wanted - heading).turns().to_string(), "-0.1875");
/// assert_eq!(heading.turn_towards(wanted, Angle::ratio(1, 16)), Angle::ZERO);
/// ```
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct Angle(u32);

// 2^64 / 2π and 2^60 × 2π: with the 32 bits of a `Fixed`, the error would grow with every turn.
const TURNS_PER_RADIAN: i128 = 0x28be_60db_9391_054a;
const RADIANS_PER_TURN: i128 = 0x6487_ed51_10b4_611a;

impl Angle {
    /// Along the x axis.
    pub const ZERO: Self = Self(0);
    /// Along the y axis.
    pub const QUARTER: Self = Self(1 << 30);
    /// Against the x axis.
    pub const HALF: Self = Self(1 << 31);

    /// The angle nearest to `numerator / denominator` of a turn, by [`Fixed::ratio`].
    #[inline]
    pub const fn ratio(numerator: i32, denominator: i32) -> Self {
        Self::from_turns(Fixed::ratio(numerator, denominator))
    }

    /// The angle nearest to so many degrees.
    #[inline]
    pub const fn degrees(degrees: i32) -> Self {
        Self::ratio(degrees, 360)
    }

    /// Exactly so many turns, less the whole ones.
    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "this drops the whole turns")]
    pub const fn from_turns(turns: Fixed) -> Self {
        Self(turns.to_bits().cast_unsigned() as u32)
    }

    /// So many radians, off by less than one step.
    #[inline]
    pub const fn from_radians(radians: Fixed) -> Self {
        Self::from_turns(nearest(widen(radians) * TURNS_PER_RADIAN, 64))
    }

    /// So many steps. With [`Rng::next_u32`](crate::Rng::next_u32), it is a random direction.
    #[inline]
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// The direction of the vector (`x`, `y`), off by less than one step. It is exact along the
    /// axes and diagonals, and 0 for the zero vector.
    #[inline]
    pub const fn atan2(y: Fixed, x: Fixed) -> Self {
        series::atan2(y.to_bits(), x.to_bits())
    }

    /// Its number of steps.
    #[inline]
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// Exactly its turns, from -1/2 up to but not including 1/2. So `(to - from).turns()` is the
    /// shortest way from one direction to another, with its sign.
    #[inline]
    pub const fn turns(self) -> Fixed {
        Fixed::from_bits(self.0.cast_signed() as i64)
    }

    /// Its radians, from -π up to but not including π, off by less than ε.
    #[inline]
    pub const fn radians(self) -> Fixed {
        nearest(widen(self.turns()) * RADIANS_PER_TURN, 60)
    }

    /// Which of `count` evenly spread directions is nearest, from 0 to `count - 1`; 0 if there are
    /// none. It makes an angle small enough for a command, and [`ratio`](Self::ratio) undoes it.
    #[inline]
    pub const fn sector(self, count: u32) -> u32 {
        let nearest = ((self.0 as u64 * count as u64 + (1 << 31)) >> 32) as u32;
        if nearest == count { 0 } else { nearest }
    }

    /// The sine, off by less than ε, and exact at quarter turns.
    #[inline]
    pub const fn sin(self) -> Fixed {
        Vec2::from_angle(self).y
    }

    /// The cosine, off by less than ε, and exact at quarter turns.
    #[inline]
    pub const fn cos(self) -> Fixed {
        Vec2::from_angle(self).x
    }

    /// How far apart two directions are by the shorter way: at most [`HALF`](Self::HALF).
    #[inline]
    #[must_use]
    pub const fn distance(self, other: Self) -> Self {
        Self(other.0.wrapping_sub(self.0).cast_signed().unsigned_abs())
    }

    /// Turned the shorter way towards `target`, by at most `limit`. If the target is straight
    /// behind, the angle shrinks.
    #[inline]
    #[must_use]
    pub fn turn_towards(self, target: Self, limit: Self) -> Self {
        let limit = Fixed::from_bits(limit.0.into());
        self + Self::from_turns((target - self).turns().clamp(-limit, limit))
    }
}

/// `value / 2^shift` as the bits of a number, with halves going away from zero.
#[inline]
const fn nearest(value: i128, shift: u32) -> Fixed {
    saturate((value + (value.signum() << (shift - 1))) / (1 << shift))
}

impl Add for Angle {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.wrapping_add(other.0))
    }
}

impl Sub for Angle {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.wrapping_sub(other.0))
    }
}

impl Neg for Angle {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self(self.0.wrapping_neg())
    }
}

impl Mul<i32> for Angle {
    type Output = Self;

    #[inline]
    fn mul(self, factor: i32) -> Self {
        Self(self.0.wrapping_mul(factor.cast_unsigned()))
    }
}

/// Divides the shorter way round, which [`turns`](Angle::turns) gives, as a [`Fixed`] is divided.
/// So `from + (to - from) / 2` lies between two directions, and `HALF / 2` is `-QUARTER`.
impl Div<i32> for Angle {
    type Output = Self;

    #[inline]
    fn div(self, divisor: i32) -> Self {
        Self::from_turns(self.turns() / divisor)
    }
}

assign!(Angle: AddAssign add_assign + Angle, SubAssign sub_assign - Angle);
assign!(Angle: MulAssign mul_assign * i32, DivAssign div_assign / i32);
