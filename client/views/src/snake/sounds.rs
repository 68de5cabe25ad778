//! What Snake sounds like: the player's own doings clearly, and rivals' bites faintly.

use tickwire_games::snake::{Effect, EffectKind};
use tickwire_sim::Seat;
use tickwire_ui::{Scene, Sound, Wave};

use super::{camera::Shot, centre};

const BITE: [Sound; 2] = [
    Sound::new(Wave::Noise, 5000.0, 0.05).slide_to(2000.0).volume(0.35),
    Sound::new(Wave::Triangle, 520.0, 0.14).slide_to(1040.0).volume(0.7).after(0.03),
];
const BUMP: [Sound; 2] = [
    Sound::new(Wave::Sine, 170.0, 0.18).slide_to(60.0),
    Sound::new(Wave::Noise, 700.0, 0.08).volume(0.35),
];
const ARRIVAL: [Sound; 3] = [
    Sound::new(Wave::Triangle, 392.0, 0.2).volume(0.5),
    Sound::new(Wave::Triangle, 494.0, 0.2).volume(0.5).after(0.08),
    Sound::new(Wave::Triangle, 587.0, 0.35).volume(0.5).after(0.16),
];
const RIVAL_VOLUME: f32 = 0.25;

#[derive(Debug, Default)]
pub struct Sounds {
    seat: Option<Seat>,
}

impl Sounds {
    pub fn play(&mut self, scene: &mut Scene, effects: &[Effect], seat: Option<Seat>, shot: &Shot) {
        if std::mem::replace(&mut self.seat, seat).is_none() && seat.is_some() {
            ARRIVAL.into_iter().for_each(|note| scene.play(note));
        }
        for effect in effects.iter().filter(|effect| shot.visible.contains(centre(effect.cell))) {
            let (sounds, volume) = match (effect.kind, Some(effect.seat) == seat) {
                (EffectKind::Ate, true) => (BITE, 1.0),
                (EffectKind::Ate, false) => (BITE, RIVAL_VOLUME),
                (EffectKind::Bumped, true) => (BUMP, 1.0),
                _ => continue,
            };
            let aside_px = shot.to_screen.apply(centre(effect.cell)).x - shot.area.centre().x;
            for sound in sounds {
                scene.play(sound.volume(volume).pan(aside_px / shot.area.width));
            }
        }
    }
}
