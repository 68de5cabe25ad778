//! Joining, dying, returning, dropping out and the ranking.

use tickwire_games::pirates::Pirates;
use tickwire_games::ships::Class::{Fighter, Lancer, Scout};
use tickwire_games::ships::Command::{Aim, Fire, Thrust};
use tickwire_games::ships::{Effect, SHIELD_TICKS, Ship, ShipGame, WRECK_TICKS};
use tickwire_games::space::{Settings, Space};
use tickwire_sim::geometry::{Angle, Fixed, Vec2};
use tickwire_sim::{Event, Game, Seat};

use crate::support::{Match, duel, join, leave, order, pirates, space, victims, volleys};

/// A Lancer in seat 0, whose next shot destroys the Scout in seat 1 at once.
fn last_stand() -> Match<Space> {
    let mut play = duel(&[(Lancer, 500, 500), (Scout, 560, 500)]);
    play.set(1, "hull", 10);
    play
}

fn nearest_rival<G: ShipGame>(play: &Match<G>, ship: &Ship) -> i32 {
    let rivals = play.battle().ships().iter().filter(|other| other.seat() != ship.seat());
    rivals.map(|other| other.position().distance(ship.position()).floor()).min().unwrap()
}

#[test]
fn every_seat_gets_a_ship_and_no_other_does() {
    let everyone = Vec::from_iter((0..=255).map(join));
    let (mut sea, mut sky) = (pirates(1), space(Settings::default().size, 1));
    assert_eq!((sea.step(&everyone).len(), sky.step(&everyone).len()), (64, 255));
    assert_eq!((Pirates::RATE, Space::RATE), (30, 30));
    assert!(sea.battle().ships().iter().all(|ship| nearest_rival(&sea, ship) > 200));
    assert!(sky.battle().ships().iter().all(|ship| nearest_rival(&sky, ship) > 150));
}

#[test]
fn the_size_of_space_is_a_setting_with_a_range() {
    for size in [1_000, 30_000] {
        assert_eq!(i64::from(space(size, 1).world.bounds().max().x.floor()), size);
    }
    for size in [i64::MIN, 0, 999, 30_001, (1 << 32) + 2_000] {
        let error = Space::new(&Settings { size }, 1).unwrap_err().to_string();
        assert_eq!(error, format!("size must be from 1000 to 30000, not {size}"));
    }
}

#[test]
fn a_ship_with_no_hull_is_destroyed_and_returns_after_a_wait() {
    let mut play = last_stand();
    let (seat, old_id, position) = (Seat(1), play.ship(1).id(), Vec2::int(560, 500));
    let end = Effect::Destroyed { seat, by: Seat(0), class: Scout, position, velocity: Vec2::ZERO };
    assert_eq!(play.click(0).last(), Some(&end));
    assert_eq!((play.ship(0).kills(), play.ship(1).deaths()), (1, 1));

    let mut effects = play.step(&[order(1, Thrust(true)), order(1, Fire(true))]);
    effects.extend(play.wait(WRECK_TICKS - 2));
    assert_eq!((effects, play.ship(1).is_alive()), (vec![], false));
    assert_eq!((play.ship(1).id(), play.ship(1).position()), (old_id, position));

    assert_eq!(play.wait(1), [Effect::Launched { seat, position: play.ship(1).position() }]);
    assert_eq!((play.ship(1).hull(), play.ship(1).deaths()), (60, 1));
    assert_ne!(play.ship(1).id(), old_id);
    assert!(play.ship(1).is_thrusting());
}

#[test]
fn a_wreck_stops_no_shot_and_dies_only_once() {
    let mut play = last_stand();
    play.place(2, Scout, Vec2::int(900, 500), Angle::ZERO);
    play.send(0, &[Fire(true)]);
    assert_eq!(victims(&play.wait(45)), [2]);
    assert_eq!(play.ship(1).deaths(), 1);
}

