//! Playing one match in ways that must not matter, and finding out why one did.

use std::{panic::resume_unwind, thread};

use tickwire_replay::fields::{Field, Fields};
use tickwire_sim::{Rng, Tick};

use crate::job::{Failure, Manner, Mishap, Sample, Trace};
use crate::limits::{REPEATS, TICKS_PAST};
use crate::script::{Case, Script};
use crate::verdict::Verdict;
use crate::{Error, Finding, chance, failure, lab::Lab};

/// How many differing fields a finding lists. The first tick seldom has more.
const MAX_FIELDS: usize = 4;

/// A match, a manner of playing it, and what that gave.
pub struct Trial<'a> {
    pub script: &'a Script,
    pub manner: Manner,
    pub trace: Trace,
}

/// The first fault that makes two runs of `script` differ, if there is one.
pub fn trials(lab: &Lab, script: &Script, also_slowly: bool) -> Result<Option<Case>, Error> {
    // A reload at every tick gives the earliest sign, but can hide a cache that goes stale.
    let (seed, mut rng) = (script.header.seed, Rng::new(script.header.seed));
    let reloading = script.with_syncs(|_| seed % 2 == 1 || rng.chance(1, 8));
    // A global also upsets clones, and either can upset a reload, so they are judged in this order.
    let manners = [Manner::Straight, Manner::Beside, Manner::Predicting, Manner::FromClones];
    let mut plans = Vec::from(manners.map(|manner| (script, manner)));
    plans.push((&reloading, Manner::Straight));
    plans.extend(also_slowly.then_some((script, Manner::Slowly)));

    let mut others = thread::scope(|scope| {
        let start = |(script, manner)| {
            scope.spawn(move || {
                Ok(Trial { script, manner, trace: lab.play_keeping(script, manner, 0)? })
            })
        };
        let running = Vec::from_iter(plans.into_iter().map(start));
        (running.into_iter())
            .map(|trial| trial.join().unwrap_or_else(|panic| resume_unwind(panic)))
            .collect::<Result<Vec<_>, Error>>()
    })?;
    let straight = others.remove(0);
    for other in others {
        if let Some(tick) = other.trace.parts_from(&straight.trace) {
            return explain(lab, &straight, &other, tick).map(Some);
        }
    }
    straight.trace.failure.map(|failure| failure::explain(lab, Some(script), &failure)).transpose()
}

fn explain(lab: &Lab, straight: &Trial, other: &Trial, tick: Tick) -> Result<Case, Error> {
    let fields = differences(lab, straight, other, tick)?;
    let by_chance = if is_repeatable(lab, straight, other, tick)? {
        None
    } else {
        chance::explain(lab, other, tick, fields.as_ref())?
    };
    let verdict = match (by_chance, other.manner, &other.trace.failure) {
        (Some(verdict), ..) => verdict,
        (_, Manner::Straight, Some(failure @ Failure { mishap: Mishap::Unloadable(_), .. }))
            if failure.tick == tick =>
        {
            return failure::explain(lab, Some(other.script), failure);
        }
        (_, Manner::Straight, _) => Verdict::Unsaved,
        (_, Manner::Slowly, _) => Verdict::Time,
        (_, Manner::Predicting, _) => Verdict::SharedByClones,
        (_, Manner::FromClones, _) => Verdict::LostByClone,
        (_, Manner::Beside | Manner::Apart, _) => {
            let apart = lab.play(&other.script.up_to(tick + TICKS_PAST), Manner::Apart)?;
            apart.parts_from(&straight.trace).map_or(Verdict::ThreadLocal, |_| Verdict::Static)
        }
    };

    let labels = verdict.labels();
    let listed = fields.map_or(Vec::new(), |fields| fields.listed);
    let mut evidence = Vec::from_iter(listed.iter().take(MAX_FIELDS).map(
        |Field { path, values: [first, second] }| {
            format!("{path}: {first} {}, but {second} {}", labels[0], labels[1])
        },
    ));
    for (trial, label) in [straight, other].into_iter().zip(labels) {
        let failure = trial.trace.failure.as_ref().filter(|failure| failure.tick == tick);
        evidence.extend(failure.map(|failure| format!("Only {label}: {}", failure.mishap)));
    }
    evidence.extend(other.script.line(tick).map(failure::quote_line));

    // `verify` plays straight, so the log holds the hashes of whichever run it will not repeat.
    let log = match verdict {
        Verdict::Unsaved => fewest_syncs(lab, straight, other, tick)?.log(&straight.trace.hashes()),
        _ => other.script.up_to(tick + TICKS_PAST).log(&other.trace.hashes()),
    };
    let field = listed.into_iter().next().map(|field| field.path);
    let finding =
        Finding { field, evidence, ..Finding::new(verdict.fault(), tick, verdict.cause()) };
    Ok(Case { finding, log: Some(log) })
}

/// Whether both runs give the same again, time after time.
fn is_repeatable(lab: &Lab, straight: &Trial, other: &Trial, tick: Tick) -> Result<bool, Error> {
    if other.manner == Manner::Slowly {
        return Ok(false);
    }
    for trial in [straight, other].repeat(REPEATS) {
        let again = lab.play(&trial.script.up_to(tick + TICKS_PAST), trial.manner)?;
        // Whatever runs ahead has less far to go in a shortened match.
        let last = if trial.manner == Manner::Straight { Tick::MAX } else { tick };
        if again.parts_from(&trial.trace).is_some_and(|parting| parting <= last) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// How the two runs differ at `tick`, unless one of them did not get that far.
fn differences(
    lab: &Lab,
    straight: &Trial,
    other: &Trial,
    tick: Tick,
) -> Result<Option<Fields>, Error> {
    if !straight.trace.has_assets_of(&other.trace) {
        let assets = straight.trace.assets.as_ref().zip(other.trace.assets.as_ref());
        let bytes = assets.and_then(|(first, second)| differing_bytes(first, second));
        return Ok(bytes.map(|sides| Fields::of_message_pack("assets", sides)));
    }
    if straight.trace.states.len().min(other.trace.states.len()) as Tick <= tick {
        return Ok(None);
    }
    let compare = |first: &Trace, second: &Trace| {
        let mut pairs = first.states.iter().zip(&second.states);
        pairs.find_map(|(first, second)| differing_bytes(first, second)).map(lab.fields)
    };
    let mut fields = compare(&straight.trace, &other.trace);
    for _ in 0..REPEATS {
        if fields.is_some() {
            break;
        }
        let again = |trial: &Trial| lab.play_keeping(trial.script, trial.manner, tick);
        fields = compare(&again(straight)?, &again(other)?);
    }
    Ok(fields)
}

pub fn differing_bytes<'a>(first: &'a Sample, second: &'a Sample) -> Option<[&'a [u8]; 2]> {
    (first.hash != second.hash).then_some([first.bytes.as_ref()?, second.bytes.as_ref()?])
}

/// The match to a little past `tick`, with one sync if that is enough to show the fault.
fn fewest_syncs(lab: &Lab, straight: &Trial, other: &Trial, tick: Tick) -> Result<Script, Error> {
    // The hash of a sync tick is taken before the reload, so `verify` sees the loss only later.
    let all = other.script.up_to(tick + 2);
    let syncs = Vec::from_iter(all.numbered().filter(|(at, events)| events.sync && *at <= tick));
    for &(only, _) in syncs.iter().rev().take(2) {
        let one = all.with_syncs(|at| at == only);
        if lab.play(&one, Manner::Straight)?.parts_from(&straight.trace) == Some(tick) {
            return Ok(one);
        }
    }
    Ok(all)
}
