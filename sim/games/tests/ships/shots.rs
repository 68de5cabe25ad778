//! Firing, flight and hits.

use serde_json::json;
use tickwire_games::ships::Class::{Fighter, Gunship, Lancer, Scout, Sloop};
use tickwire_games::ships::Command::{Aim, Fire, Thrust};
use tickwire_games::ships::{Effect, FLASH_TICKS, MAX_SHOTS, Shot};
use tickwire_games::space::Space;
use tickwire_sim::geometry::{Angle, Vec2};
use tickwire_sim::{Event, Plain, Seat, Simulation, TickEvents};

use crate::support::{SPACE_CLASSES, duel, join, order, pirates, victims, volleys};

#[test]
fn a_click_shorter_than_a_tick_fires_once() {
    let mut play = duel(&[(Scout, 500, 500)]);
    assert_eq!(volleys(&play.click(0)), 1);
    assert_eq!(volleys(&play.wait(60)), 0);
}

#[test]
fn a_click_waits_a_moment_for_the_reload_but_no_longer() {
    for (pause_ticks, later_volleys) in [(23, 0), (24, 1)] {
        let mut play = duel(&[(Lancer, 500, 500)]);
        play.click(0);
        play.wait(pause_ticks);
        assert_eq!(volleys(&play.click(0)), 0);
        assert_eq!(volleys(&play.wait(60)), later_volleys);
    }
}

#[test]
fn a_held_trigger_fires_at_every_reload() {
    for class in SPACE_CLASSES {
        let (mut play, reload_ticks) = (duel(&[(class, 500, 500)]), class.spec().gun.reload_ticks);
        assert_eq!(volleys(&play.send(0, &[Fire(true)])), 1);
        assert_eq!(play.battle().shots().len(), class.spec().gun.barrels.len());
        for _ in 0..3 {
            assert_eq!(volleys(&play.wait(reload_ticks - 1)), 0);
            assert_eq!(volleys(&play.wait(1)), 1);
        }
    }
}

#[test]
fn a_shot_flies_straight_under_one_id_and_then_expires() {
    let mut play = duel(&[(Fighter, 500, 500)]);
    play.click(0);
    let id = play.battle().shots()[0].id();
    play.send(0, &[Thrust(true), Aim(64)]);
    for moves in 2..24 {
        let [shot] = play.battle().shots() else { panic!("no lone shot after {moves} moves") };
        assert_eq!((shot.id(), shot.position()), (id, Vec2::int(520 + 26 * moves, 500)));
        let effects = play.wait(1);
        let splash = Effect::Splashed { position: Vec2::int(520 + 26 * 24, 500) };
        assert_eq!(effects, Vec::from_iter((moves == 23).then_some(splash)));
    }
    assert_eq!(play.battle().shots(), []);
}

#[test]
fn a_shot_that_leaves_the_world_is_gone() {
    let mut play = duel(&[(Fighter, 3_940, 500)]);
    play.click(0);
    assert_eq!(play.battle().shots().len(), 1);
    assert_eq!((play.wait(1), play.battle().shots()), (vec![], &[][..]));
}

#[test]
fn a_sloop_fires_where_it_is_aimed_and_a_fighter_where_it_points() {
    let (mut sea, mut sky) = (pirates(1), duel(&[(Fighter, 500, 500)]));
    sea.place(0, Sloop, Vec2::int(100, 100), Angle::ZERO);
    sea.send(0, &[Aim(64), Fire(true)]);
    sky.send(0, &[Aim(64), Fire(true)]);
    assert_eq!(sea.battle().shots()[0].velocity(), Vec2::int(0, 17));
    let off = sky.battle().shots()[0].velocity().angle().distance(Fighter.spec().turn);
    assert!(off < Angle::ratio(1, 10_000));
}

#[test]
fn a_shot_never_hits_its_owner() {
    let mut play = duel(&[(Fighter, 500, 500)]);
    play.click(0);
    play.set(0, "position", Vec2::int(700, 500));
    assert_eq!(victims(&play.wait(30)), [0; 0]);
    assert_eq!(play.ship(0).hull(), 100);
}

