//! The keys of a keyboard.

/// A key, by its place and not by its label, so that W, A, S and D lie together on any layout.
///
/// Some of these stand for several keys, such as `Shift` and `Digit1`. A press of the right Shift
/// or of the keypad's 1 comes as that, and then again as `RightShift` or `Keypad('1')`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Key {
    /// The key that is A on a US keyboard.
    A,
    /// The key that is B on a US keyboard.
    B,
    /// The key that is C on a US keyboard.
    C,
    /// The key that is D on a US keyboard.
    D,
    /// The key that is E on a US keyboard.
    E,
    /// The key that is F on a US keyboard.
    F,
    /// The key that is G on a US keyboard.
    G,
    /// The key that is H on a US keyboard.
    H,
    /// The key that is I on a US keyboard.
    I,
    /// The key that is J on a US keyboard.
    J,
    /// The key that is K on a US keyboard.
    K,
    /// The key that is L on a US keyboard.
    L,
    /// The key that is M on a US keyboard.
    M,
    /// The key that is N on a US keyboard.
    N,
    /// The key that is O on a US keyboard.
    O,
    /// The key that is P on a US keyboard.
    P,
    /// The key that is Q on a US keyboard.
    Q,
    /// The key that is R on a US keyboard.
    R,
    /// The key that is S on a US keyboard.
    S,
    /// The key that is T on a US keyboard.
    T,
    /// The key that is U on a US keyboard.
    U,
    /// The key that is V on a US keyboard.
    V,
    /// The key that is W on a US keyboard.
    W,
    /// The key that is X on a US keyboard.
    X,
    /// The key that is Y on a US keyboard.
    Y,
    /// The key that is Z on a US keyboard.
    Z,
    /// 0, above the letters or on the keypad.
    Digit0,
    /// 1, above the letters or on the keypad.
    Digit1,
    /// 2, above the letters or on the keypad.
    Digit2,
    /// 3, above the letters or on the keypad.
    Digit3,
    /// 4, above the letters or on the keypad.
    Digit4,
    /// 5, above the letters or on the keypad.
    Digit5,
    /// 6, above the letters or on the keypad.
    Digit6,
    /// 7, above the letters or on the keypad.
    Digit7,
    /// 8, above the letters or on the keypad.
    Digit8,
    /// 9, above the letters or on the keypad.
    Digit9,
    /// The up arrow, or a gamepad pushed that way.
    Up,
    /// The down arrow, or a gamepad pushed that way.
    Down,
    /// The left arrow, or a gamepad pushed that way.
    Left,
    /// The right arrow, or a gamepad pushed that way.
    Right,
    /// The space bar, or a gamepad's A or either trigger.
    Space,
    /// Either Enter.
    Enter,
    /// Escape.
    Escape,
    /// A gamepad's Start.
    Menu,
    /// Tab, or a gamepad's right bumper. The left one is Shift and Tab.
    Tab,
    /// Backspace.
    Backspace,
    /// Delete.
    Delete,
    /// Either Shift.
    Shift,
    /// Either Control.
    Control,
    /// Either Alt.
    Alt,
    /// Home.
    Home,
    /// End.
    End,
    /// Page Up.
    PageUp,
    /// Page Down.
    PageDown,
    /// The key right of 0, or the keypad's minus.
    Minus,
    /// The second key right of 0, or the keypad's plus.
    Plus,
    /// The key that is a comma on a US keyboard.
    Comma,
    /// The key that is a full stop on a US keyboard.
    Period,
    /// The key right of P.
    LeftBracket,
    /// The second key right of P.
    RightBracket,
    /// A function key, from 1 to 24.
    Function(u8),
    /// The key right of L.
    Semicolon,
    /// The second key right of L.
    Quote,
    /// The key left of 1.
    Backquote,
    /// The key that is a backslash on a US keyboard.
    Backslash,
    /// The key left of the right Shift on a US keyboard.
    Slash,
    /// Insert.
    Insert,
    /// Caps Lock.
    CapsLock,
    /// Either Windows or Command key.
    Meta,
    /// The left Shift.
    LeftShift,
    /// The right Shift.
    RightShift,
    /// The left Control.
    LeftControl,
    /// The right Control.
    RightControl,
    /// The left Alt.
    LeftAlt,
    /// The right Alt, or AltGr.
    RightAlt,
    /// A key of the keypad, by what it types: a digit, one of `+-*/.=,`, or `\n` for its Enter.
    Keypad(char),
    /// Any other key, by its number on the keyboard's page of the USB HID usage tables.
    Other(u16),
}

