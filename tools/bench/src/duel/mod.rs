//! How soon a fighter sees a rival's press, with Tickwire and with ggrs, under a virtual clock.
//!
//! Each player has one link to a point in the middle. Tickwire's relay stands there, and ggrs's
//! packets pass through it, so both cross the same two links.

#[cfg(feature = "peers")]
mod mesh;
mod ours;

use std::path::Path;
use std::time::Duration;

use nix::time::{ClockId, clock_gettime};
use tickwire::testing::{Impairment, Room};
use tickwire::{Buttons, Rng};
use tickwire_games::duel::{Duel, DuelBot, Settings};

use crate::{median, percentile};

const FRAME: Duration = Duration::from_micros(16_667);
const FRAMES: usize = 3_600;
const SEEDS: u64 = 20;

/// What two players hold in each frame.
type Script = [Vec<Buttons>; 2];

/// The sums of some fights.
#[derive(Default)]
struct Figures {
    /// For each press, the frames until the rival's screen had it.
    delays: Vec<f64>,
    /// For each rollback, the frames that it changed.
    depths: Vec<f64>,
    /// Presses that ran in another frame than their own.
    moved: u64,
    bytes_up: u64,
    bytes_down: u64,
}

/// Each changes what they hold about seven times a second.
fn script(seed: u64) -> Script {
    let mut rng = Rng::new(seed);
    [(); 2].map(|()| {
        let next = |held: &mut u32, _| {
            *held ^= if rng.chance(1, 8) { 1 << rng.below(8) } else { 0 };
            Some(Buttons(*held))
        };
        (0..FRAMES).scan(0, next).collect()
    })
}

fn is_press(inputs: &[Buttons], frame: usize) -> bool {
    inputs[frame] != frame.checked_sub(1).map_or(Buttons::NONE, |before| inputs[before])
}

pub fn report(_: &Path) {
    println!(
        "| Each player's link | With | Frames until shown: median, 95% | Rollback depth: median, 95%, most | Presses on their frame | B/s up, down |"
    );
    println!("| --- | --- | --- | --- | --- | --- |");
    for (lag_ms, jitter_ms, loss) in [(30, 3, 0.0), (80, 15, 5.0)] {
        let (link, name) = (
            Impairment::new(lag_ms, jitter_ms, loss),
            format!("{lag_ms} ms, ±{jitter_ms} ms, {loss}% loss"),
        );
        let mut own = Figures::default();
        let phases =
            Vec::from_iter((0..SEEDS).map(|seed| ours::play(&script(seed), link, seed, &mut own)));
        print_row(&name, "Tickwire", &own);
        #[cfg(feature = "peers")]
        {
            let mut theirs = Figures::default();
            (0..).zip(phases).for_each(|(seed, phases)| {
                mesh::play(&script(seed), link, phases, seed, &mut theirs)
            });
            print_row(&name, "ggrs", &theirs);
        }
        #[cfg(not(feature = "peers"))]
        drop(phases);
    }
    time_the_test_kit();
}

fn print_row(link: &str, library: &str, figures: &Figures) {
    let at = |values: &[f64], percent| percentile(values.iter().copied(), percent);
    let (presses, seconds) =
        (figures.delays.len(), 2.0 * SEEDS as f64 * (FRAME * FRAMES as u32).as_secs_f64());
    println!(
        "| {link} | {library} | {:.1}, {:.1} | {}, {}, {} | {} of {presses} | {:.0}, {:.0} |",
        at(&figures.delays, 50),
        at(&figures.delays, 95),
        at(&figures.depths, 50),
        at(&figures.depths, 95),
        at(&figures.depths, 100),
        presses as u64 - figures.moved,
        figures.bytes_up as f64 / seconds,
        figures.bytes_down as f64 / seconds,
    );
}

fn time_the_test_kit() {
    let spent =
        || Duration::from(clock_gettime(ClockId::CLOCK_THREAD_CPUTIME_ID).unwrap()).as_secs_f64();
    let play = |seed| {
        let (began, mut room) = (spent(), Room::<Duel>::new(&Settings::default(), seed).unwrap());
        (0..2).for_each(|_| _ = room.add_bot(DuelBot::default(), Impairment::new(80, 15, 5.0)));
        let is_over = |room: &mut Room<Duel>| {
            room[0].confirmed().is_some_and(|it| it.game().outcome.is_some())
        };
        assert!(room.run_until(Duration::from_secs(200), is_over));
        room.verify().unwrap();
        (spent() - began, room.elapsed().as_secs_f64())
    };
    let (times, lengths): (Vec<_>, Vec<_>) = (0..SEEDS).map(play).unzip();
    println!(
        "\nThe test kit plays and verifies a match of two bots in {:.3} s of processor time at the median, and {:.3} s at most. The median match lasts {:.0} s.",
        median(times.clone()),
        percentile(times, 100),
        median(lengths),
    );
}
