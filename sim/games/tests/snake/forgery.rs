//! States that no match could reach.

use serde_json::json;
use tickwire_games::snake::{Snake, SnakeBot};
use tickwire_sim::{Rng, Roster, Seat, Think};

use crate::invariants::assert_sound;
use crate::snapshots::{half_covered, sample, sample_with};
use crate::support::{game, join, random_events, save, simulation, step};

#[test]
fn an_impossible_state_is_refused_with_its_fault() {
    let too_many_apples = Vec::from_iter((0..33).map(|index| [index % 10, index / 10]));
    for (path, value, fault) in [
        ("/width", json!(0), "width must be from 3 to 255, not 0"),
        ("/apples", json!(too_many_apples), "there are more than 32 apples"),
        ("/apples/0", json!([10, 0]), "cell [10,0] is outside the field"),
        ("/apples/0", json!([5, 6]), "cell [5,6] is taken twice"),
        ("/apples/0", json!([7, 8]), "cell [7,8] is taken twice"),
        ("/snakes/1/seat", json!(0), "the snakes' seats do not rise"),
        ("/snakes/1/seat", json!(32), "there is no seat 32"),
        ("/snakes/1/colour", json!(5), "colour 5 is not free"),
        ("/snakes/1/colour", json!(32), "colour 32 is not free"),
        ("/snakes/1/name", json!("\u{1b}[2J"), "a name cannot hold control characters"),
        ("/snakes/0/queue", json!(["Up", "Left", "Up", "Left"]), "a queue holds at most 3 turns"),
        ("/snakes/1/body", json!([[0, 0], [2, 0]]), "a snake's body has a gap"),
        ("/snakes/1/body", json!([[0, 0], [255, 0]]), "cell [255,0] is outside the field"),
        ("/snakes/1/body", json!([[0, 0], [1, 0], [0, 0]]), "cell [0,0] is taken twice"),
        ("/snakes/1/body", json!([[6, 8]]), "cell [6,8] is taken twice"),
    ] {
        let refusal = serde_json::from_value::<Snake>(sample_with(path, value)).unwrap_err();
        assert_eq!(refusal.to_string(), fault);
    }
}

#[test]
fn a_mutated_snapshot_is_refused_or_plays_on() {
    let mut rng = Rng::new(5);
    let originals = [game(sample()), half_covered(4, &mut rng)].map(|game| save(&game));
    let (mut refused, mut accepted) = (0, 0);
    for original in originals.iter().cycle().take(10_000) {
        // The mutations go inside the MessagePack wrapper, whose reader would catch most of them.
        let mut bytes = rmp_serde::from_slice::<&[u8]>(original.as_bytes()).unwrap().to_vec();
        let (place, byte) = (rng.below(bytes.len() as u32) as usize, rng.below(256) as u8);
        match rng.below(6) {
            0 => bytes.truncate(place),
            1 => bytes.insert(place, byte),
            2 => drop(bytes.splice(place..=place, [0xff, 0xff, 0xff, 0xff, 0x0f])),
            3 => bytes[place] = byte,
            _ => bytes[place] ^= 1 << (byte % 8),
        }
        let forged = rmp_serde::to_vec(serde_bytes::Bytes::new(&bytes)).unwrap();
        let Ok(mut game) = rmp_serde::from_slice::<Snake>(&forged) else {
            refused += 1;
            continue;
        };
        accepted += 1;
        assert_eq!(save(&game).as_bytes(), forged);
        let mut seen = simulation((3, 3), 0);
        seen.restore(0, &save(&game), Roster::default()).unwrap();
        Think::run(&mut SnakeBot::default(), &seen, Seat(0), &mut rng);
        for tick in 1..=4 {
            let mut events = random_events(&game, tick, &mut rng);
            events.push(join(byte % 32));
            step(&mut game, tick, &events);
        }
        assert_sound(&game);
    }
    assert!(refused > 1_000 && accepted > 1_000, "{refused} refused, {accepted} accepted");
}

#[test]
fn an_oversized_snapshot_is_refused_unread() {
    let forged = rmp_serde::to_vec(serde_bytes::Bytes::new(&vec![3; 1 << 20])).unwrap();
    let refusal = rmp_serde::from_slice::<Snake>(&forged).unwrap_err();
    assert_eq!(refusal.to_string(), "it is larger than any state of Snake");
}