#[rustfmt::skip]
const LETTERS: [Key; 26] = {
    use Key::*;
    [A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z]
};
/// In the order of USB, which ends in 0.
const DIGITS: [Key; 10] = {
    use Key::*;
    [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9, Digit0]
};
const LETTER_LABELS: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const DIGIT_LABELS: &str = "1234567890";
const FUNCTION_LABELS: &str =
    "F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 F13 F14 F15 F16 F17 F18 F19 F20 F21 F22 F23 F24";

/// The keys that are in no run: the USB usage, a browser's `code`, the US label, and what they press.
const NAMED: &[(u16, &str, &str, &[Key])] = &[
    (40, "Enter", "Enter", &[Key::Enter]),
    (41, "Escape", "Esc", &[Key::Escape]),
    (42, "Backspace", "Backspace", &[Key::Backspace]),
    (43, "Tab", "Tab", &[Key::Tab]),
    (44, "Space", "Space", &[Key::Space]),
    (45, "Minus", "-", &[Key::Minus]),
    (46, "Equal", "=", &[Key::Plus]),
    (47, "BracketLeft", "[", &[Key::LeftBracket]),
    (48, "BracketRight", "]", &[Key::RightBracket]),
    (49, "Backslash", "\\", &[Key::Backslash]),
    (50, "", "#", &[Key::Backslash]),
    (51, "Semicolon", ";", &[Key::Semicolon]),
    (52, "Quote", "'", &[Key::Quote]),
    (53, "Backquote", "`", &[Key::Backquote]),
    (54, "Comma", ",", &[Key::Comma]),
    (55, "Period", ".", &[Key::Period]),
    (56, "Slash", "/", &[Key::Slash]),
    (57, "CapsLock", "Caps", &[Key::CapsLock]),
    (70, "PrintScreen", "PrtSc", &[Key::Other(70)]),
    (71, "ScrollLock", "ScrLk", &[Key::Other(71)]),
    (72, "Pause", "Pause", &[Key::Other(72)]),
    (73, "Insert", "Ins", &[Key::Insert]),
    (74, "Home", "Home", &[Key::Home]),
    (75, "PageUp", "PgUp", &[Key::PageUp]),
    (76, "Delete", "Del", &[Key::Delete]),
    (77, "End", "End", &[Key::End]),
    (78, "PageDown", "PgDn", &[Key::PageDown]),
    (79, "ArrowRight", "→", &[Key::Right]),
    (80, "ArrowLeft", "←", &[Key::Left]),
    (81, "ArrowDown", "↓", &[Key::Down]),
    (82, "ArrowUp", "↑", &[Key::Up]),
    (83, "NumLock", "NumLk", &[Key::Other(83)]),
    (84, "NumpadDivide", "Num/", &[Key::Keypad('/')]),
    (85, "NumpadMultiply", "Num*", &[Key::Keypad('*')]),
    (86, "NumpadSubtract", "Num-", &[Key::Minus, Key::Keypad('-')]),
    (87, "NumpadAdd", "Num+", &[Key::Plus, Key::Keypad('+')]),
    (88, "NumpadEnter", "NumEnter", &[Key::Enter, Key::Keypad('\n')]),
    (89, "Numpad1", "Num1", &[Key::Digit1, Key::Keypad('1')]),
    (90, "Numpad2", "Num2", &[Key::Digit2, Key::Keypad('2')]),
    (91, "Numpad3", "Num3", &[Key::Digit3, Key::Keypad('3')]),
    (92, "Numpad4", "Num4", &[Key::Digit4, Key::Keypad('4')]),
    (93, "Numpad5", "Num5", &[Key::Digit5, Key::Keypad('5')]),
    (94, "Numpad6", "Num6", &[Key::Digit6, Key::Keypad('6')]),
    (95, "Numpad7", "Num7", &[Key::Digit7, Key::Keypad('7')]),
    (96, "Numpad8", "Num8", &[Key::Digit8, Key::Keypad('8')]),
    (97, "Numpad9", "Num9", &[Key::Digit9, Key::Keypad('9')]),
    (98, "Numpad0", "Num0", &[Key::Digit0, Key::Keypad('0')]),
    (99, "NumpadDecimal", "Num.", &[Key::Keypad('.')]),
    (100, "IntlBackslash", "<", &[Key::Other(100)]),
    (101, "ContextMenu", "Menu", &[Key::Menu]),
    (103, "NumpadEqual", "Num=", &[Key::Keypad('=')]),
    (133, "NumpadComma", "Num,", &[Key::Keypad(',')]),
    (135, "IntlRo", "ろ", &[Key::Other(135)]),
    (137, "IntlYen", "¥", &[Key::Other(137)]),
    (224, "ControlLeft", "Ctrl", &[Key::Control, Key::LeftControl]),
    (225, "ShiftLeft", "Shift", &[Key::Shift, Key::LeftShift]),
    (226, "AltLeft", "Alt", &[Key::Alt, Key::LeftAlt]),
    (227, "MetaLeft", "Meta", &[Key::Meta]),
    (228, "ControlRight", "RCtrl", &[Key::Control, Key::RightControl]),
    (229, "ShiftRight", "RShift", &[Key::Shift, Key::RightShift]),
    (230, "AltRight", "RAlt", &[Key::Alt, Key::RightAlt]),
    (231, "MetaRight", "Meta", &[Key::Meta]),
];

