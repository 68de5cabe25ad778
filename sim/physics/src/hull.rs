//! A shape that has been turned, and its distance from points and rays.

use crate::Shape;
use crate::limits::MAX_CORNERS;
use crate::number::{Num, Vector};

/// A shape as it is turned in the world, with points measured from its own origin.
pub struct Hull {
    pub radius: Num,
    count: usize,
    sides: [Side; MAX_CORNERS],
}

#[derive(Clone, Copy, Default)]
pub struct Side {
    pub start: Vector,
    pub normal: Vector,
}

impl Hull {
    #[inline]
    pub fn new(shape: &Shape, rotation: Vector) -> Self {
        let count = shape.sides().len();
        let mut hull = Self { radius: shape.radius, count, sides: Default::default() };
        for (side, (corner, normal)) in hull.sides.iter_mut().zip(shape.sides()) {
            *side = Side { start: corner.rotated(rotation), normal: normal.rotated(rotation) };
        }
        hull
    }

    /// A circle has none.
    #[inline]
    pub fn sides(&self) -> &[Side] {
        &self.sides[..self.count]
    }

    #[inline]
    pub fn ends_of(&self, side: usize) -> [Vector; 2] {
        let next = if side + 1 == self.count { 0 } else { side + 1 };
        [self.sides[side].start, self.sides[next].start]
    }

    /// How far it reaches along a unit vector.
    pub fn reach(&self, direction: Vector) -> Num {
        self.sides().iter().map(|side| side.start.dot(direction)).max().unwrap_or(self.radius)
    }

    /// The first side with the highest score, and that score.
    #[inline]
    pub fn best_side(&self, score: impl Fn(&Side) -> Num) -> Option<(usize, Num)> {
        let scores = self.sides().iter().map(score).enumerate();
        scores.reduce(|best, side| if side.1 > best.1 { side } else { best })
    }

    /// How far `point` is outside it, and the outward normal at the nearest point of its outline.
    #[inline]
    pub fn distance_to(&self, point: Vector) -> (Num, Vector) {
        let Some((side, height)) = self.best_side(|side| side.normal.dot(point - side.start))
        else {
            let (length, direction) = point.polar();
            return (length - self.radius, direction);
        };
        let normal = self.sides[side].normal;
        // Just off a corner there is no direction to be had from it.
        if height > Num::ratio(1, 1_024) {
            let [start, end] = self.ends_of(side);
            if normal.cross(point - start) < Num::ZERO {
                return (point - start).polar();
            }
            if normal.cross(point - end) > Num::ZERO {
                return (point - end).polar();
            }
        }
        (height, normal)
    }

    /// How far a ray goes before it enters, and the normal there. From inside, that is no way.
    pub fn cast(&self, origin: Vector, direction: Vector) -> Option<(Num, Vector)> {
        let mut entry = (Num::ZERO, -direction);
        if self.sides().is_empty() {
            let (along, aside) = (-origin.dot(direction), direction.cross(origin).abs());
            if aside > self.radius {
                return None;
            }
            let square = (self.radius + aside).fixed() * (self.radius - aside).fixed();
            let half_chord = Num::of(square.sqrt());
            if along > half_chord {
                entry.0 = along - half_chord;
                entry.1 = (origin + direction * entry.0).polar().1;
            }
            return (along >= -half_chord).then_some(entry);
        }
        let mut exit = Num(i64::MAX);
        for side in self.sides() {
            let height = side.normal.dot(origin - side.start);
            let descent = -side.normal.dot(direction);
            if descent <= Num::ZERO && height > Num::ZERO {
                return None;
            } else if descent < Num::ZERO {
                exit = exit.min(height / descent);
            } else if height / descent > entry.0 {
                entry = (height / descent, side.normal);
            }
        }
        (entry.0 <= exit).then_some(entry)
    }
}
