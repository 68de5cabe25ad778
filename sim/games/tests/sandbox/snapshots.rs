//! Saving, loading and forging the state.

use serde_json::{Value, json};
use tickwire_check::Check;
use tickwire_games::sandbox::{Bearing, Command, Item, Sandbox, SandboxBot};
use tickwire_sim::Game;

use crate::bots::Room;
use crate::support::{Match, join};

#[test]
#[ignore = "it is slow, so `tools/test --full` runs it"]
fn sandbox_passes_the_check() {
    Check::<Sandbox>::new().bot::<SandboxBot>().assert();
}

#[test]
fn a_snapshot_of_a_busy_yard_goes_on_identically_for_a_thousand_ticks() {
    let mut room = Room::new(60, 6, 3);
    let mut copies: Vec<Match> = Vec::new();
    for tick in 0..1_600 {
        if (300..600).contains(&tick) && tick % 47 == 0 {
            let game = rmp_serde::from_slice(&rmp_serde::to_vec_named(&room.play.game).unwrap());
            copies.push(Match { game: game.unwrap(), ..room.play.clone() });
        }
        let events = room.step();
        copies.iter_mut().for_each(|copy| drop(copy.step(&events)));
    }
    let bytes = |play: &Match| rmp_serde::to_vec_named(&play.game).unwrap();
    assert!(copies.len() == 6 && copies.iter().all(|copy| bytes(copy) == bytes(&room.play)));
}

#[test]
fn a_forged_state_is_refused_with_its_fault() {
    let mut play = Match::alone();
    play.drop_item(Item::Crate, 8, 0);
    play.send(Command::Grapple(Bearing(0)));
    play.step(&[join(1)]);
    let sound = serde_json::to_value(&play.game).unwrap();
    // Two pillars come first, then a vehicle, the crate and the other vehicle.
    let tag = |body: usize| sound["world"]["bodies"][body]["item"]["tag"].as_u64().unwrap();
    let forgeries: [(&str, Value, &str); 10] = [
        ("/world/config/substeps", json!(8), "the world is not that of this yard"),
        ("/drivers/1/seat", json!(0), "the drivers' seats do not rise"),
        ("/drivers/1/seat", json!(16), "a driver is beyond the last seat"),
        ("/drivers/1/vehicle", sound["drivers"][0]["vehicle"].clone(), "a driver has no vehicle"),
        ("/drivers/0/owed_ticks", json!(255), "a driver has a timer that is too long"),
        ("/drivers/0/rope", Value::Null, "a rope has no driver"),
        ("/world/bodies/3/item/tag", json!(tag(3) + 1), "a body is no piece of the game"),
        ("/world/bodies/3/item/tag", json!(tag(3) + 200), "a body is no piece of the game"),
        ("/world/bodies/3/item/tag", json!(tag(3) | 0xff00), "a piece's owner has no seat"),
        ("/world/bodies/3/item/shape", json!({"Circle": "60"}), "a body is no piece of the game"),
    ];
    for (path, value, fault) in forgeries {
        let mut state = sound.clone();
        *state.pointer_mut(path).expect(path) = value;
        let forged: Sandbox = serde_json::from_value(state).expect(path);
        assert_eq!(forged.validate(&play.yard).expect_err(path).to_string(), fault);
    }
}
