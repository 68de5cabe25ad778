//! A body, as the world keeps it and as a game reads it.

use std::fmt;

use serde::{Deserialize, Serialize};
use tickwire_sim::geometry::{Angle, Bounds, Fixed, Vec2};

use crate::definition::Material;
use crate::group::Group;
use crate::hull::Hull;
use crate::limits::MAX_COORDINATE;
use crate::number::{Num, Vector};
use crate::role::Role;
use crate::shape::Spread;
use crate::slots::Key;
use crate::{Shape, World};

/// Names a body. Once that is removed it names nothing, even when another body takes its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct BodyId(pub(crate) Key);

/// A body as a part of its group.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Part {
    pub tag: u64,
    pub group: u16,
    #[serde(with = "crate::role::stored")]
    pub role: Role,
    /// Where it is and how it is turned, in the frame of the group.
    pub offset: Vector,
    pub turn: Angle,
    pub material: Material,
    pub shape: Shape,
    /// The group's parts form a ring, in an order that no result depends on.
    #[serde(skip)]
    pub next: u16,
    #[serde(skip)]
    pub position: Vector,
    #[serde(skip)]
    pub rotation: Vector,
}

impl Part {
    /// Brings its position and rotation up to date.
    #[inline]
    pub fn follow(&mut self, group: &Group) {
        self.position = group.centre + self.offset.rotated(group.rotation);
        self.rotation = if self.turn == Angle::ZERO {
            group.rotation
        } else {
            Vector::from_angle(group.angle + self.turn)
        };
    }

    /// Its mass, in the frame of the group.
    pub fn spread(&self) -> Spread {
        let area = self.shape.spread();
        let centre = self.offset.fixed() + area.centre.rotated(self.turn);
        Spread { amount: area.amount * self.material.density.fixed(), centre, ..area }
    }

    #[inline]
    pub fn hull(&self) -> Hull {
        Hull::new(&self.shape, self.rotation)
    }

    /// The corners of the box around it.
    #[inline]
    pub fn extent(&self) -> (Vector, Vector) {
        let mut corners = self.shape.sides().map(|(corner, _)| corner.rotated(self.rotation));
        let round = Vector::new(self.shape.radius, self.shape.radius);
        let first = corners.next().map_or((-round, round), |corner| (corner, corner));
        let (min, max) = corners.fold(first, |(min, max), corner| {
            let least = Vector::new(min.x.min(corner.x), min.y.min(corner.y));
            (least, Vector::new(max.x.max(corner.x), max.y.max(corner.y)))
        });
        (self.position + min, self.position + max)
    }

    /// Whether `point` may be within `range` of it. It is a quick first test.
    #[inline]
    pub fn may_reach(&self, point: Vector, range: Num) -> bool {
        (point - self.position).is_within(self.shape.radius + range)
    }

    /// A point of the world in its own frame, brought within its radius.
    pub fn anchor(&self, point: Vec2) -> Vector {
        (in_range(point) - self.position).unrotated(self.rotation).capped(self.shape.radius)
    }

    pub fn locate(&self, anchor: Vector) -> Vector {
        self.position + anchor.rotated(self.rotation)
    }
}

/// A point from a game, brought within the range of the arithmetic.
pub(crate) fn in_range(point: Vec2) -> Vector {
    Vector::of(point).within(Num::of(MAX_COORDINATE))
}

/// A point on the outline of a body, as seen from another point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Surface {
    /// Whose outline it is on.
    pub body: BodyId,
    /// Where it is.
    pub point: Vec2,
    /// The unit vector out of the body there.
    pub normal: Vec2,
    /// How far away the other point is. It is negative if that is inside the body.
    pub distance: Fixed,
}

/// A body in a world, for reading. Its *group* is itself and all that is welded to it, directly
/// or not.
#[derive(Clone, Copy)]
pub struct Body<'a> {
    pub(crate) world: &'a World,
    pub(crate) index: u16,
    pub(crate) part: &'a Part,
}

