//! The one thread that runs every room, and carries out what they ask.

mod readers;
mod stores;
#[cfg(test)]
mod tests;
mod waiting;

use std::collections::BTreeMap;
use std::io;
use std::net::UdpSocket;
use std::pin::Pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use bytes::Bytes;
use tickwire_protocol::{Header, Label, Line, Time};
use tickwire_sim::Event;
use tokio::sync::{mpsc, oneshot};

use super::datagrams::Datagrams;
use super::inputs::{INPUT_QUEUE, Input};
use super::limits::{CROWD, LINGER, LOGGED_REFUSALS, STANDING_ROOM_TIME, TURN_PAUSE};
use super::metrics::{Metrics, count};
use super::news::{News, StoreKind};
use super::websockets::{self, WebSockets};
use super::worker::Stop;
use crate::address::{Address, SessionId};
use crate::allowance::Allowance;
use crate::table::Table;
use crate::{AuthJob, Count, Declined, Hub, Output, Unzip, Vacancy};
use readers::Readers;
use stores::Stores;
use waiting::{Waiting, likely_arrival};

/// After this many batches of datagrams the ticks and the other sockets get their turn.
const BATCHES_AT_ONCE: usize = 4;
/// The shortest between two counts of the free seats.
const VACANCIES_EVERY: Duration = Duration::from_millis(100);

/// The channels to and from the threads that work for the rooms.
pub struct Helpers {
    pub stores: Stores,
    pub unzips: mpsc::Sender<Unzip>,
    pub auth_jobs: mpsc::Sender<AuthJob>,
    pub referee_calls: Option<SyncSender<Header>>,
    /// For the cluster to advertise.
    pub spare_rooms: Arc<AtomicUsize>,
    pub vacancies: Arc<Mutex<Vec<Vacancy>>>,
    pub news: mpsc::UnboundedReceiver<News>,
}

pub struct Driver {
    hub: Hub,
    started: Instant,
    waiting: Waiting,
    datagrams: Datagrams,
    websockets: WebSockets,
    sessions: Table<SessionId, mpsc::Sender<Bytes>>,
    readers: Readers,
    /// Who waits for each change that the operator has asked for.
    changes: BTreeMap<Label, oneshot::Sender<Result<(), Declined>>>,
    helpers: Helpers,
    metrics: Metrics,
    /// When each tick that has been closed in this turn was due.
    ticks_due: Vec<Time>,
    /// The line that is being published.
    text: Vec<u8>,
    logged_refusals: Allowance,
    next_vacancies: Time,
}

impl Driver {
    pub fn new(hub: Hub, datagrams: UdpSocket, helpers: Helpers) -> io::Result<Self> {
        Ok(Self {
            started: Instant::now(),
            waiting: Waiting::new()?,
            datagrams: Datagrams::new(mio::net::UdpSocket::from_std(datagrams))?,
            websockets: WebSockets::new(*hub.limits()),
            readers: Readers::new(hub.limits()),
            hub,
            sessions: Table::default(),
            changes: BTreeMap::new(),
            helpers,
            metrics: Metrics::new(),
            ticks_due: Vec::new(),
            text: Vec::new(),
            logged_refusals: Allowance::default(),
            next_vacancies: Time::ZERO,
        })
    }

    /// Waits for the store to answer for the standing room, so that it is there for the first reader.
    pub fn await_standing_room(&mut self) {
        let waker = self.waiting.waker.clone();
        let context = &mut Context::from_waker(&waker);
        self.carry_out(self.now());
        while self.hub.awaits_store() && self.now() < Time::ZERO + STANDING_ROOM_TIME {
            match self.helpers.news.poll_recv(context) {
                Poll::Ready(Some(news)) => self.handle_news(news, self.now()),
                _ => self.waiting.wait(LINGER, &mut self.websockets),
            }
            self.carry_out(self.now());
        }
    }

    /// Runs until `stop`. Until then, `open` keeps the other tasks' weak senders usable.
    pub fn run(
        mut self,
        (open, mut inputs): (mpsc::Sender<Input>, mpsc::Receiver<Input>),
        mut stop: Stop,
    ) {
        let waker = self.waiting.waker.clone();
        let (context, mut arrival) = (&mut Context::from_waker(&waker), self.now());
        while Pin::new(&mut stop).poll(context).is_pending() {
            let (has_more, now) = self.turn(&mut inputs, context, arrival);
            arrival = self.wait(has_more, now);
        }
        drop(open);
        self.shut_down(inputs, context);
    }

