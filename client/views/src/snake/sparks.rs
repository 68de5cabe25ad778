//! Short bursts that mark a snake appearing, eating or bumping.

use std::collections::VecDeque;
use std::f32::consts::PI;

use tickwire_games::snake::{Effect, EffectKind, Snake};
use tickwire_ui::{Colour, Point, Scene, Transform};

use super::{camera::Shot, centre, palette, radians};

const BURST_S: f32 = 0.5;
/// An effect comes as its tick starts to show, when the head has yet to glide on to the apple.
const BITE_DELAY_S: f32 = 0.05;
/// Two for every player. A fast replay makes far more, and only the newest are kept.
const MAX_BURSTS: usize = 64;

#[derive(Debug, Default)]
pub struct Sparks {
    /// Oldest first.
    bursts: VecDeque<Burst>,
}

#[derive(Debug)]
struct Burst {
    effect: Effect,
    skin: Colour,
    age_s: f32,
}

impl Sparks {
    pub fn follow(&mut self, game: &Snake, effects: &[Effect], elapsed_s: f32) {
        self.bursts.retain_mut(|burst| {
            burst.age_s += elapsed_s;
            burst.age_s < BURST_S
        });
        for &effect in effects {
            let Some(snake) = game.snake(effect.seat) else { continue };
            if self.bursts.len() == MAX_BURSTS {
                self.bursts.pop_front();
            }
            let age_s = if effect.kind == EffectKind::Ate { -BITE_DELAY_S } else { 0.0 };
            self.bursts.push_back(Burst { effect, skin: palette::of_skin(snake), age_s });
        }
    }

    pub fn draw(&self, scene: &mut Scene, shot: &Shot) {
        for burst in self.bursts.iter().filter(|burst| burst.age_s >= 0.0) {
            let Effect { cell, heading, .. } = burst.effect;
            if shot.visible.contains(centre(cell)) {
                let place = Transform::at(centre(cell)).rotated(radians(heading));
                scene.transformed(place, |scene| burst.draw(scene));
            }
        }
    }
}

impl Burst {
    /// Draws about the middle of the head, with x ahead.
    fn draw(&self, scene: &mut Scene) {
        let left = 1.0 - self.age_s / BURST_S;
        let spread = 1.0 - left.powi(3);
        match self.effect.kind {
            EffectKind::Spawned => {
                scene.ring(Point::ZERO, 0.5 + 1.6 * spread, 0.2 * left, self.skin.faded(left));
            }
            EffectKind::Ate => {
                scene.glow(Point::ZERO, 1.6, palette::GOLD.faded(0.6 * left));
                let colours = [palette::APPLE, Colour::hex(0xffe9b8)].into_iter().cycle();
                for (crumb, colour) in (0..11_u8).zip(colours) {
                    // Steps of the golden angle scatter the crumbs with no random numbers.
                    let outward = Point::from_angle(f32::from(crumb) * 2.4);
                    let reach = 0.4 + (0.4 + f32::from(crumb) * 0.07) * spread;
                    scene.circle(outward * reach, 0.14 * left, colour);
                }
            }
            EffectKind::Bumped => {
                for turn in [-0.62, -0.45, -0.25, 0.25, 0.45, 0.62] {
                    let along = |reach| Point::new(0.5, 0.0) + Point::from_angle(turn * PI) * reach;
                    let ray = [along(0.45 + 0.7 * spread), along(0.75 + 0.55 * spread)];
                    scene.line(ray, 0.12 * left, palette::GOLD.faded(left * 2.0));
                }
            }
        }
    }
}
