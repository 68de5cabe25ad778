//! A driver with a crowd of clients on loopback. The tests take the driver's turns themselves.

use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};

use tickwire_protocol::wire::udp::{Dialler, MAX_DATAGRAM_BYTES};
use tickwire_protocol::wire::{
    Binding, Entropy, Hello, Identity, Initiator, Lane, Records, Seating, ToClient, ToRelay,
};
use tungstenite::protocol::{Role, WebSocket};

use super::*;
use crate::places::Source;
use crate::server::websockets::{Opened, Stream};
use crate::{Limits, Setup};

/// Far more than any test needs. Only a test that is failing gets there.
const MAX_TURNS: usize = 3000;

enum Carrier {
    Udp(Dialler, UdpSocket),
    WebTransport(Dialler, SessionId, mpsc::Receiver<Bytes>),
    WebSocket(Box<WebSocket<TcpStream>>, Initiator, Option<Records>),
}

struct Client {
    carrier: Carrier,
    /// Until its link is open.
    hello: Option<(Identity, Hello)>,
    is_seated: bool,
    ticks: usize,
}

impl Client {
    fn say(&mut self, message: Bytes) {
        match &mut self.carrier {
            Carrier::Udp(dialler, _) | Carrier::WebTransport(dialler, ..) => {
                dialler.send(Lane::Live, &message);
            }
            Carrier::WebSocket(socket, _, records) => {
                socket.send(records.as_mut().unwrap().seal(Lane::Live, &message).into()).unwrap()
            }
        }
    }

    fn binding(&self) -> Option<Binding> {
        match &self.carrier {
            Carrier::Udp(dialler, _) | Carrier::WebTransport(dialler, ..) => dialler.binding(),
            Carrier::WebSocket(.., records) => records.as_ref().map(Records::binding),
        }
    }

    /// Takes what has arrived, and sends what is due.
    fn exchange(&mut self, inputs: &mpsc::Sender<Input>, now: Time) {
        let mut messages = Vec::new();
        match &mut self.carrier {
            Carrier::Udp(dialler, socket) => {
                let mut buffer = [0; MAX_DATAGRAM_BYTES];
                while let Ok(length) = socket.recv(&mut buffer) {
                    dialler.handle_datagram(&buffer[..length], now).unwrap();
                }
                while let Some(datagram) = dialler.poll_datagram(now) {
                    socket.send(&datagram).unwrap();
                }
                messages.extend(std::iter::from_fn(|| dialler.poll_message()));
            }
            Carrier::WebTransport(dialler, id, datagrams) => {
                while let Ok(datagram) = datagrams.try_recv() {
                    dialler.handle_datagram(&datagram, now).unwrap();
                }
                while let Some(datagram) = dialler.poll_datagram(now) {
                    inputs.try_send(Input::Datagram(*id, datagram.into())).unwrap();
                }
                messages.extend(std::iter::from_fn(|| dialler.poll_message()));
            }
            Carrier::WebSocket(socket, initiator, records) => {
                let frames = std::iter::from_fn(|| socket.read().ok());
                for frame in frames.filter(|it| it.is_binary()).map(|it| it.into_data()) {
                    if let Some(records) = records {
                        messages.push(records.open(&frame).unwrap().into());
                    } else if let Ok(ToClient::Handshake(answer)) = ToClient::decode(&frame) {
                        *records = initiator.finish(&answer).map(Records::new);
                    }
                }
            }
        }
        if let Some(binding) = self.binding()
            && let Some((identity, hello)) = self.hello.take()
        {
            self.say(identity.sign(hello, &binding));
            self.say(ToRelay::Sit("ada".parse().unwrap(), None).encode());
        }
        for message in messages {
            match ToClient::decode(&message).unwrap() {
                ToClient::Seating(0, Seating::Seated { .. }) => self.is_seated = true,
                ToClient::Tick(_) => self.ticks += 1,
                _ => {}
            }
        }
    }
}

struct Rig {
    driver: Driver,
    address: SocketAddr,
    inputs: (mpsc::Sender<Input>, mpsc::Receiver<Input>),
    clients: Vec<Client>,
}

