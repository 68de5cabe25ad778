//! Gliding between ticks.

use serde_json::json;
use tickwire_client::Sight;
use tickwire_games::snake::Direction;
use tickwire_sim::{Rng, Seat};
use tickwire_ui::Point;

use crate::support::{Window, is_near, next, state};

#[test]
fn head_and_tail_glide_and_corners_are_rounded() {
    let before = state(json!({"snakes": [{"body": [[6, 5], [5, 5], [4, 5], [4, 4], [4, 3]]}]}));
    let after = next(&before, &[(0, Direction::Down)]);
    let body = Window::default().draw(&Sight::new(&before, &after, 0.25, Some(Seat(0)))).own_body();
    assert!(is_near(body[0], (6.0, 5.25)) && is_near(body[body.len() - 1], (4.0, 3.25)));
    assert!(body.iter().any(|&point| is_near(point, (4.125, 4.875))));
    assert!(!body.iter().any(|&point| is_near(point, (4, 5))));
}

#[test]
fn no_end_of_a_snake_jumps_whatever_it_does() {
    const FRAMES_PER_TICK: u8 = 8;
    let start = json!({"width": 5, "height": 4, "apples": [], "snakes": [{"body": [[2, 2]]}]});
    let (mut before, mut window, mut rng) = (state(start), Window::default(), Rng::new(1));
    let (mut head, mut tail) = (Point::from((2, 2)), None::<Point>);
    let (mut longest, mut blocked_ticks) = (0, 0);
    for _ in 0..500 {
        let after = next(&before, &[(0, *rng.pick(&Direction::ALL).unwrap())]);
        for frame in 1..=FRAMES_PER_TICK {
            let blend = f32::from(frame) / f32::from(FRAMES_PER_TICK);
            let picture = window.draw(&Sight::new(&before, &after, blend, Some(Seat(0))));
            let (new_head, new_tail) = (picture.heads()[0], picture.own_body().last().copied());
            for (from, to) in tail.zip(new_tail).into_iter().chain([(head, new_head)]) {
                assert!((to - from).length() < 1.01 / f32::from(FRAMES_PER_TICK));
            }
            (head, tail) = (new_head, new_tail);
        }
        let snake = &after.game().snakes()[0];
        assert!(is_near(head, <(u8, u8)>::from(snake.body().unwrap().head())));
        longest = longest.max(snake.length());
        blocked_ticks += u32::from(snake.is_blocked());
        before = after;
    }
    assert!(longest >= 4 && blocked_ticks >= 20);
}

#[test]
fn a_blocked_snake_draws_its_tail_in() {
    let before = state(json!({"snakes": [{"body": [[19, 5], [18, 5], [17, 5]]}]}));
    let after = next(&before, &[]);
    let body = Window::default().draw(&Sight::new(&before, &after, 0.5, Some(Seat(0)))).own_body();
    assert!(is_near(body[0], (19, 5)) && is_near(body[body.len() - 1], (17.5, 5.0)));
}

#[test]
fn after_a_seek_a_snake_lies_still_where_it_now_is() {
    let after = state(json!({"snakes": [{"body": [[6, 5], [5, 5], [4, 5]]}]}));
    let elsewhere = json!({"width": 99, "apples": [[90, 3]], "snakes": [{"body": [[70, 9]]}]});
    for before in [after.clone(), state(elsewhere)] {
        for blend in [0.0, 0.5, 1.0] {
            let sight = Sight::new(&before, &after, blend, Some(Seat(0)));
            let body = Window::default().draw(&sight).own_body();
            assert!(is_near(body[0], (6, 5)) && is_near(body[body.len() - 1], (4, 5)));
        }
    }
}

#[test]
fn an_apple_shrinks_as_it_is_eaten() {
    let before = state(json!({"apples": [[6, 5]], "snakes": [{"body": [[5, 5]]}]}));
    let after = next(&before, &[]);
    let size = |blend| {
        Window::default().draw(&Sight::new(&before, &after, blend, None)).apple_size((6, 5))
    };
    assert_eq!([0.0, 0.5, 1.0].map(size), [1.0, 0.5, 0.0]);
}
