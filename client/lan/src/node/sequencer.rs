//! A peer that runs the room.

use std::net::SocketAddr;

use bytes::Bytes;
use tickwire_protocol::wire::Position;
use tickwire_protocol::{DelayLine, Impairment, Time};
use tickwire_relay::{ConnectionId, Room};
use tickwire_sim::PlayerId;

use super::guests::Guests;
use super::keys::Keys;
use super::local::Local;
use super::post::Post;
use crate::claim::Claim;
use crate::limits::{
    BEACON_EVERY, FIRST_BEACON_AFTER, LEAVING_TIME, LIVE_TIME, MAX_ADDRESSES, MAX_HANDICAP,
    RIVAL_EVERY, RIVAL_TIME,
};
use crate::note::{Contact, NodeId, State};

pub struct Sequencer {
    guests: Guests,
    own: OwnLink,
    /// Since when it has run without a break.
    since: Time,
    /// Counted now and then, since counting for each answer would take a pass over the followers.
    live: u16,
    next_count: Time,
    next_beacon: Time,
    /// Each with when it was first heard of.
    rivals: Vec<(SocketAddr, Time)>,
    /// Whether it has lately beaten that rival, and when that was judged. A close case judged anew
    /// for each note could go one way for every question and the other for every answer.
    verdict: Option<(NodeId, bool, Time)>,
    /// Set once its client has quit: when to go at the latest.
    leaves_by: Option<Time>,
}

/// The link to its own client, which is made as slow as the fastest of the others'. Otherwise
/// the room's place would decide a duel.
struct OwnLink {
    connection: ConnectionId,
    player: Option<PlayerId>,
    /// Whether the client has said hello on it.
    is_open: bool,
    handicap: Impairment,
    to_room: DelayLine<Bytes>,
    to_client: DelayLine<Bytes>,
}

pub enum Meeting {
    Undecided,
    Prevails,
    GivesWay,
}

impl Sequencer {
    pub fn new(
        room: Room,
        is_new: bool,
        expected: Vec<Contact>,
        keys: &mut Keys,
        now: Time,
    ) -> Self {
        Self {
            guests: Guests::new(room, expected, keys, now),
            own: OwnLink::new(ConnectionId(0), Impairment::default()),
            since: now,
            live: 1,
            next_count: now,
            next_beacon: if is_new { now } else { now + FIRST_BEACON_AFTER },
            rivals: Vec::new(),
            verdict: None,
            leaves_by: None,
        }
    }

    pub fn attach(&mut self, hello: Bytes, now: Time) {
        self.detach(now);
        self.own.is_open = true;
        self.send(hello, now);
    }

    pub fn detach(&mut self, now: Time) {
        self.guests.handle_disconnect(self.own.connection, now);
        self.own = OwnLink::new(ConnectionId(self.own.connection.0 + 1), self.own.handicap);
    }

    pub fn send(&mut self, message: Bytes, now: Time) {
        if self.own.is_open {
            self.own.to_room.push_in_order(message, &self.own.handicap, now);
        }
    }

    pub fn handle_datagram(&mut self, from: SocketAddr, datagram: &[u8], now: Time) {
        self.guests.handle_datagram(from, datagram, now);
    }

    pub fn claim(&self, post: &Post, now: Time) -> Claim {
        let (room, lineage) = (&self.guests.room, self.guests.room.lineage());
        Claim {
            live: self.live,
            players: room.roster().players().len() as u8,
            at: Position { room_id: lineage.room_id, branch: lineage.branch, tick: room.tick() },
            forks: std::array::from_fn(|back| lineage.forks().iter().nth_back(back).copied()),
            woke: post.is_waking(now),
            is_sure: now - self.since >= LIVE_TIME + RIVAL_EVERY + post.round_trip * 4,
            prevails: false,
        }
    }

    pub fn hear(
        &mut self,
        from: Contact,
        state: State,
        is_answer: bool,
        post: &Post,
        now: Time,
    ) -> Meeting {
        let theirs = match state {
            State::Sequencing(claim) => claim,
            State::Following(theirs) if theirs.id != post.id => {
                self.hear_of(theirs.address, now);
                return Meeting::Undecided;
            }
            _ => return Meeting::Undecided,
        };
        self.hear_of(from.address, now);
        let beats = if post.id > from.id {
            self.judge(from.id, &theirs, post, now)
        } else {
            theirs.prevails.then_some(false)
        };
        match beats {
            // Its followers will choose again in a moment.
            _ if self.leaves_by.is_some() => Meeting::Undecided,
            Some(true) => Meeting::Prevails,
            Some(false) if is_answer => Meeting::GivesWay,
            _ => Meeting::Undecided,
        }
    }

