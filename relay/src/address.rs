//! Where a datagram comes from, or goes to.

use std::net::{IpAddr, SocketAddr};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Address {
    Udp(Route),
    #[cfg_attr(not(feature = "server"), expect(dead_code))]
    WebTransport(SessionId),
}

/// The two ends of a UDP datagram's path.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Route {
    pub client: SocketAddr,
    /// The address that the client sends to. A machine can have several, and a client or its router
    /// drops replies that come from another. With `None` the system chooses.
    pub relay: Option<IpAddr>,
}

impl From<SocketAddr> for Route {
    fn from(client: SocketAddr) -> Self {
        Self { client, relay: None }
    }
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
            Self::Udp(route) => route.client.ip(),
            Self::WebTransport(session) => session.ip,
        }
    }

    pub fn udp(self) -> Option<SocketAddr> {
        if let Self::Udp(route) = self { Some(route.client) } else { None }
    }
}
