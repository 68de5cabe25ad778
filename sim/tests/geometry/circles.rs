use tickwire_sim::Rng;
use tickwire_sim::geometry::{Bounds, Circle, Fixed, Vec2};

use crate::extremes::{number, vector};
use crate::support::{EPSILON, float, vector_within, within};

type Pair = (f64, f64);

/// Subtracts before rounding, so that it is as good far from the origin.
fn between(from: Vec2, to: Vec2) -> Pair {
    let part = |from: Fixed, to: Fixed| i128::from(to.to_bits()) - i128::from(from.to_bits());
    (part(from.x, to.x) as f64 * EPSILON, part(from.y, to.y) as f64 * EPSILON)
}

/// When a point that leaves the origin at `speed` first comes within `reach` of `gap`.
fn contact(gap: Pair, speed: Pair, reach: f64) -> f64 {
    if gap.0.hypot(gap.1) <= reach {
        return 0.0;
    }
    let length = speed.0.hypot(speed.1);
    let ahead = (gap.0 * speed.0 + gap.1 * speed.1) / length;
    let aside = (gap.0 * speed.1 - gap.1 * speed.0) / length;
    if ahead > 0.0 && aside.abs() <= reach {
        (ahead - ((reach - aside) * (reach + aside)).sqrt()) / length
    } else {
        f64::INFINITY
    }
}

/// Whether `found` lies between the contacts of the largest and smallest radii that the stated
/// error allows. Contacts after `end` are none.
fn is_right(found: Option<Fixed>, gap: Pair, speed: Pair, reach: f64, end: f64) -> bool {
    let slack = 16.0 * EPSILON * (1.0 + gap.0.hypot(gap.1));
    let [soonest, latest] = [reach + slack, reach - slack].map(|reach| contact(gap, speed, reach));
    match found {
        None => latest > end,
        Some(found) => {
            let soonest =
                if soonest.is_finite() { soonest.min(float(Fixed::MAX)) } else { soonest };
            (soonest - EPSILON..=latest.min(end)).contains(&float(found))
        }
    }
}

/// Two circles and their motions: extreme ones, and near misses at every size and place.
fn encounters() -> impl Iterator<Item = ([Circle; 2], [Vec2; 2])> {
    let mut rng = Rng::new(7);
    (0..300_000).map(move |round| {
        let rng = &mut rng;
        if round % 3 == 0 {
            let circles = [(); 2].map(|()| Circle::new(vector(rng), number(rng)));
            return (circles, [vector(rng), vector(rng)]);
        }
        let far = rng.below(64);
        let near = far.saturating_sub(rng.below(24));
        let (start, gap, drift) = (vector(rng), vector_within(rng, far), vector_within(rng, far));
        let circles = [start, start + gap].map(|centre| Circle::new(centre, within(rng, near)));
        let aim = (gap + vector_within(rng, near)) * Fixed::ratio(rng.between(-8, 32), 8);
        (circles, [aim + drift, drift])
    })
}

fn size(circle: Circle) -> f64 {
    float(circle.radius).max(0.0)
}

#[test]
fn sweeps_are_within_their_bound() {
    let (mut hits, mut misses) = (0, 0);
    for ([a, b], [u, v]) in encounters() {
        let (time, gap) = (a.sweep(u, b, v), between(a.centre, b.centre));
        assert!(
            is_right(time, gap, between(v, u), size(a) + size(b), 1.0),
            "{a:?} {u:?} {b:?} {v:?}"
        );
        assert_eq!(time, b.sweep(v, a, u));
        hits += u32::from(time > Some(Fixed::ZERO));
        misses += u32::from(time.is_none());
    }
    assert!(hits > 30_000 && misses > 30_000, "{hits} hits and {misses} misses");
}

#[test]
fn rays_are_within_their_bound() {
    let mut hits = 0;
    for ([a, b], [u, v]) in encounters() {
        let (distance, (x, y)) = (b.ray(a.centre, u - v), between(Vec2::ZERO, u - v));
        let (gap, unit) = (between(a.centre, b.centre), (x / x.hypot(y), y / x.hypot(y)));
        assert!(is_right(distance, gap, unit, size(b), f64::MAX), "{a:?} {b:?} {:?}", u - v);
        hits += u32::from(distance > Some(Fixed::ZERO));
    }
    assert!(hits > 20_000, "{hits} hits");
}

#[test]
fn touching_counts_and_no_speed_passes_through() {
    let ship = Circle::new(Vec2::int(10, 0), Fixed::int(2));
    let shot = |y, motion| Circle::point(Vec2::new(Fixed::ZERO, y)).sweep(motion, ship, Vec2::ZERO);
    assert_eq!(shot(Fixed::ZERO, Vec2::int(8, 0)), Some(Fixed::ONE));
    assert_eq!(shot(Fixed::ZERO, Vec2::new(8 - Fixed::EPSILON, Fixed::ZERO)), None);
    assert_eq!(shot(Fixed::int(2), Vec2::int(20, 0)), Some(Fixed::ratio(1, 2)));
    assert_eq!(shot(2 + Fixed::EPSILON, Vec2::int(20, 0)), None);
    assert_eq!(shot(Fixed::ZERO, Vec2::int(1 << 30, 0)), Some(Fixed::ratio(8, 1 << 30)));
    assert_eq!(shot(Fixed::ZERO, Vec2::ZERO), None);

    let leaving = Circle::new(Vec2::int(7, 0), Fixed::ONE);
    assert_eq!(leaving.sweep(Vec2::int(-5, 0), ship, Vec2::ZERO), Some(Fixed::ZERO));
    assert_eq!(ship.ray(Vec2::ZERO, Vec2::int(1000, 0)), Some(Fixed::int(8)));
    assert_eq!(ship.ray(Vec2::ZERO, Vec2::ZERO), None);
    assert_eq!(ship.ray(Vec2::int(9, 1), Vec2::ZERO), Some(Fixed::ZERO));
}

#[test]
fn boxes_hold_their_circles_and_their_edges() {
    let swept = Circle::new(Vec2::int(1, 2), Fixed::int(3)).swept_bounds(Vec2::int(-10, 5));
    assert_eq!(swept, Bounds::new(Vec2::int(4, -1), Vec2::int(-12, 10)));
    assert_eq!((swept.min(), swept.max()), (Vec2::int(-12, -1), Vec2::int(4, 10)));
    assert_eq!(swept.grown(Fixed::MIN), swept);
    assert_eq!(swept.nearest(Vec2::int(99, 3)), Vec2::int(4, 3));
    for (x, y) in [(1, 0), (-1, 0), (0, 1), (0, -1)] {
        let edge = swept.nearest(Vec2::int(x, y) * 99);
        assert!(swept.contains(edge) && !swept.contains(edge + Vec2::int(x, y) * Fixed::EPSILON));
    }
}

#[test]
fn a_union_is_the_least_box_round_both() {
    let corners = |(x, y), (right, bottom)| Bounds::new(Vec2::int(x, y), Vec2::int(right, bottom));
    let (wide, tall) = (corners((-5, 0), (9, 1)), corners((20, -3), (21, 8)));
    assert_eq!([wide.union(tall), tall.union(wide)], [corners((-5, -3), (21, 8)); 2]);
}
