//! A relay with one room, its clients, and the clock that they all live by.

use std::collections::{BTreeMap, BTreeSet};
use std::net::Ipv4Addr;
use std::ops::{Index, IndexMut};
use std::time::Duration;

use tickwire_client::Options;
use tickwire_protocol::wire::{Binding, Hello, Identity, Records, Seal};
use tickwire_protocol::{Checkpoint, Header, Label, Line, Password, RelaySecret, Time};
use tickwire_relay::store::Answer;
use tickwire_relay::store::posting::Posting;
use tickwire_relay::{ConnectionId, Count, Declined, Hub, Output, Setup, Standing, Stored};
use tickwire_sim::{Bot, Game, Order, Rng, Tick};

use crate::path::Cargo;
use crate::peer::Peer;
use crate::storage::{Stop, Store};

const STEP: Duration = Duration::from_millis(1);

/// The key of every simulated relay.
pub fn relay_secret() -> RelaySecret {
    RelaySecret::new([7; 32])
}

/// What such a relay keeps of a room's password.
pub fn seal(password: &Password, room: &Label) -> Seal {
    password.key(room, relay_secret().public().into()).seal()
}

fn new_hub(setup: Setup, rng: &mut Rng) -> Hub {
    let setup = Setup { key: Some(relay_secret()), ..setup };
    Hub::with(setup, rng.next_u64(), u128::from(rng.next_u64()).to_le_bytes())
}

/// Indexing gives the peers, in the order in which they were added.
pub struct World<G: Game> {
    /// The room's header.
    pub header: Header,
    /// The relay's log.
    pub log: Vec<Line>,
    /// What the readers of a room with a delay have been given.
    pub delayed_log: Vec<Line>,
    /// The results that a relay with no store has settled.
    pub postings: Vec<Posting>,
    /// The real relay.
    pub hub: Hub,
    /// Where it stores its rooms, if anywhere.
    pub store: Option<Store>,
    /// What has come of each change that the operator asked for.
    pub changes: Vec<Result<(), Declined>>,
    /// If set, it gets the direction (true is to the relay), peer and bytes of all that travels.
    pub wiretap: Option<Vec<(bool, usize, Vec<u8>)>>,
    /// How often the relay has called for its referee.
    pub referee_calls: usize,
    /// How often the game has crashed for the whole room.
    pub crashes: usize,
    pub(crate) peers: Vec<Peer<G>>,
    pub(crate) largest_datagram_bytes: usize,
    pub(crate) largest_queue_bytes: usize,
    now: Time,
    /// Streams that the relay has closed, whose messages a driver would no longer pass on.
    closed: BTreeSet<ConnectionId>,
    /// Each stream that has reached the relay, with its cipher once it has one.
    opened: BTreeMap<ConnectionId, Option<Box<Records>>>,
    rng: Rng,
}

impl<G: Game> World<G> {
    /// A relay whose standing room is at tick 0, or at a saved state.
    pub fn new(header: Header, from: Option<Checkpoint>) -> Self {
        Self::open(header, from, None)
    }

    /// A relay that trusts whichever peer is given `secret`.
    pub fn refereed(header: Header, secret: [u8; 16]) -> Self {
        Self::open(header, None, Some(secret))
    }

    /// A relay with `store`. Its clients create their room, unless the store has a standing one.
    pub fn with_store(header: Header, store: Store) -> Self {
        let mut world = Self { store: Some(store), ..Self::new(header, None) };
        world.start_relay();
        world
    }

    fn open(header: Header, from: Option<Checkpoint>, referee: Option<[u8; 16]>) -> Self {
        let mut rng = Rng::new(header.seed);
        let mut hub = new_hub(Setup::default(), &mut rng);
        if let Some(secret) = referee {
            hub.trust(secret, vec![(header.game.clone(), header.rules)]);
        }
        hub.open_standing_room(header.clone(), from, Time::ZERO);
        let (log, peers, closed, opened) = Default::default();
        Self {
            header,
            log,
            delayed_log: Vec::new(),
            postings: Vec::new(),
            hub,
            store: None,
            changes: Vec::new(),
            wiretap: None,
            referee_calls: 0,
            crashes: 0,
            peers,
            largest_datagram_bytes: 0,
            largest_queue_bytes: 0,
            now: Time::ZERO,
            closed,
            opened,
            rng,
        }
    }

    /// The true time.
    pub fn now(&self) -> Time {
        self.now
    }

    /// The machines.
    pub fn peers(&self) -> &[Peer<G>] {
        &self.peers
    }

