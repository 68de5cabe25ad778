//! A peer as its client's connection sees it.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tickwire_client::{Carrier, Channel, Notice, Options, Traffic};
use tickwire_protocol::wire::{Binding, Lane};
use tickwire_protocol::{Checkpoint, Impairment, Time};

use super::driver::{self, Shared};
use super::sockets::Sockets;
use super::{Config, Error};
use crate::{Delivery, Node};

/// How long dropping waits for the room to be handed on: a tick at the lowest rate, and some.
const HANDOVER_TIME: Duration = Duration::from_secs(2);

/// The [`Carrier`] that [`connect`](super::connect) uses. Dropping it hands the room on.
pub struct Peer {
    shared: Arc<Shared>,
    has_sent: bool,
}

impl Peer {
    /// Starts the peer, which looks for the room of `options`. It turns their time limit for
    /// connecting off, since a peer that finds no room starts one.
    pub fn start(config: Config, options: &mut Options) -> Result<Self, Error> {
        options.connect_time = Duration::MAX;
        options.header.validate()?;
        let sockets = Sockets::open(config)?;
        let node = Node::new(options, sockets.discovery, &tickwire_client::random()?, Time::ZERO);
        let random = u64::from_le_bytes(tickwire_client::random()?);
        Ok(Self { shared: driver::start(node, sockets, random)?, has_sent: false })
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        self.hang_up(Time::ZERO);
        self.shared.wait_for_end(HANDOVER_TIME);
    }
}

/// The peer's thread has a clock of its own, so the connection's times are not used.
impl Carrier for Peer {
    fn dial(&mut self, _: Option<&str>, _: Time) -> io::Result<()> {
        self.shared.lock().node.dial(self.shared.now());
        Ok(())
    }

    fn send(&mut self, lane: Lane, message: Bytes, _: Time) {
        self.shared.lock().node.send(lane, message, self.shared.now());
        self.has_sent = true;
    }

    fn flush(&mut self, _: Time) -> io::Result<Traffic> {
        if std::mem::take(&mut self.has_sent) {
            self.shared.has_input.notify_one();
        }
        let mut peer = self.shared.lock();
        peer.traffic.carrier = if peer.node.is_sequencing() { "sequencer" } else { "peer" };
        peer.traffic.loss_percent = peer.node.loss_percent();
        Ok(peer.traffic.take())
    }

    fn receive(&mut self, _: Time) -> io::Result<Option<Bytes>> {
        match self.shared.lock().node.poll_delivery() {
            Some(Delivery::Message(message)) => Ok(Some(message)),
            Some(Delivery::Lost) => Err(io::Error::other("it has gone")),
            None => Ok(None),
        }
    }

    fn hang_up(&mut self, _: Time) {
        self.shared.lock().node.quit(self.shared.now());
        self.shared.has_input.notify_one();
    }

    fn name(&self) -> String {
        "the peer that runs the room".into()
    }

    fn impair(&mut self, impairment: Impairment) {
        self.shared.lock().impairment = impairment;
    }

    fn channel(&self) -> Channel {
        Channel::Encrypted(Binding::LOCAL)
    }

    fn tend(&mut self, checkpoint: &mut dyn FnMut() -> Option<Checkpoint>) -> Option<Notice> {
        let checkpoint = checkpoint();
        let node = &mut self.shared.lock().node;
        checkpoint.iter().for_each(|checkpoint| node.keep(checkpoint));
        node.poll_notice()
    }
}
