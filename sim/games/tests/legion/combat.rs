//! Fights, and the strengths of the kinds.

use tickwire_games::legion::{Action, CELL, Effect, Kind, Point};

use crate::support::{Match, attack, send, walk};

/// The survivors of two blocks of 60 that attack each other.
fn battle(left: Kind, right: Kind) -> (usize, usize) {
    let mut play = Match::arena();
    let (a, b) = (play.deploy(0, left, (50, 1), (5, 12)), play.deploy(1, right, (75, 1), (5, 12)));
    play.step(&[
        send(0, attack(&a, Point::of_cell(90, 7))),
        send(1, attack(&b, Point::of_cell(40, 7))),
    ]);
    play.wait(700);
    (play.living(&a).count(), play.living(&b).count())
}

#[test]
fn each_kind_beats_its_prey_from_either_side_and_keeps_half_its_number() {
    for kind in Kind::ALL {
        let (won, lost) = battle(kind, kind.prey());
        assert!(won >= 30 && lost == 0, "{kind:?} on the left: {won} to {lost}");
        let (lost, won) = battle(kind.prey(), kind);
        assert!(won >= 30 && lost == 0, "{kind:?} on the right: {won} to {lost}");
    }
}

#[test]
fn idle_units_fight_what_is_near_and_leave_what_is_far() {
    let mut play = Match::arena();
    let guard = play.deploy(0, Kind::Spearman, (50, 5), (1, 3));
    let near = play.deploy(1, Kind::Rider, (55, 6), (1, 1));
    let far = play.deploy(1, Kind::Rider, (75, 6), (1, 1));
    let effects = play.wait(150);
    assert_eq!((play.living(&guard).count(), play.living(&near).count()), (3, 0));
    assert_eq!(play.living(&far).next().unwrap().at, Point::of_cell(75, 6));
    assert!(effects.iter().any(|it| matches!(it, Effect::Died { kind: Kind::Rider, .. })));
    assert!(play.living(&guard).all(|unit| unit.action == Action::Idle));
}

#[test]
fn an_archer_shoots_from_afar_and_the_state_shows_at_what() {
    let mut play = Match::arena();
    let archer = play.deploy(0, Kind::Archer, (50, 6), (1, 1));
    let victim = play.deploy(1, Kind::Spearman, (56, 6), (1, 1));
    while play.living(&archer).all(|unit| unit.ticks_since_blow() != Some(0)) {
        play.step(&[]);
        assert!(play.tick < 20);
    }
    let (archer, victim) =
        (play.living(&archer).next().unwrap(), play.living(&victim).next().unwrap());
    assert_eq!(victim.health, Kind::Spearman.spec().health - Kind::Archer.spec().prey_damage);
    assert!(archer.target().unwrap().is_within(victim.at, CELL / 2));
    assert_eq!(archer.facing.0, 0);
}

#[test]
fn a_move_passes_an_enemy_by_and_an_attack_fights_it_and_goes_on() {
    for is_attack in [false, true] {
        let mut play = Match::arena();
        let riders = play.deploy(0, Kind::Rider, (40, 2), (2, 2));
        let archer = play.deploy(1, Kind::Archer, (60, 6), (1, 1));
        let to = Point::of_cell(85, 2);
        play.step(&[send(0, if is_attack { attack(&riders, to) } else { walk(&riders, to) })]);
        play.wait(320);
        assert_eq!(play.living(&archer).count(), usize::from(!is_attack));
        assert_eq!(play.living(&riders).filter(|it| it.at.is_within(to, 3 * CELL)).count(), 4);
    }
}

#[test]
fn a_tick_reports_only_a_sample_of_its_deaths() {
    let mut play = Match::arena();
    play.deploy(0, Kind::Spearman, (10, 5), (140, 1));
    play.deploy(1, Kind::Spearman, (10, 6), (140, 1));
    play.edit(|state| {
        state["units"].as_array_mut().unwrap().iter_mut().for_each(|it| it["health"] = 1.into());
    });
    let deaths = |effects: Vec<Effect>| {
        effects.iter().filter(|it| matches!(it, Effect::Died { .. })).count()
    };
    assert_eq!((0..10).map(|_| deaths(play.step(&[]))).max(), Some(16));
}
