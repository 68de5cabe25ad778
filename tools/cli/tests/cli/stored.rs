//! Stored rooms and their folder, against a user's mistakes. The simulator has the disk's faults.

use std::fs;

use crate::support::{Relay, Signal, User, list, number, wait_until};

const FORGETFUL: &str = "--logs logs --idle-time 100ms";

#[test]
fn a_forgotten_game_is_the_room_s_and_nothing_else_replaces_the_room() {
    let user = User::new();
    let relay = Relay::start(&user, FORGETFUL);
    relay.visit("sandbox --room other --record other.log");
    let played = relay.visit("sandbox --room yard --record yard.log");
    relay.process.says("the room has left memory room=yard");
    for (options, words) in [
        ("snake", "room yard plays sandbox, not snake"),
        ("--from other.log", "plays another match of sandbox"),
        ("sandbox --password mine", "is taken: it plays sandbox"),
    ] {
        relay.bots(&format!("--room yard {options}")).wait().refuses(&[words]);
    }
    assert!(relay.visit("--room yard") > played);

    relay.visit("--room yard --from yard.log --tick 1");
    let room = relay.admin("--json rooms yard").success().json();
    let aside = list(&room["saves"]).iter().find(|save| save["match"] == "set aside").unwrap();
    assert!(number(&aside["tick"]) > played);
}

#[test]
fn the_standing_room_outlasts_another_grace_and_is_set_aside_loudly_for_other_settings() {
    let (user, mut reached) = (User::new(), 0);
    for (options, goes_on) in
        [("", false), ("--grace 9", true), ("--set width=30", false), ("", true)]
    {
        let relay = Relay::start(&user, &format!("--rate 100 {options}"));
        let is_set_aside = options.contains("--set");
        reached = reached.max(relay.visit("") * u64::from(!goes_on && !is_set_aside));
        assert!(!goes_on || relay.reopened_at("snake") >= reached, "{options}");
        let said = relay.process.stop(Signal::SIGTERM).success().err;
        assert!(!is_set_aside || said.contains("so its match is set aside"), "{said}");
    }
}

#[test]
fn a_damaged_log_is_named_and_kept_and_its_room_goes_on() {
    let user = User::new();
    let relay = Relay::start(&user, "--rate 50");
    let bot = relay.bots("");
    let log = relay.log("snake");
    let snapshot = number(&log.await_line("snapshot", 1)["snapshot"]);
    log.play_on(10);
    relay.process.stop(Signal::SIGKILL);
    drop(bot);
    let mut damaged = fs::read(&log).unwrap();
    *damaged.iter_mut().nth_back(5).unwrap() = 0xff;
    fs::write(&log, &damaged).unwrap();

    let relay = Relay::start(&user, "--rate 50");
    let name = log.as_ref().file_name().unwrap().to_str().unwrap();
    assert!(relay.process.says("a log is damaged").contains(name));
    assert!(relay.reopened_at("snake") >= snapshot && relay.visit("") > snapshot);
    assert_eq!(relay.metric(r#"damaged_files_total{store="disk"}"#), 1.0);
    assert_eq!(fs::read(&log).unwrap(), damaged);
}

#[test]
fn a_folder_that_has_gone_frees_no_name_and_recording_resumes_in_a_new_one() {
    let user = User::new();
    let relay = Relay::start(&user, FORGETFUL);
    relay.visit("--room den --password sesame");
    relay.process.says("the room has left memory room=den");
    let bots = relay.bots("--count 2");
    relay.log("snake").play_on(1);
    fs::rename(user.path("logs"), user.path("away")).unwrap();
    relay.process.says("the folder of logs has gone");
    relay.bots("--room den").wait().refuses(&["try again"]);
    assert!(relay.metric(r#"opening_failures_total{store="disk"}"#) > 0.0);

    fs::create_dir(user.path("logs")).unwrap();
    relay.process.says("recording has started again");
    let log = relay.log("snake");
    log.play_on(1);
    let played = log.last_tick();
    Relay::dismiss(bots);
    relay.process.stop(Signal::SIGTERM).success();
    assert!(Relay::start(&user, FORGETFUL).reopened_at("snake") >= played);
}

#[test]
fn a_folder_that_is_put_back_has_its_rooms_back() {
    let user = User::new();
    let relay = Relay::start(&user, FORGETFUL);
    let played = relay.visit("sandbox --room yard --password sesame");
    relay.process.says("the room has left memory room=yard");
    fs::rename(user.path("logs/.rooms"), user.path("records")).unwrap();
    relay.process.says("the folder of logs has gone");
    fs::rename(user.path("logs"), user.path("away")).unwrap();
    fs::rename(user.path("records"), user.path("away/.rooms")).unwrap();
    fs::create_dir(user.path("logs")).unwrap();
    let stranger = relay.bots("snake --room yard");
    relay.log("yard").play_on(1);

    fs::rename(user.path("logs"), user.path("meanwhile")).unwrap();
    fs::rename(user.path("away"), user.path("logs")).unwrap();
    assert!(stranger.wait().exits(2).err.contains("has a password"));
    assert!(relay.visit("--room yard --password sesame") > played);
}

#[test]
fn a_second_relay_on_the_folder_touches_nothing_of_the_first_s() {
    let user = User::new();
    let first = Relay::start(&user, "--logs logs --rate 200 --check-every 1");
    let _bots = first.bots("--count 2");
    let log = first.log("snake");
    wait_until("a log beyond the other's limit", || log.text().len() > 16 << 10);

    let second = Relay::start(&user, &format!("{FORGETFUL} --max-disk 16KiB"));
    second.process.says("another relay is using it");
    let _flood = [1, 2, 3, 4]
        .map(|room| second.bots(&format!("--room r{room} --rate 100 --check-every 1 --seconds 1")));
    second.process.says("the oldest history is removed");
    assert!(!second.process.err().contains("is reopened room=snake"));
    log.play_on(1);
    assert_eq!(user.verify(&log)["first_tick"], 0);
}

#[test]
fn too_few_descriptors_are_named() {
    let user = User::new();
    let mut command = user.command("sh", "-c");
    command.args([
        r#"ulimit -n 16 && exec "$0" relay --listen 127.0.0.1:0"#,
        env!("CARGO_BIN_EXE_tickwire"),
    ]);
    user.spawn(&mut command).wait().refuses(&["file descriptors", "ulimit -n"]);
}
