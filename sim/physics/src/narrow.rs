//! The narrow phase: where two shapes touch, or will within a step.

use crate::hull::Hull;
use crate::number::{Num, Vector};

/// Shapes that are nearer than this, in metres, count as touching.
pub const TOUCHING: Num = Num::ratio(1, 512);
/// A ledge of up to this height, in metres, stops nothing.
const GRAZE: Num = Num::ratio(1, 200);
/// How often two shapes are moved on towards the place where they will meet.
const MAX_ADVANCES: u32 = 4;

#[derive(Clone, Copy)]
pub struct Point {
    /// Where it is on each shape, from that shape's origin.
    pub on: [Vector; 2],
    /// How far apart those are along the normal. It is negative in an overlap.
    pub distance: Num,
}

#[derive(Clone, Copy)]
pub struct Manifold {
    /// From the first shape to the second.
    pub normal: Vector,
    /// In order along the tangent, which is how they are known again in the next step.
    pub points: [Option<Point>; 2],
}

impl Manifold {
    /// That of its nearest point.
    pub fn distance(&self) -> Num {
        self.points.iter().flatten().map(|point| point.distance).min().unwrap_or_default()
    }

    /// Without the points that are further than `range` apart, if any is left.
    #[inline]
    pub fn within(mut self, range: Num) -> Option<Self> {
        self.points = self.points.map(|point| point.filter(|point| point.distance <= range));
        self.points.iter().any(Option::is_some).then_some(self)
    }
}

/// The axis along which two shapes are furthest apart.
#[derive(Clone, Copy)]
pub struct Gap {
    pub distance: Num,
    /// From the first shape to the second.
    pub normal: Vector,
    /// Between polygons: whose side gives the axis, and which.
    side: Option<(usize, usize)>,
}

impl Gap {
    /// `shift` is the way from the origin of `a` to that of `b`.
    #[inline]
    pub fn between([a, b]: [&Hull; 2], shift: Vector) -> Self {
        if b.sides().is_empty() {
            let (distance, normal) = a.distance_to(shift);
            return Self { distance: distance - b.radius, normal, side: None };
        }
        let Some((own, distance)) = clearest_side(a, b, shift) else {
            let (distance, normal) = b.distance_to(-shift);
            return Self { distance: distance - a.radius, normal: -normal, side: None };
        };
        match clearest_side(b, a, -shift) {
            // With no preference, the axis of two level sides would flicker between them.
            Some((side, other)) if other > distance + TOUCHING.half() => {
                Self { distance: other, normal: -b.sides()[side].normal, side: Some((1, side)) }
            }
            _ => Self { distance, normal: a.sides()[own].normal, side: Some((0, own)) },
        }
    }

    #[inline]
    fn manifold(self, [a, b]: [&Hull; 2], shift: Vector) -> Manifold {
        let Self { distance, normal, side } = self;
        let points = match side {
            Some((0, side)) => clip(a, side, b, shift).map(Some),
            Some((_, side)) => {
                let [last, first] = clip(b, side, a, -shift);
                [first, last].map(|point| Some(Point { on: [point.on[1], point.on[0]], ..point }))
            }
            None => {
                let across = shift - normal * distance;
                let on_a = if b.sides().is_empty() {
                    across - normal * b.radius
                } else {
                    normal * a.radius
                };
                [Some(Point { on: [on_a, on_a - across], distance }), None]
            }
        };
        Manifold { normal, points }
    }
}

/// The side of `a` that `b` is furthest in front of, and how far.
#[inline]
fn clearest_side(a: &Hull, b: &Hull, shift: Vector) -> Option<(usize, Num)> {
    a.best_side(|side| {
        let nearest = b.sides().iter().map(|other| side.normal.dot(other.start)).min();
        nearest.unwrap_or_default() + side.normal.dot(shift - side.start)
    })
}

