//! What a player does with a keyboard, a pointer, a touch screen or a gamepad.

use crate::{Device, Key, PadButton, Point};

/// Something that the player did. Positions are in the scene's logical pixels.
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
    /// A finger was lifted.
    FingerUp {
        /// Which.
        finger: u64,
        /// Where.
        at: Point,
    },
    /// A stick moved, on whichever gamepad leans it furthest.
    Lean {
        /// Which.
        stick: Stick,
        /// Which way, as on screen, with a length of up to 1. It is zero at rest.
        lean: Point,
    },
    /// A gamepad's button went down.
    PadDown {
        /// Which gamepad. One that is plugged in gets the lowest free number, from 0.
        pad: u8,
        /// Which.
        button: PadButton,
    },
    /// A gamepad's button came up.
    PadUp {
        /// Which gamepad.
        pad: u8,
        /// Which.
        button: PadButton,
    },
    /// One gamepad's stick moved.
    PadLean {
        /// Which gamepad.
        pad: u8,
        /// Which.
        stick: Stick,
        /// As in `Lean`.
        lean: Point,
    },
    /// A character was typed or pasted. It comes only while the view [wants text](crate::View::wants_text).
    Text {
        /// Which.
        character: char,
    },
    /// The player has this device in hand, where no other input shows that: a host says so on a
    /// phone before the first touch. It never reaches a view.
    Using {
        /// Which.
        device: Device,
    },
    /// The window lost the keyboard, the system took a touch over, or a menu opened. A view is
    /// then told that all it held has come up. The player did not mean those releases, so a view
    /// that acts on a release should forget the press here.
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

    /// Whether the player has just begun to do something, as opposed to going on or letting go.
    pub(crate) fn is_fresh(self) -> bool {
        match self {
            Self::KeyDown { repeat, .. } => !repeat,
            Self::Lean { lean, .. } | Self::PadLean { lean, .. } => lean != Point::ZERO,
            Self::PointerDown { .. } | Self::FingerDown { .. } | Self::PadDown { .. } => true,
            _ => false,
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
