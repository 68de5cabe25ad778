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
use tickwire_protocol::wire::udp::{
    Cookie, Handshake, MAX_DATAGRAM_BYTES, Probe, SealedLink, WireId,
};
use tickwire_protocol::wire::{Binding, Cipher, Lane, Link, Side, VERSION};

use crate::address::Address;
use crate::places::{Place, Places, Source};
use crate::table::Table;
use crate::timers::Timers;
use crate::{ConnectionId, Limits};

/// How long after a knock its cookie can open a connection.
const COOKIE_TIME: Duration = Duration::from_secs(5);
/// How long a closed connection has to deliver its last messages.
const LINGER: Duration = Duration::from_secs(1);

/// What a [`Listener`] tells its owner.
pub enum Event {
    /// A client has proved its address, and begun a handshake with this request. The owner answers
    /// with [`Listener::accept`] or [`Listener::close`].
    Request(ConnectionId, Vec<u8>),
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
    /// Scratch buffer for a packet in the clear.
    packet: Vec<u8>,
}

struct Peer {
    id: ConnectionId,
    /// `None` until its handshake is answered.
    sealed: Option<SealedLink>,
    /// Kept until the client's first packet shows that it has that answer.
    opening: Option<Box<Opening>>,
    wire_id: WireId,
    /// Proven by the handshake, or by a challenge since.
    address: Address,
    challenge: Option<(Address, u32)>,
    state: PeerState,
    /// When the client last acknowledged anything, or had nothing to acknowledge.
    read_at: Time,
    is_ready: bool,
    _place: Arc<Place>,
}

struct Opening {
    cookie: Cookie,
    datagram_bytes: usize,
    answer: Option<Vec<u8>>,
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

    fn link(&self) -> Option<&Link> {
        self.sealed.as_ref().map(|sealed| &sealed.link)
    }

    /// The answer to its handshake, once there is one and for as long as it is needed.
    fn acceptance(&self) -> Option<(Address, Vec<u8>)> {
        let opening = self.opening.as_ref()?;
        let probe =
            Probe { datagram_bytes: opening.datagram_bytes, noise: opening.answer.as_ref()? };
        Some((self.address, Handshake::Accept(self.wire_id, probe).encode()))
    }

