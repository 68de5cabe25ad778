//! Intermediate results in 128 bits, and the ways back to 64.

use super::{Fixed, Vec2};

/// The bits of [`Fixed::ONE`].
pub const UNIT: i128 = 1 << 32;

#[inline]
pub const fn widen(value: Fixed) -> i128 {
    value.to_bits() as i128
}

/// The number with these bits, or the nearest that there is.
#[inline]
#[expect(clippy::cast_possible_truncation, reason = "the loss is detected")]
pub const fn saturate(bits: i128) -> Fixed {
    if bits as i64 as i128 == bits {
        Fixed::from_bits(bits as i64)
    } else if bits < 0 {
        Fixed::MIN
    } else {
        Fixed::MAX
    }
}

/// The exact product, with 64 bits of fraction.
#[inline]
pub const fn product(a: Fixed, b: Fixed) -> i128 {
    widen(a) * widen(b)
}

/// Rounds 64 bits of fraction to 32, towards zero.
///
/// The `fixed` crate rounds products down instead. That makes a mirrored world play differently,
/// and leaves a damped negative speed short of zero for ever.
#[inline]
pub const fn narrow(product: i128) -> Fixed {
    saturate(product / UNIT)
}

#[inline]
pub const fn square(bits: u64) -> u128 {
    bits as u128 * bits as u128
}

/// The square root of a value with 64 bits of fraction, rounded down.
#[inline]
pub const fn root(square: u128) -> Fixed {
    saturate(square.isqrt().cast_signed())
}

/// The difference of two vectors, which can take 65 bits a component.
#[derive(Clone, Copy)]
pub struct Offset {
    pub x: i128,
    pub y: i128,
}

impl Offset {
    #[inline]
    pub fn between(from: Vec2, to: Vec2) -> Self {
        Self { x: widen(to.x) - widen(from.x), y: widen(to.y) - widen(from.y) }
    }

    #[inline]
    #[expect(clippy::cast_possible_truncation, reason = "only the sign takes a 65th bit")]
    fn magnitudes(self) -> (u64, u64) {
        (self.x.unsigned_abs() as u64, self.y.unsigned_abs() as u64)
    }

    /// Exact, or else greater than the square of any `u64`.
    #[inline]
    pub fn length_squared(self) -> u128 {
        let (x, y) = self.magnitudes();
        square(x).saturating_add(square(y))
    }

    /// How far it reaches along the unit vector `axis`, in the bits of a [`Fixed`].
    #[inline]
    pub fn along(self, axis: Vec2) -> i128 {
        (self.x * widen(axis.x) + self.y * widen(axis.y)) / UNIT
    }

    #[inline]
    pub fn direction(self) -> Vec2 {
        let (x, y) = self.magnitudes();
        if x | y == 0 {
            return Vec2::ZERO;
        }
        // With 31 bits a side, the root and both divisions fit in 64 bits.
        let (x, y) = leading_bits(x, y, 31);
        // Rounding the length up keeps the result from ever being longer than 1.
        let length = (x * x + y * y - 1).isqrt() + 1;
        let part = |side: u64, signed: i128| {
            let bits = ((side << 32) / length).cast_signed();
            Fixed::from_bits(if signed < 0 { -bits } else { bits })
        };
        Vec2::new(part(x, self.x), part(y, self.y))
    }
}

/// Scales two numbers, not both zero, by one power of two so that the larger has `count` bits.
#[inline]
pub const fn leading_bits(a: u64, b: u64, count: u32) -> (u64, u64) {
    let spare = (a | b).leading_zeros();
    ((a << spare) >> (64 - count), (b << spare) >> (64 - count))
}
