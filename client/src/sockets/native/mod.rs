//! The operating system's sockets and clock.

pub mod http;
#[cfg(feature = "webtransport")]
mod secure;
mod tcp;
mod udp;
mod websocket;

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::LazyLock;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use tickwire_protocol::{Impairment, Time};

use super::address::{Address, Scheme};
use super::datagrams::Datagrams;
use super::link::Link;
use super::messages::Messages;
use super::race::Race;

/// UDP's lead. Both open in two round trips, so it wins wherever it works.
const UDP_LEAD: Duration = Duration::from_millis(400);
const MAX_ADDRESSES: usize = 4;
/// How long each step of opening a link may take.
const HANDSHAKE_TIME: Duration = Duration::from_secs(4);

pub fn now() -> Time {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    Time::ZERO + START.elapsed()
}

pub fn dial(address: Address, impairment: Impairment, now: Time) -> io::Result<Box<dyn Link>> {
    match address.scheme {
        Scheme::Ws | Scheme::Wss => websocket(&address, impairment),
        #[cfg(feature = "webtransport")]
        Scheme::Https => {
            let (host, lead) =
                (address.clone(), address.room().map(|_| super::race::WEBTRANSPORT_LEAD));
            let starter = move |now| {
                let session = secure::webtransport::WebTransport::dial(&host)?;
                Ok(Some(vec![Datagrams::over(session, impairment, now)]))
            };
            Ok(Race::start(address, impairment, lead, Box::new(starter), now))
        }
        _ => {
            let (host, lead) = (address.clone(), (!address.is_datagrams_only).then_some(UDP_LEAD));
            let mut lookup = Background::start(move || resolve(&host))?;
            let starter = move |now| {
                let link = |relay| Datagrams::over(udp::Udp::connect(relay)?, impairment, now);
                Ok(lookup
                    .poll()?
                    .map(|found| found.into_iter().take(MAX_ADDRESSES).map(link).collect()))
            };
            Ok(Race::start(address, impairment, lead, Box::new(starter), now))
        }
    }
}

pub fn websocket(address: &Address, impairment: Impairment) -> io::Result<Box<dyn Link>> {
    Messages::over(websocket::WebSocket::dial(address)?, impairment)
}

/// Looks the host up, which can block.
fn resolve(address: &Address) -> io::Result<Vec<SocketAddr>> {
    Ok((address.host.as_str(), address.port).to_socket_addrs()?.collect())
}

/// Work that blocks, such as looking a host up, done by a thread of its own.
struct Background<T>(Option<JoinHandle<io::Result<T>>>);

impl<T: Send + 'static> Background<T> {
    fn start(work: impl FnOnce() -> io::Result<T> + Send + 'static) -> io::Result<Self> {
        Ok(Self(Some(std::thread::Builder::new().name("dial".into()).spawn(work)?)))
    }

    /// The result, once.
    fn poll(&mut self) -> io::Result<Option<T>> {
        let result = self.0.take_if(|thread| thread.is_finished()).map(JoinHandle::join);
        result
            .map(|joined| joined.unwrap_or_else(|_| Err(io::Error::other("dialling panicked"))))
            .transpose()
    }
}
