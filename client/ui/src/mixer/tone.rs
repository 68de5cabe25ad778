//! The samples of a generated sound.

use std::f32::consts::TAU;

use crate::{Sound, Wave};

/// The longest tone. Generated sounds are meant for short effects.
const MAX_DURATION_S: f32 = 4.0;
const MIN_PITCH_HZ: f32 = 20.0;
const MAX_PITCH_HZ: f32 = 12_000.0;
/// Long enough that a start does not click.
const ATTACK_S: f32 = 0.004;
/// Leaves room for a few loud sounds before the limiter colours them.
const GAIN: f32 = 0.4;

#[derive(Debug)]
pub struct Tone {
    wave: Wave,
    age_s: f32,
    duration_s: f32,
    pitch_hz: f32,
    /// The pitch is multiplied by this at each sample.
    slide: f32,
    phase: f32,
    /// Noise glides from one random level to the next in each cycle.
    levels: [f32; 2],
    random: u32,
}

impl Tone {
    pub fn new(Sound { wave, from_hz, to_hz, duration_s, .. }: Sound, rate_hz: f32) -> Self {
        let [from_hz, to_hz] = [from_hz, to_hz].map(|hz| hz.clamp(MIN_PITCH_HZ, MAX_PITCH_HZ));
        let duration_s = duration_s.clamp(ATTACK_S, MAX_DURATION_S);
        Self {
            wave,
            age_s: 0.0,
            duration_s,
            pitch_hz: from_hz,
            slide: (to_hz / from_hz).powf(1.0 / (duration_s * rate_hz).max(1.0)),
            phase: 0.0,
            levels: [0.0; 2],
            random: from_hz.to_bits(),
        }
    }

    pub fn decay(&self) -> f32 {
        (1.0 - self.age_s / self.duration_s).clamp(0.0, 1.0).powi(2)
    }

    /// `None` once it has died away.
    pub fn next(&mut self, step_s: f32) -> Option<f32> {
        self.age_s += step_s;
        if self.age_s >= self.duration_s {
            return None;
        }
        self.pitch_hz *= self.slide;
        self.phase += self.pitch_hz * step_s;
        if self.phase >= 1.0 {
            self.phase = self.phase.fract();
            self.random = self.random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            self.levels = [self.levels[1], self.random as i32 as f32 / i32::MAX as f32];
        }
        let sine = (self.phase * TAU).sin();
        // The square and the saw have soft edges, since sharp ones alias, and are turned down to
        // sound about as loud as the rest.
        let level = match self.wave {
            Wave::Sine => sine,
            Wave::Triangle => 4.0 * (self.phase - 0.5).abs() - 1.0,
            Wave::Square => 0.5 * (sine * 6.0).clamp(-1.0, 1.0),
            Wave::Saw => 1.2 * (self.phase / 0.95).min((1.0 - self.phase) / 0.05) - 0.6,
            Wave::Noise => self.levels[0] + (self.levels[1] - self.levels[0]) * self.phase,
        };
        Some(GAIN * level * (self.age_s / ATTACK_S).min(1.0) * self.decay())
    }
}
