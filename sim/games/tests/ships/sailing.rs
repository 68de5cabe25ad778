//! How ships handle.

use tickwire_games::pirates::Pirates;
use tickwire_games::ships::Class::{Fighter, Scout, Sloop};
use tickwire_games::ships::Command::{self, Aim, Thrust};
use tickwire_games::ships::Turn;
use tickwire_sim::Plain;
use tickwire_sim::geometry::{Angle, Fixed, Vec2};

use crate::support::{Match, duel, pirates};

/// A sloop in the lane along the top edge, where there is never land.
fn sloop() -> Match<Pirates> {
    let mut play = pirates(1);
    play.place(0, Sloop, Vec2::int(200, 100), Angle::ZERO);
    play
}

#[test]
fn a_sloop_turns_slowly_and_a_fighter_quickly() {
    let (mut sea, mut sky) = (sloop(), duel(&[(Fighter, 500, 500)]));
    sea.send(0, &[Aim(64)]);
    sky.send(0, &[Aim(64)]);
    sea.wait(9);
    sky.wait(9);
    assert_eq!(sky.ship(0).heading(), Angle::QUARTER);
    assert_eq!(sea.ship(0).heading(), Angle::ratio(50, 512));
    sea.wait(30);
    assert_eq!(sea.ship(0).heading(), Angle::QUARTER);
}

#[test]
fn a_ship_turns_the_short_way_round() {
    let mut play = duel(&[(Fighter, 500, 500)]);
    play.send(0, &[Command::aim(Angle::degrees(200))]);
    assert_eq!(play.ship(0).heading(), -Fighter.spec().turn);
}

#[test]
fn a_key_turns_gently_at_first_and_until_it_is_let_go() {
    for (turn, sign) in [(Turn::Left, -1), (Turn::Right, 1)] {
        let mut play = duel(&[(Fighter, 500, 500)]);
        play.send(0, &[Aim(100), Command::Turn(turn)]);
        assert_eq!(play.ship(0).heading() * 8, Fighter.spec().turn * sign);
        play.wait(7);
        let before = play.ship(0).heading();
        play.wait(3);
        play.send(0, &[Command::Turn(Turn::None)]);
        play.wait(5);
        assert_eq!(play.ship(0).heading() - before, Fighter.spec().turn * (3 * sign));
    }
}

#[test]
fn water_slows_a_sloop_but_a_fighter_coasts() {
    let (mut sea, mut sky) = (sloop(), duel(&[(Fighter, 200, 500)]));
    sea.send(0, &[Thrust(true)]);
    sky.send(0, &[Thrust(true)]);
    sea.wait(90);
    sky.wait(90);
    assert_eq!(sea.ship(0).velocity(), Vec2::int(6, 0));
    assert_eq!(sky.ship(0).velocity(), Vec2::int(11, 0));
    sea.send(0, &[Thrust(false)]);
    sky.send(0, &[Thrust(false)]);
    sea.wait(60);
    sky.wait(60);
    assert!(sea.ship(0).velocity().x < Fixed::ONE && sky.ship(0).velocity().x > Fixed::int(5));
    sea.wait(90);
    assert_eq!(sea.ship(0).velocity(), Vec2::ZERO);
}

#[test]
fn a_keel_stops_a_sideways_drift_and_space_does_not() {
    let (mut sea, mut sky) = (sloop(), duel(&[(Fighter, 500, 500)]));
    sea.set(0, "velocity", Vec2::int(0, 5));
    sky.set(0, "velocity", Vec2::int(0, 5));
    sea.wait(10);
    sky.wait(10);
    assert!(sea.ship(0).velocity().y < Fixed::ratio(1, 2));
    assert!(sky.ship(0).velocity().y > Fixed::int(4));
}

#[test]
fn the_edge_holds_a_ship_in_and_lets_it_slide() {
    let mut play = duel(&[(Scout, 3_900, 3_000)]);
    play.send(0, &[Thrust(true), Aim(32)]);
    play.wait(250);
    assert!(play.ship(0).position().is_within(Vec2::int(3_968, 3_968), Fixed::int(3)));
    assert_eq!(play.ship(0).hull(), 60);
}

#[test]
fn overlapping_ships_push_each_other_apart_unharmed() {
    let mut play = duel(&[(Fighter, 500, 500), (Fighter, 500, 500)]);
    play.wait(10);
    assert!(!play.ship(0).circle().overlaps(play.ship(1).circle()));
    assert_eq!(play.ship(0).velocity(), -play.ship(1).velocity());
    assert_eq!((play.ship(0).hull(), play.ship(1).hull()), (100, 100));
}

#[test]
fn aims_are_rounded_and_commands_are_small() {
    assert_eq!(Command::aim(Angle::ratio(-1, 1_000)), Aim(0));
    assert_eq!(Command::aim(Angle::degrees(-90)), Aim(192));
    let commands = [
        (Aim(255), r#"{"Aim":255}"#),
        (Command::Turn(Turn::None), r#"{"Turn":"None"}"#),
        (Thrust(true), r#"{"Thrust":true}"#),
        (Command::Fire(false), r#"{"Fire":false}"#),
        (Command::Choose(Scout), r#"{"Choose":"Scout"}"#),
    ];
    for (command, text) in commands {
        let plain = Plain::encode(&command).unwrap();
        assert_eq!(serde_json::to_string(&plain).unwrap(), text);
        assert!(plain.as_bytes().len() <= 16);
    }
}