impl Rig {
    fn new() -> Self {
        // However slow the machine is, no client runs out of time.
        let hour = Duration::from_hours(1);
        let limits = Limits { handshake_time: hour, silence_time: hour, ..Limits::default() };
        let hub = Hub::with(Setup { limits, ..Setup::default() }, 1, [0; 16]);
        let helpers = Helpers {
            stores: Stores::default(),
            unzips: mpsc::channel(1).0,
            auth_jobs: mpsc::channel(1).0,
            referee_calls: None,
            vacancies: Default::default(),
            spare_rooms: Arc::default(),
            news: mpsc::unbounded_channel().1,
        };
        let socket = udp_socket();
        let address = socket.local_addr().unwrap();
        let driver = Driver::new(hub, socket, helpers).unwrap();
        Self { driver, address, inputs: mpsc::channel(INPUT_QUEUE), clients: Vec::new() }
    }

    /// Seats players in rooms of eight, over each carrier in turn.
    fn seat(&mut self, count: usize) {
        for index in (self.clients.len()..).take(count) {
            let header = serde_json::json!({
                "room": format!("room{}", index / 8),
                "game": "g", "rules": 1, "rate": 30, "seats": 8, "check_every": 1000,
            });
            let hello = Hello::new(serde_json::from_value(header).unwrap());
            let hello = Some((Identity::new(&[index as u8; 16]), hello));
            self.clients.push(Client {
                carrier: self.dial(index),
                hello,
                is_seated: false,
                ticks: 0,
            });
        }
        self.run_until("seats for all", |rig| rig.clients.iter().all(|client| client.is_seated));
    }

    fn dial(&self, index: usize) -> Carrier {
        let dialler = Dialler::new(&mut Entropy::new(&[index as u8]), None, self.driver.now());
        let tell = |input| self.inputs.0.try_send(input).unwrap();
        match index % 3 {
            0 => {
                let socket = udp_socket();
                socket.connect(self.address).unwrap();
                Carrier::Udp(dialler, socket)
            }
            1 => {
                let id = SessionId { ip: Ipv4Addr::LOCALHOST.into(), serial: index as u64 };
                let (queue, datagrams) = mpsc::channel(64);
                tell(Input::SessionOpened(id, queue));
                Carrier::WebTransport(dialler, id, datagrams)
            }
            _ => {
                let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
                let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
                let (socket, _) = listener.accept().unwrap();
                [&client, &socket].iter().for_each(|end| end.set_nonblocking(true).unwrap());
                let place = self.driver.hub.places().take(Source::LOCAL).unwrap();
                let opened = Opened { stream: Stream::around(socket), early: Vec::new(), place };
                tell(Input::WebSocket(Box::new(opened)));
                let mut socket = WebSocket::from_raw_socket(client, Role::Client, None);
                let (initiator, request) = Initiator::start([index as u8; 32], None);
                socket.send(Records::opening(&request).into()).unwrap();
                Carrier::WebSocket(Box::new(socket), initiator, None)
            }
        }
    }

    fn run_until(&mut self, what: &str, is_done: impl Fn(&Self) -> bool) {
        let (waker, mut arrival) = (self.driver.waiting.waker.clone(), self.driver.now());
        let context = &mut Context::from_waker(&waker);
        for _ in 0..MAX_TURNS {
            let (has_more, now) = self.driver.turn(&mut self.inputs.1, context, arrival);
            self.clients.iter_mut().for_each(|client| client.exchange(&self.inputs.0, now));
            arrival = self.driver.wait(has_more, now);
            if is_done(self) {
                return;
            }
        }
        panic!("the driver never got to {what}");
    }

    fn play(&mut self) {
        self.clients.iter_mut().for_each(|client| client.ticks = 0);
        self.run_until("ticks for all", |rig| rig.clients.iter().all(|client| client.ticks >= 5));
    }

    fn wakes_for_datagrams(&self) -> bool {
        self.driver.waiting.watches_datagrams
    }
}

fn udp_socket() -> UdpSocket {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

#[test]
fn a_crowd_is_served_in_turns_over_every_carrier() {
    let mut rig = Rig::new();
    rig.seat(CROWD - 1);
    assert!(rig.wakes_for_datagrams());
    rig.seat(1);
    assert!(!rig.wakes_for_datagrams());
    rig.seat(3);
    rig.play();
    assert!(!rig.wakes_for_datagrams());
}

#[test]
fn once_a_crowd_has_left_the_driver_wakes_for_datagrams_again() {
    let mut rig = Rig::new();
    rig.seat(CROWD);
    assert!(!rig.wakes_for_datagrams());
    rig.clients[3..].iter_mut().for_each(|client| client.say(ToRelay::Goodbye.encode()));
    rig.run_until("the goodbyes", |rig| rig.driver.hub.connections() == 3);
    assert!(rig.wakes_for_datagrams());
    rig.clients.truncate(3);
    rig.play();
}
