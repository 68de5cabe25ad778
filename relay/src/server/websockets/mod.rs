//! The clients' WebSockets, once HTTP has handed them over. Each binary message is one message of the
//! protocol. The rooms' thread reads and writes them itself, and never waits for one.

mod frames;
mod queue;
mod stream;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::io::{ErrorKind, Read};
use std::net::IpAddr;

use bytes::Bytes;
use mio::{Interest, Registry, Token};
use slab::Slab;
use smallvec::SmallVec;
use tickwire_protocol::Time;
use tickwire_protocol::wire::limits::MAX_UNSENT_BYTES;
use tickwire_protocol::wire::{Lane, Records};

use super::limits::LINGER;
use crate::places::Place;
use crate::timers::Timers;
use crate::{Cause, ConnectionId, Limits, Rejection};
use frames::{End, Reader, Received};
use queue::Queue;
pub use stream::Stream;

/// The most that is read from one socket before the next has its turn.
const READ_BYTES: usize = 4096;
/// After reading this much in all, the ticks get their turn.
const READ_AT_ONCE_BYTES: usize = 64 << 10;
/// After writing this much to sockets that are behind, as in a download, the ticks get their turn.
const WRITTEN_AT_ONCE_BYTES: usize = 256 << 10;
/// The most that is written to one such socket before the next has its turn.
const WRITE_BYTES: usize = 64 << 10;
/// A system call counts as at least this many bytes.
const LEAST_CALL_BYTES: usize = 256;

/// A connection whose handshake is done.
pub struct Opened {
    pub stream: Stream,
    /// Bytes that came after its HTTP request.
    pub early: Vec<u8>,
    pub place: Place,
}

pub enum Event {
    /// The message that opens its handshake comes next.
    Connected(ConnectionId, IpAddr),
    Message(ConnectionId, SmallVec<[u8; 32]>),
    Disconnected(ConnectionId),
    /// It has been closed for not taking what it is sent.
    Stalled(ConnectionId),
    /// A connection has been told this about its frames, and is ending.
    Refused(Rejection),
}

pub struct WebSockets {
    limits: Limits,
    /// A socket's index is also its token.
    sockets: Slab<Socket>,
    serial: u32,
    unread: VecDeque<usize>,
    /// The sockets that have been given a message since the last flush.
    unflushed: VecDeque<usize>,
    /// The sockets that have more waiting than one write takes.
    behind: VecDeque<usize>,
    /// For a hello, for a write that is stuck, or for closing, according to the state.
    deadlines: Timers,
    buffer: Vec<u8>,
    events: VecDeque<Event>,
}

struct Socket {
    id: ConnectionId,
    stream: Stream,
    /// Bytes that came with the HTTP request, which are read before the stream.
    early: VecDeque<u8>,
    reader: Reader,
    queue: Queue,
    state: SocketState,
    is_unread: bool,
    is_unflushed: bool,
    is_behind: bool,
    /// Whether the last write was refused.
    is_blocked: bool,
    /// Whether the system has the end of its input, which no later event will announce.
    is_hung_up: bool,
    place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum SocketState {
    AwaitingHello,
    Open,
    /// It is still read, since closing with unread input would reset it and could lose last words.
    Closing,
    /// The client will send nothing more.
    Ended,
}

/// Puts `slot` on a list, unless its flag says that it is there.
fn enlist(list: &mut VecDeque<usize>, is_listed: &mut bool, slot: usize) {
    if !std::mem::replace(is_listed, true) {
        list.push_back(slot);
    }
}

impl WebSockets {
    pub fn new(limits: Limits) -> Self {
        let (sockets, unread, unflushed, behind, deadlines, events) = Default::default();
        let buffer = vec![0; READ_BYTES];
        Self { limits, sockets, serial: 0, unread, unflushed, behind, deadlines, buffer, events }
    }

    pub fn adopt(&mut self, opened: Opened, registry: &Registry, now: Time) {
        let (Opened { mut stream, early, place }, slot) = (opened, self.sockets.vacant_key());
        let interest = Interest::READABLE | Interest::WRITABLE;
        if let Err(error) = registry.register(&mut stream.socket, Token(slot), interest) {
            return tracing::warn!("a WebSocket could not be opened: {error}");
        }
        self.serial = self.serial.wrapping_add(1);
        self.sockets.insert(Socket {
            id: ConnectionId::in_slot(slot, self.serial),
            stream,
            early: early.into(),
            reader: Reader::default(),
            queue: Queue::default(),
            state: SocketState::AwaitingHello,
            is_unread: true,
            is_unflushed: false,
            is_behind: false,
            is_blocked: false,
            is_hung_up: false,
            place,
        });
        self.unread.push_back(slot);
        self.deadlines.set(slot, Some(now + self.limits.handshake_time));
    }

