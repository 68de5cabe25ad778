//! The way to a room: a relay's address, or a peer in this process.

use std::fmt::Display;
use std::io;

use tickwire_protocol::{Checkpoint, Impairment, Time};

use super::{Address, Carrier, race};
use crate::Notice;

/// What a connection gets its links from. No call blocks.
#[doc(hidden)]
pub trait Route: Display + Send + Sync {
    /// Opens a link, which replaces any earlier one.
    fn dial(&mut self, impairment: Impairment, now: Time) -> io::Result<Box<dyn Carrier>>;

    /// The same, to the relay whose page is at `url`.
    fn dial_elsewhere(
        &mut self,
        _url: &str,
        _impairment: Impairment,
        _now: Time,
    ) -> io::Result<Box<dyn Carrier>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Runs after each update, and may have something to tell the player. `checkpoint` gives the
    /// client's latest agreed state, once.
    fn tend(&mut self, _checkpoint: &mut dyn FnMut() -> Option<Checkpoint>) -> Option<Notice> {
        None
    }

    /// There will be no more links.
    fn hang_up(&mut self) {}
}

impl Route for Address {
    fn dial(&mut self, impairment: Impairment, now: Time) -> io::Result<Box<dyn Carrier>> {
        race::dial(self, impairment, now)
    }

    fn dial_elsewhere(
        &mut self,
        url: &str,
        impairment: Impairment,
        now: Time,
    ) -> io::Result<Box<dyn Carrier>> {
        race::dial(&self.moved_to(url).map_err(io::Error::other)?, impairment, now)
    }
}
