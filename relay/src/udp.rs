//! The relay's end of every UDP connection, as a state machine.

use std::collections::{BTreeSet, VecDeque};
use std::hash::Hash;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use siphasher::sip128::{Hasher128, SipHasher24};
use slab::Slab;
use smallvec::SmallVec;
use tickwire_protocol::Time;
use tickwire_protocol::wire::limits::MAX_UNSENT_BYTES;
use tickwire_protocol::wire::udp::{Cookie, Handshake, Key};
use tickwire_protocol::wire::{Lane, Link, Side, VERSION};

use crate::address::Address;
use crate::places::{Place, Places, Source};
use crate::table::Table;
use crate::timers::Timers;
use crate::{ConnectionId, Limits};

/// How long after a knock its key can open a connection.
const COOKIE_TIME: Duration = Duration::from_secs(5);
/// How long a closed connection has to deliver its last messages.
const LINGER: Duration = Duration::from_secs(1);

type WireId = [u8; 4];

/// What a [`Listener`] tells its owner.
pub enum Event {
    /// A client's message. Most are small enough to need no allocation.
    Message(ConnectionId, SmallVec<[u8; 32]>),
    /// An open connection has been dropped.
    Lost(ConnectionId),
}

/// Accepts connections over datagrams, and runs a reliable link for each.
pub struct Listener {
    secret: [u8; 16],
    limits: Limits,
    places: Places,
    peers: Slab<Peer>,
    slots: Table<WireId, usize>,
    /// Ids that have opened a connection, until their cookies expire. A replay opens no second one.
    spent: BTreeSet<WireId>,
    /// A spent id keeps its place until it expires, so that reconnecting cannot fill the list.
    spent_until: VecDeque<(Time, WireId, Arc<Place>)>,
    /// The peers that may have something to send now.
    ready: VecDeque<usize>,
    timers: Timers,
    serial: u32,
    events: VecDeque<Event>,
    replies: VecDeque<(Address, Vec<u8>)>,
}

struct Peer {
    id: ConnectionId,
    key: Key,
    link: Link,
    /// Proven by the handshake, or by a challenge since.
    address: Address,
    challenge: Option<(Address, [u8; 6])>,
    state: PeerState,
    /// When the client last acknowledged anything, or had nothing to acknowledge.
    read_at: Time,
    is_ready: bool,
    _place: Arc<Place>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PeerState {
    AwaitingHello { until: Time },
    Open,
    Closing { until: Time },
}

impl Peer {
    fn mark_ready(&mut self, ready: &mut VecDeque<usize>) {
        if !std::mem::replace(&mut self.is_ready, true) {
            ready.push_back(self.id.slot());
        }
    }

    fn due(&self) -> Option<Time> {
        Time::sooner(self.link.poll_timeout(), self.deadline())
    }

    fn deadline(&self) -> Option<Time> {
        match self.state {
            PeerState::AwaitingHello { until } | PeerState::Closing { until } => Some(until),
            PeerState::Open => None,
        }
    }
}

impl Listener {
    /// A listener with the default limits. `secret` must be random.
    pub fn new(secret: [u8; 16]) -> Self {
        let limits = Limits::default();
        Self::within(secret, limits, Places::within(&limits))
    }

    pub(crate) fn within(secret: [u8; 16], limits: Limits, places: Places) -> Self {
        let (peers, slots, spent, spent_until, ready, timers, events, replies) = Default::default();
        Self {
            secret,
            limits,
            places,
            peers,
            slots,
            spent,
            spent_until,
            ready,
            timers,
            serial: 0,
            events,
            replies,
        }
    }

    /// Takes a datagram from a UDP socket.
    pub fn handle_datagram(&mut self, from: SocketAddr, datagram: &[u8], now: Time) {
        self.receive(Address::Udp(from), datagram, now);
    }

