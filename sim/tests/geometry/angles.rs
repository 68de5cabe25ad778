use std::f64::consts::TAU;

use tickwire_sim::Rng;
use tickwire_sim::geometry::{Angle, Fixed, Vec2};

use crate::support::{EPSILON, close, float, pairs};

/// The angles around each eighth of a turn, and then random ones.
fn angles() -> impl Iterator<Item = Angle> {
    let mut rng = Rng::new(2);
    let edges = (0..8_u32)
        .flat_map(|eighth| (-3..=3).map(move |by| (eighth << 29).wrapping_add_signed(by)));
    edges.chain((0..200_000).map(move |_| rng.next_u32())).map(Angle::from_bits)
}

fn steps_off(angle: Angle, radians: f64) -> f64 {
    let turns = float(angle.turns()) - radians / TAU;
    (turns - turns.round()).abs() / EPSILON
}

#[test]
fn sine_and_cosine_are_within_epsilon_and_mirror_exactly() {
    for angle in angles() {
        let radians = f64::from(angle.to_bits()) * EPSILON * TAU;
        assert!(close(angle.sin(), radians.sin(), 1.0, 0.0), "{angle:?}");
        assert!(close(angle.cos(), radians.cos(), 1.0, 0.0), "{angle:?}");
        assert_eq!(((-angle).sin(), (-angle).cos()), (-angle.sin(), angle.cos()));
        assert_eq!((Angle::QUARTER - angle).sin(), angle.cos());
    }
}

#[test]
fn the_arctangent_is_within_a_step_at_every_size() {
    let around = angles().map(|angle| (angle.sin() * 1000, angle.cos() * 1000));
    for (y, x) in pairs().chain(around) {
        assert!(steps_off(Angle::atan2(y, x), float(y).atan2(float(x))) < 1.0, "{y}, {x}");
    }
}

#[test]
fn axes_and_diagonals_are_exact() {
    let compass = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];
    for (eighth, (x, y)) in (0..).zip(compass) {
        let (angle, vector) = (Angle::degrees(45 * eighth), Vec2::int(x, y));
        for size in [Fixed::EPSILON, Fixed::PI, Fixed::MAX] {
            assert_eq!((vector * size).angle(), angle);
        }
        assert!(eighth % 2 == 1 || Vec2::from_angle(angle) == vector);
    }
    assert_eq!(Vec2::ZERO.angle(), Angle::ZERO);
}

#[test]
fn radians_convert_both_ways() {
    for angle in angles() {
        assert!(close(angle.radians(), float(angle.turns()) * TAU, 1.0, 0.0), "{angle:?}");
        assert_eq!(Angle::from_radians(angle.radians()), angle);
    }
    for (radians, _) in pairs() {
        // Floats reduce whole turns exactly, but cannot hold both halves of the number at once.
        let parts = [f64::from(radians.floor()), float(radians - radians.floor())];
        let reduced = parts[0].sin().atan2(parts[0].cos()) + parts[1];
        assert!(steps_off(Angle::from_radians(radians), reduced) < 1.0, "{radians}");
    }
}

#[test]
fn turning_takes_the_short_way_and_never_overshoots() {
    let mut rng = Rng::new(3);
    for (from, to) in angles().zip(angles().skip(25)) {
        let limit = Angle::from_bits(rng.next_u32() >> rng.below(32));
        let (turned, gap) = (from.turn_towards(to, limit), from.distance(to));
        assert!(gap <= Angle::HALF && gap == (to - from).min(from - to));
        assert_eq!(from.distance(turned), gap.min(limit));
        assert_eq!(turned.distance(to), gap - gap.min(limit));
    }
    assert_eq!(Angle::ZERO.turn_towards(Angle::HALF, Angle::QUARTER), -Angle::QUARTER);
    assert_eq!(Angle::QUARTER * -7, Angle::degrees(450));
}

#[test]
fn a_sector_is_the_nearest_of_its_directions() {
    for (angle, count) in angles().zip([1, 3, 256, 360, 65_536].into_iter().cycle()) {
        let sector = angle.sector(count);
        let direction = Angle::ratio(sector.cast_signed(), count.cast_signed());
        assert!(sector < count && direction.sector(count) == sector);
        assert!(angle.distance(direction).to_bits() <= (1 << 31) / count + 1, "{angle:?}");
    }
    assert_eq!(Angle::HALF.sector(0), 0);
    assert_eq!(Angle::from_bits(u32::MAX).sector(u32::MAX), u32::MAX - 1);
}

#[test]
fn dividing_takes_the_shorter_way() {
    assert_eq!(Angle::QUARTER / 4, Angle::ratio(1, 16));
    assert_eq!(Angle::ratio(3, 4) / 2, Angle::ratio(-1, 8));
    assert_eq!(Angle::HALF / 2, -Angle::QUARTER);
    for angle in angles() {
        assert!((angle / 7 * 7).distance(angle) < Angle::from_bits(7), "{angle:?}");
    }
}
