//! The packet reader: one end of a link, whose other end has the key and says anything.

use bytes::Bytes;
use tickwire_protocol::Time;
use tickwire_protocol::wire::limits::MAX_MESSAGE_TO_RELAY_BYTES;
use tickwire_protocol::wire::{Lane, Link, MAX_PACKET_BYTES, Side};

use crate::matches;
use crate::script::{Script, steps};

const PACKET: u8 = 1;
const SEND_LIVE: u8 = 2;
const SEND_BULK: u8 = 3;
const ACTIONS: u8 = 4;

/// Writing a packet costs far more than reading one, so an input ends after this many.
const MAX_PACKETS_SENT: u64 = 100;
/// About what those can carry.
const MAX_SENT_BYTES: usize = 100 << 10;

/// The first byte picks the side, and a script follows.
pub fn run(input: &[u8]) {
    let Some((side, script)) = input.split_first() else { return };
    let sides = [Side::Relay, Side::Client];
    let side = usize::from(side % 2);
    // What the link sends goes to an honest end, which never answers.
    let (mut link, mut listener) = (new_link(sides[side]), new_link(sides[1 - side]));
    let (mut now, mut sent_bytes) = (Time::ZERO, 0);
    for step in steps(script) {
        now += step.wait;
        match step.action % ACTIONS {
            PACKET => {
                if link.handle_packet(step.bytes, now).is_err() {
                    return;
                }
                while link.poll_message().is_some() {}
                assert_eq!(link.fresh_number(step.bytes), None, "a packet could be taken twice");
            }
            action @ (SEND_LIVE | SEND_BULK) if sent_bytes < MAX_SENT_BYTES => {
                let mut message = step.bytes.repeat(usize::from(step.choice) + 1);
                message.truncate(MAX_MESSAGE_TO_RELAY_BYTES);
                sent_bytes += message.len();
                let lane = if action == SEND_LIVE { Lane::Live } else { Lane::Bulk };
                link.send(lane, &Bytes::from(message));
            }
            _ => {}
        }
        while let Some((number, packet)) = link.poll_packet(now) {
            if number == MAX_PACKETS_SENT {
                return;
            }
            assert!(packet.len() <= MAX_PACKET_BYTES, "a packet had {} bytes", packet.len());
            listener.handle_packet(&packet, now).expect("the link keeps to the protocol");
        }
        assert!(link.poll_timeout().is_none_or(|due| due > now), "its driver would spin");
    }
}

fn new_link(side: Side) -> Link {
    Link::new(side, MAX_PACKET_BYTES)
}

/// Each end of a link of each match.
pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for played in matches::all() {
        for (side, other) in [(0, Side::Client), (1, Side::Relay)] {
            let (mut script, mut own, mut other) =
                (Script::default(), new_link([Side::Relay, Side::Client][side]), new_link(other));
            for said in played.said.iter().filter(|it| it.peer == 1).take(120) {
                if said.to_relay == (side == 0) {
                    other.send(Lane::Live, &said.message);
                } else {
                    script.push(said.at, SEND_LIVE, 0, &said.message);
                    own.send(Lane::Live, &said.message);
                }
                while let Some((_, packet)) = own.poll_packet(said.at) {
                    other.handle_packet(&packet, said.at).unwrap();
                }
                while let Some((_, packet)) = other.poll_packet(said.at) {
                    own.handle_packet(&packet, said.at).unwrap();
                    script.push(said.at, PACKET, 0, &packet);
                }
            }
            seeds.push([vec![side as u8], script.bytes].concat());
        }
    }
    seeds.push(transfer());
    seeds
}

/// The relay's end while both ends send more than Snake ever does, and every third packet is lost.
fn transfer() -> Vec<u8> {
    let (mut relay, mut client) = (new_link(Side::Relay), new_link(Side::Client));
    let mut script = Script::default();
    for (lane, action) in [(Lane::Live, SEND_LIVE), (Lane::Bulk, SEND_BULK)] {
        let piece = [action; 40];
        script.push(Time::ZERO, action, 199, &piece);
        relay.send(lane, &piece.repeat(200).into());
        client.send(lane, &piece.repeat(31).into());
    }
    let mut arrives = [true, false, true].into_iter().cycle();
    for now in (0..60).map(|step| Time::from_micros(step * 20_000)) {
        while let Some((_, packet)) = relay.poll_packet(now) {
            if arrives.next() == Some(true) {
                client.handle_packet(&packet, now).unwrap();
            }
        }
        while let Some((_, packet)) = client.poll_packet(now) {
            if arrives.next() == Some(true) {
                relay.handle_packet(&packet, now).unwrap();
                script.push(now, PACKET, 0, &packet);
            }
        }
    }
    [vec![0], script.bytes].concat()
}
