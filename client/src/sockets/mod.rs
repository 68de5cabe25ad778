//! The carrier of the system's own sockets. Only `native` and `browser` differ between the two.

mod address;
#[cfg(target_family = "wasm")]
mod browser;
mod datagrams;
mod link;
mod messages;
#[cfg(not(target_family = "wasm"))]
mod native;
mod race;

use std::io;

use bytes::Bytes;
use tickwire_protocol::wire::Lane;
use tickwire_protocol::{Impairment, RelayKey, Time};

#[cfg(target_family = "wasm")]
use self::browser as system;
use self::link::Link;
#[cfg(not(target_family = "wasm"))]
use self::native as system;
use crate::{Carrier, Channel, Traffic};
pub use address::Address;
#[cfg(not(target_family = "wasm"))]
pub use native::http::exchange;
pub use system::now;

/// The usual [`Carrier`]: whichever of UDP, WebTransport and WebSocket reaches an [`Address`] first.
pub struct Sockets {
    address: Address,
    impairment: Impairment,
    link: Option<Box<dyn Link>>,
}

impl Sockets {
    /// It opens no socket until it is dialled.
    pub fn new(address: Address) -> Self {
        Self { address, impairment: Impairment::default(), link: None }
    }

    /// Drops the link if `work` fails on it.
    fn with_link<T: Default>(
        &mut self,
        work: impl FnOnce(&mut dyn Link) -> io::Result<T>,
    ) -> io::Result<T> {
        let Some(link) = &mut self.link else { return Ok(T::default()) };
        work(&mut **link).inspect_err(|_| self.link = None)
    }
}

impl Carrier for Sockets {
    fn dial(&mut self, elsewhere: Option<&str>, now: Time) -> io::Result<()> {
        self.link = None;
        let moved = elsewhere.map(|url| self.address.moved_to(url)).transpose();
        let address = moved.map_err(io::Error::other)?.unwrap_or_else(|| self.address.clone());
        self.link = Some(system::dial(address, self.impairment, now)?);
        Ok(())
    }

    fn send(&mut self, lane: Lane, message: Bytes, now: Time) {
        if let Some(link) = &mut self.link {
            link.send(lane, message, now);
        }
    }

    fn flush(&mut self, now: Time) -> io::Result<Traffic> {
        self.with_link(|link| link.flush(now).map(|()| link.take_traffic()))
    }

    fn receive(&mut self, now: Time) -> io::Result<Option<Bytes>> {
        self.with_link(|link| link.receive(now))
    }

    fn hang_up(&mut self, _: Time) {
        self.link = None;
    }

    fn name(&self) -> String {
        self.address.to_string()
    }

    fn impair(&mut self, impairment: Impairment) {
        self.impairment = impairment;
    }

    fn channel(&self) -> Channel {
        self.link.as_ref().map_or(Channel::Opening, |link| link.channel())
    }

    fn relay_key(&self) -> Option<RelayKey> {
        self.address.key
    }
}
