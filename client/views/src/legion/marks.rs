//! What shows for a while: the player's orders, captures, and the fallen.

use std::collections::VecDeque;

use tickwire_games::legion::{Effect, Legion, Side, Unit};
use tickwire_ui::{Colour, Frame, Point, Scene, Sound, Wave};

use super::{camera::Camera, palette, place};

const RING_S: f32 = 0.9;
const MAX_RINGS: usize = 32;
const FALLEN_S: f32 = 25.0;
const MAX_FALLEN: usize = 1_500;
/// The fallen fade in this many steps, each of which is one shape.
const FADE_STEPS: usize = 4;

const ORDER: Sound = Sound::new(Wave::Triangle, 520.0, 0.07).slide_to(700.0).volume(0.25);
const CLASH: Sound = Sound::new(Wave::Noise, 3_200.0, 0.06).slide_to(1_200.0).volume(0.12);

struct Ring {
    at: Point,
    colour: Colour,
    /// An order's ring closes in on its place, and a capture's spreads out.
    is_order: bool,
    age_s: f32,
}

#[derive(Default)]
pub struct Marks {
    rings: VecDeque<Ring>,
    /// Oldest first, with their ages in seconds.
    fallen: VecDeque<(Point, f32)>,
    /// Whether an order has been given since the last frame.
    has_new_order: bool,
}

impl Marks {
    /// Marks an order at once, a round trip before the units answer it.
    pub fn order(&mut self, at: Point, is_attack: bool) {
        self.ring(at, palette::of_order(is_attack), true);
        self.has_new_order = true;
    }

    fn ring(&mut self, at: Point, colour: Colour, is_order: bool) {
        self.rings.truncate(MAX_RINGS - 1);
        self.rings.push_front(Ring { at, colour, is_order, age_s: 0.0 });
    }

    /// Takes a frame's effects, and plays their sounds.
    pub fn follow(&mut self, frame: &mut Frame<Legion>, camera: &Camera) {
        if frame.jumped {
            *self = Self::default();
        }
        self.rings.iter_mut().for_each(|ring| ring.age_s += frame.elapsed_s.min(RING_S / 4.0));
        self.rings.retain(|ring| ring.age_s < RING_S);
        self.fallen.iter_mut().for_each(|(_, age_s)| *age_s += frame.elapsed_s);
        let (own, mut is_heard) = (frame.sight.seat.map(Side::from), false);
        for effect in frame.effects {
            match *effect {
                Effect::Died { at, .. } => {
                    self.fallen.push_back((place(at), 0.0));
                    is_heard |= camera.seen().contains(place(at));
                }
                Effect::Captured { at, from, by } => {
                    self.ring(place(at), palette::of(by), false);
                    if own == Some(by) || own == Some(from) {
                        horn(frame.scene, own == Some(by));
                    }
                }
                Effect::Settled { seat, at } => {
                    self.ring(place(at), palette::of(seat.into()), false)
                }
            }
        }
        let expired = self.fallen.partition_point(|(_, age_s)| *age_s >= FALLEN_S);
        self.fallen.drain(..expired.max(self.fallen.len().saturating_sub(MAX_FALLEN)));
        if is_heard {
            frame.scene.play(CLASH.volume((camera.scale() / 16.0).min(1.0)));
        }
        if std::mem::take(&mut self.has_new_order) {
            frame.scene.play(ORDER);
        }
    }

    /// Draws in cells, under the units.
    pub fn draw_fallen(&self, scene: &mut Scene) {
        let mut steps: [Vec<Point>; FADE_STEPS] = Default::default();
        for &(at, age_s) in &self.fallen {
            steps[((age_s / FALLEN_S * FADE_STEPS as f32) as usize).min(FADE_STEPS - 1)].push(at);
        }
        for (step, places) in steps.into_iter().enumerate() {
            let opacity = 0.6 * (1.0 - step as f32 / FADE_STEPS as f32);
            scene.dots(places, 0.35, Colour::hex(0x3d2318).faded(opacity));
        }
    }

    /// Draws in the scene's pixels, so that a ring is as large at any zoom.
    pub fn draw_rings(&self, scene: &mut Scene, camera: &Camera) {
        for ring in &self.rings {
            let (at, done) = (camera.to_screen().apply(ring.at), ring.age_s / RING_S);
            let colour = ring.colour.faded(2.0 * (1.0 - done));
            if ring.is_order {
                scene.ring(at, 8.0 + 20.0 * (1.0 - done).powi(3), 3.0, colour);
                scene.circle(at, 3.0, colour);
            } else {
                scene.ring(at, (4.0 * camera.scale()).max(10.0) * (1.0 + 2.0 * done), 3.0, colour);
            }
        }
    }
}

/// Draws the legs of the order that `leader` follows, in the scene's pixels.
pub fn route(scene: &mut Scene, camera: &Camera, game: &Legion, leader: &Unit) {
    let mut from = None;
    for leg in game.route(leader) {
        let (to, colour) = (camera.to_screen().apply(place(leg.to)), palette::of_order(leg.attack));
        if let Some(from) = from.replace(to) {
            scene.line([from, to], 1.5, colour.faded(0.6));
        }
        scene.line([to, to - (0.0, 20.0)], 2.0, palette::INK);
        scene.polygon([(1, -20), (14, -15), (1, -10)].map(|corner| to + corner), colour);
    }
}

/// Two notes, which rise for a town that is won and fall for one that is lost.
fn horn(scene: &mut Scene, is_won: bool) {
    let notes = if is_won { [392.0, 587.0] } else { [294.0, 208.0] };
    for (pitch_hz, delay_s) in notes.into_iter().zip([0.0, 0.16]) {
        scene.play(Sound::new(Wave::Triangle, pitch_hz, 0.45).after(delay_s).volume(0.35));
    }
}
