//! What carries a client's messages.

use std::io;
use std::sync::mpsc::{self, Receiver};

use bytes::Bytes;
use tickwire_protocol::Time;
use tickwire_protocol::wire::Lane;

use crate::Traffic;

/// One link to a relay, from dialling until its first error. No call blocks.
pub trait Carrier {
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
pub struct Background<T>(Receiver<io::Result<T>>);

impl<T: Send + 'static> Background<T> {
    pub fn start(work: impl FnOnce() -> io::Result<T> + Send + 'static) -> io::Result<Self> {
        let (done, result) = mpsc::channel();
        std::thread::Builder::new().name("dial".into()).spawn(move || done.send(work()).ok())?;
        Ok(Self(result))
    }

    /// The result, once.
    pub fn poll(&self) -> io::Result<Option<T>> {
        self.0.try_recv().ok().transpose()
    }
}
