//! Snake's figures, from a real relay and real bots on loopback. It takes about five minutes.

#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/cli/support/mod.rs"]
mod support;

use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;
use support::{Process, Relay, Signal, User, list, number};

const CARRIERS: [&str; 2] = ["ws", "udp"];
/// Long enough to take in a regular sync.
const TRAFFIC_TIME: Duration = Duration::from_secs(40);
const JOINS: usize = 21;
const VERIFY_RUNS: usize = 11;
const RATE: u64 = 10;
const HOUR_TICKS: u64 = 3600 * RATE;

fn main() {
    for carrier in CARRIERS {
        traffic(carrier);
        joining(carrier);
    }
    an_hour();
}

fn bots(user: &User, relay: &Relay, carrier: &str, options: &str) -> Process {
    user.start(&format!("bots --json --connect {carrier}://{} {options}", relay.listen))
}

/// The median and the highest.
fn spread(values: impl IntoIterator<Item = u64>) -> (u64, u64) {
    let mut values = Vec::from_iter(values);
    values.sort_unstable();
    (values[values.len() / 2], values[values.len() - 1])
}

fn traffic(carrier: &str) {
    let user = User::new();
    let relay = Relay::start(&user, "");
    let players = bots(&user, &relay, carrier, "--count 8");
    sleep(TRAFFIC_TIME);
    let accounts = Relay::dismiss(players);
    let per_second = |bot: &Value, key| {
        number(&bot[key]) * RATE / (number(&bot["last_tick"]) - number(&bot["first_tick"]))
    };
    for (key, way) in [("bytes_in", "received"), ("bytes_out", "sent")] {
        let (median, most) = spread(accounts.iter().map(|bot| per_second(bot, key)));
        println!("{carrier}, 8 players: payload {way}: median {median} B/s, most {most} B/s");
    }
}

fn joining(carrier: &str) {
    let user = User::new();
    let relay = Relay::start(&user, "");
    let _players = bots(&user, &relay, carrier, "--count 31");
    let log = relay.log("snake");
    log.play_on(5 * RATE);
    let (median, most) = spread((0..JOINS).map(|_| {
        let joiner = bots(&user, &relay, carrier, "--seconds 0.5").wait().success().json();
        number(&joiner["bots"][0]["join_ms"])
    }));
    println!("{carrier}, joining 31 players: median {median} ms, most {most} ms");
}

/// The hour is played 24 times as fast, and its header then set to the game's own rate.
fn an_hour() {
    let user = User::new();
    let relay = Relay::start(&user, &format!("--rate {} --check-every {RATE}", 24 * RATE));
    let players = relay.bots("--count 32");
    let log = relay.log("snake");
    while log.last_tick() < HOUR_TICKS {
        sleep(Duration::from_secs(5));
    }
    Relay::dismiss(players);
    relay.process.stop(Signal::SIGTERM).success();

    let text = log.text().replacen(&format!("\"rate\":{}", 24 * RATE), "\"rate\":10", 1);
    let last_check = text.find(&format!("{{\"check\":{HOUR_TICKS},")).unwrap();
    let hour = &text[..=last_check + text[last_check..].find('\n').unwrap()];
    user.write("hour.jsonl", hour);
    let verdict = user.verify("hour.jsonl");
    let (median, most) = spread((0..VERIFY_RUNS).map(|_| {
        let started = Instant::now();
        assert!(user.tickwire("verify hour.jsonl").output().unwrap().status.success());
        started.elapsed().as_millis().try_into().unwrap()
    }));
    let state = user.state("hour.jsonl", HOUR_TICKS);
    let cells: usize = list(&state["snakes"]).iter().map(|snake| list(&snake["body"]).len()).sum();
    println!(
        "an hour of 32 players: {} ticks, {} commands, {} hashes, {} bytes, {cells} cells covered",
        verdict["last_tick"],
        hour.matches("\"do\":").count(),
        verdict["checks"],
        hour.len(),
    );
    println!("verifying it: median {median} ms, most {most} ms");
}
