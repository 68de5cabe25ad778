//! The four ships of Space, and changing between them.

use std::collections::BTreeSet;

use tickwire_games::ships::Class::{Fighter, Gunship, Lancer, Scout, Sloop};
use tickwire_games::ships::Command::{Aim, Choose, Fire, Thrust};
use tickwire_games::ships::{Effect, REFIT_TICKS, SHIELD_TICKS, WRECK_TICKS};
use tickwire_sim::Seat;
use tickwire_sim::geometry::{Angle, Vec2};

use crate::support::{SPACE_CLASSES, duel, order, pirates, volleys};

#[test]
fn no_two_classes_handle_alike() {
    let trials = SPACE_CLASSES.map(|class| {
        let mut play = duel(&[(class, 100, 500)]);
        assert_eq!(play.world.classes(), SPACE_CLASSES);
        play.send(0, &[Thrust(true), Fire(true)]);
        let volleys = i32::try_from(volleys(&play.wait(120))).unwrap();
        let speed = play.ship(0).velocity().x.round();
        play.send(0, &[Thrust(false), Aim(127)]);
        let turn = (play.ship(0).heading().turns() * 360).round();
        play.wait(30);
        let coasting_percent = (play.ship(0).velocity().x * 100 / speed).round();
        [volleys, speed, turn, coasting_percent, play.ship(0).hull().into()]
    });
    for measure in 0..5 {
        assert_eq!(BTreeSet::from(trials.map(|trial| trial[measure])).len(), 4, "{trials:?}");
    }
}

#[test]
fn no_volley_destroys_a_whole_ship_and_no_shot_outlasts_a_shield_or_a_refit() {
    let frailest = SPACE_CLASSES.map(|class| class.spec().hull).into_iter().min().unwrap();
    for gun in SPACE_CLASSES.map(|class| &class.spec().gun) {
        assert!(usize::from(gun.damage) * gun.barrels.len() < usize::from(frailest));
        assert!(gun.flight_ticks < SHIELD_TICKS.min(REFIT_TICKS));
    }
}

#[test]
fn a_refit_takes_a_second_and_keeps_the_ships_id() {
    let mut play = duel(&[(Scout, 500, 500)]);
    let id = play.ship(0).id();
    play.send(0, &[Choose(Gunship)]);
    play.wait(REFIT_TICKS - 1);
    assert_eq!((play.ship(0).class(), play.ship(0).refit_ticks()), (Scout, Some(1)));
    let done = Effect::Refitted { seat: Seat(0), class: Gunship, position: Vec2::int(500, 500) };
    assert_eq!(play.wait(1), [done]);
    assert_eq!((play.ship(0).hull(), play.ship(0).id()), (170, id));
}

#[test]
fn refits_never_mend_a_damaged_ship() {
    let mut play = duel(&[(Fighter, 500, 500)]);
    play.set(0, "hull", 90);
    let hulls = [Gunship, Scout, Fighter].map(|class| {
        play.send(0, &[Choose(class)]);
        play.wait(REFIT_TICKS);
        assert_eq!(play.ship(0).class(), class);
        play.ship(0).hull()
    });
    assert_eq!(hulls, [90, 31, 31]);
}

#[test]
fn a_ship_under_fire_changes_class_only_by_dying() {
    let mut play = duel(&[(Fighter, 500, 500), (Scout, 800, 500)]);
    play.step(&[order(0, Fire(true)), order(1, Choose(Gunship))]);
    play.wait(40);
    assert_eq!((play.ship(1).class(), play.ship(1).deaths()), (Scout, 1));
    play.wait(WRECK_TICKS);
    assert_eq!((play.ship(1).class(), play.ship(1).hull()), (Gunship, 170));
}

#[test]
fn a_refit_does_not_cut_a_reload_short() {
    let mut play = duel(&[(Lancer, 500, 500)]);
    play.send(0, &[Choose(Scout)]);
    play.wait(REFIT_TICKS - 2);
    assert_eq!(volleys(&play.send(0, &[Fire(true)])), 1);
    assert_eq!((volleys(&play.wait(29)), play.ship(0).class()), (0, Scout));
    assert_eq!(volleys(&play.wait(1)), 1);
}

#[test]
fn a_class_of_the_other_game_is_ignored() {
    let (mut sea, mut sky) = (pirates(1), duel(&[(Scout, 500, 500)]));
    sea.place(0, Sloop, Vec2::int(100, 100), Angle::ZERO);
    sea.send(0, &[Choose(Scout)]);
    sky.send(0, &[Choose(Sloop)]);
    assert_eq!((sea.ship(0).intent().class, sky.ship(0).intent().class), (Sloop, Scout));
}
