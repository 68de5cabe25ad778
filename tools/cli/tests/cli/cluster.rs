//! Several relays on a real `nats-server`.

use serde_json::Value;

use crate::support::{
    Nats, Process, Relay, Signal, Stream, User, list, number, wait_for, wait_until,
};

const ROOM: &str = "--room den --password sesame --rate 40 --check-every 4";

/// Three relays, and in a room on the first a bot that has come in through each.
fn start<'a>(user: &'a User, nats: &Nats<'a>) -> ([Relay<'a>; 3], Vec<Process>) {
    let relays = ["a", "b", "c"].map(|name| nats.relay(name, ""));
    let mut bots = Vec::new();
    for (relay, scheme) in relays.iter().zip(["", "ws://", "udp://"]) {
        bots.push(user.start(&format!("bots --json --connect {scheme}{} {ROOM}", relay.listen)));
        relays[0].await_players("den", bots.len());
    }
    assert!(relays[1..].iter().all(|relay| !relay.runs("den")));
    relays[0].log("den").play_on(40);
    (relays, bots)
}

fn await_owner<'a, 'b>(relays: &'b [Relay<'a>]) -> &'b Relay<'a> {
    let owner = wait_for("another owner", || relays.iter().find(|relay| relay.runs("den")));
    owner.await_players("den", 3);
    owner
}

/// Holds the bots to the stored stream, in which nobody may have lost a seat, and returns that.
fn finish(user: &User, nats: &Nats, owner: &Relay, bots: Vec<Process>) -> Stream {
    let log = owner.log("den");
    log.play_on(40);
    let played = log.last_tick();
    let stored = wait_for("NATS to catch up", || {
        Some(nats.stream("den")).filter(|it| it.last_tick() >= played)
    });
    assert!(stored.events("leave").is_empty());
    user.verify(&stored);
    for bot in bots.into_iter().flat_map(Relay::dismiss) {
        assert!(stored.agreement_with(&bot).len() > 15, "{bot}");
    }
    assert!(!stored.text().contains("sesame"));
    stored
}

fn epochs(stream: &Stream) -> Vec<u64> {
    stream.lines("tickwire").iter().map(|header| number(&header["epoch"])).collect()
}

#[test]
fn a_room_outlives_an_owner_that_is_killed_and_then_one_that_is_stopped() {
    let user = User::new();
    let nats = Nats::start(&user);
    let ([first, second, third], bots) = start(&user, &nats);
    first.process.stop(Signal::SIGKILL);
    let mut relays = vec![second, third];
    let owner = await_owner(&relays).listen;
    relays.sort_by_key(|relay| relay.listen == owner);
    relays[0].bots("--room den").wait().refuses(&["has a password"]);

    let stopping = relays.pop().unwrap();
    let log = stopping.log("den");
    log.play_on(20);
    stopping.process.stop(Signal::SIGTERM).success();
    let last = await_owner(&relays);
    assert_eq!(last.process.says("is reopened room=den tick="), log.reach().to_string());
    assert_eq!(epochs(&finish(&user, &nats, last, bots)), [0, 1, 2]);
}

#[test]
fn a_draining_relay_hands_its_rooms_on_and_sends_new_ones_elsewhere() {
    let user = User::new();
    let nats = Nats::start(&user);
    let (relays, bots) = start(&user, &nats);
    relays[0].admin("drain").success();
    let owner = await_owner(&relays[1..]);
    relays[0].visit("--room other");
    assert!(relays[0].logs("other").is_empty() && !relays[0].runs("den"));
    assert_eq!(epochs(&finish(&user, &nats, owner, bots)), [0, 1]);
}

