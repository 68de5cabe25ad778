//! What a player's link carries, at a round trip of 80 ms with no loss.

#[cfg(feature = "peers")]
mod mesh;
mod ours;

use std::path::Path;
use std::thread;
use std::time::Duration;

use tickwire_games::snake::{Snake, SnakeBot};
use tickwire_sim::Rng;

use crate::{chart, median};
pub use ours::Levers;
use ours::Twiddler;

const RATE: u16 = 30;
const ROUND_TRIP: Duration = Duration::from_millis(80);
const WARM_UP_TIME: Duration = Duration::from_secs(4);
/// It takes in one of the relay's regular syncs.
const COUNTED_TIME: Duration = Duration::from_secs(30);
const RUNS: u64 = 3;
/// Those of IPv4 and UDP.
const HEADER_BYTES: f64 = 28.0;

/// Packets and their payloads.
#[derive(Clone, Copy, Default)]
struct Flow {
    packets: f64,
    bytes: f64,
}

/// What all the players of a match have received and sent in the time that counts.
#[derive(Clone, Copy, Default)]
struct Traffic {
    down: Flow,
    up: Flow,
}

impl Flow {
    fn count(&mut self, bytes: usize, elapsed: Duration) {
        if (WARM_UP_TIME..WARM_UP_TIME + COUNTED_TIME).contains(&elapsed) {
            *self = Self { packets: self.packets + 1.0, bytes: self.bytes + bytes as f64 };
        }
    }

    fn wire_bytes(self) -> f64 {
        self.bytes + self.packets * HEADER_BYTES
    }
}

/// Each player's input is a byte that changes three times a second, at a moment of their own.
fn next_input(input: u8, tick: u64, player: usize, rng: &mut Rng) -> Option<u8> {
    let changes = (tick + player as u64).is_multiple_of((RATE / 3).into());
    changes.then(|| input.wrapping_add(1 + rng.below(255) as u8))
}

/// The median over several matches at once of a second of the average player's traffic.
fn measure(players: usize, play: fn(usize, u64) -> Traffic) -> Traffic {
    let runs = Vec::from_iter((0..RUNS).map(|seed| thread::spawn(move || play(players, seed))));
    let runs = Vec::from_iter(runs.into_iter().map(|run| run.join().unwrap()));
    let flow = |way: fn(&Traffic) -> Flow| {
        let share = players as f64 * COUNTED_TIME.as_secs_f64();
        let packets = median(runs.iter().map(|run| way(run).packets)) / share;
        Flow { packets, bytes: median(runs.iter().map(|run| way(run).bytes)) / share }
    };
    Traffic { down: flow(|run| run.down), up: flow(|run| run.up) }
}

pub fn report(work: &Path) {
    println!(
        "| Players | Engine | Receives, B/s | Packets/s | Sends, B/s | Packets/s | Times Tickwire's |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    let mut bars = Vec::new();
    for players in [2, 8, 32] {
        let ours = thread::spawn(move || measure(players, ours::play::<Levers, Twiddler>));
        let peers: [(&str, Traffic); _] = [
            #[cfg(feature = "peers")]
            ("ggrs", measure(players, mesh::play)),
        ];
        let ours = ours.join().unwrap();
        for (name, Traffic { down, up }) in [("Tickwire", ours)].into_iter().chain(peers) {
            println!(
                "| {players} | {name} | {:.0} | {:.0} | {:.0} | {:.0} | {:.1} |",
                down.wire_bytes(),
                down.packets,
                up.wire_bytes(),
                up.packets,
                down.wire_bytes() / ours.down.wire_bytes()
            );
            bars.push((format!("{name}, {players} players"), down.wire_bytes() / 1000.0));
        }
    }
    chart::bars(work, "bandwidth", "Received by each player, kB/s on the wire", 1, &bars);
    let Traffic { down, up } = measure(32, ours::play::<Snake, SnakeBot>);
    println!(
        "\nSnake with 32 players: a client receives {:.0} B/s of payload, and sends {:.0}.",
        down.bytes, up.bytes
    );
}
