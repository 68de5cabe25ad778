//! Where a datagram comes from, or goes to.

use std::net::{IpAddr, SocketAddr};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Address {
    Udp(SocketAddr),
    #[cfg_attr(not(feature = "server"), expect(dead_code))]
    WebTransport(SessionId),
}

/// Names a WebTransport session.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SessionId {
    /// The client's address, for the limits.
    pub ip: IpAddr,
    pub serial: u64,
}

impl Address {
    pub fn ip(self) -> IpAddr {
        match self {
            Self::Udp(address) => address.ip(),
            Self::WebTransport(session) => session.ip,
        }
    }

    pub fn udp(self) -> Option<SocketAddr> {
        if let Self::Udp(address) = self { Some(address) } else { None }
    }
}
