//! The players who share one connection.

use tickwire_protocol::Time;
use tickwire_protocol::wire::{Codebook, ToRelay};
use tickwire_sim::{PlayerId, Seat};

use crate::outbox::{Outbox, Wish};

const COUNT: usize = PlayerId::MAX_LOCAL as usize;

/// The seat of each of a connection's local players, by their number.
pub type LocalSeats = [Option<Seat>; COUNT];

#[derive(Default)]
pub struct Couch {
    pub outboxes: [Outbox; COUNT],
    link: LinkState,
}

#[derive(Default)]
struct LinkState {
    codebook: Codebook,
    /// The local player whose messages the relay takes these to be.
    speaker: u8,
    has_said_goodbye: bool,
}

impl Couch {
    /// The seats that the relay has given them, whether or not their joins have run here.
    pub fn held(&self) -> LocalSeats {
        self.outboxes.each_ref().map(|outbox| outbox.held().map(|(seat, _)| seat))
    }

    pub fn has_seat(&self) -> bool {
        self.outboxes.iter().any(|outbox| outbox.held().is_some())
    }

    pub fn wanted_seats(&self) -> u8 {
        self.outboxes.iter().filter(|outbox| matches!(outbox.wish, Wish::Sit(..))).count() as u8
    }

    /// Whether all that was accepted has run.
    pub fn is_empty(&self) -> bool {
        self.outboxes.iter().all(Outbox::is_empty)
    }

    pub fn pending_commands(&self) -> usize {
        self.outboxes.iter().map(|outbox| outbox.pending().len()).sum()
    }

    pub fn new_link(&mut self) {
        self.link = LinkState::default();
        self.outboxes.iter_mut().for_each(Outbox::new_link);
    }

    /// All that there is to tell the relay. A goodbye comes after the rest.
    pub fn take_messages(&mut self, may_sit: bool, is_quitting: bool, now: Time) -> Vec<ToRelay> {
        let (link, mut messages) = (&mut self.link, Vec::new());
        for (outbox, local) in self.outboxes.iter_mut().zip(0..) {
            while let Some(message) =
                outbox.poll_message(&mut link.codebook, may_sit, is_quitting, now)
            {
                if std::mem::replace(&mut link.speaker, local) != local {
                    messages.push(ToRelay::Local(local));
                }
                messages.push(message);
            }
        }
        if is_quitting
            && self.outboxes.iter().all(Outbox::has_sent_all)
            && !std::mem::replace(&mut link.has_said_goodbye, true)
        {
            messages.push(ToRelay::Goodbye);
        }
        messages
    }
}
