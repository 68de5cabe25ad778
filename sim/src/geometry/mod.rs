//! Geometry in fixed point, with the same results on every platform and in every release.
//!
//! Every function takes any value of its arguments. None panics, and none depends on the build's
//! profile: a result too large for its type saturates, and an [`Angle`] wraps. Error bounds are
//! given in ε, which is [`Fixed::EPSILON`], 2^-32.
//!
//! ```
//! use tickwire_sim::geometry::{Angle, Circle, Fixed, Grid, Vec2};
//!
//! const RADIUS: Fixed = Fixed::ratio(3, 2);
//! let ships = [Vec2::int(0, 40), Vec2::int(9, 0)].map(|centre| Circle::new(centre, RADIUS));
//! let mut grid = Grid::new();
//! grid.rebuild(Fixed::int(16), ships.iter().map(|ship| ship.bounds()).enumerate());
//!
//! let shot = Circle::point(Vec2::ZERO);
//! let motion = Vec2::from_angle(Angle::degrees(0)) * 30;
//! let first_hit = grid
//!     .in_bounds(shot.swept_bounds(motion))
//!     .filter_map(|index| Some((shot.sweep(motion, ships[index], Vec2::ZERO)?, index)))
//!     .min();
//! assert_eq!(first_hit, Some((Fixed::ratio(1, 4), 1)));
//! ```

/// Derives `a += b` and its kin from the operators themselves.
macro_rules! assign {
    ($type:ty: $($trait:ident $method:ident $operator:tt $other:ty),+) => {$(
        impl std::ops::$trait<$other> for $type {
            #[inline]
            fn $method(&mut self, other: $other) {
                *self = *self $operator other;
            }
        }
    )+};
}

mod angle;
mod bounds;
mod circle;
mod grid;
mod operators;
mod scalar;
mod series;
mod vector;
mod wide;

pub use angle::Angle;
pub use bounds::Bounds;
pub use circle::Circle;
pub use grid::Grid;
pub use scalar::Fixed;
pub use vector::Vec2;
