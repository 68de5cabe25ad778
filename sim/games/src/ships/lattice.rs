//! The state keeps only the precision that play needs, which halves its size: 256ths of a unit, and
//! 65,536ths of a circle.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use tickwire_sim::geometry::{Angle, Fixed, Vec2};

/// The bits of a 256th.
const STEP: i64 = 1 << 24;

/// Rounds towards zero, so a speed never grows by it.
pub(super) fn snap(vector: Vec2) -> Vec2 {
    let snap = |part: Fixed| Fixed::from_bits(part.to_bits() / STEP * STEP);
    Vec2::new(snap(vector.x), snap(vector.y))
}

pub(super) fn snap_angle(angle: Angle) -> Angle {
    Angle::from_bits(angle.to_bits() & 0xffff_0000)
}

/// Two decimals for a person, and two counts of 256ths otherwise.
pub(super) mod vector {
    use super::*;

    pub fn serialize<S: Serializer>(vector: &Vec2, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return vector.serialize(serializer);
        }
        let steps = |part: Fixed| i32::try_from(part.to_bits() / STEP).map_err(ser::Error::custom);
        (steps(vector.x)?, steps(vector.y)?).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec2, D::Error> {
        if deserializer.is_human_readable() {
            let vector = Vec2::deserialize(deserializer)?;
            let too_fine = || de::Error::custom("positions and velocities are in whole 256ths");
            return (snap(vector) == vector).then_some(vector).ok_or_else(too_fine);
        }
        let (x, y) = Deserialize::deserialize(deserializer)?;
        let part = |steps: i32| Fixed::from_bits(i64::from(steps) * STEP);
        Ok(Vec2::new(part(x), part(y)))
    }
}

/// A count of 65,536ths of a circle.
pub(super) mod angle {
    use super::*;

    pub fn serialize<S: Serializer>(angle: &Angle, serializer: S) -> Result<S::Ok, S::Error> {
        ((angle.to_bits() >> 16) as u16).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Angle, D::Error> {
        u16::deserialize(deserializer).map(|steps| Angle::from_bits(u32::from(steps) << 16))
    }
}
