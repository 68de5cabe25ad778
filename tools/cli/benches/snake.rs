//! Snake's figures, from a real relay and real bots on loopback. It takes about two minutes.

#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/cli/support/mod.rs"]
mod support;

use std::thread::sleep;
use std::time::Duration;

use serde_json::Value;
use support::{Process, Relay, User, number};

const CARRIERS: [&str; 2] = ["ws", "udp"];
/// Long enough to take in a regular sync.
const TRAFFIC_TIME: Duration = Duration::from_secs(40);
const JOINS: usize = 21;
const RATE: u64 = 10;

fn main() {
    let asked = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let parts: [(&str, fn()); 2] = [
        ("traffic", || CARRIERS.into_iter().for_each(traffic)),
        ("joining", || CARRIERS.into_iter().for_each(joining)),
    ];
    for (name, measure) in parts {
        if asked.as_ref().is_none_or(|asked| asked == name) {
            measure();
        }
    }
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
