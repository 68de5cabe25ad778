//! A simulated machine's way to its room, as the real client's [`Carrier`].

use std::io;
use std::net::{Ipv4Addr, SocketAddr};

use bytes::Bytes;
use tickwire_client::{Carrier, Notice, Traffic};
use tickwire_lan::{Delivery, Node};
use tickwire_protocol::wire::udp::Dialler;
use tickwire_protocol::wire::{Lane, ToRelay};
use tickwire_protocol::{Checkpoint, Time};
use tickwire_relay::ConnectionId;
use tickwire_sim::Rng;

use crate::path::{Cargo, Path, Transport};

pub type Tamper = Box<dyn FnMut(ToRelay) -> Vec<ToRelay>>;

pub struct Socket {
    pub host: u16,
    /// Rises with each new socket, and each time a NAT gives the socket a new port.
    pub port: u16,
    link: Option<Link>,
}

enum Link {
    Udp(Box<Dialler>),
    Stream(ConnectionId),
}

impl Socket {
    pub fn new(host: u16) -> Self {
        Self { host, port: 0, link: None }
    }

    pub fn close(&mut self, path: &mut Path, now: Time) {
        if let Some(Link::Stream(id)) = self.link.take() {
            path.send(true, Cargo::Closed(id), now);
        }
    }

    fn address(&self) -> SocketAddr {
        (Ipv4Addr::from_bits(0x7f01_0000 | u32::from(self.host)), self.port).into()
    }
}

/// The machine's parts, borrowed for one frame. The carrier's methods get the machine's own time.
pub struct Wire<'a> {
    pub socket: &'a mut Socket,
    pub path: &'a mut Path,
    /// Among peers, it stands in for the socket and the path.
    pub node: Option<&'a mut Node>,
    pub tamper: &'a mut Option<Tamper>,
    pub rng: &'a mut Rng,
    pub transport: Transport,
    /// The true time.
    pub now: Time,
}

impl Wire<'_> {
    fn carry(&mut self, lane: Lane, message: Bytes) {
        match &mut self.socket.link {
            Some(Link::Udp(dialler)) => dialler.send(lane, message),
            Some(Link::Stream(id)) => {
                self.path.send(true, Cargo::Message(*id, lane, message), self.now)
            }
            None => {}
        }
    }
}

impl Carrier for Wire<'_> {
    fn dial(&mut self, _: Option<&str>, local: Time) -> io::Result<()> {
        if let Some(node) = &mut self.node {
            node.dial(local);
            return Ok(());
        }
        self.socket.close(self.path, self.now);
        self.socket.port += 1;
        let id = ConnectionId(u64::from(self.socket.host) << 16 | u64::from(self.socket.port));
        self.socket.link = Some(match self.transport {
            Transport::Udp => {
                Link::Udp(Box::new(Dialler::new(self.rng.next_u64().to_le_bytes(), local)))
            }
            Transport::WebSocket => Link::Stream(id),
        });
        Ok(())
    }

    fn send(&mut self, lane: Lane, message: Bytes, local: Time) {
        if let Some(node) = &mut self.node {
            node.send(lane, message, local);
        } else if let (Some(tamper), Ok(honest)) = (self.tamper.as_mut(), ToRelay::decode(&message))
        {
            tamper(honest).iter().for_each(|forged| self.carry(lane, forged.encode()));
        } else {
            self.carry(lane, message);
        }
    }

    fn flush(&mut self, local: Time) -> io::Result<Traffic> {
        while let Some(Link::Udp(dialler)) = &mut self.socket.link
            && let Some(datagram) = dialler.poll_datagram(local)
        {
            self.path.send(true, Cargo::Datagram(self.socket.address(), datagram), self.now);
        }
        Ok(Traffic::default())
    }

    fn receive(&mut self, local: Time) -> io::Result<Option<Bytes>> {
        match self.node.as_mut().and_then(|node| node.poll_delivery()) {
            Some(Delivery::Message(message)) => return Ok(Some(message)),
            Some(Delivery::Lost) => return Err(io::Error::other("the room has moved")),
            None => {}
        }
        let address = self.socket.address();
        loop {
            if let Some(Link::Udp(dialler)) = &mut self.socket.link
                && let Some(message) = dialler.poll_message()
            {
                return Ok(Some(message));
            }
            match (self.path.receive(false, self.now), &mut self.socket.link) {
                (None, _) => return Ok(None),
                (Some(Cargo::Datagram(to, bytes)), Some(Link::Udp(dialler))) if to == address => {
                    dialler
                        .handle_datagram(&bytes, local)
                        .expect("the relay keeps to the protocol");
                }
                (Some(Cargo::Message(id, _, message)), Some(Link::Stream(own))) if id == *own => {
                    return Ok(Some(message));
                }
                (Some(Cargo::Closed(id)), Some(Link::Stream(own))) if id == *own => {
                    return Err(io::Error::other("closed"));
                }
                _ => {}
            }
        }
    }

    fn hang_up(&mut self, local: Time) {
        self.node.iter_mut().for_each(|node| node.quit(local));
        self.socket.close(self.path, self.now);
    }

    fn tend(&mut self, checkpoint: &mut dyn FnMut() -> Option<Checkpoint>) -> Option<Notice> {
        let node = self.node.as_mut()?;
        checkpoint().iter().for_each(|checkpoint| node.keep(checkpoint));
        node.poll_notice()
    }
}
