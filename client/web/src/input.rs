//! The browser's events, as input.

use tickwire_ui::{Button, Device, Input, Key, PadButton, Stick};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::host::Host;

/// Bounds a paste, since the clipboard can be huge. No field holds this much.
const MAX_PASTED_CHARS: usize = 1024;

#[wasm_bindgen]
impl Host {
    /// Returns whether games can use that key.
    pub fn key(&mut self, code: &str, down: bool, repeat: bool) -> bool {
        let keys = Key::of_code(code);
        for &key in &keys {
            self.input(if down { Input::KeyDown { key, repeat } } else { Input::KeyUp { key } });
        }
        !keys.is_empty()
    }

    /// Under the player's layout, the key with this code types `text`.
    pub fn label(&mut self, code: &str, text: &str) {
        if let (&[key], Ok(character)) = (&Key::of_code(code)[..], text.parse()) {
            self.keyboard.retain(|(own, _)| *own != key);
            self.keyboard.push((key, character));
        }
    }

    #[wasm_bindgen(js_name = typeText)]
    pub fn type_text(&mut self, text: &str) {
        text.chars()
            .take(MAX_PASTED_CHARS)
            .for_each(|character| self.input(Input::Text { character }));
    }

    pub fn point(&mut self, x: f32, y: f32) {
        self.input(Input::PointerMove { at: (x, y).into() });
    }

    pub fn button(&mut self, x: f32, y: f32, number: u8, down: bool) {
        let (at, Some(button)) = ((x, y).into(), button(number)) else { return };
        self.input(match down {
            true => Input::PointerDown { at, button },
            false => Input::PointerUp { at, button },
        });
    }

    #[wasm_bindgen(js_name = fingerDown)]
    pub fn finger_down(&mut self, finger: u32, x: f32, y: f32) {
        self.input(Input::FingerDown { finger: finger.into(), at: (x, y).into() });
    }

    #[wasm_bindgen(js_name = fingerMove)]
    pub fn finger_move(&mut self, finger: u32, x: f32, y: f32) {
        self.input(Input::FingerMove { finger: finger.into(), at: (x, y).into() });
    }

    #[wasm_bindgen(js_name = fingerUp)]
    pub fn finger_up(&mut self, finger: u32, x: f32, y: f32) {
        self.input(Input::FingerUp { finger: finger.into(), at: (x, y).into() });
    }

    #[wasm_bindgen(js_name = useTouch)]
    pub fn use_touch(&mut self) {
        self.input(Input::Using { device: Device::Touch });
    }

    /// `index` is that of the standard layout.
    #[wasm_bindgen(js_name = padButton)]
    pub fn pad_button(&mut self, pad: u8, index: u8, down: bool) {
        let button = PadButton::standard(index);
        self.input(if down {
            Input::PadDown { pad, button }
        } else {
            Input::PadUp { pad, button }
        });
    }

    pub fn wheel(&mut self, notches: f32) {
        self.input(Input::Wheel { notches });
    }

    pub fn lean(&mut self, pad: u8, is_right: bool, x: f32, y: f32) {
        let stick = if is_right { Stick::Right } else { Stick::Left };
        self.input(Input::PadLean { pad, stick, lean: (x, y).into() });
    }

    #[wasm_bindgen(js_name = loseFocus)]
    pub fn lose_focus(&mut self) {
        self.input(Input::FocusLost);
    }
}

/// By `MouseEvent.button`.
fn button(number: u8) -> Option<Button> {
    [Button::Left, Button::Middle, Button::Right].get(usize::from(number)).copied()
}
