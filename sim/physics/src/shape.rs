//! Circles and convex polygons.

use serde::{Deserialize, Serialize};
use tickwire_sim::geometry::{Fixed, Vec2};

use crate::Error;
use crate::limits::{MAX_CORNERS, MAX_RADIUS, MIN_WIDTH};
use crate::number::{Num, Vector};
use crate::slots::at_most;

/// A shorter side would have no exact direction.
const MIN_SIDE: Num = Num::ratio(1, 256);

/// A circle or a convex polygon, about an origin that becomes a body's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Outline", into = "Outline")]
pub struct Shape {
    pub(crate) radius: Num,
    count: u8,
    sides: [Side; MAX_CORNERS],
}

/// A corner, and the outward normal of the side that starts there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Side {
    corner: [i32; 2],
    normal: [i32; 2],
}

#[expect(clippy::cast_possible_truncation, reason = "`MAX_RADIUS` takes 31 bits")]
fn narrow(vector: Vector) -> [i32; 2] {
    [vector.x.0 as i32, vector.y.0 as i32]
}

#[inline]
fn widen([x, y]: [i32; 2]) -> Vector {
    Vector::new(Num(x.into()), Num(y.into()))
}

/// How an area or a mass is spread.
#[derive(Clone, Copy)]
pub(crate) struct Spread {
    pub amount: Fixed,
    pub centre: Vec2,
    /// The mean square distance from the centre.
    pub gyration: Fixed,
}

impl Shape {
    /// A circle about the origin.
    pub fn circle(radius: Fixed) -> Result<Self, Error> {
        if radius * 2 < MIN_WIDTH || radius > MAX_RADIUS {
            return Err(Error::Size);
        }
        Ok(Self { radius: Num::of(radius), count: 0, sides: Default::default() })
    }

    /// A rectangle about the origin, with `width` along x.
    pub fn rectangle(width: Fixed, height: Fixed) -> Result<Self, Error> {
        if width.min(height) < MIN_WIDTH {
            return Err(Error::Size);
        }
        let (x, y) = (width / 2, height / 2);
        Self::polygon(&[Vec2::new(-x, -y), Vec2::new(x, -y), Vec2::new(x, y), Vec2::new(-x, y)])
    }

    /// A convex polygon, from its corners in order, either way round.
    pub fn polygon(corners: &[Vec2]) -> Result<Self, Error> {
        let count = u8::try_from(corners.len()).map_err(|_| Error::Polygon)?;
        if !(3..=MAX_CORNERS).contains(&corners.len()) {
            return Err(Error::Polygon);
        }
        let mut corners: Vec<Vector> = corners.iter().copied().map(Vector::of).collect();
        let radius = corners.iter().map(|corner| corner.length()).max().unwrap_or_default();
        if radius > Num::of(MAX_RADIUS) {
            return Err(Error::Size);
        }
        if (corners[1] - corners[0]).fixed().cross((corners[2] - corners[0]).fixed()) < Fixed::ZERO
        {
            corners.reverse();
        }
        let mut sides = [Side::default(); MAX_CORNERS];
        for side in &mut sides[..corners.len()] {
            *side = Side { corner: narrow(corners[0]), normal: narrow(first_normal(&corners)?) };
            corners.rotate_left(1);
        }
        Ok(Self { radius, count, sides })
    }

    /// Whether it is a circle, and so has no corners.
    #[inline]
    pub const fn is_circle(&self) -> bool {
        self.count == 0
    }

    /// How far it reaches from its origin.
    pub const fn radius(&self) -> Fixed {
        self.radius.fixed()
    }

    /// The corners of a polygon, in the way that angles grow.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = Vec2> + '_ {
        self.sides().map(|(corner, _)| corner.fixed())
    }

    /// Its area, in m².
    pub fn area(&self) -> Fixed {
        self.spread().amount
    }

    /// Each corner, with the outward normal of the side that starts there.
    #[inline]
    pub(crate) fn sides(&self) -> impl ExactSizeIterator<Item = (Vector, Vector)> + '_ {
        self.sides[..self.count.into()].iter().map(|side| (widen(side.corner), widen(side.normal)))
    }

    pub(crate) fn spread(&self) -> Spread {
        let Some(apex) = self.corners().next() else {
            let square = self.radius() * self.radius();
            return Spread { amount: Fixed::PI * square, centre: Vec2::ZERO, gyration: square / 2 };
        };
        let spokes = || self.corners().map(|corner| corner - apex);
        let triangles = || spokes().zip(spokes().skip(1));
        let twice_area = triangles().fold(Fixed::ZERO, |sum, (a, b)| sum + a.cross(b));
        let (mut centre, mut square) = (Vec2::ZERO, Fixed::ZERO);
        for (a, b) in triangles() {
            let weight = a.cross(b) / twice_area;
            centre += (a + b) * weight;
            square += (a.dot(a) + a.dot(b) + b.dot(b)) * weight;
        }
        centre /= 3;
        let gyration = square / 6 - centre.length_squared();
        Spread { amount: twice_area / 2, centre: apex + centre, gyration }
    }
}

/// The outward normal of the first side, if all other corners are behind it and one far enough.
fn first_normal(corners: &[Vector]) -> Result<Vector, Error> {
    let side = corners[1] - corners[0];
    let along = Vector::of(side.fixed().normalised());
    let depths = corners[2..].iter().map(|&corner| along.cross(corner - corners[0]));
    if side.length() < MIN_SIDE || depths.clone().any(|depth| depth < Num::ratio(1, 4_096)) {
        return Err(Error::Polygon);
    }
    if depths.max() < Some(Num::of(MIN_WIDTH)) {
        return Err(Error::Size);
    }
    Ok(-along.perpendicular())
}

/// What is saved of a shape.
#[derive(Serialize, Deserialize)]
enum Outline {
    Circle(Num),
    Polygon(#[serde(deserialize_with = "at_most::<_, _, MAX_CORNERS>")] Vec<Vector>),
}

impl From<Shape> for Outline {
    fn from(shape: Shape) -> Self {
        if shape.is_circle() {
            Self::Circle(shape.radius)
        } else {
            Self::Polygon(shape.sides().map(|(corner, _)| corner).collect())
        }
    }
}

impl TryFrom<Outline> for Shape {
    type Error = Error;

    fn try_from(outline: Outline) -> Result<Self, Error> {
        match outline {
            Outline::Circle(radius) => Self::circle(radius.fixed()),
            Outline::Polygon(corners) => {
                Self::polygon(&corners.into_iter().map(Vector::fixed).collect::<Vec<_>>())
            }
        }
    }
}
