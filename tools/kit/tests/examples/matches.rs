//! Sprint, played by its keys on real relays.

use std::fs::{self, File};
use std::path::Path;

use tickwire::client::{Notice, Status};
use tickwire::relay::{Config, Relay};
use tickwire::replay::{self, Games};
use tickwire::ui::Key;
use tickwire::{Check, Header, Plain, Seat};

use crate::rules::{Course, Phase, Sprint};
use crate::support::play_until;
use crate::view::Track;

type Window = crate::support::Window<Sprint, Track>;

const STRIDES: u16 = 6;

fn header() -> Header {
    let course = Plain::encode(&Course { strides: STRIDES }).unwrap();
    let mut header = Header::for_game::<Sprint>(&course, 1).unwrap();
    // The rate shortens the countdown. The grace time outlasts any stall of a busy machine.
    (header.rate, header.grace_ms) = (120, 60_000);
    header
}

fn logging_to(folder: &Path) -> Config {
    let mut config = Config::default();
    config.logs = Some(folder.into());
    config
}

fn only_log(folder: &Path) -> File {
    let logs = Vec::from_iter(fs::read_dir(folder).unwrap().map(|log| log.unwrap().path()));
    assert_eq!(logs.len(), 1, "{logs:?}");
    File::open(&logs[0]).unwrap()
}

fn lobby(relay: &Relay, header: &Header) -> Vec<Window> {
    let mut windows = Vec::from(["ada", "bo"].map(|name| Window::open(relay, header, name)));
    windows.iter_mut().for_each(Window::join);
    play_until(&mut windows, "both are in the lobby", |window| {
        window.shows("press Enter when you are ready")
    });
    windows
}

fn is_locked(window: &Window) -> bool {
    window.connection.sight().unwrap().locked
}

fn start(windows: &mut [Window]) {
    windows.iter_mut().for_each(|window| window.press(Key::Enter));
    play_until(windows, "a race is on, with the seats locked", |window| {
        window.shows("go!") && is_locked(window)
    });
}

/// Has one player run until they have made `strides` in all.
fn run(windows: &mut [Window], player: usize, strides: u16) {
    let seat = windows[player].connection.seat().unwrap();
    for stride in windows[player].game().runners[&seat].strides..strides {
        windows[player].press([Key::Left, Key::Right][usize::from(stride % 2)]);
        play_until(windows, "a stride counts", |window| {
            window.game().runners[&seat].strides > stride
        });
    }
}

fn win(windows: &mut [Window], player: usize, headline: &str) {
    run(windows, player, STRIDES);
    play_until(windows, "the result shows, with the seats unlocked", |window| {
        window.shows(headline) && !is_locked(window)
    });
}

/// Each runner's name, strides and wins, by seat.
fn standing(window: &Window) -> Vec<(&str, u16, u32)> {
    let runners = window.game().runners.values();
    runners.map(|runner| (runner.name.as_str(), runner.strides, runner.wins)).collect()
}

#[test]
fn sprint_is_deterministic() {
    Check::<Sprint>::new().settings(Course { strides: 3 }).assert();
}

#[test]
fn a_match_is_saved_and_played_to_its_end_on_another_relay() {
    let [first_logs, second_logs] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let relay = Relay::start(logging_to(first_logs.path())).unwrap();
    let mut windows = lobby(&relay, &header());
    start(&mut windows);
    run(&mut windows, 0, 4);
    run(&mut windows, 1, 2);
    windows[0].press(Key::P);
    play_until(&mut windows, "it is paused", |window| window.connection.status() == Status::Paused);
    drop(relay);
    drop(windows);

    let (mut config, log) = (logging_to(second_logs.path()), only_log(first_logs.path()));
    let mut games = Games::new();
    games.add::<Sprint>();
    let (mut header, saved) = replay::checkpoint(&games, log, None).unwrap();
    header.epoch += 1;
    config.standing_room = Some(header.clone());
    config.standing_from = Some(saved);
    let relay = Relay::start(config).unwrap();

    // Their ids decide the seats and the owner, not the order in which they come back.
    let mut windows = Vec::new();
    for name in ["bo", "ada"] {
        windows.insert(0, Window::open(&relay, &header, name));
        play_until(&mut windows, "they are back in their seats", |window| {
            window.connection.seat().is_some() && window.connection.status() == Status::Paused
        });
    }
    for (window, seat) in windows.iter().zip(0..) {
        assert_eq!(window.connection.seat(), Some(Seat(seat)));
        assert_eq!(standing(window), [("ada", 4, 0), ("bo", 2, 0)]);
        assert!(window.game().phase == Phase::Race && is_locked(window));
    }
    windows[0].press(Key::P);
    play_until(&mut windows, "it goes on", |window| window.connection.status() == Status::Live);
    win(&mut windows, 0, "ada won");
    start(&mut windows);
    win(&mut windows, 1, "bo won");
    for window in &windows {
        assert_eq!(standing(window), [("ada", 0, 1), ("bo", STRIDES, 1)]);
        assert!(!window.notices.iter().any(|notice| matches!(notice, Notice::Desync(_))));
    }

    drop(windows);
    drop(relay);
    let report = replay::verify(&games, only_log(second_logs.path())).unwrap();
    assert!(report.ok() && report.checks > 0, "{report:?}");
}

#[test]
fn a_player_who_outstays_the_grace_time_passes_the_lock_and_keeps_their_score() {
    let relay = Relay::start(Config::default()).unwrap();
    let mut header = header();
    header.grace_ms = 2_000;
    let mut windows = lobby(&relay, &header);
    start(&mut windows);
    win(&mut windows, 1, "bo won");
    start(&mut windows);
    run(&mut windows, 1, 2);

    // As in a crash, there is no goodbye.
    std::mem::forget(windows.pop());
    play_until(&mut windows, "bo's seat is freed", |window| window.game().runners.len() == 1);
    windows.extend(["bo", "cy"].map(|name| Window::open(&relay, &header, name)));
    windows[1..].iter_mut().for_each(|window| window.press(Key::Space));
    play_until(&mut windows, "bo is back and cy is refused", |window| {
        let answered = window.connection.seat().is_some() || window.notices == [Notice::Locked];
        answered && window.game().runners.len() == 2
    });
    assert_eq!(standing(&windows[2]), [("ada", 0, 0), ("bo", 2, 1)]);
}

#[test]
fn only_the_owner_can_kick() {
    let relay = Relay::start(Config::default()).unwrap();
    let mut windows = lobby(&relay, &header());
    windows[1].press(Key::Digit1);
    play_until(&mut windows[1..], "bo is refused", |window| {
        window.shows("only the room's owner can do that")
    });
    windows[0].press(Key::Digit2);
    play_until(&mut windows, "bo is out", |window| window.game().runners.len() == 1);
    play_until(&mut windows[1..], "bo is told", |window| window.notices.contains(&Notice::Kicked));
    assert_eq!(standing(&windows[1]), [("ada", 0, 0)]);
}
