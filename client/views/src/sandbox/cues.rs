//! Turns what has happened into particles, sounds and a notice.

use tickwire_client::Sight;
use tickwire_games::sandbox::{Effect, Kind, Refusal, Sandbox};
use tickwire_ui::{Colour, Point, Rect, Scene, Shot, Sound, Wave, theme};

use super::{art, figures::Figures, point, turrets::Turrets};
use crate::ships::hud::{self, Hud};
use crate::ships::palette::{ALARM, FLAME, SHIELD, TEXT, WHITE_HEAT};
use crate::ships::particles::Form::{Disc, Glow, Ring, Shard, Streak};
use crate::ships::particles::{Particles, Puff};

const NOTICE_S: f32 = 2.5;
/// A knock at this speed, in m/s, is at its loudest.
const LOUD_SPEED: f32 = 16.0;
/// A laser's hum is this many short notes a second.
const HUMS_PER_S: f32 = 12.0;

const SPARK: Puff = Puff::new(Streak, 0.35, (2.2, 0.8), WHITE_HEAT).turning(FLAME);
const DUST: Puff = Puff::new(Disc, 0.6, (3.0, 10.0), Colour::hex(0xd6d2c8).faded(0.3));

#[derive(Debug, Default)]
pub struct Cues {
    pub particles: Particles,
    /// With how much longer it shows.
    notice: (String, f32),
    hummed: u32,
}

impl Cues {
    pub fn advance(&mut self, near: Rect, elapsed_s: f32) {
        self.particles.advance(near, elapsed_s);
        self.notice.1 -= elapsed_s;
    }

    pub fn follow(
        &mut self,
        scene: &mut Scene,
        sight: &Sight<Sandbox>,
        shot: &Shot,
        figures: &Figures,
        effects: &[Effect],
    ) {
        for &effect in effects {
            let source = match effect {
                Effect::Made { piece, .. } => figures.get(piece).map(|it| (it.at(), it.velocity)),
                Effect::Removed { position: at, .. } | Effect::Knock { point: at, .. } => {
                    Some((point(at), Point::ZERO))
                }
                Effect::Refused { seat, .. } if sight.seat != Some(seat) => None,
                Effect::Thrown { seat, .. }
                | Effect::Released { seat }
                | Effect::Refused { seat, .. } => {
                    figures.vehicle(seat).map(|it| (it.at(), it.velocity))
                }
            };
            if let Some((at, drift)) = source {
                let mut burst = |puffs: &[Puff], sounds: &[Sound]| {
                    self.particles.emit(puffs, at, drift);
                    sounds.iter().for_each(|&sound| scene.play(shot.heard(sound, at)));
                };
                describe(effect, &mut burst);
                if let Effect::Refused { why, .. } = effect {
                    self.notice = (explain(why, sight.assets.limit()), NOTICE_S);
                }
            }
        }
    }

    /// The sparks and the sound of each laser that is on.
    pub fn hum(&mut self, scene: &mut Scene, shot: &Shot, turrets: &Turrets, clock_s: f32) {
        let beat = (clock_s * HUMS_PER_S) as u32;
        let is_due = std::mem::replace(&mut self.hummed, beat) != beat;
        for turret in &turrets.0 {
            if let Some((end, Some(normal))) = turret.laser {
                self.particles.trickle(SPARK.thrown(3, 220.0), 40.0, end, normal * 150.0);
            }
            if turret.laser.is_some() && is_due {
                let hum = Sound::new(Wave::Saw, 330.0, 0.14).slide_to(290.0).volume(0.12);
                scene.play(shot.heard(hum, turret.at));
            }
        }
    }

    pub fn draw_notice(&self, scene: &mut Scene, hud: Hud) {
        let (text, left_s) = &self.notice;
        if *left_s > 0.0 {
            let width = (theme::text_width(text, 14.0) + 28.0).min(hud.area.width);
            let card = Rect::around((hud.area.centre().x, hud.area.height * 0.28), (width, 32.0));
            scene.faded(left_s * 3.0, |scene| {
                hud::panel(scene, card, ALARM);
                scene.text(text, card.centre(), 14.0, TEXT).centred().max_width(width - 8.0);
            });
        }
    }
}

fn describe(effect: Effect, burst: &mut dyn FnMut(&[Puff], &[Sound])) {
    let tone = |wave, from_hz, to_hz, duration_s, volume| {
        Sound::new(wave, from_hz, duration_s).slide_to(to_hz).volume(volume)
    };
    match effect {
        Effect::Made { welded, .. } => {
            let shimmer = [
                Puff::new(Ring, 0.4, (12.0, 48.0), SHIELD),
                Puff::new(Glow, 0.3, (60.0, 40.0), SHIELD),
            ];
            burst(&shimmer, &[tone(Wave::Triangle, 420.0, 840.0, 0.14, 0.35)]);
            if welded {
                burst(&[SPARK.thrown(12, 300.0)], &[tone(Wave::Noise, 6000.0, 3000.0, 0.25, 0.25)]);
            }
        }
        Effect::Removed { kind, .. } => burst(
            &[
                DUST.thrown(7, 90.0),
                Puff::new(Shard, 0.6, (7.0, 3.0), art::material(kind)).thrown(9, 170.0),
            ],
            &[
                tone(Wave::Triangle, 640.0, 160.0, 0.2, 0.35),
                tone(Wave::Noise, 1500.0, 400.0, 0.2, 0.25),
            ],
        ),
        Effect::Thrown { caught, .. } => {
            let clank =
                tone(Wave::Square, 880.0, 700.0, 0.07, f32::from(caught) * 0.22).after(0.13);
            burst(&[DUST.thrown(3, 60.0)], &[tone(Wave::Noise, 1200.0, 5000.0, 0.16, 0.3), clank]);
        }
        Effect::Released { .. } => burst(&[], &[tone(Wave::Triangle, 300.0, 120.0, 0.12, 0.35)]),
        Effect::Knock { kind, speed, .. } => {
            let force = (speed.to_f32() / LOUD_SPEED).min(1.0);
            let (puff, sound) = match kind {
                Kind::Crate => (DUST.thrown(2, 50.0), tone(Wave::Noise, 700.0, 250.0, 0.09, 0.5)),
                Kind::Disc => (DUST, tone(Wave::Sine, 190.0, 90.0, 0.12, 0.6)),
                Kind::Beam => {
                    (SPARK.thrown(3, 200.0), tone(Wave::Triangle, 1150.0, 1080.0, 0.18, 0.25))
                }
                _ => (SPARK.thrown(4, 220.0), tone(Wave::Noise, 380.0, 90.0, 0.2, 0.7)),
            };
            burst(&[puff], &[sound.volume(force)]);
        }
        Effect::Refused { .. } => burst(&[], &[tone(Wave::Square, 150.0, 120.0, 0.15, 0.2)]),
    }
}

fn explain(why: Refusal, limit: usize) -> String {
    let reason = match why {
        Refusal::Full => return format!("the yard is full at {limit} objects: remove some"),
        Refusal::TooFar => "out of reach: drive closer",
        Refusal::TooFast => "too fast: five a second",
        Refusal::InWall => "that is in the wall",
        Refusal::TooLarge => "that structure can grow no larger",
        Refusal::Permanent => "vehicles and pillars stay",
        Refusal::Gone => "that has just been removed",
    };
    reason.to_owned()
}
