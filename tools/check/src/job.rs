//! What a child process is asked, and what it notes down.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use tickwire_sim::{Plain, StateHash, Tick};

use crate::{Error, Finding, Findings, script::Script};

/// Names the folder of a child process's files. It also keeps that process from starting others.
pub const FOLDER_VARIABLE: &str = "TICKWIRE_CHECK_JOB";
pub const JOB_FILE: &str = "job";
pub const NOTES_FILE: &str = "notes";

#[derive(Serialize, Deserialize)]
pub struct Job {
    /// The type of the game.
    pub identity: String,
    /// The results of the checks that the program runs before this one.
    pub earlier: Vec<Result<Findings, Error>>,
    pub task: Task,
}

#[derive(Serialize, Deserialize)]
pub enum Task {
    /// Makes up a match, and looks at its values on the way.
    Invent(Recipe),
    /// Plays a match once in each manner, and hands back the states of the ticks in `keep`.
    Play { script: Script, manners: Vec<Manner>, keep: RangeInclusive<Tick> },
}

#[derive(Serialize, Deserialize)]
pub struct Recipe {
    pub settings: Plain,
    pub seed: u64,
    pub ticks: Tick,
}

/// A way of playing a match that makes no difference to a sound game.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Manner {
    Straight,
    /// With waits before and within it.
    Slowly,
    /// Taking turns with another match on the same thread.
    Beside,
    /// Taking turns with another match on another thread.
    Apart,
    /// With clones that run ahead and are dropped.
    Predicting,
    /// Going on from a clone at every tick.
    FromClones,
}

/// Each is written at once, so that they survive whatever ends the process.
#[derive(Serialize, Deserialize)]
pub enum Note {
    /// The process has reached the check.
    Arrived,
    /// The game refuses its settings.
    Refused(String),
    /// What the process is about to do, for which tick.
    Doing(Activity, Tick),
    /// A line of the match that is being made up.
    Line(String),
    Commands {
        from_bots: u64,
        random: u64,
    },
    Found(Finding),
    /// A run starts.
    Run,
    Assets(Sample),
    /// The state of the run's next tick, from tick 0.
    State(Sample),
    /// Whether the run so far has made any of the standard library's hash maps.
    MadeHashMaps,
    /// The run cannot go on from what it was last doing.
    Failed(Mishap),
    Finished,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activity {
    Start,
    /// The bots, and making commands up.
    Commands,
    Step,
    /// A step of the match that is played beside this one.
    OtherMatch,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Sample {
    pub hash: StateHash,
    pub bytes: Option<ByteBuf>,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mishap {
    Panic {
        place: String,
        message: String,
    },
    /// The same in another language.
    Exception(String),
    /// The game cannot save or load its state.
    Unloadable(String),
    /// The process ended, with this status and these last words.
    Crash(String),
    Hang,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Failure {
    pub activity: Activity,
    pub tick: Tick,
    pub mishap: Mishap,
}

/// What an `Invent` task gave.
#[derive(Default)]
pub struct Invention {
    pub script: Option<Script>,
    pub findings: Vec<Finding>,
    pub failure: Option<Failure>,
    pub bot_commands: u64,
    pub random_commands: u64,
}

/// One run of a `Play` task.
#[derive(Clone, Default)]
pub struct Trace {
    pub assets: Option<Sample>,
    /// From tick 0.
    pub states: Vec<Sample>,
    pub made_hash_maps: bool,
    pub failure: Option<Failure>,
}

impl Trace {
    pub fn hashes(&self) -> Vec<StateHash> {
        self.states.iter().map(|state| state.hash).collect()
    }

    pub fn has_assets_of(&self, other: &Self) -> bool {
        self.assets.as_ref().map(|own| own.hash) == other.assets.as_ref().map(|other| other.hash)
    }

    /// The first tick at which two runs differ. Where one is only shorter, they do not.
    pub fn parts_from(&self, other: &Self) -> Option<Tick> {
        if !self.has_assets_of(other) {
            return Some(0);
        }
        let mut pairs = self.states.iter().zip(&other.states);
        let differing = pairs.position(|(own, other)| own.hash != other.hash);
        let fails_alone = |run: &Self, other: &Self| {
            run.failure
                .as_ref()
                .map(|failure| failure.tick)
                .filter(|&tick| other.states.len() as Tick > tick)
        };
        (differing.map(|tick| tick as Tick))
            .or_else(|| fails_alone(self, other))
            .or_else(|| fails_alone(other, self))
    }
}

/// All that a child process noted.
pub struct Notes(pub Vec<Note>);

impl Notes {
    pub fn into_invention(self) -> Result<Invention, Error> {
        let (mut invention, mut log) = (Invention::default(), String::new());
        let (mut activity, mut tick) = (Activity::Start, 0);
        for note in self.0 {
            match note {
                Note::Refused(reason) => return Err(Error::Setup(reason)),
                Note::Doing(doing, at) => (activity, tick) = (doing, at),
                Note::Line(line) => log += &(line + "\n"),
                Note::Commands { from_bots, random } => {
                    invention.bot_commands += from_bots;
                    invention.random_commands += random;
                }
                Note::Found(finding) => invention.findings.push(finding),
                Note::Failed(mishap) => {
                    invention.failure = Some(Failure { activity, tick, mishap })
                }
                _ => {}
            }
        }
        Ok(Invention { script: Script::parse(&log), ..invention })
    }

    /// Never empty.
    pub fn into_traces(self) -> Vec<Trace> {
        let (mut finished, mut trace) = (Vec::new(), None::<Trace>);
        let (mut activity, mut tick) = (Activity::Start, 0);
        for note in self.0 {
            match (note, &mut trace) {
                (Note::Run, _) => finished.extend(trace.replace(Trace::default())),
                (Note::Doing(doing, at), _) => (activity, tick) = (doing, at),
                (Note::Assets(assets), Some(trace)) => trace.assets = Some(assets),
                (Note::State(state), Some(trace)) => trace.states.push(state),
                (Note::MadeHashMaps, Some(trace)) => trace.made_hash_maps = true,
                // If the other match brings the process down, this run is only cut short.
                (Note::Failed(mishap), Some(trace)) if activity != Activity::OtherMatch => {
                    trace.failure = Some(Failure { activity, tick, mishap });
                }
                _ => {}
            }
        }
        finished.push(trace.unwrap_or_default());
        finished
    }
}
