//! One simulated machine: a client, its clock, its driver and its player.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use tickwire_client::{Client, Notice, Options, Status, Transmit};
use tickwire_lan::{Delivery, Node};
use tickwire_protocol::wire::udp::Dialler;
use tickwire_protocol::wire::{Lane, ToRelay};
use tickwire_protocol::{Desync, Line, Time};
use tickwire_relay::ConnectionId;
use tickwire_sim::{Autopilot, Bot, Game, Plain, PlayerId, Rng, Seat, Simulation, StateHash, Tick};

use crate::path::{Cargo, Carrier, Path};
use crate::probe;

type Player<G> = Box<dyn FnMut(&Simulation<G>, Seat, &mut Rng) -> Vec<<G as Game>::Command>>;

/// A machine in a [`World`](crate::World). Its public fields can be changed at any time.
pub struct Peer<G: Game> {
    /// The real client.
    pub client: Client<G>,
    /// Who it is in the room.
    pub id: PlayerId,
    /// What it dials next.
    pub carrier: Carrier,
    /// Its way to the relay.
    pub path: Path,
    /// The time between its updates.
    pub frame: Duration,
    /// The process does nothing until then.
    pub frozen_until: Time,
    /// How fast its clock runs, in parts per million over true time. Set it before it runs.
    pub skew_ppm: i64,
    /// What each step of the probe game costs it.
    pub step_cost: Duration,
    /// If set, it gets the real time that each of the client's updates takes.
    pub update_times: Option<Vec<Duration>>,
    /// Rewrites what it says, to make a liar of it.
    pub tamper: Option<Box<dyn FnMut(ToRelay) -> Vec<ToRelay>>>,
    /// Whether its hashes are meant to differ, so that the audit leaves them out.
    pub faulty: bool,
    /// All that it has been told.
    pub notices: Vec<Notice>,
    /// The effects that it has shown.
    pub effects: Vec<G::Effect>,
    /// The reports that it has written.
    pub desyncs: Vec<Desync>,
    /// Its latest hash at each check.
    pub hashes: BTreeMap<Tick, StateHash>,
    /// What it has recorded.
    pub recording: Vec<Line>,
    /// The commands accepted from its player, but for those since reported as refused.
    pub(crate) accepted: Vec<Plain>,
    pub(crate) killed: bool,
    /// Whether a damaged store has taken the room further back than a client keeps its commands.
    pub(crate) may_lose_commands: bool,
    /// Whether a seed has done anything to it that could keep it from connecting.
    pub(crate) struck: bool,
    /// In a [`Mesh`](crate::Mesh), what stands in for its path.
    pub(crate) node: Option<Node>,
    player: Option<Player<G>>,
    played_tick: Tick,
    index: u16,
    link: Link,
    /// Rises with each new socket, and each time a NAT gives the socket a new port.
    port: u16,
    clock_origin: Time,
    next_frame: Time,
    rng: Rng,
}

enum Link {
    None,
    Udp(Box<Dialler>),
    Stream(ConnectionId),
}

impl<G: Game> Peer<G> {
    pub(crate) fn new(index: u16, options: Options, rng: &mut Rng, now: Time) -> Self {
        // Each machine's clock is about to pass a point where a narrower count would wrap.
        let wraps_us = [1 << 32, 1000 << 31, 1000 << 32, 1 << 48];
        let wrap_us = wraps_us[usize::from(index) % 4];
        let clock_origin = Time::from_micros(wrap_us - u64::from(rng.below(20_000_000)));
        Self {
            id: PlayerId::of(&options.secret),
            client: Client::new(options, clock_origin + (now - Time::ZERO))
                .expect("the settings are sound"),
            carrier: Carrier::Udp,
            path: Path::new(rng),
            frame: Duration::from_millis(8),
            frozen_until: Time::ZERO,
            skew_ppm: 0,
            step_cost: Duration::ZERO,
            update_times: None,
            tamper: None,
            faulty: false,
            notices: Vec::new(),
            effects: Vec::new(),
            desyncs: Vec::new(),
            hashes: BTreeMap::new(),
            recording: Vec::new(),
            accepted: Vec::new(),
            killed: false,
            may_lose_commands: false,
            struck: false,
            node: None,
            player: None,
            played_tick: 0,
            index,
            link: Link::None,
            port: 0,
            clock_origin,
            next_frame: now,
            rng: Rng::new(rng.next_u64()),
        }
    }

