//! A peer's own client, as the peer sees it.

use std::collections::VecDeque;

use bytes::Bytes;
use tickwire_protocol::Content;
use tickwire_protocol::wire::Hello;
use tickwire_protocol::wire::limits::MAX_UNSENT_BYTES;

use crate::mirror::Mirror;

/// Something for the client.
#[derive(Debug)]
pub enum Delivery {
    /// A message from the room.
    Message(Bytes),
    /// The room has moved, so the client must dial again.
    Lost,
}

#[derive(Default)]
pub struct Local {
    pub mirror: Mirror,
    /// It is kept, so that it can go to another sequencer if one fails before it answers.
    pub hello: Option<Hello>,
    link: Attachment,
    hellos_sent: u32,
    deliveries: VecDeque<Delivery>,
    undelivered_bytes: usize,
}

#[derive(Default, PartialEq, Eq)]
enum Attachment {
    #[default]
    None,
    Dialled,
    Answered,
}

impl Local {
    pub fn with_map(own: Option<Content>) -> Self {
        Self { mirror: Mirror::with_map(own), ..Self::default() }
    }

    pub fn dial(&mut self) {
        (self.link, self.hello, self.undelivered_bytes) = (Attachment::Dialled, None, 0);
        self.deliveries.clear();
    }

    pub fn awaits_hello(&self) -> bool {
        self.link == Attachment::Dialled && self.hello.is_none()
    }

    /// The hello to open a link with.
    pub fn next_hello(&mut self) -> Option<Hello> {
        let mut hello = self.hello.clone()?;
        self.hellos_sent = self.hellos_sent.saturating_add(1);
        hello.dial = self.hellos_sent;
        // The ticks that follow must fit the mirror as well as the client.
        hello.resume = hello.resume.filter(|at| self.mirror.position() == Some(*at));
        self.mirror.new_link();
        Some(hello)
    }

    pub fn deliver(&mut self, message: Bytes) {
        if self.link == Attachment::None {
            return;
        }
        self.link = Attachment::Answered;
        self.mirror.follow(&message);
        self.undelivered_bytes += weight(&message);
        self.deliveries.push_back(Delivery::Message(message));
        if self.undelivered_bytes > MAX_UNSENT_BYTES {
            self.lose_link();
        }
    }

    /// A client that has heard nothing yet need not know.
    pub fn lose_link(&mut self) {
        if self.link == Attachment::Answered {
            (self.link, self.hello) = (Attachment::None, None);
            self.deliveries.push_back(Delivery::Lost);
        }
    }

    pub fn poll(&mut self) -> Option<Delivery> {
        let delivery = self.deliveries.pop_front()?;
        if let Delivery::Message(message) = &delivery {
            self.undelivered_bytes -= weight(message);
        }
        Some(delivery)
    }
}

fn weight(message: &Bytes) -> usize {
    message.len() + size_of::<Delivery>()
}
