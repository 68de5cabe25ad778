//! A peer whose room runs somewhere else.

use bytes::Bytes;
use tickwire_protocol::Time;
use tickwire_protocol::wire::limits::MAX_UNSENT_BYTES;
use tickwire_protocol::wire::udp::Dialler;
use tickwire_protocol::wire::{Hello, Identity, Lane};

use super::keys::Keys;
use super::line;
use super::local::Local;
use super::post::Post;
use crate::aside::Aside;
use crate::limits::{
    ASK_AGAIN_AFTER, DEAFNESS_UNTIL_GONE, MEASURE_EVERY, QUIET_TIME, RIVAL_EVERY,
    SILENCE_UNTIL_GONE,
};
use crate::note::{Contact, NodeId, State};

pub struct Follower {
    pub sequencer: Contact,
    /// There is one while the client has a link.
    dialler: Option<Dialler>,
    /// What to say first, once that is open.
    greeting: Option<(NodeId, Identity, Hello)>,
    since: Time,
    heard: Time,
    answered: Time,
    next_ask: Time,
    told_round_trip_ms: Option<u16>,
    next_introduction: Time,
}

impl Follower {
    pub fn new(sequencer: Contact, now: Time) -> Self {
        Self {
            sequencer,
            dialler: None,
            greeting: None,
            since: now,
            heard: now,
            answered: now,
            next_ask: now,
            told_round_trip_ms: None,
            next_introduction: now,
        }
    }

    pub fn attach(&mut self, own: NodeId, hello: Hello, keys: &mut Keys, now: Time) {
        self.dialler = Some(Dialler::new(&mut keys.entropy, keys.shared_key.as_ref(), now));
        self.greeting = Some((own, keys.identity.clone(), hello));
    }

    pub fn detach(&mut self) {
        self.dialler = None;
    }

    pub fn send(&mut self, lane: Lane, message: &Bytes) {
        // The client hears nothing more, and dials again.
        self.dialler.take_if(|it| {
            it.link().is_some_and(|link| link.unacknowledged_bytes() > MAX_UNSENT_BYTES)
        });
        self.dialler.iter_mut().for_each(|dialler| dialler.send(lane, message));
    }

    pub fn loss_percent(&self) -> Option<u8> {
        Some(self.dialler.as_ref()?.link()?.loss_percent())
    }

    pub fn handle_datagram(
        &mut self,
        datagram: &[u8],
        local: &mut Local,
        line: &mut Vec<Contact>,
        now: Time,
    ) {
        let Some(dialler) = &mut self.dialler else { return };
        if dialler.handle_datagram(datagram, now).is_err() {
            self.dialler = None;
            return local.lose_link();
        }
        if let Some(binding) = dialler.binding()
            && let Some((own, identity, hello)) = self.greeting.take()
        {
            dialler.send(Lane::Live, &Aside::Name(own).encode());
            dialler.send(Lane::Live, &identity.sign(hello, &binding));
            self.told_round_trip_ms = None;
        }
        while let Some(message) = dialler.poll_message() {
            self.heard = now;
            match Aside::decode(&message) {
                Some(change) => line::apply(line, change, self.sequencer.address),
                None => local.deliver(message),
            }
        }
    }

    /// If what `from` is doing shows that the sequencer has gone, returns whether it said so.
    pub fn hear(
        &mut self,
        from: Contact,
        state: State,
        is_answer: bool,
        post: &Post,
        now: Time,
    ) -> Option<bool> {
        match state {
            State::Sequencing(_) if from.id == self.sequencer.id && is_answer => {
                (self.heard, self.answered) = (now, now);
                None
            }
            State::Sequencing(_) => None,
            _ if from.id == self.sequencer.id => Some(true),
            State::Vacant(ballot) if ballot.deposed == Some(self.sequencer.id) => {
                let is_quiet = now - self.heard >= SILENCE_UNTIL_GONE / 2 + post.round_trip;
                // It may have resigned before it last took over. Those who believed that would
                // follow it again, and pass the rumour round for ever.
                let is_news = now - self.since >= SILENCE_UNTIL_GONE + post.round_trip * 4;
                let resigned = ballot.resigned && is_news;
                (resigned || is_quiet).then_some(resigned)
            }
            _ => None,
        }
    }

    /// Tells the sequencer of a peer outside the game, or of that one's own sequencer.
    pub fn introduce(&mut self, stranger: Contact, state: State, now: Time) {
        let other = if let State::Following(theirs) = state { theirs } else { stranger };
        if other.id != self.sequencer.id && now >= self.next_introduction {
            self.next_introduction = now + RIVAL_EVERY;
            self.send(Lane::Live, &Aside::Stranger(other.address).encode());
        }
    }

    pub fn has_lost_sequencer(&self, post: &Post, now: Time) -> bool {
        now - self.heard >= SILENCE_UNTIL_GONE + post.round_trip
            || now - self.answered >= DEAFNESS_UNTIL_GONE + post.round_trip
    }

    pub fn wake(&mut self, now: Time) {
        (self.heard, self.answered) = (now, now);
    }

    pub fn act(&mut self, post: &mut Post, now: Time) {
        if now >= self.ask_due() {
            self.next_ask = now + ASK_AGAIN_AFTER + post.round_trip / 8;
            post.ask(self.sequencer.address, State::Following(self.sequencer), now);
        }
        let round_trip_ms = post.usual_round_trip.unwrap_or_default().as_millis() as u16;
        if self.told_round_trip_ms.replace(round_trip_ms) != Some(round_trip_ms) {
            self.send(Lane::Live, &Aside::RoundTripMs(round_trip_ms).encode());
        }
        self.flush(post, now);
    }

    pub fn flush(&mut self, post: &mut Post, now: Time) {
        while let Some(datagram) = self.dialler.as_mut().and_then(|own| own.poll_datagram(now)) {
            post.datagram(self.sequencer.address, datagram);
        }
    }

    pub fn poll_timeout(&self) -> Time {
        let link = self.dialler.as_ref().and_then(Dialler::poll_timeout);
        link.map_or(self.ask_due(), |link| link.min(self.ask_due()))
    }

    fn ask_due(&self) -> Time {
        (self.heard + QUIET_TIME).min(self.answered + MEASURE_EVERY).max(self.next_ask)
    }
}
