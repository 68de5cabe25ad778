//! `replay`: shows a log in a window.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use clap::Args;
use tickwire_replay::Games;
use tickwire_replay::Timeline;
use tickwire_ui::ReplayScreen;

use super::progress;
use crate::console::Outcome;
use crate::interrupt;
use crate::maps::MapArg;
use crate::program::Program;
use crate::window::Display;

#[derive(Args)]
pub struct Replay {
    /// A log, capture or recording; - is standard input
    file: PathBuf,
    #[command(flatten)]
    map: MapArg,
}

impl Replay {
    pub fn run(self, games: &Games, program: &Program) -> Result<Outcome> {
        let games = &self.map.give_to(games)?;
        // Seeking needs plain text, and a long log is better kept on disk than in memory.
        let scratch = tempfile::tempfile().context("cannot make a temporary file")?;
        let timeline = progress::open(&self.file)
            .and_then(|log| Ok(Timeline::spool(games, log, scratch)?))
            .with_context(|| self.file.display().to_string())?;
        if let Some(damage) = timeline.damage() {
            tracing::warn!("{}: only its start plays: {damage}", self.file.display());
        }
        let mut screen = ReplayScreen::new(timeline, games)?;
        let display =
            Display::open().map_err(|why| anyhow!("{why}; `state` and `verify` need no window"))?;
        interrupt::catch()?;
        display.show(program.load_icon()?, &mut screen)?;
        Ok(Outcome::Success)
    }
}
