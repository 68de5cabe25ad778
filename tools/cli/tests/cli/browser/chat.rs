//! Chat between a window and a page.

use serde_json::json;

use super::{Chromium, Tab, Table};
use crate::support::{User, Window, wait_until};

fn say(tab: &Tab, text: &str) {
    tab.press("Enter");
    tab.call("Input.insertText", json!({"text": text}));
    tab.press("Enter");
}

#[test]
fn a_window_and_a_watching_page_talk_in_a_pause_and_markup_stays_text() {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "snake", ""), Chromium::start(&user));
    let options =
        format!("play sandbox --room yard --local 1 --name ada --connect {}", table.relay.listen);
    let window = Window::open(&user, &options);
    let log = table.relay.log("yard");
    log.await_event("join", 1);
    let tab = chromium.tab().open(&table.url("#room=yard"));
    tab.await_drawn("press space to join");
    window.press("p");
    tab.await_drawn("paused");

    window.press("Return less b greater q u i e t Return");
    tab.await_drawn("<b>quiet");
    say(&tab, "<img src=x>\u{202e}\u{1b}[2J");
    tab.await_drawn("<img src=x>\u{fffd} [2J");
    assert_eq!(tab.run("document.querySelectorAll('[src=x]').length"), 0);
    wait_until("both lines", || table.relay.metric("chat_lines_total") == 2.0);

    assert_eq!(table.relay.admin("say yard Back-at-six").success().out, "Clients told: 2\n");
    tab.await_drawn("Back-at-six");
    assert!(!log.text().contains("<b>") && !table.relay.process.err().contains("<b>"));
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
            tab.await_drawn("hello");
        }
    }
}
