//! The places in the shell where a click or a tap stands for a key.

use crate::{Button, Input, Key, Rect, layout::Layout};

/// As they were last drawn, in the scene's pixels.
#[derive(Default)]
pub struct Buttons(Vec<(Rect, Key)>);

impl Buttons {
    /// `rect` is in the layout's units.
    pub fn add(&mut self, layout: &Layout, rect: Rect, key: Key) {
        self.0.push((layout.to_px(rect), key));
    }

    /// The key of the button that `input` presses.
    pub fn pressed(&self, input: Input) -> Option<Key> {
        let (Input::PointerDown { at, button: Button::Left } | Input::FingerDown { at, .. }) =
            input
        else {
            return None;
        };
        self.0.iter().rfind(|(rect, _)| rect.contains(at)).map(|&(_, key)| key)
    }
}