    /// Whatever an unproven address sends, it gets at most one reply, which is no larger.
    pub(crate) fn receive(&mut self, from: Address, datagram: &[u8], now: Time) {
        match Handshake::decode(datagram) {
            None => self.handle_packet(from, datagram, now),
            Some(Handshake::Knock { version: VERSION, nonce }) => {
                self.forget_spent(now);
                if self.places.take(Source::of(from.ip())).is_none() {
                    return self.reply(from, &Handshake::Full(nonce));
                }
                let cookie = Cookie { nonce, issued_ms: now.as_micros() / 1000 };
                self.reply(from, &Handshake::Offer(cookie, self.key(from, cookie)));
            }
            Some(Handshake::Knock { nonce, .. }) => {
                self.reply(from, &Handshake::WrongVersion { version: VERSION, nonce });
            }
            Some(Handshake::Open(cookie, sealed)) => {
                self.open(from, cookie, sealed, now);
                self.handle_packet(from, sealed, now);
            }
            Some(Handshake::Response(wire_id, challenge, tag)) => {
                if let Some(peer) = self.slots.get(&wire_id).map(|slot| &mut self.peers[*slot])
                    && peer.challenge == Some((from, challenge))
                    && tag == peer.key.response_tag(challenge)
                {
                    (peer.address, peer.challenge) = (from, None);
                }
            }
            Some(
                Handshake::WrongVersion { .. }
                | Handshake::Offer(..)
                | Handshake::Challenge(..)
                | Handshake::Full(_),
            ) => {}
        }
    }

    /// Queues a message. A client with too much unacknowledged is dropped.
    pub fn send(&mut self, to: ConnectionId, lane: Lane, message: &Bytes) {
        let Some(peer) = self.peers.get_mut(to.slot()).filter(|peer| peer.id == to) else {
            return;
        };
        peer.link.send(lane, message);
        if peer.link.unacknowledged_bytes() > MAX_UNSENT_BYTES {
            self.drop_peer(to.slot());
        } else {
            peer.mark_ready(&mut self.ready);
        }
    }

    /// Closes a connection, and gives its live lane a moment to get through.
    pub fn close(&mut self, id: ConnectionId, now: Time) {
        if let Some(peer) = self.peers.get_mut(id.slot()).filter(|peer| peer.id == id) {
            peer.state = PeerState::Closing { until: now + LINGER };
            peer.link.abandon_bulk();
            peer.mark_ready(&mut self.ready);
        }
    }

    /// Whether a connection's messages still count.
    pub fn is_open(&self, id: ConnectionId) -> bool {
        self.peers.get(id.slot()).is_some_and(|peer| peer.id == id && peer.state == PeerState::Open)
    }

    /// Where a connection's datagrams go, if it is over UDP.
    pub fn address(&self, id: ConnectionId) -> Option<SocketAddr> {
        self.any_address(id)?.udp()
    }

    pub(crate) fn any_address(&self, id: ConnectionId) -> Option<Address> {
        self.peers.get(id.slot()).filter(|peer| peer.id == id).map(|peer| peer.address)
    }

    /// The next message or lost connection.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// When [`poll_datagram`](Self::poll_datagram) is next due.
    pub fn poll_timeout(&self) -> Option<Time> {
        let expiry = self.spent_until.front().map(|(until, ..)| *until);
        [self.ready.front().map(|_| Time::ZERO), self.timers.earliest(), expiry]
            .into_iter()
            .flatten()
            .min()
    }

    /// The next datagram that is due, for a driver that has only a UDP socket.
    pub fn poll_datagram(&mut self, now: Time) -> Option<(SocketAddr, Vec<u8>)> {
        let mut datagram = Vec::new();
        self.write_datagram(now, &mut datagram)?.udp().map(|to| (to, datagram))
    }

    /// Appends the next datagram that is due to `out`, and returns where it goes.
    pub(crate) fn write_datagram(&mut self, now: Time, out: &mut Vec<u8>) -> Option<Address> {
        if let Some((to, reply)) = self.replies.pop_front() {
            out.extend(reply);
            return Some(to);
        }
        self.timers.expire(now, |slot| self.peers[slot].mark_ready(&mut self.ready));
        while let Some(slot) = self.ready.pop_front() {
            let Some(peer) = self.peers.get_mut(slot) else { continue };
            if peer.deadline().is_some_and(|until| now >= until) {
                self.drop_peer(slot);
                continue;
            }
            let has_written = peer.key.write_next(&mut peer.link, Side::Relay, now, out);
            let due = peer.due();
            peer.is_ready = has_written && due.is_some_and(|due| due <= now);
            if peer.is_ready {
                self.ready.push_front(slot);
            } else {
                self.timers.set(slot, due);
            }
            if has_written {
                return Some(peer.address);
            }
        }
        self.forget_spent(now);
        None
    }

    /// The memory that each open connection's link holds.
    pub(crate) fn backlogs(&self) -> impl Iterator<Item = (ConnectionId, usize)> {
        let open =
            self.peers.iter().filter(|(_, peer)| !matches!(peer.state, PeerState::Closing { .. }));
        open.map(|(_, peer)| (peer.id, peer.link.held_bytes()))
    }

