//! A relay in trouble: how long a restart or a takeover pauses play, what abuse does to a match,
//! what many stored rooms cost, and whether hours of coming and going leave anything behind.

#[path = "../tests/cli/support/mod.rs"]
#[expect(dead_code, unused_imports)]
mod support;

use std::io::Write;
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use support::abuse::{Stranger, gzip_bomb, hello};
use support::{Nats, Process, Relay, Signal, Stream, User, lasting_address, number, wait_for};
use tickwire_protocol::wire::ToRelay;

const RUNS: usize = 7;
const SIEGE_TIME: Duration = Duration::from_secs(60);
const SOAK_MINUTES: u64 = 20;

fn main() {
    let wanted = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let names = |part: &str| wanted.iter().any(|word| word == part);
    if wanted.is_empty() || names("restart") {
        for signal in [Signal::SIGTERM, Signal::SIGKILL] {
            report(&format!("a restart after {signal}"), |run| restart(signal, run));
        }
        for signal in [Signal::SIGTERM, Signal::SIGKILL, Signal::SIGSTOP] {
            report(&format!("a takeover after {signal}"), |run| takeover(signal, run));
        }
    }
    if wanted.is_empty() || names("siege") {
        siege();
    }
    if wanted.is_empty() || names("stored") {
        [10, 10_000].into_iter().for_each(stored);
    }
    if names("soak") {
        soak();
    }
}

struct Outage {
    pause_ms: u64,
    lost_ticks: u64,
}

fn report(what: &str, run: impl Fn(usize) -> Outage) {
    let mut outages = Vec::from_iter((0..RUNS).map(run));
    outages.sort_by_key(|outage| outage.pause_ms);
    let (median, longest) = (outages[RUNS / 2].pause_ms, outages[RUNS - 1].pause_ms);
    let lost = outages.iter().map(|outage| outage.lost_ticks).max().unwrap();
    println!("{what}: median {median} ms, longest {longest}, at most {lost} ticks lost");
}

/// Plays for a time that differs with `run`, so that the signal meets every phase of a batch.
fn interrupt(relay: &Relay, signal: Signal, run: usize) -> u64 {
    relay.await_players("den", 8);
    sleep(Duration::from_millis(1500 + 57 * run as u64));
    let mut telnet = relay.telnet();
    telnet.keyboard().write_all(b"den\n").unwrap();
    Stream::at(telnet.out_path()).play_on(5);
    relay.process.signal(signal);
    sleep(Duration::from_millis(50));
    Stream::at(telnet.out_path()).reach()
}

fn outage(next: &Relay, bots: Process, played: u64) -> Outage {
    let reopened_at: u64 = next.process.says("is reopened room=den tick=").parse().unwrap();
    next.process.says("a log is begun room=den");
    next.await_players("den", 8);
    next.log("den").play_on(30);
    let pauses = Relay::dismiss(bots).into_iter().map(|bot| number(&bot["longest_gap_ms"]));
    Outage { pause_ms: pauses.max().unwrap(), lost_ticks: played.saturating_sub(reopened_at) }
}

fn restart(signal: Signal, run: usize) -> Outage {
    let (user, address) = (User::new(), lasting_address());
    let first = Relay::at(&user, address, "");
    let bots = first.bots("space --room den --count 8");
    let played = interrupt(&first, signal, run);
    first.process.wait();
    outage(&Relay::at(&user, address, ""), bots, played)
}

fn takeover(signal: Signal, run: usize) -> Outage {
    let user = User::new();
    let nats = Nats::start(&user);
    let [owner, others @ ..] = ["a", "b", "c"].map(|name| nats.relay(name, ""));
    let bots = owner.bots("space --room den --count 8");
    let played = interrupt(&owner, signal, run);
    let has_room = |relay: &&Relay| relay.process.err().contains("is reopened room=den");
    outage(wait_for("another owner", || others.iter().find(has_room)), bots, played)
}

/// A line of `/proc/PID/status`, in MiB.
fn memory_mib(process: &Process, key: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", process.id())).unwrap();
    let kib = status.split_once(key).unwrap().1.split_whitespace().next().unwrap();
    kib.parse::<f64>().unwrap() / 1024.0
}

/// Has `count` rooms stored, each after a short sitting, and times the relay's start and reopenings.
fn stored(count: usize) {
    let (user, options) = (User::new(), "--log-level warn --idle-time 100ms");
    let relay = Relay::start(&user, options);
    let stranger = |relay: &Relay| Stranger { relay: relay.listen, host: 1 };
    let reopen = |relay: &Relay, room: usize| {
        let (hello, began) = (hello(&format!("r{room}")), Instant::now());
        stranger(relay).enter(&hello).map(|_| began.elapsed()).unwrap()
    };
    let (founder, lanes) = (stranger(&relay), 50);
    thread::scope(|scope| {
        for lane in 0..lanes {
            let rooms = (lane..count).step_by(lanes).map(|room| hello(&format!("r{room}")));
            scope.spawn(move || {
                rooms.for_each(|hello| _ = founder.sit(&hello).send(&ToRelay::Goodbye.encode()));
            });
        }
    });
    wait_for("the rooms to leave memory", || (relay.metric("rooms") == 1.0).then_some(()));
    let listed = relay.admin("--json rooms").success().json();
    assert_eq!(support::list(&listed["rooms"]).len(), count + 1);
    relay.process.stop(Signal::SIGTERM).success();

    let (mut starts, mut firsts, mut reopenings) = (Vec::new(), Vec::new(), Vec::new());
    let mut most_mib = 0.0_f64;
    for run in 0..RUNS {
        let began = Instant::now();
        let relay = Relay::start(&user, options);
        starts.push(began.elapsed());
        firsts.push(reopen(&relay, 0));
        // By then the relay has looked through its folder.
        sleep(Duration::from_secs(2));
        reopenings.extend((1..10).map(|room| reopen(&relay, (room * count / 10 + run) % count)));
        sleep(Duration::from_millis(500));
        most_mib = most_mib.max(memory_mib(&relay.process, "VmHWM:"));
        relay.process.stop(Signal::SIGTERM).success();
    }
    let [start, first, reopening] = [starts, firsts, reopenings].map(|mut times| {
        times.sort();
        format!("median {:.1?}, longest {:.1?}", times[times.len() / 2], times[times.len() - 1])
    });
    println!(
        "{count} stored rooms\n  start: {start}\n  reopening at once: {first}\n  later: {reopening}"
    );
    println!("  memory: at most {most_mib:.1} MiB");
}

