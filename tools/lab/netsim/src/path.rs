//! The network between one client and the relay.

use std::net::SocketAddr;

use bytes::Bytes;
use tickwire_protocol::wire::Lane;
use tickwire_protocol::{DelayLine, Impairment, Time};
use tickwire_relay::ConnectionId;
use tickwire_sim::Rng;

/// What a client dials.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transport {
    /// The real datagram link, with UDP's handshake.
    Udp,
    /// A reliable stream, on which a loss is a stall.
    WebSocket,
}

/// What travels on a path.
pub(crate) enum Cargo {
    /// With the client's address.
    Datagram(SocketAddr, Vec<u8>),
    Message(ConnectionId, Lane, Bytes),
    Closed(ConnectionId),
}

/// A path's conditions, which can be changed at any time.
pub struct Path {
    /// Delay, jitter and loss. Jitter reorders datagrams.
    pub impairment: Impairment,
    /// The share of datagrams that arrive twice.
    pub duplicate_percent: u32,
    /// Until then datagrams are lost and streams stand still.
    pub down_until: Time,
    /// Larger datagrams are lost.
    pub max_datagram_bytes: usize,
    /// Whether streams carry no snapshots. It stands for a transfer that has stalled.
    pub bulk_stalled: bool,
    pub(crate) up: Direction,
    pub(crate) down: Direction,
}

pub(crate) struct Direction {
    line: DelayLine<Cargo>,
    stalled: Vec<Cargo>,
    rng: Rng,
}

impl Path {
    pub(crate) fn new(rng: &mut Rng) -> Self {
        let mut direction = || Direction {
            line: DelayLine::new(rng.next_u64()),
            stalled: Vec::new(),
            rng: Rng::new(rng.next_u64()),
        };
        let (up, down) = (direction(), direction());
        Self {
            impairment: Impairment::default(),
            duplicate_percent: 0,
            down_until: Time::ZERO,
            max_datagram_bytes: usize::MAX,
            bulk_stalled: false,
            up,
            down,
        }
    }

    pub(crate) fn send(&mut self, upward: bool, cargo: Cargo, now: Time) {
        let direction = if upward { &mut self.up } else { &mut self.down };
        match cargo {
            Cargo::Datagram(_, bytes)
                if now < self.down_until || bytes.len() > self.max_datagram_bytes => {}
            Cargo::Datagram(address, bytes) => {
                if direction.rng.chance(self.duplicate_percent, 100) {
                    direction.line.push_datagram(
                        Cargo::Datagram(address, bytes.clone()),
                        &self.impairment,
                        now,
                    );
                }
                direction.line.push_datagram(
                    Cargo::Datagram(address, bytes),
                    &self.impairment,
                    now,
                );
            }
            _ => direction.stalled.push(cargo),
        }
    }

    /// Sets off what has been sent on streams, unless they stand still.
    pub(crate) fn advance(&mut self, now: Time) {
        for direction in [&mut self.up, &mut self.down] {
            let moves = |cargo: &mut Cargo| {
                let stalled =
                    self.bulk_stalled && matches!(cargo, Cargo::Message(_, Lane::Bulk, _));
                now >= self.down_until && !stalled
            };
            for cargo in direction.stalled.extract_if(.., moves) {
                direction.line.push_in_order(cargo, &self.impairment, now);
            }
        }
    }

    pub(crate) fn receive(&mut self, upward: bool, now: Time) -> Option<Cargo> {
        if upward { &mut self.up } else { &mut self.down }.line.pop(now)
    }
}
