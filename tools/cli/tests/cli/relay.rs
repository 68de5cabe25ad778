//! How `relay` ends, and what it leaves behind.

use crate::support::{Relay, Signal, Stream, User};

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
    let log = relay.log("snake");
    assert!(log.as_ref().starts_with(user.path("kept/here")));
    let ended = relay.process.stop(signal).success();
    assert!(ended.out.is_empty() && ended.err.contains("the relay has closed"), "{ended:?}");
    telnet.wait();

    // Nothing that a reader saw is missing from the log, nor the other way round.
    assert!(log.text().ends_with('\n'));
    assert!(capture.text().lines().filter(|line| line.starts_with('{')).eq(log.text().lines()));
    user.verify(&log);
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
    assert!(relay.logs("snake").is_empty());
}
