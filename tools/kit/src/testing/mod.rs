//! A room and its clients on a simulated network, under a virtual clock.
//!
//! The relay, the clients and their encrypted links are the real ones. Nothing sleeps or opens a
//! socket, so a minute of play takes a fraction of a second, and a seed always gives the same match.
//!
//! ```
//! use std::time::Duration;
//! use tickwire::testing::{Impairment, Room};
//! # use tickwire::{Event, Game, Invalid, Step};
//! # #[derive(Clone, serde::Serialize, serde::Deserialize)]
//! # struct Tally(u32);
//! # impl Game for Tally {
//! #     const NAME: &str = "tally";
//! #     type Settings = ();
//! #     type Command = u32;
//! #     type Assets = ();
//! #     type Effect = ();
//! #     fn new(_: &(), _: u64) -> Result<(Self, ()), Invalid> { Ok((Tally(0), ())) }
//! #     fn step(&mut self, step: &mut Step<Self>) {
//! #         for event in step.events() {
//! #             if let Event::Do { command, .. } = event { self.0 += command }
//! #         }
//! #     }
//! # }
//!
//! let mut room = Room::<Tally>::new(&(), 1)?;
//! let ada = room.add_player(Impairment::new(200, 30, 10.0));
//! let bo = room.add_player(Impairment::default());
//! room.run(Duration::from_secs(5));
//! room[ada].send(&7)?;
//! room.run(Duration::from_secs(2));
//! assert_eq!(room[bo].confirmed().unwrap().game().0, 7);
//! room.verify()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod link;

use std::net::{Ipv4Addr, SocketAddr};
use std::ops::{Index, IndexMut};
use std::time::Duration;

#[doc(no_inline)]
pub use tickwire_client::Impairment;
use tickwire_client::{Client, Options, Status, Time};
use tickwire_protocol::{Header, Line};
use tickwire_relay::{Hub, Output, Setup};
use tickwire_replay::Games;
use tickwire_sim::{Autopilot, Bot, Game, Invalid, Plain, Rng, Seat, Simulation, Tick};

use self::link::Link;

/// Each client is updated this often, as for a display of 60 Hz.
const FRAME: Duration = Duration::from_micros(16_667);
/// The address of the first client. Each has its own, so no limit for one address binds.
const FIRST_HOST: u32 = Ipv4Addr::new(127, 1, 0, 1).to_bits();

type Player<G> = Box<dyn FnMut(&Simulation<G>, Seat, &mut Rng) -> Vec<<G as Game>::Command>>;

/// A relay with one room. Indexing gives its clients, in the order in which they were added.
pub struct Room<G: Game> {
    header: Header,
    hub: Hub,
    machines: Vec<Machine<G>>,
    log: Vec<Line>,
    now: Time,
    rng: Rng,
}

struct Machine<G: Game> {
    client: Client<G>,
    link: Link,
    next_frame: Time,
    bot: Option<Player<G>>,
    thought_at: Tick,
}

impl<G: Game> Room<G> {
    /// An empty room at tick 0. The seed is the game's, and also decides every loss and delay.
    pub fn new(settings: &G::Settings, seed: u64) -> Result<Self, Invalid> {
        // A game with no settings has `()`, which is no map.
        let settings = Some(Plain::encode(settings)?).filter(|it| it.decode::<()>().is_err());
        Header::for_game::<G>(&settings.unwrap_or_default(), seed).map(Self::with_header)
    }

    /// The same with a header of `G` that has been changed, as by [`Header::set_map`].
    pub fn with_header(header: Header) -> Self {
        let mut rng = Rng::new(!header.seed);
        let mut hub = Hub::with(Setup::default(), rng.next_u64(), secret(&mut rng));
        hub.open_standing_room(header.clone(), None, Time::ZERO);
        Self { header, hub, machines: Vec::new(), log: Vec::new(), now: Time::ZERO, rng }
    }

    /// Adds a client that only watches, with the options that `adjust` leaves. Returns its index.
    ///
    /// # Panics
    ///
    /// If the client refuses those options.
    pub fn add(&mut self, link: Impairment, adjust: impl FnOnce(&mut Options)) -> usize {
        let mut options = Options::new(self.header.clone(), secret(&mut self.rng));
        adjust(&mut options);
        self.machines.push(Machine {
            client: Client::new(options, self.now).expect("the client refuses its options"),
            link: Link::new(link, &mut self.rng),
            next_frame: self.now + FRAME * self.rng.below(1000) / 1000,
            bot: None,
            thought_at: 0,
        });
        self.machines.len() - 1
    }

    /// Adds one that asks for a seat.
    pub fn add_player(&mut self, link: Impairment) -> usize {
        let index = self.add(link, |_| ());
        self[index].sit(format!("player-{index}").parse().expect("that is a name"));
        index
    }

