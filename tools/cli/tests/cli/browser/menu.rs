//! The page around the game: names, rooms, logs and messages.

use serde_json::json;

use super::{Chromium, Tab, Table};
use crate::support::{User, number, wait_until};

/// As long as a name can be. If it became an element, the page would have one more image.
const MARKUP: &str = "<img src=x>&amp;";

fn images(tab: &Tab) -> serde_json::Value {
    tab.run("document.querySelectorAll('img:not(.icon, #games img)').length")
}

#[test]
fn a_player_takes_a_name_starts_a_room_and_is_found_there_with_markup_as_text() {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "snake", ""), Chromium::start(&user));
    let host = table.open_menu(&chromium);
    host.write("#name", "seventeen letters");
    host.await_text("at most 16 characters");
    host.write("#name", MARKUP);
    host.click("#games [value=pirates]");
    for (room, refusal) in [(MARKUP, "out of A-Z, a-z, 0-9"), ("snake", "named snake already")] {
        host.write("#room", room);
        host.click("#start");
        host.await_text(refusal);
    }
    host.write("#room", "cove");
    host.click("#start");
    host.await_drawn("cove");
    host.join();
    assert_eq!(table.relay.log("cove").await_event("join", 1)["join"], MARKUP);
    assert_eq!(host.run("location.href"), table.url("#room=cove&game=pirates"));

    let friend = chromium.tab().open(&table.url(""));
    friend.await_drawn(&format!("as {MARKUP}"));
    friend.press("Escape");
    friend.await_true(&format!(
        "document.querySelector('#rooms').innerText.includes({})",
        json!(MARKUP)
    ));
    assert_eq!([images(&host), images(&friend)], [0, 0]);
    friend.click("#rooms [href*=cove]");
    friend.await_drawn("cove");
    assert_eq!(friend.join(), 1);
    friend.run("history.back()");
    friend.await_drawn("snake");
    assert_eq!(table.relay.log("cove").await_event("leave", 1)["leave"], "quit");
}

#[test]
fn what_cannot_be_shown_is_explained() {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "snake", ""), Chromium::start(&user));
    let mut tab = chromium.tab();
    for (fragment, words) in [
        ("room=<img src=x>", "no room named <img src=x>"),
        ("room=den&game=<img src=x>", "plays <img src=x>, and this page has snake, pirates"),
        ("carrier=pigeon", "no carrier named pigeon"),
    ] {
        tab = tab.open(&table.url(&format!("#{fragment}")));
        tab.await_text(words);
        assert_eq!(images(&tab), 0);
    }
    tab.click("#choose");
    tab.run("history.replaceState(null, '', '#')");
    tab.click("#rooms a");
    tab.join();

    tab.run(
        "CanvasRenderingContext2D.prototype.fillText = () => { throw new Error('out of ink'); }",
    );
    tab.await_text("The game has crashed");
    tab.await_text("out of ink");
    tab.click("#retry");
    tab.await_drawn("bot-1");
}

#[test]
fn a_dropped_log_gets_the_timeline_and_a_bad_one_its_message() {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "snake", ""), Chromium::start(&user));
    let tab = chromium.tab().open(&table.url(""));
    let seat = tab.join();
    let drop_file = |name: &str| tab.drop_file(&user.path(name));

    user.write("<b>notes", "no log at all\n");
    drop_file("<b>notes");
    tab.await_text("you would leave your seat");
    tab.click("#leave-for-log");
    tab.await_text("<b>notes: ");
    tab.await_text("header");
    assert_eq!(table.await_agreement(&tab)["seat"], seat);

    user.fetch("pirates.jsonl.gz");
    user.fetch("late-joins.jsonl");
    let text = format!("\u{feff}{}", user.read("late-joins.jsonl"));
    user.write("powershell.log", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    for (log, game) in [("pirates.jsonl.gz", "pirates"), ("powershell.log", "snake")] {
        drop_file(log);
        if game == "pirates" {
            tab.click("#leave-for-log");
        }
        tab.await_true(&format!("/tick \\d+, playing/.test(document.title) && written.some(it => it.text == 'replay of {game}')"));
        tab.press("End");
        let last_tick = &user.verify(log)["last_tick"];
        tab.await_true(&format!("document.title.endsWith('tick {last_tick}, ended')"));
    }
    tab.press("Escape");
    tab.await_drawn("press space to join");
}

