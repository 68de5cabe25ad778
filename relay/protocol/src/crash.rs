//! The report that a client writes when the game has crashed in a tick.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use tickwire_sim::{Invalid, Tick};

use crate::Line;
use crate::desync::contents;

/// What it takes to reproduce a crash. As text it is a log, with one more kind of line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Crash {
    /// The header, the last agreed sync's snapshot, and the ticks from there to the fatal one.
    pub log: Vec<Line>,
    /// What happened.
    pub panic: Panic,
}

/// The `crash` line of a report.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Panic {
    /// The tick in which the game crashed.
    #[serde(rename = "crash")]
    pub tick: Tick,
    /// What the game said.
    pub message: String,
    /// The engine's version and profile.
    pub build: String,
    /// The system, processor, word size and byte order.
    pub platform: String,
}

impl Panic {
    /// Reads a JSON object, if it is a `crash` line.
    pub fn parse(text: &str) -> Result<Option<Self>, Invalid> {
        #[derive(Deserialize)]
        struct Kind {
            crash: Option<IgnoredAny>,
        }
        contents::<Kind>(text)?.crash.map(|_| contents(text)).transpose()
    }
}

impl Crash {
    /// A report.
    pub fn new(log: Vec<Line>, panic: Panic) -> Self {
        Self { log, panic }
    }

    /// The tick in which the game crashed.
    pub fn tick(&self) -> Tick {
        self.panic.tick
    }

    /// The report's file.
    pub fn to_text(&self) -> String {
        let mut lines = Vec::from_iter(self.log.iter().map(Line::to_json));
        lines.push(serde_json::to_string(&self.panic).expect("it fits JSON"));
        lines.join("\n") + "\n"
    }
}
