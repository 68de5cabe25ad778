//! Commands and snapshots that no honest client would send.

use serde_json::{Value, json};
use tickwire_games::legion::{Command, Kind, Legion, MAX_COMMANDS_PER_TICK, Point, Side};
use tickwire_sim::{Game, IdSet, Rng};

use crate::support::{Match, attack, join, leave, send, then_walk, walk};

#[test]
fn nobody_can_order_the_units_of_another() {
    let mut play = Match::arena();
    let (own, other) =
        (play.deploy(0, Kind::Rider, (9, 5), (2, 2)), play.deploy(1, Kind::Rider, (90, 5), (2, 2)));
    let to = Point::of_cell(50, 5);
    play.step(&[send(0, walk(&other, to)), send(0, walk(&(0..1 << 20).collect(), to))]);
    assert!(play.living(&other).all(|unit| play.game.route(unit).is_empty()));
    play.step(&[send(1, Command::Halt { units: own.clone() })]);
    assert!(play.living(&own).all(|unit| play.game.route(unit).len() == 1));
}

#[test]
fn commands_beyond_the_limit_of_a_tick_are_ignored() {
    let mut play = Match::arena();
    let unit = play.deploy(0, Kind::Rider, (9, 5), (1, 1));
    play.step(&Vec::from_iter((1..50).map(|x| send(0, walk(&unit, Point::of_cell(50 + x, 5))))));
    let goal = play.game.route(play.living(&unit).next().unwrap())[0].to;
    assert_eq!(goal.cell().x, 50 + i32::from(MAX_COMMANDS_PER_TICK));
}

#[test]
fn random_commands_joins_and_leaves_keep_the_state_sound() {
    let (mut play, mut rng, mut seated) = (Match::new(96, 600, 1), Rng::new(2), [false; 16]);
    for _ in 0..600 {
        let events = Vec::from_iter((0..8).map(|_| {
            let seat = rng.below(4).pow(2) as u8;
            if !seated[usize::from(seat)] || rng.chance(1, 300) {
                seated[usize::from(seat)] ^= true;
                return if seated[usize::from(seat)] { join(seat) } else { leave(seat) };
            }
            let units = play.game.id_set(|_| rng.chance(1, 12));
            let [x, y] = [(); 2].map(|()| match rng.below(12) {
                0 => i32::MIN,
                1 => i32::MAX,
                _ => rng.between(-500, 25_000),
            });
            let to = Point::new(x, y);
            send(
                seat,
                match rng.below(8) {
                    0 => Command::Halt { units: IdSet::from_iter(units.iter().chain([u32::MAX])) },
                    1 => walk(&units, to),
                    2 => attack(&units, to),
                    _ => then_walk(&units, to),
                },
            )
        }));
        play.step(&events);
    }
    assert!(play.game.units().iter().any(|unit| play.game.route(unit).len() > 1));
}

/// A small match in which an order is under way.
fn under_way() -> Match {
    let mut play = Match::new(96, 200, 1);
    play.step(&[join(0)]);
    let (army, to) = (play.game.id_set(|it| it.side == Side(0)), play.towns_of(Side::NEUTRAL)[0]);
    play.step(&[send(0, attack(&army, to))]);
    play
}

#[test]
fn forged_states_are_refused() {
    let play = under_way();
    let forgeries = [
        ("/units/0/at", json!([-1, 0])),
        ("/units/0/side", json!(17)),
        ("/units/0/side", json!(5)),
        ("/units/0/health", json!(0)),
        ("/units/0/order", json!(9)),
        ("/units/0/id", json!(150)),
        ("/next_id", json!(u32::MAX)),
        ("/towns", json!([])),
        ("/towns/0/capture", json!([200, 0])),
        ("/orders/tables/0/0/legs", json!([])),
        ("/orders/tables/0/0/pace", json!(i32::MAX)),
        ("/routes/goals", json!([[i32::MAX, 0]])),
        ("/routes/goals", json!(vec![play.game.towns()[0].at; 500])),
    ];
    for (path, value) in forgeries {
        let mut state = json!(play.game);
        *state.pointer_mut(path).unwrap() = value;
        let forged: Legion = serde_json::from_value(state).unwrap();
        assert!(forged.validate(&play.world).is_err(), "{path}");
    }
}

/// The JSON pointer of every number in a value.
fn numbers(value: &Value, path: &str) -> Vec<String> {
    let inside = |key: &dyn std::fmt::Display, value| numbers(value, &format!("{path}/{key}"));
    match value {
        Value::Number(_) => vec![path.to_owned()],
        // The ends of a list stand for the rest of it.
        Value::Array(items) if !items.is_empty() => {
            [0, items.len() - 1].iter().flat_map(|index| inside(index, &items[*index])).collect()
        }
        Value::Object(fields) => fields.iter().flat_map(|(key, it)| inside(key, it)).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn a_forged_state_that_is_accepted_runs_on() {
    let mut play = under_way();
    let (state, mut accepted) = (json!(play.game), 0);
    let extremes = [
        json!(0),
        json!(127),
        json!(-128),
        json!(255),
        json!(i32::MAX),
        json!(u32::MAX),
        json!(u64::MAX),
    ];
    for (path, value) in
        numbers(&state, "").iter().flat_map(|it| extremes.iter().map(move |value| (it, value)))
    {
        let mut state = state.clone();
        *state.pointer_mut(path).unwrap() = value.clone();
        let forged = serde_json::from_value::<Legion>(state).ok();
        if let Some(forged) = forged.filter(|it| it.validate(&play.world).is_ok()) {
            (play.game, accepted) = (forged, accepted + 1);
            play.wait(8);
            let (all, to) = (play.game.id_set(|_| true), play.game.towns()[3].at);
            play.step(&[send(0, then_walk(&all, to)), join(1), leave(0)]);
        }
    }
    assert!(accepted > 30, "{accepted}");
}
