//! Asking what is where.

use tickwire_sim::geometry::{Angle, Bounds, Fixed, Vec2};

use crate::body::in_range;
use crate::hull::Hull;
use crate::limits::MAX_LENGTH;
use crate::narrow::{Gap, TOUCHING};
use crate::number::{Num, Vector};
use crate::tree::{Extent, around, overlap, union};
use crate::{Anchor, Body, BodyId, Shape, Surface, World};

/// A query looks this far beyond its own box, in metres, to allow for rounding.
const MARGIN: Num = Num::ratio(1, 64);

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
        let end = origin + direction * range.max(Num::ZERO);
        let swept = union(around(origin, MARGIN), around(end, MARGIN));
        let crosses = |(min, max): Extent| {
            let corners = [min, max, Vector::new(min.x, max.y), Vector::new(max.x, min.y)];
            let sides = || corners.iter().map(|corner| direction.cross(*corner - origin));
            overlap((min, max), swept)
                && sides().any(|it| it <= MARGIN)
                && sides().any(|it| it >= -MARGIN)
        };
        for body in self.near(crosses) {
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
        self.within(near, Num::ZERO).filter(move |body| {
            body.part.may_reach(near, Num::ZERO) && body.nearest(point).distance <= Fixed::ZERO
        })
    }

    /// The bodies whose [`bounds`](Body::bounds) overlap an area.
    pub fn bodies_in(&self, area: Bounds) -> impl Iterator<Item = Body<'_>> {
        let sought = (
            in_range(area.grown(MARGIN.fixed()).min()),
            in_range(area.grown(MARGIN.fixed()).max()),
        );
        self.near(move |extent| overlap(extent, sought)).filter(move |body| {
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
        self.covered_by(Hull::new(shape, Vector::from_angle(angle)), in_range(position))
    }

    /// The bodies that overlap one, such as a [sensor](crate::BodyDef::sensor), and are in a layer of
    /// its mask. Those of its own group are left out.
    pub fn sensed(&self, id: BodyId) -> impl Iterator<Item = Body<'_>> {
        self.body(id).into_iter().flat_map(move |Body { part: own, .. }| {
            self.covered_by(own.hull(), own.position)
                .filter(|Body { part, .. }| part.group != own.group && own.role.notices(&part.role))
        })
    }

    fn within(&self, point: Vector, range: Num) -> impl Iterator<Item = Body<'_>> {
        self.near(move |extent| {
            overlap(extent, around(point, range.min(Num::of(MAX_LENGTH)) + MARGIN))
        })
    }

    fn covered_by(&self, hull: Hull, position: Vector) -> impl Iterator<Item = Body<'_>> {
        self.within(position, hull.radius).filter(move |Body { part, .. }| {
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
        self.within(near, reach)
            .filter(|&body| body.part.may_reach(near, reach) && counts(body))
            .map(|body| body.nearest(point))
            .filter(|surface| surface.distance <= range)
            .min_by_key(|surface| surface.distance)
    }
}