impl Key {
    /// What the key with this USB usage presses. SDL's scancodes are those numbers.
    pub fn of_usage(usage: u16) -> Vec<Self> {
        let index = usize::from(usage);
        vec![match usage {
            4..30 => LETTERS[index - 4],
            30..40 => DIGITS[index - 30],
            58..70 => Self::Function(usage as u8 - 57),
            104..116 => Self::Function(usage as u8 - 91),
            _ => {
                let named = NAMED.iter().find(|(own, ..)| *own == usage);
                return named.map_or(vec![Self::Other(usage)], |(.., keys)| keys.to_vec());
            }
        }]
    }

    /// The same by a browser's `KeyboardEvent.code`. An unknown one presses nothing.
    pub fn of_code(code: &str) -> Vec<Self> {
        if let Some((.., keys)) = NAMED.iter().find(|(_, own, ..)| *own == code && !code.is_empty())
        {
            return keys.to_vec();
        }
        let label = code.strip_prefix("Key").or(code.strip_prefix("Digit")).unwrap_or(code);
        Self::labelled(label).into_iter().collect()
    }

    /// What is written on it on a US keyboard. [`Scene::key_label`](crate::Scene::key_label) knows
    /// the player's own.
    pub fn label(self) -> &'static str {
        let in_run = |keys: &[Self], labels: &'static str| {
            keys.iter().position(|key| *key == self).map(|index| &labels[index..=index])
        };
        let function = || match self {
            Self::Function(number) => {
                FUNCTION_LABELS.split(' ').nth(usize::from(number).checked_sub(1)?)
            }
            _ => None,
        };
        let named = || NAMED.iter().find(|(.., keys)| keys.contains(&self)).map(|it| it.2);
        let found = in_run(&LETTERS, LETTER_LABELS).or(in_run(&DIGITS, DIGIT_LABELS));
        found.or_else(function).or_else(named).unwrap_or("?")
    }

    /// The key with this label on a US keyboard.
    pub(crate) fn labelled(label: &str) -> Option<Self> {
        let named = NAMED.iter().flat_map(|(.., keys)| keys.iter().copied());
        let mut all =
            LETTERS.into_iter().chain(DIGITS).chain((1..=24).map(Self::Function)).chain(named);
        all.find(|key| key.label() == label)
    }

    /// Whether its label depends on the layout. Digits are written on their keys on any.
    pub(crate) fn varies(self) -> bool {
        use Key::*;
        let signs =
            [Minus, Plus, LeftBracket, RightBracket, Backslash, Semicolon, Quote, Backquote];
        LETTERS.contains(&self) || signs.contains(&self) || matches!(self, Comma | Period | Slash)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_and_a_browser_give_the_same_keys() {
        let named =
            NAMED.iter().filter(|it| !it.1.is_empty()).map(|&(usage, code, ..)| (usage, code));
        let runs =
            [(4, "KeyA"), (29, "KeyZ"), (30, "Digit1"), (39, "Digit0"), (69, "F12"), (115, "F24")];
        for (usage, code) in named.chain(runs) {
            assert_eq!(Key::of_usage(usage), Key::of_code(code), "{code}");
            assert!(Key::of_code(code).iter().all(|key| key.label() != "?"), "{code}");
        }
        assert_eq!(Key::of_usage(229), [Key::Shift, Key::RightShift]);
        assert_eq!((Key::of_usage(300), Key::of_code("")), (vec![Key::Other(300)], vec![]));
    }
}
