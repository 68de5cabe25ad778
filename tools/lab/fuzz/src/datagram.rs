//! The readers of datagrams: a relay and a dialler that talk to each other, while the input drops,
//! replays, damages and invents datagrams. The addresses are only values, since there is no socket.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};

use bytes::Bytes;
use tickwire_protocol::Time;
use tickwire_protocol::wire::udp::{Dialler, Handshake, MAX_DATAGRAM_BYTES};
use tickwire_protocol::wire::{Entropy, Hello, Identity, Lane, VERSION};
use tickwire_relay::Hub;

use crate::script::{IDLE, Script, Step, steps};
use crate::{hub, matches};

const MESSAGE: u8 = 1;
const TO_RELAY: u8 = 2;
const TO_DIALLER: u8 = 3;
const REPLAY_TO_RELAY: u8 = 4;
const REPLAY_TO_DIALLER: u8 = 5;
const LOSE: u8 = 6;
const MOVE: u8 = 7;
const REDIAL: u8 = 8;
const HELLO: u8 = 9;
const ACTIONS: u8 = 10;

/// The ports below this are strangers', who never read what they are sent.
const FIRST_DIALLER_PORT: u16 = 3;

struct Network {
    hub: Hub,
    dialler: Dialler,
    port: u16,
    now: Time,
    /// How many of the next datagrams are lost.
    losses: u8,
    sent_up: Vec<Vec<u8>>,
    sent_down: Vec<Vec<u8>>,
    /// The bytes that each stranger's port has sent, less those that it was sent.
    credit_bytes: BTreeMap<u16, usize>,
    /// Whether the input has given the dialler a cookie or a challenge, which may be a stranger's.
    /// The dialler's answer is then a true proof of that stranger's address.
    is_misled: bool,
}

/// The input is a script.
pub fn run(input: &[u8]) {
    let mut network = Network {
        hub: hub::open(),
        dialler: Dialler::new(&mut Entropy::new(&[]), None, Time::ZERO),
        port: FIRST_DIALLER_PORT,
        now: Time::ZERO,
        losses: 0,
        sent_up: Vec::new(),
        sent_down: Vec::new(),
        credit_bytes: BTreeMap::new(),
        is_misled: false,
    };
    for step in steps(input) {
        network.now += step.wait;
        network.hub.handle_timeout(network.now);
        network.act(&step);
        network.exchange();
    }
}

impl Network {
    fn act(&mut self, step: &Step) {
        match step.action % ACTIONS {
            MESSAGE => self.dialler.send(Lane::Live, &Bytes::copy_from_slice(step.bytes)),
            HELLO => {
                let Some(binding) = self.dialler.binding() else { return };
                let hello = Identity::new(&[1; 16]).sign(Hello::new(matches::header()), &binding);
                self.dialler.send(Lane::Live, &hello);
            }
            TO_RELAY => self.send_as_stranger(step.choice, step.bytes, true),
            TO_DIALLER => self.forge_for_dialler(step.bytes),
            REPLAY_TO_RELAY => {
                let datagram = replay(&self.sent_up, step);
                self.send_as_stranger(step.choice, &datagram, step.bytes.len() > 1);
            }
            REPLAY_TO_DIALLER => self.forge_for_dialler(&replay(&self.sent_down, step)),
            LOSE => self.losses = step.choice % 16,
            MOVE => self.port += 1,
            REDIAL => self.redial(),
            _ => {}
        }
    }

    fn send_as_stranger(&mut self, choice: u8, datagram: &[u8], invented: bool) {
        let port = u16::from(choice) % FIRST_DIALLER_PORT;
        // A fuzzer sees the relay's comparisons, and so can work out a true proof of its address.
        let may_prove = (invented || self.is_misled)
            && matches!(
                Handshake::decode(datagram),
                Some(Handshake::Open(..) | Handshake::Response(..))
            );
        let credit = self.credit_bytes.entry(port).or_default();
        *credit = credit.saturating_add(if may_prove { usize::MAX } else { datagram.len() });
        self.hub.handle_datagram(address(port), datagram, self.now);
    }

    fn forge_for_dialler(&mut self, datagram: &[u8]) {
        let handshake = Handshake::decode(datagram);
        self.is_misled |=
            matches!(handshake, Some(Handshake::Offer(..) | Handshake::Challenge(..)));
        self.give_dialler(datagram);
    }

    fn give_dialler(&mut self, datagram: &[u8]) {
        if self.dialler.handle_datagram(datagram, self.now).is_err() {
            self.redial();
        }
        while self.dialler.poll_message().is_some() {}
    }

    fn redial(&mut self) {
        self.port += 1;
        self.dialler = Dialler::new(&mut Entropy::new(&self.port.to_le_bytes()), None, self.now);
    }

    fn exchange(&mut self) {
        while let Some(datagram) = self.dialler.poll_datagram(self.now) {
            if self.arrives(&datagram) {
                self.hub.handle_datagram(address(self.port), &datagram, self.now);
            }
            self.sent_up.push(datagram);
        }
        for (to, datagram) in Vec::from_iter(self.hub.poll_datagrams(self.now)) {
            if to.port() < FIRST_DIALLER_PORT {
                let credit = self.credit_bytes.entry(to.port()).or_default();
                *credit = (credit.checked_sub(datagram.len()))
                    .expect("an unproven address gets no more than it sent");
            }
            if self.arrives(&datagram) && to.port() == self.port {
                self.give_dialler(&datagram);
            }
            self.sent_down.push(datagram);
        }
        while self.hub.poll_output().is_some() {}
    }

    fn arrives(&mut self, datagram: &[u8]) -> bool {
        assert!(datagram.len() <= MAX_DATAGRAM_BYTES, "a datagram had {} bytes", datagram.len());
        let lost = self.losses > 0;
        self.losses -= u8::from(lost);
        !lost
    }
}

fn address(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}

/// An earlier datagram. The step's first byte cuts it short, and the others flip its bits.
fn replay(sent: &[Vec<u8>], step: &Step) -> Vec<u8> {
    let earlier = sent.iter().rev().cycle().nth(usize::from(step.choice));
    let mut datagram = earlier.cloned().unwrap_or_default();
    if let Some((&cut, flips)) = step.bytes.split_first() {
        datagram.truncate(datagram.len().saturating_sub(cut.into()));
        datagram.iter_mut().zip(flips).for_each(|(byte, flip)| *byte ^= flip);
    }
    datagram
}

/// What the first player of each match said, on a link that strangers knock beside and replay.
pub fn seeds() -> Vec<Vec<u8>> {
    let seed = |played: matches::Match| {
        let mut script = Script::default();
        let knock = Handshake::Knock { version: VERSION, nonce: [1; 8] }.encode();
        script.push(Time::ZERO, TO_RELAY, 0, &knock);
        script.push(Time::ZERO, TO_DIALLER, 0, &Handshake::Full([1; 8]).encode());
        for action in [IDLE, REPLAY_TO_RELAY, REPLAY_TO_DIALLER, HELLO] {
            script.push(Time::ZERO, action, 0, &[]);
        }
        let said = played.said.iter().filter(|said| said.peer == 0 && said.to_relay);
        said.skip(1).take(40).for_each(|said| script.push(said.at, MESSAGE, 0, &said.message));
        script.bytes
    };
    matches::all().map(seed).into()
}
