//! `bots`: headless players, on somebody's relay or as peers.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Args;
use tickwire_replay::Games;
use tickwire_sim::Tick;

use super::relay;
use crate::args::{ClientArgs, EntryArgs, RoomArgs, WhereArgs, socket_address};
use crate::console::{Outcome, print, tell};
use crate::invitation::invite_peers;
use crate::participant::Summary;
use crate::recorder::Recorder;
use crate::{bots, interrupt};

#[derive(Args)]
pub struct Bots {
    /// How many bots; those that find no seat watch
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=2048))]
    count: u16,
    /// How long to play, in wall time [default: until Ctrl-C]
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<Duration>,
    /// Damage the first bot's state once, at this tick, to exercise repair
    #[arg(long, value_name = "TICK")]
    corrupt_at: Option<Tick>,
    /// Print each seat's hashes and counts at the end, as one JSON object
    #[arg(long)]
    json: bool,
    /// Predict, as a player's client does, and think on the predicted state
    #[arg(long)]
    predict: bool,
    /// Write the first bot's stream to a new file, gzipped if its name ends in .gz
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Serve the first bot's stream here, for telnet or over HTTP
    #[arg(long, value_name = "ADDR", value_parser = socket_address)]
    inspect: Option<SocketAddr>,
    #[command(flatten)]
    place: WhereArgs,
    #[command(flatten)]
    room: RoomArgs,
    #[command(flatten)]
    entry: EntryArgs,
    #[command(flatten)]
    client: ClientArgs,
}

fn seconds(text: &str) -> Result<Duration> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.context("expected a number of seconds, such as 10 or 0.5")
}

impl Bots {
    pub fn run(self, games: &Games) -> Result<Outcome> {
        let target = self.place.target()?;
        let (entry, wish) = self.entry.resolve(&self.room, target.as_ref(), games)?;
        let target = target.context("say where to play, with --connect, --lan or --peer")?;
        ensure!(
            wish.ticket.is_none() || self.count == 1,
            "a ticket is one player's, so --count must be 1"
        );
        invite_peers(&target).into_iter().for_each(tell);
        let mut plans = Vec::new();
        for number in 1..=self.count {
            let target = if number == 1 { target.clone() } else { target.for_companion() };
            let mut plan = bots::plan(target, &wish, number)?;
            self.client.apply(&mut plan);
            plan.keep_checks = self.json;
            plan.options.predict = self.predict;
            plan.options.corrupt_at = self.corrupt_at.filter(|_| number == 1);
            plans.push(plan);
        }
        plans[0].inspector =
            self.inspect.map(|own| relay::start_inspector(Some(own), &wish)).transpose()?;
        plans[0].recorder = self
            .record
            .as_deref()
            .map(|path| Recorder::create(path, wish.password.is_some()))
            .transpose()?;
        interrupt::catch()?;
        let started = Instant::now();
        let enough =
            || interrupt::requested() || self.seconds.is_some_and(|time| started.elapsed() >= time);
        let bots = bots::run(entry, plans, enough)?;

        let failure = bots.iter().find_map(|bot| bot.failure.clone());
        if bots.iter().any(|bot| bot.join_ms.is_some()) {
            self.report(&bots)?;
        }
        if let Some(failure) = failure {
            return Err(failure.into());
        }
        // Silence is no proof of agreement.
        let stalled = bots.iter().filter(|bot| bot.join_ms.is_none()).count();
        ensure!(stalled == 0, "{stalled} of the bots never caught up with the room");
        let locals = usize::from(self.client.local.unwrap_or(1));
        let planned_repairs = |index: usize| u64::from(index < locals && self.corrupt_at.is_some());
        let desynced = bots
            .iter()
            .enumerate()
            .any(|(index, bot)| bot.out_of_step || bot.repairs > planned_repairs(index));
        if desynced {
            tell("error: a bot's state differed from the room's");
        }
        Ok(if desynced { Outcome::Wrong } else { Outcome::Success })
    }

    fn report(&self, bots: &[Summary]) -> Result<()> {
        if self.json {
            return Ok(print(format_args!("{{\"bots\":{}}}", serde_json::to_string(bots)?))?);
        }
        for Summary { name, seat, first_tick, last_tick, sent, applied, repairs, .. } in bots {
            let place = seat.map_or("watched".into(), |seat| format!("played in seat {seat}"));
            print(format_args!(
                "{name} {place}, ticks {first_tick} to {last_tick}: {applied} of {sent} commands applied, repairs: {repairs}"
            ))?;
        }
        Ok(())
    }
}
