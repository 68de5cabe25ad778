//! Gamepads, and the keys and sticks that they stand for.

use crate::{Input, Key, Point, Stick, held::Held};

/// A button of a gamepad, by its place on one of Microsoft's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PadButton {
    /// The lowest of the four on the right.
    A,
    /// The right one of those.
    B,
    /// The left one.
    X,
    /// The highest.
    Y,
    /// The left bumper.
    LeftBumper,
    /// The right bumper.
    RightBumper,
    /// The left trigger, pulled about half way or more.
    LeftTrigger,
    /// The right trigger, likewise.
    RightTrigger,
    /// Back, Select or View.
    Back,
    /// Start or Options.
    Start,
    /// The left stick, pressed in.
    LeftStick,
    /// The right stick, pressed in.
    RightStick,
    /// Up on the D-pad.
    Up,
    /// Down on the D-pad.
    Down,
    /// Left on the D-pad.
    Left,
    /// Right on the D-pad.
    Right,
    /// The one with the maker's logo.
    Guide,
    /// Any further one, such as a paddle, from 0.
    Extra(u8),
}

impl PadButton {
    /// The button with this index in a browser's standard layout.
    pub fn standard(index: u8) -> Self {
        use PadButton::*;
        const NAMED: [PadButton; 17] = [
            A,
            B,
            X,
            Y,
            LeftBumper,
            RightBumper,
            LeftTrigger,
            RightTrigger,
            Back,
            Start,
            LeftStick,
            RightStick,
            Up,
            Down,
            Left,
            Right,
            Guide,
        ];
        NAMED.get(usize::from(index)).copied().unwrap_or_else(|| Extra(index - NAMED.len() as u8))
    }

    fn presses(self, key: Key) -> bool {
        match self {
            Self::Up => key == Key::Up,
            Self::Down => key == Key::Down,
            Self::Left => key == Key::Left,
            Self::Right => key == Key::Right,
            Self::A | Self::LeftTrigger | Self::RightTrigger => key == Key::Space,
            Self::Start => key == Key::Menu,
            Self::RightBumper => key == Key::Tab,
            Self::LeftBumper => matches!(key, Key::Shift | Key::Tab),
            _ => false,
        }
    }
}

/// Shift is pressed before Tab, since the left bumper is both.
const KEYS: [Key; 8] =
    [Key::Up, Key::Down, Key::Left, Key::Right, Key::Space, Key::Menu, Key::Shift, Key::Tab];

/// All gamepads together, as keys and two sticks.
#[derive(Debug, Default)]
pub struct PadKeys(Held);

impl PadKeys {
    /// The keys that `input` lifts and presses, and the sticks that it moves.
    pub fn of(&mut self, input: Input) -> Vec<Input> {
        match input {
            Input::PadDown { .. } | Input::PadUp { .. } => {
                let before = self.keys();
                self.0.follow(input);
                let changes = KEYS.into_iter().zip(before).zip(self.keys());
                let changes = changes.filter(|((_, before), after)| before != after);
                let stand_in = |((key, _), is_down)| match is_down {
                    true => Input::KeyDown { key, repeat: false },
                    false => Input::KeyUp { key },
                };
                changes.map(stand_in).collect()
            }
            Input::PadLean { stick, .. } => {
                let before = self.furthest(stick);
                self.0.follow(input);
                let lean = self.furthest(stick);
                Vec::from_iter((lean != before).then_some(Input::Lean { stick, lean }))
            }
            Input::FocusLost => {
                *self = Self::default();
                Vec::new()
            }
            _ => Vec::new(),
        }
    }

    fn keys(&self) -> [bool; KEYS.len()] {
        KEYS.map(|key| self.0.pad_buttons.iter().any(|(_, button)| button.presses(key)))
    }

    fn furthest(&self, stick: Stick) -> Point {
        let leans = self.0.pad_sticks.iter().filter(|it| it.1 == stick).map(|it| it.2);
        leans.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_down_while_any_button_that_stands_for_it_is() {
        let (mut pads, down) = (PadKeys::default(), |key| Input::KeyDown { key, repeat: false });
        assert_eq!(pads.of(Input::PadDown { pad: 0, button: PadButton::A }), [down(Key::Space)]);
        assert_eq!(pads.of(Input::PadDown { pad: 1, button: PadButton::RightTrigger }), []);
        assert_eq!(pads.of(Input::PadUp { pad: 0, button: PadButton::A }), []);
        let lifted = pads.of(Input::PadUp { pad: 1, button: PadButton::RightTrigger });
        assert_eq!(lifted, [Input::KeyUp { key: Key::Space }]);
        let bumper = pads.of(Input::PadDown { pad: 0, button: PadButton::LeftBumper });
        assert_eq!(bumper, [down(Key::Shift), down(Key::Tab)]);
    }

    #[test]
    fn the_stick_that_leans_furthest_counts() {
        let (mut pads, stick) = (PadKeys::default(), Stick::Right);
        let mut lean = |pad, x| pads.of(Input::PadLean { pad, stick, lean: Point::new(x, 0.0) });
        assert_eq!(lean(0, 0.8), [Input::Lean { stick, lean: Point::new(0.8, 0.0) }]);
        assert_eq!(lean(1, -0.3), []);
        assert_eq!(lean(0, 0.0), [Input::Lean { stick, lean: Point::new(-0.3, 0.0) }]);
    }
}
