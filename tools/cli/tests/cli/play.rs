//! `play`, in real windows and with real key presses.

use serde_json::Value;

use crate::support::{
    Display, Relay, Signal, Stream, User, Window, list, number, wait_for, wait_until,
};

const QUIT: &str = "q Return";
const OWN_RELAY: &str = "--listen 127.0.0.1:0 --inspect 127.0.0.1:0";

/// Presses space, and returns the seat that `log` shows for `name`.
fn join(window: &Window, log: &Stream, name: &str) -> Value {
    window.press("space");
    let own_join = || log.events("join").into_iter().find(|event| event["join"] == name);
    wait_for(&format!("{name} to join"), own_join)["seat"].take()
}

/// Presses `key` until the turn shows: the relay may know of a seat before its player does.
fn steer(window: &Window, log: &Stream, seat: &Value, key: &str, turn: &str) {
    wait_until(&format!("seat {seat} to turn {turn}"), || {
        window.press(key);
        log.events("do").iter().any(|event| event["seat"] == *seat && event["do"]["Turn"] == turn)
    });
}

fn names_at(user: &User, log: &Stream, tick: u64) -> Vec<Value> {
    list(&user.state(log, tick)["snakes"]).iter().map(|snake| snake["name"].clone()).collect()
}

#[test]
fn two_windows_play_one_match_and_see_each_other_go() {
    let user = User::new();
    let relay = Relay::start(&user, "--rate 20 --check-every 4");
    let open = |options| Window::open(&user, &format!("play --connect {} {options}", relay.listen));

    let ada = open("--name ada --json --record ada.jsonl");
    assert_eq!(ada.title(), "snake - Tickwire");
    let seen = Stream::at(user.path("ada.jsonl"));
    let seat = join(&ada, &seen, "ada");
    steer(&ada, &seen, &seat, "Up", "Up");
    steer(&ada, &seen, &seat, "Left", "Left");
    seen.await_line("check", 1);
    let log = relay.log("snake");
    log.await_line("snapshot", 1);

    let zoya = open("--name Зоя --json");
    let seat = join(&zoya, &seen, "Зоя");
    steer(&zoya, &seen, &seat, "s", "Down");
    steer(&zoya, &seen, &seat, "d", "Right");
    log.play_on(20);
    let zoya = zoya.quit_with(QUIT).json();
    let quit = seen.await_event("leave", 1);
    assert_eq!(quit["leave"], "quit");
    assert_eq!(names_at(&user, &seen, number(&quit["tick"]) - 1), ["ada", "Зоя"]);
    assert_eq!(names_at(&user, &seen, number(&quit["tick"])), ["ada"]);

    let bo = open("--name bo");
    join(&bo, &seen, "bo");
    bo.process.signal(Signal::SIGKILL);
    let timeout = seen.await_event("leave", 2);
    assert_eq!(timeout["leave"], "timeout");
    let waiting = &user.state(&seen, number(&timeout["tick"]) - 1)["snakes"][1];
    assert!(waiting["name"] == "bo" && waiting["away"] == true, "{waiting}");
    assert_eq!(names_at(&user, &seen, number(&timeout["tick"])), ["ada"]);

    let ada = ada.quit_with(QUIT).json();
    assert!(ada["first_tick"] == 0 && number(&zoya["first_tick"]) > 0, "{zoya}");
    let (by_ada, by_zoya) = (log.agreement_with(&ada), log.agreement_with(&zoya));
    assert!(by_zoya.len() >= 4 && by_zoya.iter().all(|tick| by_ada.contains(tick)), "{by_zoya:?}");
    assert!(ada["repairs"] == 0 && zoya["repairs"] == 0);
    user.verify(&seen);
}

#[test]
fn with_no_command_snake_opens_with_bots_and_a_second_game_moves_to_free_ports() {
    let user = User::new();
    let first = Window::open(&user, "");
    assert_eq!(first.title(), "snake - Tickwire");
    let (listen, inspect) = Relay::addresses(&first.process);
    let log = Stream::at(wait_for("a log", || {
        let folder = first.process.says("Logs go to ");
        Some(std::fs::read_dir(folder).ok()?.next()?.unwrap().path())
    }));
    log.await_event("join", 5);
    join(&first, &log, "player");

    // Something else on this machine may hold the default ports. Either way they are taken now.
    let second = Window::open(&user, "play");
    let (other_listen, other_inspect) = Relay::addresses(&second.process);
    for (port, used, other) in [(12346, listen, other_listen), (12345, inspect, other_inspect)] {
        let moved = format!("Port {port} is taken");
        assert_eq!(first.process.err().contains(&moved), used.port() != port);
        assert!(second.process.err().contains(&moved) && other.port() != port);
        assert!(used.ip().is_loopback() && other.ip().is_loopback());
    }
    second.quit_with(QUIT);
    log.play_on(1);
    first.quit_with(QUIT);
    user.verify(&log);
}

#[test]
fn a_gzipped_recording_is_whole_after_ctrl_c() {
    let user = User::new();
    let options = format!("play --bots 3 --rate 40 --record match.jsonl.gz --json {OWN_RELAY}");
    let window = Window::open(&user, &options);
    wait_until("the recording to hold some checks", || {
        let so_far = user.run("verify --json match.jsonl.gz").json();
        so_far["checks"].as_u64().is_some_and(|checks| checks >= 3)
    });
    let account = window.process.stop(Signal::SIGINT).success().json();

    let text = user.spawn(&mut user.command("gzip", "-dc match.jsonl.gz")).wait().success().out;
    user.write("match.jsonl", text);
    assert!(!Stream::at(user.path("match.jsonl")).agreement_with(&account).is_empty());
    assert_eq!(user.verify("match.jsonl.gz")["hash"], user.verify("match.jsonl")["hash"]);
}

#[test]
fn a_window_whose_relay_is_frozen_can_still_be_closed() {
    let user = User::new();
    let relay = Relay::start(&user, "--rate 40");
    let options = format!("play --connect {} --name ada --record seen --room den", relay.listen);
    let window = Window::open(&user, &options);
    let seen = Stream::at(user.path("seen"));
    join(&window, &seen, "ada");
    seen.play_on(1);
    relay.process.signal(Signal::SIGSTOP);
    assert_eq!(window.title(), "snake (den) - Tickwire");
    window.quit_with(QUIT);
    user.verify(&seen);
}

#[test]
fn play_neither_overwrites_a_file_nor_leaves_a_port_that_was_asked_for() {
    let user = User::new();
    let (display, relay) = (Display::start(&user), Relay::start(&user, ""));
    let play = |options: String| display.spawn(&mut user.tickwire(&options)).wait();
    user.write("precious", "keep me");
    play(format!("play --record precious {OWN_RELAY}")).refuses(&["precious", "already"]);
    assert_eq!(user.read("precious"), "keep me");

    let taken = relay.listen.to_string();
    play(format!("play --listen {taken} --inspect 127.0.0.1:0")).refuses(&[&taken, "in use"]);
}
