//! The queue from the rooms to one socket. The rooms never wait for it: when it is full, the
//! connection goes.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::{Duration, Instant};

use bytes::Bytes;
use tickwire_protocol::wire::Lane;
use tickwire_protocol::wire::limits::MAX_UNSENT_BYTES;
use tokio::net::tcp::OwnedWriteHalf;
use tokio::sync::Notify;
use tokio_tungstenite::tungstenite::protocol::frame::FrameHeader;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};

use super::limits::MAX_WEBSOCKET_BUFFER_BYTES;

/// How long a closed connection has to send its last words.
pub const LINGER: Duration = Duration::from_millis(500);
/// Messages are framed this far ahead of a WebSocket. A tick cannot overtake those.
const FRAMED_BYTES: usize = 4096;

/// The rooms' end. Dropping it closes the connection once the live lane has been sent.
pub struct Outlet(Arc<Shared>);

/// The socket's end.
#[derive(Clone)]
pub struct Drain(Arc<Shared>);

#[derive(Default)]
struct Shared {
    queues: Mutex<Queues>,
    ready: Notify,
    closed: Notify,
    /// How long a reader can take nothing while something waits.
    patience: Duration,
}

#[derive(Default)]
struct Queues {
    live: VecDeque<Bytes>,
    bulk: VecDeque<Bytes>,
    bytes: usize,
    /// Since when more than one message has waited, with none taken.
    stuck_since: Option<Instant>,
    closed: bool,
    is_unflushed: bool,
    /// For a WebSocket: what goes out before any message that is still queued.
    framed: Vec<u8>,
    /// While the socket's task has nothing to write, the rooms' thread can write here itself.
    /// That is far cheaper than waking the task.
    shortcut: Weak<OwnedWriteHalf>,
}

/// What has come of [`Outlet::hold`].
#[derive(PartialEq, Eq)]
pub enum Held {
    /// It is the first message since the outlet was flushed.
    First,
    Another,
    /// The reader is too far behind, or gone.
    TooMuch,
}

impl Queues {
    /// Live ones come first.
    fn pop(&mut self) -> Option<Bytes> {
        let message = self.live.pop_front().or_else(|| self.bulk.pop_front())?;
        self.bytes -= weight(&message);
        self.stuck_since = None;
        if self.bytes == 0 {
            self.live.shrink_to(4);
            self.bulk.shrink_to(0);
        }
        Some(message)
    }

    fn frame(&mut self) {
        let header = FrameHeader { opcode: OpCode::Data(Data::Binary), ..FrameHeader::default() };
        while self.framed.len() < FRAMED_BYTES
            && let Some(message) = self.pop()
        {
            header.format(message.len() as u64, &mut self.framed).expect("memory takes it");
            self.framed.extend_from_slice(&message);
        }
    }
}

pub fn channel(patience: Duration) -> (Outlet, Drain) {
    let shared = Arc::new(Shared { patience, ..Shared::default() });
    (Outlet(shared.clone()), Drain(shared))
}

impl Shared {
    fn queues(&self) -> MutexGuard<'_, Queues> {
        self.queues.lock().expect("nothing panics while holding the queues")
    }
}

fn weight(message: &Bytes) -> usize {
    message.len() + size_of::<Bytes>()
}

impl Outlet {
    /// Returns false if the reader is too far behind, or gone.
    #[must_use]
    pub fn push(&self, lane: Lane, message: Bytes) -> bool {
        let held = self.hold(lane, message);
        self.flush();
        held != Held::TooMuch
    }

    /// Queues a message, which waits for [`flush`](Self::flush).
    pub fn hold(&self, lane: Lane, message: Bytes) -> Held {
        let mut queues = self.0.queues();
        let is_first = !std::mem::replace(&mut queues.is_unflushed, true);
        let is_stuck = is_first
            && queues.bytes > 0
            && queues.stuck_since.get_or_insert_with(Instant::now).elapsed() > self.0.patience;
        queues.bytes += weight(&message);
        match lane {
            Lane::Live => queues.live.push_back(message),
            Lane::Bulk => queues.bulk.push_back(message),
        }
        match (queues.bytes > MAX_UNSENT_BYTES || is_stuck || !self.is_read(), is_first) {
            (true, _) => Held::TooMuch,
            (false, true) => Held::First,
            (false, false) => Held::Another,
        }
    }

    pub fn flush(&self) {
        let mut queues = self.0.queues();
        queues.is_unflushed = false;
        if let Some(socket) = queues.shortcut.upgrade() {
            queues.frame();
            let written = socket.try_write(&queues.framed).unwrap_or(0);
            queues.framed.drain(..written);
            if queues.framed.is_empty() && queues.bytes == 0 {
                return queues.framed.shrink_to(FRAMED_BYTES / 16);
            }
        }
        self.0.ready.notify_one();
    }

    pub fn is_read(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

impl Drop for Outlet {
    fn drop(&mut self) {
        let mut queues = self.0.queues();
        queues.closed = true;
        queues.bulk.clear();
        self.0.ready.notify_one();
        self.0.closed.notify_one();
    }
}

impl Drain {
    /// The next message that is waiting, live ones first.
    pub fn try_next(&self) -> Option<Bytes> {
        self.0.queues().pop()
    }

    /// Waits for WebSocket frames to write, and meanwhile leaves `socket` to the rooms' thread.
    /// `None` means that the connection is to close.
    pub async fn next_frames(&self, socket: &Weak<OwnedWriteHalf>) -> Option<Vec<u8>> {
        loop {
            {
                let mut queues = self.0.queues();
                queues.frame();
                if !queues.framed.is_empty() || queues.closed {
                    queues.shortcut = Weak::new();
                    return Some(std::mem::take(&mut queues.framed)).filter(|it| !it.is_empty());
                }
                queues.shortcut = socket.clone();
            }
            self.0.ready.notified().await;
        }
    }

    /// Adds whole frames, unless too many are waiting.
    pub fn push_frames(&self, frames: &[u8]) -> bool {
        let mut queues = self.0.queues();
        queues.framed.extend_from_slice(frames);
        self.0.ready.notify_one();
        queues.framed.len() <= MAX_WEBSOCKET_BUFFER_BYTES
    }

    /// Waits for a message. `None` means that the connection is to close.
    pub async fn next(&self) -> Option<Bytes> {
        loop {
            let message = self.try_next();
            if message.is_some() || self.0.queues().closed {
                return message;
            }
            self.0.ready.notified().await;
        }
    }

    /// Completes a little after the outlet is dropped, to cut off a write that is stuck.
    pub async fn abandoned(&self) {
        self.0.closed.notified().await;
        tokio::time::sleep(LINGER).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_overtake_a_snapshot_and_a_stalled_reader_fills_up() {
        let (outlet, drain) = channel(Duration::MAX);
        assert!(outlet.push(Lane::Bulk, "part".into()) && outlet.push(Lane::Live, "tick".into()));
        assert_eq!(drain.try_next().unwrap(), "tick");

        let mebibyte = Bytes::from(vec![0; 1 << 20]);
        let taken = (0..1000).take_while(|_| outlet.push(Lane::Live, mebibyte.clone())).count();
        assert_eq!(taken, (MAX_UNSENT_BYTES >> 20) - 1);
    }
}
