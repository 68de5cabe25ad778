//! A UDP socket.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use bytes::Bytes;
use tickwire_protocol::wire::udp::MAX_DATAGRAM_BYTES;

use crate::sockets::link::Socket;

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
    fn name(&self) -> &'static str {
        "UDP"
    }

    fn is_ready(&mut self) -> io::Result<bool> {
        Ok(true)
    }

    fn send(&mut self, datagram: Bytes) -> io::Result<()> {
        match UdpSocket::send(self, &datagram) {
            // With the system's buffer full it is lost like any other, and the link repeats it.
            Err(error) if error.kind() != io::ErrorKind::WouldBlock => Err(error),
            _ => Ok(()),
        }
    }

    fn receive(&mut self) -> io::Result<Option<Bytes>> {
        let mut buffer = [0; MAX_DATAGRAM_BYTES + 1];
        match self.recv(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            length => Ok(Some(Bytes::copy_from_slice(&buffer[..length?]))),
        }
    }
}