/// The ends of the side of `b` that lies most nearly against `direction`.
#[inline]
fn facing(b: &Hull, direction: Vector) -> Option<[Vector; 2]> {
    b.best_side(|side| -side.normal.dot(direction)).map(|(side, _)| b.ends_of(side))
}

/// The ends of the stretch over which `b` faces a side of `a`.
#[inline]
fn clip(a: &Hull, side: usize, b: &Hull, shift: Vector) -> [Point; 2] {
    let (normal, ends) = (a.sides()[side].normal, a.ends_of(side));
    let [last, first] = facing(b, normal).unwrap_or_default();
    let (from, width) = (normal.cross(first + shift), normal.cross(last - first));
    ends.map(|end| {
        let along = normal.cross(end) - from;
        let on_b = if along <= Num::ZERO {
            first
        } else if along >= width {
            last
        } else {
            first + (last - first) * (along / width)
        };
        let distance = normal.dot(on_b + shift - end);
        Point { on: [on_b + shift - normal * distance, on_b], distance }
    })
}

/// How far along `travel` the second shape comes before it touches the first, and their gap there.
/// None if they stay more than `slack` apart.
#[inline]
pub fn advance(hulls: [&Hull; 2], shift: Vector, travel: Vector, slack: Num) -> Option<(Num, Gap)> {
    let (mut done, mut advances) = (Num::ZERO, 0);
    loop {
        let gap = Gap::between(hulls, shift + travel * done);
        let closing = -gap.normal.dot(travel);
        let left = closing * (Num::ONE - done);
        if gap.distance > left.max(Num::ZERO) + slack {
            return None;
        }
        if gap.distance <= TOUCHING || gap.distance >= left || advances == MAX_ADVANCES {
            return Some((done, gap));
        }
        done += gap.distance / closing;
        advances += 1;
    }
}

/// Where two shapes may touch while the second moves by `travel` against the first, and turning
/// or forces bring them up to `slack` nearer.
///
/// The normal is that of the place where they meet. The one from where they start would deflect
/// shapes that only pass each other.
#[inline]
pub fn meet(hulls: [&Hull; 2], shift: Vector, travel: Vector, slack: Num) -> Option<Manifold> {
    let (done, gap) = advance(hulls, shift, travel, slack)?;
    let (ahead, gap) = graze(hulls, shift, travel, gap).unwrap_or((travel * done, gap));
    let mut manifold = gap.manifold(hulls, shift + ahead);
    for point in manifold.points.iter_mut().flatten() {
        point.distance += (-gap.normal.dot(ahead)).max(Num::ZERO);
    }
    manifold.within((-gap.normal.dot(travel)).max(Num::ZERO) + slack)
}

/// A place just past the end of `travel` and the gap there, if its axis keeps the shapes all but
/// clear the whole way. This lets a body slide over the seam between two that lie flush.
#[inline]
fn graze(hulls: [&Hull; 2], shift: Vector, travel: Vector, met: Gap) -> Option<(Vector, Gap)> {
    if hulls.iter().all(|hull| hull.sides().is_empty()) {
        return None;
    }
    // A polygon that has stopped right at a seam has no travel to show that it can go on.
    let past = travel - met.side.map_or(Vector::ZERO, |_| met.normal * (GRAZE + GRAZE));
    let gap = Gap::between(hulls, shift + past);
    let least = gap.distance - gap.normal.dot(past).max(Num::ZERO);
    (least > -GRAZE).then_some((past, gap))
}

/// Where a shape faces a wall that lies `clearance` from its origin in the direction `normal`.
#[inline]
pub fn against_wall(hull: &Hull, normal: Vector, clearance: Num) -> Manifold {
    let point = |on: Vector| Some(Point { on: [on; 2], distance: clearance - normal.dot(on) });
    // The side that lies flattest against the wall always ends in the deepest corner.
    let points = match facing(hull, -normal) {
        Some(ends) => ends.map(point),
        None => [point(normal * hull.radius), None],
    };
    Manifold { normal, points }
}
