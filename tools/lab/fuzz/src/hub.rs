//! The relay's message reader: a few connections that say anything, while time passes.

use std::net::Ipv4Addr;

use bytes::Bytes;
use tickwire_protocol::wire::limits::MAX_MESSAGE_TO_CLIENT_BYTES;
use tickwire_protocol::wire::{Binding, Directive, Hello, Identity, Part, ToClient, ToRelay};
use tickwire_protocol::{Content, Line, Time};
use tickwire_relay::{ConnectionId, Hub, Output};

use crate::script::{IDLE, Script, steps};
use crate::{check_line, matches};

/// Comes after a real hello, if the connection is new.
const MESSAGE: u8 = 1;
/// The first message of a new connection. A proof covers only its link, so a changed hello holds.
const HELLO: u8 = 2;
const DISCONNECT: u8 = 3;
const ACTIONS: u8 = 4;

const PROOF_BYTES: usize = 96;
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
                    relay.dial(who, &sign(who as u8, Hello::new(matches::header())));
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

fn sign(who: u8, hello: Hello) -> Bytes {
    Identity::new(&[who; 16]).sign(hello, &Binding::LOCAL)
}

impl Relay {
    fn dial(&mut self, who: usize, hello: &[u8]) {
        self.dialled += 1;
        let (id, from) = (ConnectionId(self.dialled), Ipv4Addr::LOCALHOST.into());
        self.connections[who] = Some(id);
        self.hub.handle_connect(id, from, Some(Binding::LOCAL), self.now);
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

/// All that the relay heard in each match, its first part, a crash, and its saved game.
pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for played in matches::all() {
        let mut script = Script::default();
        for said in played.said.iter().filter(|said| said.to_relay) {
            let who = said.peer as u8;
            // A hello is known by its named fields. Its proof was for another link.
            if said.message.windows(5).any(|word| word == b"unfit") {
                let proof = &sign(who, Hello::new(matches::header()))[..PROOF_BYTES];
                script.push(said.at, HELLO, who, &[proof, &said.message[PROOF_BYTES..]].concat());
            } else {
                script.push(said.at, MESSAGE, who, &said.message);
            }
        }
        seeds.extend([
            script.bytes[..script.bytes.len() / 4].to_vec(),
            crashed(&script),
            script.bytes,
            saved_game(&played.log),
        ]);
    }
    seeds.push(slow_on_a_map());
    seeds
}

/// The match, after which one player claims a crash, one gets through and then all crash.
fn crashed(played: &Script) -> Vec<u8> {
    let mut script = Script::default();
    let crash = |tick| ToRelay::Crashed { round: 1, tick };
    let said = [(0, crash(60)), (1, ToRelay::Passed(60)), (1, crash(62)), (2, crash(62))];
    for ((who, message), step) in said.into_iter().zip(1..) {
        script.push(Time::from_micros(step * 200_000), MESSAGE, who, &message.encode());
    }
    script.push(Time::from_micros(9_000_000), IDLE, 0, &[]);
    [&played.bytes[..], &script.bytes].concat()
}

/// A room is created with a map, which a second player fetches. Both then fall behind, and recover.
fn slow_on_a_map() -> Vec<u8> {
    let (mut script, map) = (Script::default(), Content::read(&b"..@@.."[..]).unwrap());
    for who in [0, 1] {
        let mut hello = Hello::new(matches::header());
        (hello.header.room, hello.header.content) = ("map".parse().unwrap(), Some(map.clone()));
        script.push(Time::ZERO, HELLO, who, &sign(who, hello));
        let parts = Part::cut(0, map.gzipped().unwrap()).filter(|_| who == 0).map(ToRelay::Part);
        let sit = ToRelay::Sit("ada".parse().unwrap(), None);
        for message in parts.chain([ToRelay::WantContent, ToRelay::CaughtUp { round: 1 }, sit]) {
            script.push(Time::ZERO, MESSAGE, who, &message.encode());
        }
    }
    for ((who, percent), step) in [(0, 50), (1, 30), (0, 100)].into_iter().zip(1..) {
        script.push(
            Time::from_micros(step * 400_000),
            MESSAGE,
            who,
            &ToRelay::Speed(percent).encode(),
        );
    }
    script.bytes
}

/// A room is created from the last snapshot of `log`, and its owner gives orders.
fn saved_game(log: &[Line]) -> Vec<u8> {
    let snapshot = log.iter().rfind(|line| matches!(line, Line::Snapshot(_)));
    let Some(Line::Snapshot(saved)) = snapshot else { panic!("a join causes a snapshot") };
    let mut script = Script::default();
    for who in [0, 1] {
        let mut hello = Hello::new(matches::header());
        hello.header.room = "saved".parse().unwrap();
        hello.saved = (who == 0).then(|| (saved.tick, saved.hash, saved.roster.clone()));
        script.push(Time::ZERO, HELLO, who, &sign(who, hello));
        let parts = Part::cut(saved.tick, &saved.snapshot).filter(|_| who == 0).map(ToRelay::Part);
        let seating = [ToRelay::CaughtUp { round: 1 }, ToRelay::Sit("ada".parse().unwrap(), None)];
        for message in parts.chain(seating) {
            script.push(Time::ZERO, MESSAGE, who, &message.encode());
        }
    }
    let kick = Directive::Kick(Identity::new(&[1; 16]).id());
    let orders = [Directive::Lock(true), Directive::Pause(true), kick, Directive::Pause(false)];
    for (directive, number) in orders.into_iter().zip(0..) {
        let at = Time::from_micros((number + 4) * 1_000_000);
        script.push(at, MESSAGE, 0, &ToRelay::Order { number, directive }.encode());
    }
    script.bytes
}
