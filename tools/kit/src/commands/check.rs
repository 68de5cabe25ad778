//! `check`: tests a game for determinism.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use tickwire_check::{Check, Findings};
use tickwire_sim::{Game, Plain, Tick};

use super::{Outcome, print};
use crate::app::Catalogue;
use crate::args::{data_folder, given_settings, setting};

#[derive(Args)]
pub struct CheckGame {
    /// The game; by default the first of those listed in --help
    game: Option<String>,
    /// One of the game's settings, such as width=80; repeat it for more
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    set: Vec<(String, Plain)>,
    /// The seed of the first match; each further one takes the next
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many matches to play
    #[arg(long, value_name = "N", default_value_t = 4)]
    matches: u32,
    /// How long each match is
    #[arg(long, value_name = "N", default_value_t = 1000)]
    ticks: Tick,
    /// The folder for logs that reproduce findings [default: tickwire/checks in the user's data directory]
    #[arg(long, value_name = "DIR")]
    logs: Option<PathBuf>,
}

/// Checks one game, with or without its bot.
pub type RunCheck = fn(&CheckGame, &Plain) -> Result<Findings>;

impl CheckGame {
    pub fn run(self, catalogue: &Catalogue) -> Result<Outcome> {
        let entry = catalogue.find(self.game.as_deref())?;
        let findings = (entry.check)(&self, &given_settings(entry, &self.set)?)?;
        print(findings.to_string().trim_end())?;
        Ok(if findings.ok() { Outcome::Success } else { Outcome::Wrong })
    }

    pub fn apply_to<G: Game>(&self, check: Check<G>, settings: &Plain) -> Result<Findings> {
        let check =
            check.settings(settings).seed(self.seed).matches(self.matches).ticks(self.ticks);
        Ok(match self.logs.clone().or_else(|| data_folder("checks")) {
            Some(folder) => check.logs(folder).run()?,
            None => check.run()?,
        })
    }
}
