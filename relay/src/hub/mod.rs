//! All the rooms of a relay, and which connection is in which.

mod arrivals;
mod auth;
mod changes;
mod claims;
mod founders;
mod memory;
mod moderation;
mod neighbours;
mod opening;
pub mod rate_limiter;
mod rooms;
mod seeking;
mod standing;
#[cfg(feature = "server")]
pub mod survey;
mod tickets;
mod timetable;

use std::collections::{BTreeMap, VecDeque};
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use bytes::Bytes;
use smallvec::SmallVec;
use tickwire_protocol::wire::{Binding, Entropy, Identity, Lane, ToClient, Visitor};
use tickwire_protocol::{Label, RelayKey, RelaySecret, Time};
use tickwire_sim::{PlayerId, Rng};

use crate::address::Address;
use crate::places::{Places, Source};
use crate::room::{Item, Outbox};
use crate::table::Table;
use crate::udp::{Event, Listener};
use crate::{Cause, ConnectionId, Excerpt, Limits, Output, Rejection, Room, Verdict};
use arrivals::Arrival;
use auth::Newcomer;
pub use auth::{AuthJob, AuthResult};
pub use changes::{Change, Declined};
use founders::Founders;
use moderation::Bans;
use neighbours::Neighbours;
use opening::Lookup;
use rate_limiter::RateLimiter;
use rooms::{RoomId, Rooms};
pub use seeking::Vacancy;
pub use standing::Standing;
pub use tickets::TicketCheck;

/// How many rooms close their ticks before the driver takes their datagrams.
const ROOMS_AT_ONCE: usize = 4;

/// A relay without its sockets and clock: `handle_*` takes input and the time, and `poll_*`
/// gives output. The same code runs on real sockets and under a virtual clock.
pub struct Hub {
    setup: Setup,
    rooms: Rooms,
    standing: Option<Standing>,
    /// Whether the operator has changed the standing room since, which then outranks its options.
    is_standing_overruled: bool,
    /// The games whose names the relay knows, and so their default rooms.
    games: Vec<Label>,
    connections: Table<ConnectionId, Connection>,
    /// The rooms that the store has yet to answer for.
    lookups: BTreeMap<Label, Lookup>,
    /// When each client stops waiting for the store.
    wait_deadlines: VecDeque<(Time, ConnectionId)>,
    /// When each newcomer has to have taken its next step.
    newcomer_deadlines: VecDeque<(Time, ConnectionId)>,
    neighbours: Neighbours,
    is_draining: bool,
    tickets: Option<Arc<dyn TicketCheck>>,
    bans: Bans,
    outputs: VecDeque<Output>,
    /// Scratch buffer shared by all rooms, so that a tick allocates nothing.
    room_outputs: Outbox,
    founders: Founders,
    rate_limiter: RateLimiter,
    /// Who the referee is, and the names and rules of the games that it knows.
    referee: Option<(PlayerId, Vec<(Label, u32)>)>,
    places: Places,
    udp: Listener,
    next_memory_check: Time,
    key: RelaySecret,
    entropy: Entropy,
    rng: Rng,
}

/// What a hub's driver does for it.
#[derive(Clone, Copy, Default)]
pub struct Setup {
    /// What the hub allows its clients.
    pub limits: Limits,
    /// The store that answers [`Output::Ask`]. Without one, a room that is not in memory is new.
    pub store: Option<Store>,
    /// Whether it carries out [`Output::Unzip`] and [`Output::Authenticate`].
    pub has_workers: bool,
    /// The relay's key. Without one the hub makes its own.
    pub key: Option<RelaySecret>,
}

/// Where rooms are kept while they are not in memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Store {
    /// Only this relay uses it.
    Own,
    /// Every relay of a cluster does.
    Shared,
}

enum Connection {
    New(Box<Newcomer>),
    /// The store is being asked for its room.
    Waiting(Box<Arrival>),
    /// It is uploading a saved game.
    Founding,
    In(RoomId, PlayerId, Source),
}

