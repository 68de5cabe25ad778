//! What the player has in hand.

use crate::{Input, Key, Point};

/// How far a thumb moves to lean a stick on the screen all the way.
pub(crate) const STICK_REACH_PX: f32 = 48.0;

/// A kind of thing to play with. The help on screen follows the one that was used last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Device {
    /// A keyboard, with a mouse or a touchpad.
    #[default]
    Keyboard,
    /// A touch screen.
    Touch,
    /// A gamepad.
    Gamepad,
}

impl Device {
    pub(crate) fn follow(&mut self, input: Input) {
        use Key::{Down, Left, Menu, Right, Shift, Space, Tab, Up};
        *self = match (input, *self) {
            (Input::Using { device }, _) => device,
            (Input::FingerDown { .. }, _) => Self::Touch,
            (Input::Lean { .. } | Input::PadLean { .. } | Input::PadDown { .. }, _)
                if input.is_fresh() =>
            {
                Self::Gamepad
            }
            // A gamepad has these keys too, and a keyboard on the screen has those.
            (
                Input::KeyDown {
                    key: Up | Down | Left | Right | Space | Shift | Tab | Menu, ..
                },
                Self::Gamepad,
            )
            | (Input::KeyDown { key: Key::Enter | Key::Backspace, .. }, Self::Touch) => return,
            (Input::KeyDown { .. } | Input::PointerDown { .. } | Input::Wheel { .. }, _) => {
                Self::Keyboard
            }
            _ => return,
        };
    }
}

/// A finger that is on the screen. Positions are in the scene's logical pixels.
///
/// Where it landed says what it is for: one that came down on a button holds that button, wherever
/// it has slid since. [`theme`](crate::theme) draws a button and a stick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finger {
    /// As in [`Input::FingerDown`].
    pub id: u64,
    /// Where it landed.
    pub from: Point,
    /// Where it is now.
    pub at: Point,
}

impl Finger {
    /// How it leans a stick that stands where it landed, with a length of up to 1.
    pub fn lean(self) -> Point {
        let moved = self.at - self.from;
        moved / moved.length().max(STICK_REACH_PX)
    }
}
