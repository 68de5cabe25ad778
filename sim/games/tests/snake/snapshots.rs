//! Saving and loading: complete, small, and the same for good.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use tickwire_games::snake::{Cell, Command, Direction, Serpent, Snake};
use tickwire_sim::{Event, Rng};

use crate::invariants::assert_sound;
use crate::support::{
    BotMatch, SIZES, completed, game, load, random_events, readable, save, simulation, step, turn,
};

pub fn sample() -> Value {
    completed(json!({"apples": [[3, 4], [5, 6]], "snakes": [
        {"colour": 5, "heading": "Up", "queue": ["Left"], "body": [[7, 7], [7, 8], [6, 8]]},
        {"seat": 2, "name": "bo", "away": true, "body": []},
    ]}))
}

pub fn sample_with(path: &str, value: Value) -> Value {
    let mut state = sample();
    *state.pointer_mut(path).unwrap() = value;
    state
}

/// A 60x40 field on which 32 snakes that wind at random cover 1,200 cells, among 32 apples.
pub fn half_covered(name_letters: usize, rng: &mut Rng) -> Snake {
    let mut taken = BTreeSet::new();
    let random_cell = |rng: &mut Rng| Cell { x: rng.below(60) as u8, y: rng.below(40) as u8 };
    let mut snakes = Vec::new();
    while snakes.len() < 32 {
        let length = 37 + snakes.len() % 2;
        let mut body = Vec::new();
        let mut choices = vec![random_cell(rng)];
        while body.len() < length {
            choices.retain(|cell| cell.x < 60 && cell.y < 40);
            choices.retain(|cell| !taken.contains(cell) && !body.contains(cell));
            let Some(&cell) = rng.pick(&choices) else { break };
            body.push(cell);
            choices = Direction::ALL.map(|direction| cell.next(direction)).to_vec();
        }
        if body.len() == length {
            let letters = Vec::from_iter(('a'..='z').chain('A'..='Z'));
            let name = String::from_iter((0..name_letters).map(|_| rng.pick(&letters).unwrap()));
            let heading = body[1].direction_to(body[0]);
            let queue = Vec::from_iter((0..rng.below(2)).map(|_| rng.pick(&Direction::ALL)));
            snakes.push(json!({"name": name, "heading": heading, "queue": queue, "body": body}));
            taken.extend(body);
        }
    }
    assert_eq!(taken.len(), 1_200);
    let cells = std::iter::repeat_with(|| random_cell(rng));
    let apples = Vec::from_iter(cells.filter(|&cell| taken.insert(cell)).take(32));
    game(json!({"width": 60, "height": 40, "apples": apples, "snakes": snakes, "rng": rng}))
}

#[test]
fn the_readable_form_shows_every_field() {
    let text = serde_json::to_string(&game(sample())).unwrap();
    let expected = concat!(
        r#"{"width":10,"height":10,"apples":[[3,4],[5,6]],"snakes":["#,
        r#"{"seat":0,"name":"ada","colour":5,"away":false,"blocked":false,"heading":"Up","#,
        r#""queue":["Left"],"body":[[7,7],[7,8],[6,8]]},"#,
        r#"{"seat":2,"name":"bo","colour":1,"away":true,"blocked":false,"heading":"Right","#,
        r#""queue":[],"body":[]}],"rng":{"state":17525453895893820867,"increment":109}}"#,
    );
    assert_eq!(text, expected);
}

#[test]
fn the_binary_form_is_pinned() {
    let (wrapper, size) = ([0xc4, 42], [10, 10]);
    let rng = [195, 203, 242, 193, 238, 238, 186, 155, 243, 1, 109];
    let apples = [2, 3, 4, 5, 6];
    // Seat, colour, name, heading and flags, queue, length and tail.
    let ada = [0, 5, 3, b'a', b'd', b'a', 0, 0b1001, 3, 6, 8];
    let bo = [2, 1, 2, b'b', b'o', 0b111, 0, 0, 0, 0];
    let right_then_up = [1, 0b0011];
    let parts: [&[u8]; 8] = [&wrapper, &size, &rng, &apples, &[2], &ada, &bo, &right_then_up];
    assert_eq!(save(&game(sample())).as_bytes(), parts.concat());
}

/// Steers for the nearest apple. The bot would do, but it is free to change.
fn greedy_turn(game: &Snake, snake: &Serpent) -> Option<Event<Command>> {
    let (field, head) = (game.field(), snake.body()?.head());
    let distance = |cell: Cell| field.apples().iter().map(|&apple| cell.distance(apple)).min();
    let open = Direction::ALL.into_iter().filter(|&way| field.is_open(head.next(way)));
    Some(turn(snake.seat().0, open.min_by_key(|&way| distance(head.next(way)))?))
}

#[test]
fn a_seeded_match_ends_as_it_always_has() {
    let mut outcomes = Vec::new();
    for size in [(3, 3), (20, 15), (255, 255)] {
        let (mut game, mut rng) = (simulation(size, 7).game().clone(), Rng::new(8));
        for tick in 1..=1_050 {
            let mut events = random_events(&game, tick, &mut rng);
            events.retain(|event| !matches!(event, Event::Do { seat, .. } if seat.0 < 24));
            events.extend(game.snakes().iter().filter_map(|snake| greedy_turn(&game, snake)));
            step(&mut game, tick, &events);
        }
        let leader = game.leader().unwrap();
        let (players, apples) = (game.snakes().len(), game.field().apples().len());
        let (name, length, hash) = (leader.name(), leader.length(), save(&game).hash());
        outcomes.push(format!("{players} play, {apples} apples, {name} leads at {length}: {hash}"));
    }
    assert_eq!(
        outcomes,
        [
            "32 play, 0 apples, bot-0 leads at 1: 747c0b0e78c7c4a8e2dbfd9e3d23c06f",
            "32 play, 32 apples, bot-8 leads at 26: 62bd2c25ab1b248addd10e5e95b03210",
            "32 play, 32 apples, bot-15 leads at 11: ec0252c27089f033db6bb09bf2208743"
        ]
    );
}

