//! Smoke, sparks, spray and wreckage.

use tickwire_ui::{Colour, Point, Rect, Scene, Transform};

use super::scatter::Dice;

/// Some twenty explosions at once. Past it, new particles are left out.
const MAX_PARTICLES: usize = 900;
/// Each costs the software renderer as much as dozens of the other forms.
const MAX_GLOWS: usize = 24;
/// A particle loses about two thirds of its speed in this time.
const COASTING_S: f32 = 0.35;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Disc,
    Glow,
    Ring,
    /// A line along its flight.
    Streak,
    /// A tumbling plank or plate.
    Shard,
}

/// A sort of particle. Each pair is its value at birth and at death.
#[derive(Clone, Copy, Debug)]
pub struct Puff {
    pub form: Form,
    pub count: u8,
    pub speed: f32,
    pub life_s: f32,
    pub size: (f32, f32),
    pub colour: (Colour, Colour),
}

impl Puff {
    /// One that stays where it is and fades.
    pub const fn new(form: Form, life_s: f32, size: (f32, f32), colour: Colour) -> Self {
        Self { form, count: 1, speed: 0.0, life_s, size, colour: (colour, colour) }
    }

    /// Several, thrown every way at up to `speed`.
    pub const fn thrown(self, count: u8, speed: f32) -> Self {
        Self { count, speed, ..self }
    }

    pub const fn turning(self, colour: Colour) -> Self {
        Self { colour: (self.colour.0, colour), ..self }
    }
}

#[derive(Debug)]
struct Particle {
    puff: Puff,
    at: Point,
    velocity: Point,
    radians: f32,
    age_s: f32,
}

#[derive(Debug, Default)]
pub struct Particles {
    particles: Vec<Particle>,
    dice: Dice,
    visible: Rect,
    elapsed_s: f32,
}

impl Particles {
    /// Starts a frame. Nothing is emitted outside `visible`.
    pub fn advance(&mut self, visible: Rect, elapsed_s: f32) {
        (self.visible, self.elapsed_s) = (visible, elapsed_s);
        let kept = (-elapsed_s / COASTING_S).exp();
        self.particles.retain_mut(|particle| {
            particle.at += particle.velocity * COASTING_S * (1.0 - kept);
            particle.velocity = particle.velocity * kept;
            particle.age_s += elapsed_s;
            particle.age_s < particle.puff.life_s
        });
    }

    pub fn emit(&mut self, puffs: &[Puff], at: Point, drift: Point) {
        if !self.visible.contains(at) {
            return;
        }
        for &puff in puffs {
            let room = MAX_PARTICLES - self.particles.len();
            for _ in 0..usize::from(puff.count).min(room) {
                let velocity = drift + self.dice.offset(0.25, 1.0) * puff.speed;
                let puff = Puff { life_s: puff.life_s * self.dice.between(0.7, 1.0), ..puff };
                let radians = self.dice.radians();
                self.particles.push(Particle { puff, at, velocity, radians, age_s: 0.0 });
            }
        }
    }

    /// For each frame of something that smokes or burns.
    pub fn trickle(&mut self, puff: Puff, per_s: f32, at: Point, drift: Point) {
        // Half of the room is kept for hits, which matter more.
        if self.particles.len() < MAX_PARTICLES / 2 && self.dice.chance(per_s * self.elapsed_s) {
            self.emit(&[puff], at, drift);
        }
    }

    pub fn draw(&self, scene: &mut Scene) {
        let mut glows = 0;
        for &Particle { puff, at, velocity, radians, age_s } in &self.particles {
            let age = age_s / puff.life_s;
            let size = puff.size.0 + (puff.size.1 - puff.size.0) * age * (2.0 - age);
            let colour = puff.colour.0.mix(puff.colour.1, age * 1.6).faded(1.0 - age * age);
            match puff.form {
                Form::Disc => scene.circle(at, size, colour),
                Form::Glow if glows == MAX_GLOWS => {}
                Form::Glow => {
                    glows += 1;
                    scene.glow(at, size, colour);
                }
                Form::Ring => scene.ring(at, size, 0.6 + 3.0 * (1.0 - age), colour),
                Form::Streak => scene.line([at, at - velocity * 0.05], size, colour),
                Form::Shard => {
                    let place = Transform::at(at).rotated(radians + 4.0 * age.sqrt()).scaled(size);
                    let corners = [(-1.0, -0.3), (1.0, -0.2), (0.7, 0.3), (-0.8, 0.25)];
                    scene.polygon(corners.map(|corner| place.apply(corner)), colour);
                }
            }
        }
    }
}
