//! A peer with no sequencer: a newcomer, or a survivor.
//!
//! Each survivor looks for one ahead of it in line, and waits if there is any. The one that finds
//! none asks everybody, and appoints whoever has the most of the stream. So the successor already
//! holds every tick that the others have confirmed, and traffic grows only as the line does.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use tickwire_protocol::Time;
use tickwire_sim::Rng;

use super::post::Post;
use crate::claim::Claim;
use crate::limits::{
    ANSWER_TIME, ASK_AGAIN_AFTER, CALLING_TIME, LISTENING_SPREAD, LISTENING_TIME, MAX_ADDRESSES,
    PATIENCE,
};
use crate::mirror::Mirror;
use crate::note::{Ballot, Contact, NodeId, Reach, State};

/// How many of those ahead are asked at first, and by how much that grows while none answers.
const FIRST_ASKED: usize = 2;
const WIDENING: usize = 6;

/// The line of succession, what this peer holds, and its way to the others.
pub type Means<'a> = (&'a [Contact], &'a Mirror, &'a mut Post);

pub enum Decision {
    Follow(Contact),
    Lead,
}

pub struct Election {
    deposed: Option<Contact>,
    resigned: bool,
    /// The sequencer that the deposed one has given way to.
    heir: Option<NodeId>,
    /// It starts no room before this, and its patience runs from here.
    opens: Time,
    /// The latest word from each peer in line.
    heard: BTreeMap<NodeId, (Time, Stance)>,
    /// Sequencers that it has heard of. It follows one only on that one's own answer.
    rumoured: Vec<(SocketAddr, Time)>,
    /// Sequencers whose history is another, which their groups must first be compared for.
    refused: Vec<NodeId>,
    /// When it last heard that it may need to start no room.
    last_hope: Option<Time>,
    next_round: Time,
    /// When it is next due to act.
    pub wake_up: Time,
    asked_ahead: usize,
    /// Since when it has been asking everybody.
    canvassing: Option<Time>,
    appoints: Option<Contact>,
}

#[derive(Clone, Copy)]
enum Stance {
    Votes(Option<Reach>),
    Abstains,
}

impl Election {
    pub fn seek(is_named: bool, rng: &mut Rng, now: Time) -> Self {
        let mut election = Self::new(None, false, now);
        election.listen_first(is_named, rng, now);
        election
    }

    pub fn succeed(deposed: Contact, resigned: bool, now: Time) -> Self {
        Self::new(Some(deposed), resigned, now)
    }

    fn new(deposed: Option<Contact>, resigned: bool, now: Time) -> Self {
        let (heir, heard, rumoured, refused, last_hope, canvassing, appoints) = Default::default();
        Self {
            deposed,
            resigned,
            heir,
            opens: now,
            heard,
            rumoured,
            refused,
            last_hope,
            next_round: now,
            wake_up: now,
            asked_ahead: FIRST_ASKED,
            canvassing,
            appoints,
        }
    }

    pub fn listen_first(&mut self, is_named: bool, rng: &mut Rng, now: Time) {
        let spread = LISTENING_SPREAD * rng.below(1000) / 1000;
        self.opens = now + if is_named { CALLING_TIME } else { LISTENING_TIME + spread };
    }

    pub fn wake(&mut self, now: Time) {
        // A newcomer that was held up has missed no beacon, as its socket has kept them.
        let opens = self.opens.max(now + ANSWER_TIME);
        *self = Self { opens, heir: self.heir, ..Self::new(self.deposed, self.resigned, now) };
    }

    pub fn ballot(&self, mirror: &Mirror) -> Ballot {
        Ballot {
            deposed: self.deposed.map(|deposed| deposed.id),
            resigned: self.resigned,
            reach: mirror.reach(),
            appoints: self.appoints.map(|chosen| chosen.id),
        }
    }

    pub fn hear(
        &mut self,
        from: Contact,
        state: State,
        is_answer: bool,
        (line, mirror, post): Means,
        now: Time,
    ) -> Option<Decision> {
        let is_deposed = |id| self.deposed.is_some_and(|deposed| deposed.id == id);
        let (is_in_line, from_deposed) =
            (line.iter().any(|own| own.id == from.id), is_deposed(from.id));
        let mut stance = Stance::Abstains;
        match state {
            State::Sequencing(claim) if !self.may_follow(from.id, &claim, mirror, post, now) => {
                if !self.refused.contains(&from.id) && self.refused.len() < MAX_ADDRESSES {
                    self.refused.push(from.id);
                }
            }
            State::Sequencing(_) if is_answer => return Some(Decision::Follow(from)),
            State::Sequencing(_) => self.hear_of(from, mirror, post, now),
            // It has yet to notice, and will vote.
            State::Following(theirs) if is_deposed(theirs.id) && self.resigned => return None,
            State::Following(theirs) => {
                if from_deposed {
                    (self.heir, self.resigned) = (Some(theirs.id), true);
                }
                let is_welcome = self.heir == Some(theirs.id) || !self.refused.contains(&theirs.id);
                if theirs.id != post.id && is_welcome {
                    self.hear_of(theirs, mirror, post, now);
                }
            }
            State::Vacant(ballot) if is_in_line => {
                if ballot.appoints == Some(post.id) {
                    return Some(Decision::Lead);
                }
                stance = Stance::Votes(ballot.reach);
            }
            // Of two newcomers, one waits for the other to start the room.
            State::Vacant(ballot) if mirror.reach().is_none() => {
                if ballot.reach.is_some() || from.id < post.id {
                    self.last_hope = Some(now);
                }
            }
            State::Vacant(_) => {}
            State::Gone => self.resigned |= from_deposed,
        }
        if is_in_line {
            self.heard.insert(from.id, (now, stance));
        }
        None
    }

