//! What an operator sets and sees: the environment, figures, messages and the folder of logs.

use serde_json::Value;

use crate::support::{Relay, Signal, User, list, number, wait_for, wait_until};

#[test]
fn options_come_from_the_environment_and_messages_can_be_json() {
    let user = User::new();
    let mut command = user.tickwire("relay --rate 25");
    for (key, value) in [
        ("GAME", "space"),
        ("RATE", "5"),
        ("LISTEN", "127.0.0.1:0"),
        ("INSPECT", "127.0.0.1:0"),
        ("LOG_FORMAT", "json"),
        ("REFEREE", "1"),
    ] {
        command.env(format!("TICKWIRE_{key}"), value);
    }
    let relay = user.spawn(&mut command);
    let listen = relay.says("Clients connect to ").trim_end_matches(['"', '}']).parse().unwrap();
    assert_eq!(crate::support::Answer::to(listen, "/rooms", &[]).json()["rooms"][0]["rate"], 25);
    let said = relay.stop(Signal::SIGTERM).success().err;
    let lines =
        Vec::from_iter(said.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    assert!(lines.iter().any(|line| line["room"] == "space" && line["level"] == "INFO"), "{said}");

    user.spawn(user.tickwire("relay").env("TICKWIRE_MAX_DISK", "plenty"))
        .wait()
        .refuses(&["--max-disk", "64KiB"]);
    user.run("relay --max-snapshot 9MiB")
        .refuses(&["a snapshot's bytes must be from 1 to 8388608"]);
}

#[test]
fn each_player_s_delay_and_backlog_show_and_so_do_the_relay_s_figures() {
    let user = User::new();
    let relay = Relay::start(&user, "--rate 50 --check-every 5");
    let _near = relay.bots("--count 2");
    relay.await_players("snake", 2);
    let far = relay.bots("--lag 400 --corrupt-at 1");
    let last_has = |key: &str, least: u64| {
        list(&relay.room("snake").unwrap()["players"])
            .get(2)
            .is_some_and(|it| it[key].as_u64() >= Some(least))
    };
    wait_until("its delay to show", || last_has("delay_ms", 400));
    wait_until("its fault to be counted", || relay.metric("failed_checks_total") >= 1.0);
    far.signal(Signal::SIGSTOP);
    wait_until("its backlog to show", || last_has("backlog_ticks", 25));

    assert_eq!(["rooms", "players", "spectators"].map(|name| relay.metric(name)), [1.0, 3.0, 0.0]);
    let tick = number(&relay.room("snake").unwrap()["tick"]) as f64;
    assert!(relay.metric("tick_lateness_seconds_count") >= tick && tick > 0.0);
    assert!(
        ["commands_total", "sent_bytes_total", "received_bytes_total"]
            .iter()
            .all(|name| relay.metric(name) > 0.0)
    );
}

#[test]
fn logs_rotate_into_files_that_play_alone_and_the_oldest_make_way() {
    let user = User::new();
    std::fs::create_dir(user.path("logs")).unwrap();
    user.write("logs/final.jsonl", vec![b'x'; 100_000]);
    let relay = Relay::start(
        &user,
        "--logs logs --rate 100 --check-every 2 --max-log-size 1KiB --max-disk 48KiB",
    );
    let _bots = relay.bots("--count 2");
    let first = relay.process.says("a log is begun room=snake log=");
    // Each join causes a snapshot.
    wait_until("the first log to make way", || {
        relay.bots("--seconds 0.2").wait().success();
        !relay.logs("snake").iter().any(|log| log.to_str().unwrap().contains(&first))
    });
    let folder = user.path("logs");
    relay.process.stop(Signal::SIGTERM).success();

    let files = std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    let mut logs = Vec::from_iter(files.filter(|path| path.to_str().unwrap().contains("snake-")));
    logs.sort();
    assert!(logs.iter().map(|log| log.metadata().unwrap().len()).sum::<u64>() <= 48 << 10);
    assert_eq!(logs.pop().unwrap().extension().unwrap(), "jsonl");
    let verdicts = Vec::from_iter(logs.iter().map(|log| user.verify(log)));
    assert!(
        verdicts.len() >= 2 && logs.iter().all(|log| log.extension().unwrap() == "gz"),
        "{logs:?}"
    );
    for pair in verdicts.windows(2) {
        assert!(
            (1..=number(&pair[0]["last_tick"])).contains(&number(&pair[1]["first_tick"])),
            "{pair:?}"
        );
    }
    assert_eq!(user.read("logs/final.jsonl").len(), 100_000);
}

#[test]
fn open_logs_that_fill_the_limit_end_early_and_their_rooms_are_still_stored() {
    let user = User::new();
    let relay = Relay::start(&user, "--max-disk 64KiB");
    let bots =
        [1, 2, 3].map(|room| relay.bots(&format!("--room r{room} --rate 100 --check-every 1")));
    let first = relay.process.says("a log is begun room=r1 log=");
    wait_until("the first log to make way", || {
        !relay.logs("r1").iter().any(|log| log.to_str().unwrap().contains(&first))
    });
    let tick = || number(&relay.room("r1").unwrap()["tick"]);
    let played = tick();
    wait_until("ample time to store those ticks", || tick() > played + 500);
    let said = relay.process.stop(Signal::SIGKILL).err;
    drop(bots);
    assert!(!said.contains("recording has stopped"), "{said}");
    assert!(Relay::start(&user, "").reopened_at("r1") >= played);
}

#[test]
fn a_full_disk_stops_the_recording_loudly_and_not_the_game() {
    let user = User::new();
    std::fs::create_dir(user.path("disk")).unwrap();
    let script = r#"mount -t tmpfs -o size=1m none disk && head -c 970k /dev/zero >disk/ballast && exec "$0" "$@""#;
    let mut command = user.command("unshare", "--user --map-root-user --mount sh -c");
    command.args([
        script,
        env!("CARGO_BIN_EXE_tickwire"),
        "relay",
        "--logs=disk",
        "--rate=200",
        "--check-every=1",
    ]);
    command.args(["listen", "inspect", "metrics"].map(|port| format!("--{port}=127.0.0.1:0")));
    let relay = Relay::of(&user, user.spawn(&mut command));
    let bots = relay.bots("--count 2");
    assert!(relay.process.says("ERROR recording has stopped").contains("No space left"));
    wait_until("the figure to show it", || {
        relay.metric(r#"unrecorded_rooms{store="disk"}"#) == 1.0
    });

    let disk = std::path::PathBuf::from(format!("/proc/{}/cwd/disk", relay.process.id()));
    std::fs::remove_file(disk.join("ballast")).unwrap();
    relay.process.says("recording has started again");
    let logs = wait_for("another log", || {
        let files = std::fs::read_dir(&disk).unwrap().map(|file| file.unwrap().path());
        let logs = Vec::from_iter(files.filter(|path| path.to_str().unwrap().contains("snake-")));
        (logs.len() == 2 && logs.iter().any(|log| log.extension().unwrap() == "gz")).then_some(logs)
    });
    logs.iter().for_each(|log| drop(user.verify(log)));
    assert!(Relay::dismiss(bots).iter().all(|bot| bot["reconnects"] == 0));
}
