//! The rules that the worked cases leave out: settings, spawning, apples, colours and effects.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tickwire_games::snake::{Cell, Direction, Effect, EffectKind, Serpent, Snake};
use tickwire_sim::{Event, Plain, Rng, Seat, Simulation};

use crate::support::{SIZES, game, join, leave, readable, simulation, step, turn};

fn head(game: &Snake, seat: u8) -> Option<(u8, u8)> {
    Some(game.snake(Seat(seat))?.body()?.head().into())
}

/// A 3x3 field with a lone head on each of `cells`, from seat 0. Those on the top row face the
/// wall and the rest the cell above, so none moves while the rows fill from the top.
fn crowd(cells: u8, apples: Value, seed: u64) -> Snake {
    let snakes = (0..cells).map(|cell| json!({"heading": "Up", "body": [[cell % 3, cell / 3]]}));
    let (snakes, rng) = (Vec::from_iter(snakes), Rng::new(seed));
    game(json!({"width": 3, "height": 3, "apples": apples, "snakes": snakes, "rng": rng}))
}

#[test]
fn the_default_field_is_60_by_40() {
    let started = Simulation::<Snake>::new(&Plain::default(), 0).unwrap();
    assert_eq!((started.game().field().width(), started.game().field().height()), (60, 40));
}

#[test]
fn a_bad_size_is_refused_with_the_setting_and_its_range() {
    for (settings, error) in [
        (json!({"width": 2, "height": 2}), "width must be from 3 to 255, not 2"),
        (json!({"width": 300}), "width must be from 3 to 255, not 300"),
        (json!({"height": 256}), "height must be from 3 to 255, not 256"),
        (json!({"height": -1}), "height must be from 3 to 255, not -1"),
    ] {
        let refusal = Simulation::<Snake>::new(&Plain::encode(&settings).unwrap(), 0).err();
        assert_eq!(refusal.unwrap().to_string(), error);
    }
}

#[test]
fn apples_follow_the_players_and_an_empty_room_has_three() {
    for size in SIZES {
        let mut game = simulation(size, 1).game().clone();
        assert_eq!(game.field().apples().len(), 3);
        step(&mut game, 1, &[0, 1, 2, 3].map(join));
        assert_eq!(game.field().apples().len(), 4);
        step(&mut game, 2, &[0, 1, 2, 3].map(leave));
        assert_eq!(game.field().apples().len(), 3);
    }
}

#[test]
fn surplus_apples_stay_while_anybody_plays() {
    let apples = json!([[0, 9], [1, 9], [2, 9], [3, 9], [4, 9]]);
    let mut game = game(json!({"apples": apples, "snakes": [{"body": [[0, 0]]}]}));
    step(&mut game, 1, &[]);
    assert_eq!(readable(&game)["apples"], apples);
}

#[test]
fn apples_land_evenly_on_every_empty_cell() {
    // Large enough to span several of the groups in which the field counts its cells.
    let mut hits = vec![0; 50 * 50];
    for seed in 0..50_000 {
        for apple in simulation((50, 50), seed).game().field().apples() {
            hits[usize::from(apple.y) * 50 + usize::from(apple.x)] += 1;
        }
    }
    assert!(hits.iter().all(|count| (25..=100).contains(count)), "60 are expected of each");
}

#[test]
fn a_newcomer_is_a_lone_head_that_ignores_turns_sent_before_it_appeared() {
    let mut game = game(json!({}));
    let effects = step(&mut game, 1, &[join(4), turn(4, Direction::Left), turn(4, Direction::Up)]);
    let snake = game.snake(Seat(4)).unwrap();
    assert_eq!((snake.length(), snake.queue(), snake.name().as_str()), (1, &[][..], "bot-4"));
    let (cell, heading) = (snake.body().unwrap().head(), snake.heading());
    assert_eq!(effects, [Effect { kind: EffectKind::Spawned, seat: Seat(4), cell, heading }]);
}

#[test]
fn a_newcomer_takes_an_empty_cell_and_faces_open_space() {
    let mut seen = BTreeSet::new();
    for seed in 0..40 {
        let mut game = crowd(6, json!([[1, 2]]), seed);
        step(&mut game, 1, &[join(6)]);
        let heading = game.snake(Seat(6)).unwrap().heading();
        seen.insert((head(&game, 6).unwrap(), heading.offset()));
    }
    assert_eq!(Vec::from_iter(seen), [((0, 2), (1, 0)), ((2, 2), (-1, 0))]);
}

