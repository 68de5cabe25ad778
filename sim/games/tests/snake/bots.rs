//! How well and how busily the bot plays.

use std::collections::BTreeMap;

use tickwire_games::snake::{Command, Direction, EffectKind, Snake};
use tickwire_sim::{Autopilot, Bot, Event, Plain, PlayerId, Rng, Seat, Think, Tick, TickEvents};

use crate::support::{BotMatch, simulation};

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

/// Turns up every ten ticks, and checks what it is told once two turns have been timed.
#[derive(Default)]
struct Witness;

impl Bot<Snake> for Witness {
    fn think(&mut self, _: &Snake, think: &mut Think<Snake>) {
        let (tick, turn) = (think.tick(), Command::Turn(Direction::Up));
        if tick >= 30 {
            let due = Some((tick / 10 * 10 + 4, turn)).filter(|_| (1..4).contains(&(tick % 10)));
            assert_eq!(
                (think.lag_ticks(), Vec::from_iter(think.in_flight())),
                (4, Vec::from_iter(due))
            );
        }
        if tick.is_multiple_of(10) {
            think.send(turn);
        }
    }
}

#[test]
fn a_bot_is_told_its_lag_and_what_is_in_flight() {
    let (mut state, seat) = (simulation((60, 40), 1), Seat(0));
    let mut pilot = Autopilot::<Witness>::default();
    let join = Event::Join { seat, name: "ada".parse().unwrap(), id: PlayerId::of(&[0]) };
    let mut due = BTreeMap::from([(1, join)]);
    for tick in 1..60 {
        state
            .advance(&TickEvents { events: Vec::from_iter(due.remove(&tick)), sync: false })
            .unwrap();
        for command in pilot.think(&state, seat, &mut Rng::new(1)) {
            due.insert(tick + 4, Event::Do { seat, command: Plain::encode(&command).unwrap() });
        }
    }
}
