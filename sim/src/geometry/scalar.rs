//! The number that everything else is made of.

use std::{fmt, str::FromStr};

use fixed::types::I32F32;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::wide::{UNIT, root, saturate, widen};
use crate::Invalid;

/// A number with 32 bits on each side of the point: from -2^31 to just under 2^31, in steps of
/// ε = 2^-32.
///
/// - `+` and `-` are exact. `*` and `/` round towards zero, so they are off by less than ε and
///   treat both signs alike. Either operand can be an `i32`.
/// - A result out of range becomes [`MIN`](Self::MIN) or [`MAX`](Self::MAX), in every build.
/// - Dividing by zero gives `MIN` or `MAX` by the sign of the dividend, and 0 / 0 is 0.
///
/// In snapshots, commands and settings it is the integer [`to_bits`](Self::to_bits). In readable
/// formats it is a string such as `"-1.5"`: the shortest decimal that parses to the same bits.
///
/// ```
/// use tickwire_sim::geometry::Fixed;
///
/// const DRAG: Fixed = Fixed::ratio(3, 4);
/// assert_eq!((Fixed::int(10) * DRAG + 1).to_string(), "8.5");
/// assert_eq!(Fixed::MAX * 2, Fixed::MAX);
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fixed(pub(super) I32F32);

impl Fixed {
    /// 0.
    pub const ZERO: Self = Self::int(0);
    /// 1.
    pub const ONE: Self = Self::int(1);
    /// The step between two neighbouring numbers: 2^-32, about 2.3e-10.
    pub const EPSILON: Self = Self::from_bits(1);
    /// -2^31.
    pub const MIN: Self = Self(I32F32::MIN);
    /// 2^31 - ε.
    pub const MAX: Self = Self(I32F32::MAX);
    /// The number nearest to π.
    pub const PI: Self = Self::from_bits(13_493_037_705);

    /// A whole number.
    #[inline]
    pub const fn int(value: i32) -> Self {
        Self::from_bits((value as i64) << 32)
    }

    /// The number nearest to `numerator / denominator`. Zero divides as it does with `/`.
    #[inline]
    pub const fn ratio(numerator: i32, denominator: i32) -> Self {
        if denominator == 0 {
            return Self::int(numerator).over_zero();
        }
        let (top, bottom) = (numerator.unsigned_abs() as u64, denominator.unsigned_abs() as u64);
        let bits = (((top << 32) + bottom / 2) / bottom) as i128;
        saturate(if (numerator < 0) == (denominator < 0) { bits } else { -bits })
    }

    /// The number `bits` × ε. With the bits of [`Rng::next_u32`](crate::Rng::next_u32), it is a
    /// random number from 0 up to 1.
    #[inline]
    pub const fn from_bits(bits: i64) -> Self {
        Self(I32F32::from_bits(bits))
    }

    /// The number as a multiple of ε.
    #[inline]
    pub const fn to_bits(self) -> i64 {
        self.0.to_bits()
    }

    /// The nearest float, for drawing. It must never find its way back into a state.
    #[inline]
    #[expect(clippy::disallowed_types, clippy::float_arithmetic, clippy::cast_precision_loss)]
    pub const fn to_f32(self) -> f32 {
        self.to_bits() as f32 / UNIT as f32
    }

    /// The greatest integer that is not above it.
    #[inline]
    pub const fn floor(self) -> i32 {
        (self.to_bits() >> 32) as i32
    }

    /// The least integer that is not below it, or `i32::MAX`.
    #[inline]
    pub const fn ceil(self) -> i32 {
        Self(self.0.saturating_ceil()).floor()
    }

    /// The nearest `i32`, with halves going away from zero.
    #[inline]
    pub const fn round(self) -> i32 {
        Self(self.0.saturating_round()).floor()
    }

    /// Its size without the sign.
    #[inline]
    #[must_use]
    pub const fn abs(self) -> Self {
        Self(self.0.saturating_abs())
    }

    /// -1, 0 or 1.
    #[inline]
    pub const fn signum(self) -> i32 {
        self.to_bits().signum() as i32
    }

    /// The nearest number from `low` to `high`; `low` if `high` is less.
    #[inline]
    #[must_use]
    pub fn clamp(self, low: Self, high: Self) -> Self {
        self.min(high).max(low)
    }

    /// The square root, rounded down to a multiple of ε. That of a negative number is 0.
    #[inline]
    #[must_use]
    pub const fn sqrt(self) -> Self {
        root((self.size() as u128) << 32)
    }

    /// The number `amount` of the way to `other`, off by less than ε. It is exact at 0 and 1, and
    /// carries on beyond them.
    #[inline]
    #[must_use]
    pub const fn lerp(self, other: Self, amount: Self) -> Self {
        saturate(widen(self) + (widen(other) - widen(self)) * widen(amount) / UNIT)
    }

    /// The bits of a length, for which anything negative counts as 0.
    #[inline]
    pub(super) const fn size(self) -> u64 {
        if self.0.is_negative() { 0 } else { self.to_bits().cast_unsigned() }
    }

    pub(super) const fn over_zero(self) -> Self {
        match self.to_bits() {
            ..0 => Self::MIN,
            0 => Self::ZERO,
            1.. => Self::MAX,
        }
    }
}

macro_rules! from_integer {
    ($($integer:ty),+) => {$(
        impl From<$integer> for Fixed {
            #[inline]
            fn from(value: $integer) -> Self {
                Self(value.into())
            }
        }
    )+};
}
from_integer!(i8, u8, i16, u16, i32);

impl fmt::Display for Fixed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for Fixed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Reads a decimal as the nearest number, and refuses one that is out of range.
impl FromStr for Fixed {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        text.parse().map(Self).map_err(|error| {
            Invalid::new(format_args!("expected a decimal between -2^31 and 2^31: {error}"))
        })
    }
}

impl Serialize for Fixed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            serializer.serialize_i64(self.to_bits())
        }
    }
}

impl<'de> Deserialize<'de> for Fixed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Inside an untagged enum MessagePack claims to be readable, so take either form.
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(EitherForm)
        } else {
            deserializer.deserialize_i64(EitherForm)
        }
    }
}

struct EitherForm;

impl de::Visitor<'_> for EitherForm {
    type Value = Fixed;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a fixed-point number: its 64 bits as a signed integer, or a decimal in quotes")
    }

    fn visit_i64<E>(self, bits: i64) -> Result<Fixed, E> {
        Ok(Fixed::from_bits(bits))
    }

    fn visit_u64<E: de::Error>(self, bits: u64) -> Result<Fixed, E> {
        let too_large = |_| E::invalid_value(de::Unexpected::Unsigned(bits), &self);
        bits.try_into().map(Fixed::from_bits).map_err(too_large)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Fixed, E> {
        text.parse().map_err(E::custom)
    }
}
