//! Peers in network namespaces: how long a succession pauses play, and what a full room sends. And
//! the same room on a relay.

#[path = "../tests/cli/support/mod.rs"]
#[expect(dead_code, unused_imports)]
mod support;

use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::Value;
use support::{Machine, Process, Relay, Signal, Stream, User, list, number};

const RUNS: usize = 7;
const COUNTED_TIME: Duration = Duration::from_secs(20);

fn main() {
    let wanted = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let wants = |part: &str| wanted.is_empty() || wanted.iter().any(|word| word == part);
    if wants("succession") {
        for game in ["snake", "space"] {
            pauses(game, "quits", Signal::SIGINT, 1);
            pauses(game, "is killed", Signal::SIGKILL, 1);
            pauses(game, "is killed with the next in line", Signal::SIGKILL, 2);
        }
    }
    if wants("crowd") {
        crowd();
    }
    if wants("relay") {
        crowd_on_a_relay();
    }
}

/// Starts `count` peers on `machine`, and waits until `stream` shows `total` joins.
fn join(machine: &Machine, game: &str, count: usize, stream: &Stream, total: usize) -> Process {
    let bots = machine.start(&format!("bots {game} --lan --json --count {count}"));
    stream.await_event("join", total);
    bots
}

fn first(user: &User, machine: &Machine, game: &str) -> (Process, Stream) {
    let bot = machine.start(&format!("bots {game} --lan --json --record first"));
    let stream = Stream::at(user.path("first"));
    stream.await_event("join", 1);
    (bot, stream)
}

fn most(accounts: &[Value], key: &str) -> u64 {
    accounts.iter().map(|account| number(&account[key])).max().unwrap()
}

/// Stops bots that must have lost nothing.
fn accounts(bots: Process) -> Vec<Value> {
    let accounts = list(&bots.stop(Signal::SIGINT).success().json()["bots"]).to_vec();
    assert!(accounts.iter().all(|bot| bot["sent"] == bot["applied"] && bot["repairs"] == 0));
    accounts
}

fn pauses(game: &str, how: &str, signal: Signal, going: usize) {
    let pause_ms = |_| {
        let user = User::new();
        let (_switch, machines) = Machine::bridged(&user, 3);
        let (sequencer, stream) = first(&user, &machines[0], game);
        let next = join(&machines[1], game, 1, &stream, 2);
        let survivors = join(&machines[2], game, 6, &stream, 8);
        [&sequencer, &next].iter().take(going).for_each(|peer| peer.signal(signal));
        sleep(Duration::from_millis(1500));
        most(&accounts(survivors), "longest_gap_ms")
    };
    let mut pauses = Vec::from_iter((0..RUNS).map(pause_ms));
    pauses.sort();
    println!(
        "{game}, the sequencer {how}: median {} ms, longest {}",
        pauses[RUNS / 2],
        pauses[RUNS - 1]
    );
}

/// The packets that a machine's cable has brought it, and the bytes that it has sent on it.
fn counters(machine: &Machine) -> [u64; 2] {
    let link: Value = serde_json::from_str(&machine.shell("ip -s -j link show eth0")).unwrap();
    [&link[0]["stats64"]["rx"]["packets"], &link[0]["stats64"]["tx"]["bytes"]].map(number)
}

fn crowd() {
    let user = User::new();
    let (_switch, machines) = Machine::bridged(&user, 3);
    let [home, others, bystander] = &machines[..] else { unreachable!() };
    let (sequencer, stream) = first(&user, home, "space");
    let witness = join(others, "space", 1, &stream, 2);
    let crowd = join(others, "space", 253, &stream, 255);
    // A new interface spends its first seconds announcing its IPv6 address.
    sleep(Duration::from_secs(10));

    let read = || (counters(home), counters(bystander), stream.last_tick(), Instant::now());
    let before = read();
    sleep(COUNTED_TIME);
    let after = read();
    let per_second = |count: u64| count as f64 / (after.3 - before.3).as_secs_f64();
    println!("255 peers: {:.1} ticks a second", per_second(after.2 - before.2));
    println!("the sequencer sends {:.0} kB/s", per_second(after.0[1] - before.0[1]) / 1000.0);
    println!("a bystander receives {:.2} packets a second", per_second(after.1[0] - before.1[0]));

    assert!(stream.lines("tickwire").len() == 1 && stream.events("leave").is_empty());
    let last_tick = stream.last_tick();
    sequencer.stop(Signal::SIGKILL);
    sleep(Duration::from_secs(3));
    let (witness, crowd) = (accounts(witness), accounts(crowd));
    assert!(crowd.iter().all(|bot| number(&bot["last_tick"]) > last_tick + 30));
    let checks = crowd.iter().map(|bot| stream.agreement_with(bot).len()).min().unwrap();
    println!("each agreed with its recording at {checks} checks or more; then it was killed");
    print_waits(&witness, &crowd);
}

/// The witness has a process to itself, so it waits for the room and not for other bots' turns.
fn print_waits(witness: &[Value], crowd: &[Value]) {
    let [alone, among] = [witness, crowd].map(|bots| most(bots, "longest_gap_ms"));
    println!("the longest wait for a tick: {alone} ms, and {among} ms among bots in one thread");
}

fn crowd_on_a_relay() {
    let user = User::new();
    let relay = Relay::start(&user, "space");
    let witness = relay.bots("space");
    let log = relay.log("space");
    let crowd = relay.bots("space --count 254");
    log.await_event("join", 255);

    let stat = format!("/proc/{}/stat", relay.process.id());
    let busy_s = || {
        let stat = std::fs::read_to_string(&stat).unwrap();
        stat.split(' ')
            .skip(13)
            .take(2)
            .map(|ticks| ticks.parse::<f64>().unwrap() / 100.0)
            .sum::<f64>()
    };
    let before = (busy_s(), log.last_tick(), Instant::now());
    sleep(COUNTED_TIME);
    let (ticks, elapsed_s) = (log.last_tick() - before.1, before.2.elapsed().as_secs_f64());
    println!("255 bots on a relay: {:.1} ticks a second", ticks as f64 / elapsed_s);
    println!("the relay takes {:.0}% of a core", 100.0 * (busy_s() - before.0) / elapsed_s);
    let (witness, crowd) = (accounts(witness), accounts(crowd));
    let seconds = (most(&witness, "last_tick") - most(&witness, "first_tick")) as f64 / 30.0;
    println!("a client receives {:.1} kB/s", most(&witness, "bytes_in") as f64 / seconds / 1000.0);
    print_waits(&witness, &crowd);
    user.verify(log);
}
