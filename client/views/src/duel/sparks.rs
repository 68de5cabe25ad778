//! What flies from a blow. Places are in metres.

use std::f32::consts::TAU;

use tickwire_ui::{Colour, Point, Scene};

const MAX_BURSTS: usize = 48;
const LIFE_S: f32 = 0.32;

struct Burst {
    at: Point,
    radius: f32,
    colour: Colour,
    rays: u8,
    age_s: f32,
}

#[derive(Default)]
pub struct Sparks(Vec<Burst>);

impl Sparks {
    /// With no rays it is only a ring.
    pub fn add(&mut self, at: Point, radius: f32, rays: u8, colour: Colour) {
        self.0.drain(..self.0.len().saturating_sub(MAX_BURSTS));
        self.0.push(Burst { at, radius, colour, rays, age_s: 0.0 });
    }

    /// Removes the sparks of a hit that was predicted wrongly.
    pub fn take_back(&mut self, at: Point) {
        self.0.retain(|burst| burst.at != at);
    }

    pub fn draw(&mut self, scene: &mut Scene, elapsed_s: f32) {
        self.0.retain_mut(|burst| {
            // A larger one lasts longer.
            burst.age_s += elapsed_s / burst.radius.sqrt().max(1.0);
            burst.age_s < LIFE_S
        });
        for &Burst { at, radius, colour, rays, age_s } in &self.0 {
            let left = 1.0 - age_s / LIFE_S;
            let reach = radius * (1.0 - left * left * 0.8);
            scene.ring(at, reach * 0.6, 0.1 * radius * left, colour.faded(left * 0.8));
            if rays > 0 {
                scene.glow(at, radius, Colour::WHITE.faded(left * left));
            }
            for ray in 0..rays {
                let way = Point::from_angle(TAU * f32::from(ray) / f32::from(rays) + at.x * 7.0);
                let tip = reach * if ray % 2 == 0 { 1.15 } else { 0.8 };
                scene.line(
                    [at + way * tip * (1.0 - left * 0.5), at + way * tip],
                    0.08 * radius * left,
                    colour,
                );
            }
        }
    }
}