impl<'a> Body<'a> {
    fn rigid(self) -> &'a Group {
        &self.world.groups[self.part.group]
    }

    /// Its id.
    pub fn id(self) -> BodyId {
        self.world.body_id(self.index)
    }

    /// The number that the game gave it.
    pub fn tag(self) -> u64 {
        self.part.tag
    }

    /// Its shape, neither moved nor turned.
    pub fn shape(self) -> &'a Shape {
        &self.part.shape
    }

    /// Where the origin of its shape is.
    pub fn position(self) -> Vec2 {
        self.part.position.fixed()
    }

    /// How its shape is turned.
    pub fn angle(self) -> Angle {
        self.rigid().angle + self.part.turn
    }

    /// Where the corners of a polygon are. A circle has none.
    pub fn corners(self) -> impl ExactSizeIterator<Item = Vec2> + 'a {
        self.part.shape.sides().map(move |(corner, _)| self.part.locate(corner).fixed())
    }

    /// The smallest box around it.
    pub fn bounds(self) -> Bounds {
        let (min, max) = self.part.extent();
        Bounds::new(min.fixed(), max.fixed())
    }

    /// The velocity of its position, in m/s.
    pub fn velocity(self) -> Vec2 {
        self.velocity_at(self.position())
    }

    /// The velocity of a point of the world, if that moved with it.
    pub fn velocity_at(self, point: Vec2) -> Vec2 {
        self.rigid().velocity_at(point)
    }

    /// How fast its angle grows, in radians a second.
    pub fn spin(self) -> Fixed {
        self.rigid().spin()
    }

    /// Its own mass, in kg.
    pub fn mass(self) -> Fixed {
        self.part.spread().amount
    }

    /// Whether it is immovable, or welded to a body that is.
    pub fn is_fixed(self) -> bool {
        self.rigid().bulk.fixed
    }

    /// Whether it is [kinematic](crate::BodyDef::kinematic), or welded to such a body and no fixed one.
    pub fn is_kinematic(self) -> bool {
        self.rigid().bulk.kinematic
    }

    /// Whether it is a [sensor](crate::BodyDef::sensor).
    pub fn is_sensor(self) -> bool {
        self.part.role.sensor
    }

    /// Whether it is a [one-way platform](crate::BodyDef::one_way).
    pub fn is_one_way(self) -> bool {
        self.part.role.one_way.is_some()
    }

    /// The [layers](crate::BodyDef::layers) that it is in.
    pub fn layers(self) -> u32 {
        self.part.role.layers
    }

    /// Whether it has come to rest and is left alone. A fixed body never is.
    pub fn is_asleep(self) -> bool {
        self.rigid().next_asleep.is_some()
    }

    /// Whether `other` is in its group, as it is itself.
    pub fn is_joined_to(self, other: BodyId) -> bool {
        self.world.body(other).is_some_and(|other| other.part.group == self.part.group)
    }

    /// The mass of its group, in kg.
    pub fn group_mass(self) -> Fixed {
        self.rigid().bulk.mass
    }

    /// The centre of mass of its group.
    pub fn group_centre(self) -> Vec2 {
        self.rigid().centre.fixed()
    }

    /// The moment of inertia of its group about that centre, in kg m², or else [`Fixed::MAX`].
    pub fn group_inertia(self) -> Fixed {
        self.group_mass() * self.rigid().bulk.gyration
    }

    /// Where a point of its shape is in the world.
    pub fn to_world(self, local: Vec2) -> Vec2 {
        self.position() + local.rotated_by(self.part.rotation.fixed())
    }

    /// Where a point of the world is in the frame of its shape.
    pub fn to_local(self, point: Vec2) -> Vec2 {
        (point - self.position()).rotated(-self.angle())
    }

    /// The point of its outline that is nearest to `point`, which may be inside it.
    pub fn nearest(self, point: Vec2) -> Surface {
        let point = in_range(point);
        let (distance, normal) = self.part.hull().distance_to(point - self.part.position);
        Surface {
            body: self.id(),
            point: (point - normal * distance).fixed(),
            normal: normal.fixed(),
            distance: distance.fixed(),
        }
    }
}

impl fmt::Debug for Body<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("Body");
        fields.field("id", &self.id()).field("position", &self.position()).finish_non_exhaustive()
    }
}
