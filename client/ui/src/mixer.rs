//! Turns sounds into samples.

use std::f32::consts::{FRAC_PI_4, TAU};

use crate::{Sound, Wave};

/// More at once is only a din, so the faintest makes way.
pub(crate) const MAX_VOICES: usize = 24;
/// These are effects, not music.
const MAX_DURATION_S: f32 = 4.0;
const MIN_PITCH_HZ: f32 = 20.0;
const MAX_PITCH_HZ: f32 = 12_000.0;
/// Long enough that a start does not click.
const ATTACK_S: f32 = 0.004;
/// Leaves room for a few loud sounds before the limiter colours them.
const GAIN: f32 = 0.4;

/// Plays [`Sound`]s for a host: it hands over each scene's, and its audio device draws samples.
#[derive(Debug)]
pub struct Mixer {
    rate_hz: f32,
    voices: Vec<Voice>,
}

#[derive(Debug)]
struct Voice {
    wave: Wave,
    /// Negative while it waits to start.
    age_s: f32,
    duration_s: f32,
    pitch_hz: f32,
    /// The pitch is multiplied by this at each sample.
    slide: f32,
    phase: f32,
    gains: [f32; 2],
    /// Noise glides from one random level to the next in each cycle.
    levels: [f32; 2],
    random: u32,
}

impl Mixer {
    /// A silent mixer for a device that takes `rate_hz` samples a second on each channel.
    pub fn new(rate_hz: u32) -> Self {
        Self { rate_hz: rate_hz.max(1) as f32, voices: Vec::with_capacity(MAX_VOICES) }
    }

    /// Starts a sound. Of more than 24 at once, the faintest is dropped.
    pub fn play(&mut self, sound: Sound) {
        let Some(voice) = Voice::new(sound, self.rate_hz) else { return };
        if self.voices.len() < MAX_VOICES {
            self.voices.push(voice);
        } else if let Some(faintest) =
            self.voices.iter_mut().min_by(|a, b| a.loudness().total_cmp(&b.loudness()))
            && faintest.loudness() < voice.loudness()
        {
            *faintest = voice;
        }
    }

    /// Writes the next samples, left and right by turns, each from -1 to 1.
    pub fn fill(&mut self, samples: &mut [f32]) {
        samples.fill(0.0);
        let step_s = 1.0 / self.rate_hz;
        self.voices.retain_mut(|voice| {
            for [left, right] in samples.as_chunks_mut().0 {
                let level = voice.next(step_s);
                *left += level * voice.gains[0];
                *right += level * voice.gains[1];
            }
            voice.age_s < voice.duration_s
        });
        samples.iter_mut().for_each(|sample| *sample = sample.tanh());
    }
}

impl Voice {
    fn new(sound: Sound, rate_hz: f32) -> Option<Self> {
        let Sound { wave, from_hz, to_hz, duration_s, delay_s, volume, pan } = sound;
        if !(from_hz + to_hz + duration_s + delay_s + volume + pan).is_finite() {
            return None;
        }
        let [from_hz, to_hz] = [from_hz, to_hz].map(|hz| hz.clamp(MIN_PITCH_HZ, MAX_PITCH_HZ));
        let duration_s = duration_s.clamp(ATTACK_S, MAX_DURATION_S);
        let (right, left) = ((pan.clamp(-1.0, 1.0) + 1.0) * FRAC_PI_4).sin_cos();
        Some(Self {
            wave,
            age_s: -delay_s.clamp(0.0, MAX_DURATION_S),
            duration_s,
            pitch_hz: from_hz,
            slide: (to_hz / from_hz).powf(1.0 / (duration_s * rate_hz).max(1.0)),
            phase: 0.0,
            gains: [left, right].map(|side| side * volume.clamp(0.0, 1.0) * GAIN),
            levels: [0.0; 2],
            random: from_hz.to_bits(),
        })
    }

    fn decay(&self) -> f32 {
        (1.0 - self.age_s / self.duration_s).clamp(0.0, 1.0).powi(2)
    }

    fn loudness(&self) -> f32 {
        (self.gains[0] + self.gains[1]) * self.decay()
    }

    fn next(&mut self, step_s: f32) -> f32 {
        self.age_s += step_s;
        if !(0.0..self.duration_s).contains(&self.age_s) {
            return 0.0;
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
        level * (self.age_s / ATTACK_S).min(1.0) * self.decay()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TONE: Sound = Sound::new(Wave::Sine, 400.0, 0.5);

    /// A second of the left channel and of the right, at 8 kHz.
    fn heard(sounds: impl IntoIterator<Item = Sound>) -> [Vec<f32>; 2] {
        let (mut mixer, mut samples) = (Mixer::new(8000), vec![1.0; 16_000]);
        sounds.into_iter().for_each(|sound| mixer.play(sound));
        assert!(mixer.voices.len() <= MAX_VOICES);
        samples.chunks_mut(500).for_each(|chunk| mixer.fill(chunk));
        [0, 1].map(|side| samples.iter().copied().skip(side).step_by(2).collect())
    }

    fn cycles(samples: &[f32]) -> usize {
        samples.windows(2).filter(|pair| pair[0] > 0.0 && pair[1] <= 0.0).count()
    }

    fn peak(samples: &[f32]) -> f32 {
        samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
    }

    #[test]
    fn every_wave_has_its_pitch_and_starts_and_ends_gently() {
        for wave in [Wave::Sine, Wave::Triangle, Wave::Square, Wave::Saw] {
            let [left, _] = heard([Sound { wave, ..TONE }]);
            assert!(cycles(&left).abs_diff(200) <= 1, "{wave:?}: {}", cycles(&left));
            assert!(peak(&left) > 0.1 && left[0].abs() < 0.01 && peak(&left[3900..]) < 0.001);
        }
        let [noise, _] = heard([Sound::new(Wave::Noise, 400.0, 0.5)]);
        assert!((25..100).contains(&cycles(&noise)), "{}", cycles(&noise));
    }

    #[test]
    fn a_sound_slides_waits_and_pans() {
        let [left, right] = heard([TONE.slide_to(1600.0).after(0.5).pan(1.0)]);
        assert!(peak(&left) < 1e-6 && peak(&right[..3990]) == 0.0);
        let (early, late) = (cycles(&right[4000..6000]), cycles(&right[6000..]));
        assert!(late.abs_diff(2 * early) <= 3, "an octave in each half: {early}, {late}");
    }

    #[test]
    fn a_crowd_stays_in_range_and_a_loud_sound_gets_through_it() {
        assert!(peak(&heard([TONE; 1000])[0]) <= 1.0);
        let crowd = [TONE.volume(0.1).pan(-1.0); 1000];
        assert!(peak(&heard(crowd.into_iter().chain([TONE.pan(1.0)]))[1]) > 0.3);
    }

    #[test]
    fn a_senseless_sound_spoils_no_other() {
        let odd = [TONE.pan(f32::NAN), TONE.slide_to(f32::INFINITY), TONE.volume(-1.0), TONE];
        assert_eq!(heard(odd), heard([TONE]));
    }
}
