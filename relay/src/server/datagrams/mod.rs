//! The clients' UDP socket. On Linux it moves many datagrams with each system call.

#[cfg(target_os = "linux")]
#[path = "linux.rs"]
mod system;

use std::io;
use std::ops::Range;

use mio::net::UdpSocket;
use tickwire_protocol::wire::udp::MAX_DATAGRAM_BYTES;

use crate::address::Route;

/// The most that one system call moves.
const BATCH: usize = 64;
/// Sending evicts the links from the processor's cache, so this many datagrams are queued first.
const MOST_QUEUED: usize = 8 * BATCH;

/// One byte more than fits, so that a longer datagram is not mistaken for its own start.
type Slot = [u8; MAX_DATAGRAM_BYTES + 1];

pub struct Datagrams {
    pub socket: UdpSocket,
    slots: Vec<Slot>,
    /// Who has filled each slot, and how far.
    arrived: Vec<(Route, usize)>,
    /// The datagrams to send, end to end. Each is written here, and then [`queue`](Self::queue)d.
    pub outgoing: Vec<u8>,
    /// Where each goes, and its place in `outgoing`.
    queued: Vec<(Route, Range<usize>)>,
}

impl Datagrams {
    pub fn new(socket: UdpSocket) -> io::Result<Self> {
        #[cfg(target_os = "linux")]
        system::report_destinations(&socket)?;
        let (arrived, outgoing, queued) = Default::default();
        Ok(Self { socket, slots: vec![[0; _]; BATCH], arrived, outgoing, queued })
    }

    /// Takes some of what has arrived, and returns whether there may be more.
    pub fn receive(&mut self) -> bool {
        self.arrived.clear();
        let read = system::receive(&self.socket, &mut self.slots, &mut self.arrived);
        // Some systems report here that an earlier datagram was not delivered.
        !read.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)
    }

    /// The datagrams that the last [`receive`](Self::receive) took.
    pub fn received(&self) -> impl Iterator<Item = (Route, &[u8])> + Clone {
        self.arrived.iter().zip(&self.slots).map(|((from, length), slot)| (*from, &slot[..*length]))
    }

    pub fn queue(&mut self, to: Route) {
        let start = self.queued.last().map_or(0, |(_, last)| last.end);
        self.queued.push((to, start..self.outgoing.len()));
        if self.queued.len() == MOST_QUEUED {
            self.flush();
        }
    }

    /// Sends the queue. A datagram that cannot be sent counts as lost, and its link sends it again.
    pub fn flush(&mut self) {
        // One system call sends from one of the relay's addresses.
        self.queued.sort_by_key(|(to, _)| to.relay);
        let runs = self.queued.chunk_by(|(one, _), (next, _)| one.relay == next.relay);
        for batch in runs.flat_map(|run| run.chunks(BATCH)) {
            let datagrams = batch.iter().map(|(to, at)| (to.client, &self.outgoing[at.clone()]));
            system::send(&self.socket, batch[0].0.relay, datagrams);
        }
        self.queued.clear();
        self.outgoing.clear();
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::net::{IpAddr, SocketAddr};

    use super::{Route, Slot, UdpSocket, io};

    pub fn receive(
        socket: &UdpSocket,
        slots: &mut [Slot],
        arrived: &mut Vec<(Route, usize)>,
    ) -> io::Result<()> {
        slots.iter_mut().try_for_each(|slot| {
            socket.recv_from(slot).map(|(length, from)| arrived.push((from.into(), length)))
        })
    }

    pub fn send<'a>(
        socket: &UdpSocket,
        _from: Option<IpAddr>,
        datagrams: impl Iterator<Item = (SocketAddr, &'a [u8])>,
    ) {
        for (to, bytes) in datagrams {
            let _ = socket.send_to(bytes, to);
        }
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::net::SocketAddr;

    use super::*;

    #[test]
    fn each_reply_comes_from_the_address_that_its_client_sent_to() {
        for (listen, hosts) in [
            ("0.0.0.0:0", ["127.0.0.2", "127.0.0.2", "127.0.0.3"]),
            ("[::]:0", ["127.0.0.2", "[::1]", "127.0.0.3"]),
        ] {
            // The socket blocks, so a full batch is sent: the test then waits without a clock.
            let socket = std::net::UdpSocket::bind(listen).unwrap();
            let port = socket.local_addr().unwrap().port();
            let mut relay = Datagrams::new(UdpSocket::from_std(socket)).unwrap();
            let clients = Vec::from_iter(hosts.iter().cycle().take(BATCH).map(|host| {
                let to: SocketAddr = format!("{host}:{port}").parse().unwrap();
                let own = if to.is_ipv4() { "127.0.0.1:0" } else { "[::1]:0" };
                let client = std::net::UdpSocket::bind(own).unwrap();
                client.send_to(host.as_bytes(), to).unwrap();
                (client, host, to)
            }));

            relay.receive();
            for (from, bytes) in Vec::from_iter(relay.received().map(|(at, it)| (at, it.to_vec())))
            {
                relay.outgoing.extend(bytes);
                relay.queue(from);
            }
            relay.flush();

            for (client, host, to) in clients {
                let mut echo = [0; 16];
                client.set_read_timeout(Some(std::time::Duration::from_mins(1))).unwrap();
                let (length, from) = client.recv_from(&mut echo).unwrap();
                assert_eq!((&echo[..length], from), (host.as_bytes(), to));
            }
        }
    }
}