    pub fn handle_readiness(&mut self, event: &mio::event::Event) {
        let Token(slot) = event.token();
        let Some(socket) = self.sockets.get_mut(slot) else { return };
        socket.is_hung_up |= event.is_read_closed() || event.is_error();
        if event.is_readable() || socket.is_hung_up {
            enlist(&mut self.unread, &mut socket.is_unread, slot);
        }
        if socket.is_blocked {
            enlist(&mut self.behind, &mut socket.is_behind, slot);
        }
    }

    /// Reads a share of what has arrived, and ends the waits that are over.
    pub fn receive(&mut self, now: Time) {
        let (mut buffer, mut read_bytes) = (std::mem::take(&mut self.buffer), 0);
        while read_bytes < READ_AT_ONCE_BYTES
            && let Some(slot) = self.unread.pop_front()
        {
            read_bytes += self.read(slot, &mut buffer, now).max(LEAST_CALL_BYTES);
        }
        self.buffer = buffer;

        let mut overdue = Vec::new();
        self.deadlines.expire(now, |slot| overdue.push(slot));
        for slot in overdue {
            if self.sockets[slot].state == SocketState::Open {
                self.events.push_back(Event::Stalled(self.sockets[slot].id));
            }
            self.remove(slot);
        }
    }

    fn read(&mut self, slot: usize, buffer: &mut [u8], now: Time) -> usize {
        let Some(socket) = self.sockets.get_mut(slot) else { return 0 };
        socket.is_unread = false;
        if socket.state == SocketState::Ended {
            return 0;
        }
        let is_early = !socket.early.is_empty();
        let read = if is_early { socket.early.read(buffer) } else { socket.stream.read(buffer) };
        let count = match read.map_err(|error| error.kind()) {
            Err(ErrorKind::WouldBlock) => return 0,
            Err(ErrorKind::Interrupted) => 0,
            Ok(0) | Err(_) => {
                self.begin_closing(slot, SocketState::Ended, now);
                return 0;
            }
            Ok(count) => count,
        };
        if is_early {
            socket.early.shrink_to_fit();
        }
        let is_short = !is_early && (1..buffer.len()).contains(&count);
        if !(is_short && socket.stream.reads_all_at_once()) || socket.is_hung_up {
            enlist(&mut self.unread, &mut socket.is_unread, slot);
        }
        self.take_frames(slot, &mut buffer[..count], now);
        count
    }

    fn take_frames(&mut self, slot: usize, bytes: &mut [u8], now: Time) {
        let Socket { id, reader, queue, state, is_unflushed, is_blocked, place, .. } =
            &mut self.sockets[slot];
        let read = reader.read(bytes, now, |frame| match frame {
            Received::Message(message) => {
                if *state == SocketState::AwaitingHello {
                    *state = SocketState::Open;
                    self.deadlines.set(slot, is_blocked.then(|| now + self.limits.silence_time));
                    self.events.push_back(Event::Connected(*id, place.source().ip()));
                }
                if *state == SocketState::Open {
                    let opened = queue.records.as_mut().map(|records| records.open(message));
                    // Its sender is not at fault, and may try again.
                    let opened = opened
                        .transpose()
                        .map_err(|why| End::Refused(Cause::Stalled.because(why)))?;
                    let message =
                        opened.map_or_else(|| SmallVec::from_slice(message), SmallVec::from_vec);
                    self.events.push_back(Event::Message(*id, message));
                }
                Ok(())
            }
            Received::Ping(payload) => {
                queue.answer_ping(payload);
                enlist(&mut self.unflushed, is_unflushed, slot);
                Ok(())
            }
        });
        let Err(end) = read else { return };
        if let (End::Refused(rejection), SocketState::AwaitingHello | SocketState::Open) =
            (end, *state)
        {
            queue.push(Lane::Live, rejection.last_words().encode());
            self.events.push_back(Event::Refused(rejection));
        }
        self.begin_closing(slot, SocketState::Ended, now);
    }

    /// Queues a message, which waits for [`flush`](Self::flush).
    pub fn send(&mut self, to: ConnectionId, lane: Lane, message: Bytes) {
        let socket = self.sockets.get_mut(to.slot());
        let Some(socket) = socket.filter(|it| it.id == to && it.state == SocketState::Open) else {
            return;
        };
        socket.queue.push(lane, message);
        enlist(&mut self.unflushed, &mut socket.is_unflushed, to.slot());
        if socket.queue.held_bytes() > MAX_UNSENT_BYTES {
            self.events.push_back(Event::Stalled(to));
            self.remove(to.slot());
        }
    }