    /// The most that any one connection has waiting.
    pub fn most_unacknowledged_bytes(&self) -> usize {
        self.peers.iter().map(|(_, peer)| peer.link.unacknowledged_bytes()).max().unwrap_or(0)
    }

    fn forget_spent(&mut self, now: Time) {
        while let Some((_, wire_id, _)) = self.spent_until.pop_front_if(|(until, ..)| *until <= now)
        {
            self.spent.remove(&wire_id);
        }
    }

    fn open(&mut self, from: Address, cookie: Cookie, sealed: &[u8], now: Time) {
        let expires = Time::from_micros(cookie.issued_ms.saturating_mul(1000)) + COOKIE_TIME;
        let (key, link) = (self.key(from, cookie), Link::new(Side::Relay));
        let wire_id = key.id();
        if now >= expires
            || Key::id_of(sealed) != Some(wire_id)
            || self.slots.contains_key(&wire_id)
            || key.unseal(&link, Side::Client, sealed).is_none()
            || self.spent.contains(&wire_id)
        {
            return;
        }
        let Some(place) = self.places.take(Source::of(from.ip())).map(Arc::new) else { return };
        self.spent.insert(wire_id);
        self.spent_until.push_back((now + COOKIE_TIME, wire_id, place.clone()));
        self.serial = self.serial.wrapping_add(1);
        let (id, state) = (
            ConnectionId::in_slot(self.peers.vacant_key(), self.serial).over_udp(),
            PeerState::AwaitingHello { until: now + self.limits.handshake_time },
        );
        self.slots.insert(wire_id, id.slot());
        self.timers.set(id.slot(), Some(now + self.limits.handshake_time));
        self.peers.insert(Peer {
            id,
            key,
            link,
            address: from,
            challenge: None,
            state,
            read_at: now,
            is_ready: false,
            _place: place,
        });
    }

    fn handle_packet(&mut self, from: Address, datagram: &[u8], now: Time) {
        let Some(wire_id) = Key::id_of(datagram) else { return };
        let Some(&slot) = self.slots.get(&wire_id) else { return };
        let peer = &mut self.peers[slot];
        let Some(packet) = peer.key.unseal(&peer.link, Side::Client, datagram) else { return };
        let unread_bytes = peer.link.unacknowledged_bytes();
        let take = |message: &[u8]| {
            if !matches!(peer.state, PeerState::Closing { .. }) {
                peer.state = PeerState::Open;
                self.events.push_back(Event::Message(peer.id, SmallVec::from_slice(message)));
            }
        };
        let is_sound = peer.link.read_packet(packet, now, take).is_ok();
        if peer.link.unacknowledged_bytes() < unread_bytes.max(1) {
            peer.read_at = now;
        }
        if !is_sound || now - peer.read_at > self.limits.silence_time {
            return self.drop_peer(slot);
        }
        // The client may have moved, or may be naming somebody else's address as its own.
        if from != peer.address {
            if peer.challenge.is_none_or(|(challenged, _)| challenged != from) {
                let random = keyed(&self.secret, (from, datagram));
                peer.challenge = Some((from, std::array::from_fn(|index| random[index])));
            }
            let ask = |(_, challenge)| Handshake::Challenge(wire_id, challenge).encode();
            let challenge = peer.challenge.map(ask).filter(|bytes| bytes.len() <= datagram.len());
            self.replies.extend(challenge.map(|challenge| (from, challenge)));
        }
        match peer.due() {
            Some(due) if due <= now => peer.mark_ready(&mut self.ready),
            due => self.timers.set(slot, due),
        }
    }

    fn key(&self, from: Address, cookie: Cookie) -> Key {
        Key(keyed(&self.secret, (from, cookie.nonce, cookie.issued_ms)))
    }

    fn reply(&mut self, to: Address, handshake: &Handshake) {
        self.replies.push_back((to, handshake.encode()));
    }

    fn drop_peer(&mut self, slot: usize) {
        let peer = self.peers.remove(slot);
        self.slots.remove(&peer.key.id());
        self.timers.set(slot, None);
        self.events.extend((peer.state == PeerState::Open).then_some(Event::Lost(peer.id)));
    }
}

/// Bytes that only the holder of `secret` can work out from `value`.
fn keyed(secret: &[u8; 16], value: impl Hash) -> [u8; 16] {
    let mut hasher = SipHasher24::new_with_key(secret);
    value.hash(&mut hasher);
    hasher.finish128().as_bytes()
}
