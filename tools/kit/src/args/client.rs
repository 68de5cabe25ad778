//! The options that `play` and `bots` give their clients.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use tickwire_protocol::Impairment;
use tickwire_sim::PlayerId;

use crate::participant::Plan;

/// The options of a client, whether a person's or a bot's.
#[derive(Args, Default)]
#[command(next_help_heading = "Client")]
pub struct ClientArgs {
    /// Take this many seats on each connection, up to 16 [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=i64::from(PlayerId::MAX_LOCAL)))]
    pub local: Option<u8>,
    /// Add this much to the round trip, up to 2000
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = clap::value_parser!(u16).range(..=2000))]
    lag: u16,
    /// Vary each packet's delay by up to this much either way, up to 1000
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = clap::value_parser!(u16).range(..=1000))]
    jitter: u16,
    /// Lose this share of the packets in each direction
    #[arg(long, value_name = "PERCENT", default_value_t = 0.0, value_parser = percent)]
    loss: f32,
    /// Hold commands back by this many ticks, and predict as many fewer [default: the game's]
    #[arg(long, value_name = "TICKS", value_parser = clap::value_parser!(u8).range(..=60))]
    input_delay: Option<u8>,
    /// The folder for reports of desyncs and crashes [default: tickwire/reports in the user's data directory]
    #[arg(long, value_name = "DIR")]
    reports: Option<PathBuf>,
}

impl ClientArgs {
    pub fn apply(&self, plan: &mut Plan) {
        plan.impairment = Impairment::new(self.lag.into(), self.jitter.into(), self.loss);
        plan.locals = self.local.unwrap_or(1);
        plan.options.input_delay = self.input_delay;
        plan.reports = self.reports.clone().or(plan.reports.take());
    }
}

fn percent(text: &str) -> Result<f32> {
    let percent =
        text.trim_end_matches('%').parse().ok().filter(|percent| (0.0..=100.0).contains(percent));
    percent.context("expected a number from 0 to 100")
}
