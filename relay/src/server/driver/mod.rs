//! The one task that runs every room, and carries out what they ask.

mod inputs;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::atomic::Ordering;
use std::time::Duration;

use bytes::Bytes;
use tickwire_protocol::wire::Lane;
use tickwire_protocol::{Label, Line, Time};
use tickwire_sim::Event;
use tokio::net::UdpSocket;
use tokio::sync::mpsc;
use tokio::sync::oneshot::error::TryRecvError;
use tokio::time::Instant;

use super::datagrams::Datagrams;
use super::inspect::Subscription;
use super::limits::{CROWD, CROWDED_TURN, LOGGED_REFUSALS, MAX_LISTED_ROOMS};
use super::metrics::Metrics;
use super::outlet::{self, Held, LINGER, Outlet};
use super::scribe::Scribe;
use super::worker::Stop;
use crate::allowance::Allowance;
use crate::hub::survey::{Reader, Withheld};
use crate::table::Table;
use crate::{ConnectionId, Count, Hub, Output};
pub use inputs::{Helpers, Input, News, next_connection_id};

/// Sockets wait their turn once this many inputs are queued, so a flood slows only its sender.
pub const INPUT_QUEUE: usize = 1024;

/// After this many batches of datagrams the ticks and the other sockets get their turn.
const BATCHES_AT_ONCE: usize = 4;

pub struct Driver {
    hub: Hub,
    datagrams: Datagrams,
    started: Instant,
    outlets: Table<ConnectionId, Outlet>,
    /// Those that have been given something in this turn.
    unflushed: Vec<ConnectionId>,
    sessions: Table<SocketAddr, mpsc::Sender<Bytes>>,
    readers: BTreeMap<Label, Vec<Outlet>>,
    helpers: Helpers,
    metrics: Metrics,
    logged_refusals: Allowance,
}

impl Driver {
    pub fn new(hub: Hub, datagrams: UdpSocket, helpers: Helpers) -> Self {
        Self {
            hub,
            datagrams: Datagrams::new(datagrams),
            started: Instant::now(),
            outlets: Table::default(),
            unflushed: Vec::new(),
            sessions: Table::default(),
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
            let began = Instant::now();
            let has_more = self.take_waiting(&mut inputs);
            self.hub.handle_timeout(self.now());
            self.carry_out();
            if has_more {
                tokio::task::yield_now().await;
            } else if self.hub.connections() >= CROWD {
                // Waking for each packet and each tick would cost more than handling them. This
                // blocks, since the runtime would wake for packets even with nobody waiting.
                std::thread::sleep(CROWDED_TURN.saturating_sub(began.elapsed()));
                tokio::task::yield_now().await;
            } else {
                let batches = self.helpers.scribes.iter().filter_map(Scribe::poll_timeout);
                let due = batches.chain(self.hub.poll_timeout()).min();
                let due = due.unwrap_or(self.now() + Duration::from_secs(60));
                tokio::select! {
                    Some(input) = inputs.recv() => self.take(input, self.now()),
                    Some(news) = self.helpers.news.recv() => self.hear(news, self.now()),
                    () = self.datagrams.readable() => {}
                    () = tokio::time::sleep_until(self.started + (due - Time::ZERO)) => {}
                    _ = &mut stop => break,
                }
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

    /// Takes a share of what has come from each source, and returns whether any has more.
    fn take_waiting(&mut self, inputs: &mut mpsc::Receiver<Input>) -> bool {
        let now = self.now();
        while let Ok(news) = self.helpers.news.try_recv() {
            self.hear(news, now);
        }
        let has_inputs = (0..INPUT_QUEUE / 4)
            .all(|_| inputs.try_recv().map(|input| self.take(input, now)).is_ok());
        let mut received_bytes = 0;
        let has_datagrams = (0..BATCHES_AT_ONCE).all(|_| {
            self.datagrams.receive(|from, datagram| {
                received_bytes += datagram.len() as u64;
                // Port 0 stands for WebTransport's sessions.
                if from.port() != 0 {
                    self.hub.handle_datagram(from, datagram, now);
                }
            })
        });
        self.metrics.received_bytes.inc_by(received_bytes);
        has_inputs || has_datagrams
    }

    fn take_message(&mut self, id: ConnectionId, message: &[u8], now: Time) {
        self.metrics.received_bytes.inc_by(message.len() as u64);
        if self.outlets.contains_key(&id) {
            self.hub.handle_message(id, message, now);
        }
    }

    fn take(&mut self, input: Input, now: Time) {
        // A connection that is to close takes no more, and a new reader gets no line twice.
        self.act_on_outputs(now);
        match input {
            Input::Connected(id, from, outlet, hello) => {
                self.outlets.insert(id, outlet);
                self.hub.handle_connect(id, from);
                self.take_message(id, &hello, now);
            }
            Input::Message(id, message) => self.take_message(id, &message, now),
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
            Input::Datagram(from, datagram) => {
                self.metrics.received_bytes.inc_by(datagram.len() as u64);
                self.hub.handle_datagram(from, &datagram, now);
            }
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

    fn hear(&mut self, news: News, now: Time) {
        self.act_on_outputs(now);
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

    fn act_on_outputs(&mut self, now: Time) {
        while let Some(output) = self.hub.poll_output() {
            self.act(output, now);
        }
    }

    fn carry_out(&mut self) {
        let (now, mut sent_bytes) = (self.now(), 0);
        self.act_on_outputs(now);
        loop {
            let start = self.datagrams.outgoing.len();
            let Some(to) = self.hub.write_datagram(now, &mut self.datagrams.outgoing) else {
                break;
            };
            sent_bytes += self.datagrams.outgoing.len() - start;
            if to.port() != 0 {
                self.datagrams.queue(to);
            } else {
                let datagram = self.datagrams.outgoing.drain(start..).collect();
                self.sessions.get(&to).map(|session| session.try_send(datagram));
            }
        }
        self.datagrams.flush();
        self.metrics.sent_bytes.inc_by(sent_bytes as u64);
        let unflushed = self.unflushed.drain(..).filter_map(|id| self.outlets.get(&id));
        unflushed.for_each(Outlet::flush);
        for scribe in &mut self.helpers.scribes {
            scribe.tend(|room| self.hub.part_so_far(room), now);
        }
        self.helpers.spare_rooms.store(self.hub.spare_rooms(), Ordering::Relaxed);
    }

    fn act(&mut self, output: Output, now: Time) {
        match output {
            Output::Send(id, lane, message) => {
                let Some(outlet) = self.outlets.get(&id) else { return };
                self.metrics.sent_bytes.inc_by(message.len() as u64);
                // One that has closed is on its way through the inputs.
                match outlet.hold(lane, message) {
                    Held::First => self.unflushed.push(id),
                    Held::TooMuch if outlet.is_read() => {
                        self.outlets.remove(&id);
                        self.hub.handle_stall(id, now);
                    }
                    Held::Another | Held::TooMuch => {}
                }
            }
            Output::Close(id) => drop(self.outlets.remove(&id)),
            Output::Line(room, line) => self.publish(&room, &line, now),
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
                    self.hub.handle_verdict(refused.into_inner().skip(), now);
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

    fn publish(&mut self, room: &Label, line: &Line, now: Time) {
        let text = Bytes::from(line.to_json());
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
