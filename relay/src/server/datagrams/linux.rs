//! Linux's calls that move many datagrams at once, and that tell and choose the relay's address.

use std::io::{self, IoSlice, IoSliceMut};
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::os::fd::AsRawFd;

use mio::net::UdpSocket;
use nix::cmsg_space;
use nix::libc::{in_addr, in_pktinfo, in6_addr, in6_pktinfo};
use nix::sys::socket::{
    ControlMessage, ControlMessageOwned, MsgFlags, MultiHeaders, SockaddrIn, SockaddrIn6,
    SockaddrLike, SockaddrStorage, recvmmsg, sendmmsg, setsockopt, sockopt,
};
use smallvec::SmallVec;

use super::{BATCH, Slot};
use crate::address::Route;

/// Has a socket that listens on every address say which one each datagram was sent to.
pub fn report_destinations(socket: &UdpSocket) -> io::Result<()> {
    match socket.local_addr()?.ip() {
        own if !own.is_unspecified() => {}
        IpAddr::V4(_) => setsockopt(socket, sockopt::Ipv4PacketInfo, &true)?,
        IpAddr::V6(_) => setsockopt(socket, sockopt::Ipv6RecvPacketInfo, &true)?,
    }
    Ok(())
}

/// Fails with `WouldBlock` if it has taken all that there was.
pub fn receive(
    socket: &UdpSocket,
    slots: &mut [Slot],
    arrived: &mut Vec<(Route, usize)>,
) -> io::Result<()> {
    let control = Some(cmsg_space!(in6_pktinfo));
    let mut headers = MultiHeaders::<SockaddrStorage>::preallocate(slots.len(), control);
    let mut slices = Vec::from_iter(slots.iter_mut().map(|slot| [IoSliceMut::new(slot)]));
    for message in recvmmsg(socket.as_raw_fd(), &mut headers, &mut slices, MsgFlags::empty(), None)?
    {
        let client = message.address.and_then(|from| {
            let ipv4 = from.as_sockaddr_in().map(|from| SocketAddr::from(*from));
            ipv4.or_else(|| from.as_sockaddr_in6().map(|from| SocketAddr::from(*from)))
        });
        let relay = message.cmsgs().into_iter().flatten().find_map(destination);
        arrived.push((
            Route { client: client.ok_or(io::ErrorKind::InvalidData)?, relay },
            message.bytes,
        ));
    }
    if arrived.len() < BATCH { Err(io::ErrorKind::WouldBlock.into()) } else { Ok(()) }
}

fn destination(control: ControlMessageOwned) -> Option<IpAddr> {
    match control {
        ControlMessageOwned::Ipv4PacketInfo(info) => {
            Some(Ipv4Addr::from(info.ipi_spec_dst.s_addr.to_ne_bytes()).into())
        }
        ControlMessageOwned::Ipv6PacketInfo(info) => Some(info.ipi6_addr.s6_addr.into()),
        _ => None,
    }
}

pub fn send<'a>(
    socket: &UdpSocket,
    from: Option<IpAddr>,
    datagrams: impl Iterator<Item = (SocketAddr, &'a [u8])>,
) {
    let (mut v4, mut v6) = (Batch::<SockaddrIn>::default(), Batch::<SockaddrIn6>::default());
    for (to, bytes) in datagrams {
        match to {
            SocketAddr::V4(to) => push(&mut v4, to.into(), bytes),
            SocketAddr::V6(to) => push(&mut v6, to.into(), bytes),
        }
    }
    // The interface is left to the routing table.
    let (info4, info6);
    let source = match from {
        None => None,
        Some(IpAddr::V4(from)) => {
            let ipi_spec_dst = in_addr { s_addr: u32::from_ne_bytes(from.octets()) };
            info4 = in_pktinfo { ipi_ifindex: 0, ipi_spec_dst, ipi_addr: in_addr { s_addr: 0 } };
            Some((ControlMessage::Ipv4PacketInfo(&info4), cmsg_space!(in_pktinfo)))
        }
        Some(IpAddr::V6(from)) => {
            info6 = in6_pktinfo { ipi6_ifindex: 0, ipi6_addr: in6_addr { s6_addr: from.octets() } };
            Some((ControlMessage::Ipv6PacketInfo(&info6), cmsg_space!(in6_pktinfo)))
        }
    };
    send_batch(socket, source.as_ref(), &v4);
    send_batch(socket, source.as_ref(), &v6);
}

/// Each family has its own batch, since a generic address is five times as large.
type Batch<'a, A> = (SmallVec<[Option<A>; BATCH]>, SmallVec<[[IoSlice<'a>; 1]; BATCH]>);

fn push<'a, A>((addresses, slices): &mut Batch<'a, A>, to: A, bytes: &'a [u8]) {
    addresses.push(Some(to));
    slices.push([IoSlice::new(bytes)]);
}

/// `source` is the control message that names the relay's address, and a buffer of its exact size.
fn send_batch<A: SockaddrLike + Copy>(
    socket: &UdpSocket,
    source: Option<&(ControlMessage, Vec<u8>)>,
    (addresses, slices): &Batch<A>,
) {
    let control = source.map(|(message, _)| *message);
    let mut done = 0;
    while done < slices.len() {
        let buffer = source.map(|(_, buffer)| buffer.clone());
        let mut headers = MultiHeaders::preallocate(slices.len() - done, buffer);
        let (slices, to, flags) = (&slices[done..], &addresses[done..], MsgFlags::empty());
        // An error concerns only the first datagram, which is skipped.
        done += sendmmsg(socket.as_raw_fd(), &mut headers, slices, to, control.as_slice(), flags)
            .map_or(1, |sent| sent.count().max(1));
    }
}
