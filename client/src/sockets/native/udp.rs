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

/// It is connected, so that it hears when nothing listens at the relay's port.
pub struct Udp {
    socket: UdpSocket,
    relay: SocketAddr,
}

impl Udp {
    pub fn connect(relay: SocketAddr) -> io::Result<Self> {
        let socket = UdpSocket::bind(any_port(relay))?;
        socket.connect(relay)?;
        socket.set_nonblocking(true)?;
        Ok(Self { socket, relay })
    }
}

impl Socket for Udp {
    fn name(&self) -> &'static str {
        "UDP"
    }

    fn is_ready(&mut self) -> io::Result<bool> {
        Ok(true)
    }

    fn send(&mut self, datagram: Bytes) -> io::Result<()> {
        match self.socket.send(&datagram) {
            Err(error) if error.kind() == io::ErrorKind::ConnectionRefused => return Err(error),
            // Connecting has tied the socket to an address that the machine may no longer have. A new
            // one takes the present address, and the relay follows the link there.
            Err(error) if error.kind() != io::ErrorKind::WouldBlock => {
                Self::connect(self.relay).into_iter().for_each(|moved| *self = moved);
            }
            _ => {}
        }
        // A datagram that could not be sent is lost like any other, and the link repeats it.
        Ok(())
    }

    fn receive(&mut self) -> io::Result<Option<Bytes>> {
        let mut buffer = [0; MAX_DATAGRAM_BYTES + 1];
        match self.socket.recv(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            length => Ok(Some(Bytes::copy_from_slice(&buffer[..length?]))),
        }
    }
}