    /// Takes input, closes the due ticks and sends. Returns whether work is left, and the turn's time.
    fn turn(
        &mut self,
        inputs: &mut mpsc::Receiver<Input>,
        context: &mut Context,
        arrival: Time,
    ) -> (bool, Time) {
        let has_more = self.take_waiting(inputs, context, arrival);
        let now = self.now();
        while self.hub.close_some_ticks(now) {
            self.queue_outputs(now);
        }
        self.hub.handle_timeout(now);
        self.hub.fit_memory(|| self.websockets.backlogs(), now);
        self.readers.fit_memory_if_due(now);
        self.carry_out(now);
        (has_more || self.websockets.is_busy(), now)
    }

    fn now(&self) -> Time {
        Time::ZERO + self.started.elapsed()
    }

    /// Waits for the next turn, and returns when the waiting input most likely arrived.
    fn wait(&mut self, has_more: bool, last_turn: Time) -> Time {
        let is_crowded = self.hub.connections() >= CROWD;
        let is_watched = self.waiting.watch_datagrams(&mut self.datagrams.socket, !is_crowded);
        if !has_more && (is_crowded || !is_watched) {
            std::thread::sleep(self.hub.next_turn(last_turn + TURN_PAUSE) - self.now());
            self.waiting.wait(Duration::ZERO, &mut self.websockets);
            return likely_arrival(last_turn, self.now());
        }
        let batches = self.helpers.stores.poll_timeout().into_iter();
        let dues = batches.chain(self.hub.poll_timeout()).chain(self.websockets.poll_timeout());
        let due = dues.chain(has_more.then_some(Time::ZERO)).min();
        let time_limit = due.map_or(Duration::from_mins(1), |due| due - self.now());
        self.waiting.wait(time_limit, &mut self.websockets);
        self.now()
    }

    fn shut_down(mut self, mut inputs: mpsc::Receiver<Input>, context: &mut Context) {
        let now = self.now();
        self.hub.handle_shutdown(now);
        self.carry_out(now);
        self.helpers.stores.finish(&self.hub, now);
        self.sessions.clear();
        self.readers.clear();
        self.changes.clear();
        let until = self.now() + LINGER;
        // The inputs end when the last session's or reader's task has sent what it had.
        while self.now() < until {
            let due = match inputs.poll_recv(context) {
                Poll::Ready(None) if self.websockets.is_empty() => break,
                Poll::Ready(Some(_)) => Some(Time::ZERO),
                _ => self.websockets.poll_timeout(),
            };
            self.waiting.wait(due.unwrap_or(until).min(until) - self.now(), &mut self.websockets);
            self.websockets.receive(self.now());
            self.websockets.flush(self.now());
            while self.websockets.poll_event().is_some() {}
        }
    }

    /// Takes a share of what has come from each source, and returns whether any has more.
    fn take_waiting(
        &mut self,
        inputs: &mut mpsc::Receiver<Input>,
        context: &mut Context,
        now: Time,
    ) -> bool {
        while let Poll::Ready(Some(news)) = self.helpers.news.poll_recv(context) {
            self.handle_news(news, now);
        }
        let has_inputs = (0..INPUT_QUEUE / 4).all(|_| {
            let Poll::Ready(Some(input)) = inputs.poll_recv(context) else { return false };
            self.take(input, now);
            true
        });
        self.take_from_websockets(now);
        let has_datagrams = (0..BATCHES_AT_ONCE).all(|_| {
            let has_more = self.datagrams.receive();
            let datagrams = self.datagrams.received().map(|(from, it)| (Address::Udp(from), it));
            let bytes = datagrams.clone().map(|(_, datagram)| datagram.len() as u64);
            self.metrics.received_bytes.inc_by(bytes.sum());
            self.hub.handle_datagrams(datagrams, now);
            has_more
        });
        has_inputs || has_datagrams
    }

