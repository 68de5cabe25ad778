use tickwire_sim::Rng;
use tickwire_sim::geometry::{Fixed, Vec2};

use crate::extremes::{EDGES, number};

pub const EPSILON: f64 = 1.0 / (1_u64 << 32) as f64;

pub fn float(value: Fixed) -> f64 {
    value.to_bits() as f64 * EPSILON
}

pub fn floats(vector: Vec2) -> (f64, f64) {
    (float(vector.x), float(vector.y))
}

/// Every pair of edge values, and then random pairs of every size.
pub fn pairs() -> impl Iterator<Item = (Fixed, Fixed)> {
    let mut rng = Rng::new(1);
    let edges = EDGES.into_iter().flat_map(|a| EDGES.map(|b| (a, b)));
    let edges = edges.map(|(a, b)| (Fixed::from_bits(a), Fixed::from_bits(b)));
    edges.chain((0..100_000).map(move |_| (number(&mut rng), number(&mut rng))))
}

/// A number of either sign with at most `bits` bits.
pub fn within(rng: &mut Rng, bits: u32) -> Fixed {
    Fixed::from_bits(rng.next_u64().cast_signed() >> (63 - bits))
}

pub fn vector_within(rng: &mut Rng, bits: u32) -> Vec2 {
    Vec2::new(within(rng, bits), within(rng, bits))
}

/// Whether `value` is less than `epsilons` from `exact`, or from the nearest number in range.
/// An `f64` has 11 bits fewer, so its own rounding of terms as large as `scale` is allowed for.
pub fn close(value: Fixed, exact: f64, epsilons: f64, scale: f64) -> bool {
    let exact = exact.clamp(float(Fixed::MIN), float(Fixed::MAX));
    (float(value) - exact).abs() < epsilons * EPSILON + scale.abs() * 4.0 * f64::EPSILON
}
