//! What a check gives.

use std::{fmt, path::PathBuf};

use serde::{Deserialize, Serialize};
use tickwire_sim::Tick;

/// A kind of fault in a game. It prints as a few words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Fault {
    /// A step depends on something that the snapshot leaves out.
    Unsaved,
    /// The state, a command, the settings or the assets hold a float.
    Float,
    /// The result depends on the order of a hash map or set.
    HashOrder,
    /// The game reads a clock, or the operating system's random numbers.
    Clock,
    /// The game keeps state in a static or a thread-local.
    Global,
    /// A clone of the state is not an equal and independent copy.
    Cloning,
    /// Each process has a result of its own.
    Process,
    /// The game or its bot panics, or ends the process.
    Panic,
    /// A step does not end.
    Hang,
    /// The game cannot save, load or validate a state that it has reached.
    Unloadable,
    /// A command cannot be sent, or does not arrive.
    Command,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Unsaved => "state missing from the snapshot",
            Self::Float => "a float",
            Self::HashOrder => "hash-map order",
            Self::Clock => "a clock",
            Self::Global => "a global",
            Self::Cloning => "a clone that is no true copy",
            Self::Process => "a result that differs between processes",
            Self::Panic => "a panic",
            Self::Hang => "a step that does not end",
            Self::Unloadable => "a state that does not reload",
            Self::Command => "a command that cannot travel",
        })
    }
}

/// One fault in a game. It prints as a paragraph.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// What kind it is.
    pub fault: Fault,
    /// The seed of the match that showed it.
    pub seed: u64,
    /// The first tick at which it shows, as counted in the log.
    pub tick: Tick,
    /// The path of the first field that it shows in, such as `snakes[2].body[0]`.
    pub field: Option<String>,
    /// What was seen, a line each.
    pub evidence: Vec<String>,
    /// The likely cause, and what to do.
    pub cause: String,
    /// A log of the match, unless the game could not start one.
    pub log: Option<PathBuf>,
}

impl Finding {
    pub(crate) fn new(fault: Fault, tick: Tick, cause: &str) -> Self {
        let cause = cause.into();
        Self { fault, seed: 0, tick, field: None, evidence: Vec::new(), cause, log: None }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { fault, seed, tick, .. } = self;
        write!(f, "Found {fault}, at tick {tick} with seed {seed}")?;
        self.field.iter().try_for_each(|field| write!(f, ", in {field}"))?;
        f.write_str(":")?;
        self.evidence.iter().try_for_each(|line| write!(f, "\n  {line}"))?;
        write!(f, "\n  Likely cause: {}", self.cause)?;
        self.log.iter().try_for_each(|log| write!(f, "\n  Log: {}", log.display()))
    }
}

/// What a check found, and how much it played. It prints as the command line shows it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Findings {
    /// The game's name.
    pub game: String,
    /// The faults of the first match that had any. Others may hide behind them.
    pub found: Vec<Finding>,
    /// How many matches were played.
    pub matches: u32,
    /// Their ticks, each counted once.
    pub ticks: Tick,
    /// How many commands came from the game's bot.
    pub bot_commands: u64,
    /// How many commands were made up from the command's type.
    pub random_commands: u64,
}

impl Findings {
    /// Whether the game has passed.
    pub fn ok(&self) -> bool {
        self.found.is_empty()
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { game, found, matches, ticks, bot_commands, random_commands } = self;
        found.iter().try_for_each(|finding| writeln!(f, "{finding}\n"))?;
        let verdict = if self.ok() { "ok" } else { "FAILED" };
        let plural = if *matches == 1 { "" } else { "es" };
        write!(f, "{game}: {verdict}: {matches} match{plural}, {ticks} ticks, ")?;
        write!(f, "{bot_commands} commands from bots and {random_commands} random ones")?;
        if self.ok() && !cfg!(debug_assertions) {
            f.write_str("\nA release build lets overflow pass, so check a debug build too.")?;
        }
        Ok(())
    }
}

/// Why a check could not be carried out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The options or the settings are refused, or there are no commands to play with.
    #[error("{0}")]
    Setup(String),
    /// The program could not be run again as far as the check.
    #[error("cannot run the game in another process: {0}")]
    Process(String),
    /// A log or a temporary file could not be written.
    #[error("cannot write {0}")]
    Write(String),
}
