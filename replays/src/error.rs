//! Why a log cannot be played.

use std::{fmt::Display, io, ops::RangeInclusive};

use tickwire_sim::{Invalid, Tick};

use crate::Mismatch;
use crate::fields::clip;
use crate::limits::MAX_LINE_CHARS;

/// Why a log cannot be played. A log that plays but disagrees with its own hashes is an error
/// only to [`checkpoint`](crate::checkpoint): see [`Report::mismatch`](crate::Report::mismatch).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The reader failed, or its gzip data is damaged.
    #[error("cannot read the log: {0}")]
    Read(io::Error),
    /// The writer failed.
    #[error("cannot write: {0}")]
    Write(io::Error),
    /// The input has no header.
    #[error("not a Tickwire log: {0}")]
    NotALog(Invalid),
    /// The input is a log, but no report of a desync or a crash.
    #[error("not a desync or crash report: {0}")]
    NotAReport(Invalid),
    /// A line is damaged or out of place, or is a header whose format, game or rules are unknown.
    #[error("line {number}: {cause}")]
    Line {
        /// The line's number, from 1.
        number: u64,
        /// What is wrong with it.
        cause: Invalid,
    },
    /// The game cannot save, load or print its own state.
    #[error("tick {tick}: {cause}")]
    Game {
        /// The tick of the state.
        tick: Tick,
        /// What went wrong.
        cause: Invalid,
    },
    /// The game panics in a tick of the log.
    #[error("the game crashes in tick {tick}: {}", clip(.message, MAX_LINE_CHARS))]
    Crash {
        /// The tick.
        tick: Tick,
        /// What the game said.
        message: Invalid,
    },
    /// No part of the log has the tick that was asked for.
    #[error("the log has no tick {tick}: {}", extent(*.tick, .span))]
    NoSuchTick {
        /// The tick asked for.
        tick: Tick,
        /// From the lowest tick in the log to the highest.
        span: RangeInclusive<Tick>,
    },
    /// The log disagrees with the re-simulation, and does not confirm the state that was asked for.
    #[error(
        "the state at tick {tick} cannot be trusted, since the log contradicts the re-simulation \
         at {mismatch}. Most likely the game's rules changed without a new RULES, or the log was \
         altered{}",
        way_out(*.snapshot)
    )]
    Contradicted {
        /// The tick asked for.
        tick: Tick,
        /// Where the log disagrees.
        mismatch: Box<Mismatch>,
        /// The nearest tick whose state is a snapshot of the log.
        snapshot: Option<Tick>,
    },
}

impl Error {
    pub(crate) fn line(number: u64, cause: impl Display) -> Self {
        Self::Line { number, cause: Invalid::new(cause) }
    }
}

fn extent(tick: Tick, span: &RangeInclusive<Tick>) -> String {
    let gap = if span.contains(&tick) { ", but that one falls between two parts" } else { "" };
    format!("it runs from tick {} to {}{gap}", span.start(), span.end())
}

fn way_out(snapshot: Option<Tick>) -> String {
    let advice = |tick| format!(". To start from the nearest snapshot, use --tick {tick}");
    snapshot.map(advice).unwrap_or_default()
}
