//! A simulated machine's way to its room, as the real client's [`Carrier`].

use std::io;
use std::net::{Ipv4Addr, SocketAddr};

use bytes::Bytes;
use tickwire_client::{Carrier, Channel, Notice, Traffic};
use tickwire_lan::{Delivery, Node};
use tickwire_protocol::wire::udp::Dialler;
use tickwire_protocol::wire::{Binding, Entropy, Lane, ToRelay};
use tickwire_protocol::{Checkpoint, Time};
use tickwire_relay::ConnectionId;
use tickwire_sim::Rng;

use crate::path::{Cargo, Path, Transport};

/// Each message with its time, and whether it went to the relay.
pub type Transcript = Vec<(Time, bool, Bytes)>;

pub type Tamper = Box<dyn FnMut(ToRelay) -> Vec<ToRelay>>;

pub struct Socket {
    pub host: u16,
    /// Rises with each new socket, and each time a NAT gives the socket a new port.
    pub port: u16,
    link: Option<Link>,
    has_said_hello: bool,
}

enum Link {
    Udp(Box<Dialler>),
    Stream(ConnectionId),
}

impl Socket {
    pub fn new(host: u16) -> Self {
        Self { host, port: 0, link: None, has_said_hello: false }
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
    pub transcript: &'a mut Option<Transcript>,
    pub rng: &'a mut Rng,
    pub transport: Transport,
    /// The true time.
    pub now: Time,
}

impl Wire<'_> {
    fn carry(&mut self, lane: Lane, message: Bytes) {
        match &mut self.socket.link {
            Some(Link::Udp(dialler)) => {
                dialler.send(lane, &message);
                self.transcript
                    .iter_mut()
                    .for_each(|it| it.push((self.now, true, message.clone())));
            }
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
        (self.socket.port, self.socket.has_said_hello) = (self.socket.port + 1, false);
        let id = ConnectionId(u64::from(self.socket.host) << 16 | u64::from(self.socket.port));
        self.socket.link = Some(match self.transport {
            Transport::Udp => {
                let mut entropy = Entropy::new(&self.rng.next_u64().to_le_bytes());
                Link::Udp(Box::new(Dialler::new(&mut entropy, None, local)))
            }
            Transport::WebSocket => Link::Stream(id),
        });
        Ok(())
    }

    fn send(&mut self, lane: Lane, message: Bytes, local: Time) {
        let is_past_hello = std::mem::replace(&mut self.socket.has_said_hello, true);
        if let Some(node) = &mut self.node {
            node.send(lane, message, local);
        } else if let Some(tamper) = self.tamper.as_mut().filter(|_| is_past_hello) {
            assert_eq!(self.transport, Transport::Udp, "the client itself encrypts a stream");
            let honest = ToRelay::decode(&message).expect("the client keeps to the protocol");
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
        if let Some(Link::Udp(dialler)) = &self.socket.link {
            dialler.check_path().map_err(io::Error::other)?;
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
                self.transcript
                    .iter_mut()
                    .for_each(|it| it.push((self.now, false, message.clone())));
                return Ok(Some(message));
            }
            match (self.path.receive(false, self.now), &mut self.socket.link) {
                (None, _) => return Ok(None),
                (Some(Cargo::Datagram(to, bytes)), Some(Link::Udp(dialler))) if to == address => {
                    dialler.handle_datagram(&bytes, local).map_err(io::Error::other)?;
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

    fn channel(&self) -> Channel {
        match &self.socket.link {
            _ if self.node.is_some() => Channel::Encrypted(Binding::LOCAL),
            Some(Link::Udp(dialler)) => {
                dialler.binding().map_or(Channel::Opening, Channel::Encrypted)
            }
            _ => Channel::Plain,
        }
    }

    fn tend(&mut self, checkpoint: &mut dyn FnMut() -> Option<Checkpoint>) -> Option<Notice> {
        let node = self.node.as_mut()?;
        checkpoint().iter().for_each(|checkpoint| node.keep(checkpoint));
        node.poll_notice()
    }
}
