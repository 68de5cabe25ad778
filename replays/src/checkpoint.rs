//! Taking one state out of a log.

use std::{collections::BTreeSet, io::Read, mem};

use tickwire_protocol::{Checkpoint, Header};
use tickwire_sim::Tick;

use crate::verify::{Watcher, play};
use crate::{Error, Games, Mismatch, Report, run::Run};

/// The state and players at the last occurrence of `tick`, or else at the log's end, and the
/// header of that part as it was recorded. A room can go on from them.
///
/// It is the state that [`state`](crate::state) prints, and it is known to load. If the log
/// has a mismatch anywhere, the state must be one of its snapshots, or the next comparison in its
/// part must agree. Otherwise the error is [`Error::Contradicted`].
pub fn checkpoint(
    games: &Games,
    log: impl Read,
    tick: Option<Tick>,
) -> Result<(Header, Checkpoint), Error> {
    let Found { header, mut run, report, standing, snapshots } = find(games, log, tick)?;
    let mismatch = match standing {
        Standing::Confirmed => None,
        Standing::Unchecked => report.mismatch,
        Standing::Contradicted(mismatch) => {
            Some(Mismatch { other_assets: run.has_other_assets(&header), ..mismatch })
        }
    };
    if let Some(mismatch) = mismatch {
        let tick = run.tick();
        let snapshot = snapshots.into_iter().min_by_key(|snapshot| snapshot.abs_diff(tick));
        return Err(Error::Contradicted { tick, mismatch: Box::new(mismatch), snapshot });
    }
    let (tick, state, roster) = (run.tick(), run.save()?, run.roster().clone());
    let checkpoint = Checkpoint { tick, hash: state.hash(), roster, snapshot: state.compress() };
    run.restore(&checkpoint).map_err(|cause| Error::Game { tick, cause })?;
    Ok((header, checkpoint))
}

pub struct Found {
    pub header: Header,
    pub run: Run,
    pub report: Report,
    standing: Standing,
    snapshots: BTreeSet<Tick>,
}

/// What the log says about a re-simulated state.
#[derive(Default)]
enum Standing {
    #[default]
    Unchecked,
    Confirmed,
    Contradicted(Mismatch),
}

/// Plays a log through, and keeps the last occurrence of `wanted`, or else the last tick.
pub fn find(games: &Games, log: impl Read, wanted: Option<Tick>) -> Result<Found, Error> {
    let mut finder = Finder { wanted, span: (Tick::MAX, 0), ..Finder::default() };
    let (report, last) = play(games, log, &mut finder)?;
    let Finder { header, found, span: (lowest, highest), standing, snapshots, crash, .. } = finder;
    let (header, run) = match wanted {
        Some(tick) => {
            found.ok_or(crash.unwrap_or(Error::NoSuchTick { tick, span: lowest..=highest }))?
        }
        None => header.zip(last).ok_or_else(|| crash.expect("the last part has crashed"))?,
    };
    Ok(Found { header, run, report, standing, snapshots })
}

#[derive(Default)]
struct Finder {
    wanted: Option<Tick>,
    /// The header of the part being played.
    header: Option<Header>,
    found: Option<(Header, Run)>,
    /// The lowest and the highest tick so far.
    span: (Tick, Tick),
    /// The standing of the wanted state.
    standing: Standing,
    /// Whether the wanted state is in the part being played, and no comparison has followed it.
    awaits_comparison: bool,
    /// The result of the coming tick's first comparison.
    compared: Option<Standing>,
    /// Whether the coming tick's state is a snapshot.
    loaded: bool,
    /// The ticks whose last occurrence is a snapshot that loads.
    snapshots: BTreeSet<Tick>,
    /// What has ended the latest part early. A recording goes on in another once the room has recovered.
    crash: Option<Error>,
}

impl Watcher for Finder {
    fn part(&mut self, header: &Header) {
        self.header = Some(header.clone());
        (self.awaits_comparison, self.crash) = (false, None);
    }

    fn compared(&mut self, mismatch: Option<&Mismatch>) {
        self.compared
            .get_or_insert(mismatch.cloned().map_or(Standing::Confirmed, Standing::Contradicted));
    }

    fn loaded(&mut self) {
        self.loaded = true;
    }

    fn tick(&mut self, run: &mut Run) -> Result<(), Error> {
        let tick = run.tick();
        self.span = (self.span.0.min(tick), self.span.1.max(tick));
        if self.wanted == Some(tick) {
            self.found = self.header.clone().map(|header| (header, run.fork()));
        }
        let (compared, loaded) = (self.compared.take(), mem::take(&mut self.loaded));
        if self.wanted.is_none_or(|wanted| wanted == tick) {
            self.standing = if loaded { Standing::Confirmed } else { Standing::Unchecked };
            self.awaits_comparison = !loaded;
        }
        if let Some(standing) = compared.filter(|_| self.awaits_comparison) {
            (self.standing, self.awaits_comparison) = (standing, false);
        }
        if loaded {
            self.snapshots.insert(tick);
        } else {
            self.snapshots.remove(&tick);
        }
        Ok(())
    }

    fn lost_part(&mut self, error: Error) -> Result<(), Error> {
        Err(error)
    }

    fn crashed(&mut self, error: Error) -> Result<(), Error> {
        self.crash = Some(error);
        Ok(())
    }
}