    /// The last tick in the log.
    pub fn logged_tick(&self) -> Tick {
        let tick = |line: &Line| if let Line::Tick(tick, _) = line { Some(*tick) } else { None };
        self.log.iter().rev().find_map(tick).unwrap_or(0)
    }

    /// Adds a spectator, with the options that `adjust` leaves, and returns its index.
    pub fn add(&mut self, adjust: impl FnOnce(&mut Options)) -> usize {
        let mut options =
            Options::new(self.header.clone(), u128::from(self.rng.next_u64()).to_le_bytes());
        options.record = true;
        adjust(&mut options);
        let index = self.peers.len();
        self.peers.push(Peer::new(index as u16, options, &mut self.rng, self.now));
        index
    }

    /// Adds a bot that asks for a seat, and returns its index.
    pub fn add_player<B: Bot<G>>(&mut self) -> usize {
        let index = self.add(|_| ());
        self[index].play::<B>();
        index
    }

    /// Opens a connection that is no machine's, and says hello on it as the player with `secret`.
    pub fn say_hello(&mut self, id: ConnectionId, secret: [u8; 16], hello: Hello) {
        self.hub.handle_connect(id, Ipv4Addr::LOCALHOST.into(), Some(Binding::LOCAL), self.now);
        self.hub.handle_message(id, &Identity::new(&secret).sign(hello, &Binding::LOCAL), self.now);
    }

    /// Has the room's owner give an order, if there is one who can.
    pub fn order(&mut self, order: Order) {
        // All the others are refused.
        self.peers
            .iter_mut()
            .filter(|peer| peer.is_alive())
            .for_each(|peer| _ = peer.client.order(order));
    }

    /// Stops the relay in good order, and starts another from its log.
    pub fn restart(&mut self) {
        self.hub.handle_shutdown(self.now);
        self.carry_out();
        self.crash(self.log.len());
    }

    /// Kills the relay when only the first `kept_lines` of its log are on disk, and starts another.
    pub fn crash(&mut self, kept_lines: usize) {
        let room = self.header.room.clone();
        let metadata = self.hub.excerpt(&room).expect("the standing room is open").metadata;
        self.log.truncate(kept_lines);
        let part = self.log.iter().rposition(|line| matches!(line, Line::Header(_))).unwrap_or(0);
        let text = Vec::from_iter(self.log[part..].iter().map(Line::to_json));
        let lines = Vec::from_iter(text.iter().map(|line| Some(line.as_str())));
        let (stored, _) = Stored::read(None, &metadata, &lines).expect("a relay reads its own log");
        self.replace_hub(Setup::default());
        let standing =
            Standing { header: self.header.clone(), from: None, seal: None, seed_matters: true };
        self.hub.stand(standing, self.now);
        self.hub.handle_answer(room, Answer::Found(Some(Box::new(stored)), Vec::new()), self.now);
    }

    /// Stops a relay that has a store, and starts another on the same disk.
    pub fn reboot(&mut self, how: Stop) {
        self.stop_relay(how);
        self.start_relay();
    }

    /// The first half of that. No time may pass before [`start_relay`](Self::start_relay).
    pub fn stop_relay(&mut self, how: Stop) {
        if how == Stop::Orderly {
            self.hub.handle_shutdown(self.now);
            self.carry_out();
        }
        self.store.as_mut().expect("the relay has a store").stop(how, &self.hub, self.now);
    }

    /// The second half.
    pub fn start_relay(&mut self) {
        let store = self.store.as_mut().expect("the relay has a store");
        let (limits, standing) = (store.limits, store.standing.clone());
        store.start();
        self.replace_hub(Setup { limits, ..Setup::default() });
        self.hub.know_games(vec![self.header.game.clone()]);
        standing.into_iter().for_each(|standing| self.hub.stand(standing, self.now));
        self.carry_out();
    }

    fn replace_hub(&mut self, setup: Setup) {
        for id in std::mem::take(&mut self.opened).into_keys() {
            if self.closed.insert(id) {
                self.send(Cargo::Closed(id));
            }
        }
        let setup = Setup { store: Some(tickwire_relay::Store::Own), ..setup };
        self.hub = new_hub(setup, &mut self.rng);
    }

    /// Lets `span` pass.
    pub fn run(&mut self, span: Duration) {
        self.run_until(span, |_| false);
    }

    /// Lets time pass until `done`, and returns how long that took, unless it was over `limit`.
    pub fn run_until(
        &mut self,
        limit: Duration,
        mut done: impl FnMut(&Self) -> bool,
    ) -> Option<Duration> {
        let began = self.now;
        while !done(self) {
            if self.now - began >= limit {
                return None;
            }
            self.step();
        }
        Some(self.now - began)
    }

