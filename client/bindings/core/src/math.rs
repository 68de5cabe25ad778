//! The engine's trigonometry, for languages that have no fixed-point type. An angle is in steps of
//! 2^-32 of a turn.

use tickwire_sim::geometry::{Angle, Fixed};

/// `length` times the sine, to the nearest whole number.
pub fn sin(angle: u32, length: i32) -> i32 {
    (Angle::from_bits(angle).sin() * length).round()
}

/// The direction of a point.
pub fn atan2(y: i32, x: i32) -> u32 {
    Angle::atan2(Fixed::int(y), Fixed::int(x)).to_bits()
}
