//! The two layers under [`Sockets`](super::Sockets): a link gives reliable messages, over a socket.

use std::io;

use bytes::Bytes;
use tickwire_protocol::wire::Lane;
use tickwire_protocol::wire::limits::MAX_UNSENT_BYTES;
use tickwire_protocol::{DelayLine, Time};

use crate::{Channel, Traffic};

/// One link to a relay, from dialling until its first error. No call blocks.
pub trait Link: Send + Sync {
    /// Queues a message. None comes while the link is still opening.
    fn send(&mut self, lane: Lane, message: Bytes, now: Time);

    /// Sends what can be sent.
    fn flush(&mut self, now: Time) -> io::Result<()>;

    /// The next message that has arrived.
    fn receive(&mut self, now: Time) -> io::Result<Option<Bytes>>;

    /// Whether it has opened, and who then encrypts it.
    fn channel(&self) -> Channel;

    /// What has passed since the last call.
    fn take_traffic(&mut self) -> Traffic;
}

/// Exchanges datagrams or whole messages with one relay. No call blocks.
pub trait Socket: Send + Sync {
    /// See [`Stats::carrier`](crate::Stats::carrier).
    fn name(&self) -> &'static str;

    /// Whether it has opened. Until then nothing is sent.
    fn is_ready(&mut self) -> io::Result<bool>;

    /// Whether what it was given has gone, or nearly.
    fn is_drained(&mut self) -> bool {
        true
    }

    /// The largest datagram that it carries, once it has opened.
    fn max_datagram_bytes(&self) -> usize {
        usize::MAX
    }

    fn send(&mut self, bytes: Bytes) -> io::Result<()>;

    fn receive(&mut self) -> io::Result<Option<Bytes>>;
}

pub fn delay_line<T>() -> io::Result<DelayLine<T>> {
    Ok(DelayLine::new(u64::from_le_bytes(crate::random()?)))
}

pub fn check_unsent(bytes: usize) -> io::Result<()> {
    if bytes > MAX_UNSENT_BYTES {
        Err(io::Error::other("the relay has stopped reading"))
    } else {
        Ok(())
    }
}
