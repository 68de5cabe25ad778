//! Where a room is: on a relay, or among peers.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use anyhow::Result;
use tickwire_client::{Address, Client, Connection, Options, Sockets, Time};
use tickwire_lan::{Config, Peer};
use tickwire_replay::Entry;

#[derive(Clone)]
pub enum Target {
    Relay(Address),
    Peers(Config),
}

impl Target {
    pub fn connect(self, game: &Entry, mut options: Options) -> Result<Connection> {
        let client = |options| Client::of_dyn(game.game().clone(), options, Time::ZERO);
        Ok(match self {
            Self::Relay(address) => Connection::new(client(options)?, Sockets::new(address)),
            Self::Peers(config) => {
                let peer = Peer::start(config, &mut options)?;
                Connection::new(client(options)?, peer)
            }
        })
    }

    pub fn address(&self) -> Option<&Address> {
        if let Self::Relay(address) = self { Some(address) } else { None }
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

pub fn loopback(like: SocketAddr) -> IpAddr {
    if like.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() }
}

pub fn everywhere(like: SocketAddr) -> IpAddr {
    if like.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() }
}
