//! The page's ways into a room: quick play, the list, a new room with settings, and a ticket.

use serde_json::json;

use super::{Chromium, Table, page_folder};
use crate::support::{Relay, TICKET_SECRET, User, ticket};

#[test]
fn quick_play_seats_the_page_with_strangers_and_the_list_is_searched_and_paged() {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "snake", ""), Chromium::start(&user));
    let _others = Vec::from_iter((0..21).map(|at| table.relay.bots(&format!("--room den-{at}"))));
    let _rival = table.relay.bots("pirates --room cove");
    table.relay.await_players("cove", 1);
    let tab = table.open_menu(&chromium);
    tab.await_text("Page 1 of 2");
    tab.click("#later");
    tab.await_text("Page 2 of 2");
    tab.write("#search", "OV");
    tab.await_true("document.querySelector('#rooms').innerText.startsWith('cove') && pages.hidden");

    tab.click("#games [value=pirates]");
    tab.click("#quick");
    assert_eq!(tab.await_seat(), 1);
    tab.await_true("location.hash == '#room=cove&game=pirates'");
}

#[test]
fn a_new_room_gets_its_settings_and_can_be_unlisted() {
    let user = User::new();
    let (table, chromium) = (Table::start(&user, "snake", ""), Chromium::start(&user));
    let tab = table.open_menu(&chromium);
    tab.click("#games [value=duel]");
    tab.click("#setup summary");
    tab.click("#unlisted");
    tab.write("#room", "ring");
    tab.write("#settings [name=lives]", "many");
    tab.click("#start");
    tab.await_element("#room-note.wrong");
    tab.write("#settings [name=lives]", "5");
    tab.click("#start");
    tab.await_drawn("ring");
    tab.press("Space");
    let header = table.relay.log("ring").await_line("tickwire", 1);
    assert_eq!(header["settings"], json!({"lives": 5, "seconds": 120}));
    assert!(header["unlisted"] == true && table.relay.room("ring").is_none());
}

#[test]
fn a_ticket_leaves_the_link_seats_its_player_and_outlasts_a_reload() {
    let user = User::new();
    user.write("key", TICKET_SECRET);
    std::os::unix::fs::symlink(page_folder(), user.path("web")).unwrap();
    let (relay, chromium) =
        (Relay::start(&user, "--web web --ticket-key key"), Chromium::start(&user));
    let url = |fragment: &str| format!("http://{}/#{fragment}", relay.listen);
    let tab = chromium.tab().open(&url(""));
    tab.await_text("only clients that bring a ticket");
    let tab = tab.open(&url("ticket=cut.short"));
    tab.await_text("unsigned");

    let tab =
        tab.open(&url(&format!("ticket={}", ticket("u1", json!({"name": "ada", "seat": 2})))));
    assert_eq!(tab.await_seat(), 2);
    assert_eq!(tab.run("location.href"), url("room=den&game=snake"));
    tab.reload();
    assert_eq!(tab.await_seat(), 2);
    let joins = relay.log("den").events("join");
    assert!(joins.iter().all(|join| join["join"] == "ada" && join["account"] == "u1"));
}
