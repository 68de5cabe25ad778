//! Presses that a player does not mean for the game do nothing in it, and all the others count.

use serde_json::json;
use tickwire_games::duel::{Duel, DuelBot};
use tickwire_games::legion::{Legion, LegionBot};
use tickwire_games::pirates::{Pirates, PiratesBot};
use tickwire_games::sandbox::{Sandbox, SandboxBot};
use tickwire_sim::Game;
use tickwire_ui::{Button, Input, Key, Point};
use tickwire_views::{DuelView, LegionView, PiratesView, SandboxView};

use crate::visit::{DESKTOP, PHONES, Visit};

fn builder(size: (i32, i32)) -> Visit<Sandbox> {
    let mut visit = Visit::new::<SandboxView, SandboxBot>(size);
    visit.screen.join(&mut visit.world[0].client);
    visit.film(1.0);
    match size {
        DESKTOP => visit.press(Key::Digit2),
        _ => visit.tap_on("beam"),
    }
    visit
}

fn click<G: Game>(visit: &mut Visit<G>, at: Point) {
    visit.input(Input::PointerDown { at, button: Button::Left });
    visit.input(Input::PointerUp { at, button: Button::Left });
    visit.film(0.5);
}

fn assert_ignores_a_broken_touch<G: Game>(mut visit: Visit<G>) {
    let at = visit.scene.bounds().centre() + (70, 0);
    for interruption in [Input::FocusLost, Input::KeyDown { key: Key::Menu, repeat: false }] {
        visit.input(Input::FingerDown { finger: 1, at });
        visit.film(0.1);
        visit.input(interruption);
        visit.input(Input::FingerUp { finger: 1, at });
        visit.film(1.0);
    }
    assert!(visit.commands(0).is_empty(), "{}: {:?}", G::NAME, visit.commands(0));
    visit.tap(at);
    visit.film(1.0);
    assert!(!visit.commands(0).is_empty(), "{}", G::NAME);
}

#[test]
fn a_touch_that_is_broken_off_builds_fires_and_orders_nothing() {
    assert_ignores_a_broken_touch(builder(PHONES[0]));
    let mut pirates = Visit::<Pirates>::new::<PiratesView, PiratesBot>(PHONES[0]);
    pirates.tap_on("tap here to join");
    assert_ignores_a_broken_touch(pirates);
    let mut legion = Visit::<Legion>::new::<LegionView, LegionBot>(PHONES[0]);
    legion.tap_on("tap here to join");
    assert_ignores_a_broken_touch(legion);
}

#[test]
fn panels_take_the_click() {
    let mut visit = builder(DESKTOP);
    let (ranking, count) = (visit.place_of("Built"), visit.place_of("OBJECTS"));
    let map = Point::new(ranking.x - 220.0, count.y - 20.0);
    for at in [ranking, count, map, visit.place_of("drive"), visit.place_of("players")] {
        click(&mut visit, at);
        assert!(visit.commands(0).is_empty(), "{at:?}: {:?}", visit.commands(0));
    }
    click(&mut visit, ranking + (0, 300));
    assert_eq!(visit.commands(0).len(), 1, "the yard shows under a short ranking");
}

#[test]
fn a_watcher_follows_the_player_whose_ranking_row_is_clicked() {
    let mut visit = Visit::<Sandbox>::new::<SandboxView, SandboxBot>(DESKTOP);
    // A full room shows no banner that invites to join, so the shell names whom it follows.
    for number in 0..Sandbox::SEATS {
        let rival = visit.world.add(|_| ());
        visit.world[rival].client.sit(format!("rival-{number:03}").parse().unwrap());
    }
    visit.film(5.0);
    for name in ["rival-002", "rival-001"] {
        let row = visit.place_of(name);
        click(&mut visit, row);
        assert!(visit.says(&format!("following {name}")), "{:?}", visit.texts());
    }
}

#[test]
fn each_click_of_a_wheel_is_one_weld_point() {
    let mut visit = builder(DESKTOP);
    (0..5).for_each(|_| visit.input(Input::Wheel { notches: 1.2 }));
    click(&mut visit, Point::new(300.0, 200.0));
    assert_eq!(visit.commands(0)[0]["Build"]["joint"], json!(5), "{:?}", visit.commands(0));
}

#[test]
fn a_tap_just_outside_the_stick_is_for_the_yard() {
    let mut visit = builder(PHONES[0]);
    let stick = Point::new(65.0, visit.place_of("back").y);
    for (offset, count) in [((30, -30), 0), ((40, -40), 1)] {
        visit.tap(stick + offset);
        visit.film(0.5);
        assert_eq!(visit.commands(0).len(), count);
    }
}

#[test]
fn a_finger_that_lifts_over_the_hints_and_a_right_click_on_the_ranking_do_nothing() {
    let mut visit = builder(PHONES[0]);
    visit.input(Input::FingerDown { finger: 1, at: visit.scene.bounds().centre() });
    visit.input(Input::FingerUp { finger: 1, at: visit.place_of("use the tool") });
    visit.film(0.5);
    assert!(visit.commands(0).is_empty());

    let mut visit = Visit::<Legion>::new::<LegionView, LegionBot>(DESKTOP);
    visit.press(Key::Space);
    visit.film(1.0);
    for (at, count) in [(visit.place_of("Towns"), 0), (Point::new(500.0, 300.0), 1)] {
        visit.input(Input::PointerDown { at, button: Button::Right });
        visit.film(0.5);
        assert_eq!(visit.commands(0).len(), count);
    }
}

#[test]
fn a_slow_tap_in_duel_s_lobby_presses_no_hidden_button() {
    let mut visit = Visit::<Duel>::new::<DuelView, DuelBot>(PHONES[0]);
    visit.tap_on("Take a seat");
    for at in [visit.place_of("Air dash"), visit.place_of("Ready") + (70, 0)] {
        visit.input(Input::FingerDown { finger: 1, at });
        visit.film(0.3);
        visit.input(Input::FingerUp { finger: 1, at });
    }
    visit.film(0.5);
    assert!(visit.says("Gale, ready"), "{:?}", visit.commands(0));
}
