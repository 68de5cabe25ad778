//! `play`: a window, and unless told otherwise a relay and some bots behind it.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, anyhow};
use clap::Args;
use tickwire_client::Address;
use tickwire_sim::Name;

use super::{Outcome, print, relay};
use crate::app::Catalogue;
use crate::args::{ClientArgs, RelayArgs, RoomArgs, data_folder};
use crate::identity::Identity;
use crate::participant::Plan;
use crate::recorder::Recorder;
use crate::window::Display;
use crate::{flock, interrupt};

#[derive(Args, Default)]
pub struct Play {
    /// The relay to play on
    #[arg(long, value_name = "HOST[:PORT]", conflicts_with = "RelayArgs")]
    connect: Option<Address>,
    /// Your name, of up to 16 characters [default: your user name]
    #[arg(long, value_name = "N")]
    name: Option<Name>,
    /// How many bots to bring along
    #[arg(long, value_name = "N", default_value_t = 0)]
    bots: u8,
    /// Write the match to a new file, gzipped if its name ends in .gz
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// On leaving, print this client's hashes and counts, as `bots --json` does for each bot
    #[arg(long)]
    json: bool,
    /// Show only what the relay has confirmed
    #[arg(long)]
    no_predict: bool,
    #[command(flatten)]
    room: RoomArgs,
    #[command(flatten)]
    client: ClientArgs,
    #[command(flatten)]
    relay: RelayArgs,
}

impl Play {
    pub fn against_bots() -> Self {
        Self { bots: 5, ..Self::default() }
    }

    pub fn run(
        self,
        catalogue: &Catalogue,
        display: impl FnOnce() -> Result<Display>,
    ) -> Result<Outcome> {
        let (entry, wish) = self.room.resolve(catalogue)?;
        let view = entry
            .view
            .as_ref()
            .with_context(|| format!("{} has no view to play in", entry.name))?;
        let display =
            display().map_err(|why| anyhow!("{why}; `demo` and `bots` need no window"))?;
        interrupt::catch()?;
        let (address, _relay) = match &self.connect {
            Some(address) => (address.clone(), None),
            None => {
                let relay = relay::start(catalogue, &self.relay, &wish, true)?;
                (relay::local_address(&relay), Some(relay))
            }
        };

        let mut plan = Plan::new(address.clone(), &wish, self.name.unwrap_or_else(user_name))?;
        plan.recorder = self.record.as_deref().map(Recorder::create).transpose()?;
        plan.keep_checks = self.json;
        plan.options.predict = !self.no_predict;
        self.client.apply(&mut plan);
        let _identity = remember(&mut plan);
        // However many bots are asked for, the player is left a seat.
        let bots = 1..=self.bots.min(wish.header.seats - 1).into();
        let bots =
            bots.map(|number| flock::plan(&address, &wish, number)).collect::<Result<_>>()?;
        let mut player = (view.new_player)(plan)?;

        let summary = std::thread::scope(|scope| {
            static CLOSED: AtomicBool = AtomicBool::new(false);
            scope.spawn(|| {
                flock::run(entry.new_bot, bots, || CLOSED.load(Ordering::Relaxed))
                    .inspect_err(|error| tracing::error!("the bots have stopped: {error:#}"))
            });
            let _on_any_exit = SetOnDrop(&CLOSED);
            let shown = display.show(player.as_mut());
            player.finish().and_then(|summary| shown.map(|()| summary))
        })?;
        if self.json {
            print(serde_json::to_string(&summary)?)?;
        }
        summary.failure.map_or(Ok(Outcome::Success), |failure| Err(failure.into()))
    }
}

/// Stops the bots even if the view panics, since the scope would wait for them for ever.
struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Without a secret on disk the player is a new one each time, which only a saved game would mind.
fn remember(plan: &mut Plan) -> Option<Identity> {
    let folder = data_folder("secrets")?;
    let identity = Identity::load(&folder, &plan.options.header, &plan.name, plan.options.secret)
        .inspect_err(|why| {
            tracing::warn!("cannot keep this player's id in {}: {why:#}", folder.display())
        })
        .ok()?;
    plan.options.secret = identity.secret;
    Some(identity)
}

fn user_name() -> Name {
    let user =
        ["USER", "USERNAME"].iter().find_map(|key| std::env::var(key).ok()).unwrap_or_default();
    let name: String = user.chars().take(Name::MAX_CHARS).collect();
    name.parse().or_else(|_| "player".parse()).expect("that is a name")
}
