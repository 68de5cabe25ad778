//! What carries a client's messages.

use std::io;

use bytes::Bytes;
use tickwire_protocol::Time;
use tickwire_protocol::wire::Lane;

/// One link to a relay, from dialling until its first error. No call blocks.
pub trait Carrier {
    /// Queues a message, even while the link is still opening.
    fn send(&mut self, lane: Lane, message: Bytes, now: Time);

    /// Sends what can be sent.
    fn flush(&mut self, now: Time) -> io::Result<()>;

    /// The next message that has arrived.
    fn receive(&mut self, now: Time) -> io::Result<Option<Bytes>>;

    /// What has passed since the last call.
    fn take_traffic(&mut self) -> Traffic;
}

#[derive(Default)]
pub struct Traffic {
    pub bytes_in: u64,
    pub bytes_out: u64,
}
