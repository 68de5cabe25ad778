//! Printing a log's states.

use std::io::{BufWriter, Read, Write};

use tickwire_sim::Tick;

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
    let mut printer =
        Printer { ticks, out: BufWriter::new(out), found: None, span: (Tick::MAX, 0) };
    let (report, last) = play(games, log, &mut printer)?;
    let Printer { mut out, found, span: (lowest, highest), .. } = printer;
    let single = match ticks {
        Ticks::Last => last,
        Ticks::One(tick) => Some(found.ok_or(Error::NoSuchTick { tick, span: lowest..=highest })?),
        Ticks::All => None,
    };
    if let Some(mut run) = single {
        print(&mut *run, &mut out)?;
    }
    out.flush().map_err(Error::Write)?;
    Ok(report)
}

struct Printer<W> {
    ticks: Ticks,
    out: W,
    /// The latest occurrence of the one tick asked for.
    found: Option<Box<dyn Run>>,
    /// The lowest and the highest tick so far.
    span: (Tick, Tick),
}

impl<W: Write> Watcher for Printer<W> {
    fn tick(&mut self, run: &mut dyn Run) -> Result<(), Error> {
        let tick = run.tick();
        self.span = (self.span.0.min(tick), self.span.1.max(tick));
        match self.ticks {
            Ticks::All => print(run, &mut self.out)?,
            Ticks::One(wanted) if wanted == tick => self.found = Some(run.fork()),
            Ticks::One(_) | Ticks::Last => {}
        }
        Ok(())
    }

    fn lost_part(&mut self, error: Error) -> Result<(), Error> {
        Err(error)
    }
}

fn print(run: &mut dyn Run, out: &mut impl Write) -> Result<(), Error> {
    let (tick, hash, tree) = (run.tick(), run.hash()?, run.tree()?);
    write!(out, r#"{{"tick":{tick},"hash":"{hash}","state":"#)
        .and_then(|()| json::write(&tree, out))
        .and_then(|()| out.write_all(b"}\n"))
        .map_err(Error::Write)
}
