//! Turns from keys and swipes.

use tickwire_games::snake::Direction;
use tickwire_ui::{Button, Input, Key, Point};

/// Longer than the wobble of a tap, and short enough for a thumb.
const SWIPE_PX: f32 = 24.0;

#[derive(Debug, Default)]
pub struct Steering {
    drag: Option<Drag>,
}

/// A finger or pointer that is down. One drag can make many turns.
#[derive(Debug)]
struct Drag {
    /// `None` for the pointer.
    finger: Option<u64>,
    from: Point,
    latest_turn: Option<Direction>,
}

impl Steering {
    pub fn turn_for(&mut self, input: Input) -> Option<Direction> {
        match input {
            Input::PointerDown { at, button: Button::Left } => self.start(None, at),
            Input::FingerDown { finger, at } => self.start(Some(finger), at),
            Input::PointerMove { at } => self.reach(None, at),
            Input::FingerMove { finger, at } => self.reach(Some(finger), at),
            Input::PointerUp { at, button: Button::Left } => self.end(None, at),
            Input::FingerUp { finger, at } => self.end(Some(finger), at),
            Input::FocusLost => self.drag.take().and(None),
            _ => match input.pressed()? {
                Key::Up | Key::W => Some(Direction::Up),
                Key::Down | Key::S => Some(Direction::Down),
                Key::Left | Key::A => Some(Direction::Left),
                Key::Right | Key::D => Some(Direction::Right),
                _ => None,
            },
        }
    }

    /// The latest finger takes over, so that two thumbs can swipe by turns.
    fn start(&mut self, finger: Option<u64>, at: Point) -> Option<Direction> {
        self.drag = Some(Drag { finger, from: at, latest_turn: None });
        None
    }

    fn reach(&mut self, finger: Option<u64>, at: Point) -> Option<Direction> {
        self.drag.as_mut().filter(|drag| drag.finger == finger)?.reach(at)
    }

    fn end(&mut self, finger: Option<u64>, at: Point) -> Option<Direction> {
        self.drag.take_if(|drag| drag.finger == finger)?.reach(at)
    }
}

impl Drag {
    fn reach(&mut self, at: Point) -> Option<Direction> {
        let moved = at - self.from;
        if moved.length() < SWIPE_PX {
            return None;
        }
        self.from = at;
        let turn = match moved.x.abs() > moved.y.abs() {
            true if moved.x > 0.0 => Direction::Right,
            true => Direction::Left,
            false if moved.y > 0.0 => Direction::Down,
            false => Direction::Up,
        };
        (self.latest_turn.replace(turn) != Some(turn)).then_some(turn)
    }
}
