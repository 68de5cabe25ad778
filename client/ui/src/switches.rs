//! Mute and fullscreen, which hold whatever a window shows.

use std::time::Duration;

use crate::{Action, Device, Input, Key, Scene, Shell, layout::Layout, theme, toasts::Toasts};

/// Mute and fullscreen. Offer it each input before the screen.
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
    /// Returns whether the input was one of the keys that `shell` has for these.
    pub fn input(&mut self, input: Input, shell: Shell, is_typing: bool) -> bool {
        self.device.follow(input);
        match input {
            Input::KeyDown { key: Key::Alt, .. } => self.alt_held = true,
            Input::KeyUp { key: Key::Alt } | Input::FocusLost => self.alt_held = false,
            _ => {}
        }
        let has_fullscreen = shell.key_for(Action::Fullscreen).is_some();
        match input.pressed() {
            Some(Key::Enter) if self.alt_held && has_fullscreen => self.act(Action::Fullscreen),
            key => {
                key.and_then(|key| shell.action_of(key, is_typing)).is_some_and(|it| self.act(it))
            }
        }
    }

    /// Returns whether the action is one of these.
    pub fn act(&mut self, action: Action) -> bool {
        match action {
            Action::Fullscreen => self.fullscreen ^= true,
            Action::Mute => {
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

    /// Silences a finished scene if muted, and says so for a moment.
    pub fn apply(&mut self, scene: &mut Scene, elapsed: Duration) {
        if self.muted {
            scene.silence();
        }
        self.toasts.age(elapsed);
        let layout = Layout::of(scene.size());
        scene.transformed(layout.zoom, |scene| self.toasts.draw(scene, layout.window));
    }
}
