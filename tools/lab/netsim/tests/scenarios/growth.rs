//! A relay and a client of this release, each facing one of a later release that says more.

use std::collections::VecDeque;
use std::io;

use bytes::Bytes;
use serde_json::json;
use tickwire_client::{Carrier, Channel, Client, Lane, Options, Status};
use tickwire_netsim::probe::{Command, Probe};
use tickwire_protocol::Time;
use tickwire_protocol::wire::{Binding, Directive, Seating, ToClient, ToRelay};
use tickwire_relay::{ConnectionId, Hub, Output};
use tickwire_sim::Order;

use crate::support::*;

/// Where a hello's named fields begin: after a player's proof, and no passwords.
const HELLO_FIELDS: usize = 96 + 1;

/// Stands between the two, and adds to all that they say.
struct Later {
    hub: Hub,
    id: ConnectionId,
    has_hello: bool,
    down: VecDeque<Bytes>,
}

/// Adds a field to the MessagePack map whose length is at `at`, and to each map within it that
/// follows one of `keys`.
fn with_named_fields(message: &[u8], at: usize, keys: &[&str]) -> Vec<u8> {
    const FIELD: &[u8] = b"\xa5later\x92\x01\x81\xa1x\xc0";
    let length_bytes = 1 + usize::from(message[at] >= 0x80);
    let mut map = message[at + length_bytes..].to_vec();
    let after = |key: &&str| {
        map.windows(key.len()).position(|it| it == key.as_bytes()).unwrap() + key.len()
    };
    let mut starts = Vec::from_iter(keys.iter().map(after).chain([0]));
    starts.sort();
    for start in starts.into_iter().rev() {
        assert!((0x80..0x8f).contains(&map[start]));
        map[start] += 1;
        map.splice(start + 1..start + 1, FIELD.iter().copied());
    }
    [&message[..at], &[map.len() as u8 | 0x80, (map.len() >> 7) as u8], &map].concat()
}

impl Carrier for Later {
    fn dial(&mut self, _: Option<&str>, now: Time) -> io::Result<()> {
        self.hub.handle_connect(self.id, [127, 0, 0, 1].into(), Some(Binding::LOCAL), now);
        Ok(())
    }

    fn send(&mut self, _: Lane, message: Bytes, now: Time) {
        let mut message = message.to_vec();
        if std::mem::replace(&mut self.has_hello, true) {
            // A message that this release does not know.
            self.hub.handle_message(self.id, &[100, 1, 2, 3], now);
        } else {
            message = with_named_fields(&message, HELLO_FIELDS, &["header"]);
        }
        self.hub.handle_message(self.id, &[&message[..], b"more"].concat(), now);
    }

    fn receive(&mut self, now: Time) -> io::Result<Option<Bytes>> {
        self.hub.handle_timeout(now);
        while let Some(output) = self.hub.poll_output() {
            let Output::Send(_, _, message) = output else { continue };
            let longer = match ToClient::decode(&message).unwrap() {
                // Only the long form has room for an event: a seat, a code, a length and bytes.
                ToClient::Tick(tick) if tick.is_empty() => vec![0x1e, 0, 251, 2, 7, 7],
                ToClient::Tick(tick) if tick[0] < 0x20 => [&tick[..], &[0, 255, 0]].concat(),
                ToClient::Tick(tick) => tick.into(),
                ToClient::Welcome(_) => {
                    with_named_fields(&message, 1, &["header", "lineage", "limits"])
                }
                ToClient::Start(_) => with_named_fields(&message, 1, &["roster"]),
                _ => [&message[..], b"more"].concat(),
            };
            self.down.extend([Bytes::from_static(&[0x1c, 1, 2, 3]), longer.into()]);
        }
        Ok(self.down.pop_front())
    }

    fn hang_up(&mut self, _: Time) {}

    fn channel(&self) -> Channel {
        Channel::Encrypted(Binding::LOCAL)
    }
}

#[test]
fn each_side_skips_the_messages_fields_and_events_that_it_does_not_know() {
    let (hub, mut now) = (Hub::new(1, [2; 16]), Time::ZERO);
    let mut later = Later { hub, id: ConnectionId(1), has_hello: false, down: VecDeque::new() };
    let mut client =
        Client::<Probe>::new(Options::new(header::<Probe>(&json!({})), [1; 16]), now).unwrap();
    client.sit("ada".parse().unwrap());
    for frame in 0..500 {
        now += ms(10);
        client.receive_from(&mut later, now);
        client.update(|| now);
        match frame {
            100 | 200 => client.send(&Command::Number(frame)).unwrap(),
            300 => client.order(Order::Lock(true)).unwrap(),
            _ => {}
        }
        client.flush_to(&mut later, now);
    }
    let (state, stats) = (client.confirmed().unwrap(), client.stats());
    assert!(state.game().last[0].0 == 200 && state.roster().locked);
    assert_eq!((client.status(), stats.reconnects, stats.repairs), (Status::Live, 0, 0));
    let lines = later.hub.excerpt(&client.header().unwrap().room).unwrap().lines;
    assert_eq!(snapshots(&lines).len(), 1, "its reports and its upload were read");
}

#[test]
fn an_order_or_a_seating_of_a_later_release_reads_as_unknown() {
    let later = |known: Bytes| Bytes::from([&known[..known.len() - 1], &[100, 1, 2, 3]].concat());
    let order = ToRelay::Order { number: 0, directive: Directive::Unknown };
    assert_eq!(ToRelay::decode(&later(order.encode())), Ok(order));
    let seating = ToClient::Seating(0, Seating::Unknown);
    assert_eq!(ToClient::decode(&later(seating.encode())), Ok(seating));
    // Peers and ticks have the first bytes from 0x1d on, and 0x1c is kept for further kinds.
    assert!(ToClient::Unknown.encode()[0] <= 0x1c);
}
