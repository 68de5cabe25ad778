//! The relay's message reader: a few connections that say anything, while time passes.

use bytes::Bytes;
use tickwire_client::{Client, Options, Transmit};
use tickwire_games::snake::Snake;
use tickwire_protocol::wire::limits::MAX_MESSAGE_TO_CLIENT_BYTES;
use tickwire_protocol::wire::{Hello, Part, ToClient, ToRelay};
use tickwire_protocol::{Line, Time};
use tickwire_relay::{ConnectionId, Hub, Output};
use tickwire_sim::{Order, Seat};

use crate::script::{Script, steps};
use crate::{check_line, matches};

/// Comes after a real hello, if the connection is new.
const MESSAGE: u8 = 1;
/// The first message of a new connection.
const HELLO: u8 = 2;
const DISCONNECT: u8 = 3;
const ACTIONS: u8 = 4;

const CONNECTIONS: usize = 5;
/// After this many the relay is only woken once a step, as if it had been held up.
const MAX_WAKE_UPS: u32 = 1000;

struct Relay {
    hub: Hub,
    now: Time,
    connections: [Option<ConnectionId>; CONNECTIONS],
    dialled: u64,
    wake_ups: u32,
}

/// The input is a script.
pub fn run(input: &[u8]) {
    let (now, connections, dialled, wake_ups) = Default::default();
    let mut relay = Relay { hub: open(), now, connections, dialled, wake_ups };
    for step in steps(input) {
        relay.wait_until(relay.now + step.wait);
        let who = usize::from(step.choice) % CONNECTIONS;
        match step.action % ACTIONS {
            MESSAGE => {
                if relay.connections[who].is_none() {
                    relay.dial(who, &hello(who));
                }
                relay.say(who, step.bytes);
            }
            HELLO => relay.dial(who, step.bytes),
            DISCONNECT => {
                if let Some(connection) = relay.connections[who].take() {
                    relay.hub.handle_disconnect(connection, relay.now);
                }
            }
            _ => {}
        }
        relay.check_outputs();
    }
    let so_far = relay.hub.excerpt(&matches::header().room);
    so_far.iter().flat_map(|excerpt| &excerpt.lines).for_each(check_line);
    relay.hub.handle_shutdown(relay.now);
    relay.check_outputs();
}

/// A relay with the room that the seeds were played in.
pub(crate) fn open() -> Hub {
    let mut hub = Hub::new(1, [2; 16]);
    hub.open_standing_room(matches::header(), None, Time::ZERO);
    hub
}

/// What a real client says first.
fn hello(who: usize) -> Bytes {
    let options = Options::new(matches::header(), [who as u8; 16]);
    let mut client = Client::<Snake>::new(options, Time::ZERO).unwrap();
    client.update(|| Time::ZERO);
    let said = std::iter::from_fn(|| client.poll_transmit()).find_map(|transmit| match transmit {
        Transmit::Message(_, hello) => Some(hello),
        _ => None,
    });
    said.expect("a client says hello at once")
}

impl Relay {
    fn dial(&mut self, who: usize, hello: &[u8]) {
        self.dialled += 1;
        self.connections[who] = Some(ConnectionId(self.dialled));
        self.say(who, hello);
    }

    fn say(&mut self, who: usize, message: &[u8]) {
        if let Some(connection) = self.connections[who] {
            self.hub.handle_message(connection, message, self.now);
            self.check_outputs();
        }
    }

    fn wait_until(&mut self, end: Time) {
        while let Some(due) = self.hub.poll_timeout().filter(|due| *due <= end) {
            self.wake_ups += 1;
            self.now = if self.wake_ups < MAX_WAKE_UPS { due.max(self.now) } else { end };
            self.hub.handle_timeout(self.now);
            self.check_outputs();
        }
        self.now = end;
    }

    fn check_outputs(&mut self) {
        while let Some(output) = self.hub.poll_output() {
            match output {
                Output::Send(_, _, message) => {
                    assert!(message.len() <= MAX_MESSAGE_TO_CLIENT_BYTES);
                    ToClient::decode(&message).expect("the relay keeps to the protocol");
                }
                Output::Close(closed) => {
                    for connection in &mut self.connections {
                        connection.take_if(|connection| *connection == closed);
                    }
                }
                Output::Line(_, line) => check_line(&line),
                _ => {}
            }
        }
    }
}

/// All that the relay heard in each match, the first part of it, and the match as a saved game.
pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for played in matches::all() {
        let mut script = Script::default();
        for datagram in played.datagrams.iter().filter(|datagram| datagram.to_relay) {
            for message in &datagram.messages {
                let action = if Hello::decode(message).is_ok() { HELLO } else { MESSAGE };
                script.push(datagram.at, action, datagram.peer as u8, message);
            }
        }
        seeds.extend([
            script.bytes[..script.bytes.len() / 4].to_vec(),
            script.bytes,
            saved_game(&played.log),
        ]);
    }
    seeds
}

/// A room is created from the last snapshot of `log`, and its owner gives orders.
fn saved_game(log: &[Line]) -> Vec<u8> {
    let snapshot = log.iter().rfind(|line| matches!(line, Line::Snapshot(_)));
    let Some(Line::Snapshot(saved)) = snapshot else { panic!("a join causes a snapshot") };
    let mut script = Script::default();
    for who in [0, 1] {
        let mut hello = Hello::decode(&hello(who.into())).unwrap();
        (hello.header.room, hello.header.has_owner) = ("saved".parse().unwrap(), true);
        hello.saved = (who == 0).then(|| (saved.tick, saved.hash, saved.roster.clone()));
        script.push(Time::ZERO, HELLO, who, &hello.encode());
        let parts = Part::cut(saved.tick, &saved.snapshot).filter(|_| who == 0).map(ToRelay::Part);
        let seating = [ToRelay::CaughtUp { round: 1 }, ToRelay::Sit("ada".parse().unwrap())];
        for message in parts.chain(seating) {
            script.push(Time::ZERO, MESSAGE, who, &message.encode());
        }
    }
    let orders = [Order::Lock(true), Order::Pause(true), Order::Kick(Seat(1)), Order::Pause(false)];
    for (order, second) in orders.into_iter().zip(4..) {
        let at = Time::from_micros(second * 1_000_000);
        script.push(at, MESSAGE, 0, &ToRelay::Order(order).encode());
    }
    script.bytes
}