    fn step(&mut self) {
        self.now += STEP;
        let now = self.now;
        for index in 0..self.peers.len() {
            self.peers[index].run(now);
            self.peers[index].path.advance(now);
            while let Some(cargo) = self.peers[index].path.receive(true, now) {
                self.tap(true, &cargo);
                match cargo {
                    Cargo::Datagram(from, bytes) => self.hub.handle_datagram(from, &bytes, now),
                    Cargo::Message(id, ..) if self.closed.contains(&id) => {}
                    Cargo::Message(id, _, message) => self.receive(id, &message),
                    Cargo::Closed(id) => {
                        self.closed.insert(id);
                        self.hub.handle_disconnect(id, now);
                    }
                }
                self.carry_out();
            }
        }
        if self.hub.poll_timeout().is_some_and(|due| due <= now) {
            self.hub.handle_timeout(now);
            self.hub.fit_memory(std::iter::empty, now);
            self.largest_queue_bytes =
                self.largest_queue_bytes.max(self.hub.most_unacknowledged_bytes());
        }
        self.carry_out();
    }

    fn receive(&mut self, id: ConnectionId, message: &[u8]) {
        let records = self.opened.entry(id).or_insert_with(|| {
            self.hub.handle_connect(id, Ipv4Addr::LOCALHOST.into(), None, self.now);
            None
        });
        let opened = records.as_mut().map(|it| it.open(message).expect("no path alters a stream"));
        self.hub.handle_message(id, opened.as_deref().unwrap_or(message), self.now);
    }

    fn carry_out(&mut self) {
        loop {
            while let Some(output) = self.hub.poll_output() {
                self.act(output);
            }
            let Some(store) = &mut self.store else { break };
            if !store.tend(&mut self.hub, &mut self.log, self.now) {
                break;
            }
        }
        for (to, datagram) in Vec::from_iter(self.hub.poll_datagrams(self.now)) {
            self.send(Cargo::Datagram(to, datagram));
        }
    }

    fn act(&mut self, output: Output) {
        let output = match &mut self.store {
            Some(store) => store.take(output, self.now),
            None => Some(output),
        };
        match output {
            Some(Output::Send(id, lane, message)) => {
                let records = self.opened.get_mut(&id).and_then(Option::as_mut);
                let sealed = records.map(|records| records.seal(lane, &message).into());
                self.send(Cargo::Message(id, lane, sealed.unwrap_or(message)));
            }
            Some(Output::Encrypt(id, records)) => _ = self.opened.insert(id, Some(records)),
            Some(Output::Count(Count::Crash { .. })) => self.crashes += 1,
            Some(Output::Close(id)) => {
                self.closed.insert(id);
                self.send(Cargo::Closed(id));
            }
            Some(Output::Line(_, line)) => self.log.push(line),
            Some(Output::DelayedLine(_, line)) => self.delayed_log.push(line),
            Some(Output::Result(result)) => self.postings.push(Posting::of(&result, 0)),
            Some(Output::RefereeWanted(_)) => self.referee_calls += 1,
            Some(Output::Changed(_, outcome)) => self.changes.push(outcome),
            Some(Output::RoomClosed(_) | Output::ReadersDismissed(_)) if self.store.is_none() => {
                self.log.clear()
            }
            // With no store the log goes on unbroken, and the relay unzips for itself.
            _ => {}
        }
    }

    fn send(&mut self, cargo: Cargo) {
        self.tap(false, &cargo);
        let peer = self.peers.get_mut(Peer::<G>::index_of(&cargo));
        if let Some(peer) = peer.filter(|peer| !peer.killed) {
            peer.path.send(false, cargo, self.now);
        }
    }

    fn tap(&mut self, upward: bool, cargo: &Cargo) {
        let bytes = match cargo {
            Cargo::Datagram(_, bytes) => {
                self.largest_datagram_bytes = self.largest_datagram_bytes.max(bytes.len());
                &bytes[..]
            }
            Cargo::Message(_, _, bytes) => bytes,
            Cargo::Closed(_) => return,
        };
        if let Some(wiretap) = &mut self.wiretap {
            wiretap.push((upward, Peer::<G>::index_of(cargo), bytes.to_vec()));
        }
    }
}

impl<G: Game> Index<usize> for World<G> {
    type Output = Peer<G>;

    fn index(&self, index: usize) -> &Peer<G> {
        &self.peers[index]
    }
}

impl<G: Game> IndexMut<usize> for World<G> {
    fn index_mut(&mut self, index: usize) -> &mut Peer<G> {
        &mut self.peers[index]
    }
}
