//! A peer's sockets. All of a machine's peers share the beacons' port, and each has its own for
//! the game, since a datagram to a shared port reaches only one of them.

use std::collections::BTreeSet;
use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};

use if_addrs::IfAddr;
use socket2::{Domain, SockRef, Socket, Type};
use tickwire_sim::Invalid;

use super::{Config, Error};
use crate::Discovery;

/// A sequencer's followers all share its socket's buffers.
const BUFFER_BYTES: usize = 4 << 20;
const LOOPBACK_BROADCAST: Ipv4Addr = Ipv4Addr::new(127, 255, 255, 255);

pub struct Sockets {
    pub game: UdpSocket,
    /// With where its own beacons go.
    pub beacons: Option<(UdpSocket, SocketAddr)>,
    pub discovery: Discovery,
}

impl Sockets {
    pub fn open(config: Config) -> Result<Self, Error> {
        match config {
            Config::Broadcast(to) => {
                let beacons = Some((listen(to)?, to));
                let ip =
                    if to.ip().is_loopback() { Ipv4Addr::LOCALHOST } else { Ipv4Addr::UNSPECIFIED };
                let game = bind((ip, 0).into())?;
                game.set_broadcast(true)?;
                Ok(Self { game, beacons, discovery: Discovery::Broadcast })
            }
            Config::Peer { peer, bind: own } => {
                if peer.is_ipv4() != own.is_ipv4() {
                    let why = format!("{peer} and {own} are not both IPv4 or both IPv6");
                    return Err(Invalid::new(why).into());
                }
                let game = bind(own)?;
                let own_port = game.local_addr()?.port();
                Ok(Self { game, beacons: None, discovery: Discovery::Named { peer, own_port } })
            }
        }
    }
}

fn bind(address: SocketAddr) -> Result<UdpSocket, Error> {
    let socket = UdpSocket::bind(address).map_err(|error| Error::Bind(address, error))?;
    socket.set_nonblocking(true)?;
    // A system that refuses keeps its own sizes.
    let options = SockRef::from(&socket);
    let _ =
        (options.set_recv_buffer_size(BUFFER_BYTES), options.set_send_buffer_size(BUFFER_BYTES));
    Ok(socket)
}

/// A socket that hears what is broadcast to `to`.
pub fn listen(to: SocketAddr) -> Result<UdpSocket, Error> {
    if to.is_ipv6() || to.port() == 0 {
        let why = format!("a broadcast needs an IPv4 address and a port, which {to} is not");
        return Err(Invalid::new(why).into());
    }
    let open = || {
        let socket = Socket::new(Domain::IPV4, Type::DGRAM, None)?;
        socket.set_reuse_address(true)?;
        // The BSDs share a port only with this.
        #[cfg(all(unix, not(target_os = "linux")))]
        socket.set_reuse_port(true)?;
        socket.set_nonblocking(true)?;
        socket.bind(&SocketAddr::from((Ipv4Addr::UNSPECIFIED, to.port())).into())?;
        io::Result::Ok(socket.into())
    };
    open().map_err(|error| Error::Listen(to.port(), error))
}

/// Where a beacon for `to` goes. The networks are listed each time, since they come and go.
pub fn broadcast_addresses(to: SocketAddr) -> Vec<SocketAddr> {
    if !to.ip().is_unspecified() {
        return vec![to];
    }
    let subnet = |interface: if_addrs::Interface| match interface.addr {
        IfAddr::V4(own) if !own.ip.is_loopback() && own.prefixlen < 31 => {
            Some(own.ip | !own.netmask)
        }
        _ => None,
    };
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
    let mut subnets =
        BTreeSet::from_iter(interfaces.filter(|own| own.is_oper_up()).filter_map(subnet));
    if subnets.is_empty() {
        subnets.insert(LOOPBACK_BROADCAST);
    }
    subnets.into_iter().map(|ip| SocketAddr::new(IpAddr::V4(ip), to.port())).collect()
}
