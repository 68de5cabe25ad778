//! How `relay` ends, and what it leaves behind.

use crate::support::{Relay, Signal, Stream, User, number};

#[test]
fn ctrl_c_closes_the_relay_cleanly() {
    closes_cleanly(Signal::SIGINT);
}

#[test]
fn sigterm_closes_the_relay_cleanly() {
    closes_cleanly(Signal::SIGTERM);
}

fn closes_cleanly(signal: Signal) {
    let user = User::new();
    let relay = Relay::start(&user, "--rate 100 --check-every 5 --logs kept/here");
    let telnet = relay.telnet();
    let capture = Stream::at(telnet.out_path());
    capture.await_line("tickwire", 1);
    let _bots = relay.bots("--count 4");
    capture.play_on(30);
    let ended = relay.process.stop(signal).success();
    assert!(ended.out.is_empty() && ended.err.contains("the relay has closed"), "{ended:?}");
    telnet.wait();

    // Nothing that a reader saw is missing from the log, nor the other way round.
    let mut files = std::fs::read_dir(user.path("kept/here")).unwrap();
    let log = Stream::at(files.next().unwrap().unwrap().path());
    assert!(log.text().ends_with('\n'));
    assert!(capture.text().lines().filter(|line| line.starts_with('{')).eq(log.text().lines()));
    user.verify(&log);
}

#[test]
fn kill_9_loses_at_most_a_second_of_the_log() {
    const RATE: u64 = 50;
    let user = User::new();
    let relay = Relay::start(&user, &format!("--rate {RATE} --check-every 1"));
    let _bots = relay.bots("--count 4");
    let log = relay.log("snake");
    let telnet = relay.telnet();
    let capture = Stream::at(telnet.out_path());
    capture.play_on(log.last_tick() + 3 * RATE);
    assert_eq!(relay.process.stop(Signal::SIGKILL).code, None);
    telnet.wait();

    let (kept, played) = (number(&user.verify(&log)["last_tick"]), capture.last_tick());
    assert!(kept + RATE >= played, "the log ends at tick {kept}, and the match at {played}");
}

#[test]
fn logs_go_to_the_data_directory_and_an_unused_room_leaves_none() {
    let user = User::new();
    let relay = Relay::start(&user, "");
    let folder = std::path::PathBuf::from(relay.process.says("Logs go to "));
    assert!(folder.starts_with(user.path("")) && folder.ends_with("tickwire/logs"), "{folder:?}");
    let bots = relay.bots("--room den");
    relay.log("den").await_event("join", 1);
    Relay::dismiss(bots);
    relay.process.stop(Signal::SIGTERM).success();
    assert_eq!(std::fs::read_dir(folder).unwrap().count(), 1);
}
