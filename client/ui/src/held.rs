//! What the player is holding down.

use crate::{Button, Input, Key, Point, Stick};

/// The keys and buttons that a view has seen go down and not yet come up.
#[derive(Clone, Debug, Default)]
pub(crate) struct Held {
    pub keys: Vec<Key>,
    pub buttons: Vec<Button>,
    pub pointer: Option<Point>,
    /// Left and right.
    pub sticks: [Point; 2],
}

impl Held {
    /// Follows an input. Returns false for the repeat or release of a press that went elsewhere.
    pub fn follow(&mut self, input: Input) -> bool {
        match input {
            Input::KeyDown { key, repeat: true } => self.keys.contains(&key),
            Input::KeyDown { key, repeat: false } => press(&mut self.keys, key),
            Input::KeyUp { key } => release(&mut self.keys, key),
            Input::PointerMove { at } => {
                self.pointer = Some(at);
                true
            }
            Input::PointerDown { at, button } => {
                self.pointer = Some(at);
                press(&mut self.buttons, button)
            }
            Input::PointerUp { at, button } => {
                self.pointer = Some(at);
                release(&mut self.buttons, button)
            }
            Input::Lean { stick, lean } => {
                self.sticks[stick as usize] = lean;
                true
            }
            Input::Text { .. } => false,
            Input::Wheel { .. } | Input::FocusLost => true,
        }
    }

    /// The inputs that would let go of everything.
    pub fn releases(&self) -> Vec<Input> {
        let at = self.pointer.unwrap_or_default();
        let buttons = self.buttons.iter().map(|&button| Input::PointerUp { at, button });
        let sticks = [Stick::Left, Stick::Right].into_iter();
        let sticks = sticks.filter(|&stick| self.sticks[stick as usize] != Point::ZERO);
        let sticks = sticks.map(|stick| Input::Lean { stick, lean: Point::ZERO });
        self.keys.iter().map(|&key| Input::KeyUp { key }).chain(buttons).chain(sticks).collect()
    }
}

fn press<T: PartialEq>(held: &mut Vec<T>, pressed: T) -> bool {
    if !held.contains(&pressed) {
        held.push(pressed);
    }
    true
}

fn release<T: PartialEq>(held: &mut Vec<T>, released: T) -> bool {
    let before = held.len();
    held.retain(|other| *other != released);
    held.len() < before
}
