//! `play`: a window, and unless told otherwise a relay and some bots behind it.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, anyhow};
use clap::Args;
use tickwire_client::Address;
use tickwire_protocol::Header;
use tickwire_relay::{Error, Relay};
use tickwire_sim::Name;

use super::{Outcome, print, relay::announce, tell};
use crate::app::Catalogue;
use crate::args::{RelayArgs, RoomArgs};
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
    #[command(flatten)]
    room: RoomArgs,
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
                let relay = start_relay(&self.relay, wish.header.clone())?;
                (reachable(relay.listen_address()).into(), Some(relay))
            }
        };

        let mut plan = Plan::new(address.clone(), &wish, self.name.unwrap_or_else(user_name))?;
        plan.recorder = self.record.as_deref().map(Recorder::create).transpose()?;
        plan.keep_checks = self.json;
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

/// Moves to a free port when a default one is taken, but never from one that was asked for.
fn start_relay(args: &RelayArgs, standing_room: Header) -> Result<Relay> {
    let mut config = args.config(standing_room)?;
    loop {
        let (address, what) = match Relay::start(config.clone()) {
            Ok(relay) => {
                announce(&relay, &config);
                return Ok(relay);
            }
            Err(Error::Listen(_, why))
                if args.listen.is_none() && why.kind() == ErrorKind::AddrInUse =>
            {
                (Some(&mut config.listen), why)
            }
            Err(Error::Inspect(_, why))
                if args.inspect.is_none() && why.kind() == ErrorKind::AddrInUse =>
            {
                (config.inspect.as_mut(), why)
            }
            Err(error) => return Err(error.into()),
        };
        let address = address.filter(|address| address.port() != 0).ok_or(what)?;
        tell(format_args!("Port {} is taken, so a free one is used instead", address.port()));
        address.set_port(0);
    }
}

/// A relay that listens on every address is reached through loopback.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    address
}

fn user_name() -> Name {
    let user =
        ["USER", "USERNAME"].iter().find_map(|key| std::env::var(key).ok()).unwrap_or_default();
    let name: String = user.chars().take(Name::MAX_CHARS).collect();
    name.parse().or_else(|_| "player".parse()).expect("that is a name")
}
