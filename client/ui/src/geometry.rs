//! Points, rectangles and transforms. x grows to the right, y downwards, and angles clockwise.

use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

/// A position, an offset or a size. Pairs and arrays of `f32` or of small integers convert to it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// Grows to the right.
    pub x: f32,
    /// Grows downwards.
    pub y: f32,
}

impl Point {
    /// The origin.
    pub const ZERO: Self = Self::new(0.0, 0.0);

    /// A point from its coordinates.
    pub const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    /// The offset of length 1 that points `radians` clockwise from the right.
    pub fn from_angle(radians: f32) -> Self {
        Self::new(radians.cos(), radians.sin())
    }

    /// Where this offset points, in radians clockwise from the right.
    pub fn angle(self) -> f32 {
        self.y.atan2(self.x)
    }

    /// The distance from the origin.
    pub fn length(self) -> f32 {
        (self.x * self.x + self.y * self.y).sqrt()
    }

    /// The point `amount` of the way from this one to `other`.
    #[must_use]
    pub fn mix(self, other: impl Into<Self>, amount: f32) -> Self {
        self + (other.into() - self) * amount
    }
}

macro_rules! point_from {
    ($($number:ty),*) => {$(
        impl From<($number, $number)> for Point {
            fn from((x, y): ($number, $number)) -> Self {
                Self::new(x as f32, y as f32)
            }
        }

        impl From<[$number; 2]> for Point {
            fn from([x, y]: [$number; 2]) -> Self {
                (x, y).into()
            }
        }
    )*};
}

point_from!(f32, i8, u8, i16, u16, i32, u32);

impl<P: Into<Point>> Add<P> for Point {
    type Output = Self;

