//! Sounds, as descriptions.

use tickwire_sim::Invalid;

use crate::{Asset, Media, MediaKind};

/// The raw tone of a [`Sound`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wave {
    /// Pure and soft: a chime, or a thud when low.
    Sine,
    /// A little brighter.
    Triangle,
    /// Hollow, as in an arcade.
    Square,
    /// Buzzing: a laser or an engine.
    Saw,
    /// A rumble at some hundreds of hertz, and a hiss at some thousands.
    Noise,
}

/// A [sound file](Self::load), or a short generated sound that dies away. Play several of those for a
/// richer one. The default one is silent.
///
/// ```
/// use tickwire_ui::{Scene, Sound, Wave};
///
/// const LASER: Sound = Sound::new(Wave::Saw, 1200.0, 0.15).slide_to(300.0).volume(0.4);
///
/// let mut scene = Scene::new((640, 400));
/// scene.play(LASER.pan(-0.5));
/// assert_eq!(scene.sounds().len(), 1);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Sound {
    /// If there is one, it plays in place of the wave.
    pub(crate) file: Option<&'static Media>,
    pub(crate) wave: Wave,
    pub(crate) from_hz: f32,
    pub(crate) to_hz: f32,
    pub(crate) duration_s: f32,
    pub(crate) delay_s: f32,
    pub(crate) volume: f32,
    pub(crate) pan: f32,
}

impl Sound {
    /// At full volume and in the middle. Pitches are kept within 20 to 12,000 Hz, and durations
    /// and delays within 4 s.
    pub const fn new(wave: Wave, pitch_hz: f32, duration_s: f32) -> Self {
        let (from_hz, to_hz) = (pitch_hz, pitch_hz);
        Self { file: None, wave, from_hz, to_hz, duration_s, delay_s: 0.0, volume: 1.0, pan: 0.0 }
    }

    /// Decodes a WAV or an Ogg Vorbis file, in mono or stereo and of up to 11 minutes. It is kept
    /// until the program ends.
    pub fn load(asset: Asset) -> Result<Self, Invalid> {
        let file = Some(Media::load(asset, MediaKind::Sound)?);
        Ok(Self { file, volume: 1.0, ..Self::default() })
    }

    /// Has a generated sound's pitch slide, and reach this at the end.
    pub const fn slide_to(self, pitch_hz: f32) -> Self {
        Self { to_hz: pitch_hz, ..self }
    }

    /// Multiplies the volume by `share`, from 0 to 1.
    pub const fn volume(self, share: f32) -> Self {
        Self { volume: self.volume * share, ..self }
    }

    /// Places it from -1, on the left, to 1, on the right.
    pub const fn pan(self, pan: f32) -> Self {
        Self { pan, ..self }
    }

    /// Starts it this much later, as the second note of a tune.
    pub const fn after(self, delay_s: f32) -> Self {
        Self { delay_s, ..self }
    }
}

impl Default for Sound {
    fn default() -> Self {
        Self::new(Wave::Sine, 0.0, 0.0).volume(0.0)
    }
}
