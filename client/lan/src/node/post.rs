//! What a peer sends, and what the answers say about time.
//!
//! An address is proven once it has answered. Until then it gets one note for each that has come from
//! it, or that a proven one has sent about it. So a stranger cannot aim a peer's questions at others.

use std::collections::{BTreeMap, VecDeque};
use std::hash::{Hash, Hasher};
use std::net::SocketAddr;
use std::time::Duration;

use siphasher::sip::SipHasher24;
use tickwire_protocol::Time;

use crate::limits::{MAX_LINE, MAX_ROUND_TRIP, PROOF_TIME, QUESTIONS_PER_BEACON, WAKING_TIME};
use crate::note::{NOTE_BYTES, NodeId, Note, NoteKey, Stamp, State, Topic};

/// Where a datagram goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    /// To one peer.
    Peer(SocketAddr),
    /// To every device on the network.
    Broadcast,
}

pub struct Post {
    pub topic: Topic,
    pub key: NoteKey,
    pub id: NodeId,
    pub term: u32,
    /// Follows the slow end of the answers, for deadlines.
    pub round_trip: Duration,
    /// Follows their average.
    pub usual_round_trip: Option<Duration>,
    /// When it last found that it had been frozen.
    pub woke: Option<Time>,
    secret: [u8; 16],
    /// When each address last answered.
    proven: BTreeMap<SocketAddr, Time>,
    outgoing: VecDeque<(Destination, Vec<u8>)>,
}

impl Post {
    pub fn new(topic: Topic, key: NoteKey, id: NodeId, secret: [u8; 16]) -> Self {
        let (term, round_trip, usual_round_trip, woke, proven, outgoing) = Default::default();
        Self { topic, key, id, term, round_trip, usual_round_trip, woke, secret, proven, outgoing }
    }

    pub fn is_waking(&self, now: Time) -> bool {
        self.woke.is_some_and(|woke| now - woke < WAKING_TIME)
    }

    pub fn is_proven(&self, address: SocketAddr, now: Time) -> bool {
        self.proven.get(&address).is_some_and(|at| now - *at < PROOF_TIME)
    }

    /// Asks a peer of the game, or one that the player has named.
    pub fn ask(&mut self, to: SocketAddr, state: State, now: Time) {
        self.note(Destination::Peer(to), Some(self.stamp(to, now.as_micros())), None, state);
    }

    /// Asks an address that has only been heard of, if it is proven.
    pub fn ask_stranger(&mut self, to: SocketAddr, state: State, now: Time) {
        if self.is_proven(to, now) {
            self.ask(to, state, now);
        }
    }

    pub fn tell(&mut self, to: SocketAddr, state: State) {
        self.note(Destination::Peer(to), None, None, state);
    }

    pub fn broadcast(&mut self, state: State) {
        self.note(Destination::Broadcast, None, None, state);
    }

    /// Answers `note`, if it is a question. An address that is not proven is asked in the same reply.
    pub fn answer(&mut self, to: SocketAddr, note: &Note, state: State, now: Time) {
        if note.asks.is_some() {
            let asks_back = note.answers.is_none() && !self.is_proven(to, now);
            let asks = asks_back.then(|| self.stamp(to, now.as_micros()));
            self.note(Destination::Peer(to), asks, note.asks, state);
        }
    }

    /// Whether `note` answers a recent question to `from`, in which case its round trip is taken in.
    pub fn take_answer(&mut self, from: SocketAddr, note: &Note, now: Time) -> bool {
        let awake = self.woke.unwrap_or(Time::ZERO)..=now;
        let stamp = note.answers.filter(|stamp| *stamp == self.stamp(from, stamp.time_us));
        let asked = stamp.map(|it| Time::from_micros(it.time_us)).filter(|at| awake.contains(at));
        let Some(took) = asked.map(|asked| now - asked).filter(|took| *took <= MAX_ROUND_TRIP)
        else {
            return false;
        };
        if self.proven.len() >= 2 * MAX_LINE {
            self.proven.clear();
        }
        self.proven.insert(from, now);
        self.round_trip = took.max((self.round_trip + took) / 2);
        self.usual_round_trip = Some((self.usual_round_trip.unwrap_or(took) * 3 + took) / 4);
        true
    }

    pub fn datagram(&mut self, to: SocketAddr, datagram: Vec<u8>) {
        self.outgoing.push_back((Destination::Peer(to), datagram));
    }

    pub fn poll(&mut self) -> Option<(Destination, Vec<u8>)> {
        self.outgoing.pop_front()
    }

    pub fn is_empty(&self) -> bool {
        self.outgoing.is_empty()
    }

    fn stamp(&self, to: SocketAddr, time_us: u64) -> Stamp {
        let mut hasher = SipHasher24::new_with_key(&self.secret);
        (to.ip().to_canonical(), to.port(), time_us).hash(&mut hasher);
        Stamp { time_us, mac: hasher.finish().to_le_bytes() }
    }

    fn note(&mut self, to: Destination, asks: Option<Stamp>, answers: Option<Stamp>, state: State) {
        let (topic, from, term) = (self.topic.clone(), self.id, self.term);
        let mut datagram = Note { topic, from, term, asks, answers, state }.encode(&self.key);
        if to == Destination::Broadcast {
            datagram.resize(QUESTIONS_PER_BEACON * NOTE_BYTES, 0);
        }
        self.outgoing.push_back((to, datagram));
    }
}
