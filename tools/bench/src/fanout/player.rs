//! A client of Tickwire that says all that a real one does, and simulates nothing: its state never
//! changes. It pings, sends commands, reports hashes and uploads snapshots.

use std::cell::RefCell;
use std::io::IoSliceMut;
use std::net::{SocketAddr, UdpSocket};
use std::os::fd::AsRawFd;
use std::sync::LazyLock;

use bytes::Bytes;
use nix::sys::socket::{
    ControlMessageOwned, MsgFlags, MultiHeaders, recvmmsg, setsockopt, sockopt,
};
use nix::sys::time::{TimeVal, TimeValLike};
use tickwire_protocol::wire::limits::PING_INTERVAL;
use tickwire_protocol::wire::udp::{Dialler, MAX_DATAGRAM_BYTES};
use tickwire_protocol::wire::{
    Codebook, Entropy, Hello, Identity, Initiator, Lane, Part, Ping, Records, Seating, TickCodec,
    ToClient, ToRelay,
};
use tickwire_protocol::{Header, Time};
use tickwire_sim::{Plain, Simulation, Snapshot, StateHash, Tick};

use super::load::{Talker, Tally};
use super::talkers::{Chatter, Socket, udp};
use super::{Carrier, RATE, ROOM_SIZE};
use crate::bandwidth::Levers;

static STATE: LazyLock<(StateHash, Snapshot)> = LazyLock::new(|| {
    let state = Simulation::<Levers>::new(&Plain::default(), 0).unwrap().save().unwrap();
    (state.hash(), state.compress())
});

enum Link {
    Udp(UdpSocket, Box<Dialler>),
    /// It has records once its handshake has been answered.
    Web(Socket, Initiator, Option<Box<Records>>),
}

pub struct Player {
    link: Link,
    /// It is said as soon as the handshake has ended.
    hello: Option<(Identity, Hello)>,
    outbox: Vec<(Lane, Bytes)>,
    plays: bool,
    chatter: Chatter,
    codebook: Codebook,
    /// The number of its next command, once it has a seat.
    commands: Option<u64>,
    /// These three are known once it has been started.
    round: u32,
    tick: Tick,
    next_ping: Option<Time>,
    /// For a witness, when tick 0 was due, going by the most punctual tick so far.
    schedule_ms: f64,
}

impl Player {
    pub fn dial(
        relay: SocketAddr,
        carrier: Carrier,
        index: usize,
        room_size: usize,
        is_witness: bool,
        chatter: Chatter,
    ) -> Self {
        let mut header = Header::for_game::<Levers>(&Plain::default(), 0).unwrap();
        header.room = format!("room-{}", index / room_size).parse().unwrap();
        let secret = (index as u128).to_le_bytes();
        let (mut entropy, mut outbox) = (Entropy::new(&secret), Vec::new());
        let link = match carrier {
            Carrier::Tcp => {
                let (initiator, request) = Initiator::start(entropy.bytes(), None);
                outbox.push((Lane::Live, Records::opening(&request)));
                Link::Web(Socket::dial(relay, "/"), initiator, None)
            }
            Carrier::Udp => {
                let socket = udp(relay);
                setsockopt(&socket, sockopt::ReceiveTimestamp, &is_witness).unwrap();
                Link::Udp(socket, Box::new(Dialler::new(&mut entropy, None, Time::ZERO)))
            }
        };
        Self {
            link,
            hello: Some((Identity::new(&secret), Hello::new(header))),
            outbox,
            plays: index % room_size < ROOM_SIZE,
            chatter,
            codebook: Codebook::default(),
            commands: None,
            round: 0,
            tick: 0,
            next_ping: None,
            schedule_ms: f64::INFINITY,
        }
    }

    fn say(&mut self, message: &ToRelay) {
        let lane = if matches!(message, ToRelay::Part(_)) { Lane::Bulk } else { Lane::Live };
        self.outbox.push((lane, message.encode()));
    }

    fn hear(&mut self, message: &Bytes, arrived_ms: Option<f64>, tally: &mut Tally) {
        match ToClient::decode(message).unwrap() {
            ToClient::Tick(bytes) => {
                (self.tick, tally.frames) = (self.tick + 1, tally.frames + 1);
                if TickCodec::is_sync(&bytes) || self.tick.is_multiple_of(RATE.into()) {
                    self.say(&ToRelay::Report {
                        round: self.round,
                        tick: self.tick,
                        hash: STATE.0,
                    });
                }
                if let Some(arrived_ms) = arrived_ms {
                    let schedule_ms = arrived_ms - self.tick as f64 * 1000.0 / f64::from(RATE);
                    self.schedule_ms = self.schedule_ms.min(schedule_ms);
                    tally.late_ms.push(schedule_ms - self.schedule_ms);
                }
            }
            ToClient::Start(start) => {
                assert!(self.next_ping.is_none(), "the relay has started a client again");
                (self.round, self.tick, self.next_ping) =
                    (start.round, start.tick, Some(Time::ZERO));
                self.say(&ToRelay::CaughtUp { round: start.round });
                if self.plays {
                    self.say(&ToRelay::Sit("player".parse().unwrap(), None));
                }
            }
            ToClient::Seating(0, Seating::Seated { accepted, .. }) => {
                self.commands = Some(accepted)
            }
            ToClient::Upload(tick, _) => {
                Part::cut(tick, &STATE.1).for_each(|part| self.say(&ToRelay::Part(part)))
            }
            ToClient::Refused(why) => panic!("the relay says: {why}"),
            _ => {}
        }
    }
}

