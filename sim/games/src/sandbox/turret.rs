//! The laser and the grappling hook.

use tickwire_physics::{Anchor, RayHit, World};
use tickwire_sim::geometry::{Angle, Fixed, Vec2};

use super::{Bearing, Driver, RANGE};

/// In newtons. It sends a crate off faster than a vehicle drives, and nudges a vehicle.
const LASER_FORCE: i32 = 800;
/// What the winch takes in each tick: 6 m/s.
const REEL: Fixed = Fixed::ratio(1, 5);
/// It stops here, which leaves a load clear of the vehicle and room to swing it.
const SHORTEST_ROPE: Fixed = Fixed::int(5);
/// It stalls while the rope is stretched by this, so that a jam stores no energy.
const STALL_STRETCH: Fixed = Fixed::ratio(1, 4);

impl Driver {
    /// The first thing in range of the turret, which stands above the vehicle's own rig.
    pub fn sight(&self, world: &World, towards: Angle) -> Option<RayHit> {
        let origin = world.body(self.vehicle)?.position();
        let direction = Vec2::from_angle(towards);
        world.cast_ray(origin, direction, RANGE, |body| !body.is_joined_to(self.vehicle))
    }

    pub(super) fn shine(&mut self, world: &mut World) {
        if !self.is_firing() {
            return;
        }
        self.aim = self.intent.laser.unwrap_or(self.aim);
        let towards = self.aim.angle();
        if let Some(RayHit { body: Some(body), point, .. }) = self.sight(world, towards) {
            world.apply_force(body, Vec2::from_angle(towards) * LASER_FORCE, point);
        }
    }

    /// Returns whether the hook caught anything.
    pub(super) fn throw(&mut self, world: &mut World, aim: Bearing) -> bool {
        self.release(world);
        self.aim = aim;
        let winch = world.body(self.vehicle).map(|body| Anchor::on(body.id(), body.position()));
        self.rope = winch.zip(self.sight(world, aim.angle())).and_then(|(winch, hit)| {
            world.add_rope(winch, hit.anchor(), hit.distance.max(SHORTEST_ROPE)).ok()
        });
        self.rope.is_some()
    }

    /// Returns whether there was a rope.
    pub(super) fn release(&mut self, world: &mut World) -> bool {
        self.rope.take().is_some_and(|rope| world.remove_rope(rope))
    }

    pub(super) fn reel(&mut self, world: &mut World) {
        // A rope goes with the body that it held.
        let Some(rope) = self.rope.and_then(|id| world.rope(id)) else { return self.rope = None };
        let span = rope.ends[0].point.distance(rope.ends[1].point);
        if span < rope.length + STALL_STRETCH {
            world.set_rope_length(rope.id, (rope.length - REEL).max(SHORTEST_ROPE));
        }
    }
}
