//! `relay`: serves rooms until it is told to stop.

use std::io::ErrorKind::AddrInUse;
use std::net::SocketAddr;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;
use tickwire_client::Address;
use tickwire_relay::{Config, Error, Inspector, Relay};
use tickwire_replay::Games;

use crate::args::{DEFAULT_INSPECT, RelayArgs, RoomArgs, ServiceArgs};
use crate::console::Format;
use crate::console::{Outcome, tell};
use crate::interrupt;
use crate::invitation::likeliest_address;
use crate::referee::Referees;
use crate::target::reachable;
use crate::wish::Wish;

#[derive(Args)]
pub struct Serve {
    /// The form of the messages on standard error
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    pub log_format: Format,
    /// The least important of them to show: error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    pub log_level: tracing::Level,
    #[command(flatten)]
    standing_room: RoomArgs,
    #[command(flatten)]
    relay: RelayArgs,
    #[command(flatten)]
    service: ServiceArgs,
}

impl Serve {
    pub fn run(mut self, games: &Games) -> Result<Outcome> {
        let (_, wish) = self.standing_room.resolve(games)?;
        interrupt::catch()?;
        (self.relay.reopens, self.relay.service) = (true, self.service);
        let relay = start(games, &self.relay, &wish, false)?;
        while !interrupt::requested() {
            ensure!(relay.is_running(), "the relay has stopped");
            std::thread::sleep(Duration::from_millis(20));
        }
        drop(relay);
        tracing::info!("the relay has closed");
        Ok(Outcome::Success)
    }
}

/// Starts a relay and its referees, and says where it is. If it `may_move`, it takes a free port
/// when a default one is taken, though never instead of one that was asked for.
pub fn start(
    games: &Games,
    args: &RelayArgs,
    standing_room: &Wish,
    may_move: bool,
) -> Result<Relay> {
    let mut config = args.config(standing_room)?;
    config.games = games.entries().iter().filter_map(|entry| entry.name().parse().ok()).collect();
    allow_descriptors(&mut config)?;
    let (own_games, token) = (args.referee.then_some(games), args.service.referee_token.as_deref());
    let referees = Referees::appoint(own_games, token, &mut config)?;
    let relay = loop {
        let error = match Relay::start(config.clone()) {
            Ok(relay) => break relay,
            Err(error) => error,
        };
        let taken = match &error {
            Error::Listen(_, why) | Error::WebTransport(_, why)
                if why.kind() == AddrInUse && args.listen.is_none() =>
            {
                Some(&mut config.listen)
            }
            Error::Inspect(_, why) if why.kind() == AddrInUse && args.inspect.is_none() => {
                config.inspect.as_mut()
            }
            _ => None,
        };
        let is_next = u16::from(matches!(error, Error::WebTransport(..)));
        let address = taken.filter(|address| may_move && address.port() != 0).ok_or(error)?;
        let port = address.port() + is_next;
        tell(format_args!("Port {port} is taken, so a free one is used instead"));
        address.set_port(0);
    };
    referees.map(|referees| referees.start(local_address(&relay))).transpose()?;
    announce(&relay, &config);
    Ok(relay)
}

/// Many systems start a process with 1,024 descriptors. If connections took them all, no log could
/// be opened.
fn allow_descriptors(config: &mut Config) -> Result<()> {
    /// The ports and threads take about half of these.
    const LEAST: usize = 64;
    const FOR_THE_REST: usize = 320;
    let wanted = config.limits.connections.saturating_add(FOR_THE_REST);
    let allowed =
        rlimit::increase_nofile_limit(wanted as u64).map_or(wanted, |allowed| allowed as usize);
    ensure!(
        allowed >= LEAST,
        "a relay needs {LEAST} file descriptors or more, and this process may open {allowed}: raise `ulimit -n`"
    );
    if allowed < wanted {
        let connections = allowed.saturating_sub(FOR_THE_REST).max((allowed - LEAST / 2) / 2);
        tracing::info!(
            descriptors = allowed,
            connections,
            "the system allows few descriptors, so the limit on connections is lowered"
        );
        config.limits.connections = config.limits.connections.min(connections);
    }
    Ok(())
}

/// Where this machine reaches a relay of its own, which may listen on every address.
pub fn local_address(relay: &Relay) -> Address {
    Address::from(reachable(relay.listen_address())).with_key(relay.key())
}

/// The link that opens the standing room in a browser.
fn link(relay: &Relay, config: &Config) -> String {
    let scheme = if config.certificate.is_some() { "https" } else { "http" };
    let address =
        likeliest_address(relay.listen_address()).unwrap_or(reachable(relay.listen_address()));
    let own = || format!("{scheme}://{address}/");
    let page = config.public_url.as_ref().map_or_else(own, ToString::to_string);
    let room =
        config.standing_room.as_ref().map(|it| format!("room={}&game={}&", it.room, it.game));
    format!("{page}#{}key={}", room.unwrap_or_default(), relay.key())
}

fn announce(relay: &Relay, config: &Config) {
    tell(format_args!("Clients connect to {}", relay.listen_address()));
    tell(format_args!("Browsers open {}", link(relay, config)));
    relay.inspect_address().into_iter().for_each(announce_stream);
    if let Some(metrics) = relay.metrics_address() {
        tell(format_args!("Metrics are at http://{metrics}/metrics"));
    }
    if let Some(admin) = relay.admin_address() {
        tell(format_args!("The admin API is at {admin}"));
    }
    if let Some(logs) = relay.logs_folder() {
        tell(format_args!("Logs go to {}", logs.display()));
    }
}

/// Opens an inspect port for a client's own stream, and says where it is.
pub fn start_inspector(address: Option<SocketAddr>, room: &Wish) -> Result<Inspector> {
    let start = |address| Inspector::start(address, room.password.clone());
    let inspector = match start(address.unwrap_or(DEFAULT_INSPECT)) {
        Err(Error::Inspect(taken, why)) if why.kind() == AddrInUse && address.is_none() => {
            tell(format_args!("Port {} is taken, so a free one is used instead", taken.port()));
            start(SocketAddr::new(taken.ip(), 0))?
        }
        inspector => inspector?,
    };
    announce_stream(inspector.address());
    Ok(inspector)
}

fn announce_stream(address: SocketAddr) {
    tell(format_args!(
        "The stream is on {address}: try telnet {} {}",
        address.ip(),
        address.port()
    ));
}
