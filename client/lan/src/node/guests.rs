//! A room on a peer, and the connections to it: the followers' over UDP, and its own client's.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::net::SocketAddr;
use std::time::Duration;

use bytes::Bytes;
use tickwire_protocol::wire::{Binding, Entropy, Lane, Responder, Visitor};
use tickwire_protocol::{RelaySecret, Time};
use tickwire_relay::{ConnectionId, Listener, Output, Rejection, Room, UdpEvent};
use tickwire_sim::PlayerId;

use super::keys::Keys;
use super::line;
use crate::aside::Aside;
use crate::limits::{HANDSHAKE_PAUSE, HANDSHAKES_AT_ONCE, LIVE_TIME, PATIENCE, RIVAL_EVERY};
use crate::note::{Contact, NodeId};

/// Changes to the line go to all who are in it, so a long one gathers them for this much a peer.
const LINE_PAUSE_PER_PEER: Duration = Duration::from_micros(500);

pub struct Guests {
    pub room: Room,
    pub listener: Listener,
    /// A sequencer's key is its own, and lasts as long as its turn. The password is what vouches for it.
    key: RelaySecret,
    shared_key: Option<[u8; 32]>,
    entropy: Entropy,
    /// Handshakes wait here, so that a crowd of them is spread between the ticks.
    requests: VecDeque<(ConnectionId, Vec<u8>)>,
    next_answers: Time,
    guests: BTreeMap<ConnectionId, Guest>,
    /// What the room has sent on connections that are not the listener's.
    pub for_own_client: Vec<(ConnectionId, Bytes)>,
    /// Peers that followers have heard.
    pub strangers: Vec<SocketAddr>,
    arrivals: u64,
    /// Those of the last line who have yet to come. They keep their places for a while, in case
    /// this sequencer goes too.
    expected: Vec<Contact>,
    expected_until: Time,
    pub line_has_changed: bool,
    next_line: Time,
}

struct Guest {
    node: Option<NodeId>,
    /// Set by its hello.
    player: Option<PlayerId>,
    arrival: u64,
    heard: Time,
    round_trip: Option<Duration>,
    has_line: bool,
    next_introduction: Time,
}

impl Guests {
    pub fn new(room: Room, expected: Vec<Contact>, keys: &mut Keys, now: Time) -> Self {
        let (guests, for_own_client, strangers) = Default::default();
        Self {
            room,
            listener: Listener::new(keys.entropy.bytes()),
            key: RelaySecret::new(keys.entropy.bytes()),
            shared_key: keys.shared_key,
            entropy: Entropy::new(&keys.entropy.bytes::<32>()),
            requests: VecDeque::new(),
            next_answers: now,
            guests,
            for_own_client,
            strangers,
            arrivals: 0,
            expected,
            expected_until: now + PATIENCE,
            line_has_changed: false,
            next_line: now,
        }
    }

    pub fn player(&self, connection: ConnectionId) -> Option<PlayerId> {
        self.guests.get(&connection)?.player
    }

    pub fn live_followers(&self, now: Time) -> impl Iterator<Item = Option<Duration>> {
        let is_live = move |guest: &&Guest| {
            guest.node.is_some() && guest.player.is_some() && now - guest.heard < LIVE_TIME
        };
        self.guests.values().filter(is_live).map(|guest| guest.round_trip)
    }

    pub fn handle_datagram(&mut self, from: SocketAddr, datagram: &[u8], now: Time) {
        self.listener.handle_datagram(from, datagram, now);
        self.take_events(now);
    }

    pub fn handle_timeout(&mut self, now: Time) {
        self.take_events(now);
        self.room.handle_timeout(now);
        self.carry_out(now);
        self.answer_requests(now);
    }

    /// When the next of the waiting handshakes are answered.
    pub fn requests_due(&self) -> Option<Time> {
        (!self.requests.is_empty()).then_some(self.next_answers)
    }

    fn answer_requests(&mut self, now: Time) {
        if self.requests_due().is_none_or(|due| now < due) {
            return;
        }
        self.next_answers = now + HANDSHAKE_PAUSE;
        for (id, request) in self.requests.drain(..self.requests.len().min(HANDSHAKES_AT_ONCE)) {
            let (ephemeral, shared_key) = (self.entropy.bytes(), self.shared_key);
            match (Responder { secret: self.key, ephemeral, shared_key }).answer(&request) {
                Some((answer, cipher)) => self.listener.accept(id, answer, cipher),
                None => self.listener.close(id, now),
            }
        }
    }