    fn judge(&mut self, rival: NodeId, theirs: &Claim, post: &Post, now: Time) -> Option<bool> {
        let holds =
            |(id, _, at): &(NodeId, bool, Time)| *id == rival && now - *at < RIVAL_EVERY * 3;
        self.verdict = self.verdict.filter(holds).or_else(|| {
            Some((rival, self.claim(post, now).beats(theirs, self.guests.room.header())?, now))
        });
        self.verdict.map(|(_, beats, _)| beats)
    }

    fn hear_of(&mut self, rival: SocketAddr, now: Time) {
        if self.rivals.iter().all(|(known, _)| *known != rival) && self.rivals.len() < MAX_ADDRESSES
        {
            self.rivals.push((rival, now));
        }
    }

    pub fn wake(&mut self, now: Time) {
        self.since = now;
    }

    pub fn leave(&mut self, now: Time) {
        self.leaves_by.get_or_insert(now + LEAVING_TIME);
    }

    /// Whether its client has quit and the others have been sent the tick that says so.
    pub fn has_left(&self, now: Time) -> bool {
        let is_seated = |id| self.guests.room.is_seated(id);
        let is_done = !self.own.player.is_some_and(is_seated) && !self.guests.line_has_changed;
        self.leaves_by.is_some_and(|latest| is_done || now >= latest)
    }

    pub fn act(
        &mut self,
        broadcasts: bool,
        line: &mut Vec<Contact>,
        local: &mut Local,
        post: &mut Post,
        now: Time,
    ) {
        self.run_room(local, now);
        if self.guests.line_due().is_some_and(|due| now >= due) {
            self.guests.publish_line(line, now);
        }
        while let Some((to, datagram)) = self.guests.listener.poll_datagram(now) {
            post.datagram(to, datagram);
        }
        // A follower has heard each, and this question opens the way for theirs through a NAT.
        for stranger in std::mem::take(&mut self.guests.strangers) {
            post.ask(stranger, State::Sequencing(self.claim(post, now)), now);
            self.hear_of(stranger, now);
        }
        if now >= self.next_count {
            self.next_count = now + RIVAL_EVERY;
            self.count(now);
            self.rivals.retain(|(_, heard)| now - *heard < RIVAL_TIME);
            for (rival, _) in &self.rivals {
                post.ask_stranger(*rival, State::Sequencing(self.claim(post, now)), now);
            }
        }
        if now >= self.next_beacon {
            self.next_beacon = now + BEACON_EVERY;
            if broadcasts {
                post.broadcast(State::Sequencing(self.claim(post, now)));
            }
        }
    }

    fn run_room(&mut self, local: &mut Local, now: Time) {
        let own = &mut self.own;
        while let Some(message) = own.to_room.pop(now) {
            // After the room has closed it, its next message would be taken for a hello.
            if own.player.is_none() || self.guests.player(own.connection).is_some() {
                self.guests.handle_message(own.connection, &message, now);
                own.player = own.player.or(self.guests.player(own.connection));
            }
        }
        self.guests.handle_timeout(now);
        for (to, message) in self.guests.for_own_client.drain(..) {
            if to == own.connection {
                own.to_client.push_in_order(message, &own.handicap, now);
            }
        }
        while let Some(message) = own.to_client.pop(now) {
            local.deliver(message);
        }
    }

    fn count(&mut self, now: Time) {
        let round_trips = Vec::from_iter(self.guests.live_followers(now));
        self.live = 1 + round_trips.len() as u16;
        let fastest = round_trips.into_iter().flatten().min().unwrap_or_default();
        self.own.handicap.lag = fastest.min(MAX_HANDICAP);
    }

    pub fn poll_timeout(&self) -> Time {
        let due = [
            self.guests.room.poll_timeout(),
            self.guests.listener.poll_timeout(),
            self.guests.line_due(),
            self.guests.requests_due(),
            self.own.to_room.next_due(),
            self.own.to_client.next_due(),
        ];
        due.into_iter().flatten().fold(self.next_count.min(self.next_beacon), Time::min)
    }
}

impl OwnLink {
    fn new(connection: ConnectionId, handicap: Impairment) -> Self {
        let (to_room, to_client) = (DelayLine::new(0), DelayLine::new(0));
        Self { connection, player: None, is_open: false, handicap, to_room, to_client }
    }
}