    /// Asks for a seat, and has `B` play in it.
    pub fn play<B: Bot<G>>(&mut self) {
        let mut bot = Autopilot::<B>::default();
        self.player = Some(Box::new(move |state, seat, rng| bot.think(state, seat, rng)));
        self.sit();
    }

    /// Asks for a seat.
    pub fn sit(&mut self) {
        self.client.sit(format!("peer-{}", self.index).parse().expect("that is a name"));
    }

    /// Its bot stops sending commands.
    pub fn rest(&mut self) {
        self.player = None;
    }

    /// Sends a command, and notes it for the audit.
    pub fn send(&mut self, command: &G::Command) -> Result<(), tickwire_client::Refusal> {
        self.client.send(command)?;
        self.accepted.push(Plain::encode(command).expect("the client accepted it"));
        Ok(())
    }

    /// Its datagrams come from another address from now on, and those to the old one are lost.
    pub fn change_address(&mut self) {
        self.port += 1;
    }

    /// The process dies without a goodbye. Its system closes a stream, and says nothing on UDP.
    pub fn kill(&mut self, now: Time) {
        self.hang_up(now);
        self.killed = true;
    }

    /// The confirmed tick, or 0.
    pub fn tick(&self) -> Tick {
        self.client.confirmed().map_or(0, Simulation::tick)
    }

    /// Whether it is still running.
    pub fn is_alive(&self) -> bool {
        !self.killed && !matches!(self.client.status(), Status::Left | Status::Failed(_))
    }

    /// The peer that has an address, or a connection.
    pub(crate) fn index_of(cargo: &Cargo) -> usize {
        match cargo {
            Cargo::Datagram(SocketAddr::V4(address), _) => {
                (address.ip().to_bits() & 0xffff) as usize
            }
            Cargo::Datagram(address, _) => unreachable!("nobody has {address}"),
            Cargo::Message(id, ..) | Cargo::Closed(id) => (id.0 >> 16) as usize,
        }
    }

    fn address(&self) -> SocketAddr {
        (Ipv4Addr::from_bits(0x7f01_0000 | u32::from(self.index)), self.port).into()
    }

    /// What its own clock says at the true time `now`.
    pub(crate) fn local_time(&self, now: Time) -> Time {
        let skew = now.as_micros() as i64 * self.skew_ppm / 1_000_000;
        Time::from_micros(
            (self.clock_origin.as_micros() + now.as_micros()).saturating_add_signed(skew),
        )
    }

    /// Runs a frame if one is due, and returns whether it was.
    pub(crate) fn run(&mut self, now: Time) -> bool {
        if self.killed || now < self.next_frame.max(self.frozen_until) {
            return false;
        }
        let local = self.local_time(now);
        while let Some(cargo) = self.path.receive(false, now) {
            self.receive(cargo, local);
        }
        while let Some(delivery) = self.node.as_mut().and_then(Node::poll_delivery) {
            match delivery {
                Delivery::Message(message) => self.client.handle_message(&message, local),
                Delivery::Lost => self.client.handle_lost("the room has moved", local),
            }
        }
        let (steps_before, step_cost) = (probe::steps_run(), self.step_cost);
        let spent = move || step_cost * (probe::steps_run() - steps_before) as u32;
        let stopwatch = self.update_times.as_mut().map(|times| (times, Instant::now()));
        self.client.update(|| local + spent());
        if let Some((times, started)) = stopwatch {
            times.push(started.elapsed());
        }
        self.next_frame = now + spent() + self.frame;
        self.collect();
        self.think();
        self.transmit(local, now);
        true
    }

