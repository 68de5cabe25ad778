//! Chat between a window and a page.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use serde_json::json;
use tickwire::client::{Connection, Options};
use tickwire::{Header, Order, Plain};
use tickwire_games::snake::Snake;

use super::{Chromium, Tab, Table};
use crate::support::{Relay, User, Window, wait_until};

fn say(tab: &Tab, text: &str) {
    tab.press("Enter");
    tab.call("Input.insertText", json!({"text": text}));
    tab.press("Enter");
}

/// No bundled game has an owner, so this opens a room that has. It pauses when it is told to.
fn owner_of_yard(relay: &Relay) -> Sender<()> {
    let mut header = Header::for_game::<Snake>(&Plain::default(), 1).unwrap();
    (header.room, header.has_owner) = ("yard".parse().unwrap(), true);
    let options = Options::with_random_secret(header).unwrap();
    let mut owner = Connection::<Snake>::with_options(relay.listen.into(), options).unwrap();
    owner.sit("bo".parse().unwrap());
    let (pause, orders) = mpsc::channel();
    std::thread::spawn(move || {
        loop {
            match orders.recv_timeout(Duration::from_millis(10)) {
                Ok(()) => owner.order(Order::Pause(true)).unwrap(),
                Err(RecvTimeoutError::Timeout) => owner.update(),
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    });
    pause
}

#[test]
fn a_window_and_a_watching_page_talk_in_a_pause_and_markup_stays_text() {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "snake", ""), Chromium::start(&user));
    let pause = owner_of_yard(&table.relay);
    let log = table.relay.log("yard");
    log.await_event("join", 1);
    let options = format!("play --room yard --local 1 --name ada --connect {}", table.relay.listen);
    let window = Window::open(&user, &options);
    log.await_event("join", 2);
    let tab = chromium.tab().open(&table.url("#room=yard"));
    tab.await_drawn("press space to join");
    pause.send(()).unwrap();
    tab.await_drawn("paused");

    window.press("Return o w l s Return");
    tab.await_drawn("owls");
    say(&tab, "<img src=x>\u{202e}\u{1b}[2J");
    tab.await_drawn("(watching) <img src=x>\u{fffd} [2J");
    assert_eq!(tab.run("document.querySelectorAll('[src=x]').length"), 0);
    wait_until("both lines", || table.relay.metric("chat_lines_total") == 2.0);

    assert_eq!(table.relay.admin("say yard Back-at-six").success().out, "Clients told: 3\n");
    tab.await_drawn("Back-at-six");
    assert!(!log.text().contains("owls") && !table.relay.process.err().contains("owls"));
}

#[test]
fn a_finger_opens_the_chat_and_sends_and_an_operator_can_turn_it_off() {
    let chat_buttons = "written.filter(it => it.text == 'chat').length";
    for (options, buttons) in [("", 1), ("--no-chat", 0)] {
        let user = User::new();
        let (table, chromium) = (Table::start(&user, "snake", options), Chromium::start(&user));
        let tab = chromium.tab();
        tab.resize((390, 720), true);
        let tab = tab.open(&table.url(""));
        tab.await_drawn("tap here to join");
        assert_eq!(tab.run(chat_buttons), buttons);
        if buttons == 1 {
            tab.tap(tab.await_drawn("chat"));
            let send = tab.await_drawn("send");
            tab.call("Input.insertText", json!({"text": "hello"}));
            tab.tap(send);
            tab.await_drawn("(watching) hello");
        }
    }
}