impl Hub {
    /// A relay with no rooms and no store. `seed` and `secret` must be random.
    pub fn new(seed: u64, secret: [u8; 16]) -> Self {
        Self::with(Setup::default(), seed, secret)
    }

    /// A relay with no rooms yet. `seed` and `secret` must be random.
    pub fn with(setup: Setup, seed: u64, secret: [u8; 16]) -> Self {
        let (rooms, connections, lookups, wait_deadlines) = Default::default();
        let mut entropy = Entropy::new(&secret);
        let places = Places::within(&setup.limits);
        Self {
            setup,
            rooms,
            standing: None,
            is_standing_overruled: false,
            games: Vec::new(),
            connections,
            lookups,
            wait_deadlines,
            newcomer_deadlines: VecDeque::new(),
            neighbours: Neighbours::default(),
            is_draining: false,
            tickets: None,
            bans: Bans::default(),
            outputs: VecDeque::new(),
            room_outputs: Outbox::default(),
            founders: Founders::default(),
            rate_limiter: RateLimiter::new(&setup.limits),
            referee: None,
            udp: Listener::within(entropy.bytes(), setup.limits, places.clone()),
            places,
            next_memory_check: Time::ZERO,
            key: setup.key.unwrap_or_else(|| RelaySecret::new(entropy.bytes())),
            entropy,
            rng: Rng::new(seed),
        }
    }

    /// The key that it proves to its clients.
    pub fn key(&self) -> RelayKey {
        self.key.public()
    }

    /// In rooms of these games that open from now on, the holder of `secret` outvotes everybody.
    /// So it does in any other room that it comes to.
    pub fn trust(&mut self, secret: [u8; 16], games: Vec<(Label, u32)>) {
        self.referee = Some((Identity::new(&secret).id(), games));
    }

    fn is_referee(&self, visitor: &Visitor) -> bool {
        self.referee.as_ref().is_some_and(|(id, _)| *id == visitor.id)
            && visitor.hello.ticket.is_none()
    }

    /// Each of these games can have its default room even if another game's has a password.
    pub fn know_games(&mut self, games: Vec<Label>) {
        self.games = games;
    }

    /// Takes a new connection that carries whole messages. With a `binding` it has had its handshake.
    pub fn handle_connect(
        &mut self,
        connection: ConnectionId,
        from: IpAddr,
        binding: Option<Binding>,
        now: Time,
    ) {
        self.await_newcomer(connection, Source::of(from), binding, now);
    }

    /// Takes a message, which its driver has decrypted if [`Output::Encrypt`] has asked for that.
    pub fn handle_message(&mut self, connection: ConnectionId, bytes: &[u8], now: Time) {
        let taken = match self.connections.get(&connection) {
            Some(&Connection::In(room, id, _)) => {
                return self.drive(room, now, |room| {
                    // A command that arrives after its tick was due must not slip into that tick.
                    room.handle_timeout(now);
                    room.handle_message(id, bytes, now);
                });
            }
            Some(Connection::New(it)) => self.hear_newcomer(connection, **it, bytes, now),
            Some(Connection::Founding) => self.take_saved_part(connection, bytes, now),
            Some(Connection::Waiting(_)) => {
                Err(Cause::Invalid.because("it spoke before its welcome"))
            }
            None => Ok(()),
        };
        self.reject(connection, taken, now);
    }

    /// Takes a datagram. The hub runs UDP's connections itself, so they never show in its output.
    pub fn handle_datagram(&mut self, from: SocketAddr, datagram: &[u8], now: Time) {
        self.handle_datagrams([(Address::Udp(from.into()), datagram)].into_iter(), now);
    }

    /// Takes a batch of datagrams, from UDP or WebTransport.
    pub(crate) fn handle_datagrams<'a>(
        &mut self,
        datagrams: impl Iterator<Item = (Address, &'a [u8])>,
        now: Time,
    ) {
        datagrams.for_each(|(from, datagram)| self.udp.receive(from, datagram, now));
        self.take_udp_events(now);
    }

