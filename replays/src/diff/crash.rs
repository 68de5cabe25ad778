//! Explaining a crash report.

use std::collections::BTreeMap;
use std::fmt::{self, Formatter};

use tickwire_protocol::{Header, Line, Panic};
use tickwire_sim::{Event, Invalid, Tick, TickEvents};

use super::start;
use crate::fields::clip;
use crate::limits::MAX_LINE_CHARS;
use crate::moments::Opening;
use crate::{Error, Games};

/// The most commands that are left out in turn. Each try that crashes prints its panic.
const MAX_TRIES: usize = 64;

/// What a crash report shows.
#[derive(Clone, Debug)]
pub struct Crash {
    header: Header,
    pub panic: Panic,
    fatal: TickEvents,
    finding: Finding,
}

#[derive(Clone, Debug)]
enum Finding {
    NoCrash,
    /// This build crashes before the report's tick.
    Earlier(Tick, Invalid),
    /// The tick runs without this one of its events.
    Command(usize),
    /// It runs without any of its commands.
    Commands,
    NoCommand,
}

impl Crash {
    pub fn explain(
        games: &Games,
        opening: Opening,
        mut ticks: BTreeMap<Tick, TickEvents>,
        panic: Panic,
    ) -> Result<Self, Error> {
        let (mut run, fatal) =
            (start(games, &opening)?, ticks.remove(&panic.tick).unwrap_or_default());
        let lead_up = (run.tick() + 1..panic.tick)
            .try_for_each(|tick| run.advance(&ticks.remove(&tick).unwrap_or_default()).map(drop));
        let crashes_without = |left_out: &dyn Fn(usize) -> bool| {
            let kept = fatal.events.iter().enumerate().filter(|(index, _)| !left_out(*index));
            let events = kept.map(|(_, event)| event.clone()).collect();
            matches!(run.fork().advance(&TickEvents { events, ..fatal }), Err(Error::Crash { .. }))
        };
        let is_command = |index: usize| matches!(fatal.events[index], Event::Do { .. });
        let commands = Vec::from_iter((0..fatal.events.len()).filter(|index| is_command(*index)));
        let finding = match lead_up {
            Err(Error::Crash { tick, message }) => Finding::Earlier(tick, message),
            Err(error) => return Err(error),
            Ok(()) if !crashes_without(&|_| false) => Finding::NoCrash,
            Ok(()) if commands.is_empty() || crashes_without(&is_command) => Finding::NoCommand,
            Ok(()) => (commands.into_iter().take(MAX_TRIES))
                .find(|culprit| !crashes_without(&|index| index == *culprit))
                .map_or(Finding::Commands, Finding::Command),
        };
        Ok(Self { header: opening.header, panic, fatal, finding })
    }
}

impl fmt::Display for Crash {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (Header { room, game, rules, .. }, tick) = (&self.header, self.panic.tick);
        let line = |events| clip(Line::Tick(tick, events).to_json(), MAX_LINE_CHARS);
        writeln!(f, "The game crashed in tick {tick} in room {room} ({game}, rules {rules}).")?;
        writeln!(f, "  message:  {}", clip(&self.panic.message, MAX_LINE_CHARS))?;
        writeln!(f, "  build:    {}", clip(&self.panic.build, MAX_LINE_CHARS))?;
        writeln!(f, "  platform: {}", clip(&self.panic.platform, MAX_LINE_CHARS))?;
        writeln!(f, "  tick:     {}\n", line(self.fatal.clone()))?;
        match &self.finding {
            Finding::NoCrash => f.write_str(
                "It does not crash here. So the fault is mended, or it is in that client's build or machine.",
            ),
            Finding::Earlier(tick, message) => write!(
                f,
                "Here it crashes in tick {tick} already, so this is another build of the game: {}",
                clip(message, MAX_LINE_CHARS)
            ),
            Finding::Command(index) => {
                let events = vec![self.fatal.events[*index].clone()];
                let culprit = line(TickEvents { events, sync: false });
                write!(f, "It crashes here too, but not without this command:\n  {culprit}")
            }
            Finding::Commands => f.write_str(
                "It crashes here too, but not without the tick's commands. No single one is to blame.",
            ),
            Finding::NoCommand => write!(
                f,
                "It crashes here too, whatever the tick's commands. The cause is another of its events, or the \
                 state before it, which `state --tick {}` prints.",
                tick - 1
            ),
        }
    }
}
