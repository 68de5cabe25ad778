//! The ways in which a game moves bodies. Each acts on all that is welded to the body, and wakes it.

use tickwire_sim::geometry::{Fixed, Vec2};

use crate::group::{Group, Motion};
use crate::{BodyId, World};

impl Group {
    /// What `motion` becomes after an impulse through the centre and an angular one.
    fn struck(&self, motion: Motion, impulse: Vec2, angular: Fixed) -> Motion {
        if self.bulk.kinematic {
            return motion;
        }
        let velocity = motion.velocity.fixed() + impulse / self.bulk.mass;
        let spin = motion.rim_speed.fixed() / self.bulk.reach;
        self.motion_of(velocity, spin + angular / self.bulk.mass / self.bulk.gyration)
    }

    fn moment(&self, vector: Vec2, point: Vec2) -> Fixed {
        (point - self.centre.fixed()).cross(vector)
    }
}

impl World {
    /// Sets the velocity of the centre of mass of a body's group, in m/s.
    pub fn set_velocity(&mut self, id: BodyId, velocity: Vec2) {
        self.act(id, |group| {
            group.motion.velocity = group.motion_of(velocity, Fixed::ZERO).velocity;
        });
    }

    /// Sets how fast a body's group turns, in radians a second.
    pub fn set_spin(&mut self, id: BodyId, spin: Fixed) {
        self.act(id, |group| group.motion.rim_speed = group.motion_of(Vec2::ZERO, spin).rim_speed);
    }

    /// Strikes a body at a point of the world, with an impulse in N s. It takes effect at once.
    pub fn apply_impulse(&mut self, id: BodyId, impulse: Vec2, point: Vec2) {
        if impulse != Vec2::ZERO {
            self.act(id, |group| {
                group.motion = group.struck(group.motion, impulse, group.moment(impulse, point));
            });
        }
    }

    /// Pushes a body at a point of the world throughout the next step, with a force in N. At its
    /// [`group_centre`](crate::Body::group_centre), the force does not turn it.
    pub fn apply_force(&mut self, id: BodyId, force: Vec2, point: Vec2) {
        let impulse = force / i32::from(self.config.rate);
        if impulse != Vec2::ZERO {
            self.act(id, |group| {
                group.push = group.struck(group.push, impulse, group.moment(impulse, point));
            });
        }
    }

    /// Turns a body throughout the next step, with a torque in N m.
    pub fn apply_torque(&mut self, id: BodyId, torque: Fixed) {
        let angular = torque / i32::from(self.config.rate);
        if angular != Fixed::ZERO {
            self.act(id, |group| group.push = group.struck(group.push, Vec2::ZERO, angular));
        }
    }

    fn act(&mut self, id: BodyId, change: impl FnOnce(&mut Group)) {
        if let Some(index) = self.parts.find(id.0) {
            let group = self.parts[index].group;
            self.rouse(group);
            change(&mut self.groups[group]);
        }
    }
}
