//! When a peer changes from one role to another.

use std::net::SocketAddr;

use tickwire_protocol::Time;
use tickwire_protocol::wire::{Binding, ToClient};
use tickwire_relay::Room;

use super::election::{Decision, Election};
use super::follower::Follower;
use super::sequencer::{Meeting, Sequencer};
use super::{Node, Role};
use crate::limits::{ASK_AGAIN_AFTER, FAREWELL_TIME};
use crate::note::{Contact, State};

impl Node {
    pub(super) fn state(&self, now: Time) -> State {
        match &self.role {
            Role::Vacant(election) => State::Vacant(election.ballot(&self.local.mirror)),
            Role::Following(follower) => State::Following(follower.sequencer),
            Role::Sequencing(sequencer) => State::Sequencing(sequencer.claim(&self.post, now)),
            Role::Gone { .. } => State::Gone,
        }
    }

    /// Takes in what another peer is doing. Returns whether it is a rival that must give way.
    pub(super) fn react(
        &mut self,
        from: Contact,
        state: State,
        is_answer: bool,
        now: Time,
    ) -> bool {
        let state = match state {
            State::Following(theirs) => State::Following(theirs.told_by(from.address)),
            state => state,
        };
        match &mut self.role {
            Role::Following(follower) => {
                let is_stranger =
                    self.book.is_some() && self.line.iter().all(|own| own.id != from.id);
                if is_stranger && self.post.is_proven(from.address, now) {
                    follower.introduce(from, state, now);
                }
                if let Some(resigned) = follower.hear(from, state, is_answer, &self.post, now) {
                    self.vacate(resigned, now);
                    return self.react(from, state, is_answer, now);
                }
            }
            Role::Vacant(election) => {
                let (line, mirror) = (&self.line, &self.local.mirror);
                match election.hear(from, state, is_answer, (line, mirror, &mut self.post), now) {
                    Some(Decision::Follow(sequencer)) => self.follow(sequencer, now),
                    Some(Decision::Lead) => self.lead(now),
                    None => {}
                }
            }
            Role::Sequencing(sequencer) => {
                match sequencer.hear(from, state, is_answer, &self.post, now) {
                    Meeting::Undecided => {}
                    Meeting::Prevails => return true,
                    Meeting::GivesWay => {
                        tracing::info!("this group joins another, at {}", from.address);
                        self.follow(from, now);
                        self.tell_line(now);
                    }
                }
            }
            Role::Gone { .. } => {}
        }
        false
    }

    /// Does what is due in the present role, and in any that this leads to.
    pub(super) fn act(&mut self, now: Time) {
        if let Role::Following(follower) = &mut self.role
            && follower.has_lost_sequencer(&self.post, now)
        {
            self.vacate(false, now);
        }
        if let Role::Vacant(election) = &mut self.role {
            let named = self.book.as_ref().map(|book| book.named);
            if election.act(named, (&self.line, &self.local.mirror, &mut self.post), now) {
                self.lead(now);
            }
        }
        match &mut self.role {
            Role::Vacant(_) => {}
            Role::Following(follower) => follower.act(&mut self.post, now),
            Role::Sequencing(sequencer) => {
                let broadcasts = self.book.is_none();
                sequencer.act(broadcasts, &mut self.line, &mut self.local, &mut self.post, now);
                if sequencer.has_left(now) {
                    self.bid_farewell(now);
                }
            }
            Role::Gone { .. } => {}
        }
        if let Role::Gone { until, tell, next } = &mut self.role
            && (*next..*until).contains(&now)
        {
            *next = now + ASK_AGAIN_AFTER / 2;
            tell.iter().for_each(|address| self.post.tell(*address, State::Gone));
        }
    }

    fn vacate(&mut self, resigned: bool, now: Time) {
        let Role::Following(follower) = &self.role else { return };
        // A successor that lasts for a moment leaves the others on different branches.
        if self.is_leaving {
            return self.bid_farewell(now);
        }
        let (deposed, mirror) = (follower.sequencer, &self.local.mirror);
        tracing::info!("the sequencer at {} has gone", deposed.address);
        let mut election = Election::succeed(deposed, resigned, now);
        if mirror.reach().is_none() {
            // With nothing to continue, it has no reason to hurry the others.
            election.listen_first(self.book.is_some(), &mut self.rng, now);
        }
        self.take_role(Role::Vacant(election), now);
    }

    fn follow(&mut self, sequencer: Contact, now: Time) {
        self.take_role(Role::Following(Box::new(Follower::new(sequencer, now))), now);
    }

    fn lead(&mut self, now: Time) {
        let (room, is_new) = match self.local.mirror.tail() {
            Some(tail) => (Room::resume(tail.clone(), self.rng.next_u32(), self.terms), false),
            None => {
                let (header, from) = self.wish.clone();
                (Room::new(header, self.rng.next_u64(), from, self.terms), true)
            }
        };
        tracing::info!("this peer runs the room from tick {}", room.tick());
        self.line.retain(|peer| peer.id != self.post.id);
        let sequencer = Sequencer::new(room, is_new, self.line.clone(), &mut self.keys, now);
        self.take_role(Role::Sequencing(Box::new(sequencer)), now);
        self.tell_line(now);
    }

    fn bid_farewell(&mut self, now: Time) {
        self.go(self.line.iter().map(|peer| peer.address).collect(), now);
    }

    pub(super) fn go(&mut self, tell: Vec<SocketAddr>, now: Time) {
        let until = if tell.is_empty() { now } else { now + FAREWELL_TIME };
        self.take_role(Role::Gone { until, tell, next: now }, now);
    }

    fn tell_line(&mut self, now: Time) {
        let state = self.state(now);
        self.line.iter().for_each(|peer| self.post.tell(peer.address, state));
    }

    fn take_role(&mut self, role: Role, now: Time) {
        self.role = role;
        self.post.term += 1;
        self.local.lose_link();
        self.attach(now);
    }

    /// Carries the client's hello to the room, once there are both.
    pub(super) fn attach(&mut self, now: Time) {
        let Some(hello) = self.local.next_hello() else { return };
        match &mut self.role {
            Role::Following(follower) => {
                follower.attach(self.post.id, hello, &mut self.keys, now);
            }
            Role::Sequencing(sequencer) => {
                sequencer.attach(self.keys.identity.sign(hello, &Binding::LOCAL), now)
            }
            Role::Vacant(_) => {}
            // Its client may still be waiting for its last commands to run.
            Role::Gone { .. } => {
                self.local.deliver(ToClient::Refused("this peer has left".into()).encode());
            }
        }
    }
}
