//! The worked cases of `cases.json`, which show a tick's events, turns and moves.

use serde::Deserialize;
use serde_json::{Value, json};
use tickwire_games::snake::Command;
use tickwire_sim::{Event, Tick};

use crate::support::{game, leave, readable, step, turn};

#[derive(Deserialize)]
struct Case {
    case: String,
    start: Value,
    then: Vec<Outcome>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Outcome {
    tick: Tick,
    events: Vec<Value>,
    snakes: Vec<Value>,
}

fn event(written: &Value) -> Event<Command> {
    let seat = u8::deserialize(&written["seat"]).unwrap();
    if written.get("leave").is_some() {
        return leave(seat);
    }
    let Command::Turn(direction) = Command::deserialize(&written["do"]).unwrap();
    turn(seat, direction)
}

#[test]
fn every_worked_case_holds() {
    let cases: Vec<Case> = serde_json::from_str(include_str!("cases.json")).unwrap();
    assert_eq!(cases.len(), 17);
    for Case { case, start, then } in cases {
        let mut state = start;
        for Outcome { tick, events, snakes } in then {
            let mut game = game(state.clone());
            step(&mut game, tick, &events.iter().map(event).collect::<Vec<_>>());

            // The cases leave new apples out, so those are taken away before the next tick.
            let old_apples = state["apples"].as_array().unwrap().clone();
            state = readable(&game);
            state["apples"].as_array_mut().unwrap().retain(|apple| old_apples.contains(apple));

            let shown = state["snakes"].as_array().unwrap().iter().map(|snake| {
                let [seat, heading, queue, body] =
                    ["seat", "heading", "queue", "body"].map(|key| &snake[key]);
                json!({"seat": seat, "heading": heading, "queue": queue, "body": body})
            });
            assert_eq!(shown.collect::<Vec<_>>(), snakes, "{case}, tick {tick}");
        }
    }
}
