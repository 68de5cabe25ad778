//! `state`: prints the states that a log leads to.

use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use tickwire_replay::Games;
use tickwire_replay::Ticks;
use tickwire_sim::Tick;

use super::verify::warn_of_oddities;
use crate::console::{Outcome, tell};
use crate::files::open_log;
use crate::maps::MapArg;

#[derive(Args)]
pub struct State {
    /// A log, capture or recording; - is standard input
    file: PathBuf,
    /// The tick to print [default: the last]
    #[arg(long, value_name = "N")]
    tick: Option<Tick>,
    /// Print every tick
    #[arg(long, conflicts_with = "tick")]
    all: bool,
    #[command(flatten)]
    map: MapArg,
}

impl State {
    pub fn run(self, games: &Games) -> Result<Outcome> {
        let games = &self.map.give_to(games)?;
        let file = self.file.display().to_string();
        let ticks = if self.all { Ticks::All } else { self.tick.map_or(Ticks::Last, Ticks::One) };
        let (log, _) = open_log(&self.file).context(file.clone())?;
        let report =
            tickwire_replay::state(games, log, ticks, io::stdout().lock()).context(file.clone())?;
        warn_of_oddities(&file, &report);
        if let Some(mismatch) = report.mismatch {
            tell(format_args!("{file}: it does not verify, at {mismatch}"));
        }
        Ok(Outcome::Success)
    }
}