#[test]
fn a_damaged_log_plays_its_sound_part_and_back_returns_to_live_play() {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "snake", ""), Chromium::start(&user));
    let tab = chromium.tab().open(&table.url(""));
    tab.await_drawn("press space to join");
    user.fetch("late-joins.jsonl");
    let text = user.read("late-joins.jsonl");
    let mut lines = Vec::from_iter(text.lines());
    lines[40] = r#"{"tick":"soon"}"#;
    user.write("damaged.jsonl", lines.join("\n"));
    tab.drop_file(&user.path("damaged.jsonl"));
    tab.await_true("/tick \\d+, playing/.test(document.title)");
    tab.press("End");
    tab.await_true("/tick [1-9]\\d*, ended/.test(document.title) && written.some(it => it.text.includes('line 41'))");
    tab.run("history.back()");
    tab.await_drawn("press space to join");
}

#[test]
fn the_name_that_is_kept_is_the_one_that_the_form_says() {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "snake", ""), Chromium::start(&user));
    let tab = table.open_menu(&chromium);
    let guest = tab.run("localStorage['tickwire.name']");
    for typed in [&["Ada", "A", " "][..], &["sixteen  letters", "twenty-three of letters"]] {
        typed.iter().for_each(|name| tab.write("#name", name));
        tab.await_text(&format!("You are still {}", guest.as_str().unwrap()));
        assert_eq!(tab.run("localStorage['tickwire.name']"), guest);
    }
}

#[test]
fn a_visitor_picks_a_game_by_its_picture_plays_with_bots_and_keeps_a_best() {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "pirates", ""), Chromium::start(&user));
    let tab = table.open_menu(&chromium);
    tab.await_true(
        "[...document.querySelectorAll('#games img')].filter(it => it.naturalWidth).length == 6",
    );
    tab.click("#games [value=snake]");
    tab.click("#visit");
    tab.click_at(tab.await_drawn("Play with bots (B)"));
    let log = table.relay.log("snake");
    assert_eq!(log.await_event("join", 6)["join"], "bot-5");

    tab.run("localStorage['tickwire.best.snake'] = 500");

    tab.reload();
    tab.await_drawn("Your best: 500");
    let since = log.last_tick();
    let steers = |it: &serde_json::Value| it["seat"] != 0 && number(&it["tick"]) > since + 10;
    wait_until("the bots to play on", || log.events("do").iter().any(steers));
}

#[test]
fn a_room_can_be_named_in_the_query() {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "snake", ""), Chromium::start(&user));
    let tab = chromium.tab().open(&table.url("?room=den&game=Pirates"));
    tab.await_drawn("den");
    tab.await_drawn("Sink the most ships, and stay afloat");
}

#[test]
fn after_many_wrong_passwords_the_page_says_to_wait() {
    let user = User::new();
    let table = Table::start(&user, "snake", "--max-wrong-passwords 1");
    let _bots = table.relay.bots("--room den --password sesame");
    table.relay.await_players("den", 1);
    let chromium = Chromium::start(&user);
    let tab = chromium.tab().open(&table.url("#room=den"));
    for words in ["Ask whoever invited you", "That is not its password"] {
        tab.await_text(words);
        tab.write("#password", "guess");
        tab.click("#unlocking button");
    }
    tab.await_text("try again in a minute");
    assert_eq!(tab.run("document.querySelector('#headline').innerText"), "Not connected");
}