    /// Carries out an [`Output::Encrypt`](crate::Output::Encrypt).
    pub fn encrypt(&mut self, id: ConnectionId, records: Box<Records>) {
        if let Some(socket) = self.sockets.get_mut(id.slot()).filter(|it| it.id == id) {
            socket.queue.records = Some(records);
        }
    }

    /// Closes a connection once its live lane has been sent. No more of its messages are given.
    pub fn close(&mut self, id: ConnectionId, now: Time) {
        self.events.retain(|event| !matches!(event, Event::Message(from, _) if *from == id));
        if self
            .sockets
            .get(id.slot())
            .is_some_and(|it| it.id == id && it.state == SocketState::Open)
        {
            self.begin_closing(id.slot(), SocketState::Closing, now);
        }
    }

    fn begin_closing(&mut self, slot: usize, state: SocketState, now: Time) {
        let socket = &mut self.sockets[slot];
        let was = std::mem::replace(&mut socket.state, state);
        if (was, state) == (SocketState::Open, SocketState::Ended) {
            self.events.push_back(Event::Disconnected(socket.id));
        }
        if matches!(was, SocketState::AwaitingHello | SocketState::Open) {
            socket.queue.close();
            self.deadlines.set(slot, Some(now + LINGER));
        }
        enlist(&mut self.unflushed, &mut socket.is_unflushed, slot);
    }

    /// Writes what is new for each socket, and then a share of what is left.
    pub fn flush(&mut self, now: Time) {
        while let Some(slot) = self.unflushed.pop_front() {
            let Some(socket) = self.sockets.get_mut(slot) else { continue };
            socket.is_unflushed = false;
            self.write(slot, 1, now);
        }
        let mut written_bytes = 0;
        while written_bytes < WRITTEN_AT_ONCE_BYTES
            && let Some(slot) = self.behind.pop_front()
        {
            let Some(socket) = self.sockets.get_mut(slot) else { continue };
            socket.is_behind = false;
            written_bytes += self.write(slot, WRITE_BYTES, now).max(LEAST_CALL_BYTES);
        }
    }

    /// Returns by how much its queue has shrunk.
    fn write(&mut self, slot: usize, enough_bytes: usize, now: Time) -> usize {
        let socket = &mut self.sockets[slot];
        let held_bytes = socket.queue.held_bytes();
        let written =
            socket.queue.write_to(&mut socket.stream, enough_bytes).map_err(|error| error.kind());
        let is_blocked = written == Err(ErrorKind::WouldBlock);
        let was_blocked = std::mem::replace(&mut socket.is_blocked, is_blocked);
        let moved_bytes = held_bytes.saturating_sub(socket.queue.held_bytes());
        let is_news = is_blocked != was_blocked || is_blocked && moved_bytes > 0;
        if socket.state == SocketState::Open && is_news {
            self.deadlines.set(slot, is_blocked.then(|| now + self.limits.silence_time));
        }
        match written {
            Ok(true) if socket.state == SocketState::Ended => self.remove(slot),
            Ok(true) | Err(ErrorKind::WouldBlock) => {}
            Ok(false) => enlist(&mut self.behind, &mut socket.is_behind, slot),
            // What it said before it went, such as its goodbye, is still to be read.
            Err(_) if socket.state == SocketState::Open => {
                socket.is_hung_up = true;
                enlist(&mut self.unread, &mut socket.is_unread, slot);
            }
            Err(_) => self.remove(slot),
        }
        moved_bytes
    }

    fn remove(&mut self, slot: usize) {
        self.sockets.remove(slot);
        self.deadlines.set(slot, None);
    }

    /// The memory that each open socket's queue holds.
    pub fn backlogs(&self) -> impl Iterator<Item = (ConnectionId, usize)> {
        let open = self.sockets.iter().filter(|(_, socket)| socket.state == SocketState::Open);
        open.map(|(_, socket)| (socket.id, socket.queue.held_bytes()))
    }

    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// When it next has something to do, unless a socket becomes ready.
    pub fn poll_timeout(&self) -> Option<Time> {
        if self.is_busy() { Some(Time::ZERO) } else { self.deadlines.earliest() }
    }

    /// Whether it has left work for later.
    pub fn is_busy(&self) -> bool {
        !(self.unread.is_empty()
            && self.unflushed.is_empty()
            && self.behind.is_empty()
            && self.events.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        self.sockets.is_empty()
    }
}
