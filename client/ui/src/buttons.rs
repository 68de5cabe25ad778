//! The places in the shell that can be clicked or tapped.

use crate::{Button, Input, Rect, layout::Layout};

/// Each with what it stands for, as they were last drawn, in the scene's pixels.
pub struct Buttons<T>(Vec<(Rect, T)>);

impl<T> Default for Buttons<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> Buttons<T> {
    /// `rect` is in the layout's units.
    pub fn add(&mut self, layout: &Layout, rect: Rect, meaning: T) {
        self.0.push((layout.to_px(rect), meaning));
    }

    /// The meaning of the button that `input` presses.
    pub fn pressed(&self, input: Input) -> Option<T> {
        let (Input::PointerDown { at, button: Button::Left } | Input::FingerDown { at, .. }) =
            input
        else {
            return None;
        };
        self.0.iter().rfind(|(rect, _)| rect.contains(at)).map(|&(_, meaning)| meaning)
    }
}
