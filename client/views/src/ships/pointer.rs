//! Tells a finger from a mouse, since both arrive as a pointer.
//!
//! A mouse travels to where it clicks, and a finger lands there. A mouse fires while its button is
//! down. A finger sails when it drags, and fires when it taps.

use tickwire_ui::{Button, Input, Point};

/// Longer than the wobble of a tap.
const DRAG_PX: f32 = 12.0;

#[derive(Debug, Default)]
pub struct Pointer {
    pressed_at: Option<Point>,
    released_at: Option<Point>,
    /// Moves since the last release. A host may report one as a finger lands.
    hovers: u8,
    is_finger: bool,
    has_dragged: bool,
}

impl Pointer {
    /// Says whether `input` ends a tap.
    pub fn follow(&mut self, input: Input) -> bool {
        match input {
            Input::PointerMove { at } => match self.pressed_at {
                Some(from) => self.has_dragged |= (at - from).length() > DRAG_PX,
                None => self.hovers = self.hovers.saturating_add(1),
            },
            Input::PointerDown { at, button: Button::Left } => {
                let leapt = self.released_at.is_none_or(|from| (at - from).length() > DRAG_PX);
                self.is_finger = self.hovers <= 1 && (leapt || self.is_finger);
                (self.pressed_at, self.has_dragged) = (Some(at), false);
            }
            Input::PointerUp { at, button: Button::Left } => {
                (self.released_at, self.hovers) = (Some(at), 0);
                return self.pressed_at.take().is_some() && self.is_finger && !self.has_dragged;
            }
            _ => {}
        }
        false
    }

    pub fn fires(&self) -> bool {
        self.pressed_at.is_some() && !self.is_finger
    }

    pub fn sails(&self) -> bool {
        self.pressed_at.is_some() && self.is_finger && self.has_dragged
    }

    /// A lifted finger points nowhere.
    pub fn points(&self) -> bool {
        !self.is_finger || self.pressed_at.is_some() || self.hovers > 1
    }
}
