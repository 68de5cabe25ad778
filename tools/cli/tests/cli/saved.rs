//! `--from`, which starts a room from a log.

use crate::support::{Relay, Signal, User, number};

/// Plays a little, and leaves the log as `saved.jsonl`. Returns a tick with three players.
fn save(user: &User) -> u64 {
    let relay = Relay::start(user, "--set width=21 --rate 40 --check-every 4");
    let bots = relay.bots("--count 3");
    let log = relay.log("snake");
    let tick =
        number(&log.await_event("do", 10)["tick"]).max(number(&log.await_event("join", 3)["tick"]));
    log.play_on(10);
    Relay::dismiss(bots);
    relay.process.stop(Signal::SIGTERM).success();
    std::fs::rename(&log, user.path("saved.jsonl")).unwrap();
    tick
}

#[test]
fn a_relay_or_a_client_starts_a_room_from_any_tick_of_a_log() {
    let user = User::new();
    let tick = save(&user);
    let from = format!("--from saved.jsonl --tick {tick}");
    let relay = Relay::start(&user, &from);
    for (room, options) in [("snake", String::new()), ("again", format!("--room again {from}"))] {
        let bots = relay.bots(&format!("--count 2 {options}"));
        let log = relay.log(room);
        log.await_event("join", 2);
        log.play_on(20);
        assert!(Relay::dismiss(bots).iter().all(|bot| !log.agreement_with(bot).is_empty()));
        assert_eq!(number(&user.verify(&log)["first_tick"]), tick);
        assert_eq!(user.state(&log, tick), user.state("saved.jsonl", tick));
        assert_eq!(log.lines("tickwire")[0]["epoch"], 1);
    }
}

#[test]
fn what_cannot_be_resumed_is_refused_with_the_cause() {
    let user = User::new();
    save(&user);
    user.write("notes.txt", "milk\neggs\n");
    user.run("relay --from notes.txt").refuses(&["notes.txt", "not a Tickwire log"]);
    user.run("relay --from saved.jsonl --tick 999999").refuses(&["no tick 999999"]);
    user.run("relay chess --from saved.jsonl").refuses(&["a log of snake, not of chess"]);
    user.run("relay --from saved.jsonl --seed 1").refuses(&["--seed"]);
    user.run("relay --tick 5").refuses(&["--from"]);
}

#[test]
fn a_state_that_the_log_contradicts_is_refused_naming_a_snapshot() {
    let user = User::new();
    user.fetch("late-joins.jsonl");
    // Other events lead to other states, just as other rules do.
    let turn = r#"{"seat":3,"do":{"Turn":"Left"}}"#;
    let altered = user.read("late-joins.jsonl").replace(turn, &turn.replace("Left", "Right"));
    user.write("altered", altered);
    let relay = "relay --listen 127.0.0.1:0 --inspect 127.0.0.1:0 --from altered";
    user.run(relay).refuses(&["altered", "contradicts", "RULES"]);
    let refused = user.run(&format!("{relay} --tick 97"));
    let advice = refused.err.split_once("snapshot, use ").map(|(_, rest)| rest.trim().to_owned());
    refused.refuses(&["at tick 100", "without a new RULES", "log was altered"]);

    let relay = Relay::start(&user, &format!("--from altered {}", advice.unwrap()));
    relay.process.stop(Signal::SIGTERM).success();
    assert!(user.run("state altered --tick 97").success().err.contains("does not verify"));
}
