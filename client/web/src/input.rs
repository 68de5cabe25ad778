//! The browser's names for keys and buttons.

use tickwire_ui::{Button, Key};

/// By `KeyboardEvent.code`, which names a key's place and not its label.
pub fn key(code: &str) -> Option<Key> {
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
pub fn button(number: u8) -> Option<Button> {
    [Button::Left, Button::Middle, Button::Right].get(usize::from(number)).copied()
}
