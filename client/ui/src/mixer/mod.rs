//! Turns sounds into samples.

mod tone;

use std::f32::consts::FRAC_PI_4;

use self::tone::Tone;
use crate::{Media, Sound};

/// The most sounds at once. More would be noise, so the quietest is dropped.
pub(crate) const MAX_VOICES: usize = 24;
const MAX_DELAY_S: f32 = 4.0;
/// How long music takes to come in, to go, or to change its volume fully.
const FADE_S: f32 = 0.4;
/// The limiter leaves levels up to this as they are.
const KNEE: f32 = 0.7;

/// Plays [`Sound`]s for a host: it hands over each scene's, and its audio device draws samples.
#[derive(Debug)]
pub struct Mixer {
    rate_hz: f32,
    voices: Vec<Voice>,
    music: Option<Voice>,
    /// It starts once any other has faded out.
    wanted_music: Option<Sound>,
}

#[derive(Debug)]
struct Voice {
    source: Source,
    delay_s: f32,
    gains: [f32; 2],
}

#[derive(Debug)]
enum Source {
    Tone(Tone),
    /// With the place in it, in frames.
    File(&'static Media, f64),
}

impl Mixer {
    /// A silent mixer for a device that takes `rate_hz` samples a second on each channel.
    pub fn new(rate_hz: u32) -> Self {
        let (rate_hz, voices) = (rate_hz.max(1) as f32, Vec::with_capacity(MAX_VOICES));
        Self { rate_hz, voices, music: None, wanted_music: None }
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

    /// Starts the sounds of a frame, and keeps to its music.
    pub fn follow(&mut self, sounds: &[Sound], music: Option<Sound>) {
        sounds.iter().for_each(|&sound| self.play(sound));
        self.wanted_music = music.filter(|music| music.file.is_some());
    }

    /// Writes the next samples, left and right by turns, each from -1 to 1.
    pub fn fill(&mut self, samples: &mut [f32]) {
        samples.fill(0.0);
        let (frames, step_s) = (samples.as_chunks_mut().0, 1.0 / self.rate_hz);
        self.voices.retain_mut(|voice| frames.iter_mut().all(|it| voice.add_to(it, step_s, false)));
        self.add_music(frames, step_s);
        for sample in samples.iter_mut().filter(|sample| sample.abs() > KNEE) {
            let excess = (sample.abs() - KNEE) / (1.0 - KNEE);
            *sample = (KNEE + (1.0 - KNEE) * excess.tanh()).copysign(*sample);
        }
    }

    fn add_music(&mut self, frames: &mut [[f32; 2]], step_s: f32) {
        let wanted = self.wanted_music.and_then(|music| Voice::new(music, self.rate_hz));
        let Some(playing) = &mut self.music else {
            return self.music = wanted.map(|wanted| Voice { gains: [0.0; 2], ..wanted });
        };
        let same = wanted.filter(|wanted| wanted.file() == playing.file());
        let (targets, most) = (same.as_ref().map_or([0.0; 2], |it| it.gains), step_s / FADE_S);
        for frame in frames {
            for (gain, target) in playing.gains.iter_mut().zip(targets) {
                *gain += (target - *gain).clamp(-most, most);
            }
            playing.add_to(frame, step_s, true);
        }
        self.music.take_if(|playing| same.is_none() && playing.gains == [0.0; 2]);
    }
}

impl Voice {
    fn new(sound: Sound, rate_hz: f32) -> Option<Self> {
        let Sound { file, from_hz, to_hz, duration_s, delay_s, volume, pan, .. } = sound;
        if !(from_hz + to_hz + duration_s + delay_s + volume + pan).is_finite() {
            return None;
        }
        let (right, left) = ((pan.clamp(-1.0, 1.0) + 1.0) * FRAC_PI_4).sin_cos();
        let tone = || Source::Tone(Tone::new(sound, rate_hz));
        Some(Self {
            source: file.map_or_else(tone, |file| Source::File(file, 0.0)),
            delay_s: delay_s.clamp(0.0, MAX_DELAY_S),
            gains: [left, right].map(|side| side * volume.clamp(0.0, 1.0)),
        })
    }

    fn file(&self) -> Option<&'static Media> {
        if let Source::File(file, _) = self.source { Some(file) } else { None }
    }

    fn loudness(&self) -> f32 {
        let decay = if let Source::Tone(tone) = &self.source { tone.decay() } else { 1.0 };
        (self.gains[0] + self.gains[1]) * decay
    }

    /// Returns false once it has ended, or while a browser has yet to fetch its file.
    fn add_to(&mut self, frame: &mut [f32; 2], step_s: f32, loops: bool) -> bool {
        self.delay_s -= step_s;
        let levels = match &mut self.source {
            _ if self.delay_s >= 0.0 => return true,
            Source::Tone(tone) => tone.next(step_s).map(|level| [level; 2]),
            Source::File(file, place) => next_of(file, place, step_s, loops),
        };
        let Some(levels) = levels else { return false };
        *frame = [0, 1].map(|side| frame[side] + levels[side] * self.gains[side]);
        true
    }
}

fn next_of(file: &Media, place: &mut f64, step_s: f32, loops: bool) -> Option<[f32; 2]> {
    let samples = file.samples.get()?;
    if loops {
        *place %= samples.frames.len() as f64;
    }
    let (index, share) = (*place as usize, place.fract() as f32);
    let from = *samples.frames.get(index)?;
    let to = samples.frames.get(index + 1).or(samples.frames.first().filter(|_| loops));
    let to = to.copied().unwrap_or_default();
    *place += f64::from(samples.rate_hz) * f64::from(step_s);
    let mix = |side: usize| f32::from(from[side]) * (1.0 - share) + f32::from(to[side]) * share;
    Some([0, 1].map(|side| mix(side) / 32_768.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Wave;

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
