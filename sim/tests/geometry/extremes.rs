//! Every operation of the geometry on extreme and random arguments, as one hash.
//!
//! `tools/lab/portable` includes this file, to get that hash from other targets and profiles.

use tickwire_sim::geometry::{Angle, Bounds, Circle, Fixed, Grid, Vec2};
use tickwire_sim::{Plain, Rng, StateHash};

/// Recorded matches depend on these results, so this never changes. A new operation gets a hash
/// of its own.
pub const PINNED: &str = "dd20b7bb1829116b2c1a031ee4722929";

const ONE: i64 = 1 << 32;
/// The largest number whose square is in range.
const ROOT_OF_MAX: i64 = 199_032_864_766_430;

/// The bits of the numbers at which rounding, saturation or a sign changes.
#[rustfmt::skip]
pub const EDGES: [i64; 29] = [
    0, 1, -1, 2, -3, ONE / 2, -ONE / 2, ONE / 2 - 1, ONE - 1, ONE, -ONE, ONE + 1, -ONE - 1,
    5 * ONE / 2, -5 * ONE / 2, ROOT_OF_MAX, ROOT_OF_MAX + 1, -ROOT_OF_MAX - 1, 1 << 48, 1 << 62,
    -1 << 62, i64::MAX - ONE, i64::MAX - ONE + 1, i64::MAX - ONE / 2 + 1, i64::MAX - 1, i64::MAX,
    i64::MIN, i64::MIN + 1, i64::MIN + ONE,
];

/// An edge value, or a number of any size.
pub fn number(rng: &mut Rng) -> Fixed {
    let any = rng.next_u64().cast_signed() >> rng.below(64);
    Fixed::from_bits(if rng.chance(1, 4) { *rng.pick(&EDGES).unwrap() } else { any })
}

pub fn vector(rng: &mut Rng) -> Vec2 {
    Vec2::new(number(rng), number(rng))
}

/// The hash of all results.
pub fn hash() -> StateHash {
    let (mut results, mut rng) = (Results::default(), Rng::new(13));
    for a in EDGES.map(Fixed::from_bits) {
        for b in EDGES.map(Fixed::from_bits) {
            let (u, v) = (Vec2::new(a, b), Vec2::new(b, a));
            results.of_numbers(a, b);
            results.of_angles(a, b);
            for other in [u, -u, v, Vec2::new(a, a)] {
                results.of_vectors(u, other, b);
                results.of_shapes([Circle::new(u, a), Circle::new(other, b)], [other, u]);
            }
        }
    }
    for _ in 0..10_000 {
        let [a, b] = [(); 2].map(|()| number(&mut rng));
        let [p, q, u, v] = [(); 4].map(|()| vector(&mut rng));
        results.of_numbers(a, b);
        results.of_angles(a, b);
        results.of_vectors(p, q, a);
        results.of_shapes([Circle::new(p, a), Circle::new(q, b)], [u, v]);
        // Aimed at each other, since few of the others meet.
        results.of_shapes([Circle::new(p, a), Circle::new(q, b)], [q - p, v]);
    }
    for cell in EDGES {
        results.of_grid(Fixed::from_bits(cell), &mut rng);
    }
    StateHash::of(&results.0)
}

#[derive(Default)]
struct Results(Vec<u8>);

impl Results {
    fn integers<T: Into<i64>>(&mut self, values: impl IntoIterator<Item = T>) {
        for value in values {
            self.0.extend(value.into().to_le_bytes());
        }
    }

    fn numbers<const N: usize>(&mut self, values: [Fixed; N]) {
        self.integers(values.map(Fixed::to_bits));
    }

    fn vectors<const N: usize>(&mut self, values: [Vec2; N]) {
        for Vec2 { x, y } in values {
            self.numbers([x, y]);
        }
    }

    fn of_numbers(&mut self, a: Fixed, b: Fixed) {
        let (m, n) = (a.floor(), b.floor());
        self.numbers([a + b, a - b, a * b, a / b, -a, a.abs(), a.sqrt(), Fixed::ratio(m, n)]);
        self.numbers([a + n, a - n, a * n, a / n, m + b, m - b, m * b, m / b]);
        self.numbers([a.clamp(-b, b), a.lerp(b, a), a.lerp(-a, b)]);
        self.integers([m, a.ceil(), a.round(), a.signum()]);
        self.integers([a.to_f32().to_bits()]);
        self.numbers([a.to_string().parse().unwrap()]);
        self.0.extend(Plain::encode(&Vec2::new(a, b)).unwrap().as_bytes());
    }

    fn of_angles(&mut self, a: Fixed, b: Fixed) {
        let (p, q, n) = (Angle::from_turns(a), Angle::atan2(a, b), b.floor());
        self.integers([p + q, p - q, -p, p * n, q, p.distance(q)].map(Angle::to_bits));
        let turned = p.turn_towards(q, Angle::from_turns(b));
        let made = [Angle::from_radians(a), Angle::degrees(n), Angle::ratio(a.floor(), n), turned];
        self.integers(made.map(Angle::to_bits));
        self.numbers([p.sin(), p.cos(), q.sin(), q.cos(), p.turns(), p.radians()]);
        self.integers([p.sector(256), p.sector(n.cast_unsigned())]);
    }

    fn of_vectors(&mut self, u: Vec2, v: Vec2, a: Fixed) {
        self.vectors([u + v, u - v, -u, u * a, u / a, u * a.floor(), u / a.floor()]);
        self.vectors([u.normalised(), u.clamp_length(a), u.perpendicular(), u.lerp(v, a)]);
        self.vectors([u.rotated(v.angle()), u.rotated_by(v)]);
        self.numbers([u.dot(v), u.cross(v), u.length(), u.length_squared(), u.distance(v)]);
        self.integers([u.is_within(v, a)]);
    }

    fn of_shapes(&mut self, [c, d]: [Circle; 2], [u, v]: [Vec2; 2]) {
        let (swept, still) = (c.swept_bounds(u), d.bounds());
        self.vectors([swept.min(), swept.max(), still.min(), still.max(), swept.nearest(v)]);
        self.integers([c.overlaps(d), c.contains(u), swept.overlaps(still), swept.contains(v)]);
        let contacts = [c.sweep(u, d, v), d.ray(c.centre, u)];
        self.numbers(contacts.map(|contact| contact.unwrap_or(Fixed::MIN)));
    }

    fn of_grid(&mut self, cell: Fixed, rng: &mut Rng) {
        let circles: Vec<_> = (0..100).map(|_| Circle::new(vector(rng), number(rng))).collect();
        let mut grid = Grid::new();
        grid.rebuild(cell, (0..).zip(circles.iter().map(|circle| circle.bounds())));
        for circle in circles {
            self.integers::<i32>(grid.in_circle(circle).chain([-1]));
            self.integers(grid.in_bounds(Bounds::new(circle.centre, circle.centre)).chain([-1]));
        }
    }
}
