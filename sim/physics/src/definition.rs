//! A body before it is in a world.

use serde::{Deserialize, Serialize};
use tickwire_sim::geometry::{Angle, Fixed, Vec2};

use crate::Shape;
use crate::limits::{MAX_DAMPING, MAX_DENSITY, MAX_FRICTION, MIN_DENSITY};
use crate::number::{Num, Vector};
use crate::role::{Drive, Role};

/// What [`World::add`](crate::World::add) makes a body from. Numbers are clamped to their
/// [limits](crate::limits).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct BodyDef {
    pub(crate) shape: Shape,
    pub(crate) material: Material,
    pub(crate) position: Vec2,
    pub(crate) angle: Angle,
    pub(crate) velocity: Vec2,
    pub(crate) spin: Fixed,
    pub(crate) role: Role,
    pub(crate) tag: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Material {
    pub density: Num,
    pub friction: Num,
    pub restitution: Num,
    pub damping: Num,
    pub spin_damping: Num,
}

impl Material {
    pub fn clamped(self) -> Self {
        let up_to = |value: Num, limit| value.clamp(Num::ZERO, Num::of(limit));
        Self {
            density: up_to(self.density, MAX_DENSITY).max(Num::of(MIN_DENSITY)),
            friction: up_to(self.friction, MAX_FRICTION),
            restitution: up_to(self.restitution, Fixed::ONE),
            damping: up_to(self.damping, MAX_DAMPING),
            spin_damping: up_to(self.spin_damping, MAX_DAMPING),
        }
    }
}

impl BodyDef {
    /// A body that is free to move, at rest at the origin.
    pub const fn new(shape: Shape) -> Self {
        Self {
            shape,
            material: Material {
                density: Num::ONE,
                friction: Num::ratio(1, 2),
                restitution: Num::ZERO,
                damping: Num::ZERO,
                spin_damping: Num::ZERO,
            },
            position: Vec2::ZERO,
            angle: Angle::ZERO,
            velocity: Vec2::ZERO,
            spin: Fixed::ZERO,
            role: Role::PLAIN,
            tag: 0,
        }
    }

    /// Where the shape's origin is. A point outside the arena counts as the nearest one inside.
    pub const fn position(self, position: Vec2) -> Self {
        Self { position, ..self }
    }

    /// How the shape is turned about its origin.
    pub const fn angle(self, angle: Angle) -> Self {
        Self { angle, ..self }
    }

    /// The velocity of its centre of mass, in m/s.
    pub const fn velocity(self, velocity: Vec2) -> Self {
        Self { velocity, ..self }
    }

    /// How fast its angle grows, in radians a second.
    pub const fn spin(self, spin: Fixed) -> Self {
        Self { spin, ..self }
    }

    /// Its mass per area, in kg/m²: 1 by default.
    pub const fn density(mut self, density: Fixed) -> Self {
        self.material.density = Num::of(density);
        self
    }

    /// Its coefficient of friction: 0.5 by default. A contact takes the lower of its bodies'.
    pub const fn friction(mut self, friction: Fixed) -> Self {
        self.material.friction = Num::of(friction);
        self
    }

    /// The part of its speed that it keeps in a bounce, from 0, the default, to 1. A contact takes
    /// the higher of its bodies'. Nothing bounces at less than 1 m/s.
    pub const fn restitution(mut self, restitution: Fixed) -> Self {
        self.material.restitution = Num::of(restitution);
        self
    }

    /// How fast its velocity and its spin die away, per second: 0 by default. In a view from above
    /// this stands for the ground. A steady force then gives a speed of force / (mass × damping).
    pub const fn damping(mut self, of_velocity: Fixed, of_spin: Fixed) -> Self {
        self.material.damping = Num::of(of_velocity);
        self.material.spin_damping = Num::of(of_spin);
        self
    }

    /// Makes it immovable, along with whatever is welded to it.
    pub const fn fixed(mut self) -> Self {
        self.role.drive = Drive::Fixed;
        self
    }

    /// Makes it keep the velocity and the spin that it is given, along with whatever is welded to
    /// it. It pushes dynamic bodies, and passes through all others.
    pub const fn kinematic(mut self) -> Self {
        self.role.drive = Drive::Kinematic;
        self
    }

    /// Keeps it from turning, along with whatever is welded to it.
    pub const fn locked_rotation(mut self) -> Self {
        self.role.locked_rotation = true;
        self
    }

    /// The layers that it is in, and those that it collides with, a bit for each: 1 and all by
    /// default. Two bodies collide only if each is in a layer of the other's `mask`.
    pub const fn layers(mut self, layers: u32, mask: u32) -> Self {
        (self.role.layers, self.role.mask) = (layers, mask);
        self
    }

    /// Makes it collide with nothing. [`World::sensed`](crate::World::sensed) says what is in it.
    pub const fn sensor(mut self) -> Self {
        self.role.sensor = true;
        self
    }

    /// Makes it solid only for what comes from the side that `up` points to, in its shape's frame.
    pub fn one_way(mut self, up: Vec2) -> Self {
        self.role.one_way = Some(Vector::of(up.normalised()).within(Num::ONE));
        self
    }

    /// A number for the game's own use, such as the body's kind and owner: 0 by default.
    pub const fn tag(self, tag: u64) -> Self {
        Self { tag, ..self }
    }
}
