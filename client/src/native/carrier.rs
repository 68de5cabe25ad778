//! What carries a client's messages.

use std::io;
use std::thread::JoinHandle;
use std::time::Duration;

use bytes::Bytes;
use tickwire_protocol::Time;
use tickwire_protocol::wire::Lane;
use tickwire_protocol::wire::limits::MAX_UNSENT_BYTES;

use crate::Traffic;

/// How long each step of opening a link may take.
pub const HANDSHAKE_TIME: Duration = Duration::from_secs(4);

/// One link to a relay, from dialling until its first error. No call blocks.
#[doc(hidden)]
pub trait Carrier: Send + Sync {
    /// Queues a message, even while the link is still opening.
    fn send(&mut self, lane: Lane, message: Bytes, now: Time);

    /// Sends what can be sent.
    fn flush(&mut self, now: Time) -> io::Result<()>;

    /// The next message that has arrived.
    fn receive(&mut self, now: Time) -> io::Result<Option<Bytes>>;

    /// Whether the relay has answered.
    fn is_open(&self) -> bool;

    /// What has passed since the last call.
    fn take_traffic(&mut self) -> Traffic;
}

/// Work that blocks, such as looking a host up, done by a thread of its own.
pub struct Background<T>(Option<JoinHandle<io::Result<T>>>);

impl<T: Send + 'static> Background<T> {
    pub fn start(work: impl FnOnce() -> io::Result<T> + Send + 'static) -> io::Result<Self> {
        Ok(Self(Some(std::thread::Builder::new().name("dial".into()).spawn(work)?)))
    }

    /// The result, once.
    pub fn poll(&mut self) -> io::Result<Option<T>> {
        let result = self.0.take_if(|thread| thread.is_finished()).map(JoinHandle::join);
        result
            .map(|joined| joined.unwrap_or_else(|_| Err(io::Error::other("dialling panicked"))))
            .transpose()
    }
}

pub fn check_unsent(bytes: usize) -> io::Result<()> {
    if bytes > MAX_UNSENT_BYTES {
        Err(io::Error::other("the relay has stopped reading"))
    } else {
        Ok(())
    }
}
