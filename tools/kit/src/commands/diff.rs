//! `diff`: explains the report of a desync or a crash.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use tickwire_replay::Games;

use crate::console::{Outcome, print};
use crate::files::open_log;
use crate::maps::MapArg;

#[derive(Args)]
pub struct Diff {
    /// What a client has written after a desync or a crash; - is standard input
    #[arg(value_name = "REPORT", required = true)]
    reports: Vec<PathBuf>,
    #[command(flatten)]
    map: MapArg,
}

impl Diff {
    pub fn run(self, games: &Games) -> Result<Outcome> {
        let games = &self.map.give_to(games)?;
        for (index, path) in self.reports.iter().enumerate() {
            let diff = open_log(path)
                .and_then(|(report, _)| Ok(tickwire_replay::diff(games, report)?))
                .with_context(|| path.display().to_string())?;
            let gap = if index > 0 { "\n" } else { "" };
            print(format_args!("{gap}{}", diff.to_string().trim_end()))?;
        }
        Ok(Outcome::Success)
    }
}
