//! The one task that runs every room, and carries out what they ask.

use std::collections::{BTreeMap, HashMap};
use std::net::SocketAddr;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use bytes::Bytes;
use tickwire_protocol::wire::Lane;
use tickwire_protocol::wire::udp::MAX_DATAGRAM_BYTES;
use tickwire_protocol::{Header, Label, Line, Time};
use tokio::net::UdpSocket;
use tokio::sync::oneshot::error::TryRecvError;
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;

use super::inspect::Subscription;
use super::logs::Logs;
use super::outlet::{self, LINGER, Outlet};
use super::worker::Stop;
use crate::server::limits::MAX_LISTED_ROOMS;
use crate::summary::Summary;
use crate::{ConnectionId, Hub, Output};

/// Sockets wait their turn once this many inputs are queued, so a flood slows only its sender.
pub const INPUT_QUEUE: usize = 1024;

/// After this many datagrams the ticks and the other sockets get their turn.
const DATAGRAMS_AT_ONCE: usize = 64;

/// What the sockets' tasks tell the driver.
#[cfg_attr(not(feature = "webtransport"), expect(dead_code))]
pub enum Input {
    /// A new connection, and its hello.
    Connected(ConnectionId, Outlet, Bytes),
    Message(ConnectionId, Bytes),
    Disconnected(ConnectionId),
    /// Asks for a room's stream; by default the busiest. With no such room there is no reply.
    Subscribe(Option<Label>, oneshot::Sender<Subscription>),
    Summarise(oneshot::Sender<Vec<Summary>>),
    /// A WebTransport session, under an address that stands for it, and the way to its client.
    SessionOpened(SocketAddr, mpsc::Sender<Bytes>),
    Datagram(SocketAddr, Bytes),
    SessionClosed(SocketAddr),
}

pub struct Driver {
    hub: Hub,
    datagrams: UdpSocket,
    started: Instant,
    outlets: HashMap<ConnectionId, Outlet>,
    sessions: HashMap<SocketAddr, mpsc::Sender<Bytes>>,
    readers: BTreeMap<Label, Vec<Outlet>>,
    logs: Option<Logs>,
    referee_calls: Option<SyncSender<Header>>,
}

impl Driver {
    pub fn new(
        hub: Hub,
        datagrams: UdpSocket,
        logs: Option<Logs>,
        referee_calls: Option<SyncSender<Header>>,
    ) -> Self {
        Self {
            hub,
            datagrams,
            started: Instant::now(),
            outlets: HashMap::new(),
            sessions: HashMap::new(),
            readers: BTreeMap::new(),
            logs,
            referee_calls,
        }
    }

    /// `listening` holds the inputs open until the relay stops.
    pub async fn run(
        mut self,
        mut inputs: mpsc::Receiver<Input>,
        listening: impl Future<Output = ()> + Send + 'static,
        mut stop: Stop,
    ) {
        let listening = tokio::spawn(listening);
        // Asked at every turn: with too much to do, the choice below could pass it over for long.
        while stop.try_recv() == Err(TryRecvError::Empty) {
            self.hub.handle_timeout(self.now());
            self.carry_out();
            let due = self.hub.poll_timeout().unwrap_or(self.now() + Duration::from_secs(60));
            tokio::select! {
                Some(input) = inputs.recv() => self.take(input),
                _ = self.datagrams.readable() => self.receive_datagrams().await,
                () = tokio::time::sleep_until(self.started + (due - Time::ZERO)) => {}
                _ = &mut stop => break,
            }
        }

        listening.abort();
        self.hub.handle_shutdown(self.now());
        self.carry_out();
        drop(self);
        // The inputs end when the last socket's task has sent what it had.
        let _ =
            tokio::time::timeout(LINGER, async { while inputs.recv().await.is_some() {} }).await;
    }

    fn now(&self) -> Time {
        Time::ZERO + self.started.elapsed()
    }