    fn due(&self) -> Option<Time> {
        Time::sooner(self.link().and_then(Link::poll_timeout), self.deadline())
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
            packet: Vec::new(),
        }
    }

    /// Takes a datagram from a UDP socket.
    pub fn handle_datagram(&mut self, from: SocketAddr, datagram: &[u8], now: Time) {
        self.receive(Address::Udp(from.into()), datagram, now);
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
                self.reply(
                    from,
                    &Handshake::Offer(self.cookie(from, nonce, now.as_micros() / 1000)),
                );
            }
            Some(Handshake::Knock { nonce, .. }) => {
                self.reply(from, &Handshake::WrongVersion { version: VERSION, nonce });
            }
            Some(Handshake::Open(cookie, probe)) => self.open(from, cookie, probe, now),
            Some(Handshake::Response(wire_id, challenge, tag)) => {
                if let Some(peer) = self.slots.get(&wire_id).map(|slot| &mut self.peers[*slot])
                    && peer.challenge == Some((from, challenge))
                    && peer
                        .sealed
                        .as_ref()
                        .is_some_and(|sealed| sealed.is_response(challenge, &tag))
                {
                    (peer.address, peer.challenge) = (from, None);
                }
            }
            Some(
                Handshake::WrongVersion { .. }
                | Handshake::Offer(..)
                | Handshake::Accept(..)
                | Handshake::Challenge(..)
                | Handshake::Full(_),
            ) => {}
        }
    }

    /// Answers an [`Event::Request`].
    pub fn accept(&mut self, id: ConnectionId, answer: Vec<u8>, cipher: Cipher) {
        let Some(peer) = self.peers.get_mut(id.slot()).filter(|peer| peer.id == id) else { return };
        let Some(opening) = &mut peer.opening else { return };
        peer.sealed =
            Some(SealedLink::new(Side::Relay, peer.wire_id, cipher, opening.datagram_bytes));
        opening.answer = Some(answer);
        self.replies.extend(peer.acceptance());
    }

    /// Queues a message. A client with too much unacknowledged is dropped.
    pub fn send(&mut self, to: ConnectionId, lane: Lane, message: &Bytes) {
        let Some(peer) = self.peers.get_mut(to.slot()).filter(|peer| peer.id == to) else {
            return;
        };
        let Some(SealedLink { link, .. }) = &mut peer.sealed else { return };
        link.send(lane, message);
        if link.unacknowledged_bytes() > MAX_UNSENT_BYTES {
            self.drop_peer(to.slot());
        } else {
            peer.mark_ready(&mut self.ready);
        }
    }

    /// Closes a connection, and gives its live lane a moment to get through. One whose handshake
    /// has not been answered is told that there is no place for it.
    pub fn close(&mut self, id: ConnectionId, now: Time) {
        let Some(peer) = self.peers.get_mut(id.slot()).filter(|peer| peer.id == id) else { return };
        if let Some(sealed) = &mut peer.sealed {
            sealed.link.abandon_bulk();
            peer.state = PeerState::Closing { until: now + LINGER };
            return peer.mark_ready(&mut self.ready);
        }
        let refusal = peer.opening.as_ref().map(|it| Handshake::Full(it.cookie.nonce).encode());
        self.replies.extend(refusal.map(|refusal| (peer.address, refusal)));
        self.drop_peer(id.slot());
    }

    /// That of a connection's handshake, once it is answered.
    pub fn binding(&self, id: ConnectionId) -> Option<Binding> {
        self.peers
            .get(id.slot())
            .filter(|peer| peer.id == id)?
            .sealed
            .as_ref()
            .map(SealedLink::binding)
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
        let is_ready = !self.ready.is_empty() || !self.replies.is_empty();
        [is_ready.then_some(Time::ZERO), self.timers.earliest(), expiry].into_iter().flatten().min()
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
            let has_written =
                peer.sealed.as_mut().is_some_and(|it| it.write_next(now, &mut self.packet, out));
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
        open.filter_map(|(_, peer)| Some((peer.id, peer.link()?.held_bytes())))
    }

    /// The most that any one connection has waiting.
    pub fn most_unacknowledged_bytes(&self) -> usize {
        self.peers
            .iter()
            .filter_map(|(_, peer)| peer.link())
            .map(Link::unacknowledged_bytes)
            .max()
            .unwrap_or(0)
    }

    fn forget_spent(&mut self, now: Time) {
        while let Some((_, wire_id, _)) = self.spent_until.pop_front_if(|(until, ..)| *until <= now)
        {
            self.spent.remove(&wire_id);
        }
    }

    fn open(&mut self, from: Address, cookie: Cookie, probe: Probe, now: Time) {
        let expires = Time::from_micros(cookie.issued_ms.saturating_mul(1000)) + COOKIE_TIME;
        if now >= expires || cookie != self.cookie(from, cookie.nonce, cookie.issued_ms) {
            return;
        }
        let wire_id = cookie.wire_id();
        if let Some(&slot) = self.slots.get(&wire_id) {
            return self.repeat_acceptance(slot, cookie, probe.datagram_bytes);
        }
        if self.spent.contains(&wire_id) {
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
        self.events.push_back(Event::Request(id, probe.noise.into()));
        let datagram_bytes = probe.datagram_bytes.min(MAX_DATAGRAM_BYTES);
        let opening = Opening { cookie, datagram_bytes, answer: None };
        self.peers.insert(Peer {
            id,
            sealed: None,
            opening: Some(Box::new(opening)),
            wire_id,
            address: from,
            challenge: None,
            state,
            read_at: now,
            is_ready: false,
            _place: place,
        });
    }

    /// The answer has been lost. It may have been too large, if the client now asks with less.
    fn repeat_acceptance(&mut self, slot: usize, cookie: Cookie, datagram_bytes: usize) {
        let peer = &mut self.peers[slot];
        let Some(opening) = peer.opening.as_mut().filter(|it| it.cookie == cookie) else { return };
        if datagram_bytes < opening.datagram_bytes {
            opening.datagram_bytes = datagram_bytes;
            peer.sealed.iter_mut().for_each(|sealed| sealed.resize(datagram_bytes));
        }
        self.replies.extend(peer.acceptance());
    }

    fn handle_packet(&mut self, from: Address, datagram: &[u8], now: Time) {
        let Some(wire_id) = SealedLink::id_of(datagram) else { return };
        let Some(&slot) = self.slots.get(&wire_id) else { return };
        let peer = &mut self.peers[slot];
        let Some(sealed) = &mut peer.sealed else { return };
        let Some(()) = sealed.unseal(datagram, &mut self.packet) else { return };
        peer.opening = None;
        let link = &mut sealed.link;
        let unread_bytes = link.unacknowledged_bytes();
        let take = |message: &[u8]| {
            if !matches!(peer.state, PeerState::Closing { .. }) {
                peer.state = PeerState::Open;
                self.events.push_back(Event::Message(peer.id, SmallVec::from_slice(message)));
            }
        };
        let is_sound = link.read_packet(&self.packet, now, take).is_ok();
        if link.unacknowledged_bytes() < unread_bytes.max(1) {
            peer.read_at = now;
        }
        // A path that has begun to drop large datagrams would never deliver a snapshot.
        if !is_sound || link.is_bulk_stalled() || now - peer.read_at > self.limits.silence_time {
            return self.drop_peer(slot);
        }
        // The client may have moved, or may be naming somebody else's address as its own.
        if from != peer.address {
            if peer.challenge.is_none_or(|(challenged, _)| challenged != from) {
                let random = keyed(&self.secret, (from, datagram));
                peer.challenge = Some((from, u128::from_le_bytes(random) as u32));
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

    fn cookie(&self, from: Address, nonce: [u8; 8], issued_ms: u64) -> Cookie {
        Cookie { nonce, issued_ms, mac: keyed(&self.secret, (from, nonce, issued_ms)) }
    }

    fn reply(&mut self, to: Address, handshake: &Handshake) {
        self.replies.push_back((to, handshake.encode()));
    }

    fn drop_peer(&mut self, slot: usize) {
        let peer = self.peers.remove(slot);
        self.slots.remove(&peer.wire_id);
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