#[test]
fn newcomers_take_the_last_cell_then_an_apple_and_then_wait_in_seat_order() {
    let mut game = crowd(7, json!([[1, 2]]), 1);
    step(&mut game, 1, &[join(20), join(9), join(8), join(21)]);
    let heads = |game: &Snake| [8, 9, 20, 21].map(|seat| head(game, seat));
    assert_eq!(heads(&game), [Some((2, 2)), Some((1, 2)), None, None]);
    assert_eq!((game.field().apples(), game.snake(Seat(9)).unwrap().length()), (&[][..], 1));

    step(&mut game, 2, &[turn(8, Direction::Down), turn(9, Direction::Down), leave(6)]);
    assert_eq!(heads(&game), [Some((2, 2)), Some((1, 2)), Some((0, 2)), None]);
}

#[test]
fn a_cell_that_a_tail_is_leaving_still_blocks() {
    let ring = json!({"heading": "Up", "body": [[0, 1], [1, 1], [1, 0], [0, 0]]});
    let mut game = game(json!({"snakes": [ring]}));
    step(&mut game, 1, &[]);
    assert_eq!(readable(&game)["snakes"][0]["body"], json!([[0, 1], [1, 1], [1, 0]]));
}

#[test]
fn of_four_that_want_a_cell_only_one_of_the_longest_moves() {
    let snakes = json!([
        {"heading": "Right", "body": [[4, 5]]},
        {"heading": "Down", "body": [[5, 4], [5, 3]]},
        {"heading": "Left", "body": [[6, 5], [7, 5]]},
        {"heading": "Up", "body": [[5, 6]]},
    ]);
    for (tick, lengths, blocked) in
        [(2, [1, 3, 1, 1], [true, false, true, true]), (3, [1, 1, 3, 1], [true, true, false, true])]
    {
        let mut game = game(json!({"apples": [[5, 5]], "snakes": snakes}));
        step(&mut game, tick, &[]);
        assert_eq!(Vec::from_iter(game.snakes().iter().map(Serpent::length)), lengths);
        assert_eq!(Vec::from_iter(game.snakes().iter().map(Serpent::is_blocked)), blocked);
        assert_eq!(game.leader().unwrap().length(), 3);
    }
}

#[test]
fn eating_and_bumping_are_each_reported_once() {
    let mut game = game(json!({"apples": [[9, 0]], "snakes": [{"body": [[8, 0], [7, 0]]}]}));
    let (seat, cell, heading) = (Seat(0), Cell { x: 9, y: 0 }, Direction::Right);
    assert_eq!(step(&mut game, 1, &[]), [Effect { kind: EffectKind::Ate, seat, cell, heading }]);
    assert_eq!(step(&mut game, 2, &[]), [Effect { kind: EffectKind::Bumped, seat, cell, heading }]);
    assert_eq!(step(&mut game, 3, &[]), []);
    assert!(game.snakes()[0].is_blocked());
    step(&mut game, 4, &[turn(0, Direction::Down)]);
    assert!(!game.snakes()[0].is_blocked());
}

#[test]
fn the_snake_of_a_player_who_is_away_is_marked_and_moves_on() {
    let mut game = game(json!({"snakes": [{"body": [[0, 0]]}]}));
    step(&mut game, 1, &[Event::Away { seat: Seat(0) }]);
    assert_eq!((game.snakes()[0].is_away(), head(&game, 0)), (true, Some((1, 0))));
    step(&mut game, 2, &[Event::Back { seat: Seat(0) }]);
    assert!(!game.snakes()[0].is_away());
}

#[test]
fn events_that_do_not_match_the_snakes_do_no_harm() {
    let mut game = game(json!({"snakes": [{"body": [[2, 0], [1, 0], [0, 0]]}]}));
    let strangers = [leave(5), turn(6, Direction::Up), Event::Away { seat: Seat(7) }, join(32)];
    step(&mut game, 1, &strangers);
    assert_eq!((game.snakes().len(), head(&game, 0)), (1, Some((3, 0))));

    step(&mut game, 2, &[join(0)]);
    let [snake] = game.snakes() else { panic!("a seat has one snake") };
    assert_eq!((snake.name().as_str(), snake.length()), ("bot-0", 1));
    crate::invariants::assert_sound(&game);
}
