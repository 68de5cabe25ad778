//! Playing a log through in one pass, comparing it with itself.

use std::io::{BufRead, Read};

use tickwire_protocol::Header;
use tickwire_sim::{Invalid, Name, Plain, Roster, Seat, StateHash, TickEvents};

use crate::moments::{Moment, Moments, Opening};
use crate::{Error, Games, Mismatch, Report, run::Run, text};

/// Re-simulates a log and compares every hash, snapshot and result in it.
///
/// It reads on to the end after a mismatch. To show progress, count the bytes that `log` hands out.
pub fn verify(games: &Games, log: impl Read) -> Result<Report, Error> {
    play(games, log, &mut Unwatched).map(|(report, _)| report)
}

/// Is shown a log as it is played.
pub trait Watcher {
    /// Sees a part's header before its ticks.
    fn part(&mut self, _: &Header) {}
    /// Sees each comparison of the coming tick, with the mismatch if it is one.
    fn compared(&mut self, _: Option<&Mismatch>) {}
    /// Is told that the coming tick's state was loaded from a snapshot.
    fn loaded(&mut self) {}
    /// Sees every tick, once its snapshots are loaded.
    fn tick(&mut self, run: &mut Run) -> Result<(), Error>;
    /// Is told of a part that cannot be played, because its opening snapshot is bad.
    fn lost_part(&mut self, error: Error) -> Result<(), Error>;
    /// Is told of a part that ends in a crash of the game.
    fn crashed(&mut self, error: Error) -> Result<(), Error> {
        Err(error)
    }
}

struct Unwatched;

impl Watcher for Unwatched {
    fn tick(&mut self, _: &mut Run) -> Result<(), Error> {
        Ok(())
    }

    fn lost_part(&mut self, _: Error) -> Result<(), Error> {
        Ok(())
    }
}

/// Gives the report and the last state.
pub fn play(
    games: &Games,
    log: impl Read,
    watcher: &mut impl Watcher,
) -> Result<(Report, Option<Run>), Error> {
    let (text, ended_early) = text::decode(log)?;
    let mut moments = Moments::new(text);
    let mut report = Report::default();
    let (mut first_tick, mut last) = (None, None);
    while let Some(Opening { header, number, snapshot, .. }) = moments.next_part()? {
        let mut run = games.start(&header, number)?;
        report.last_tick = snapshot.as_ref().map_or(0, |(checkpoint, _)| checkpoint.tick);
        report.first_tick = *first_tick.get_or_insert(report.last_tick);
        last = None;
        watcher.part(&header);
        if let Some((checkpoint, place)) = &snapshot
            && let Err(flaw) = run.restore(checkpoint)
        {
            watcher.lost_part(Error::line(place.number, &flaw))?;
            report.mismatch.get_or_insert(Mismatch {
                tick: checkpoint.tick,
                line: place.number,
                recorded: checkpoint.hash,
                simulated: None,
                flaw: Some(flaw),
                other_assets: run.has_other_assets(&header),
            });
            continue;
        }
        if snapshot.is_some() {
            watcher.loaded();
        }
        let sound_so_far = report.ok();
        match play_part(&mut moments, &mut run, &mut report, watcher) {
            Err(crash @ Error::Crash { .. }) => {
                watcher.crashed(crash)?;
                continue;
            }
            played => played?,
        }
        if sound_so_far && let Some(mismatch) = &mut report.mismatch {
            mismatch.other_assets = run.has_other_assets(&header);
        }
        report.last_tick = run.tick();
        last = Some(run);
    }
    report.hash = last.as_mut().map(|run| run.hash()).transpose()?;
    report.disputes = moments.disputes();
    report.cut = moments.cut() || ended_early.get();
    Ok((report, last))
}

fn play_part(
    moments: &mut Moments<impl BufRead>,
    run: &mut Run,
    report: &mut Report,
    watcher: &mut impl Watcher,
) -> Result<(), Error> {
    while let Some((tick, moment)) = moments.next_tick()? {
        while run.tick() + 1 < tick {
            run.advance(&TickEvents::default())?;
            watcher.tick(run)?;
        }
        let outcome_before = (!moment.results.is_empty()).then(|| run.outcome()).transpose()?;
        if run.tick() < tick {
            report.skipped_events += run.advance(&moment.events)? as u64;
        }
        if let Some(before) = outcome_before {
            compare_results(run, before, &moment, report)?;
        }
        if !moment.checks.is_empty() || !moment.snapshots.is_empty() {
            compare(run, &moment, report, watcher)?;
        }
        watcher.tick(run)?;
    }
    Ok(())
}

/// A result stands at the tick that has brought its outcome, so that differs from the one `before`.
fn compare_results(
    run: &mut Run,
    before: Option<Plain>,
    moment: &Moment,
    report: &mut Report,
) -> Result<(), Error> {
    let own = run.outcome()?.filter(|own| Some(own) != before.as_ref());
    for (recorded, place) in &moment.results {
        report.results += 1;
        if own.as_ref() != Some(recorded) {
            let gives = own.as_ref().map_or("none".into(), |own| format!("{own:?}"));
            report.mismatch.get_or_insert(Mismatch {
                tick: run.tick(),
                line: place.number,
                recorded: StateHash::of(recorded.as_bytes()),
                simulated: own.as_ref().map(|own| StateHash::of(own.as_bytes())),
                flaw: Some(Invalid::new(format_args!(
                    "the log has the result {recorded:?}, and the re-simulation gives {gives}"
                ))),
                other_assets: false,
            });
        }
    }
    Ok(())
}

/// Compares a tick's checks and snapshots with `run`, and loads the snapshots.
fn compare(
    run: &mut Run,
    moment: &Moment,
    report: &mut Report,
    watcher: &mut impl Watcher,
) -> Result<(), Error> {
    let (tick, own) = (run.tick(), run.hash()?);
    let mut judge = |recorded, line, flaw: Option<Invalid>| {
        report.checks += 1;
        if recorded != own || flaw.is_some() {
            let (simulated, flaw) = (Some(own), flaw.filter(|_| recorded == own));
            let mismatch = Mismatch { tick, line, recorded, simulated, flaw, other_assets: false };
            watcher.compared(Some(&mismatch));
            report.mismatch.get_or_insert(mismatch);
        } else {
            watcher.compared(None);
        }
    };
    let mut loaded = false;
    for (hash, place) in &moment.checks {
        judge(*hash, place.number, None);
    }
    for (checkpoint, place) in &moment.snapshots {
        let other_players = (seating(&checkpoint.roster) != seating(run.roster()))
            .then(|| Invalid::new("the snapshot lists other players than the events have seated"));
        let flaw = run.restore(checkpoint).err();
        loaded |= flaw.is_none();
        judge(checkpoint.hash, place.number, flaw.or(other_players));
    }
    if loaded {
        watcher.loaded();
    }
    Ok(())
}

fn seating(roster: &Roster) -> Vec<(Seat, &Name)> {
    let mut seating: Vec<_> =
        roster.players().iter().map(|player| (player.seat, &player.name)).collect();
    seating.sort();
    seating
}
