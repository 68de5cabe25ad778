//! The scene in `tickwire-physics`.

use tickwire_physics::{BodyDef, BodyId, Config, Shape, World};
use tickwire_sim::geometry::{Bounds, Fixed, Vec2};

use super::scene::{Engine, Pose, RATE, Scene, is_square, is_welded};

const UNIT: f64 = (1_u64 << 32) as f64;

fn vector(parts: [f64; 2]) -> Vec2 {
    let [x, y] = parts.map(|part| Fixed::from_bits((part * UNIT) as i64));
    Vec2::new(x, y)
}

fn float(value: Fixed) -> f64 {
    value.to_bits() as f64 / UNIT
}

#[derive(Clone)]
pub struct Ours {
    pub world: World,
    ids: Vec<BodyId>,
}

impl Ours {
    pub fn new(scene: Scene) -> Self {
        let arena = Bounds::new(Vec2::ZERO, vector([scene.side_m; 2]));
        let mut world = World::new(Config::new(RATE, arena).sleeping(false)).unwrap();
        let half = Fixed::ratio(1, 2);
        let shapes = [Shape::circle(half), Shape::rectangle(Fixed::ONE, Fixed::ONE)];
        let mut ids = Vec::new();
        for body in 0..scene.bodies {
            let (shape, start) = (shapes[usize::from(is_square(body))], vector(scene.start(body)));
            let def = BodyDef::new(shape.unwrap()).position(start).restitution(half);
            ids.push(world.add(def).unwrap());
            if is_welded(body) {
                world.weld(ids[body - 1], ids[body], start).unwrap();
            }
        }
        Self { world, ids }
    }
}

impl Engine for Ours {
    fn kick(&mut self, body: usize, velocity: [f64; 2]) {
        let body = self.world.body(self.ids[body]).unwrap();
        let impulse = (vector(velocity) - body.velocity()) * body.mass();
        self.world.apply_impulse(body.id(), impulse, body.position());
    }

    fn step(&mut self) {
        self.world.step();
    }

    fn pose(&self, body: usize) -> Pose {
        let body = self.world.body(self.ids[body]).unwrap();
        let Vec2 { x, y } = body.position();
        Pose { position: [float(x), float(y)], radians: float(body.angle().radians()) }
    }
}
