//! The browser's events, as input.

use tickwire_ui::{Button, Device, Input, Key, Stick};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::host::Host;

#[wasm_bindgen]
impl Host {
    /// Returns whether games can use that key.
    pub fn key(&mut self, code: &str, down: bool, repeat: bool) -> bool {
        let Some(key) = key(code) else { return false };
        self.input(if down { Input::KeyDown { key, repeat } } else { Input::KeyUp { key } });
        true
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

    #[wasm_bindgen(js_name = useGamepad)]
    pub fn use_gamepad(&mut self) {
        self.input(Input::Using { device: Device::Gamepad });
    }

    pub fn wheel(&mut self, notches: f32) {
        self.input(Input::Wheel { notches });
    }

    pub fn lean(&mut self, is_right: bool, x: f32, y: f32) {
        let stick = if is_right { Stick::Right } else { Stick::Left };
        self.input(Input::Lean { stick, lean: (x, y).into() });
    }

    #[wasm_bindgen(js_name = loseFocus)]
    pub fn lose_focus(&mut self) {
        self.input(Input::FocusLost);
    }
}

/// By `KeyboardEvent.code`, which names a key's place and not its label.
fn key(code: &str) -> Option<Key> {
    use Key::*;
    const LETTERS: [Key; 26] =
        [A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z];
    const DIGITS: [Key; 10] =
        [Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9];
    let counted =
        |prefix: &str, first: u8, keys: &[Key]| match code.strip_prefix(prefix)?.as_bytes() {
            [last] => keys.get(usize::from(last.checked_sub(first)?)).copied(),
            _ => None,
        };
    let function = || code.strip_prefix('F')?.parse().ok().filter(|n| (1..=12).contains(n));
    Some(match code {
        "ArrowUp" => Up,
        "ArrowDown" => Down,
        "ArrowLeft" => Left,
        "ArrowRight" => Right,
        "Space" => Space,
        "Escape" => Escape,
        "ContextMenu" => Menu,
        "Tab" => Tab,
        "Backspace" => Backspace,
        "Delete" => Delete,
        "Home" => Home,
        "End" => End,
        "PageUp" => PageUp,
        "PageDown" => PageDown,
        "Comma" => Comma,
        "Period" => Period,
        "BracketLeft" => LeftBracket,
        "BracketRight" => RightBracket,
        "Enter" | "NumpadEnter" => Enter,
        "ShiftLeft" | "ShiftRight" => Shift,
        "ControlLeft" | "ControlRight" => Control,
        "AltLeft" | "AltRight" => Alt,
        "Minus" | "NumpadSubtract" => Minus,
        "Equal" | "NumpadAdd" => Plus,
        _ => counted("Key", b'A', &LETTERS)
            .or_else(|| counted("Digit", b'0', &DIGITS))
            .or_else(|| counted("Numpad", b'0', &DIGITS))
            .or_else(|| function().map(Function))?,
    })
}

/// By `MouseEvent.button`.
fn button(number: u8) -> Option<Button> {
    [Button::Left, Button::Middle, Button::Right].get(usize::from(number)).copied()
}
