//! Printing a log's states.

use std::io::{BufWriter, Read, Write};

use tickwire_sim::Tick;

use crate::checkpoint::{Found, find};
use crate::verify::{Watcher, play};
use crate::{Error, Games, Report, json, run::Run};

/// Which states [`state`] prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ticks {
    /// The last tick of the last part.
    Last,
    /// This tick, from the last part that has it.
    One(Tick),
    /// Every tick of every part, the empty ones too.
    All,
}

/// Writes a line of ASCII for each state asked for: `{"tick":N,"hash":"…","state":{…}}`.
///
/// The state is the game's human-readable serde form. A map's key that is no string, such as a
/// tuple, is written as a string that holds its JSON. Where a recorded snapshot differs from the
/// re-simulation, the snapshot wins, and the report says so as [`verify`](crate::verify) does.
pub fn state(
    games: &Games,
    log: impl Read,
    ticks: Ticks,
    out: impl Write,
) -> Result<Report, Error> {
    let mut printer = Printer(BufWriter::new(out));
    let report = match ticks {
        Ticks::All => play(games, log, &mut printer)?.0,
        Ticks::Last => printer.one(find(games, log, None)?)?,
        Ticks::One(tick) => printer.one(find(games, log, Some(tick))?)?,
    };
    printer.0.flush().map_err(Error::Write)?;
    Ok(report)
}

struct Printer<W>(W);

impl<W: Write> Printer<W> {
    fn one(&mut self, mut found: Found) -> Result<Report, Error> {
        print(&mut found.run, &mut self.0).map(|()| found.report)
    }
}

impl<W: Write> Watcher for Printer<W> {
    fn tick(&mut self, run: &mut Run) -> Result<(), Error> {
        print(run, &mut self.0)
    }

    fn lost_part(&mut self, error: Error) -> Result<(), Error> {
        Err(error)
    }
}

fn print(run: &mut Run, out: &mut impl Write) -> Result<(), Error> {
    let (tick, hash, tree) = (run.tick(), run.hash()?, run.tree()?);
    write!(out, r#"{{"tick":{tick},"hash":"{hash}","state":"#)
        .and_then(|()| json::write(&tree, out))
        .and_then(|()| out.write_all(b"}\n"))
        .map_err(Error::Write)
}
