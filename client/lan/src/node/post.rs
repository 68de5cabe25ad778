//! What a peer sends, and what the answers say about time.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::time::Duration;

use tickwire_protocol::Time;

use crate::limits::{MAX_ROUND_TRIP, WAKING_TIME};
use crate::note::{NodeId, Note, State, Topic};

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
    pub id: NodeId,
    pub term: u32,
    /// Follows the slow end of the answers, for deadlines.
    pub round_trip: Duration,
    /// Follows their average.
    pub usual_round_trip: Option<Duration>,
    /// When it last found that it had been frozen.
    pub woke: Option<Time>,
    outgoing: VecDeque<(Destination, Vec<u8>)>,
}

impl Post {
    pub fn new(topic: Topic, id: NodeId) -> Self {
        let (term, round_trip, usual_round_trip, woke, outgoing) = Default::default();
        Self { topic, id, term, round_trip, usual_round_trip, woke, outgoing }
    }

    pub fn is_waking(&self, now: Time) -> bool {
        self.woke.is_some_and(|woke| now - woke < WAKING_TIME)
    }

    pub fn ask(&mut self, to: SocketAddr, state: State, now: Time) {
        self.note(Destination::Peer(to), Some(now.as_micros()), None, state);
    }

    pub fn tell(&mut self, to: SocketAddr, state: State) {
        self.note(Destination::Peer(to), None, None, state);
    }

    pub fn broadcast(&mut self, state: State) {
        self.note(Destination::Broadcast, None, None, state);
    }

    /// Answers `note`, if it is a question.
    pub fn answer(&mut self, to: SocketAddr, note: &Note, state: State) {
        if note.asked_us.is_some() {
            self.note(Destination::Peer(to), None, note.asked_us, state);
        }
    }

    /// Whether `note` answers a recent question, in which case its round trip is taken in.
    pub fn take_answer(&mut self, note: &Note, now: Time) -> bool {
        let awake = self.woke.unwrap_or(Time::ZERO)..=now;
        let asked = note.answers_us.map(Time::from_micros).filter(|asked| awake.contains(asked));
        let Some(took) = asked.map(|asked| now - asked).filter(|took| *took <= MAX_ROUND_TRIP)
        else {
            return false;
        };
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

    fn note(
        &mut self,
        to: Destination,
        asked_us: Option<u64>,
        answers_us: Option<u64>,
        state: State,
    ) {
        let (topic, from, term) = (self.topic.clone(), self.id, self.term);
        let note = Note { topic, from, term, asked_us, answers_us, state };
        self.outgoing.push_back((to, note.encode()));
    }
}
