//! What carries a client's messages, and the pump between the two.

use std::io;

use bytes::Bytes;
use tickwire_protocol::wire::{Binding, Lane};
use tickwire_protocol::{Checkpoint, Impairment, RelayKey, Time};

use crate::core::Core;
use crate::{Notice, Traffic, Transmit};

/// The most messages taken at once, so that a flood cannot hold the frame.
const MESSAGES_AT_ONCE: usize = 50_000;

/// A way to a relay, such as a platform's own sockets. It has one link at a time.
///
/// A link delivers whole messages, reliably, and in order within each [`Lane`]. One ordered stream
/// will do for both lanes. The client encrypts them. No call may block. An error ends the link, and the client dials again.
#[doc(alias = "NonBlockingSocket", alias = "Communicator", alias = "transport")]
pub trait Carrier {
    /// Drops any link, and starts to open another. In a cluster, `elsewhere` can be the URL of
    /// another relay's page.
    fn dial(&mut self, elsewhere: Option<&str>, now: Time) -> io::Result<()>;

    /// Queues a message, even while the link is still opening.
    fn send(&mut self, lane: Lane, message: Bytes, now: Time);

    /// Sends what can be sent, and tells what has passed since the last call.
    fn flush(&mut self, _now: Time) -> io::Result<Traffic> {
        Ok(Traffic::default())
    }

    /// The next message that has arrived.
    fn receive(&mut self, now: Time) -> io::Result<Option<Bytes>>;

    /// Drops any link. There will be no other.
    fn hang_up(&mut self, now: Time);

    /// What error messages call the other end.
    fn name(&self) -> String {
        "the relay".into()
    }

    /// Makes later links worse than they are. By default a carrier cannot.
    fn impair(&mut self, _impairment: Impairment) {}

    /// Whether the link encrypts by itself, as one over datagrams does.
    #[doc(hidden)]
    fn channel(&self) -> Channel {
        Channel::Plain
    }

    /// The only relay to accept, if the carrier's address names one.
    #[doc(hidden)]
    fn relay_key(&self) -> Option<RelayKey> {
        None
    }

    /// A peer may have to continue the room, so it takes the client's latest agreed state.
    #[doc(hidden)]
    fn tend(&mut self, _checkpoint: &mut dyn FnMut() -> Option<Checkpoint>) -> Option<Notice> {
        None
    }
}

/// Who encrypts a carrier's link.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// That depends on which link opens.
    Opening,
    /// The client does.
    Plain,
    /// The carrier does, and has had its handshake.
    Encrypted(Binding),
}

impl Core {
    pub fn receive(&mut self, carrier: &mut dyn Carrier, now: Time) {
        for _ in 0..if self.is_dialled { MESSAGES_AT_ONCE } else { 0 } {
            match carrier.receive(now) {
                Ok(Some(message)) => self.handle_message(&message, now),
                Ok(None) => break,
                Err(error) => return self.lose(carrier, &error, now),
            }
        }
    }

    pub fn flush(&mut self, carrier: &mut dyn Carrier, now: Time) {
        let notice = carrier.tend(&mut || self.poll_checkpoint());
        notice.into_iter().for_each(|notice| self.notify(notice));
        while let Some(transmit) = self.poll_transmit(self.channel(carrier)) {
            match transmit {
                Transmit::Dial => {
                    self.session.name_relay(|| carrier.name());
                    (self.is_dialled, self.carriers_key) = (true, carrier.relay_key());
                    if let Err(error) = carrier.dial(self.relays.dialled(), now) {
                        self.lose(carrier, &error, now);
                    }
                }
                Transmit::Message(lane, bytes) if self.is_dialled => carrier.send(lane, bytes, now),
                Transmit::Message(..) => {}
                Transmit::HangUp => {
                    self.flush_link(carrier, now);
                    self.is_dialled = false;
                    carrier.hang_up(now);
                }
            }
        }
        self.flush_link(carrier, now);
    }

    fn channel(&self, carrier: &dyn Carrier) -> Channel {
        if self.is_dialled { carrier.channel() } else { Channel::Opening }
    }

    fn flush_link(&mut self, carrier: &mut dyn Carrier, now: Time) {
        match self.is_dialled.then(|| carrier.flush(now)) {
            Some(Ok(traffic)) => self.stats.add(traffic),
            Some(Err(error)) => self.lose(carrier, &error, now),
            None => {}
        }
    }

    fn lose(&mut self, carrier: &dyn Carrier, error: &io::Error, now: Time) {
        self.is_dialled = false;
        let relay = self.relays.dialled().map_or_else(|| carrier.name(), str::to_owned);
        self.handle_lost(format_args!("{relay}: {error}"), now);
    }
}
