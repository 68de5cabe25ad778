//! Taking one state out of a log.

use std::io::Read;

use tickwire_protocol::{Checkpoint, Header};
use tickwire_sim::Tick;

use crate::verify::{Watcher, play};
use crate::{Error, Games, Report, run::Run};

/// The state and players at the last occurrence of `tick`, or else at the log's end, and the
/// header of that part as it was recorded. A room can go on from them.
///
/// It is the state that [`state`](crate::state) prints, and it is known to load.
pub fn checkpoint(
    games: &Games,
    log: impl Read,
    tick: Option<Tick>,
) -> Result<(Header, Checkpoint), Error> {
    let Found { header, mut run, .. } = find(games, log, tick)?;
    let (tick, state, roster) = (run.tick(), run.save()?, run.roster().clone());
    let checkpoint = Checkpoint { tick, hash: state.hash(), roster, snapshot: state.compress() };
    run.restore(&checkpoint).map_err(|cause| Error::Game { tick, cause })?;
    Ok((header, checkpoint))
}

pub struct Found {
    pub header: Header,
    pub run: Box<dyn Run>,
    pub report: Report,
}

/// Plays a log through, and keeps the last occurrence of `wanted`, or else the last tick.
pub fn find(games: &Games, log: impl Read, wanted: Option<Tick>) -> Result<Found, Error> {
    let mut finder = Finder { wanted, header: None, found: None, span: (Tick::MAX, 0) };
    let (report, last) = play(games, log, &mut finder)?;
    let Finder { header, found, span: (lowest, highest), .. } = finder;
    let (header, run) = match wanted {
        Some(tick) => found.ok_or(Error::NoSuchTick { tick, span: lowest..=highest })?,
        None => header.zip(last).expect("a log has a part, and losing one is an error"),
    };
    Ok(Found { header, run, report })
}

struct Finder {
    wanted: Option<Tick>,
    /// The header of the part being played.
    header: Option<Header>,
    found: Option<(Header, Box<dyn Run>)>,
    /// The lowest and the highest tick so far.
    span: (Tick, Tick),
}

impl Watcher for Finder {
    fn part(&mut self, header: &Header) {
        self.header = Some(header.clone());
    }

    fn tick(&mut self, run: &mut dyn Run) -> Result<(), Error> {
        let tick = run.tick();
        self.span = (self.span.0.min(tick), self.span.1.max(tick));
        if self.wanted == Some(tick) {
            self.found = self.header.clone().map(|header| (header, run.fork()));
        }
        Ok(())
    }

    fn lost_part(&mut self, error: Error) -> Result<(), Error> {
        Err(error)
    }
}
