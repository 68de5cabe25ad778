//! One simulated machine: a client, its clock and its player.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use tickwire_client::{Client, Notice, Options, Refusal};
use tickwire_lan::Node;
use tickwire_protocol::{Crash, Desync, Line, Time};
use tickwire_sim::{Autopilot, Bot, Game, Plain, PlayerId, Rng, Seat, Simulation, StateHash, Tick};

use crate::carrier::{Socket, Tamper, Transcript, Wire};
use crate::path::{Cargo, Path, Transport};
use crate::probe;

type Player<G> = Box<dyn FnMut(&Simulation<G>, Seat, &mut Rng) -> Vec<<G as Game>::Command>>;

#[derive(Default)]
pub(crate) struct Accepted {
    pub commands: Vec<Plain>,
    refused: u64,
}

/// A machine in a [`World`](crate::World). Its public fields can be changed at any time.
pub struct Peer<G: Game> {
    /// The real client.
    pub client: Client<G>,
    /// Who it is in the room.
    pub id: PlayerId,
    /// What it dials next.
    pub transport: Transport,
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
    /// If set, it gets the real time that the client takes in each frame, with its link.
    pub update_times: Option<Vec<Duration>>,
    /// Rewrites what it says, to make a liar of it.
    pub tamper: Option<Tamper>,
    /// If set, it gets what it says and hears over UDP, in the clear.
    pub transcript: Option<Transcript>,
    /// The probe game crashes in this tick, on this machine alone.
    pub crashes_at: Option<Tick>,
    /// Whether its hashes are meant to differ, so that the audit leaves them out.
    pub faulty: bool,
    /// All that it has been told.
    pub notices: Vec<Notice>,
    /// The effects that it has shown.
    pub effects: Vec<G::Effect>,
    /// The reports that it has written.
    pub desyncs: Vec<Desync>,
    /// The same of crashes.
    pub crashes: Vec<Crash>,
    /// Its latest hash at each check.
    pub hashes: BTreeMap<Tick, StateHash>,
    /// What it has recorded.
    pub recording: Vec<Line>,
    /// The commands accepted from each local player, but for those since refused.
    pub(crate) accepted: BTreeMap<u8, Accepted>,
    pub(crate) killed: bool,
    /// Whether a damaged store has taken the room further back than a client keeps its commands.
    pub(crate) may_lose_commands: bool,
    /// Whether a seed has done anything to it that could keep it from connecting.
    pub(crate) struck: bool,
    /// In a [`Mesh`](crate::Mesh), what stands in for its path.
    pub(crate) node: Option<Node>,
    /// By their local number.
    players: BTreeMap<u8, Player<G>>,
    played_tick: Tick,
    socket: Socket,
    clock_origin: Time,
    next_frame: Time,
    rng: Rng,
}

impl<G: Game> Peer<G> {
    pub(crate) fn new(index: u16, options: Options, rng: &mut Rng, now: Time) -> Self {
        // Each machine's clock is about to pass a point where a narrower count would wrap.
        let wraps_us = [1 << 32, 1000 << 31, 1000 << 32, 1 << 48];
        let wrap_us = wraps_us[usize::from(index) % 4];
        let clock_origin = Time::from_micros(wrap_us - u64::from(rng.below(20_000_000)));
        Self {
            id: options.player_id(),
            client: Client::new(options, clock_origin + (now - Time::ZERO))
                .expect("the settings are sound"),
            transport: Transport::Udp,
            path: Path::new(rng),
            frame: Duration::from_millis(8),
            frozen_until: Time::ZERO,
            skew_ppm: 0,
            step_cost: Duration::ZERO,
            update_times: None,
            tamper: None,
            transcript: None,
            crashes_at: None,
            faulty: false,
            notices: Vec::new(),
            effects: Vec::new(),
            desyncs: Vec::new(),
            crashes: Vec::new(),
            hashes: BTreeMap::new(),
            recording: Vec::new(),
            accepted: BTreeMap::new(),
            killed: false,
            may_lose_commands: false,
            struck: false,
            node: None,
            players: BTreeMap::new(),
            played_tick: 0,
            socket: Socket::new(index),
            clock_origin,
            next_frame: now,
            rng: Rng::new(rng.next_u64()),
        }
    }

    /// Asks for a seat, and has `B` play in it.
    pub fn play<B: Bot<G>>(&mut self) {
        self.play_as::<B>(0);
    }

    /// The same for another local player.
    pub fn play_as<B: Bot<G>>(&mut self, local: u8) {
        let mut bot = Autopilot::<B>::default();
        self.players.insert(local, Box::new(move |state, seat, rng| bot.think(state, seat, rng)));
        self.sit_as(local);
    }

