//! The carrier of datagrams, and the UDP socket that is the plainest way to send them.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use bytes::Bytes;
use tickwire_protocol::wire::Lane;
use tickwire_protocol::wire::udp::{Dialler, MAX_DATAGRAM_BYTES};
use tickwire_protocol::{DelayLine, Impairment, Time};

use super::carrier::{Carrier, check_unsent};
use super::random;
use crate::Traffic;

/// The most datagrams read at once, so that a flood cannot hold the frame.
const DATAGRAMS_AT_ONCE: usize = 1024;

/// Sends datagrams to one relay, and receives its own. No call blocks.
pub trait Socket: Send + Sync {
    const NAME: &str;

    /// Whether it has opened. Until then nothing is sent.
    fn is_ready(&mut self) -> io::Result<bool>;

    fn send(&mut self, datagram: Vec<u8>) -> io::Result<()>;

    fn receive(&mut self) -> io::Result<Option<Vec<u8>>>;
}

/// What a socket binds to in order to reach `relay`.
pub fn any_port(relay: SocketAddr) -> SocketAddr {
    if relay.is_ipv4() {
        (Ipv4Addr::UNSPECIFIED, 0).into()
    } else {
        (Ipv6Addr::UNSPECIFIED, 0).into()
    }
}

pub fn connect(relay: SocketAddr) -> io::Result<UdpSocket> {
    let socket = UdpSocket::bind(any_port(relay))?;
    socket.connect(relay)?;
    socket.set_nonblocking(true)?;
    Ok(socket)
}

impl Socket for UdpSocket {
    const NAME: &str = "UDP";

    fn is_ready(&mut self) -> io::Result<bool> {
        Ok(true)
    }

    fn send(&mut self, datagram: Vec<u8>) -> io::Result<()> {
        match UdpSocket::send(self, &datagram) {
            // With the system's buffer full it is lost like any other, and the link repeats it.
            Err(error) if error.kind() != io::ErrorKind::WouldBlock => Err(error),
            _ => Ok(()),
        }
    }

    fn receive(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut buffer = [0; MAX_DATAGRAM_BYTES + 1];
        match self.recv(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            length => Ok(Some(buffer[..length?].to_vec())),
        }
    }
}

pub struct Datagrams<S> {
    socket: S,
    dialler: Dialler,
    impairment: Impairment,
    outgoing: DelayLine<Vec<u8>>,
    incoming: DelayLine<Vec<u8>>,
    /// Why the socket has failed. It is told after the messages that came before.
    failed: Option<io::Error>,
    traffic: Traffic,
}

impl<S: Socket> Datagrams<S> {
    pub fn over(socket: S, impairment: Impairment, now: Time) -> io::Result<Self> {
        Ok(Self {
            socket,
            dialler: Dialler::new(random()?.to_le_bytes(), now),
            impairment,
            outgoing: DelayLine::new(random()?),
            incoming: DelayLine::new(random()?),
            failed: None,
            traffic: Traffic { carrier: S::NAME, ..Traffic::default() },
        })
    }

    fn read(&mut self, now: Time) -> io::Result<()> {
        for _ in 0..DATAGRAMS_AT_ONCE {
            match self.socket.receive() {
                Ok(Some(datagram)) => self.incoming.push_datagram(datagram, &self.impairment, now),
                Ok(None) => break,
                Err(error) => self.failed = Some(error),
            }
        }
        while let Some(datagram) = self.incoming.pop(now) {
            self.traffic.bytes_in += datagram.len() as u64;
            self.dialler.handle_datagram(&datagram, now).map_err(io::Error::other)?;
        }
        Ok(())
    }
}

impl<S: Socket> Carrier for Datagrams<S> {
    fn send(&mut self, lane: Lane, message: Bytes, _: Time) {
        self.dialler.send(lane, message);
    }

    fn flush(&mut self, now: Time) -> io::Result<()> {
        while self.socket.is_ready()?
            && let Some(datagram) = self.dialler.poll_datagram(now)
        {
            self.traffic.bytes_out += datagram.len() as u64;
            self.outgoing.push_datagram(datagram, &self.impairment, now);
        }
        while let Some(datagram) = self.outgoing.pop(now) {
            self.failed = self.socket.send(datagram).err().or(self.failed.take());
        }
        check_unsent(self.dialler.link().unacknowledged_bytes())
    }

    fn receive(&mut self, now: Time) -> io::Result<Option<Bytes>> {
        if let Some(message) = self.dialler.poll_message() {
            return Ok(Some(message));
        }
        self.read(now)?;
        match self.dialler.poll_message() {
            None => self.failed.take_if(|_| self.incoming.is_empty()).map_or(Ok(None), Err),
            message => Ok(message),
        }
    }

    fn is_open(&self) -> bool {
        self.dialler.is_answered()
    }

    fn take_traffic(&mut self) -> Traffic {
        self.traffic.loss_percent = Some(self.dialler.link().loss_percent());
        self.traffic.take()
    }
}
