//! The places in the shell that can be clicked or tapped.

use crate::{Button, Input, Rect, layout::Layout};

/// Where each button was last drawn, in the scene's pixels, and what it stands for.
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

    /// The meaning of the button that `input` presses, with a left click or a tap.
    pub fn pressed(&self, input: Input) -> Option<T> {
        match input {
            Input::PointerDown { button, .. } if button != Button::Left => None,
            _ => self.pressed_with_any_button(input),
        }
    }

    /// The same for any mouse button. Panels use it, so that no click reaches the game under them.
    pub fn pressed_with_any_button(&self, input: Input) -> Option<T> {
        let (Input::PointerDown { at, .. } | Input::FingerDown { at, .. }) = input else {
            return None;
        };
        self.0.iter().rfind(|(rect, _)| rect.contains(at)).map(|&(_, meaning)| meaning)
    }
}
