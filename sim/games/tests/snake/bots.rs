//! How well and how busily the bot plays.

use tickwire_games::snake::EffectKind;
use tickwire_sim::{Rng, Tick};

use crate::support::BotMatch;

type Lateness = fn(&mut Rng) -> Tick;

const PROMPT: Lateness = |_| 0;
const JITTERY: Lateness = |rng| rng.chance(1, 5).into();
const SLOW: Lateness = |_| 2;

/// What the average bot did in 100 seconds.
#[derive(Debug)]
struct Tally {
    commands: u64,
    apples: u64,
    bumps: u64,
}

fn play(size: (i64, i64), bots: u8, ticks: Tick, lateness: Lateness) -> Tally {
    let mut game = BotMatch::new(size, bots);
    let effects = Vec::from_iter((0..ticks).flat_map(|_| game.advance(lateness)));
    let count = |kind| effects.iter().filter(|effect| effect.kind == kind).count() as u64;
    let average = |total| total * 1_000 / (ticks * u64::from(bots));
    let tally = Tally {
        commands: average(game.commands),
        apples: average(count(EffectKind::Ate)),
        bumps: average(count(EffectKind::Bumped)),
    };
    println!("{bots} on {size:?} for {ticks} ticks: {tally:?}");
    tally
}

#[test]
fn bots_send_about_three_commands_a_second() {
    for bots in [8, 32] {
        for (ticks, lateness) in [(100, PROMPT), (300, JITTERY), (3_000, PROMPT), (3_000, JITTERY)]
        {
            let tally = play((60, 40), bots, ticks, lateness);
            assert!((250..=350).contains(&tally.commands), "{bots} bots: {tally:?}");
        }
    }
}

#[test]
fn bots_keep_steering_on_the_smallest_and_largest_fields() {
    for size in [(3, 3), (255, 255)] {
        for bots in [1, 8, 32] {
            let tally = play(size, bots, 1_000, JITTERY);
            assert!((50..=350).contains(&tally.commands), "{bots} on {size:?}: {tally:?}");
        }
    }
}

#[test]
fn bots_eat_more_often_than_they_bump_even_when_their_commands_are_late() {
    for (lateness, apples_per_bump) in [(PROMPT, 8), (JITTERY, 2), (SLOW, 2)] {
        let tally = play((60, 40), 8, 600, lateness);
        assert!(tally.apples >= 25 && tally.apples >= tally.bumps * apples_per_bump, "{tally:?}");
    }
}
