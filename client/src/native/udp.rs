//! The UDP carrier.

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

pub struct Udp {
    socket: UdpSocket,
    dialler: Dialler,
    impairment: Impairment,
    outgoing: DelayLine<Vec<u8>>,
    incoming: DelayLine<Vec<u8>>,
    /// Why the socket has failed. It is told after the messages that came before.
    failed: Option<io::Error>,
    traffic: Traffic,
}

impl Udp {
    pub fn dial(relay: SocketAddr, impairment: Impairment, now: Time) -> io::Result<Self> {
        let any: SocketAddr = if relay.is_ipv4() {
            (Ipv4Addr::UNSPECIFIED, 0).into()
        } else {
            (Ipv6Addr::UNSPECIFIED, 0).into()
        };
        let socket = UdpSocket::bind(any)?;
        socket.connect(relay)?;
        socket.set_nonblocking(true)?;
        Ok(Self {
            socket,
            dialler: Dialler::new(random()?.to_le_bytes(), now),
            impairment,
            outgoing: DelayLine::new(random()?),
            incoming: DelayLine::new(random()?),
            failed: None,
            traffic: Traffic { carrier: "UDP", ..Traffic::default() },
        })
    }

    fn read(&mut self, now: Time) -> io::Result<()> {
        let mut buffer = [0; MAX_DATAGRAM_BYTES + 1];
        for _ in 0..DATAGRAMS_AT_ONCE {
            match self.socket.recv(&mut buffer) {
                Ok(length) => {
                    self.incoming.push_datagram(buffer[..length].to_vec(), &self.impairment, now)
                }
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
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

impl Carrier for Udp {
    fn send(&mut self, lane: Lane, message: Bytes, _: Time) {
        self.dialler.send(lane, message);
    }

    fn flush(&mut self, now: Time) -> io::Result<()> {
        while let Some(datagram) = self.dialler.poll_datagram(now) {
            self.traffic.bytes_out += datagram.len() as u64;
            self.outgoing.push_datagram(datagram, &self.impairment, now);
        }
        while let Some(datagram) = self.outgoing.pop(now) {
            // With the system's buffer full it is lost like any other, and the link repeats it.
            let error = self.socket.send(&datagram).err();
            self.failed = error
                .filter(|error| error.kind() != io::ErrorKind::WouldBlock)
                .or(self.failed.take());
        }
        check_unsent(self.dialler.link().unacknowledged_bytes())
    }

    fn receive(&mut self, now: Time) -> io::Result<Option<Bytes>> {
        if let Some(message) = self.dialler.poll_message() {
            return Ok(Some(message));
        }
        self.read(now)?;
        match self.dialler.poll_message() {
            None => self.failed.take().map_or(Ok(None), Err),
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