    fn take_events(&mut self, now: Time) {
        while let Some(event) = self.listener.poll_event() {
            match event {
                UdpEvent::Request(id, request) => self.requests.push_back((id, request)),
                UdpEvent::Message(id, message) if self.listener.is_open(id) => {
                    self.handle_message(id, &message, now);
                }
                UdpEvent::Message(..) => {}
                UdpEvent::Lost(id) => self.handle_disconnect(id, now),
            }
        }
    }

    /// A connection's first message that is no aside is its hello.
    pub fn handle_message(&mut self, connection: ConnectionId, message: &[u8], now: Time) {
        self.arrivals += 1;
        let guest = self.guests.entry(connection).or_insert(Guest {
            node: None,
            player: None,
            arrival: self.arrivals,
            heard: now,
            round_trip: None,
            has_line: false,
            next_introduction: now,
        });
        guest.heard = now;
        match (Aside::decode(message), guest.player) {
            (Some(Aside::Name(id)), None) if guest.node.is_none() => guest.node = Some(id),
            (Some(Aside::RoundTripMs(ms)), Some(_)) => {
                guest.round_trip = Some(Duration::from_millis(ms.into()));
            }
            (Some(Aside::Stranger(_)), Some(_)) if now < guest.next_introduction => {}
            (Some(Aside::Stranger(address)), Some(_)) => {
                guest.next_introduction = now + RIVAL_EVERY / 2;
                let teller = self.listener.address(connection).unwrap_or(address);
                self.strangers.push(Contact { id: NodeId(0), address }.told_by(teller).address);
            }
            (_, Some(id)) => {
                // A command that arrives after its tick was due must not slip into that tick.
                self.room.handle_timeout(now);
                self.room.handle_message(id, message, now);
            }
            (_, None) => {
                if let Err(rejection) = self.greet(connection, message, now) {
                    rejection
                        .outputs(connection)
                        .into_iter()
                        .for_each(|last| self.route(last, now));
                }
            }
        }
        self.carry_out(now);
    }

    fn greet(
        &mut self,
        connection: ConnectionId,
        hello: &[u8],
        now: Time,
    ) -> Result<(), Rejection> {
        let binding = if connection.is_udp() {
            self.listener.binding(connection)
        } else {
            Some(Binding::LOCAL)
        };
        let Some(binding) = binding else { return Ok(()) };
        let player = self.room.handle_hello(connection, &Visitor::verify(hello, &binding)?, now)?;
        self.guests.entry(connection).and_modify(|guest| guest.player = player);
        self.line_has_changed = true;
        Ok(())
    }

    pub fn handle_disconnect(&mut self, connection: ConnectionId, now: Time) {
        if let Some(player) = self.guests.remove(&connection).and_then(|guest| guest.player) {
            self.line_has_changed = true;
            self.room.handle_disconnect(player, now);
            self.carry_out(now);
        }
    }

    fn carry_out(&mut self, now: Time) {
        self.room.take_outputs().for_each(|output| self.route(output, now));
    }

    fn route(&mut self, output: Output, now: Time) {
        match output {
            Output::Send(to, lane, message) if to.is_udp() => {
                self.listener.send(to, lane, &message)
            }
            Output::Send(to, _, message) => self.for_own_client.push((to, message)),
            Output::Close(connection) => {
                self.line_has_changed |= self.guests.remove(&connection).is_some();
                self.listener.close(connection, now);
            }
            // Each peer records from its own client, and the rest is for relays.
            _ => {}
        }
    }

    /// When the followers are due to be told of a change in the line.
    pub fn line_due(&self) -> Option<Time> {
        let lapse = (!self.expected.is_empty()).then_some(self.expected_until);
        self.line_has_changed.then_some(self.next_line).or(lapse)
    }

    /// Brings `line` up to date, and tells the followers.
    pub fn publish_line(&mut self, line: &mut Vec<Contact>, now: Time) {
        let mut followers = Vec::from_iter(self.guests.iter_mut().filter_map(|(id, guest)| {
            let contact = Contact { id: guest.node?, address: self.listener.address(*id)? };
            guest.player.map(|_| (*id, contact, guest))
        }));
        followers.sort_by_key(|(.., guest)| guest.arrival);
        let mut present = Vec::from_iter(followers.iter().map(|(_, contact, _)| *contact));
        let come = BTreeSet::from_iter(present.iter().map(|peer| peer.id));
        self.expected.retain(|peer| now < self.expected_until && !come.contains(&peer.id));
        present.extend(&self.expected);
        let (change, whole) = (line::update(line, &present).encode(), line::whole(line).encode());
        for (connection, _, guest) in followers {
            let had_line = std::mem::replace(&mut guest.has_line, true);
            self.listener.send(connection, Lane::Live, if had_line { &change } else { &whole });
        }
        self.line_has_changed = false;
        self.next_line = now + LINE_PAUSE_PER_PEER * line.len() as u32;
    }
}