    async fn receive_datagrams(&mut self) {
        // One byte more than fits, so that a longer datagram is not mistaken for its own start.
        let mut buffer = [0; MAX_DATAGRAM_BYTES + 1];
        for _ in 0..DATAGRAMS_AT_ONCE {
            match self.datagrams.try_recv_from(&mut buffer) {
                // Port 0 stands for WebTransport's sessions.
                Ok((_, from)) if from.port() == 0 => {}
                Ok((length, from)) => self.hub.handle_datagram(from, &buffer[..length], self.now()),
                Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => return,
                // Some systems report here that an earlier datagram was not delivered.
                Err(_) => {}
            }
        }
        tokio::task::yield_now().await;
    }

    fn take(&mut self, input: Input) {
        let now = self.now();
        match input {
            Input::Connected(id, outlet, hello) => {
                self.outlets.insert(id, outlet);
                self.hub.handle_message(id, &hello, now);
            }
            Input::Message(id, message) if self.outlets.contains_key(&id) => {
                self.hub.handle_message(id, &message, now);
            }
            Input::Message(..) => {}
            Input::Disconnected(id) => self.disconnect(id),
            Input::Subscribe(room, reply) => {
                let Some(room) = room.or_else(|| self.hub.busiest_room().cloned()) else { return };
                let Some(so_far) = self.hub.lines_so_far(&room) else { return };
                let (outlet, drain) = outlet::channel();
                let readers = self.readers.entry(room).or_default();
                readers.retain(Outlet::is_read);
                readers
                    .extend(reply.send(Subscription { so_far, drain }).is_ok().then_some(outlet));
            }
            Input::Summarise(reply) => drop(reply.send(self.hub.summaries(MAX_LISTED_ROOMS))),
            Input::SessionOpened(address, session) => drop(self.sessions.insert(address, session)),
            Input::Datagram(from, datagram) => self.hub.handle_datagram(from, &datagram, now),
            Input::SessionClosed(address) => drop(self.sessions.remove(&address)),
        }
    }

    fn disconnect(&mut self, id: ConnectionId) {
        self.outlets.remove(&id);
        self.hub.handle_disconnect(id, self.now());
    }

    fn carry_out(&mut self) {
        while let Some(output) = self.hub.poll_output() {
            match output {
                Output::Send(id, lane, message) => {
                    if self.outlets.get(&id).is_some_and(|outlet| !outlet.push(lane, message)) {
                        self.disconnect(id);
                    }
                }
                Output::Close(id) => drop(self.outlets.remove(&id)),
                Output::Line(room, line) => self.publish(&room, &line),
                // A call that is not taken comes again.
                Output::RefereeWanted(header) => {
                    _ = self.referee_calls.as_ref().map(|calls| calls.try_send(header))
                }
                Output::RoomClosed(room) => {
                    self.readers.remove(&room);
                    self.logs.iter_mut().for_each(|logs| logs.close(room.clone()));
                }
            }
        }
        for (to, datagram) in self.hub.poll_datagrams(self.now()) {
            // One that cannot be sent is lost like any other, and the link repeats it.
            if to.port() != 0 {
                let _ = socket2::SockRef::from(&self.datagrams).send_to(&datagram, &to.into());
            } else if let Some(session) = self.sessions.get(&to) {
                let _ = session.try_send(datagram.into());
            }
        }
        if let Some(logs) = &mut self.logs {
            logs.mend(|room| self.hub.lines_so_far(room));
        }
    }

    fn publish(&mut self, room: &Label, line: &Line) {
        let text = Bytes::from(line.to_json());
        if let Some(readers) = self.readers.get_mut(room) {
            readers.retain(|reader| reader.push(Lane::Live, text.clone()));
        }
        if let Some(logs) = &mut self.logs {
            logs.write(room, text);
        }
    }
}

pub fn next_connection_id() -> ConnectionId {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    ConnectionId(NEXT.fetch_add(1, Ordering::Relaxed))
}
