//! A peer as its client's connection sees it.

use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use bytes::Bytes;
use tickwire_client::{Carrier, Notice, Options, Route, Traffic};
use tickwire_protocol::wire::Lane;
use tickwire_protocol::{Checkpoint, Impairment, Time};

use super::driver::{self, Shared};
use super::sockets::Sockets;
use crate::{Delivery, Node};

/// How long dropping waits for the room to be handed on: a tick at the lowest rate, and some.
const HANDOVER_TIME: Duration = Duration::from_secs(2);

pub struct PeerRoute(Arc<Shared>);

struct PeerLink {
    shared: Arc<Shared>,
    has_sent: bool,
}

impl PeerRoute {
    pub fn start(sockets: Sockets, options: &Options) -> io::Result<Self> {
        let random = || getrandom::u64().map_err(io::Error::other);
        let node = Node::new(options, sockets.discovery, random()?, Time::ZERO);
        driver::start(node, sockets, random()?).map(Self)
    }
}

impl Route for PeerRoute {
    fn dial(&mut self, impairment: Impairment, _: Time) -> io::Result<Box<dyn Carrier>> {
        let mut peer = self.0.lock();
        peer.impairment = impairment;
        peer.node.dial(self.0.now());
        Ok(Box::new(PeerLink { shared: self.0.clone(), has_sent: false }))
    }

    fn tend(&mut self, checkpoint: &mut dyn FnMut() -> Option<Checkpoint>) -> Option<Notice> {
        let checkpoint = checkpoint();
        let node = &mut self.0.lock().node;
        checkpoint.iter().for_each(|checkpoint| node.keep(checkpoint));
        node.poll_notice()
    }

    fn hang_up(&mut self) {
        self.0.lock().node.quit(self.0.now());
        self.0.has_input.notify_one();
    }
}

impl Drop for PeerRoute {
    fn drop(&mut self) {
        self.hang_up();
        self.0.wait_for_end(HANDOVER_TIME);
    }
}

impl fmt::Display for PeerRoute {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the peer that runs the room")
    }
}

impl Carrier for PeerLink {
    fn send(&mut self, lane: Lane, message: Bytes, _: Time) {
        self.shared.lock().node.send(lane, message, self.shared.now());
        self.has_sent = true;
    }

    fn flush(&mut self, _: Time) -> io::Result<()> {
        if std::mem::take(&mut self.has_sent) {
            self.shared.has_input.notify_one();
        }
        Ok(())
    }

    fn receive(&mut self, _: Time) -> io::Result<Option<Bytes>> {
        match self.shared.lock().node.poll_delivery() {
            Some(Delivery::Message(message)) => Ok(Some(message)),
            Some(Delivery::Lost) => Err(io::Error::other("it has gone")),
            None => Ok(None),
        }
    }

    fn is_open(&self) -> bool {
        true
    }

    fn take_traffic(&mut self) -> Traffic {
        let mut peer = self.shared.lock();
        peer.traffic.carrier = if peer.node.is_sequencing() { "sequencer" } else { "peer" };
        peer.traffic.loss_percent = peer.node.loss_percent();
        peer.traffic.take()
    }
}
