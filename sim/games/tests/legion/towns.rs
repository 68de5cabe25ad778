//! Taking towns, raising units, and the ranking.

use serde_json::json;
use tickwire_games::legion::{Effect, Kind, RAISE_TICKS, Side, Town};
use tickwire_sim::Seat;

use crate::support::{Match, cell_of, join};

/// A match of two with no units, and the cell of a town that seat 0 holds.
fn before_a_town() -> (Match, (i32, i32)) {
    let mut play = Match::arena();
    play.edit(|state| state["units"] = json!([]));
    let cell = cell_of(*play.towns_of(Side(0)).last().unwrap());
    (play, cell)
}

#[test]
fn a_room_starts_with_half_of_its_units_around_neutral_towns() {
    let mut play = Match::new(128, 2_001, 1);
    assert_eq!(play.army(Side::NEUTRAL).count(), 1_000);
    for town in play.game.towns() {
        assert_eq!(town.side, Side::NEUTRAL);
        assert!(play.game.units().iter().any(|unit| unit.at.is_within(town.at, Town::RADIUS)));
    }
    play.wait(2 * RAISE_TICKS);
    assert_eq!(play.game.units().len(), 1_000);
}

#[test]
fn a_town_changes_hands_when_one_side_stands_alone_in_it() {
    let (mut play, cell) = before_a_town();
    let at = *play.towns_of(Side(0)).last().unwrap();
    play.deploy(1, Kind::Spearman, cell, (1, 1));
    play.wait(u64::from(Town::CAPTURE_TICKS) - 1);
    assert!(play.towns_of(Side(0)).contains(&at));
    assert!(play.step(&[]).contains(&Effect::Captured { at, from: Side(0), by: Side(1) }));
    assert!(play.towns_of(Side(1)).contains(&at));
}

#[test]
fn a_town_is_not_taken_while_a_defender_stands_in_it() {
    let (mut play, (x, y)) = before_a_town();
    let at = *play.towns_of(Side(0)).last().unwrap();
    let defender = play.deploy(0, Kind::Spearman, (x, y), (1, 1));
    play.deploy(1, Kind::Spearman, (x + 1, y), (1, 1));
    play.wait(2 * u64::from(Town::CAPTURE_TICKS));
    assert_eq!(play.living(&defender).count(), 1);
    assert!(play.towns_of(Side(0)).contains(&at));
}

#[test]
fn towns_raise_units_for_their_holder_until_the_world_is_full() {
    let mut play = Match::arena();
    let (before, towns) = (play.army(Side(0)).count(), play.towns_of(Side(0)).len());
    play.wait(RAISE_TICKS);
    assert_eq!(play.army(Side(0)).count(), before + 3 * towns);
    play.wait(12 * RAISE_TICKS);
    assert_eq!(play.game.units().len(), 600);
    assert!(Kind::ALL.iter().all(|&kind| play.army(Side(0)).any(|unit| unit.kind == kind)));
}

#[test]
fn a_side_stops_at_what_its_towns_support() {
    let mut play = Match::new(256, 400, 1);
    play.step(&[join(0)]);
    play.wait(14 * RAISE_TICKS);
    assert_eq!(play.army(Side(0)).count(), 2 * play.world.units_per_town() as usize);
}

#[test]
fn the_ranking_is_by_towns_and_then_by_units() {
    let mut play = Match::arena();
    play.step(&[join(2)]);
    play.deploy(2, Kind::Archer, (5, 5), (5, 1));
    play.deploy(1, Kind::Archer, (90, 5), (2, 1));
    let ranking = play.game.ranking();
    let order = Vec::from_iter(ranking.iter().map(|it| (it.seat, it.towns)));
    assert_eq!(order, [(Seat(0), 18), (Seat(2), 1), (Seat(1), 1)]);
    assert!(ranking[0].units < ranking[2].units);
}
