use tickwire_sim::geometry::Fixed;

use crate::support::{close, float, pairs};

#[test]
fn arithmetic_is_within_epsilon_of_floats() {
    for (a, b) in pairs() {
        let (x, y) = (float(a), float(b));
        assert!(close(a + b, x + y, 1.0, x.abs() + y.abs()), "{a} + {b}");
        assert!(close(a - b, x - y, 1.0, x.abs() + y.abs()), "{a} - {b}");
        assert!(close(a * b, x * y, 1.0, float(a * b)), "{a} * {b}");
        assert!(y == 0.0 || close(a / b, x / y, 1.0, float(a / b)), "{a} / {b}");
        assert!(close(a.sqrt(), x.max(0.0).sqrt(), 1.0, float(a.sqrt())), "root of {a}");
        assert!(close(a.abs(), x.abs(), 1.0, x) && close(-a, -x, 1.0, x), "{a}");
        let third = Fixed::ratio(1, 3);
        assert!(close(a.lerp(b, third), x + (y - x) * float(third), 1.0, x.abs() + y.abs()));
        assert_eq!((a.lerp(b, Fixed::ZERO), a.lerp(b, Fixed::ONE)), (a, b));
        assert!((f64::from(a.to_f32()) - x).abs() <= x.abs() * f64::from(f32::EPSILON) / 2.0);
    }
}

#[test]
fn results_round_towards_zero_and_saturate_to_the_last_bit() {
    let exactly =
        |bits: i128| Fixed::from_bits(bits.clamp(i64::MIN.into(), i64::MAX.into()) as i64);
    for (a, b) in pairs() {
        let (x, y) = (i128::from(a.to_bits()), i128::from(b.to_bits()));
        assert_eq!([a + b, a - b, a * b], [x + y, x - y, x * y / (1 << 32)].map(exactly));
        assert!(y == 0 || a / b == exactly((x << 32) / y), "{a} / {b}");
        let root = i128::from(a.sqrt().to_bits());
        assert!((root.pow(2)..(root + 1).pow(2)).contains(&(x.max(0) << 32)), "root of {a}");
    }
}

#[test]
fn an_integer_operand_is_the_same_as_its_number() {
    for (a, b) in pairs() {
        let (n, whole) = (b.floor(), Fixed::from(b.floor()));
        assert_eq!([a + n, a - n, a * n, a / n], [a + whole, a - whole, a * whole, a / whole]);
        assert_eq!([n + a, n - a, n * a, n / a], [whole + a, whole - a, whole * a, whole / a]);
        let mut assigned = [a; 4];
        assigned[0] += n;
        assigned[1] -= whole;
        assigned[2] *= n;
        assigned[3] /= whole;
        assert_eq!(assigned, [a + n, a - n, a * n, a / n]);
    }
}

#[test]
fn dividing_by_zero_goes_by_the_sign() {
    for (n, expected) in [(-1, Fixed::MIN), (0, Fixed::ZERO), (1, Fixed::MAX)] {
        let tiny = Fixed::EPSILON * n;
        assert_eq!([tiny / Fixed::ZERO, tiny / 0, Fixed::ratio(n, 0)], [expected; 3]);
    }
}

#[test]
fn a_ratio_is_the_nearest_number() {
    for (a, b) in pairs().filter(|(_, b)| b.floor() != 0) {
        let exact = f64::from(a.floor()) / f64::from(b.floor());
        assert!(close(Fixed::ratio(a.floor(), b.floor()), exact, 0.5, exact), "{a} / {b}");
    }
    assert_eq!(Fixed::ratio(i32::MIN, -1), Fixed::MAX);
    assert_eq!(Fixed::ratio(-1, 10).to_string(), "-0.1");
    assert!(close(Fixed::PI, std::f64::consts::PI, 0.5, 0.0));
}

#[test]
fn integers_are_found_as_floats_find_them() {
    for (a, _) in pairs().filter(|(a, _)| a.to_bits().unsigned_abs() < 1 << 53) {
        let x = float(a);
        let expected = [x.floor(), x.ceil(), x.round()].map(|whole| whole as i32);
        assert_eq!([a.floor(), a.ceil(), a.round()], expected, "{a}");
        assert_eq!(a.signum(), i32::from(x > 0.0) - i32::from(x < 0.0));
    }
    for (a, expected) in [(Fixed::MIN, i32::MIN), (Fixed::MAX, i32::MAX)] {
        assert_eq!([a.floor(), a.ceil(), a.round()], [expected; 3]);
    }
}

#[test]
fn clamping_takes_its_limits_in_any_order() {
    let clamp = |a, low, high| Fixed::int(a).clamp(Fixed::int(low), Fixed::int(high)).floor();
    assert_eq!([clamp(0, 1, 3), clamp(2, 1, 3), clamp(4, 1, 3), clamp(2, 3, 1)], [1, 2, 3, 3]);
}

#[test]
fn drag_stops_motion_in_both_directions() {
    for start in [-100, 100] {
        let speed = (0..1000).fold(Fixed::int(start), |speed, _| speed * Fixed::ratio(9, 10));
        assert_eq!(speed, Fixed::ZERO);
    }
}
