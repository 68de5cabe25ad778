//! Whom a peer asks when there is no broadcast: the one that it named, and those it has played with.

use std::collections::VecDeque;
use std::net::SocketAddr;

use tickwire_client::Notice;
use tickwire_protocol::Time;

use crate::limits::{CALL_EVERY, FORMER_TIME, MAX_ADDRESSES, UNANSWERED_TIME};
use crate::note::Contact;

pub struct AddressBook {
    pub named: SocketAddr,
    own_port: u16,
    /// Each with when it was last in the game. They take turns, from the front.
    known: VecDeque<(SocketAddr, Time)>,
    next_call: Time,
    named_is_next: bool,
    /// When to say that the named peer has never been heard.
    complain_at: Option<Time>,
}

impl AddressBook {
    pub fn new(named: SocketAddr, own_port: u16, now: Time) -> Self {
        let (known, complain_at) = (VecDeque::new(), Some(now + UNANSWERED_TIME));
        Self { named, own_port, known, next_call: now, named_is_next: true, complain_at }
    }

    /// A NAT may have changed the port, so only the host counts.
    pub fn hear(&mut self, from: SocketAddr) {
        self.complain_at.take_if(|_| from.ip() == self.named.ip());
    }

    pub fn poll_notice(&mut self, now: Time) -> Option<Notice> {
        self.complain_at.take_if(|at| now >= *at)?;
        Some(Notice::Unanswered { peer: self.named, own_port: self.own_port })
    }

    /// Whom to ask now, of those that are not `present` in the game.
    pub fn next_call<'a>(
        &mut self,
        present: impl Iterator<Item = &'a Contact>,
        now: Time,
    ) -> Option<SocketAddr> {
        if now < self.next_call {
            return None;
        }
        self.next_call = now + CALL_EVERY;
        let present = Vec::from_iter(present.map(|peer| peer.address));
        self.known.retain(|(known, seen)| !present.contains(known) && now - *seen < FORMER_TIME);

        let named = Some(self.named).filter(|named| !present.contains(named));
        self.named_is_next = !self.named_is_next || self.known.is_empty();
        let call = named.filter(|_| self.named_is_next).or_else(|| {
            let former = self.known.pop_front()?;
            self.known.push_back(former);
            Some(former.0)
        });
        self.known.drain(..self.known.len().saturating_sub(MAX_ADDRESSES));
        self.known.extend(present.iter().take(MAX_ADDRESSES).map(|address| (*address, now)));
        call
    }
}
