//! Fingers as a pointer and a stick as arrow keys, for whatever knows only those.

use crate::{Button, Input, Key, Point, Stick};

/// How far a stick must lean to press a key.
const PRESS_LEAN: f32 = 0.32;
/// The way that is pressed counts as leaning this much further, so that a tremor changes nothing.
const HOLD_BONUS: f32 = 0.2;

#[derive(Debug, Default)]
pub struct StandIns {
    /// The one that is the pointer. Others do nothing until it is lifted.
    finger: Option<u64>,
    arrow: Option<Key>,
}

impl StandIns {
    /// What stands in for `input`, which is itself unless it is of a finger or the left stick.
    pub fn of(&mut self, input: Input) -> Vec<Input> {
        let button = Button::Left;
        match input {
            Input::FingerDown { finger, at } if self.finger.is_none_or(|it| it == finger) => {
                self.finger = Some(finger);
                vec![Input::PointerMove { at }, Input::PointerDown { at, button }]
            }
            Input::FingerMove { finger, at } if self.finger == Some(finger) => {
                vec![Input::PointerMove { at }]
            }
            Input::FingerUp { finger, at } if self.finger == Some(finger) => {
                self.finger = None;
                vec![Input::PointerUp { at, button }]
            }
            Input::FingerDown { .. } | Input::FingerMove { .. } | Input::FingerUp { .. } => vec![],
            Input::Lean { stick: Stick::Left, lean } => self.lean(lean),
            Input::FocusLost => {
                *self = Self::default();
                vec![input]
            }
            _ => vec![input],
        }
    }

    /// A stick presses one arrow at a time, or a snake would turn twice on every diagonal.
    fn lean(&mut self, Point { x, y }: Point) -> Vec<Input> {
        let before = self.arrow;
        self.arrow = [(Key::Up, -y), (Key::Down, y), (Key::Left, -x), (Key::Right, x)]
            .map(|(key, lean)| (key, lean + if before == Some(key) { HOLD_BONUS } else { 0.0 }))
            .into_iter()
            .filter(|&(_, lean)| lean >= PRESS_LEAN)
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(key, _)| key);
        let lifted = before.map(|key| Input::KeyUp { key });
        let pressed = self.arrow.map(|key| Input::KeyDown { key, repeat: false });
        lifted.into_iter().chain(pressed).filter(|_| self.arrow != before).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stick_presses_one_arrow_and_a_tremor_changes_nothing() {
        let mut stand_ins = StandIns::default();
        let mut lean =
            |x, y| stand_ins.of(Input::Lean { stick: Stick::Left, lean: Point::new(x, y) });
        let down = |key| Input::KeyDown { key, repeat: false };
        assert_eq!(lean(0.1, 0.0), []);
        assert_eq!(lean(0.35, 0.0), [down(Key::Right)]);
        assert_eq!(lean(0.28, -0.35), []);
        assert_eq!(lean(0.28, -0.9), [Input::KeyUp { key: Key::Right }, down(Key::Up)]);
    }

    #[test]
    fn only_the_first_finger_is_the_pointer() {
        let (mut stand_ins, at, button) = (StandIns::default(), Point::ZERO, Button::Left);
        let pressed = [Input::PointerMove { at }, Input::PointerDown { at, button }];
        assert_eq!(stand_ins.of(Input::FingerDown { finger: 7, at }), pressed);
        assert_eq!(stand_ins.of(Input::FingerDown { finger: 8, at }), []);
        assert_eq!(stand_ins.of(Input::FingerUp { finger: 8, at }), []);
        let released = [Input::PointerUp { at, button }];
        assert_eq!(stand_ins.of(Input::FingerUp { finger: 7, at }), released);
    }
}
