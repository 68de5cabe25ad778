//! Mute and fullscreen, which hold whatever a window shows.

use std::time::Duration;

use crate::{Device, Input, Key, Scene, layout::Layout, theme, toasts::Toasts};

/// Mute, on M, and fullscreen, on F11 or Alt+Enter. Offer it each input before the screen.
#[derive(Default)]
pub struct Switches {
    /// Whether the scenes' sounds are dropped.
    pub muted: bool,
    /// Whether the window should fill the display.
    pub fullscreen: bool,
    /// What the player used last.
    pub device: Device,
    alt_held: bool,
    toasts: Toasts,
}

impl Switches {
    /// Returns whether the input was one of these keys. While `typing`, M is only a letter.
    pub fn input(&mut self, input: Input, typing: bool) -> bool {
        self.device.follow(input);
        match input {
            Input::KeyDown { key: Key::Alt, .. } => self.alt_held = true,
            Input::KeyUp { key: Key::Alt } | Input::FocusLost => self.alt_held = false,
            _ => {}
        }
        match input.pressed() {
            Some(Key::Function(11)) => self.fullscreen ^= true,
            Some(Key::Enter) if self.alt_held => self.fullscreen ^= true,
            Some(Key::M) if !typing => {
                self.muted ^= true;
                let (words, colour) = match self.muted {
                    true => ("sound off", theme::MUTED),
                    false => ("sound on", theme::ACCENT),
                };
                self.toasts = Toasts::default();
                self.toasts.show(words.to_owned(), colour);
            }
            _ => return false,
        }
        true
    }

    /// Silences a finished scene if muted, and says so for a moment after M.
    pub fn apply(&mut self, scene: &mut Scene, elapsed: Duration) {
        if self.muted {
            scene.silence();
        }
        self.toasts.age(elapsed);
        let layout = Layout::new(scene.size(), &[], 0.0, false);
        scene.transformed(layout.zoom, |scene| self.toasts.draw(scene, layout.window));
    }
}
