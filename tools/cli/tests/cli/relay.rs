//! How `relay` ends, and what it leaves behind.

use crate::support::{Process, Relay, Signal, Stream, User};

#[test]
fn ctrl_c_closes_the_relay_cleanly() {
    closes_cleanly(Signal::SIGINT);
}

#[test]
fn sigterm_closes_the_relay_cleanly() {
    closes_cleanly(Signal::SIGTERM);
}

#[test]
fn a_hang_up_closes_the_relay_cleanly() {
    closes_cleanly(Signal::SIGHUP);
}

#[test]
fn under_nohup_a_relay_and_its_bots_outlive_a_hang_up() {
    let user = User::new();
    let nohup = |arguments: &str| -> Process {
        let mut command = user.command("nohup", "");
        user.spawn(command.arg(env!("CARGO_BIN_EXE_tickwire")).args(arguments.split(' ')))
    };
    let relay = nohup("relay --listen 127.0.0.1:0 --inspect 127.0.0.1:0 --rate 100");
    let relay = Relay::of(&user, relay);
    let bots = nohup(&format!("bots --json --connect {}", relay.listen));
    let log = relay.log("snake");
    log.await_event("join", 1);
    relay.process.signal(Signal::SIGHUP);
    bots.signal(Signal::SIGHUP);
    log.play_on(100);
    assert!(log.events("leave").is_empty());
    Relay::dismiss(bots);
    relay.process.stop(Signal::SIGTERM).success();
}

#[test]
fn a_second_signal_cuts_the_clean_end_short() {
    let user = User::new();
    let relay = Relay::start(&user, "");
    let bots = relay.bots("");
    relay.log("snake").await_event("join", 1);
    // The bots get both signals at once, and their clean end waits on a relay that cannot answer.
    relay.process.signal(Signal::SIGSTOP);
    for signal in [Signal::SIGSTOP, Signal::SIGINT, Signal::SIGTERM] {
        bots.signal(signal);
    }
    bots.stop(Signal::SIGCONT).exits(130);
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
