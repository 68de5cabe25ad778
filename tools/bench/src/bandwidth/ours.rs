//! Real clients on a real relay, over UDP on loopback.

use std::io;
use std::net::UdpSocket;
use std::time::{Duration, Instant};

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use tickwire_client::{Carrier, Channel, Client, Options, Status};
use tickwire_protocol::wire::udp::{Dialler, MAX_DATAGRAM_BYTES};
use tickwire_protocol::wire::{Entropy, Lane};
use tickwire_protocol::{DelayLine, Header, Impairment, Time};
use tickwire_relay::{Config, Relay};
use tickwire_sim::{Autopilot, Bot, Event, Game, Invalid, Plain, Rng, Step, Think, Tick};

use super::{COUNTED_TIME, RATE, ROUND_TRIP, Traffic, WARM_UP_TIME, next_input};

const FRAME: Duration = Duration::from_micros(16_667);

/// A game that is only its players' inputs.
#[derive(Clone, Serialize, Deserialize)]
pub struct Levers([u8; 32]);

impl Game for Levers {
    const NAME: &str = "levers";
    const RATE: u16 = RATE;
    const SEATS: u8 = 32;
    type Settings = ();
    type Command = u8;
    type Assets = ();
    type Effect = ();

    fn new((): &(), _: u64) -> Result<(Self, ()), Invalid> {
        Ok((Self([0; _]), ()))
    }

    fn step(&mut self, step: &mut Step<Self>) {
        for event in step.events() {
            if let Event::Do { seat, command } = event {
                self.0[seat.index()] = *command;
            }
        }
    }
}

#[derive(Default)]
pub struct Twiddler {
    thought_at: Option<Tick>,
}

impl Bot<Levers> for Twiddler {
    fn think(&mut self, game: &Levers, think: &mut Think<Levers>) {
        let (now, player) = (think.tick(), think.seat().index());
        for tick in self.thought_at.replace(now).unwrap_or(now) + 1..=now {
            if let Some(input) = next_input(game.0[player], tick, player, think.rng()) {
                think.send(input);
            }
        }
    }
}

/// One link over UDP, whose datagrams the player delays and counts.
struct Link(Dialler);

impl Carrier for Link {
    fn dial(&mut self, _: Option<&str>, _: Time) -> io::Result<()> {
        assert!(self.0.binding().is_none(), "a player has lost its link");
        Ok(())
    }

    fn send(&mut self, lane: Lane, message: Bytes, _: Time) {
        self.0.send(lane, &message);
    }

    fn receive(&mut self, _: Time) -> io::Result<Option<Bytes>> {
        Ok(self.0.poll_message())
    }

    fn hang_up(&mut self, _: Time) {}

    fn channel(&self) -> Channel {
        self.0.binding().map_or(Channel::Opening, Channel::Encrypted)
    }
}

struct Player<G: Game, B> {
    client: Client<G>,
    bot: Autopilot<B>,
    thought_at: Tick,
    next_frame: Time,
    socket: UdpSocket,
    link: Link,
    down: DelayLine<Vec<u8>>,
    up: DelayLine<Vec<u8>>,
}

impl<G: Game, B: Bot<G>> Player<G, B> {
    fn new(relay: &Relay, header: Header, rng: &mut Rng) -> Self {
        let options = Options::new(header, u128::from(rng.next_u64()).to_le_bytes());
        let mut client = Client::new(options, Time::ZERO).unwrap();
        client.sit(format!("bot-{}", rng.below(100)).parse().unwrap());
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.connect(relay.listen_address()).unwrap();
        socket.set_nonblocking(true).unwrap();
        Self {
            client,
            bot: Autopilot::default(),
            thought_at: 0,
            next_frame: Time::ZERO + FRAME * rng.below(1000) / 50,
            socket,
            link: Link(Dialler::new(
                &mut Entropy::new(&rng.next_u64().to_le_bytes()),
                None,
                Time::ZERO,
            )),
            down: DelayLine::new(0),
            up: DelayLine::new(0),
        }
    }

    fn carry(&mut self, traffic: &mut Traffic, now: Time) {
        let mut buffer = [0; MAX_DATAGRAM_BYTES];
        while let Ok(length) = self.socket.recv(&mut buffer) {
            traffic.down.count(length, now - Time::ZERO);
            self.down.push_datagram(buffer[..length].to_vec(), &lag(), now);
        }
        while let Some(datagram) = self.up.pop(now) {
            traffic.up.count(self.socket.send(&datagram).unwrap(), now - Time::ZERO);
        }
    }

    fn frame(&mut self, rng: &mut Rng, now: Time) {
        while let Some(datagram) = self.down.pop(now) {
            self.link.0.handle_datagram(&datagram, now).unwrap();
        }
        self.client.receive_from(&mut self.link, now);
        self.client.update(|| now);
        if let (Some(seat), Some(state)) = (self.client.seat(), self.client.predicted())
            && state.tick() != std::mem::replace(&mut self.thought_at, state.tick())
        {
            for command in self.bot.think(state, seat, rng) {
                self.client.send(&command).unwrap();
            }
        }
        self.client.flush_to(&mut self.link, now);
        while let Some(datagram) = self.link.0.poll_datagram(now) {
            self.up.push_datagram(datagram, &lag(), now);
        }
    }
}

fn lag() -> Impairment {
    let mut impairment = Impairment::default();
    impairment.lag = ROUND_TRIP;
    impairment
}

pub fn play<G: Game, B: Bot<G>>(players: usize, seed: u64) -> Traffic {
    let (relay, mut rng) = (Relay::start(Config::default()).unwrap(), Rng::new(seed));
    let header = Header::for_game::<G>(&Plain::default(), seed).unwrap();
    let join = |_| Player::<G, B>::new(&relay, header.clone(), &mut rng);
    let mut players = Vec::from_iter((0..players).map(join));
    let (began, mut traffic) = (Instant::now(), Traffic::default());
    while began.elapsed() < WARM_UP_TIME + COUNTED_TIME {
        for player in &mut players {
            let now = Time::ZERO + began.elapsed();
            player.carry(&mut traffic, now);
            if now >= player.next_frame {
                player.next_frame += FRAME;
                player.frame(&mut rng, now);
            }
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    for Player { client, .. } in &players {
        assert!(client.status() == Status::Live && client.stats().repairs == 0);
        assert!(client.stats().commands_applied > COUNTED_TIME.as_secs(), "a player was idle");
    }
    traffic
}