    fn take_from_websockets(&mut self, now: Time) {
        self.websockets.receive(now);
        loop {
            // Outputs go first, so that no more is read from a connection that the hub has closed.
            self.act_on_outputs(now);
            match self.websockets.poll_event() {
                Some(websockets::Event::Connected(id, from)) => {
                    self.hub.handle_connect(id, from, None, now)
                }
                Some(websockets::Event::Message(id, message)) => {
                    self.metrics.received_bytes.inc_by(message.len() as u64);
                    self.hub.handle_message(id, &message, now);
                }
                Some(websockets::Event::Disconnected(id)) => self.hub.handle_disconnect(id, now),
                Some(websockets::Event::Stalled(id)) => self.hub.handle_stall(id, now),
                Some(websockets::Event::Refused(rejection)) => self.act(rejection.count(), now),
                None => break,
            }
        }
    }

    fn take(&mut self, input: Input, now: Time) {
        // Pending lines go out first, so that a new reader gets no line twice.
        self.act_on_outputs(now);
        match input {
            Input::WebSocket(opened) => {
                self.websockets.adopt(*opened, self.waiting.registry(), now);
            }
            Input::Subscribe(reader, reply) => {
                drop(reply.send(self.hub.show(&reader, now).map(|so_far| self.readers.add(so_far))))
            }
            Input::Measure(reply) => {
                drop(reply.send(self.metrics.text(&self.hub, self.helpers.stores.backlogs(), now)))
            }
            Input::Call(call) => call(&mut self.hub, now),
            Input::Change(room, change, reply) => {
                tracing::info!(%room, ?change, "the operator asks for a change");
                match self.hub.handle_change(&room, change, now) {
                    Ok(()) => drop(self.changes.insert(room, reply)),
                    declined => drop(reply.send(declined)),
                }
            }
            Input::SessionOpened(id, queue) => drop(self.sessions.insert(id, queue)),
            Input::Datagram(id, datagram) => {
                self.metrics.received_bytes.inc_by(datagram.len() as u64);
                let from = Address::WebTransport(id);
                self.hub.handle_datagrams([(from, &datagram[..])].into_iter(), now);
            }
            Input::SessionClosed(id) => drop(self.sessions.remove(&id)),
        }
    }

    fn handle_news(&mut self, news: News, now: Time) {
        self.act_on_outputs(now);
        match news {
            News::Store(kind, room, event) => self.helpers.stores.handle_event(
                kind,
                room,
                event,
                &mut self.hub,
                &self.metrics,
                now,
            ),
            News::LeftOpen(rooms) => rooms.iter().for_each(|room| self.hub.reopen(room)),
            News::NatsFailure => count(&self.metrics.write_failures, StoreKind::Nats),
            News::Relays(pages) => self.hub.handle_relays(pages, now),
            News::Neighbour(page, spare_rooms, vacancies) => {
                self.hub.handle_neighbour(page, spare_rooms, vacancies, now);
                self.note_vacancies(now);
            }
            News::Bans(bans) => self.hub.set_bans(bans.into_iter().map(|ban| ban.who), now),
            News::Posted(room, id) => {
                _ = self.helpers.stores.keeping_rooms().map(|it| it.forget_posting(room, id))
            }
            News::PostFailed => _ = self.metrics.post_failures.inc(),
            News::Unposted(count) => _ = self.metrics.unposted_results.set(count as i64),
            News::NatsUp(is_up) => _ = self.metrics.nats_up.set(is_up.into()),
            News::Verdict(verdict) => self.hub.handle_verdict(verdict, now),
            News::Auth(result) => self.hub.handle_auth(result, now),
        }
    }

    /// Only other relays need them, so those relays' heartbeats are what brings them up to date.
    fn note_vacancies(&mut self, now: Time) {
        if now >= self.next_vacancies {
            self.next_vacancies = now + VACANCIES_EVERY;
            let vacancies = self.hub.vacancies(now);
            *self.helpers.vacancies.lock().expect("nothing panics while holding it") = vacancies;
        }
    }

    fn act_on_outputs(&mut self, now: Time) {
        while let Some(output) = self.hub.poll_output() {
            self.act(output, now);
        }
    }