fn siege() {
    let user = User::new();
    let relay = Relay::start(&user, "space");
    let (bots, _guard) =
        (relay.bots("space --count 8"), relay.bots("--room den --password sesame"));
    relay.await_players("space", 8);
    relay.await_players("den", 1);
    let (log, bomb) = (relay.log("space"), gzip_bomb());
    let abuses: [&(dyn Fn(Stranger) + Sync); 8] = [
        &|stranger| drop(stranger.floods_commands("flood")),
        &|stranger| drop(stranger.nests_deeply("nest")),
        &|stranger| _ = stranger.sends_a_huge_frame("frame"),
        &|stranger| drop(stranger.uploads("bomb", &bomb)),
        &|stranger| stranger.says_nothing(600),
        &|stranger| stranger.never_reads("deaf"),
        &|stranger| _ = stranger.creates_rooms(100),
        &|stranger| _ = stranger.guesses("den", 100),
    ];

    let (calm_mib, first_tick) = (memory_mib(&relay.process, "VmRSS:"), log.last_tick());
    let (began, listen) = (Instant::now(), relay.listen);
    thread::scope(|scope| {
        for (abuse, hosts) in abuses.into_iter().zip((0..).map(|kind| 2 + kind * 30)) {
            // Thirty addresses take turns at each kind, as one would soon be refused outright.
            let turns = (hosts..hosts + 30).cycle().take_while(|_| began.elapsed() < SIEGE_TIME);
            scope.spawn(move || {
                for host in turns {
                    abuse(Stranger { relay: listen, host });
                    sleep(Duration::from_millis(100));
                }
            });
        }
    });
    let rate = (log.last_tick() - first_tick) as f64 / began.elapsed().as_secs_f64();
    let waits = Relay::dismiss(bots).into_iter().map(|bot| number(&bot["longest_gap_ms"]));
    println!("under abuse: {rate:.1} ticks a second, longest wait {} ms", waits.max().unwrap());
    let peak_mib = memory_mib(&relay.process, "VmHWM:");
    println!("memory: {calm_mib:.0} MiB before, at most {peak_mib:.0} MiB");
    for cause in ["connections", "rate", "rooms", "password", "invalid", "stalled"] {
        println!("turned away for {cause}: {}", relay.turned_away(cause));
    }
}

/// One relay alone and one in a cluster get the same visitors.
fn soak() {
    const OPTIONS: &str = "--idle-time 5s --keep-time 1min --max-log-size 256KiB";
    let user = User::new();
    let nats = Nats::start(&user);
    let relays = [Relay::start(&user, OPTIONS), nats.relay("clustered", OPTIONS)];
    let _regulars = relays.each_ref().map(|relay| relay.bots("--count 4"));
    let (began, mut visits) = (Instant::now(), 0);
    println!("minute, visits, then MiB and descriptors of the lone relay and the clustered one");
    for minute in 1..=SOAK_MINUTES {
        while began.elapsed().as_secs() < minute * 60 - 8 {
            let visitors = relays.each_ref().map(|relay| visit(&user, relay, visits));
            let _readers = relays.each_ref().map(Relay::telnet);
            sleep(Duration::from_millis(700));
            // Half of them say goodbye.
            let signal = [Signal::SIGINT, Signal::SIGKILL][visits % 2];
            visitors.into_iter().flatten().for_each(|visitor| drop(visitor.stop(signal)));
            visits += 1;
        }
        // Descriptors are counted once the last visitors' rooms have had time to close.
        sleep(Duration::from_secs(8));
        let usage = relays.each_ref().map(|relay| {
            let descriptors = std::fs::read_dir(format!("/proc/{}/fd", relay.process.id()));
            (memory_mib(&relay.process, "VmRSS:"), descriptors.unwrap().count())
        });
        println!("{minute} {} {usage:.1?}", visits * 6);
    }
}

/// Two bots come to the standing room and four to a new one.
fn visit(user: &User, relay: &Relay, number: usize) -> [Process; 2] {
    let scheme = ["udp", "ws", "http"][number % 3];
    let bots = |options: &str| {
        user.start(&format!("bots --connect {scheme}://{} {options}", relay.listen))
    };
    [bots("--count 2"), bots(&format!("--count 4 --room r{number}"))]
}
