//! The way to a room: through a relay, or among peers.

use std::io::ErrorKind::AddrInUse;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use anyhow::{Context, Result};
use clap::Args;
use tickwire_client::{Address, Connection, Options};
use tickwire_lan::Config;
use tickwire_sim::Game;

use crate::args::socket_address;
use crate::commands::tell;

#[derive(Args, Default)]
#[command(next_help_heading = "Where")]
pub struct WhereArgs {
    /// The relay to play on, or a room's link
    #[arg(long, value_name = "HOST[:PORT]", group = "where")]
    pub connect: Option<Address>,
    /// No server: find the others on the local network, by broadcast
    #[arg(long, group = "where")]
    lan: bool,
    /// Where to broadcast and listen [default: port 8080 on each of this machine's networks]
    #[arg(long, value_name = "ADDR:PORT", value_parser = socket_address, conflicts_with = "peer")]
    broadcast: Option<SocketAddr>,
    /// No server and no broadcast: play with the peer at this address, who names yours
    #[arg(long, value_name = "ADDR:PORT", value_parser = socket_address, group = "where")]
    peer: Option<SocketAddr>,
    /// This peer's own address [default: every address, with the port of --peer]
    #[arg(long, value_name = "ADDR:PORT", value_parser = socket_address, requires = "peer")]
    bind: Option<SocketAddr>,
}

#[derive(Clone)]
pub enum Way {
    Relay(Address),
    Peers(Config),
}

impl WhereArgs {
    /// `None` if they name none.
    pub fn way(&self) -> Result<Option<Way>> {
        Ok(match (&self.connect, self.peer) {
            (Some(address), _) => Some(Way::Relay(address.clone())),
            (_, Some(peer)) => {
                Some(Way::Peers(Config::Peer { peer, bind: self.own_address(peer)? }))
            }
            _ => self.lan.then(|| Way::Peers(Config::Broadcast(self.beacons()))),
        })
    }

    pub fn beacons(&self) -> SocketAddr {
        self.broadcast.unwrap_or((Ipv4Addr::UNSPECIFIED, Config::DEFAULT_PORT).into())
    }

    /// It is settled before the peer starts, so that it can be shown, and named by the bots.
    fn own_address(&self, peer: SocketAddr) -> Result<SocketAddr> {
        let ip = if peer.ip().is_loopback() { loopback(peer) } else { everywhere(peer) };
        let wish = self.bind.unwrap_or(SocketAddr::new(ip, peer.port()));
        let socket = match UdpSocket::bind(wish) {
            Err(error) if error.kind() == AddrInUse && self.bind.is_none() => {
                tell(format_args!("Port {} is taken, so a free one is used instead", wish.port()));
                UdpSocket::bind((ip, 0))
            }
            socket => socket,
        };
        socket
            .and_then(|own| own.local_addr())
            .with_context(|| format!("cannot use {wish} for the game"))
    }
}

impl Way {
    pub fn connect<G: Game>(self, options: Options) -> Result<Connection<G>> {
        Ok(match self {
            Self::Relay(address) => Connection::with_options(address, options)?,
            Self::Peers(config) => tickwire_lan::connect(config, options)?,
        })
    }

    /// The way for another player in this process. Only one can have the port that was given out.
    pub fn for_companion(&self) -> Self {
        match *self {
            Self::Peers(Config::Peer { bind, .. }) => {
                let peer = reachable(bind);
                Self::Peers(Config::Peer { peer, bind: SocketAddr::new(bind.ip(), 0) })
            }
            _ => self.clone(),
        }
    }
}

/// Where this machine reaches a socket of its own, which may listen on every address.
pub fn reachable(own: SocketAddr) -> SocketAddr {
    if own.ip().is_unspecified() { SocketAddr::new(loopback(own), own.port()) } else { own }
}

fn loopback(like: SocketAddr) -> IpAddr {
    if like.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() }
}

fn everywhere(like: SocketAddr) -> IpAddr {
    if like.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() }
}
