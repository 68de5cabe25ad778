//! The queue from the rooms to one socket. The rooms never wait for it: when it is full, the
//! connection goes.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use bytes::Bytes;
use tickwire_protocol::wire::Lane;
use tickwire_protocol::wire::limits::MAX_UNSENT_BYTES;
use tokio::sync::Notify;

/// How long a closed connection has to send its last words.
pub const LINGER: Duration = Duration::from_millis(500);

/// The rooms' end. Dropping it closes the connection once the live lane has been sent.
pub struct Outlet(Arc<Shared>);

/// The socket's end.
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
        let mut queues = self.0.queues();
        let is_stuck = queues.bytes > 0
            && queues.stuck_since.get_or_insert_with(Instant::now).elapsed() > self.0.patience;
        queues.bytes += weight(&message);
        match lane {
            Lane::Live => queues.live.push_back(message),
            Lane::Bulk => queues.bulk.push_back(message),
        }
        self.0.ready.notify_one();
        queues.bytes <= MAX_UNSENT_BYTES && !is_stuck && self.is_read()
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
        let mut queues = self.0.queues();
        let message = queues.live.pop_front().or_else(|| queues.bulk.pop_front())?;
        queues.bytes -= weight(&message);
        queues.stuck_since = None;
        Some(message)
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
