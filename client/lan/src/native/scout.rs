//! Listening for the games on a network, without joining any.

use std::collections::BTreeMap;
use std::net::{SocketAddr, UdpSocket};
use std::time::{Duration, Instant};

use tickwire_protocol::Label;

use super::{Error, sockets};
use crate::note::{Datagram, Note, State, Topic};

/// A game is listed for this long after its last beacon, so that one can be lost.
const LISTED_TIME: Duration = Duration::from_millis(2500);
/// More games than any network has.
const MAX_GAMES: usize = 64;
/// The most datagrams read at once, so that a flood cannot hold a frame.
const DATAGRAMS_AT_ONCE: usize = 256;

/// Lists the games whose beacons it hears. It sends nothing.
pub struct Scout {
    socket: UdpSocket,
    heard: BTreeMap<(Label, Label, u32), (u8, Instant)>,
}

/// A game on the network.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Nearby {
    /// The game's name.
    pub game: Label,
    /// The version of its rules.
    pub rules: u32,
    /// The room's name.
    pub room: Label,
    /// How many are seated.
    pub players: u8,
}

impl Scout {
    /// Listens for what is broadcast to the port of `address`.
    pub fn open(address: SocketAddr) -> Result<Self, Error> {
        Ok(Self { socket: sockets::listen(address)?, heard: BTreeMap::new() })
    }

    /// The games heard lately, by name. It never blocks.
    pub fn games(&mut self) -> Vec<Nearby> {
        let (now, mut buffer) = (Instant::now(), [0; 2048]);
        self.heard.retain(|_, (_, heard)| now - *heard < LISTED_TIME);
        for _ in 0..DATAGRAMS_AT_ONCE {
            let Ok(length) = self.socket.recv(&mut buffer) else { break };
            if let Datagram::Note(Note { topic, state: State::Sequencing(claim), .. }) =
                Datagram::decode(&buffer[..length])
            {
                let Topic { game, room, rules, .. } = topic;
                let key = (game, room, rules);
                if self.heard.len() < MAX_GAMES || self.heard.contains_key(&key) {
                    self.heard.insert(key, (claim.players, now));
                }
            }
        }
        let nearby = |((game, room, rules), (players, _))| Nearby { game, rules, room, players };
        self.heard.clone().into_iter().map(nearby).collect()
    }
}