#[test]
fn a_frozen_owner_that_wakes_adds_nothing_to_the_stream_and_sends_its_clients_on() {
    let user = User::new();
    let nats = Nats::start(&user);
    let (relays, bots) = start(&user, &nats);
    // This one is frozen with it, so it is still connected when both wake.
    let loyal = relays[0].bots(&format!("{ROOM} --record loyal"));
    relays[0].await_players("den", 4);
    loyal.signal(Signal::SIGSTOP);
    relays[0].process.signal(Signal::SIGSTOP);
    let owner = await_owner(&relays[1..]);
    let taken_at: u64 = owner.process.says("is reopened room=den tick=").parse().unwrap();
    relays[0].process.signal(Signal::SIGCONT);
    loyal.signal(Signal::SIGCONT);

    let words = relays[0].process.says("another relay has taken the room over");
    assert!(words.contains(&owner.listen.to_string()), "{words}");
    owner.await_players("den", 4);
    wait_until("the room to have gone", || !relays[0].runs("den"));
    let log = owner.log("den");
    log.play_on(40);
    let stored = wait_for("NATS to catch up", || {
        Some(nats.stream("den")).filter(|it| it.last_tick() > taken_at + 40)
    });
    user.verify(&stored);
    assert_eq!(epochs(&stored), [0, 1]);
    // After the second header stands the new owner's log, and nothing else.
    let text = stored.text();
    assert!(log.text().starts_with(&text[text.rfind(r#"{"tickwire""#).unwrap()..]));
    for bot in bots
        .into_iter()
        .chain([loyal])
        .flat_map(|bots| list(&bots.stop(Signal::SIGINT).success().json()["bots"]).to_vec())
    {
        assert!(log.agreement_with(&bot).len() >= 10, "{bot}");
    }
}

#[test]
fn a_match_plays_on_through_ten_seconds_without_nats_and_its_stream_catches_up() {
    let user = User::new();
    let mut nats = Nats::start(&user);
    let (relays, bots) = start(&user, &nats);
    nats.kill();
    let (log, newcomer) = (relays[0].log("den"), relays[1].bots("--room other"));
    log.play_on(10 * 40);
    newcomer.wait().refuses(&["NATS is out of reach"]);
    assert!(
        relays[0].metric("nats_up") == 0.0
            && relays[0].metric(r#"unwritten_bytes{store="nats"}"#) > 0.0
    );

    nats.launch();
    // One who asks at once must not take the room from its owner.
    relays[1].process.says("NATS is back");
    relays[1].bots(&format!("{ROOM} --seconds 0")).wait();
    let played = log.text();
    wait_until("NATS to catch up", || nats.stream("den").text().starts_with(&played));
    assert_eq!(epochs(&nats.stream("den")), [0]);
    assert!(bots.into_iter().flat_map(Relay::dismiss).all(|bot: Value| bot["reconnects"] == 0));
}

#[test]
fn a_stream_begins_again_on_a_server_that_has_lost_its_data() {
    let user = User::new();
    let mut nats = Nats::start(&user);
    let (relays, bots) = start(&user, &nats);
    nats.kill();
    std::fs::remove_dir_all(user.path("nats")).unwrap();
    nats.launch();
    relays[0].process.says("NATS has lost some of the room's stream");
    wait_until("another part", || !nats.stream("den").lines("check").is_empty());
    finish(&user, &nats, &relays[0], bots);
}

#[test]
fn a_full_relay_sends_a_new_room_to_another() {
    let user = User::new();
    let nats = Nats::start(&user);
    let full = nats.relay("a", "--max-rooms 1");
    wait_until("its standing room", || full.runs("snake"));
    let spare = nats.relay("b", "");
    let _bots = full.bots("--room den");
    spare.await_players("den", 1);
    assert!(spare.runs("den"));
}

#[test]
fn a_cluster_that_cannot_be_joined_is_explained_without_its_password() {
    let user = User::new();
    let nats = Nats::start(&user);
    let join = |url: String| {
        user.start(&format!("relay --listen 127.0.0.1:0 --inspect 127.0.0.1:0 --cluster {url}"))
    };
    let nobody = crate::support::lasting_address();
    for (relay, words) in [
        (join(format!("nats://relay:sesame@{}", nats.address)), "authorization"),
        (join(format!("nats://relay:sesame@{nobody}")), "refused"),
        (join("http://relay:sesame@host".into()), "expected a URL"),
    ] {
        let ended = relay.wait();
        assert!(!ended.err.contains("sesame"), "{ended:?}");
        ended.refuses(&["cannot join the cluster", words]);
    }
}
