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
    from: Point,
    latest_turn: Option<Direction>,
}

impl Steering {
    pub fn turn_for(&mut self, input: Input) -> Option<Direction> {
        match input {
            Input::PointerDown { at, button: Button::Left } => {
                self.drag = Some(Drag { from: at, latest_turn: None });
                None
            }
            Input::PointerMove { at } => self.drag.as_mut()?.reach(at),
            Input::PointerUp { at, button: Button::Left } => self.drag.take()?.reach(at),
            _ => match input.pressed()? {
                Key::Up | Key::W => Some(Direction::Up),
                Key::Down | Key::S => Some(Direction::Down),
                Key::Left | Key::A => Some(Direction::Left),
                Key::Right | Key::D => Some(Direction::Right),
                _ => None,
            },
        }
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
