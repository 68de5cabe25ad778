//! `verify`: re-simulates logs.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde::Serialize;
use tickwire_replay::{Games, Report};
use tickwire_sim::{StateHash, Tick};

use super::progress;
use crate::console::{Outcome, print, tell};
use crate::maps::MapArg;

#[derive(Args)]
pub struct Verify {
    /// Logs, captures or recordings; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Print a line of JSON for each file
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    map: MapArg,
}

#[derive(Serialize)]
struct Verdict<'a> {
    file: &'a str,
    ok: bool,
    first_tick: Tick,
    last_tick: Tick,
    checks: u64,
    #[serde(skip_serializing_if = "is_zero")]
    results: u64,
    hash: Option<StateHash>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bad_tick: Option<Tick>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    cut: bool,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl Verify {
    pub fn run(self, games: &Games) -> Result<Outcome> {
        let games = &self.map.give_to(games)?;
        self.files
            .iter()
            .try_fold(Outcome::Success, |worst, path| Ok(worst.max(self.verify(games, path)?)))
    }

    fn verify(&self, games: &Games, path: &Path) -> Result<Outcome> {
        let file = &path.display().to_string();
        let report = match progress::open(path)
            .and_then(|log| Ok(tickwire_replay::verify(games, log)?))
        {
            Ok(report) => report,
            Err(error) => {
                tell(format_args!("error: {file}: {error:#}"));
                let mut verdict =
                    serde_json::json!({"file": file, "ok": false, "error": format!("{error:#}")});
                let mut outcome = Outcome::Unable;
                if let Some(&tickwire_replay::Error::Crash { tick, .. }) = error.downcast_ref() {
                    (verdict["bad_tick"], outcome) = (tick.into(), Outcome::Wrong);
                }
                if self.json {
                    print(verdict)?;
                }
                return Ok(outcome);
            }
        };
        warn_of_oddities(file, &report);
        if report.checks == 0 {
            tell(format_args!("{file}: it records no hashes, so there was nothing to compare"));
        }
        if self.json {
            let &Report { first_tick, last_tick, checks, results, hash, cut, .. } = &report;
            let bad_tick = report.mismatch.as_ref().map(|mismatch| mismatch.tick);
            let ok = report.ok();
            print(serde_json::to_string(&Verdict {
                file,
                ok,
                first_tick,
                last_tick,
                checks,
                results,
                hash,
                bad_tick,
                cut,
            })?)?;
        } else {
            print(format_args!("{file}: {}", verdict(&report)))?;
        }
        Ok(if report.ok() { Outcome::Success } else { Outcome::Wrong })
    }
}

pub fn verdict(report: &Report) -> String {
    let Report { first_tick, last_tick, checks, results, .. } = report;
    match &report.mismatch {
        None if *results > 0 => {
            format!(
                "ok: ticks {first_tick} to {last_tick}, {checks} hashes and {results} results agree"
            )
        }
        None => format!("ok: ticks {first_tick} to {last_tick}, {checks} hashes agree"),
        Some(mismatch) => format!("FAILED at {mismatch}"),
    }
}

pub fn warn_of_oddities(file: &str, report: &Report) {
    if report.cut {
        tell(format_args!(
            "{file}: it breaks off within a line; the whole lines before were played"
        ));
    }
    if report.skipped_events > 0 {
        let count = report.skipped_events;
        tell(format_args!(
            "{file}: {count} events were skipped, as no command of the game or for the wrong seat"
        ));
    }
    if report.disputes > 0 {
        tell(format_args!("{file}: the players disputed {} checks", report.disputes));
    }
}
