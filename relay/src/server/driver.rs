//! The one task that runs every room, and carries out what they ask.

use std::collections::{BTreeMap, HashMap};
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use bytes::Bytes;
use tickwire_protocol::wire::Lane;
use tickwire_protocol::wire::udp::MAX_DATAGRAM_BYTES;
use tickwire_protocol::{Header, Label, Line, Time};
use tickwire_sim::Event;
use tokio::net::UdpSocket;
use tokio::sync::oneshot::error::TryRecvError;
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;

use super::inspect::Subscription;
use super::limits::{LOGGED_REFUSALS, MAX_LISTED_ROOMS};
use super::metrics::Metrics;
use super::outlet::{self, LINGER, Outlet};
use super::scribe::{Scribe, Sink};
use super::worker::Stop;
use crate::allowance::Allowance;
use crate::hub::survey::{Reader, Summary, Withheld};
use crate::{ConnectionId, Count, Found, Hub, Output, Unzip, Verdict};

/// Sockets wait their turn once this many inputs are queued, so a flood slows only its sender.
pub const INPUT_QUEUE: usize = 1024;

/// After this many datagrams the ticks and the other sockets get their turn.
const DATAGRAMS_AT_ONCE: usize = 64;

/// What the sockets' tasks tell the driver.
#[cfg_attr(not(feature = "webtransport"), expect(dead_code))]
pub enum Input {
    /// A new connection, and its hello.
    Connected(ConnectionId, IpAddr, Outlet, Bytes),
    Message(ConnectionId, Bytes),
    Disconnected(ConnectionId),
    Subscribe(Reader, oneshot::Sender<Result<Subscription, Withheld>>),
    Measure(oneshot::Sender<String>),
    Summarise(oneshot::Sender<Vec<Summary>>),
    /// A WebTransport session, under an address that stands for it, and the way to its client.
    SessionOpened(SocketAddr, mpsc::Sender<Bytes>),
    Datagram(SocketAddr, Bytes),
    SessionClosed(SocketAddr),
}

/// What the threads that work for the rooms tell the driver. Each answers a job, so few can wait.
#[cfg_attr(not(feature = "cluster"), expect(dead_code))]
pub enum News {
    Found(Label, Found),
    /// A store has lost some of a room's lines.
    Gap(Sink, Label),
    /// Another relay has the room, and this is its page if that is known.
    Taken(Label, Option<String>),
    /// The pages of the cluster's other relays.
    Relays(Vec<String>),
    NatsUp(bool),
    Verdict(Verdict),
}

/// The ways to those threads.
pub struct Helpers {
    /// The last is the one whose store is asked for rooms.
    pub scribes: Vec<Scribe>,
    pub unzips: mpsc::Sender<Unzip>,
    pub referee_calls: Option<SyncSender<Header>>,
    /// For the cluster to advertise.
    pub spare_rooms: Arc<AtomicUsize>,
    pub news: mpsc::UnboundedReceiver<News>,
}

pub struct Driver {
    hub: Hub,
    datagrams: UdpSocket,
    started: Instant,
    outlets: HashMap<ConnectionId, Outlet>,
    sessions: HashMap<SocketAddr, mpsc::Sender<Bytes>>,
    readers: BTreeMap<Label, Vec<Outlet>>,
    helpers: Helpers,
    metrics: Metrics,
    logged_refusals: Allowance,
}