    /// Asks for a seat, and again for those of its other bots.
    pub fn sit(&mut self) {
        Vec::from_iter(self.players.keys().copied().chain([0]))
            .into_iter()
            .for_each(|it| self.sit_as(it));
    }

    fn sit_as(&mut self, local: u8) {
        self.client
            .local(local)
            .sit(format!("peer-{}", self.socket.host).parse().expect("that is a name"));
    }

    /// Its bots stop sending commands.
    pub fn rest(&mut self) {
        self.players.clear();
    }

    /// Sends a command, and notes it for the audit.
    pub fn send(&mut self, command: &G::Command) -> Result<(), Refusal> {
        self.send_as(0, command)
    }

    /// The same for another local player.
    pub fn send_as(&mut self, local: u8, command: &G::Command) -> Result<(), Refusal> {
        self.client.local(local).send(command)?;
        let plain = Plain::encode(command).expect("the client accepted it");
        self.accepted.entry(local).or_default().commands.push(plain);
        Ok(())
    }

    /// Its datagrams come from another address from now on, and those to the old one are lost.
    pub fn change_address(&mut self) {
        self.socket.port += 1;
    }

    /// The process dies without a goodbye. Its system closes a stream, and says nothing on UDP.
    pub fn kill(&mut self, now: Time) {
        self.socket.close(&mut self.path, now);
        self.killed = true;
    }

    /// The confirmed tick, or 0.
    pub fn tick(&self) -> Tick {
        self.client.confirmed().map_or(0, Simulation::tick)
    }

    /// Whether it is still running.
    pub fn is_alive(&self) -> bool {
        !self.killed && !self.client.status().has_ended()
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

    /// What its own clock says at the true time `now`.
    pub fn local_time(&self, now: Time) -> Time {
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
        let stopwatch = self.update_times.is_some().then(Instant::now);
        let (client, mut wire) = self.wire(now);
        client.receive_from(&mut wire, local);
        let (steps_before, step_cost) = (probe::steps_run(), self.step_cost);
        let spent = move || step_cost * (probe::steps_run() - steps_before) as u32;
        probe::crash_at(self.crashes_at);
        self.client.update(|| local + spent());
        probe::crash_at(None);
        let updating = stopwatch.as_ref().map(Instant::elapsed);
        let spent = spent();
        self.next_frame = now + spent + self.frame;
        self.collect();
        self.think();
        let flushing = updating.map(|updating| (updating, Instant::now()));
        let (client, mut wire) = self.wire(now + spent);
        client.flush_to(&mut wire, local + spent);
        let time = flushing.map(|(updating, started)| updating + started.elapsed());
        self.update_times.iter_mut().for_each(|times| times.extend(time));
        true
    }

    fn wire(&mut self, now: Time) -> (&mut Client<G>, Wire<'_>) {
        let Self { client, socket, path, node, tamper, transcript, rng, transport, .. } = self;
        (
            client,
            Wire {
                socket,
                path,
                node: node.as_mut(),
                tamper,
                transcript,
                rng,
                transport: *transport,
                now,
            },
        )
    }

    fn collect(&mut self) {
        for (local, Accepted { commands, refused }) in &mut self.accepted {
            let total = self.client.local(*local).stats().commands_refused;
            let count = total - std::mem::replace(refused, total);
            commands.truncate(commands.len().saturating_sub(count as usize));
        }
        while let Some(notice) = self.client.poll_notice() {
            if let Some(tick) = notice.undoes_after() {
                self.hashes.retain(|at, _| *at <= tick);
            }
            self.notices.push(notice);
        }
        self.desyncs.extend(self.client.poll_desync());
        self.crashes.extend(self.client.poll_crash());
        self.effects.extend(self.client.take_effects());
        self.hashes.extend(std::iter::from_fn(|| self.client.poll_hash()));
        self.recording.extend(std::iter::from_fn(|| self.client.poll_line()));
    }

    fn think(&mut self) {
        let (seats, mut commands) = (self.client.seats(), Vec::new());
        let Some(state) = self.client.predicted() else { return };
        if state.tick() != std::mem::replace(&mut self.played_tick, state.tick()) {
            for (&local, player) in &mut self.players {
                let own = seats[usize::from(local)].map(|seat| player(state, seat, &mut self.rng));
                commands.extend(own.into_iter().flatten().map(|command| (local, command)));
            }
        }
        // A refusal is a fair answer, and the audit then expects nothing of the command.
        commands.iter().for_each(|(local, command)| _ = self.send_as(*local, command));
    }
}
