//! An inspect port with no relay behind it, for a stream that a client is given.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use bytes::Bytes;
use tickwire_protocol::{Line, Password, Time};
use tickwire_sim::Tick;
use tokio::net::TcpListener;
use tokio::sync::mpsc;

use super::config::Error;
use super::inputs::{INPUT_QUEUE, Input};
use super::inspect::{Port, accept_readers};
use super::origins::Origins;
use super::ports::bind_tcp;
use super::reader_queue::{self, ReaderQueue, Subscription};
use super::worker::{Worker, until};
use crate::Limits;
use crate::hub::rate_limiter::RateLimiter;
use crate::hub::survey::{Reader, Withheld};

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
    /// The header, the map, the latest snapshot, and the lines since.
    so_far: Vec<Line>,
    /// Lines up to this tick are lost, so new readers wait for a later snapshot.
    gap_until: Option<Tick>,
    readers: Vec<ReaderQueue>,
}

impl Inspector {
    /// Opens the port, and serves it in a thread of its own. With a password, readers must give it.
    pub fn start(address: SocketAddr, password: Option<Password>) -> Result<Self, Error> {
        let port = bind_tcp(address).map_err(|error| Error::Inspect(address, error))?;
        let address = port.local_addr()?;
        let stream = Arc::new(Mutex::new(Stream::default()));
        let shared = stream.clone();
        let worker = Worker::start("inspect", |stop| {
            let (sender, mut inputs) = mpsc::channel(INPUT_QUEUE);
            let origins = Arc::new(Origins::new(address, None, Vec::new()));
            let (limits, started) = (Limits::default(), Instant::now());
            let shared_port = Port { origins, handshake_time: limits.handshake_time };
            let readers =
                accept_readers(TcpListener::from_std(port)?, shared_port, sender.downgrade());
            tokio::spawn(async move { (readers.await, sender) });
            let mut rate_limiter = RateLimiter::new(&limits);
            Ok(until(stop, async move {
                while let Some(Input::Subscribe(reader, reply)) = inputs.recv().await {
                    let is_right = |given: &Password| Some(given) == password.as_ref();
                    let admitted = match password {
                        Some(_) => reader
                            .judge(is_right, &mut rate_limiter, Time::ZERO + started.elapsed())
                            .map_err(|(why, _)| why),
                        None => Ok(()),
                    };
                    let _ = reply.send(admitted.and_then(|()| lock(&shared).subscribe(reader)));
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
            stream.readers.retain(|reader| reader.push(text.clone()));
        }
        stream.keep(line);
    }
}

fn lock(stream: &Mutex<Stream>) -> MutexGuard<'_, Stream> {
    stream.lock().expect("nothing panics while holding the stream")
}

impl Stream {
    fn subscribe(&mut self, Reader { room, .. }: Reader) -> Result<Subscription, Withheld> {
        let is_other = |line: &Line| matches!(line, Line::Header(header) if room.is_some_and(|room| room != header.room));
        if self.gap_until.is_some() || self.so_far.first().is_some_and(is_other) {
            return Err(Withheld::NoSuchRoom);
        }
        let (queue, lines) = reader_queue::channel(Limits::default().silence_time, 0);
        self.readers.retain(ReaderQueue::is_read);
        self.readers.push(queue);
        Ok(Subscription { so_far: self.so_far.clone(), lines })
    }

    fn keep(&mut self, line: Line) {
        let opening = self.so_far.iter().take_while(|kept| tick_of(kept).is_none()).count();
        match &line {
            Line::Header(header) => (self.so_far, self.gap_until) = (Line::opening(header), None),
            Line::Content(_) => {}
            Line::Snapshot(checkpoint) => {
                self.so_far.retain(|kept| tick_of(kept).is_none_or(|tick| tick > checkpoint.tick));
                self.gap_until.take_if(|gap| *gap <= checkpoint.tick);
                self.so_far.insert(opening, line);
            }
            Line::Tick(tick, _) if self.so_far.len() >= MAX_LINES => {
                self.so_far.truncate(opening);
                self.gap_until = Some(*tick);
            }
            _ => self.so_far.push(line),
        }
    }
}

fn tick_of(line: &Line) -> Option<Tick> {
    match line {
        Line::Snapshot(checkpoint) => Some(checkpoint.tick),
        Line::Tick(tick, _)
        | Line::Check(tick, _)
        | Line::Dispute(tick, _)
        | Line::Result(tick, _)
        | Line::Quiet(tick) => Some(*tick),
        _ => None,
    }
}