    fn take_udp_events(&mut self, now: Time) {
        while let Some(event) = self.udp.poll_event() {
            match event {
                Event::Request(id, request) => {
                    let Some(address) = self.udp.any_address(id) else { continue };
                    let newcomer = self.await_newcomer(id, Source::of(address.ip()), None, now);
                    let answered = self.answer_request(id, newcomer, &request, now);
                    self.reject(id, answered, now);
                }
                Event::Message(id, message) if self.udp.is_open(id) => {
                    self.handle_message(id, &message, now)
                }
                Event::Message(..) => {}
                Event::Lost(id) => self.handle_stall(id, now),
            }
        }
    }

    /// A connection has been dropped because it does not take what it is sent.
    pub fn handle_stall(&mut self, connection: ConnectionId, now: Time) {
        self.outputs.push_back(Cause::Stalled.because("it has stopped reading").count());
        self.handle_disconnect(connection, now);
    }

    /// A connection's link is lost.
    pub fn handle_disconnect(&mut self, connection: ConnectionId, now: Time) {
        if let Some(Connection::In(room, id, _)) = self.forget(connection) {
            self.drive(room, now, |room| room.handle_disconnect(id, now));
        }
    }

    /// Takes the result of an [`Output::Unzip`].
    pub fn handle_verdict(&mut self, verdict: Verdict, now: Time) {
        let connection = verdict.0.from;
        match self.connections.get(&connection) {
            Some(&Connection::In(room, id, _)) => {
                self.drive(room, now, |room| room.handle_verdict(id, verdict, now));
            }
            Some(Connection::Founding) => {
                let placed = self.take_saved_game(verdict, now);
                self.reject(connection, placed, now);
            }
            _ => {}
        }
    }

    /// Closes the ticks that are due.
    pub fn handle_timeout(&mut self, now: Time) {
        while self.close_some_ticks(now) {}
        while let Some((_, label)) = self.rooms.next_to_leave().filter(|(due, _)| *due <= now) {
            self.close(label.clone(), now);
        }
        self.end_waits(now);
        self.drop_slow_newcomers(now);
        self.take_udp_events(now);
    }

    /// Closes the due ticks of a few rooms, and returns whether there were any. A driver that then
    /// takes their datagrams finds their links still in the cache.
    pub(crate) fn close_some_ticks(&mut self, now: Time) -> bool {
        let due =
            SmallVec::<[_; ROOMS_AT_ONCE]>::from_iter(self.rooms.due(now).take(ROOMS_AT_ONCE));
        for &room in &due {
            self.drive(room, now, |room| room.handle_timeout(now));
        }
        !due.is_empty()
    }

    /// Tells every client that the relay is stopping.
    pub fn handle_shutdown(&mut self, now: Time) {
        let last_words = ToClient::Closing("the relay is shutting down".into());
        for room in Vec::from_iter(self.rooms.ids()) {
            self.drive(room, now, |room| room.dismiss_all(&last_words, now));
        }
        for connection in Vec::from_iter(self.connections.keys().copied()) {
            self.route_all(Output::farewell(connection, &last_words), now);
        }
    }

    /// When [`handle_timeout`](Self::handle_timeout) and the polls after it are next due.
    pub fn poll_timeout(&self) -> Option<Time> {
        let rooms = [self.rooms.next_due(), self.rooms.next_to_leave().map(|(due, _)| due)];
        let [wait, hello] = [&self.wait_deadlines, &self.newcomer_deadlines]
            .map(|deadlines| deadlines.front().map(|(until, _)| *until));
        let others = [wait, hello, self.udp.poll_timeout(), self.founders.next_deadline()];
        rooms.into_iter().chain(others).flatten().min()
    }

    /// When a driver that works in turns wakes: at the next tick or at `latest`, whichever is
    /// sooner, rounded up to a step of the timetable.
    #[cfg(feature = "server")]
    pub fn next_turn(&self, latest: Time) -> Time {
        timetable::next_step(self.rooms.next_due().map_or(latest, |due| due.min(latest)))
    }

