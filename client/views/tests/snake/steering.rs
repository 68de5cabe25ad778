//! Keys and swipes.

use serde_json::json;
use tickwire_games::snake::{Command, Direction, Direction::*};
use tickwire_ui::{Button, Controls, Input, Key, Point, View};
use tickwire_views::SnakeView;

use crate::support::{state, still};

fn turns(inputs: impl IntoIterator<Item = Input>) -> Vec<Direction> {
    let state = state(json!({"snakes": [{"body": [[5, 5]]}]}));
    let (sight, mut view, mut sent) = (still(&state, Some(0)), SnakeView::default(), Vec::new());
    for input in inputs {
        view.input(input, &mut Controls::new(&sight, &mut sent));
    }
    sent.into_iter().map(|Command::Turn(direction)| direction).collect()
}

#[test]
fn arrows_and_wasd_steer() {
    for keys in [[Key::Up, Key::Left, Key::Down, Key::Right], [Key::W, Key::A, Key::S, Key::D]] {
        let presses = keys.map(|key| Input::KeyDown { key, repeat: false });
        assert_eq!(turns(presses), [Up, Left, Down, Right]);
    }
}

#[test]
fn repeats_releases_and_other_keys_send_nothing() {
    let inputs = [
        Input::KeyDown { key: Key::Up, repeat: true },
        Input::KeyUp { key: Key::Up },
        Input::KeyDown { key: Key::Q, repeat: false },
    ];
    assert_eq!(turns(inputs), []);
}

#[test]
fn a_drag_turns_once_for_each_of_its_legs() {
    let button = Button::Left;
    let down = Input::PointerDown { at: Point::ZERO, button };
    let up = |at: (i32, i32)| Input::PointerUp { at: at.into(), button };
    let to = |at: (i32, i32)| Input::PointerMove { at: at.into() };
    let hook = [down, to((30, 5)), to((60, 0)), to((65, 40)), up((20, 40)), to((20, -90))];
    assert_eq!(turns(hook), [Right, Down, Left]);
    assert_eq!(turns([down, up((0, -40))]), [Up]);
    assert_eq!(turns([to((90, 0)), down, to((5, 5)), up((8, 0))]), []);
}

#[test]
fn the_latest_finger_swipes() {
    let down = |finger| Input::FingerDown { finger, at: Point::ZERO };
    let to = |finger, at: (i32, i32)| Input::FingerMove { finger, at: at.into() };
    let swipes = [down(1), to(1, (30, 0)), down(2), to(1, (-90, 0)), to(2, (0, 30))];
    assert_eq!(turns(swipes), [Right, Down]);
}