#[test]
fn no_shot_passes_through_a_ship_at_the_highest_closing_speed() {
    // They close by 63 a tick, and the widest gap here is a chord of 12.
    for (gap, aside) in (0..63).flat_map(|gap| [-20, -18, 0, 18, 20].map(|aside| (gap, aside))) {
        let mut play = duel(&[(Lancer, 500, 500), (Scout, 900 + gap, 500 + aside)]);
        play.set(1, "heading", 1 << 15);
        play.set(1, "velocity", Vec2::int(-15, 0));
        play.step(&[order(0, Fire(true)), order(1, Thrust(true))]);
        assert_eq!(victims(&play.wait(12)).len(), usize::from(aside.abs() < 19), "{gap} {aside}");
    }
}

#[test]
fn a_ship_that_crosses_a_shot_between_ticks_is_hit() {
    // The shot goes from 519 to 567, and the ship touches its path only late in that tick.
    let mut play = duel(&[(Lancer, 500, 500), (Scout, 548, 526)]);
    play.set(1, "heading", 3 << 14);
    play.set(1, "velocity", Vec2::int(0, -15));
    assert_eq!(victims(&play.step(&[order(0, Fire(true)), order(1, Thrust(true))])), [1]);
}

#[test]
fn a_shot_hits_only_the_first_ship_in_its_path() {
    let mut play = duel(&[(Lancer, 500, 500), (Scout, 630, 500), (Scout, 599, 500)]);
    play.click(0);
    assert_eq!(victims(&play.wait(20)), [2]);
}

#[test]
fn a_hit_costs_hull_and_makes_the_ship_flash() {
    let mut play = duel(&[(Fighter, 500, 500), (Gunship, 565, 500)]);
    let hit = Effect::Hit { seat: Seat(1), by: Seat(0), position: Vec2::int(533, 500), damage: 16 };
    assert_eq!(play.click(0)[1..], [hit]);
    assert_eq!((play.ship(1).hull(), play.ship(1).flash_ticks()), (154, FLASH_TICKS));
    assert_eq!(play.battle().shots(), []);
    play.wait(FLASH_TICKS);
    assert_eq!((play.ship(1).hull(), play.ship(1).flash_ticks()), (154, 0));
}

#[test]
fn a_shots_id_does_not_depend_on_what_others_fired() {
    let mut guess = duel(&[(Gunship, 500, 900), (Fighter, 500, 500)]);
    let mut truth = guess.clone();
    guess.step(&[order(1, Fire(true))]);
    truth.step(&[order(0, Fire(true)), order(1, Fire(true))]);
    assert_eq!(guess.battle().shots().last(), truth.battle().shots().last());
    let ids = std::collections::BTreeSet::from_iter(truth.battle().shots().iter().map(Shot::id));
    assert_eq!(ids.len(), 4);
}

#[test]
fn firing_is_the_players_own_effect_and_a_launch_is_not() {
    let mut simulation = Simulation::<Space>::new(&Plain::default(), 1).unwrap();
    let fire = Event::Do { seat: Seat(3), command: Plain::encode(&Fire(true)).unwrap() };
    let causes = [join(3), fire].map(|event| {
        let stepped = simulation.advance(&TickEvents { events: vec![event], sync: false }).unwrap();
        Vec::from_iter(stepped.into_effects().map(|(seat, _)| seat))
    });
    assert_eq!(causes, [[None], [Some(Seat(3))]]);
}

#[test]
fn guns_wait_while_the_air_is_full() {
    let mut play = duel(&[(Fighter, 500, 500)]);
    play.send(0, &[Fire(true)]);
    play.edit(|state| state["shots"] = json!(vec![&state["shots"][0]; MAX_SHOTS]));
    assert_eq!(volleys(&play.wait(23)), 0);
    assert_eq!(volleys(&play.wait(1)), 1);
}
