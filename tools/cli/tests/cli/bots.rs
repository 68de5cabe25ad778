//! `bots` and `demo`.

use std::collections::VecDeque;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use tickwire::Rng;

use crate::support::{Relay, Signal, Stream, User, list, number};

#[test]
fn thirty_two_bots_come_and_go_on_the_smallest_field() {
    come_and_go(3, 3);
}

#[test]
fn thirty_two_bots_come_and_go_on_the_default_field() {
    come_and_go(60, 40);
}

#[test]
fn thirty_two_bots_come_and_go_on_the_largest_field() {
    come_and_go(255, 255);
}

/// Eight processes of four bots fill the room, and are replaced in a random order.
fn come_and_go(width: u64, height: u64) {
    let user = User::new();
    let room = format!("--set width={width} --set height={height} --rate 40 --check-every 4");
    let relay = Relay::start(&user, &room);
    let group = || relay.bots(&format!("--count 4 {room}"));
    let mut groups = VecDeque::from_iter((0..8).map(|_| group()));
    let log = relay.log("snake");
    let (mut rng, mut accounts) = (Rng::new(width), Vec::new());
    for round in 0..6 {
        log.await_event("join", 32 + 4 * round);
        log.play_on(1 + u64::from(rng.below(20)));
        let leavers = groups.remove(rng.below(8) as usize).unwrap();
        accounts.extend(Relay::dismiss(leavers));
        log.await_event("leave", 4 + 4 * round);
        groups.push_back(group());
    }
    let full = number(&log.await_event("join", 56)["tick"]);
    log.play_on(20);
    accounts.extend(groups.into_iter().flat_map(Relay::dismiss));
    log.await_event("leave", 56);
    relay.process.stop(Signal::SIGTERM).success();

    let compared: usize = accounts.iter().map(|bot| log.agreement_with(bot).len()).sum();
    assert!(compared >= 32 * 4, "only {compared} hashes were compared");
    assert!(log.lines("dispute").is_empty());
    user.verify(&log);
    let state = user.state(&log, full);
    assert_eq!((number(&state["width"]), number(&state["height"])), (width, height));
    assert_eq!(list(&state["snakes"]).len(), 32);
}

#[test]
fn the_thirty_third_is_told_that_the_room_is_full_and_watches() {
    let user = User::new();
    let relay = Relay::start(&user, "--rate 40 --check-every 4");
    let players = relay.bots("--count 32");
    let log = relay.log("snake");
    log.await_event("join", 32);
    let latecomer = relay.bots("");
    latecomer.says("the room is full");
    log.play_on(40);

    let watcher = &Relay::dismiss(latecomer)[0];
    assert!(watcher["seat"].is_null() && watcher["sent"] == 0, "{watcher}");
    assert!(!log.agreement_with(watcher).is_empty());
    assert!(Relay::dismiss(players).iter().all(|bot| bot["seat"].is_u64()));
}

#[test]
fn whoever_comes_to_an_emptied_room_finds_three_apples() {
    let user = User::new();
    let relay = Relay::start(&user, "--rate 40");
    let crowd = relay.bots("--count 12");
    let log = relay.log("snake");
    let crowded = number(&log.await_event("join", 12)["tick"]);
    Relay::dismiss(crowd);
    log.await_event("leave", 12);

    let newcomer = relay.bots("");
    let arrived = number(&log.await_event("join", 13)["tick"]);
    log.play_on(40);
    assert!(!log.agreement_with(&Relay::dismiss(newcomer)[0]).is_empty());
    let apples = |tick| list(&user.state(&log, tick)["apples"]).len();
    assert_eq!([crowded, arrived - 1, arrived].map(apples), [12, 3, 3]);
}

#[test]
fn the_account_of_a_bot_matches_the_log() {
    let user = User::new();
    let relay = Relay::start(&user, "--rate 50 --check-every 5");
    let bots = relay.bots("");
    let log = relay.log("snake");
    log.await_event("do", 5);
    log.play_on(10);
    let bot = &Relay::dismiss(bots)[0];
    log.await_event("leave", 1);

    assert!(bot["name"] == "bot-1" && bot["seat"] == 0 && bot["first_tick"] == 0, "{bot}");
    assert_eq!(bot["applied"], log.events("do").len());
    assert_eq!(log.agreement_with(bot)[..2], [5, 10]);
    assert!(bot["reconnects"].is_u64() && bot["join_ms"].is_u64(), "{bot}");
    for key in ["last_tick", "longest_gap_ms", "bytes_in", "bytes_out"] {
        assert!(number(&bot[key]) > 0, "{key} in {bot}");
    }
}

#[test]
fn bots_leave_by_themselves_and_are_told_of_other_settings() {
    let user = User::new();
    let relay = Relay::start(&user, "--set width=20");
    let ended = user.run(&format!("bots snake --connect ws://{} --seconds 0.5", relay.listen));
    let ended = ended.success();
    assert!(ended.out.starts_with("bot-1 "), "{ended:?}");
    assert!(ended.err.contains("already open") && ended.err.contains("20"), "{ended:?}");
}

#[test]
fn only_its_owner_reads_the_recording_of_a_room_with_a_password() {
    let user = User::new();
    let relay = Relay::start(&user, "--password sesame --rate 100");
    let mode = |name| fs::metadata(user.path(name)).unwrap().permissions().mode() & 0o777;
    for (name, contents) in [("empty", ""), ("full", "notes"), ("open", "")] {
        user.write(name, contents);
        fs::set_permissions(user.path(name), Permissions::from_mode(0o664)).unwrap();
    }
    user.spawn(&mut user.command("mkfifo", "-m 664 pipe")).wait().success();
    let reader = user.spawn(&mut user.command("cat", "pipe"));
    let record = |options: &str| relay.bots(&format!("--seconds 0.5 {options}"));
    let guarded = |name| record(&format!("--password sesame --record {name}"));
    let open = ["open", "open-new"].map(|name| record(&format!("--room den --record {name}")));
    for bots in ["new", "empty", "pipe"].map(guarded).into_iter().chain(open) {
        bots.wait().success();
    }
    guarded("full").wait().refuses(&["already holds something"]);

    assert_eq!(["new", "empty"].map(mode), [0o600; 2]);
    assert_eq!(["pipe", "full", "open"].map(mode), [0o664; 3]);
    user.write("usual", "");
    assert_eq!(mode("open-new"), mode("usual"));
    for text in [user.read("new"), user.read("empty"), reader.wait().success().out] {
        assert!(text.starts_with("{\"tickwire\":"), "{text}");
    }
}

#[test]
fn the_demo_shows_a_late_join_and_verifies_its_log() {
    let user = User::new();
    let demo = user.run("demo snake --rate 30").success();
    assert!(demo.out.lines().last().unwrap().starts_with("ok: ticks 0 to "), "{demo:?}");

    user.write("shown", &demo.out);
    user.verify("shown");
    let joins = Stream::at(user.path("shown")).events("join");
    assert_eq!(joins.len(), 3);
    assert!(joins[2]["join"] == "bot-3" && number(&joins[2]["tick"]) > 1, "{joins:?}");
    assert!(!user.path("data").exists(), "the demo left a log behind");
}

#[test]
fn with_no_command_and_no_display_the_demo_runs() {
    let ended = User::new().run("").success();
    assert!(ended.err.contains("Running the demo, since there is no display"), "{ended:?}");
    assert!(ended.out.lines().last().unwrap().starts_with("ok: "), "{ended:?}");
}
