//! How fast a log is simulated again, and sought in.

mod record;

use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::time::Instant;

use tickwire_games::pirates::{Pirates, PiratesBot};
use tickwire_games::sandbox::{Sandbox, SandboxBot};
use tickwire_games::snake::{Snake, SnakeBot};
use tickwire_games::space::{Space, SpaceBot};
use tickwire_protocol::Line;
use tickwire_replay::{Games, Timeline};
use tickwire_sim::{Game, Plain, Rng, Simulation, TickEvents};

use crate::child::{memory_kib, this_program};
use crate::{chart, median, percentile};

const RUNS: usize = 11;
const SEEKS: usize = 100;

fn games() -> Games {
    let mut games = Games::new();
    games.add::<Snake>().add::<Pirates>().add::<Space>().add::<Sandbox>();
    games
}

fn seconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

pub fn report(work: &Path) {
    let snake = record::log::<Snake, SnakeBot>(work, 1);
    simulate_again(&snake);
    let logs = [
        ("Snake, 32 players, 1 h", snake),
        ("Snake, 32 players, 10 h", record::log::<Snake, SnakeBot>(work, 10)),
        ("Pirates, 64 players, 1 h", record::log::<Pirates, PiratesBot>(work, 1)),
        ("Space, 255 players, 1 h", record::log::<Space, SpaceBot>(work, 1)),
        ("Sandbox, 16 players, 1 h", record::log::<Sandbox, SandboxBot>(work, 1)),
    ];
    println!("\n| Log | Size | Opening | A seek, median | The slowest | Most memory |");
    println!("| --- | --- | --- | --- | --- | --- |");
    let bars = logs.map(|(name, log)| {
        // A process of its own has a peak of memory of its own.
        let printed = this_program().arg("--seek").arg(&log).output().unwrap();
        assert!(printed.status.success(), "{printed:?}");
        let figures = String::from_utf8(printed.stdout).unwrap();
        let figures = Vec::from_iter(figures.split_whitespace().map(|it| it.parse::<f64>().unwrap()));
        let [opening_s, median_ms, slowest_ms, mib] = figures[..] else { panic!("{figures:?}") };
        let megabytes = log.metadata().unwrap().len() / 1_000_000;
        println!("| {name} | {megabytes} MB | {opening_s:.2} s | {median_ms:.1} ms | {slowest_ms:.1} ms | {mib:.1} MiB |");
        (format!("Tickwire: {name}"), slowest_ms)
    });
    chart::bars(work, "replay", "The slowest seek, ms", 1, &bars);
}

/// Once from events in memory, as in catching up or rolling back, and once from the log's text.
fn simulate_again(log: &Path) {
    let (text, mut ticks, mut last_hash) =
        (std::fs::read_to_string(log).unwrap(), Vec::new(), None);
    for line in text.lines().filter_map(|line| Line::parse(line).unwrap()) {
        match line {
            Line::Tick(tick, events) => {
                ticks.resize(tick as usize - 1, TickEvents::default());
                ticks.push(events);
            }
            Line::Check(_, hash) => last_hash = Some(hash),
            _ => {}
        }
    }
    let from_memory_s = median((0..RUNS).map(|_| {
        let mut state = Simulation::<Snake>::new(&Plain::default(), 1).unwrap();
        let taken = seconds(|| ticks.iter().for_each(|tick| drop(state.advance(tick).unwrap())));
        assert_eq!(Some(state.save().unwrap().hash()), last_hash);
        taken
    }));
    let verify = || assert!(tickwire_replay::verify(&games(), text.as_bytes()).unwrap().ok());
    let from_text_s = median((0..RUNS).map(|_| seconds(verify)));
    println!(
        "An hour of {} with 32 players has {} ticks and {} events. It is simulated at {:.0} ticks a second, \
         and verified from its text at {:.0}, in {from_text_s:.2} s.",
        Snake::NAME,
        ticks.len(),
        ticks.iter().map(|tick| tick.events.len()).sum::<usize>(),
        ticks.len() as f64 / from_memory_s,
        ticks.len() as f64 / from_text_s,
    );
}

/// Half of the seeks go to the last tick before a sync, which is the furthest from a snapshot.
pub fn print_seeks(log: &Path) {
    let began = Instant::now();
    let mut timeline = Timeline::open(&games(), BufReader::new(File::open(log).unwrap())).unwrap();
    let (opening_s, mut rng) = (began.elapsed().as_secs_f64(), Rng::new(1));
    let sync_every = record::SYNC_EVERY_S * u64::from(timeline.parts()[0].header.rate);
    let seeks_ms = Vec::from_iter((0..SEEKS).map(|seek| {
        let anywhere = u64::from(rng.below(timeline.end() as u32));
        timeline.seek(if seek % 2 == 0 { anywhere } else { anywhere.next_multiple_of(sync_every) });
        seconds(|| assert!(timeline.work(u64::MAX).unwrap())) * 1000.0
    }));
    let (middle, slowest) =
        (median(seeks_ms.iter().copied().step_by(2)), percentile(seeks_ms, 100));
    println!("{opening_s} {middle} {slowest} {}", memory_kib("self", "VmHWM:") / 1024.0);
}
