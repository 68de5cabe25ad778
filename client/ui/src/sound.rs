//! Sounds, as descriptions.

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

/// A short generated sound, which starts at once and dies away. Play several for a richer one.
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
        Self { wave, from_hz, to_hz, duration_s, delay_s: 0.0, volume: 1.0, pan: 0.0 }
    }

    /// Has the pitch slide, and reach this at the end.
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
