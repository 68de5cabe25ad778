//! How a body moves, and what it collides with.

use serde::{Deserialize, Serialize};

use crate::body::Part;
use crate::number::{Num, Vector};

/// A body that is deeper than this in a one-way platform, in metres, is passing through it. One
/// that rests on it sinks in less.
const ONE_WAY_DEPTH: Num = Num::ratio(1, 16);
/// The cosine of the widest angle from its solid side at which a one-way platform still pushes.
const ONE_WAY_CONE: Num = Num::ratio(7, 10);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Drive {
    Dynamic,
    Kinematic,
    Fixed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Role {
    pub drive: Drive,
    pub locked_rotation: bool,
    pub sensor: bool,
    /// The unit vector out of its solid side, in its own frame.
    pub one_way: Option<Vector>,
    pub layers: u32,
    pub mask: u32,
}

impl Role {
    pub const PLAIN: Self = Self {
        drive: Drive::Dynamic,
        locked_rotation: false,
        sensor: false,
        one_way: None,
        layers: 1,
        mask: u32::MAX,
    };
    const FIXED: Self = Self { drive: Drive::Fixed, ..Self::PLAIN };

    #[inline]
    pub fn notices(&self, other: &Self) -> bool {
        self.mask & other.layers != 0
    }

    #[inline]
    pub fn collides_with(&self, other: &Self) -> bool {
        self.notices(other) && other.notices(self) && !self.sensor && !other.sensor
    }
}

impl Part {
    fn solid_side(&self) -> Option<Vector> {
        Some(self.role.one_way?.rotated(self.rotation))
    }

    /// Whether it pushes along `normal` on what is `distance` from it.
    #[inline]
    pub fn holds(&self, normal: Vector, distance: impl FnOnce() -> Num) -> bool {
        self.solid_side()
            .is_none_or(|side| side.dot(normal) >= ONE_WAY_CONE && distance() > -ONE_WAY_DEPTH)
    }

    /// Whether it is in the way of `other`, wherever that goes from here.
    pub fn blocks(&self, other: &Self) -> bool {
        let is_above = |side: Vector| {
            let depth = self.hull().reach(side) + other.hull().reach(-side);
            side.dot(other.position - self.position) - depth > -ONE_WAY_DEPTH
        };
        self.role.collides_with(&other.role) && self.solid_side().is_none_or(is_above)
    }
}

/// Saves the two usual roles as one byte, 0 or 1. Recorded hashes depend on that.
pub mod stored {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Role;

    #[derive(Serialize, Deserialize)]
    enum Stored {
        Plain,
        Fixed,
        Other(Role),
    }

    pub fn serialize<S: Serializer>(role: &Role, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = match *role {
            Role::PLAIN => Stored::Plain,
            Role::FIXED => Stored::Fixed,
            other => Stored::Other(other),
        };
        stored.serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Role, D::Error> {
        Ok(match Stored::deserialize(deserializer)? {
            Stored::Plain => Role::PLAIN,
            Stored::Fixed => Role::FIXED,
            Stored::Other(role) => role,
        })
    }
}
