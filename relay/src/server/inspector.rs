//! An inspect port with no relay behind it, for a stream that a client is given.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard};

use bytes::Bytes;
use tickwire_protocol::wire::Lane;
use tickwire_protocol::{Label, Line};
use tickwire_sim::Tick;
use tokio::net::TcpListener;
use tokio::sync::mpsc;

use super::driver::{INPUT_QUEUE, Input};
use super::inspect::Subscription;
use super::origins::Origins;
use super::outlet::{self, Outlet};
use super::ports::bind_tcp;
use super::worker::{Worker, until};
use super::{Error, accept_readers};

/// Ten minutes at the highest rate. Only a client that stays out of step has no snapshot for so long.
const MAX_LINES: usize = 150_000;

/// Serves the lines that it is given, as a relay's inspect port does.
pub struct Inspector {
    stream: Arc<Mutex<Stream>>,
    address: SocketAddr,
    _worker: Worker,
}

#[derive(Default)]
struct Stream {
    /// The header, the latest snapshot, and the lines since.
    so_far: Vec<Line>,
    /// Lines up to this tick are lost, so new readers wait for a later snapshot.
    gap_until: Option<Tick>,
    readers: Vec<Outlet>,
}

impl Inspector {
    /// Opens the port, and serves it in a thread of its own.
    pub fn start(address: SocketAddr) -> Result<Self, Error> {
        let port = bind_tcp(address).map_err(|error| Error::Inspect(address, error))?;
        let address = port.local_addr()?;
        let stream = Arc::new(Mutex::new(Stream::default()));
        let shared = stream.clone();
        let worker = Worker::start("inspect", |stop| {
            let (sender, mut inputs) = mpsc::channel(INPUT_QUEUE);
            let origins = Arc::new(Origins::new(address, None, Vec::new()));
            tokio::spawn(accept_readers(Some(TcpListener::from_std(port)?), origins, sender));
            Ok(until(stop, async move {
                while let Some(Input::Subscribe(room, reply)) = inputs.recv().await {
                    lock(&shared).subscribe(room).map(|subscription| reply.send(subscription));
                }
            }))
        })?;
        Ok(Self { stream, address, _worker: worker })
    }

    /// Where the stream can be read.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Takes the stream's next line.
    pub fn write(&self, line: Line) {
        let mut stream = lock(&self.stream);
        if !stream.readers.is_empty() {
            let text = Bytes::from(line.to_json());
            stream.readers.retain(|reader| reader.push(Lane::Live, text.clone()));
        }
        stream.keep(line);
    }
}

fn lock(stream: &Mutex<Stream>) -> MutexGuard<'_, Stream> {
    stream.lock().expect("nothing panics while holding the stream")
}

impl Stream {
    fn subscribe(&mut self, room: Option<Label>) -> Option<Subscription> {
        let is_other = |line: &Line| matches!(line, Line::Header(header) if room.is_some_and(|room| room != header.room));
        if self.gap_until.is_some() || self.so_far.first().is_some_and(is_other) {
            return None;
        }
        let (outlet, drain) = outlet::channel();
        self.readers.retain(Outlet::is_read);
        self.readers.push(outlet);
        Some(Subscription { so_far: self.so_far.clone(), drain })
    }

    fn keep(&mut self, line: Line) {
        match &line {
            Line::Header(_) => (self.so_far, self.gap_until) = (vec![line], None),
            Line::Snapshot(checkpoint) => {
                self.so_far.retain(|kept| tick_of(kept).is_none_or(|tick| tick > checkpoint.tick));
                self.gap_until.take_if(|gap| *gap <= checkpoint.tick);
                self.so_far.insert(self.so_far.len().min(1), line);
            }
            Line::Tick(tick, _) if self.so_far.len() >= MAX_LINES => {
                self.so_far.truncate(1);
                self.gap_until = Some(*tick);
            }
            _ => self.so_far.push(line),
        }
    }
}

fn tick_of(line: &Line) -> Option<Tick> {
    match line {
        Line::Snapshot(checkpoint) => Some(checkpoint.tick),
        Line::Tick(tick, _) | Line::Check(tick, _) | Line::Dispute(tick, _) => Some(*tick),
        _ => None,
    }
}
