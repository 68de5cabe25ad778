//! Drawing the player from the predicted state, and all else from the confirmed one.

use serde_json::json;
use tickwire_games::snake::Direction::{self, Down, Up};

use crate::support::{FAR_APPLES, State, Window, is_near, next, predicting, state};

const APPLE: (u8, u8) = (6, 5);

/// Twelve ticks in which the player heads right from `[3, 5]` towards an apple, and a rival from
/// `[3, 9]` towards another. The turns are by tick and seat.
fn timeline(turns: &[(usize, u8, Direction)]) -> Vec<State> {
    let apples = [[APPLE.into(), [6, 9]].as_slice(), &FAR_APPLES].concat();
    let snakes = json!([{"body": [[3, 5], [2, 5]]}, {"body": [[3, 9]]}]);
    let mut states = vec![state(json!({"apples": apples, "snakes": snakes}))];
    for tick in 1..=12 {
        let due = turns.iter().filter(|turn| turn.0 == tick).map(|&(_, seat, way)| (seat, way));
        states.push(next(&states[tick - 1], &Vec::from_iter(due)));
    }
    states
}

#[test]
fn rivals_and_their_apples_ignore_the_prediction() {
    let states = timeline(&[]);
    let picture = Window::default().draw(&predicting(&states, &states[4..], 0.5));
    let [rival, own] = picture.heads()[..] else { panic!("there are two heads") };
    assert!(is_near(rival, (3.5, 9.0)) && is_near(own, (7.5, 5.0)));
    assert_eq!(picture.apple_size((6, 9)), 1.0);
}

/// The size of the player's apple at the middle and the end of each tick. The prediction is five
/// ticks ahead, which is more than the snake is long.
fn apple_sizes(states: &[State]) -> Vec<f32> {
    let (mut window, mut sizes) = (Window::default(), Vec::new());
    for tick in 0..12_usize {
        for blend in [0.5, 1.0] {
            let sight = predicting(&states[tick.saturating_sub(5)..], &states[tick..], blend);
            sizes.push(window.draw_with(&sight, &[], 0.05).apple_size(APPLE));
        }
    }
    sizes
}

#[test]
fn an_apple_that_the_player_has_passed_over_never_comes_back() {
    let at_wall = json!({"width": 7, "apples": [APPLE], "snakes": [{"body": [[3, 5]]}]});
    let stopping = std::iter::successors(Some(state(at_wall)), |state| Some(next(state, &[])));
    for states in [timeline(&[]), stopping.take(13).collect()] {
        let sizes = apple_sizes(&states);
        assert_eq!(sizes[..5], [1.0, 1.0, 1.0, 1.0, 0.5]);
        assert_eq!(sizes[5..], [0.0; 19]);
    }
}

#[test]
fn an_apple_grows_back_once_it_is_clear_that_the_player_missed_it() {
    let (confirmed, guessed) = (timeline(&[(2, 0, Up)]), timeline(&[]));
    let mut window = Window::default();
    let bitten = window.draw(&predicting(&confirmed, &guessed[2..], 1.0));
    assert_eq!(bitten.apple_size(APPLE), 0.0);

    let mut size = |tick: usize| {
        let sight = predicting(&confirmed[tick..], &confirmed[tick + 2..], 1.0);
        window.draw_with(&sight, &[], 0.1).apple_size(APPLE)
    };
    assert_eq!([1, 2, 3, 4, 5, 6, 7].map(&mut size), [0.0, 0.0, 0.0, 0.0, 0.5, 1.0, 1.0]);
}

#[test]
fn a_correction_is_eased_over_about_a_tenth_of_a_second() {
    let (guessed, corrected) = (timeline(&[(1, 0, Up)]), timeline(&[(1, 0, Down)]));
    let mut window = Window::default();
    let mut head = window.draw(&predicting(&guessed, &guessed[1..], 1.0)).own_body()[0];
    assert!(is_near(head, (3, 3)));

    let sight = predicting(&corrected, &corrected[1..], 1.0);
    for _ in 0..8 {
        let eased = window.draw(&sight).own_body()[0];
        assert!(eased.y > head.y && (eased - head).length() < 0.6, "{head:?} to {eased:?}");
        head = eased;
    }
    assert_eq!(window.draw(&sight).own_body(), Window::default().draw(&sight).own_body());
    assert!(is_near(head, (3, 7)));
}

#[test]
fn a_second_correction_starts_from_what_is_on_screen() {
    let (up, down) = (timeline(&[(1, 0, Up)]), timeline(&[(1, 0, Down)]));
    let mut window = Window::default();
    let mut head = window.draw(&predicting(&up, &up[1..], 1.0)).own_body()[0];
    for states in [&down, &down, &down, &up, &down, &up, &up] {
        let eased = window.draw(&predicting(states, &states[1..], 1.0)).own_body()[0];
        assert!((eased - head).length() < 0.6, "{head:?} to {eased:?}");
        head = eased;
    }
}

#[test]
fn a_far_jump_is_not_eased() {
    let (states, mut window) = (timeline(&[]), Window::default());
    window.draw(&predicting(&states, &states, 1.0));
    let picture = window.draw(&predicting(&states[11..], &states[11..], 1.0));
    assert!(is_near(picture.own_body()[0], (15, 5)));
}
