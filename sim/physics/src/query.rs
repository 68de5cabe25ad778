//! Asking what is where. Each question looks at every body once, and at most of them briefly.

use tickwire_sim::geometry::{Angle, Bounds, Fixed, Vec2};

use crate::body::in_range;
use crate::hull::Hull;
use crate::limits::MAX_LENGTH;
use crate::narrow::{Gap, TOUCHING};
use crate::number::{Num, Vector};
use crate::{Anchor, Body, BodyId, Shape, Surface, World};

/// Where a ray ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RayHit {
    /// What it struck, or none for a wall of the arena.
    pub body: Option<BodyId>,
    /// Where it struck.
    pub point: Vec2,
    /// The unit vector out of the surface there.
    pub normal: Vec2,
    /// How far the ray went.
    pub distance: Fixed,
}

impl RayHit {
    /// The place to tie a rope to what it struck.
    pub const fn anchor(&self) -> Anchor {
        Anchor { body: self.body, point: self.point }
    }
}

impl World {
    /// The first wall or body within `range` of `origin` along `direction`, among the bodies that
    /// `counts` accepts. A ray that starts inside one strikes it at once. With a zero `direction`
    /// there is no ray.
    pub fn cast_ray(
        &self,
        origin: Vec2,
        direction: Vec2,
        range: Fixed,
        mut counts: impl FnMut(Body) -> bool,
    ) -> Option<RayHit> {
        if direction == Vec2::ZERO {
            return None;
        }
        let (origin, direction) = (in_range(origin), Vector::of(direction.normalised()));
        let mut range = Num::of(range.min(MAX_LENGTH));
        let mut first = None;
        for (inward, face) in self.config.walls() {
            let (clearance, descent) = (face - inward.dot(origin), inward.dot(direction));
            let distance = clearance.max(Num::ZERO) / descent;
            if (descent > Num::ZERO || clearance < Num::ZERO) && distance <= range {
                (range, first) = (distance, Some((None, -inward)));
            }
        }
        for body in self.bodies() {
            let start = origin - body.part.position;
            if direction.cross(start).abs() <= body.part.shape.radius
                && let Some((distance, normal)) = body.part.hull().cast(start, direction)
                && distance <= range
                && counts(body)
            {
                (range, first) = (distance, Some((Some(body.id()), normal)));
            }
        }
        first.map(|(body, normal)| RayHit {
            body,
            point: (origin + direction * range).fixed(),
            normal: normal.fixed(),
            distance: range.fixed(),
        })
    }

    /// The bodies that cover a point.
    pub fn bodies_at(&self, point: Vec2) -> impl Iterator<Item = Body<'_>> {
        let near = in_range(point);
        self.bodies().filter(move |body| {
            body.part.may_reach(near, Num::ZERO) && body.nearest(point).distance <= Fixed::ZERO
        })
    }

    /// The bodies whose [`bounds`](Body::bounds) overlap an area.
    pub fn bodies_in(&self, area: Bounds) -> impl Iterator<Item = Body<'_>> {
        self.bodies().filter(move |body| {
            area.grown(body.shape().radius()).contains(body.position())
                && area.overlaps(body.bounds())
        })
    }

    /// The bodies that a shape would overlap by more than 2 mm if it were put there.
    pub fn overlapping(
        &self,
        shape: &Shape,
        position: Vec2,
        angle: Angle,
    ) -> impl Iterator<Item = Body<'_>> + use<'_> {
        let (hull, position) = (Hull::new(shape, Vector::from_angle(angle)), in_range(position));
        self.bodies().filter(move |Body { part, .. }| {
            part.may_reach(position, hull.radius)
                && Gap::between([&hull, &part.hull()], part.position - position).distance
                    < -TOUCHING
        })
    }

    /// The nearest point on the nearest body within `range` of `point`, among the bodies that
    /// `counts` accepts. A body that covers the point is nearer than any that does not.
    pub fn nearest(
        &self,
        point: Vec2,
        range: Fixed,
        mut counts: impl FnMut(Body) -> bool,
    ) -> Option<Surface> {
        let (near, reach) = (in_range(point), Num::of(range.max(Fixed::ZERO)));
        self.bodies()
            .filter(|&body| body.part.may_reach(near, reach) && counts(body))
            .map(|body| body.nearest(point))
            .filter(|surface| surface.distance <= range)
            .min_by_key(|surface| surface.distance)
    }
}