    fn add(self, other: P) -> Self {
        let other = other.into();
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl<P: Into<Point>> AddAssign<P> for Point {
    fn add_assign(&mut self, other: P) {
        *self = *self + other;
    }
}

impl<P: Into<Point>> Sub<P> for Point {
    type Output = Self;

    fn sub(self, other: P) -> Self {
        self + -other.into()
    }
}

impl Neg for Point {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}

impl Mul<f32> for Point {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl Div<f32> for Point {
    type Output = Self;

    fn div(self, divisor: f32) -> Self {
        Self::new(self.x / divisor, self.y / divisor)
    }
}

/// An upright rectangle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    /// The left edge.
    pub x: f32,
    /// The top edge.
    pub y: f32,
    /// The distance to the right edge.
    pub width: f32,
    /// The distance to the bottom edge.
    pub height: f32,
}

impl Rect {
    /// A rectangle from its top left corner and its size.
    pub const fn new(x: f32, y: f32, width: f32, height: f32) -> Self {
        Self { x, y, width, height }
    }

    /// A rectangle from its centre and its size.
    pub fn around(centre: impl Into<Point>, size: impl Into<Point>) -> Self {
        let size = size.into();
        let corner = centre.into() - size / 2.0;
        Self::new(corner.x, corner.y, size.x, size.y)
    }

    /// The right edge.
    pub fn right(self) -> f32 {
        self.x + self.width
    }

    /// The bottom edge.
    pub fn bottom(self) -> f32 {
        self.y + self.height
    }

    /// The centre.
    pub fn centre(self) -> Point {
        Point::new(self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    /// The width and the height.
    pub fn size(self) -> Point {
        Point::new(self.width, self.height)
    }

    /// Whether `point` is inside. The left and top edges are; the others are not.
    pub fn contains(self, point: impl Into<Point>) -> bool {
        let Point { x, y } = point.into();
        (self.x..self.right()).contains(&x) && (self.y..self.bottom()).contains(&y)
    }

    /// This rectangle with each edge moved in by `margin`, or out if that is negative.
    #[must_use]
    pub fn inset(self, margin: f32) -> Self {
        let shorten = |side: f32| (side - 2.0 * margin).max(0.0);
        Self::around(self.centre(), (shorten(self.width), shorten(self.height)))
    }
}

/// Places one space in another: it scales, turns, and then moves.
///
/// A camera that shows the world's `focus` in the middle of `area`:
///
/// ```
/// use tickwire_ui::{Point, Rect, Transform};
///
/// let (area, focus) = (Rect::new(0.0, 0.0, 800.0, 600.0), Point::new(30.0, 40.0));
/// let camera = Transform::at(area.centre()).scaled(2.0).moved(-focus);
/// assert_eq!(camera.apply(focus), area.centre());
/// assert_eq!(camera.undo((420, 300)), Point::new(40.0, 40.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    origin: Point,
    /// Where a step of 1 to the right ends up pointing. It holds both the scale and the angle.
    axis: Point,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { origin: Point::ZERO, axis: Point::new(1.0, 0.0) };

    /// Puts the origin at `origin`.
    pub fn at(origin: impl Into<Point>) -> Self {
        Self { origin: origin.into(), ..Self::IDENTITY }
    }

    /// Shows a world from `(0, 0)` to `size` in the middle of `area`, as large as fits.
    pub fn fit(size: impl Into<Point>, area: Rect) -> Self {
        let size = size.into();
        let scale = (area.width / size.x).min(area.height / size.y);
        Self::at(area.centre()).scaled(scale).moved(size / -2.0)
    }

    /// Moves the origin by `offset`, measured in the inner space.
    #[must_use]
    pub fn moved(self, offset: impl Into<Point>) -> Self {
        Self { origin: self.apply(offset), ..self }
    }

    /// Turns the inner space clockwise about its origin.
    #[must_use]
    pub fn rotated(self, radians: f32) -> Self {
        Self { axis: self.stretch(Point::from_angle(radians)), ..self }
    }

    /// Enlarges the inner space about its origin, line widths and text included.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        Self { axis: self.axis * factor, ..self }
    }

    /// Places `inner` within this transform.
    #[must_use]
    pub fn nest(self, inner: Self) -> Self {
        Self { origin: self.apply(inner.origin), axis: self.stretch(inner.axis) }
    }

    /// Takes a point from the inner space to the outer.
    pub fn apply(self, point: impl Into<Point>) -> Point {
        self.origin + self.stretch(point.into())
    }

    /// Takes a point from the outer space to the inner: the pointer into the world, say.
    pub fn undo(self, point: impl Into<Point>) -> Point {
        let (Point { x, y }, axis) = (point.into() - self.origin, self.axis);
        Point::new(x * axis.x + y * axis.y, y * axis.x - x * axis.y)
            / (axis.x * axis.x + axis.y * axis.y)
    }

    /// How many outer units an inner one is long.
    pub fn scale(self) -> f32 {
        self.axis.length()
    }

    /// How far the inner space is turned, in radians.
    pub fn angle(self) -> f32 {
        self.axis.angle()
    }

    fn stretch(self, Point { x, y }: Point) -> Point {
        Point::new(x * self.axis.x - y * self.axis.y, x * self.axis.y + y * self.axis.x)
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_PI_2;

    use super::*;

    #[test]
    fn a_quarter_turn_takes_right_to_down_and_back() {
        let transform = Transform::at((10, 20)).rotated(FRAC_PI_2).scaled(3.0);
        assert!((transform.apply((1, 0)) - (10, 23)).length() < 1e-5);
        assert!((transform.undo((10, 23)) - (1, 0)).length() < 1e-5);
    }

    #[test]
    fn a_fitted_world_is_centred_and_touches_two_edges() {
        let fitted = Transform::fit((60, 40), Rect::new(10.0, 10.0, 600.0, 600.0));
        assert_eq!(fitted.apply((0, 0)), Point::new(10.0, 110.0));
        assert_eq!(fitted.apply((60, 40)), Point::new(610.0, 510.0));
    }
}
