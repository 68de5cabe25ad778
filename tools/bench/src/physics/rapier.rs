//! The scene in rapier2d, with its default solver.

use rapier2d::prelude::*;

use super::scene::{Engine, Pose, RATE, Scene, is_square, is_welded};

fn vector([x, y]: [f64; 2]) -> Vector {
    Vector::new(x as f32, y as f32)
}

#[derive(Clone, Copy)]
pub enum Welds {
    /// Two bodies and a fixed joint.
    Joints,
    /// One body with two colliders, which is the same in kind as a weld in Tickwire.
    Compounds,
}

pub struct Rapier {
    world: PhysicsWorld,
    parts: Vec<(RigidBodyHandle, ColliderHandle)>,
}

impl Rapier {
    pub fn new(scene: Scene, welds: Welds) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = Vector::ZERO;
        world.integration_parameters.dt = 1.0 / f32::from(RATE);
        let half = scene.side_m / 2.0;
        for [x, y] in [[-1.0, 1.0], [3.0, 1.0], [1.0, -1.0], [1.0, 3.0]] {
            let wall = ColliderBuilder::cuboid(half as f32, half as f32).restitution(0.5);
            world.insert_collider(wall.translation(vector([x * half, y * half])), None);
        }
        let mut parts: Vec<(RigidBodyHandle, ColliderHandle)> = Vec::new();
        for body in 0..scene.bodies {
            let square = ColliderBuilder::cuboid(0.5, 0.5);
            let shape = if is_square(body) { square } else { ColliderBuilder::ball(0.5) };
            let shape = shape.restitution(0.5);
            let own = RigidBodyBuilder::dynamic().translation(vector(scene.start(body)));
            let own = own.can_sleep(false);
            parts.push(match (is_welded(body).then(|| parts[body - 1].0), welds) {
                (None, _) => world.insert(own, shape),
                (Some(host), Welds::Compounds) => {
                    (host, world.insert_collider(shape.translation(Vector::X), Some(host)))
                }
                (Some(host), Welds::Joints) => {
                    let part = world.insert(own, shape);
                    let joint = FixedJointBuilder::new()
                        .local_anchor1(Vector::X / 2.0)
                        .local_anchor2(-Vector::X / 2.0)
                        .contacts_enabled(false);
                    world.insert_impulse_joint(host, part.0, joint);
                    part
                }
            });
        }
        Self { world, parts }
    }
}

impl Engine for Rapier {
    fn kick(&mut self, body: usize, velocity: [f64; 2]) {
        let (body, collider) = self.parts[body];
        let (body, collider) = (&mut self.world.bodies[body], &self.world.colliders[collider]);
        let point = collider.translation();
        let impulse = (vector(velocity) - body.velocity_at_point(point)) * collider.mass();
        body.apply_impulse_at_point(impulse, point, true);
    }

    fn step(&mut self) {
        self.world.step();
    }

    fn pose(&self, body: usize) -> Pose {
        let collider = &self.world.colliders[self.parts[body].1];
        let position = collider.translation().to_array().map(f64::from);
        Pose { position, radians: collider.rotation().angle().into() }
    }
}
