//! An author's own program, in real windows: the kit's guestbook.

use serde_json::json;

use crate::support::{
    Display, Relay, Signal, Stream, User, Window, example, number, wait_for, wait_until,
};

const GREETING: &str = "h e l l o space m y space p a l";

/// A window whose player is seated, and knows it.
fn seated<'a>(display: Display<'a>, user: &User, relay: &Relay) -> (Window<'a>, Stream) {
    let options = format!("play --connect {} --home Oslo --local 1", relay.listen);
    let window = Window::on(display, &mut user.command(example("guestbook"), &options));
    let log = relay.log("guestbook");
    assert_eq!(log.await_event("join", 1)["data"], "Oslo");
    log.play_on(15);
    (window, log)
}

#[test]
fn its_help_its_version_and_its_options_are_its_own() {
    let user = User::new();
    let run = |arguments| user.spawn(&mut user.command(example("guestbook"), arguments)).wait();
    assert_eq!(run("--version").success().out, "guestbook 2.1\n");
    let help = run("--help").success().out;
    assert!(
        help.starts_with("Leave a line for the others") && help.contains("Where you come from"),
        "{help}"
    );
    assert!(!help.to_lowercase().contains("tickwire"), "{help}");
    user.run("bots duel --connect localhost --strength godlike")
        .refuses(&["--strength godlike", "weak, normal"]);
}

#[test]
fn a_text_field_gets_every_letter_and_one_key_saves_the_game() {
    let user = User::new();
    let relay = Relay::start(&user, "");
    let (window, log) = seated(Display::start(&user), &user, &relay);
    assert_eq!(window.title(), "The Guestbook");
    window.press(&format!("Return {GREETING} Return"));
    assert_eq!(log.await_event("do", 1)["do"], "hello my pal");
    assert!(!user.path("data/tickwire/preferences.json").exists(), "its M has muted the game");

    log.play_on(15);
    window.press("s");
    let saved = window.process.says("play --from ");
    let state =
        user.spawn(&mut user.command(example("guestbook"), &format!("state {saved}"))).wait();
    assert_eq!(state.success().json()["state"], json!(["hello my pal (Oslo)"]));
    window.quit_with("q Return");
}

#[test]
fn a_view_changes_room_and_leaves_by_the_keys_in_those_places_on_a_french_keyboard() {
    let user = User::new();
    let (relay, display) = (Relay::start(&user, ""), Display::start(&user));
    display.spawn(&mut user.command("setxkbmap", "fr")).wait().success();
    let (window, log) = seated(display, &user, &relay);
    window.press("q");
    log.await_event("leave", 1);
    let annex = relay.log("annex");
    assert_eq!(annex.await_event("join", 1)["id"], log.await_event("join", 1)["id"]);
    window.await_title("The Guestbook (annex)");
    window.press("x");
    annex.await_event("leave", 1);
    wait_until("the menu", || window.title().starts_with("The Guestbook menu"));
}

#[test]
fn a_window_that_the_system_holds_up_for_six_seconds_keeps_its_seat() {
    let user = User::new();
    let relay = Relay::start(&user, "");
    let (window, log) = seated(Display::start(&user), &user, &relay);
    // SDL then waits for the X server, as it waits on Windows while a window is dragged.
    window.display.server.signal(Signal::SIGSTOP);
    log.play_on(6 * 30);
    let checked = wait_for("a check", || log.lines("check").pop());
    window.display.server.signal(Signal::SIGCONT);
    assert!(number(&checked["check"]) > 150 && log.events("away").is_empty(), "{checked}");
    window.press("Return o k Return");
    assert_eq!(log.await_event("do", 1)["do"], "ok");
}