    /// The next thing for the driver to do.
    pub fn poll_output(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    /// The datagrams that are due at `now`. They are taken for one instant, since under a moving
    /// clock a crowd's repeats can come due faster than they are sent, and no tick would close.
    pub fn poll_datagrams(&mut self, now: Time) -> impl Iterator<Item = (SocketAddr, Vec<u8>)> {
        std::iter::from_fn(move || self.udp.poll_datagram(now))
    }

    /// Appends the next datagram that is due to `out`, and returns where it goes.
    #[cfg(feature = "server")]
    pub(crate) fn write_datagram(&mut self, now: Time, out: &mut Vec<u8>) -> Option<Address> {
        self.udp.write_datagram(now, out)
    }

    /// How many clients it has, over every carrier.
    pub fn connections(&self) -> usize {
        self.connections.len()
    }

    /// The most that any one UDP connection has waiting.
    pub fn most_unacknowledged_bytes(&self) -> usize {
        self.udp.most_unacknowledged_bytes()
    }

    /// The limits of its [`Setup`].
    pub fn limits(&self) -> &Limits {
        &self.setup.limits
    }

    /// The count of connections, which the driver's own sockets share.
    pub fn places(&self) -> Places {
        self.places.clone()
    }

    /// A room's stream from its latest snapshot up to now, and the metadata to store with it.
    pub fn excerpt(&self, room: &Label) -> Option<Excerpt> {
        self.rooms.get(room).map(|entry| entry.room.excerpt())
    }

    fn is_standing(&self, label: &Label) -> bool {
        self.standing.as_ref().is_some_and(|standing| standing.header.room == *label)
    }

    /// Runs `input` on a room, then collects its output and its next wake-up.
    fn drive<T>(&mut self, id: RoomId, now: Time, input: impl FnOnce(&mut Room) -> T) -> T {
        let (entry, mut outputs) = (&mut self.rooms[id], std::mem::take(&mut self.room_outputs));
        entry.room.swap_outputs(&mut outputs);
        let result = input(&mut entry.room);
        entry.room.swap_outputs(&mut outputs);
        self.rooms.schedule(id, || now + self.setup.limits.idle_time);
        while let Some(item) = outputs.pop_front() {
            match item {
                Item::Output(output) => self.route(output, now),
                Item::Broadcast(to, message) => self.broadcast(&to, &message),
            }
        }
        self.room_outputs = outputs;
        result
    }

    fn reject(&mut self, connection: ConnectionId, outcome: Result<(), Rejection>, now: Time) {
        if let Err(rejection) = outcome {
            self.route_all(rejection.outputs(connection), now);
        }
    }

    fn forget(&mut self, connection: ConnectionId) -> Option<Connection> {
        let forgotten = self.connections.remove(&connection)?;
        match &forgotten {
            Connection::Founding => self.founders.remove(connection),
            Connection::Waiting(arrival) => {
                let lookup = self.lookups.get_mut(&arrival.visitor.hello.header.room);
                lookup.into_iter().for_each(|it| it.waiting.retain(|id| *id != connection));
            }
            Connection::New(_) | Connection::In(..) => {}
        }
        Some(forgotten)
    }

    fn route_all(&mut self, outputs: impl IntoIterator<Item = Output>, now: Time) {
        outputs.into_iter().for_each(|output| self.route(output, now));
    }

    fn broadcast(&mut self, audience: &[ConnectionId], message: &Bytes) {
        for &to in audience {
            if to.is_udp() {
                self.udp.send(to, Lane::Live, message);
            } else {
                self.outputs.push_back(Output::Send(to, Lane::Live, message.clone()));
            }
        }
    }

    fn route(&mut self, output: Output, now: Time) {
        if let Output::Close(connection) = output {
            self.forget(connection);
        }
        match output {
            Output::Send(to, lane, message) if to.is_udp() => self.udp.send(to, lane, &message),
            Output::Close(id) if id.is_udp() => self.udp.close(id, now),
            output => self.outputs.push_back(output),
        }
    }
}
