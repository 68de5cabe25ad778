//! The audio device.

use std::path::Path;

use sdl2::{
    Sdl,
    audio::{AudioCallback, AudioDevice, AudioSpecDesired},
};
use tickwire_ui::{Mixer, Scene};

/// A buffer lasts 11 ms, which is under a frame.
const FORMAT: AudioSpecDesired =
    AudioSpecDesired { freq: Some(48_000), channels: Some(2), samples: Some(512) };

pub struct Speakers(AudioDevice<Feed>);

struct Feed(Mixer);

impl AudioCallback for Feed {
    type Channel = f32;

    fn callback(&mut self, samples: &mut [f32]) {
        self.0.fill(samples);
    }
}

impl Speakers {
    /// `None` if there is no audio device. The game then runs without sound.
    pub fn open(sdl: &Sdl) -> Option<Self> {
        // Without a sound card ALSA cannot work, and prints a page of errors if tried.
        if cfg!(target_os = "linux") && !Path::new("/dev/snd").exists() {
            sdl2::hint::set("SDL_AUDIODRIVER", "pulseaudio");
        }
        let audio = sdl.audio().ok()?;
        let device =
            audio.open_playback(None, &FORMAT, |spec| Feed(Mixer::new(spec.freq.unsigned_abs())));
        device.inspect(AudioDevice::resume).map(Self).ok()
    }

    pub fn play(&mut self, scene: &Scene) {
        self.0.lock().0.follow(scene.sounds(), scene.music());
    }
}