    /// Acts on the hub's outputs, and queues its datagrams.
    fn queue_outputs(&mut self, now: Time) {
        let mut sent_bytes = 0;
        self.act_on_outputs(now);
        loop {
            let start = self.datagrams.outgoing.len();
            let Some(to) = self.hub.write_datagram(now, &mut self.datagrams.outgoing) else {
                break;
            };
            sent_bytes += self.datagrams.outgoing.len() - start;
            match to {
                Address::Udp(to) => self.datagrams.queue(to),
                Address::WebTransport(id) => {
                    let datagram = self.datagrams.outgoing.drain(start..).collect();
                    self.sessions.get(&id).map(|queue| queue.try_send(datagram));
                }
            }
        }
        self.metrics.sent_bytes.inc_by(sent_bytes as u64);
    }

    fn carry_out(&mut self, now: Time) {
        self.queue_outputs(now);
        self.datagrams.flush();
        self.websockets.flush(now);
        let sent = self.now();
        for due in self.ticks_due.drain(..) {
            self.metrics.tick_lateness.observe((sent - due).as_secs_f64());
        }
        self.helpers.stores.tend(&mut self.hub, now);
        self.helpers.spare_rooms.store(self.hub.spare_rooms(), Ordering::Relaxed);
    }

    fn act(&mut self, output: Output, now: Time) {
        match output {
            Output::Send(id, lane, message) => {
                self.metrics.sent_bytes.inc_by(message.len() as u64);
                self.websockets.send(id, lane, message);
            }
            Output::Encrypt(id, records) => self.websockets.encrypt(id, records),
            Output::Close(id) => self.websockets.close(id, now),
            Output::Line(room, line) => self.publish(&room, &line, now),
            Output::DelayedLine(room, line) => {
                self.readers.push(&room, true, || line.to_json().into())
            }
            Output::Result(result) => {
                self.metrics.results(result.vouched).inc();
                self.helpers.stores.post(*result);
            }
            Output::Ask(room, question) => self.helpers.stores.ask(room, *question),
            Output::Keep(kept) => self.helpers.stores.keep(kept),
            Output::Save(excerpt) => self.helpers.stores.save(excerpt, now),
            Output::Changed(room, outcome) => {
                _ = self.changes.remove(&room).map(|to| to.send(outcome))
            }
            // If the referee's queue is full, the room asks again later.
            Output::RefereeWanted(header) => {
                _ = self.helpers.referee_calls.as_ref().map(|calls| calls.try_send(header).ok())
            }
            Output::ReadersDismissed(room) => self.readers.dismiss(&room),
            Output::Guarded(room) => {
                self.readers.dismiss(&room);
                self.helpers.stores.guard(&room);
            }
            Output::RoomClosed(room) => {
                self.readers.dismiss(&room);
                self.helpers.stores.close(&room);
            }
            Output::Unzip(unzip) => {
                if let Err(refused) = self.helpers.unzips.try_send(unzip) {
                    self.hub.handle_verdict(refused.into_inner().skip(), now);
                }
            }
            Output::Authenticate(job) => {
                if let Err(refused) = self.helpers.auth_jobs.try_send(*job) {
                    self.hub.handle_auth(refused.into_inner().skip(), now);
                }
            }
            Output::Count(count) => self.count(count),
        }
    }

    fn count(&mut self, count: Count) {
        match count {
            Count::Tick(due) => self.ticks_due.push(due),
            Count::FailedCheck => _ = self.metrics.failed_checks.inc(),
            Count::Crash { has_stopped } => _ = self.metrics.crashes(has_stopped).inc(),
            Count::Chat => _ = self.metrics.chat_lines.inc(),
            Count::RoomShed => _ = self.metrics.shed_rooms.inc(),
            Count::TurnedAway(cause, reason) => {
                self.metrics.turned_away(cause.name()).inc();
                if self.logged_refusals.spend(LOGGED_REFUSALS, self.now()) {
                    tracing::info!(cause = cause.name(), "a client was turned away: {reason}");
                }
            }
        }
    }

    fn publish(&mut self, room: &Label, line: &Line, now: Time) {
        self.text.clear();
        self.text.shrink_to(4096);
        line.write_json(&mut self.text);
        if let Line::Tick(_, tick) = line {
            let commands = tick.events.iter().filter(|event| matches!(event, Event::Do { .. }));
            self.metrics.commands.inc_by(commands.count() as u64);
        }
        self.readers.push(room, false, || Bytes::copy_from_slice(&self.text));
        self.helpers.stores.write(room, line, &self.text, now);
    }
}