/// Hands `take` each datagram that has arrived, and its stamp if it has one.
fn receive(socket: &UdpSocket, mut take: impl FnMut(&[u8], Option<f64>)) {
    const MOST: usize = 8;
    thread_local!(static SLOTS: RefCell<[[u8; MAX_DATAGRAM_BYTES]; MOST]> = const { RefCell::new([[0; _]; _]) });
    SLOTS.with_borrow_mut(|slots| {
        let mut headers = MultiHeaders::<()>::preallocate(MOST, Some(nix::cmsg_space!(TimeVal)));
        let mut slices = slots.each_mut().map(|slot| [IoSliceMut::new(slot)]);
        let read = recvmmsg(socket.as_raw_fd(), &mut headers, &mut slices, MsgFlags::empty(), None);
        for message in read.into_iter().flatten() {
            let stamp = message.cmsgs().unwrap().find_map(|note| match note {
                ControlMessageOwned::ScmTimestamp(at) => {
                    Some(at.num_microseconds() as f64 / 1000.0)
                }
                _ => None,
            });
            take(message.iovs().next().unwrap(), stamp);
        }
    });
}

impl Talker for Player {
    fn listen(&mut self, tally: &mut Tally, now: Time) {
        let mut messages = Vec::new();
        match &mut self.link {
            Link::Udp(socket, dialler) => receive(socket, |datagram, arrived_ms| {
                tally.bytes_down += datagram.len();
                dialler.handle_datagram(datagram, now).unwrap();
                messages.extend(std::iter::from_fn(|| Some((dialler.poll_message()?, arrived_ms))));
            }),
            Link::Web(socket, initiator, records) => {
                while let Some(message) = socket.read().map(|message| message.into_data()) {
                    tally.bytes_down += 2 + message.len();
                    if let Some(records) = records {
                        messages.push((records.open(&message).unwrap().into(), None));
                    } else if let ToClient::Handshake(answer) = ToClient::decode(&message).unwrap()
                    {
                        *records = initiator.finish(&answer).map(Records::new).map(Box::new);
                    }
                }
            }
        }
        let binding = match &self.link {
            Link::Udp(_, dialler) => dialler.binding(),
            Link::Web(.., records) => records.as_deref().map(Records::binding),
        };
        if let Some(binding) = binding
            && let Some((identity, hello)) = self.hello.take()
        {
            self.outbox.push((Lane::Live, identity.sign(hello, &binding)));
        }
        messages.iter().for_each(|(message, arrived_ms)| self.hear(message, *arrived_ms, tally));
    }

    fn speak(&mut self, tally: &mut Tally, now: Time) {
        if let Some(due) = self.next_ping.filter(|due| now >= *due) {
            self.next_ping =
                Some(if now - due > PING_INTERVAL { now } else { due } + PING_INTERVAL);
            self.say(&ToRelay::Ping(Ping {
                backlog_ticks: 0,
                round_trip_ms: 1,
                wants_lateness: false,
            }));
        }
        if let Some(number) = self.commands.filter(|_| self.chatter.is_due(now)) {
            let (command, mut coded) = (self.chatter.rng.below(256), Vec::new());
            self.codebook.encode(&Plain::encode(&command).unwrap(), &mut coded);
            self.commands = Some(number + 1);
            self.say(&ToRelay::Command { number, tick: self.tick + 2, coded: coded.into() });
        }
        match &mut self.link {
            Link::Udp(socket, dialler) => {
                self.outbox.drain(..).for_each(|(lane, message)| dialler.send(lane, &message));
                while let Some(datagram) = dialler.poll_datagram(now) {
                    tally.packets_up += usize::from(socket.send(&datagram).is_ok());
                }
            }
            Link::Web(Socket::Opening(..), ..) => {}
            Link::Web(socket, _, records) => {
                let messages = self.outbox.drain(..).map(|(lane, message)| match records {
                    Some(records) => records.seal(lane, &message).into(),
                    None => message.into(),
                });
                tally.packets_up += usize::from(socket.send(messages));
            }
        }
    }
}
