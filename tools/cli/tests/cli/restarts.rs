//! A relay that is stopped or killed in mid-match, and started again.

use serde_json::Value;

use crate::support::{Relay, Signal, Stream, User, lasting_address, list, number, wait_until};

const RATE: u64 = 50;

/// Returns the last tick that the first relay showed, and that from which the second went on.
fn restart(signal: Signal) -> (u64, u64) {
    let (user, address, options) =
        (User::new(), lasting_address(), format!("--rate {RATE} --check-every 5"));
    let first = Relay::at(&user, address, &options);
    let over = |scheme| {
        user.start(&format!("bots --json --count 2 --connect {scheme}://{address} {options}"))
    };
    let (groups, guest) = (["udp", "ws"].map(over), first.bots("--room den --password sesame"));
    let seats = first.await_players("snake", 4)["players"].clone();
    first.await_players("den", 1);
    let telnet = first.telnet();
    let capture = Stream::at(telnet.out_path());
    capture.play_on(first.log("snake").last_tick() + RATE);
    first.process.stop(signal);
    telnet.wait();

    let second = Relay::at(&user, address, &options);
    let reopened_at = second.reopened_at("snake");
    let names = |players: &Value| {
        Vec::from_iter(list(players).iter().map(|it| [it["seat"].clone(), it["name"].clone()]))
    };
    assert_eq!(names(&second.await_players("snake", 4)["players"]), names(&seats));
    second.await_players("den", 1);
    second.bots("--room den").wait().refuses(&["has a password"]);
    wait_until("the first log to be finished", || {
        second.logs("snake")[0].extension().unwrap() == "gz"
    });
    let log = second.log("snake");
    log.play_on(RATE);
    assert!(log.events("leave").is_empty());

    Relay::dismiss(guest);
    let accounts = Vec::from_iter(groups.into_iter().flat_map(Relay::dismiss));
    assert!(
        accounts.iter().all(|bot| log.agreement_with(bot).len() >= 10 && bot["reconnects"] != 0)
    );
    let logs = second.logs("snake");
    second.process.stop(Signal::SIGTERM).success();
    let [before, after] = <[_; 2]>::try_from(logs).unwrap().map(|log| user.verify(log));
    assert!(number(&after["first_tick"]) <= number(&before["last_tick"]));
    (capture.reach(), reopened_at)
}

#[test]
fn after_sigterm_a_match_goes_on_with_nothing_lost() {
    let (played, reopened_at) = restart(Signal::SIGTERM);
    assert_eq!(reopened_at, played);
}

#[test]
fn after_kill_9_it_goes_on_with_at_most_a_second_lost() {
    let (played, reopened_at) = restart(Signal::SIGKILL);
    assert!(reopened_at + RATE >= played, "it went on from tick {reopened_at} of {played}");
}

#[test]
fn an_idle_room_leaves_memory_and_comes_back_as_it_was() {
    let user = User::new();
    let relay = Relay::start(&user, "--idle-time 200ms");
    let left_at = relay.visit("--room den --rate 200");
    relay.process.says("the room has left memory room=den");
    wait_until("its log to be gzipped", || {
        relay.logs("den").iter().all(|log| log.extension().unwrap() == "gz")
    });
    assert_eq!(relay.metric("rooms"), 1.0);
    relay.visit("--room den");
    assert!(relay.reopened_at("den") >= left_at);
}
