//! Playing a match in each of the manners.

use std::hash::{BuildHasher, RandomState};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{ops::RangeInclusive, sync::mpsc, thread};

use tickwire_sim::dynamic::{DynGame, DynSimulation};
use tickwire_sim::{Invalid, StateHash, Tick};

use super::Pad;
use crate::job::{Activity, Manner, Note, Sample};
use crate::limits::{MAX_KEPT_BYTES, SLOW_WAIT};
use crate::script::Script;

/// How far a clone runs before it is dropped, and how far the other match is ahead.
const LEAD_TICKS: usize = 3;

pub fn play(
    pad: &Pad,
    game: &dyn DynGame,
    script: &Script,
    manners: &[Manner],
    keep: &RangeInclusive<Tick>,
) {
    let mut player = Player { pad, game, script, keep, kept_bytes: 0 };
    for &manner in manners {
        pad.note(Note::Run);
        pad.attempt(|| match manner {
            Manner::Beside => {
                let mut other = Other::default();
                player.run(manner, |turn| other.take(game, script, turn))
            }
            Manner::Apart => apart(game, script, |take| player.run(manner, take)),
            _ => player.run(manner, |_| {}),
        });
    }
}

struct Player<'a> {
    pad: &'a Pad,
    game: &'a dyn DynGame,
    script: &'a Script,
    keep: &'a RangeInclusive<Tick>,
    kept_bytes: usize,
}

impl Player<'_> {
    fn run(&mut self, manner: Manner, mut other: impl FnMut(Turn)) -> Result<(), Invalid> {
        let Self { pad, script, .. } = *self;
        let mut hash_maps = Some(HashMaps::watch());
        if manner == Manner::Slowly {
            thread::sleep(SLOW_WAIT);
        }
        // A global may be set by the first match to start, or by the latest.
        other(Turn::Start);
        let mut simulation = script.header.start(self.game)?;
        other(Turn::Start);
        pad.note(Note::Assets(self.sample(&simulation.assets()?, true)));

        loop {
            if hash_maps.take_if(HashMaps::any_made).is_some() {
                pad.note(Note::MadeHashMaps);
            }
            let wanted = self.keep.contains(&simulation.tick());
            pad.note(Note::State(self.sample(simulation.save()?.as_bytes(), wanted)));

            let to_come = &script.ticks[simulation.tick() as usize..];
            let Some(next) = to_come.first() else { return Ok(()) };
            if manner == Manner::Slowly {
                thread::sleep(SLOW_WAIT / script.ticks.len() as u32);
            }
            if matches!(manner, Manner::Beside | Manner::Apart) {
                pad.note(Note::Doing(Activity::OtherMatch, simulation.tick() + 1));
                other(Turn::Step);
            }
            pad.note(Note::Doing(Activity::Step, simulation.tick() + 1));
            if manner == Manner::FromClones {
                simulation = simulation.clone();
            }
            if manner == Manner::Predicting && simulation.tick() % LEAD_TICKS as Tick == 0 {
                let mut guess = simulation.clone();
                to_come
                    .iter()
                    .take(LEAD_TICKS)
                    .try_for_each(|tick| guess.advance(tick).map(drop))?;
            }
            simulation.advance(next)?;
            // A client asks for it after each step, and takes a panic there for a crash.
            simulation.outcome();
        }
    }

    fn sample(&mut self, bytes: &[u8], wanted: bool) -> Sample {
        let kept = wanted && self.kept_bytes < MAX_KEPT_BYTES;
        self.kept_bytes += if kept { bytes.len() } else { 0 };
        Sample { hash: StateHash::of(bytes), bytes: kept.then(|| bytes.to_vec().into()) }
    }
}

#[derive(Clone, Copy)]
enum Turn {
    Start,
    Step,
}

/// The same ticks under another seed. It is there only to disturb, so if it fails it just stops.
#[derive(Default)]
struct Other(Option<DynSimulation>);

impl Other {
    fn take(&mut self, game: &dyn DynGame, Script { header, ticks }: &Script, turn: Turn) {
        let so_far = self.0.take();
        let take = || {
            let (mut simulation, steps) = match turn {
                Turn::Start => (game.create(&header.settings, !header.seed).ok()?, LEAD_TICKS),
                Turn::Step => (so_far?, 1),
            };
            for tick in ticks[simulation.tick() as usize..].iter().take(steps) {
                simulation.advance(tick).ok()?;
            }
            Some(simulation)
        };
        self.0 = catch_unwind(AssertUnwindSafe(take)).ok().flatten();
    }
}

/// Gives `run` another match whose turns are taken on a thread of its own.
fn apart(
    game: &dyn DynGame,
    script: &Script,
    run: impl FnOnce(&mut dyn FnMut(Turn)) -> Result<(), Invalid>,
) -> Result<(), Invalid> {
    thread::scope(|scope| {
        let ((ask, asked), (tell, told)) = (mpsc::channel(), mpsc::channel());
        scope.spawn(move || {
            let mut other = Other::default();
            for turn in asked {
                other.take(game, script, turn);
                _ = tell.send(());
            }
        });
        run(&mut |turn| _ = ask.send(turn).map(|()| told.recv()))
    })
}

/// Tells whether this thread makes a `HashMap` or a `HashSet`. Each takes a key that is one higher
/// than the last, and only a hasher's debug form shows it.
struct HashMaps(Option<u64>);

impl HashMaps {
    fn watch() -> Self {
        let hasher = format!("{:?}", RandomState::new().build_hasher());
        let key = hasher.split_once("k0: ").and_then(|(_, rest)| rest.split(',').next());
        Self(key.and_then(|key| key.parse().ok()))
    }

    fn any_made(&mut self) -> bool {
        let before = std::mem::replace(self, Self::watch());
        before.0.zip(self.0).is_some_and(|(before, now)| now != before.wrapping_add(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_making_of_a_hash_map_is_seen() {
        let mut hash_maps = HashMaps::watch();
        assert!(!hash_maps.any_made());
        drop(std::collections::HashSet::<u8>::new());
        assert!(hash_maps.any_made());
        assert!(!hash_maps.any_made());
    }
}
