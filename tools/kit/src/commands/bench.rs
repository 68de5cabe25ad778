//! `bench`: what a game's ticks and rollbacks cost.

use std::time::Instant;

use anyhow::Result;
use clap::Args;
use tickwire_binding::{Cost, measure};
use tickwire_replay::Games;

use crate::args::{Settings, given_settings, setting};
use crate::console::{Outcome, print};
use crate::registry;

#[derive(Args)]
pub struct Bench {
    /// The game; by default the first of those listed in --help
    game: Option<String>,
    /// One of the game's settings, such as width=80; repeat it for more
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    set: Vec<Settings>,
}

impl Bench {
    pub fn run(self, games: &Games) -> Result<Outcome> {
        let entry = registry::find(games, self.game.as_deref())?;
        let start = entry.game().create(&given_settings(entry, &self.set)?, 1)?;
        let (mut brains, began) = ([(); 2].map(|()| registry::new_brain(entry)), Instant::now());
        let Cost { tick_ns, rollback_ns } = measure(
            &start,
            |state, seat, rng| brains[seat.index()](state, seat, rng).into_iter().collect(),
            || began.elapsed().as_secs_f64() * 1e9,
        )?;
        print(format_args!(
            "a tick takes {tick_ns:.0} ns, and a rollback of eight {rollback_ns:.0} ns"
        ))?;
        Ok(Outcome::Success)
    }
}
