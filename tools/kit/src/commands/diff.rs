//! `diff`: explains the report of a desync or a crash.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use tickwire_replay::Games;

use crate::console::{Outcome, print};
use crate::files::open_log;

#[derive(Args)]
pub struct Diff {
    /// What a client has written after a desync or a crash; - is standard input
    report: PathBuf,
}

impl Diff {
    pub fn run(self, games: &Games) -> Result<Outcome> {
        let diff = open_log(&self.report)
            .and_then(|(report, _)| Ok(tickwire_replay::diff(games, report)?))
            .with_context(|| self.report.display().to_string())?;
        print(diff.to_string().trim_end())?;
        Ok(Outcome::Success)
    }
}
