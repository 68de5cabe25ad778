//! What a player does with a keyboard, a pointer, a touch screen or a gamepad.

use crate::{Device, Point};

/// Something that the player did. Positions are in the scene's logical pixels.
///
/// When the window loses the keyboard, a view is told that all it held has come up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Input {
    /// A key went down.
    KeyDown {
        /// Which.
        key: Key,
        /// Whether it was down already, and the keyboard is repeating it.
        repeat: bool,
    },
    /// A key came up.
    KeyUp {
        /// Which.
        key: Key,
    },
    /// The pointer moved.
    PointerMove {
        /// Where it is now.
        at: Point,
    },
    /// A pointer's button went down.
    PointerDown {
        /// Where.
        at: Point,
        /// Which.
        button: Button,
    },
    /// A pointer's button came up.
    PointerUp {
        /// Where.
        at: Point,
        /// Which.
        button: Button,
    },
    /// The wheel turned.
    Wheel {
        /// How far: positive away from the player. A touchpad gives fractions.
        notches: f32,
    },
    /// A finger touched the screen. A host sends no pointer input for it.
    FingerDown {
        /// Any number that no other finger has while this one is down.
        finger: u64,
        /// Where.
        at: Point,
    },
    /// A finger moved.
    FingerMove {
        /// Which.
        finger: u64,
        /// Where it is now.
        at: Point,
    },
    /// A finger was lifted, or the system took it over.
    FingerUp {
        /// Which.
        finger: u64,
        /// Where.
        at: Point,
    },
    /// A gamepad's stick moved. A host sends no arrow keys for it.
    Lean {
        /// Which.
        stick: Stick,
        /// Which way, as on screen, with a length of up to 1. It is zero at rest.
        lean: Point,
    },
    /// A character was typed or pasted. It comes only while a screen wants text.
    Text {
        /// Which.
        character: char,
    },
    /// The player has this device in hand, where no other input shows that: a host says so on a
    /// phone before the first touch, and ahead of the keys that a gamepad's buttons press.
    Using {
        /// Which.
        device: Device,
    },
    /// The window lost the keyboard. Like the two above, it never reaches a view.
    FocusLost,
}

impl Input {
    /// The key, if this is a fresh press and no repeat.
    pub fn pressed(self) -> Option<Key> {
        match self {
            Self::KeyDown { key, repeat: false } => Some(key),
            _ => None,
        }
    }
}

/// A stick of a gamepad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stick {
    /// The one that usually steers.
    Left,
    /// The one that usually aims.
    Right,
}

/// A button of the pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Button {
    /// The main button.
    Left,
    /// The wheel, pressed.
    Middle,
    /// The second button.
    Right,
}

/// A key, by its place and not by its label, so that W, A, S and D lie together on any layout.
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
    /// A function key, from 1 to 12.
    Function(u8),
}
