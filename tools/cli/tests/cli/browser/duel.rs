//! Duel between a window and a page.

use serde_json::json;
use tickwire_games::duel::button;

use super::{Chromium, page_folder};
use crate::support::{Relay, User, Window, list, number, wait_for, wait_until};

#[test]
fn two_at_one_keyboard_fight_a_third_on_a_phone() {
    let user = User::new();
    std::os::unix::fs::symlink(page_folder(), user.path("web")).unwrap();
    let relay = Relay::start(&user, "duel --web web --check-every 10 --set lives=1");
    let window = Window::open(
        &user,
        &format!("play duel --connect {} --name ada --set lives=1", relay.listen),
    );
    let chromium = Chromium::start(&user);
    let tab = chromium.tab();
    tab.resize((360, 640), true);
    let tab = tab.open(&format!("http://{}/", relay.listen));

    let card = tab.await_drawn("Gale");
    window.press("space");
    let log = relay.log("duel");
    log.await_event("join", 1);
    window.press("Return");
    assert_eq!(log.await_event("join", 2)["join"], "ada 2");
    tab.tap(card);
    assert_eq!(log.await_event("join", 3)["data"], "gale");
    tab.tap(tab.await_drawn("Ready"));
    window.press("space Return");

    let quick = tab.await_drawn("quick");
    let holds = |seat: u8, buttons: tickwire::Buttons| {
        let is_it = |event: &serde_json::Value| {
            event["seat"] == seat && event["do"] == json!({"hold": buttons.0})
        };
        wait_until(&format!("seat {seat} to hold {buttons:?}"), || {
            log.events("do").iter().any(is_it)
        });
    };
    tab.tap(quick);
    holds(2, button::QUICK);
    // Both of the window's fighters run off the stage.
    window.hold("a Left");
    [0, 1].into_iter().for_each(|seat| holds(seat, button::LEFT));
    tab.await_drawn("The last moments");
    tab.await_drawn("Rematch");

    let state = wait_for("a result", || {
        Some(user.state(&log, log.last_tick())).filter(|it| it["outcome"].is_object())
    });
    assert_eq!((&state["outcome"], list(&state["fighters"]).len()), (&json!({"winner": 2}), 3));
    assert!(
        log.agreement_with(&tab.account()).len() > 10 && number(&tab.account()["repairs"]) == 0
    );
    user.verify(&log);
}
