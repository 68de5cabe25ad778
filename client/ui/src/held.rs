//! What the player is holding down.

use crate::{Button, Finger, Input, Key, PadButton, Point, Stick};

/// Bounds the list of fingers, in case a host never reports that one was lifted.
const MAX_FINGERS: usize = 16;

/// The keys, buttons and fingers that a view has seen go down and not yet come up.
#[derive(Clone, Debug, Default)]
pub(crate) struct Held {
    pub keys: Vec<Key>,
    pub buttons: Vec<Button>,
    pub pointer: Option<Point>,
    /// Oldest first.
    pub fingers: Vec<Finger>,
    /// Left and right.
    pub sticks: [Point; 2],
    pub pad_buttons: Vec<(u8, PadButton)>,
    /// Those that lean.
    pub pad_sticks: Vec<(u8, Stick, Point)>,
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
            Input::FingerDown { finger: id, at } => {
                self.fingers.retain(|finger| finger.id != id);
                if self.fingers.len() == MAX_FINGERS {
                    self.fingers.remove(0);
                }
                self.fingers.push(Finger { id, from: at, at });
                true
            }
            Input::FingerMove { finger: id, at } => {
                let finger = self.fingers.iter_mut().find(|finger| finger.id == id);
                finger.map(|finger| finger.at = at).is_some()
            }
            Input::FingerUp { finger: id, .. } => {
                self.fingers.extract_if(.., |finger| finger.id == id).count() > 0
            }
            Input::Lean { stick, lean } => {
                self.sticks[stick as usize] = lean;
                true
            }
            Input::PadDown { pad, button } => press(&mut self.pad_buttons, (pad, button)),
            Input::PadUp { pad, button } => release(&mut self.pad_buttons, (pad, button)),
            Input::PadLean { pad, stick, lean } => {
                self.pad_sticks.retain(|it| (it.0, it.1) != (pad, stick));
                self.pad_sticks.extend((lean != Point::ZERO).then_some((pad, stick, lean)));
                true
            }
            Input::Using { .. } => false,
            Input::Text { .. } | Input::Wheel { .. } | Input::FocusLost => true,
        }
    }

    /// The inputs that would let go of everything.
    pub fn releases(&self) -> Vec<Input> {
        let at = self.pointer.unwrap_or_default();
        let buttons = self.buttons.iter().map(|&button| Input::PointerUp { at, button });
        let sticks = [Stick::Left, Stick::Right].into_iter();
        let sticks = sticks.filter(|&stick| self.sticks[stick as usize] != Point::ZERO);
        let sticks = sticks.map(|stick| Input::Lean { stick, lean: Point::ZERO });
        let fingers = self.fingers.iter().map(|it| Input::FingerUp { finger: it.id, at: it.at });
        let keys = self.keys.iter().map(|&key| Input::KeyUp { key });
        let pads = self.pad_buttons.iter().map(|&(pad, button)| Input::PadUp { pad, button });
        let centre = |&(pad, stick, _): &_| Input::PadLean { pad, stick, lean: Point::ZERO };
        let pads = pads.chain(self.pad_sticks.iter().map(centre));
        keys.chain(buttons).chain(fingers).chain(sticks).chain(pads).collect()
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
