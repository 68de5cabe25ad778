//! `check`: tests a game for determinism.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use tickwire_check::Check;
use tickwire_replay::Games;
use tickwire_sim::Tick;

use crate::args::{Settings, given_settings, setting};
use crate::console::{Outcome, print};
use crate::files::data_folder;
use crate::{maps, registry};

#[derive(Args)]
pub struct CheckGame {
    /// The game; by default the first of those listed in --help
    game: Option<String>,
    /// One of the game's settings, such as width=80; repeat it for more
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    set: Vec<Settings>,
    /// The map to play on
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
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

impl CheckGame {
    pub fn run(self, games: &Games) -> Result<Outcome> {
        let entry = registry::find(games, self.game.as_deref())?;
        let check = registry::check(entry).settings(given_settings(entry, &self.set)?);
        let check = check.seed(self.seed).matches(self.matches).ticks(self.ticks).into_command();
        let map = self.map.as_deref().map(maps::read).transpose()?;
        let check = map.into_iter().fold(check, Check::map);
        let findings = self
            .logs
            .or_else(|| data_folder("checks"))
            .into_iter()
            .fold(check, |check, folder| check.logs(folder))
            .run()?;
        print(findings.to_string().trim_end())?;
        Ok(if findings.ok() { Outcome::Success } else { Outcome::Wrong })
    }
}