#[test]
fn restoring_at_any_tick_gives_the_same_future() {
    for size in SIZES.into_iter().chain([(12, 12)]) {
        let (mut unbroken, mut rng) = (simulation(size, 3).game().clone(), Rng::new(4));
        let mut restored: Vec<Snake> = Vec::new();
        for tick in 1..=450 {
            // Each copy is followed for 40 ticks, which keeps the test's cost linear.
            restored.insert(0, load(&save(&unbroken)).unwrap());
            restored.truncate(40);
            let events = random_events(&unbroken, tick, &mut rng);
            let expected = (step(&mut unbroken, tick, &events), save(&unbroken));
            for copy in &mut restored {
                assert_eq!((step(copy, tick, &events), save(copy)), expected, "tick {tick}");
            }
        }
    }
}

#[test]
fn both_forms_hold_the_whole_state() {
    let mut bots = BotMatch::new((30, 20), 4);
    for _ in 0..1_500 {
        bots.advance(|_| 0);
        let original = bots.simulation.game();
        assert_eq!(readable(&load(&save(original)).unwrap()), readable(original));
        assert_eq!(save(&game(readable(original))), save(original));
    }
}

#[test]
fn a_change_to_any_field_changes_the_hash() {
    let changes = [
        ("/width", json!(11)),
        ("/height", json!(11)),
        ("/rng", json!(Rng::new(2))),
        ("/apples", json!([[3, 4]])),
        ("/apples", json!([[5, 6], [3, 4]])),
        ("/apples/0/0", json!(2)),
        ("/apples/0/1", json!(2)),
        ("/snakes", json!([])),
        ("/snakes/0/seat", json!(1)),
        ("/snakes/0/name", json!("adb")),
        ("/snakes/0/colour", json!(6)),
        ("/snakes/0/away", json!(true)),
        ("/snakes/0/blocked", json!(true)),
        ("/snakes/0/heading", json!("Right")),
        ("/snakes/0/queue", json!([])),
        ("/snakes/0/queue", json!(["Right"])),
        ("/snakes/0/queue", json!(["Left", "Up"])),
        ("/snakes/0/queue", json!(["Left", "Up", "Left"])),
        ("/snakes/0/queue", json!(["Left", "Up", "Right"])),
        ("/snakes/0/body", json!([[7, 7], [7, 8]])),
        ("/snakes/0/body", json!([[7, 8], [6, 8]])),
        ("/snakes/0/body/0", json!([8, 8])),
        ("/snakes/0/body/1", json!([6, 7])),
        ("/snakes/0/body/2", json!([8, 8])),
        ("/snakes/1/body", json!([[0, 0]])),
    ];
    let shown = readable(&game(sample()));
    for (prefix, object) in [("", &shown), ("/snakes/0", &shown["snakes"][0])] {
        for path in object.as_object().unwrap().keys().map(|key| format!("{prefix}/{key}")) {
            assert!(changes.iter().any(|(changed, _)| *changed == path), "{path} is not tried");
        }
    }
    let mut hashes = BTreeSet::from([save(&game(sample())).hash().to_string()]);
    for (path, value) in changes {
        let hash = save(&game(sample_with(path, value))).hash();
        assert!(hashes.insert(hash.to_string()), "{path}");
    }
}

#[test]
fn a_half_covered_field_fits_in_a_packet() {
    for (name_letters, limit_bytes) in [(16, 1_200), (8, 1_100)] {
        let sizes = (0..10).map(|seed| {
            save(&half_covered(name_letters, &mut Rng::new(seed))).compress().as_bytes().len()
        });
        let largest = sizes.max().unwrap();
        println!("names of {name_letters} letters: {largest} bytes");
        assert!(largest < limit_bytes, "{largest} bytes with names of {name_letters} letters");
    }
}

#[test]
fn one_snake_can_fill_the_largest_field() {
    let row = |y: u8| (0..255).map(move |x| [if y.is_multiple_of(2) { x } else { 254 - x }, y]);
    let body = Vec::from_iter((0..255).flat_map(row).skip(1));
    let snake = json!({"heading": "Left", "body": body});
    let mut game =
        game(json!({"width": 255, "height": 255, "apples": [[0, 0]], "snakes": [snake]}));
    step(&mut game, 1, &[]);
    assert_eq!((game.snakes()[0].length(), game.field().apples().len()), (255 * 255, 0));

    // The largest state that there can be has every other seat waiting, under the longest name.
    let mut state = readable(&game);
    let waiting = (1..32).map(|_| json!({"name": "🐍".repeat(16), "body": []}));
    state["snakes"].as_array_mut().unwrap().extend(waiting);
    let mut loaded = load(&save(&crate::support::game(state))).unwrap();
    step(&mut loaded, 2, &[]);
    assert_eq!(loaded.snakes()[0].length(), 255 * 255 - 1);
    assert_eq!(Vec::from_iter(loaded.snakes()[1].cells()), [Cell { x: 254, y: 254 }]);
    assert_eq!(assert_sound(&loaded), 0);
}
