//! What a host runs.

use std::time::Duration;

use crate::{Input, Scene, Shell};

/// Everything in a window. Each frame a host passes on the input, then calls `draw`.
pub trait Screen {
    /// Takes one input.
    fn input(&mut self, input: Input);

    /// Moves on by `elapsed`, the time since the last call, and draws into an empty scene.
    ///
    /// It goes on being called, less often, while the window is hidden.
    fn draw(&mut self, scene: &mut Scene, elapsed: Duration);

    /// The window's title. It may change.
    fn title(&self) -> String;

    /// Whether the host should close the window.
    fn wants_quit(&self) -> bool;

    /// Whether the host should pass on what is typed and pasted, as [`Input::Text`].
    fn wants_text(&self) -> bool {
        false
    }

    /// The keys and parts that the game has kept.
    fn shell(&self) -> Shell {
        Shell::STANDARD
    }

    /// The host has taken this long to paint the last scene.
    fn painted(&mut self, _time: Duration) {}

    /// Whether the window should fill the display.
    fn wants_fullscreen(&self) -> bool {
        false
    }
}
