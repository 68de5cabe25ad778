//! A full room of Legion on a real relay over loopback: 15 bots on one connection, and newcomers.
//! It takes under two minutes.

#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/cli/support/mod.rs"]
mod support;

use support::{Relay, User, number};

const ROOM: &str = "legion --seed 1 --set units=50000";
const RATE: u64 = 20;
/// Before each newcomer. The longest leaves the room's snapshot nearly as old as it gets.
const PAUSES_S: [u64; 3] = [2, 10, 24];
const JOINS: usize = PAUSES_S.len();

fn main() {
    let user = User::new();
    let relay = Relay::start(&user, ROOM);
    let bots = relay.bots(&format!("{ROOM} --local 15"));
    relay.await_players("legion", 15);
    let log = relay.log("legion");
    // By then the towns have filled the world.
    log.play_on(40 * RATE);
    let mut newcomers = Vec::from_iter(PAUSES_S.map(|pause| {
        log.play_on(pause * RATE);
        relay.bots(&format!("{ROOM} --seconds 5")).wait().success().json()["bots"][0].clone()
    }));
    let host = Relay::dismiss(bots).remove(0);
    let units = user.state(&log, log.last_tick() - 2 * RATE)["units"].as_array().map(Vec::len);
    println!("units at the end: {}", units.expect("they are a list"));

    let ticks = number(&host["last_tick"]) - number(&host["first_tick"]);
    let [received, sent] = ["bytes_in", "bytes_out"].map(|key| number(&host[key]) * RATE / ticks);
    println!(
        "the bots' connection: {received} B/s of payload received, {sent} sent with its uploads"
    );
    newcomers.sort_by_key(|it| number(&it["join_ms"]));
    let [median, slowest] = [JOINS / 2, JOINS - 1].map(|at| number(&newcomers[at]["join_ms"]));
    println!("a newcomer is playing after {median} ms at the median, and {slowest} ms at most");
    for account in newcomers.iter().chain([&host]) {
        assert!(account["repairs"] == 0 && !log.agreement_with(account).is_empty(), "{account}");
    }
    println!("nobody has desynced");
}
