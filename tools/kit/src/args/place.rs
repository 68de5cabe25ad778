//! The options that say where to play.

use std::io::ErrorKind::AddrInUse;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};

use anyhow::{Context, Result};
use clap::Args;
use tickwire_client::Address;
use tickwire_lan::Config;

use super::values::{AddressParser, socket_address};
use crate::console::tell;
use crate::target::{Target, everywhere, loopback};

#[derive(Args, Default)]
#[command(next_help_heading = "Where")]
pub struct WhereArgs {
    /// The relay to play on, or a room's link
    #[arg(long, value_name = "HOST[:PORT]", value_parser = AddressParser, group = "where")]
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

impl WhereArgs {
    /// `None` if they name none.
    pub fn target(&self) -> Result<Option<Target>> {
        Ok(match (&self.connect, self.peer) {
            (Some(address), _) => Some(Target::Relay(address.clone())),
            (_, Some(peer)) => {
                Some(Target::Peers(Config::Peer { peer, bind: self.own_address(peer)? }))
            }
            _ => self.lan.then(|| Target::Peers(Config::Broadcast(self.beacons()))),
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