impl Driver {
    pub fn new(hub: Hub, datagrams: UdpSocket, helpers: Helpers) -> Self {
        Self {
            hub,
            datagrams,
            started: Instant::now(),
            outlets: HashMap::new(),
            sessions: HashMap::new(),
            readers: BTreeMap::new(),
            helpers,
            metrics: Metrics::new(),
            logged_refusals: Allowance::default(),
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
            let batches = self.helpers.scribes.iter().filter_map(Scribe::poll_timeout);
            let due = batches.chain(self.hub.poll_timeout()).min();
            let due = due.unwrap_or(self.now() + Duration::from_secs(60));
            tokio::select! {
                Some(input) = inputs.recv() => self.take(input),
                Some(news) = self.helpers.news.recv() => self.hear(news),
                _ = self.datagrams.readable() => self.receive_datagrams().await,
                () = tokio::time::sleep_until(self.started + (due - Time::ZERO)) => {}
                _ = &mut stop => break,
            }
        }

        listening.abort();
        self.hub.handle_shutdown(self.now());
        self.carry_out();
        for scribe in std::mem::take(&mut self.helpers.scribes) {
            scribe.finish(|room| self.hub.part_so_far(room), self.now());
        }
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
                Ok((length, from)) => self.take_datagram(from, &buffer[..length]),
                Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => return,
                // Some systems report here that an earlier datagram was not delivered.
                Err(_) => {}
            }
        }
        tokio::task::yield_now().await;
    }

    fn take_datagram(&mut self, from: SocketAddr, datagram: &[u8]) {
        self.metrics.received_bytes.inc_by(datagram.len() as u64);
        self.hub.handle_datagram(from, datagram, self.now());
    }

    fn take_message(&mut self, id: ConnectionId, message: &[u8]) {
        self.metrics.received_bytes.inc_by(message.len() as u64);
        if self.outlets.contains_key(&id) {
            self.hub.handle_message(id, message, self.now());
        }
    }

    fn take(&mut self, input: Input) {
        let now = self.now();
        match input {
            Input::Connected(id, from, outlet, hello) => {
                self.outlets.insert(id, outlet);
                self.hub.handle_connect(id, from);
                self.take_message(id, &hello);
            }
            Input::Message(id, message) => self.take_message(id, &message),
            Input::Disconnected(id) => {
                self.outlets.remove(&id);
                self.hub.handle_disconnect(id, now);
            }
            Input::Subscribe(reader, reply) => drop(reply.send(self.subscribe(&reader))),
            Input::Measure(reply) => {
                drop(reply.send(self.metrics.text(&self.hub, &self.helpers.scribes)))
            }
            Input::Summarise(reply) => drop(reply.send(self.hub.summaries(MAX_LISTED_ROOMS, now))),
            Input::SessionOpened(address, session) => drop(self.sessions.insert(address, session)),
            Input::Datagram(from, datagram) => self.take_datagram(from, &datagram),
            Input::SessionClosed(address) => drop(self.sessions.remove(&address)),
        }
    }

    fn subscribe(&mut self, reader: &Reader) -> Result<Subscription, Withheld> {
        let (room, so_far) = self.hub.show(reader, self.now())?;
        let (outlet, drain) = outlet::channel(self.hub.limits().silence_time);
        let readers = self.readers.entry(room).or_default();
        readers.retain(Outlet::is_read);
        readers.push(outlet);
        Ok(Subscription { so_far, drain })
    }

    fn hear(&mut self, news: News) {
        let now = self.now();
        match news {
            News::Found(room, found) => self.hub.handle_found(room, found, now),
            News::Gap(sink, room) => {
                self.metrics.recording_gaps.get_or_create(&[("store", sink.name())]).inc();
                let scribes = self.helpers.scribes.iter_mut();
                scribes
                    .filter(|scribe| scribe.sink == sink)
                    .for_each(|scribe| scribe.handle_gap(room.clone(), now));
            }
            News::Taken(room, by) => self.hub.handle_taken(room, by, now),
            News::Relays(pages) => self.hub.handle_relays(pages, now),
            News::NatsUp(is_up) => _ = self.metrics.nats_up.set(is_up.into()),
            News::Verdict(verdict) => self.hub.handle_verdict(verdict, now),
        }
    }

    fn carry_out(&mut self) {
        while let Some(output) = self.hub.poll_output() {
            self.act(output);
        }
        let now = self.now();
        for (to, datagram) in self.hub.poll_datagrams(now) {
            self.metrics.sent_bytes.inc_by(datagram.len() as u64);
            // One that cannot be sent is lost like any other, and the link repeats it.
            if to.port() != 0 {
                let _ = socket2::SockRef::from(&self.datagrams).send_to(&datagram, &to.into());
            } else if let Some(session) = self.sessions.get(&to) {
                let _ = session.try_send(datagram.into());
            }
        }
        for scribe in &mut self.helpers.scribes {
            scribe.tend(|room| self.hub.part_so_far(room), now);
        }
        self.helpers.spare_rooms.store(self.hub.spare_rooms(), Ordering::Relaxed);
    }

    fn act(&mut self, output: Output) {
        match output {
            Output::Send(id, lane, message) => {
                let Some(outlet) = self.outlets.get(&id) else { return };
                self.metrics.sent_bytes.inc_by(message.len() as u64);
                // One that has closed is on its way through the inputs.
                if !outlet.push(lane, message) && outlet.is_read() {
                    self.outlets.remove(&id);
                    self.hub.handle_stall(id, self.now());
                }
            }
            Output::Close(id) => drop(self.outlets.remove(&id)),
            Output::Line(room, line) => self.publish(&room, &line),
            Output::Find { room, has_space } => {
                self.helpers
                    .scribes
                    .last()
                    .into_iter()
                    .for_each(|store| store.find(room.clone(), has_space));
            }
            // A call that is not taken comes again.
            Output::RefereeWanted(header) => {
                _ = self.helpers.referee_calls.as_ref().map(|calls| calls.try_send(header))
            }
            // Its next line begins a part.
            Output::RoomReopened(_) => {}
            Output::RoomReplaced(room) => drop(self.readers.remove(&room)),
            Output::RoomClosed(room) => {
                self.readers.remove(&room);
                self.helpers.scribes.iter_mut().for_each(|scribe| scribe.close(room.clone()));
            }
            Output::Unzip(unzip) => {
                if let Err(refused) = self.helpers.unzips.try_send(unzip) {
                    self.hub.handle_verdict(refused.into_inner().skip(), self.now());
                }
            }
            Output::Count(count) => self.count(count),
        }
    }

    fn count(&mut self, count: Count) {
        match count {
            Count::Tick(late) => self.metrics.tick_lateness.observe(late.as_secs_f64()),
            Count::FailedCheck => _ = self.metrics.failed_checks.inc(),
            Count::TurnedAway(cause, reason) => {
                self.metrics.turned_away(cause.name()).inc();
                if self.logged_refusals.spend(LOGGED_REFUSALS, self.now()) {
                    tracing::info!(cause = cause.name(), "a client was turned away: {reason}");
                }
            }
        }
    }

    fn publish(&mut self, room: &Label, line: &Line) {
        let (text, now) = (Bytes::from(line.to_json()), self.now());
        if let Line::Tick(_, tick) = line {
            let commands = tick.events.iter().filter(|event| matches!(event, Event::Do { .. }));
            self.metrics.commands.inc_by(commands.count() as u64);
        }
        if let Some(readers) = self.readers.get_mut(room) {
            readers.retain(|reader| reader.push(Lane::Live, text.clone()));
        }
        self.helpers.scribes.iter_mut().for_each(|scribe| scribe.write(room, line, &text, now));
    }
}

pub fn next_connection_id() -> ConnectionId {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    ConnectionId(NEXT.fetch_add(1, Ordering::Relaxed))
}