    fn receive(&mut self, cargo: Cargo, local: Time) {
        let address = self.address();
        match (cargo, &mut self.link) {
            (Cargo::Datagram(to, bytes), Link::Udp(dialler)) if to == address => {
                dialler.handle_datagram(&bytes, local).expect("the relay keeps to the protocol");
                while let Some(message) = dialler.poll_message() {
                    self.client.handle_message(&message, local);
                }
            }
            (Cargo::Message(id, _, message), Link::Stream(own)) if id == *own => {
                self.client.handle_message(&message, local);
            }
            (Cargo::Closed(id), Link::Stream(own)) if id == *own => {
                self.client.handle_lost("closed", local)
            }
            _ => {}
        }
    }

    fn collect(&mut self) {
        while let Some(notice) = self.client.poll_notice() {
            if let Notice::CommandsRefused(count) = notice {
                self.accepted.truncate(self.accepted.len().saturating_sub(count));
            }
            if let Some(tick) = notice.undoes_after() {
                self.hashes.retain(|at, _| *at <= tick);
            }
            self.notices.push(notice);
        }
        if let Some(node) = &mut self.node {
            self.notices.extend(node.poll_notice());
            self.client.poll_checkpoint().iter().for_each(|checkpoint| node.keep(checkpoint));
        }
        self.desyncs.extend(self.client.poll_desync());
        self.effects.extend(self.client.take_effects());
        self.hashes.extend(std::iter::from_fn(|| self.client.poll_hash()));
        self.recording.extend(std::iter::from_fn(|| self.client.poll_line()));
    }

    fn think(&mut self) {
        if let (Some(player), Some(seat), Some(state)) =
            (&mut self.player, self.client.seat(), self.client.predicted())
            && state.tick() != std::mem::replace(&mut self.played_tick, state.tick())
        {
            for command in player(state, seat, &mut self.rng) {
                // A refusal is a fair answer, and the audit then expects nothing of the command.
                let _ = self.send(&command);
            }
        }
    }

    fn transmit(&mut self, local: Time, now: Time) {
        while let Some(transmit) = self.client.poll_transmit() {
            if let Some(node) = &mut self.node {
                match transmit {
                    Transmit::Dial => node.dial(local),
                    Transmit::Message(lane, bytes) => node.send(lane, bytes, local),
                    _ => node.quit(local),
                }
                continue;
            }
            match transmit {
                Transmit::Dial => self.dial(local, now),
                Transmit::Message(lane, bytes) => match (&mut self.tamper, ToRelay::decode(&bytes))
                {
                    (Some(tamper), Ok(message)) => {
                        tamper(message)
                            .iter()
                            .for_each(|forged| self.carry(lane, forged.encode(), now));
                    }
                    _ => self.carry(lane, bytes, now),
                },
                _ => {
                    self.flush(local, now);
                    self.hang_up(now);
                }
            }
        }
        self.flush(local, now);
    }

    fn dial(&mut self, local: Time, now: Time) {
        self.hang_up(now);
        self.port += 1;
        self.link = match self.carrier {
            Carrier::Udp => {
                Link::Udp(Box::new(Dialler::new(self.rng.next_u64().to_le_bytes(), local)))
            }
            Carrier::WebSocket => {
                Link::Stream(ConnectionId(u64::from(self.index) << 16 | u64::from(self.port)))
            }
        };
    }

    fn carry(&mut self, lane: Lane, message: bytes::Bytes, now: Time) {
        match &mut self.link {
            Link::Udp(dialler) => dialler.send(lane, message),
            Link::Stream(id) => self.path.send(true, Cargo::Message(*id, lane, message), now),
            Link::None => {}
        }
    }

    fn flush(&mut self, local: Time, now: Time) {
        let address = self.address();
        while let Link::Udp(dialler) = &mut self.link
            && let Some(datagram) = dialler.poll_datagram(local)
        {
            self.path.send(true, Cargo::Datagram(address, datagram), now);
        }
    }

    fn hang_up(&mut self, now: Time) {
        if let Link::Stream(id) = std::mem::replace(&mut self.link, Link::None) {
            self.path.send(true, Cargo::Closed(id), now);
        }
    }
}
