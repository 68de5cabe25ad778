//! Sine, cosine and arctangent, by their Taylor series over an eighth of a turn.
//!
//! Symmetry gives the other seven eighths, so mirrored arguments give exactly mirrored results.
//! Inside this file a number has 63 bits of fraction, and every one is from 0 to 1.

use super::wide::leading_bits;
use super::{Angle, Fixed, Vec2};

const ONE: u64 = 1 << 63;
const QUARTER_PI: u64 = 0x6487_ed51_10b4_611a;
const TURNS_PER_RADIAN: u64 = 0x145f_306d_c9c8_82a5;

// In the bits of an angle.
const EIGHTH: u32 = 1 << 29;
const QUARTER: u32 = 1 << 30;
const HALF: u32 = 1 << 31;

// Each series goes on until the next term is under ε / 8 for its largest argument.
const SINE: [u64; 6] = reciprocals([1, 6, 120, 5_040, 362_880, 39_916_800]);
const COSINE: [u64; 7] = reciprocals([1, 2, 24, 720, 40_320, 3_628_800, 479_001_600]);
const ARCTANGENT: [u64; 12] = reciprocals([1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23]);

const fn reciprocals<const N: usize>(mut numbers: [u64; N]) -> [u64; N] {
    let mut index = 0;
    while index < N {
        numbers[index] = ONE / numbers[index];
        index += 1;
    }
    numbers
}

#[inline]
#[expect(clippy::cast_possible_truncation, reason = "neither factor is above 1")]
const fn times(a: u64, b: u64) -> u64 {
    ((a as u128 * b as u128) >> 63) as u64
}

/// `terms[0] - terms[1] x² + terms[2] x⁴ - …`
#[inline]
const fn alternating<const N: usize>(terms: &[u64; N], x: u64) -> u64 {
    let square = times(x, x);
    let (mut sum, mut index) = (0, N);
    while index > 0 {
        index -= 1;
        sum = terms[index] - times(square, sum);
    }
    sum
}

/// Rounds to the nearest number with 32 bits of fraction.
#[inline]
const fn rounded(value: u64) -> i64 {
    ((value + (1 << 30)) >> 31).cast_signed()
}

#[inline]
pub const fn unit_vector(angle: Angle) -> Vec2 {
    let past_axis = angle.to_bits() % QUARTER;
    let steep = past_axis > EIGHTH;
    let from_axis = if steep { QUARTER - past_axis } else { past_axis };
    let radians = times((from_axis as u64) << 34, QUARTER_PI);
    let cosine = rounded(alternating(&COSINE, radians));
    let sine = rounded(times(radians, alternating(&SINE, radians)));

    let (x, y) = if steep { (sine, cosine) } else { (cosine, sine) };
    let (x, y) = if angle.to_bits() & QUARTER == 0 { (x, y) } else { (-y, x) };
    let (x, y) = if angle.to_bits() & HALF == 0 { (x, y) } else { (-x, -y) };
    Vec2::new(Fixed::from_bits(x), Fixed::from_bits(y))
}

pub const fn atan2(y: i64, x: i64) -> Angle {
    if x == 0 && y == 0 {
        return Angle::ZERO;
    }
    let (rise, run) = leading_bits(y.unsigned_abs(), x.unsigned_abs(), 32);
    let bits = if rise > run { QUARTER - shallow(run, rise) } else { shallow(rise, run) };
    let bits = if x < 0 { HALF - bits } else { bits };
    Angle::from_bits(if y < 0 { bits.wrapping_neg() } else { bits })
}

/// The angle of a slope of at most 1.
const fn shallow(rise: u64, run: u64) -> u32 {
    // The series is slow near 1, so beyond about tan(π/8) it measures back from the diagonal.
    if rise * 70 > run * 29 {
        EIGHTH - arctangent(run - rise, run + rise)
    } else {
        arctangent(rise, run)
    }
}

const fn arctangent(rise: u64, run: u64) -> u32 {
    let slope = ((rise << 32) / run) << 31;
    let radians = times(slope, alternating(&ARCTANGENT, slope));
    Angle::from_turns(Fixed::from_bits(rounded(times(radians, TURNS_PER_RADIAN)))).to_bits()
}
