//! Driving, with and without a load.

use tickwire_games::sandbox::{Bearing, Command, Item, Throttle};
use tickwire_games::ships::Turn;
use tickwire_sim::Event;
use tickwire_sim::geometry::Vec2;

use crate::support::{ADA, Match, dm, speed};

fn degrees(play: &Match) -> f32 {
    play.vehicle().angle().radians().to_f32().to_degrees()
}

/// Two beams and a crate on one side.
fn lopsided() -> Match {
    let mut play = Match::alone();
    let arm = play.weld(play.own(), dm(0, 10), Item::Beam, 0);
    let arm = play.weld(arm, dm(-18, 0), Item::Beam, 0);
    play.weld(arm, dm(-18, 0), Item::Crate, 0);
    play
}

#[test]
fn a_vehicle_reaches_thirteen_metres_a_second_brakes_and_sleeps() {
    let mut play = Match::alone();
    play.send(Command::Drive(Throttle::Forward));
    play.wait(75);
    assert!((12.5..13.2).contains(&speed(play.vehicle())), "{}", speed(play.vehicle()));
    let from = play.vehicle().position();
    play.send(Command::Drive(Throttle::Stop));
    play.wait(90);
    assert!((2.0..3.0).contains(&from.distance(play.vehicle().position()).to_f32()));
    assert!(play.vehicle().is_asleep());
    play.send(Command::Drive(Throttle::Reverse));
    play.wait(60);
    assert!((-9.2..-8.5).contains(&play.vehicle().velocity().x.to_f32()));
}

#[test]
fn a_lopsided_rig_is_a_little_slower_and_drives_straight() {
    let mut play = lopsided();
    play.send(Command::Turn(Turn::None));
    play.send(Command::Drive(Throttle::Forward));
    play.wait(75);
    assert!((11.0..12.2).contains(&speed(play.vehicle())), "{}", speed(play.vehicle()));
    assert!(degrees(&play).abs() < 1.0 && (play.vehicle().position().y - 24).abs().to_f32() < 0.5);
}

#[test]
fn any_rig_turns_to_a_heading_without_swinging_past() {
    for (mut play, ticks) in [(Match::alone(), 25), (lopsided(), 45)] {
        play.send(Command::Face(Bearing(270)));
        for _ in 0..ticks {
            play.wait(1);
            assert!(degrees(&play) > -93.0, "{}", degrees(&play));
        }
        assert!(degrees(&play) < -88.0, "{}", degrees(&play));
    }
}

#[test]
fn keys_turn_it_until_they_are_let_go() {
    for (turn, sign) in [(Turn::Right, 1.0), (Turn::Left, -1.0)] {
        let mut play = Match::alone();
        play.send(Command::Turn(turn));
        play.wait(15);
        play.send(Command::Turn(Turn::None));
        play.wait(15);
        assert!((80.0..115.0).contains(&(degrees(&play) * sign)), "{}", degrees(&play));
        assert!(play.vehicle().spin().abs().to_f32() < 0.1);
    }
}

#[test]
fn a_plough_pushes_what_the_vehicle_would_miss() {
    let mut play = Match::alone();
    play.weld(play.own(), dm(14, 0), Item::Beam, 1);
    let crates = [-1, 1].map(|side| {
        let at = play.vehicle().position() + dm(60, 17 * side);
        play.build(crate::support::ground(Item::Crate, at))
    });
    play.send(Command::Drive(Throttle::Forward));
    play.wait(45);
    for id in crates {
        assert!(play.body(id).position().x.to_f32() > 20.0);
    }
}

#[test]
fn a_vehicle_idles_while_its_player_is_away() {
    let mut play = Match::alone();
    play.send(Command::Drive(Throttle::Forward));
    play.send(Command::Laser(Some(Bearing(0))));
    play.step(&[Event::Away { seat: ADA }]);
    play.wait(60);
    assert_eq!(play.vehicle().velocity(), Vec2::ZERO);
    assert!(!play.game.drivers()[0].is_firing());
    play.step(&[Event::Back { seat: ADA }]);
    assert!(speed(play.vehicle()) > 0.5 && play.game.drivers()[0].is_firing());
}
