//! The clients' UDP socket. On Linux it moves many datagrams with each system call.

use std::io;
use std::net::SocketAddr;

use mio::net::UdpSocket;
use tickwire_protocol::wire::udp::MAX_DATAGRAM_BYTES;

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
    arrived: Vec<(SocketAddr, usize)>,
    /// The datagrams to send, end to end. Each is written here, and then [`queue`](Self::queue)d.
    pub outgoing: Vec<u8>,
    /// Where each goes, and where it ends.
    queued: Vec<(SocketAddr, usize)>,
}

impl Datagrams {
    pub fn new(socket: UdpSocket) -> Self {
        let (arrived, outgoing, queued) = Default::default();
        Self { socket, slots: vec![[0; _]; BATCH], arrived, outgoing, queued }
    }

    /// Takes some of what has arrived, and returns whether there may be more.
    pub fn receive(&mut self) -> bool {
        self.arrived.clear();
        let read = system::receive(&self.socket, &mut self.slots, &mut self.arrived);
        // Some systems report here that an earlier datagram was not delivered.
        !read.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)
    }

    /// The datagrams that the last [`receive`](Self::receive) took.
    pub fn received(&self) -> impl Iterator<Item = (SocketAddr, &[u8])> + Clone {
        self.arrived.iter().zip(&self.slots).map(|((from, length), slot)| (*from, &slot[..*length]))
    }

    pub fn queue(&mut self, to: SocketAddr) {
        self.queued.push((to, self.outgoing.len()));
        if self.queued.len() == MOST_QUEUED {
            self.flush();
        }
    }

    /// Sends the queue. A datagram that cannot be sent counts as lost, and its link sends it again.
    pub fn flush(&mut self) {
        let mut start = 0;
        for batch in self.queued.chunks(BATCH) {
            let bytes = |&(to, end)| (to, &self.outgoing[std::mem::replace(&mut start, end)..end]);
            system::send(&self.socket, batch.iter().map(bytes));
        }
        self.queued.clear();
        self.outgoing.clear();
    }
}

#[cfg(target_os = "linux")]
mod system {
    use std::io::{IoSlice, IoSliceMut};
    use std::os::fd::AsRawFd;

    use nix::sys::socket::{
        MsgFlags, MultiHeaders, SockaddrIn, SockaddrIn6, SockaddrLike, SockaddrStorage, recvmmsg,
        sendmmsg,
    };
    use smallvec::SmallVec;

    use super::{BATCH, Slot, SocketAddr, UdpSocket, io};

    /// Fails with `WouldBlock` if it has taken all that there was.
    pub fn receive(
        socket: &UdpSocket,
        slots: &mut [Slot],
        arrived: &mut Vec<(SocketAddr, usize)>,
    ) -> io::Result<()> {
        let mut headers = MultiHeaders::<SockaddrStorage>::preallocate(slots.len(), None);
        let mut slices = Vec::from_iter(slots.iter_mut().map(|slot| [IoSliceMut::new(slot)]));
        for message in
            recvmmsg(socket.as_raw_fd(), &mut headers, &mut slices, MsgFlags::empty(), None)?
        {
            let from = message.address.and_then(|from| {
                let ipv4 = from.as_sockaddr_in().map(|from| SocketAddr::from(*from));
                ipv4.or_else(|| from.as_sockaddr_in6().map(|from| SocketAddr::from(*from)))
            });
            arrived.push((from.ok_or(io::ErrorKind::InvalidData)?, message.bytes));
        }
        if arrived.len() < BATCH { Err(io::ErrorKind::WouldBlock.into()) } else { Ok(()) }
    }

    pub fn send<'a>(socket: &UdpSocket, datagrams: impl Iterator<Item = (SocketAddr, &'a [u8])>) {
        let (mut v4, mut v6) = (Batch::<SockaddrIn>::default(), Batch::<SockaddrIn6>::default());
        for (to, bytes) in datagrams {
            match to {
                SocketAddr::V4(to) => push(&mut v4, to.into(), bytes),
                SocketAddr::V6(to) => push(&mut v6, to.into(), bytes),
            }
        }
        send_batch(socket, &v4);
        send_batch(socket, &v6);
    }

    /// Each family has its own batch, since a generic address is five times as large.
    type Batch<'a, A> = (SmallVec<[Option<A>; BATCH]>, SmallVec<[[IoSlice<'a>; 1]; BATCH]>);

    fn push<'a, A>((addresses, slices): &mut Batch<'a, A>, to: A, bytes: &'a [u8]) {
        addresses.push(Some(to));
        slices.push([IoSlice::new(bytes)]);
    }

    fn send_batch<A: SockaddrLike + Copy>(socket: &UdpSocket, (addresses, slices): &Batch<A>) {
        let mut done = 0;
        while done < slices.len() {
            let mut headers = MultiHeaders::preallocate(slices.len() - done, None);
            let (slices, to, flags) = (&slices[done..], &addresses[done..], MsgFlags::empty());
            // An error concerns only the first datagram, which is skipped.
            done += sendmmsg(socket.as_raw_fd(), &mut headers, slices, to, [], flags)
                .map_or(1, |sent| sent.count().max(1));
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use super::{Slot, SocketAddr, UdpSocket, io};

    pub fn receive(
        socket: &UdpSocket,
        slots: &mut [Slot],
        arrived: &mut Vec<(SocketAddr, usize)>,
    ) -> io::Result<()> {
        slots.iter_mut().try_for_each(|slot| {
            socket.recv_from(slot).map(|(length, from)| arrived.push((from, length)))
        })
    }

    pub fn send<'a>(socket: &UdpSocket, datagrams: impl Iterator<Item = (SocketAddr, &'a [u8])>) {
        for (to, bytes) in datagrams {
            let _ = socket.send_to(bytes, to);
        }
    }
}
