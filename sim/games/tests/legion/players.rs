//! Players who come and go.

use serde_json::json;
use tickwire_games::legion::{CELL, Effect, Kind, Point, RAISE_TICKS, Side};
use tickwire_sim::Seat;

use crate::support::{Match, cell_of, join, leave};

fn assert_settled(play: &Match, seat: u8) {
    assert_eq!(play.towns_of(Side(seat)).len(), 1);
    assert!(play.army(Side(seat)).count() >= play.world.units_per_town() as usize);
    assert!(play.game.units().len() <= play.world.max_units() as usize);
}

#[test]
fn sixteen_newcomers_each_get_a_neutral_town_and_an_army_at_once() {
    let mut play = Match::new(192, 2_000, 3);
    let effects = play.step(&Vec::from_iter((0..16).map(join)));
    for seat in 0..16 {
        assert_settled(&play, seat);
        let at = play.towns_of(Side(seat))[0];
        assert!(effects.contains(&Effect::Settled { seat: Seat(seat), at }));
        assert!(Kind::ALL.iter().all(|&kind| play.army(Side(seat)).any(|it| it.kind == kind)));
    }
}

#[test]
fn in_a_full_world_a_newcomer_takes_from_the_largest() {
    let mut play = Match::arena();
    play.wait(13 * RAISE_TICKS);
    assert_eq!(play.game.units().len(), 600);
    let smaller = play.army(Side(1)).count();
    for seat in 2..16 {
        play.step(&[join(seat)]);
        assert_settled(&play, seat);
    }
    assert_eq!(play.towns_of(Side(0)).len(), 5);
    assert!(play.army(Side(1)).count() >= smaller);
}

#[test]
fn in_a_full_world_neutral_units_make_room_before_any_others() {
    let mut play = Match::new(256, 400, 1);
    play.step(&[join(0)]);
    let (room, home) = (400 - play.game.units().len(), play.towns_of(Side(0))[0]);
    let army =
        Vec::from_iter((0..room).flat_map(|_| {
            Vec::from_iter(play.deploy(0, Kind::Archer, cell_of(home), (1, 1)).iter())
        }));
    play.step(&[join(1)]);
    assert_settled(&play, 1);
    assert_eq!(play.living(&army.into_iter().collect()).count(), room);
}

#[test]
fn the_army_of_a_leaver_goes_home_and_defends_its_town() {
    let mut play = Match::arena();
    let home = play.towns_of(Side(1))[0];
    // Seat 2 settles far away, so nobody is near to disturb it.
    play.step(&[leave(0), join(2)]);
    play.edit(|state| state["units"] = json!([]));
    let (x, y) = cell_of(home);
    let army = play.deploy(1, Kind::Rider, (if x < 80 { x + 30 } else { x - 30 }, y), (4, 4));
    play.step(&[leave(1)]);
    play.wait(250);
    assert!(play.towns_of(Side::NEUTRAL).contains(&home));
    let is_home = |at: Point| at.is_within(home, 7 * CELL);
    assert_eq!(
        play.living(&army).filter(|it| it.side == Side::NEUTRAL && is_home(it.at)).count(),
        16
    );

    let raider = play.deploy(2, Kind::Archer, (x + 4, y + 4), (1, 1));
    play.wait(60);
    assert_eq!(play.living(&raider).count(), 0);
}

#[test]
fn neutral_strays_return_to_their_town() {
    let mut play = Match::arena();
    play.step(&[leave(0), leave(1)]);
    let stray = play.deploy(Side::NEUTRAL.0, Kind::Rider, (0, 20), (1, 1));
    play.wait(500);
    let at = play.living(&stray).next().unwrap().at;
    assert!(play.game.towns().iter().any(|town| town.at.is_within(at, 7 * CELL)));
}

#[test]
fn a_player_who_loses_everything_starts_again() {
    let mut play = Match::new(192, 400, 1);
    play.step(&[join(0)]);
    play.edit(|state| {
        state["units"].as_array_mut().unwrap().retain(|unit| unit["side"] != 0);
        state["towns"].as_array_mut().unwrap().iter_mut().for_each(|it| it["side"] = json!(16));
    });
    play.wait(60);
    assert_eq!(play.towns_of(Side(0)), []);
    play.wait(60);
    assert_settled(&play, 0);
}

#[test]
fn ids_start_again_before_they_run_out() {
    let mut play = Match::new(128, 400, 1);
    play.edit(|state| state["next_id"] = json!(u32::MAX - (1 << 22) + 1));
    play.step(&[join(0)]);
    assert_settled(&play, 0);
    assert!(play.game.units().iter().all(|unit| unit.id < 400));
}
