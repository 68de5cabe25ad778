//! A phone.

use serde_json::json;

use super::{Chromium, Tab, Table};
use crate::support::User;

const UPRIGHT: (u32, u32) = (360, 640);
const SIDEWAYS: (u32, u32) = (640, 360);

fn join<'a>(chromium: &'a Chromium, table: &Table, size: (u32, u32)) -> Tab<'a> {
    let tab = chromium.tab();
    tab.resize(size, true);
    let tab = tab.open(&table.url(""));
    tab.tap(tab.await_drawn("tap here to join"));
    tab.await_seat();
    let pixels =
        tab.run("{ const { width, height } = document.querySelector('canvas'); [width, height] }");
    assert_eq!(pixels, json!([2 * size.0, 2 * size.1]));
    tab
}

#[test]
fn swipes_play_snake_and_taps_work_the_menu() {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "snake", ""), Chromium::start(&user));
    let tab = join(&chromium, &table, UPRIGHT);
    for (direction, to) in [("Left", (100.0, 400.0)), ("Up", (180.0, 320.0))] {
        let swipe = || {
            tab.touch("touchStart", &[(180.0, 400.0)]);
            tab.touch("touchMove", &[to]);
            tab.touch("touchEnd", &[]);
        };
        table.await_command(&tab, swipe, |command| *command == json!({"Turn": direction}));
    }
    let account = table.await_agreement(&tab);

    tab.tap(tab.await_drawn("menu"));
    tab.tap(tab.await_element("#stand"));
    tab.await_drawn("tap here to join");
    table.compare_with_bots(&[account]);
}

#[test]
fn one_finger_sails_in_pirates_while_another_fires() {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "pirates", ""), Chromium::start(&user));
    let tab = join(&chromium, &table, SIDEWAYS);
    let (landed, dragged) = ((120.0, 240.0), (180.0, 200.0));
    tab.touch("touchStart", &[landed]);
    let drag = || tab.touch("touchMove", &[dragged]);
    table.await_command(&tab, drag, |command| command.get("Thrust").is_some());
    let tap = || {
        tab.touch("touchStart", &[dragged, (300.0, 120.0)]);
        tab.touch("touchMove", &[dragged]);
    };
    table.await_command(&tab, tap, |command| *command == json!({"Fire": true}));
    let account = table.await_agreement(&tab);
    table.compare_with_bots(&[account]);
}

#[test]
fn a_touch_that_the_browser_cancels_builds_nothing() {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "sandbox", ""), Chromium::start(&user));
    let tab = join(&chromium, &table, UPRIGHT);
    tab.tap(tab.await_drawn("crate"));
    tab.touch("touchStart", &[(250.0, 330.0)]);
    tab.touch("touchCancel", &[]);
    tab.tap(tab.await_drawn("disc"));
    table.await_command(&tab, || tab.tap((250.0, 330.0)), |it| it["Build"]["item"] == "Disc");
    assert_eq!(tab.account()["sent"], 1);
}

#[test]
fn no_control_of_the_menu_is_cut_on_the_smallest_phones() {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "snake", ""), Chromium::start(&user));
    let tab = join(&chromium, &table, (320, 520));
    tab.tap(tab.await_drawn("menu"));
    tab.await_element("#rooms a");
    let cut = "{ const menu = document.querySelector('#menu');
        [...menu.querySelectorAll('button, input, select')].filter(it => {
            const [own, all] = [it, menu].map(it => it.getBoundingClientRect());
            return own.width && (own.left < all.left || own.right > all.right);
        }).map(it => it.id) }";
    for size in [(320, 520), (667, 280)] {
        tab.resize(size, true);
        assert_eq!(tab.run(cut), json!([]));
    }
}
