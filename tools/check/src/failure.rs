//! A match that cannot go on: what to say, and the shortest log that still shows it.

use std::{collections::BTreeSet, fmt, mem::discriminant, ops::Range};

use tickwire_replay::fields::clip;
use tickwire_sim::{Event, Roster, Tick};

use crate::job::{Activity, Failure, Manner, Mishap};
use crate::limits::{MAX_LINE_CHARS, MAX_SHRINK_RUNS, MAX_SHRINK_TICKS};
use crate::script::{Case, Script};
use crate::{Error, Fault, Finding, lab::Lab};

pub fn explain(lab: &Lab, script: Option<&Script>, failure: &Failure) -> Result<Case, Error> {
    let (mut failure, mut script) =
        (failure.clone(), script.map(|script| script.up_to(failure.tick)));
    // Each try at a hang would take the whole patience.
    if failure.activity == Activity::Step
        && failure.mishap != Mishap::Hang
        && let Some(script) = &mut script
    {
        let failure = &mut failure;
        Shrinker { lab, script, failure, runs_left: MAX_SHRINK_RUNS, ticks_left: MAX_SHRINK_TICKS }
            .shrink()?;
    }

    let (fault, cause) = blame(&failure);
    let mut evidence = vec![failure.mishap.to_string()];
    evidence.extend(script.as_ref().and_then(|script| script.line(failure.tick)).map(quote_line));
    let finding = Finding { evidence, ..Finding::new(fault, failure.tick, cause) };
    Ok(Case { finding, log: script.map(|script| script.log(&[])) })
}

pub fn quote_line(line: String) -> String {
    clip(line, MAX_LINE_CHARS)
}

fn blame(Failure { activity, mishap, .. }: &Failure) -> (Fault, &'static str) {
    let fault = match mishap {
        Mishap::Panic { .. } | Mishap::Exception(_) | Mishap::Crash(_) => Fault::Panic,
        Mishap::Unloadable(_) => Fault::Unloadable,
        Mishap::Hang => Fault::Hang,
    };
    let cause = match (activity, mishap) {
        (_, Mishap::Unloadable(_)) => {
            "the game reaches a state that it cannot save, load or validate, which \
             would stop every client at the next sync."
        }
        (Activity::Start, _) => "`Game::new`, or saving what it made, fails with this seed.",
        (Activity::Commands, _) => {
            "the bot cannot cope with the log's last state, or the command's Deserialize with an \
             odd value. No step has failed."
        }
        (_, Mishap::Panic { message, .. }) if message.contains("overflow") => {
            "arithmetic overflows. Any value of the command's type can arrive, so clamp it, or use \
             the wrapping, saturating or checked operations."
        }
        (_, Mishap::Panic { .. } | Mishap::Exception(_)) => {
            "a step counts on something that a player can break. Any value of the command's type \
             can arrive at any tick, and anybody can come or go."
        }
        (_, Mishap::Crash(_)) => {
            "a step asks for too much memory, recurses too deep, or aborts. Bound whatever a \
             command can set."
        }
        (_, Mishap::Hang) => {
            "a loop has no end, or one that a command sets. Bound whatever a command can set."
        }
    };
    (fault, cause)
}

impl fmt::Display for Mishap {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Panic { place, message } => write!(f, "panicked at {place}: {message}"),
            Self::Exception(message) => write!(f, "failed with: {message}"),
            Self::Unloadable(cause) => cause.fmt(f),
            Self::Crash(ending) => write!(f, "the process ended with {ending}"),
            Self::Hang => f.write_str("it was still running when the patience ran out"),
        }
    }
}

struct Shrinker<'a> {
    lab: &'a Lab,
    /// Ends at the tick of `failure`.
    script: &'a mut Script,
    failure: &'a mut Failure,
    runs_left: usize,
    ticks_left: Tick,
}

impl Shrinker<'_> {
    fn shrink(&mut self) -> Result<(), Error> {
        self.remove_stretches(
            |script| script.ticks.len().saturating_sub(1),
            |script, stretch| drop(script.ticks.drain(stretch)),
        )?;
        self.remove_stretches(
            |script| script.ticks.iter().map(|tick| tick.events.len()).sum(),
            |script, stretch| {
                let mut kept = (0..).map(|index| !stretch.contains(&index));
                for tick in &mut script.ticks {
                    tick.events.retain(|_| kept.next() == Some(true));
                }
            },
        )
    }

    /// Tries without ever shorter stretches of whatever `count` counts.
    fn remove_stretches(
        &mut self,
        count: fn(&Script) -> usize,
        remove: fn(&mut Script, Range<usize>),
    ) -> Result<(), Error> {
        let mut width = count(self.script);
        while width > 0 {
            let mut start = 0;
            while start < count(self.script) && self.runs_left > 0 && self.ticks_left > 0 {
                let mut shorter = self.script.clone();
                remove(&mut shorter, start..count(self.script).min(start + width));
                if !self.adopt(shorter)? {
                    start += width;
                }
            }
            width = if width == 1 { 0 } else { width.div_ceil(2) };
        }
        Ok(())
    }

    /// Goes on with `shorter` if it fails in the same way.
    fn adopt(&mut self, mut shorter: Script) -> Result<bool, Error> {
        drop_impossible_events(&mut shorter);
        self.runs_left -= 1;
        self.ticks_left = self.ticks_left.saturating_sub(shorter.length());
        let failure = self.lab.play(&shorter, Manner::Straight)?.failure;
        let Some(failure) = failure.filter(|new| is_alike(&new.mishap, &self.failure.mishap))
        else {
            return Ok(false);
        };
        (*self.script, *self.failure) = (shorter.up_to(failure.tick), failure);
        Ok(true)
    }
}

fn is_alike(first: &Mishap, second: &Mishap) -> bool {
    match (first, second) {
        (Mishap::Panic { place, .. }, Mishap::Panic { place: other, .. }) => place == other,
        _ => discriminant(first) == discriminant(second),
    }
}

/// Leaves a match that a relay could have sent, after other events have been taken out of it.
fn drop_impossible_events(script: &mut Script) {
    let (mut roster, mut seen) = (Roster::default(), BTreeSet::new());
    for tick in &mut script.ticks {
        tick.events.retain(|event| {
            let away = roster.get(event.seat()).is_some_and(|player| player.away);
            let owns = roster.players().first().is_some_and(|owner| owner.seat == event.seat());
            let possible = match *event {
                Event::Join { id, .. } => {
                    roster.players().iter().all(|player| player.id != id)
                        && (!roster.locked || seen.contains(&id))
                }
                Event::Away { .. } => !away,
                Event::Back { .. } => away,
                Event::Do { .. } => !roster.paused,
                Event::Lock { locked, .. } => owns && locked != roster.locked,
                Event::Pause { paused, .. } => owns && paused != roster.paused,
                _ => true,
            };
            let kept = possible && roster.apply(event);
            seen.extend(roster.get(event.seat()).map(|player| player.id));
            kept
        });
    }
}
