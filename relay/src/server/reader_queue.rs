//! The queue from the rooms to one reader of the inspect port. The rooms never wait for it: when it
//! is full, the reader goes.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use bytes::Bytes;
use tickwire_protocol::wire::limits::MAX_UNSENT_BYTES;
use tickwire_protocol::{Label, Line};
use tokio::sync::Notify;

use super::limits::LINGER;

/// A room's stream so far, and its lines from now on.
pub struct Subscription {
    pub so_far: Vec<Line>,
    pub lines: LineReceiver,
}

impl Subscription {
    pub fn room(&self) -> Option<Label> {
        match self.so_far.first() {
            Some(Line::Header(header)) => Some(header.room.clone()),
            _ => None,
        }
    }
}

/// The rooms' end. Dropping it closes the connection once its lines have been sent.
pub struct ReaderQueue(Arc<Shared>);

/// The socket's end.
pub struct LineReceiver(Arc<Shared>);

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    ready: Notify,
    closed: Notify,
    /// How long a reader can take nothing while something waits.
    time_limit: Duration,
}

#[derive(Default)]
struct Queue {
    lines: VecDeque<Bytes>,
    bytes: usize,
    /// What the reader was given to start with, until it asks for more.
    opening_bytes: usize,
    /// Since when more than one line has waited, with none taken.
    stuck_since: Option<Instant>,
    closed: bool,
}

pub fn channel(time_limit: Duration, opening_bytes: usize) -> (ReaderQueue, LineReceiver) {
    let queue = Mutex::new(Queue { opening_bytes, ..Queue::default() });
    let shared = Arc::new(Shared { time_limit, queue, ..Shared::default() });
    (ReaderQueue(shared.clone()), LineReceiver(shared))
}

impl Shared {
    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().expect("nothing panics while holding the queue")
    }
}

fn weight(line: &Bytes) -> usize {
    line.len() + size_of::<Bytes>()
}

impl ReaderQueue {
    /// Returns false if the reader is too far behind, or gone.
    #[must_use]
    pub fn push(&self, line: Bytes) -> bool {
        let mut queue = self.0.queue();
        let is_stuck = queue.bytes > 0
            && queue.stuck_since.get_or_insert_with(Instant::now).elapsed() > self.0.time_limit;
        queue.bytes += weight(&line);
        queue.lines.push_back(line);
        self.0.ready.notify_one();
        queue.bytes <= MAX_UNSENT_BYTES && !is_stuck && self.is_read()
    }

    pub fn held_bytes(&self) -> usize {
        let queue = self.0.queue();
        queue.opening_bytes + queue.bytes
    }

    pub fn is_read(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

impl Drop for ReaderQueue {
    fn drop(&mut self) {
        self.0.queue().closed = true;
        self.0.ready.notify_one();
        self.0.closed.notify_one();
    }
}

impl LineReceiver {
    /// Waits for a line. `None` means that the connection is to close.
    pub async fn next(&self) -> Option<Bytes> {
        loop {
            {
                let mut queue = self.0.queue();
                queue.opening_bytes = 0;
                if let Some(line) = queue.lines.pop_front() {
                    (queue.bytes, queue.stuck_since) = (queue.bytes - weight(&line), None);
                    return Some(line);
                } else if queue.closed {
                    return None;
                }
            }
            self.0.ready.notified().await;
        }
    }

    /// Completes a little after the rooms' end is dropped, to cut off a write that is stuck.
    pub async fn abandoned(&self) {
        self.0.closed.notified().await;
        tokio::time::sleep(LINGER).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stalled_reader_fills_up() {
        let (queue, _lines) = channel(Duration::MAX, 0);
        let mebibyte = Bytes::from(vec![0; 1 << 20]);
        let taken = (0..1000).take_while(|_| queue.push(mebibyte.clone())).count();
        assert_eq!(taken, (MAX_UNSENT_BYTES >> 20) - 1);
    }
}