#[test]
fn two_ships_can_destroy_each_other() {
    let mut play = last_stand();
    play.set(0, "hull", 10);
    play.set(1, "heading", 1 << 15);
    play.step(&[order(0, Fire(true)), order(1, Fire(true))]);
    assert!(play.battle().ships().iter().all(|ship| (ship.kills(), ship.deaths()) == (1, 1)));
}

#[test]
fn launches_are_out_of_range_but_not_out_of_reach() {
    fn check<G: ShipGame>(mut play: Match<G>) {
        play.step(&Vec::from_iter((0..6).map(join)));
        for seat in (0..6).cycle().take(60) {
            play.step(&[leave(seat), join(seat)]);
            let distance = nearest_rival(&play, play.ship(seat));
            assert!((700..2_500).contains(&distance), "{distance}");
        }
    }
    check(pirates(1));
    check(space(30_000, 2));
}

#[test]
fn a_new_ship_is_shielded_until_it_fires_or_time_is_up() {
    let shielded = || {
        let mut play = duel(&[(Lancer, 500, 500)]);
        play.step(&[join(1)]);
        play.set(1, "position", Vec2::int(560, 500));
        play
    };
    let mut play = shielded();
    play.wait(SHIELD_TICKS - 2);
    assert!(matches!(play.clone().click(0)[1..], [Effect::Deflected { seat: Seat(1), .. }]));
    play.wait(1);
    assert_eq!(victims(&play.click(0)), [1]);

    let mut play = shielded();
    play.click(1);
    assert_eq!(victims(&play.click(0)), [1]);
}

#[test]
fn an_away_players_ship_stops_acting_until_they_are_back() {
    let mut play = duel(&[(Fighter, 500, 500)]);
    play.send(0, &[Thrust(true), Aim(128), Fire(true)]);
    let before = play.ship(0).clone();
    let mut effects = play.step(&[Event::Away { seat: Seat(0) }, order(0, Fire(true))]);
    effects.extend(play.wait(60));
    assert_eq!((volleys(&effects), play.ship(0).heading()), (0, before.heading()));
    assert!(play.ship(0).velocity().length() < before.velocity().length());

    assert_eq!(volleys(&play.step(&[Event::Back { seat: Seat(0) }])), 1);
    assert!(play.ship(0).is_thrusting() && play.ship(0).heading() != before.heading());
}

#[test]
fn dropping_out_is_no_escape() {
    let mut play = last_stand();
    play.step(&[Event::Away { seat: Seat(1) }, order(0, Fire(true))]);
    assert_eq!(play.ship(1).deaths(), 1);
}

#[test]
fn the_next_player_in_a_seat_inherits_nothing() {
    let mut play = last_stand();
    play.send(0, &[Fire(true), Thrust(true)]);
    play.wait(31);
    let old = play.ship(0).clone();
    assert_eq!((old.kills(), play.battle().shots().len()), (1, 1));
    play.step(&[leave(0), join(0)]);
    let new = play.ship(0);
    assert_eq!((new.kills(), new.class(), new.velocity().length()), (0, Fighter, Fixed::ZERO));
    assert!(new.id() != old.id() && !new.intent().fire && play.battle().shots().is_empty());
}

#[test]
fn events_need_not_match_the_ships() {
    let mut play = duel(&[(Fighter, 500, 500)]);
    let seat = Seat(7);
    play.step(&[leave(7), order(7, Fire(true)), Event::Away { seat }, Event::Back { seat }]);
    play.step(&[join(0), join(0)]);
    assert_eq!(Vec::from_iter(play.battle().ships().iter().map(Ship::seat)), [Seat(0)]);
}

#[test]
fn the_ranking_goes_by_kills_then_deaths_then_seat() {
    let mut play = space(4_000, 1);
    play.step(&Vec::from_iter((0..5).map(join)));
    for (seat, (kills, deaths)) in (0..).zip([(0, 0), (2, 5), (2, 1), (3, 9), (2, 1)]) {
        play.set(seat, "kills", kills);
        play.set(seat, "deaths", deaths);
    }
    let seats = Vec::from_iter(play.battle().ranking().iter().map(|ship| ship.seat().0));
    assert_eq!(seats, [3, 2, 4, 1, 0]);
}
