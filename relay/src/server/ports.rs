//! The sockets on which clients arrive.

use std::io;
use std::net::{SocketAddr, TcpListener, UdpSocket};

use super::config::Error;

/// A port that is free for TCP is nearly always free for UDP too, and so is the next.
const ATTEMPTS: usize = 32;
/// Every client shares a UDP socket's buffers.
const BUFFER_BYTES: usize = 4 << 20;

pub struct Ports {
    pub listen: SocketAddr,
    pub http: TcpListener,
    pub datagrams: UdpSocket,
    #[cfg(feature = "webtransport")]
    pub webtransport: UdpSocket,
}

impl Ports {
    pub fn bind(address: SocketAddr) -> Result<Self, Error> {
        let retries = if address.port() == 0 { ATTEMPTS } else { 0 };
        (0..retries)
            .fold(Self::try_bind(address), |ports, _| ports.or_else(|_| Self::try_bind(address)))
    }

    fn try_bind(address: SocketAddr) -> Result<Self, Error> {
        let taken = |error| Error::Listen(address, error);
        let http = bind_tcp(address).map_err(taken)?;
        let listen = http.local_addr()?;
        Ok(Self {
            listen,
            http,
            datagrams: bind_udp(listen).map_err(taken)?,
            #[cfg(feature = "webtransport")]
            webtransport: (listen.port().checked_add(1))
                .ok_or_else(|| io::Error::other("there is none"))
                .and_then(|port| bind_udp(SocketAddr::new(listen.ip(), port)))
                .map_err(|error| Error::WebTransport(listen, error))?,
        })
    }
}

pub fn bind_tcp(address: SocketAddr) -> io::Result<TcpListener> {
    let listener = TcpListener::bind(address)?;
    listener.set_nonblocking(true)?;
    Ok(listener)
}

fn bind_udp(address: SocketAddr) -> io::Result<UdpSocket> {
    let socket = UdpSocket::bind(address)?;
    socket.set_nonblocking(true)?;
    // A system that refuses keeps its own sizes.
    let options = socket2::SockRef::from(&socket);
    let _ =
        (options.set_recv_buffer_size(BUFFER_BYTES), options.set_send_buffer_size(BUFFER_BYTES));
    Ok(socket)
}
