use std::f64::consts::TAU;

use tickwire_sim::Rng;
use tickwire_sim::geometry::{Angle, Fixed, Vec2};

use crate::extremes::{EDGES, number};
use crate::support::{close, float, floats, pairs, vector_within};

/// Vectors with components of any two sizes, and then with both of one size.
fn vectors() -> impl Iterator<Item = Vec2> {
    let mut rng = Rng::new(4);
    let even = (0..64).cycle().take(100_000).map(move |bits| vector_within(&mut rng, bits));
    pairs().map(Vec2::from).chain(even)
}

fn vector_pairs() -> impl Iterator<Item = (Vec2, Vec2)> {
    let edges = || vectors().take(EDGES.len().pow(2));
    edges().flat_map(move |u| edges().map(move |v| (u, v))).chain(vectors().zip(vectors().skip(1)))
}

#[test]
fn products_and_distances_overflow_only_in_the_result() {
    for (u, v) in vector_pairs() {
        let ((a, b), (c, d)) = (floats(u), floats(v));
        assert!(close(u.dot(v), a * c + b * d, 1.0, (a * c).abs() + (b * d).abs()), "{u:?} {v:?}");
        assert!(close(u.cross(v), a * d - b * c, 1.0, (a * d).abs() + (b * c).abs()));
        assert!(close(u.distance(v), (a - c).hypot(b - d), 1.0, a.hypot(b) + c.hypot(d)));
    }
    let huge = Vec2::int(900_000_000, 1_200_000_000);
    assert_eq!(huge.length(), Fixed::int(1_500_000_000));
    assert_eq!(huge.dot(huge.perpendicular() + Vec2::int(1, 0)), huge.x);
    assert!(Vec2::int(46_340, 0).length_squared() < Fixed::MAX);
    assert_eq!(Vec2::int(46_341, 0).length_squared(), Fixed::MAX);
}

#[test]
fn being_within_a_range_agrees_with_the_distance_to_the_last_bit() {
    for (u, v) in vector_pairs() {
        let distance = u.distance(v);
        assert!(!u.is_within(v, distance - Fixed::EPSILON), "{u:?} {v:?}");
        assert!(distance == Fixed::MAX || u.is_within(v, distance + Fixed::EPSILON));
    }
    assert!(Vec2::int(3, 4).is_within(Vec2::ZERO, Fixed::int(5)));
}

#[test]
fn normalising_is_as_good_at_every_size() {
    for vector in vectors().filter(|&vector| vector != Vec2::ZERO) {
        let ((x, y), unit) = (floats(vector), vector.normalised());
        assert!(close(unit.x, x / x.hypot(y), 8.0, 0.0), "{vector:?}");
        assert!(close(unit.y, y / x.hypot(y), 8.0, 0.0), "{vector:?}");
        assert!(unit.is_within(Vec2::ZERO, Fixed::ONE), "{vector:?}");
        assert_eq!(Vec2::new(Fixed::ZERO, vector.y).normalised(), Vec2::int(0, vector.y.signum()));
    }
    assert_eq!(Vec2::ZERO.normalised(), Vec2::ZERO);
}

#[test]
fn a_clamped_vector_never_passes_its_limit() {
    let mut rng = Rng::new(5);
    for vector in vectors() {
        let limit = number(&mut rng);
        let (clamped, limit) = (vector.clamp_length(limit), limit.max(Fixed::ZERO));
        assert!(clamped.is_within(Vec2::ZERO, limit), "{vector:?} {limit}");
        if vector.is_within(Vec2::ZERO, limit) {
            assert_eq!(clamped, vector);
        } else {
            let ((x, y), limit) = (floats(vector), float(limit));
            assert!(close(clamped.x, x / x.hypot(y) * limit, 1.0 + 8.0 * limit, 0.0));
            assert!(close(clamped.y, y / x.hypot(y) * limit, 1.0 + 8.0 * limit, 0.0));
        }
    }
}

#[test]
fn rotation_is_within_its_bound_and_quarter_turns_are_exact() {
    let mut rng = Rng::new(6);
    for vector in vectors() {
        let angle = Angle::from_bits(rng.next_u32());
        let ((x, y), (sin, cos)) = (floats(vector), (float(angle.turns()) * TAU).sin_cos());
        let (turned, bound) = (vector.rotated(angle), 1.0 + x.hypot(y));
        assert!(close(turned.x, x * cos - y * sin, bound, 0.0), "{vector:?} {angle:?}");
        assert!(close(turned.y, x * sin + y * cos, bound, 0.0), "{vector:?} {angle:?}");
        assert_eq!(vector.rotated(Angle::QUARTER), vector.perpendicular());
    }
}

#[test]
fn operators_work_on_each_component() {
    let (mut u, v, half) = (Vec2::int(6, -8), Vec2::int(1, 2), Fixed::ratio(1, 2));
    assert_eq!([u + v, u - v, -u], [Vec2::int(7, -6), Vec2::int(5, -10), Vec2::int(-6, 8)]);
    assert_eq!([u * half, half * u, u / 2, u.lerp(Vec2::ZERO, half)], [Vec2::int(3, -4); 4]);
    assert_eq!([u * 2, 2 * u, u / half], [Vec2::int(12, -16); 3]);
    u += v;
    u *= half;
    assert_eq!(u.to_f32(), (3.5, -3.0));
}