    /// A peer that was frozen has played no ticks of its own to lose.
    fn may_follow(
        &self,
        id: NodeId,
        claim: &Claim,
        mirror: &Mirror,
        post: &Post,
        now: Time,
    ) -> bool {
        self.heir == Some(id)
            || mirror.position().is_none_or(|own| {
                claim.continues(&own) || (post.is_waking(now) && own.room_id == claim.at.room_id)
            })
    }

    fn hear_of(&mut self, sequencer: Contact, mirror: &Mirror, post: &mut Post, now: Time) {
        self.last_hope = Some(now);
        if let Some(known) = self.rumoured.iter_mut().find(|(known, _)| *known == sequencer.address)
        {
            known.1 = now;
        } else if self.rumoured.len() < MAX_ADDRESSES {
            self.rumoured.push((sequencer.address, now));
            post.ask_stranger(sequencer.address, State::Vacant(self.ballot(mirror)), now);
        }
    }

    /// Asks those who are due to be asked. Returns whether this peer is to run the room.
    pub fn act(
        &mut self,
        named: Option<SocketAddr>,
        (line, mirror, post): Means,
        now: Time,
    ) -> bool {
        let answer_time = ANSWER_TIME + post.round_trip * 2;
        let place = line.iter().position(|peer| peer.id == post.id).unwrap_or(line.len());
        let (ahead, behind) = (&line[..place], line.get(place + 1..).unwrap_or_default());
        let senior = ahead.iter().find(|peer| self.vote(peer, answer_time, now).is_some());
        if senior.is_some() {
            (self.asked_ahead, self.canvassing, self.appoints) = (FIRST_ASKED, None, None);
        }

        if now >= self.next_round {
            self.next_round = now + ASK_AGAIN_AFTER + post.round_trip / 4;
            self.rumoured.retain(|(_, heard)| now - *heard < PATIENCE);
            let ahead = senior.map_or_else(|| self.widen(ahead, now), std::slice::from_ref);
            let behind = if self.canvassing.is_some() { behind } else { &[] };
            let is_stale = |peer: &&Contact| !self.has_spoken(peer, ASK_AGAIN_AFTER, now);
            let peers = ahead.iter().chain(behind).filter(is_stale).chain(&self.deposed);
            for address in peers.chain(&self.appoints).map(|peer| peer.address).chain(named) {
                post.ask(address, State::Vacant(self.ballot(mirror)), now);
            }
            for (address, _) in &self.rumoured {
                post.ask_stranger(*address, State::Vacant(self.ballot(mirror)), now);
            }
        }

        let deadlines =
            self.canvassing.map(|since| since + answer_time).into_iter().chain([self.opens]);
        self.wake_up = deadlines.filter(|due| *due > now).fold(self.next_round, Time::min);

        let waited = now - self.opens;
        if waited >= PATIENCE * 2 + answer_time {
            return true;
        }
        let hopes = self.last_hope.is_some_and(|hope| now - hope < self.hope_time(answer_time));
        let everybody = || ahead.iter().chain(behind);
        let is_counted = self.canvassing.is_some_and(|since| {
            now - since >= answer_time
                || everybody().all(|peer| self.has_spoken(peer, answer_time, now))
        });
        if now < self.opens || !is_counted || (hopes && waited < PATIENCE) {
            return false;
        }

        // The last of equals wins, and that is the first in line.
        let votes =
            behind.iter().rev().filter_map(|peer| Some((self.vote(peer, answer_time, now)?, peer)));
        let furthest =
            votes.max_by_key(|(reach, _)| *reach).filter(|(reach, _)| *reach > mirror.reach());
        let Some((_, chosen)) = furthest else { return true };
        if self.appoints.replace(*chosen) != Some(*chosen) {
            post.ask(chosen.address, State::Vacant(self.ballot(mirror)), now);
        }
        false
    }

    /// The nearest of those ahead, and more of them each time.
    fn widen<'a>(&mut self, ahead: &'a [Contact], now: Time) -> &'a [Contact] {
        let unasked = ahead.len().saturating_sub(self.asked_ahead);
        if unasked == 0 {
            self.canvassing.get_or_insert(now);
        } else {
            self.asked_ahead *= WIDENING;
        }
        &ahead[unasked..]
    }

    /// A newcomer knows no round trip yet, and has no game that waiting would hold up.
    fn hope_time(&self, answer_time: Duration) -> Duration {
        if self.deposed.is_none() { PATIENCE } else { answer_time }
    }

    fn has_spoken(&self, peer: &Contact, within: Duration, now: Time) -> bool {
        self.heard.get(&peer.id).is_some_and(|(heard, _)| now - *heard < within)
    }

    fn vote(&self, peer: &Contact, within: Duration, now: Time) -> Option<Option<Reach>> {
        match self.heard.get(&peer.id)? {
            (heard, Stance::Votes(reach)) if now - *heard < within => Some(*reach),
            _ => None,
        }
    }
}