    /// Adds one that `bot` plays, on the predicted state.
    pub fn add_bot(&mut self, bot: impl Bot<G>, link: Impairment) -> usize {
        let (index, mut bot) = (self.add_player(link), Autopilot::new(bot));
        self.machines[index].bot =
            Some(Box::new(move |state, seat, rng| bot.think(state, seat, rng)));
        index
    }

    /// Changes a client's link. A loss of 100% cuts it.
    pub fn impair(&mut self, index: usize, link: Impairment) {
        self.machines[index].link.impairment = link;
    }

    /// How much time has passed.
    pub fn elapsed(&self) -> Duration {
        self.now - Time::ZERO
    }

    /// Lets `span` pass.
    pub fn run(&mut self, span: Duration) {
        self.run_until(span, |_| false);
    }

    /// Lets time pass until `done`, or for `limit`, and returns whether it is done. `done` is asked
    /// after each frame of each client. What it has that client send leaves in the same frame.
    pub fn run_until(&mut self, limit: Duration, mut done: impl FnMut(&mut Self) -> bool) -> bool {
        let end = self.now + limit;
        loop {
            let machines = self.machines.iter();
            let times = machines.flat_map(|it| [Some(it.next_frame), it.link.up.next_due()]);
            let next = times.chain([self.hub.poll_timeout()]).flatten().min();
            self.now = next.map_or(end, |next| next.clamp(self.now, end));
            self.run_relay();
            for index in 0..self.machines.len() {
                if self.machines[index].next_frame <= self.now {
                    self.machines[index].run_frame(self.now, &mut self.rng);
                    let is_done = done(self);
                    let Machine { client, link, .. } = &mut self.machines[index];
                    client.flush_to(link, self.now);
                    if is_done {
                        return true;
                    }
                }
            }
            if self.now == end {
                return false;
            }
        }
    }

    /// The relay's log so far, which `replay` shows.
    pub fn log(&self) -> String {
        self.log.iter().map(|line| line.to_json() + "\n").collect()
    }

    /// Fails if a client has given up or has left the others' state, or if the log does not replay.
    pub fn verify(&self) -> Result<(), Invalid> {
        for (index, Machine { client, .. }) in self.machines.iter().enumerate() {
            if let Status::Failed(failure) = client.status() {
                return Err(Invalid::new(format_args!("client {index} has given up: {failure}")));
            }
            // A majority outvotes and repairs it, so the log alone would not tell.
            if client.stats().repairs > 0 {
                return Err(Invalid::new(format_args!(
                    "client {index} has left the others' state"
                )));
            }
        }
        if let Some(Line::Dispute(tick, _)) =
            self.log.iter().find(|it| matches!(it, Line::Dispute(..)))
        {
            return Err(Invalid::new(format_args!("the clients' states differ at tick {tick}")));
        }
        let report = tickwire_replay::verify(Games::new().add::<G>(), self.log().as_bytes());
        report
            .map_err(Invalid::new)?
            .mismatch
            .map_or(Ok(()), |mismatch| Err(Invalid::new(mismatch)))
    }

    fn run_relay(&mut self) {
        for (machine, host) in self.machines.iter_mut().zip(FIRST_HOST..) {
            while let Some((port, datagram)) = machine.link.up.pop(self.now) {
                self.hub.handle_datagram(
                    (Ipv4Addr::from_bits(host), port).into(),
                    &datagram,
                    self.now,
                );
            }
        }
        if self.hub.poll_timeout().is_some_and(|due| due <= self.now) {
            self.hub.handle_timeout(self.now);
        }
        while let Some(output) = self.hub.poll_output() {
            if let Output::Line(_, line) = output {
                self.log.push(line);
            }
        }
        for (to, datagram) in self.hub.poll_datagrams(self.now) {
            let SocketAddr::V4(to) = to else { unreachable!("no client has {to}") };
            let link = &mut self.machines[(to.ip().to_bits() - FIRST_HOST) as usize].link;
            link.down.push_datagram((to.port(), datagram), &link.impairment, self.now);
        }
    }
}

impl<G: Game> Machine<G> {
    fn run_frame(&mut self, now: Time, rng: &mut Rng) {
        self.next_frame += FRAME;
        self.client.receive_from(&mut self.link, now);
        self.client.update(|| now);
        if let (Some(bot), Some(seat), Some(state)) =
            (&mut self.bot, self.client.seat(), self.client.predicted())
            && state.tick() != std::mem::replace(&mut self.thought_at, state.tick())
        {
            // A refusal is a fair answer, as when the seat has just been lost.
            bot(state, seat, rng).iter().for_each(|command| _ = self.client.send(command));
        }
    }
}

fn secret(rng: &mut Rng) -> [u8; 16] {
    u128::from(rng.next_u64()).to_le_bytes()
}

impl<G: Game> Index<usize> for Room<G> {
    type Output = Client<G>;

    fn index(&self, index: usize) -> &Client<G> {
        &self.machines[index].client
    }
}

impl<G: Game> IndexMut<usize> for Room<G> {
    fn index_mut(&mut self, index: usize) -> &mut Client<G> {
        &mut self.machines[index].client
    }
}
