//! What strangers can do to the relay's UDP port.

use std::net::SocketAddr;

use serde_json::json;
use tickwire_netsim::World;
use tickwire_netsim::probe::{Counter, Probe};
use tickwire_protocol::Time;
use tickwire_protocol::wire::udp::{Dialler, Handshake};
use tickwire_protocol::wire::{Entropy, Hello, Identity};
use tickwire_sim::Rng;

use crate::support::*;

fn stranger() -> SocketAddr {
    "127.9.9.9:999".parse().unwrap()
}

/// The simulator's address for a peer's first socket.
fn address_of(peer: usize) -> SocketAddr {
    format!("127.1.0.{peer}:1").parse().unwrap()
}

/// Hands the relay a datagram, and returns what it sends because of that.
fn answers(
    world: &mut World<Probe>,
    from: SocketAddr,
    datagram: &[u8],
) -> Vec<(SocketAddr, Vec<u8>)> {
    let now = world.now();
    world.hub.handle_datagram(from, datagram, now);
    world.hub.poll_datagrams(now).collect()
}

#[test]
fn random_replayed_and_truncated_datagrams_change_nothing() {
    let play = |meddle: bool| {
        let mut world = world::<Probe>(&json!({"ballast_bytes": 3000}));
        let mut rng = Rng::new(3);
        world.wiretap = Some(Vec::new());
        (0..3).for_each(|_| _ = world.add_player::<Counter>());
        for round in 0..2000 {
            world.run(ms(10));
            if round == 200 {
                world[2].client.quit();
            }
            for _ in 0..if meddle { 8 } else { 0 } {
                let (_, peer, mut datagram) =
                    rng.pick(world.wiretap.as_ref().unwrap()).unwrap().clone();
                let at = rng.below(datagram.len() as u32) as usize;
                match rng.below(4) {
                    0 => datagram.truncate(at),
                    1 => datagram[at] ^= 1 << rng.below(8),
                    2 => datagram.fill_with(|| rng.next_u32() as u8),
                    _ => {}
                }
                let from = if rng.chance(1, 2) { stranger() } else { address_of(peer) };
                let sent = answers(&mut world, from, &datagram);
                let is_offer = |bytes: &[u8]| {
                    matches!(
                        Handshake::decode(bytes),
                        Some(
                            Handshake::Offer(..)
                                | Handshake::Accept(..)
                                | Handshake::WrongVersion { .. }
                        )
                    )
                };
                assert!(
                    sent.len() <= 1
                        && sent.iter().all(|(to, bytes)| *to == from
                            && bytes.len() <= datagram.len()
                            && is_offer(bytes))
                );
            }
        }
        world.heal_and_audit().unwrap();
        (world.log, world.wiretap)
    };
    assert!(play(true) == play(false));
}

#[test]
fn a_client_that_names_a_stranger_s_address_cannot_aim_the_stream_there() {
    let mut world = probe_match(1, &json!({"ballast_bytes": 50_000}));
    let (own, now) = (address_of(0).ip(), world.now());
    let own = SocketAddr::new(own, 77);
    let mut dialler = Dialler::new(&mut Entropy::new(&[1]), None, Time::ZERO);
    let knock = dialler.poll_datagram(now).unwrap();
    let offer = answers(&mut world, own, &knock).remove(0).1;
    assert!(offer.len() <= knock.len());
    dialler.handle_datagram(&offer, now).unwrap();

    let open = dialler.poll_datagram(now).unwrap();
    assert_eq!(answers(&mut world, stranger(), &open), [], "the cookie is for another address");

    // Once it is in, its packets are taken from anywhere, but are answered with a challenge alone.
    for (_, datagram) in answers(&mut world, own, &open) {
        dialler.handle_datagram(&datagram, now).unwrap();
    }
    let hello =
        Identity::new(&[5; 16]).sign(Hello::new(world.header.clone()), &dialler.binding().unwrap());
    dialler.send(tickwire_client::Lane::Live, &hello);
    let packet = dialler.poll_datagram(now).unwrap();
    let mut sent = answers(&mut world, stranger(), &packet);
    sent.retain(|(to, _)| *to == stranger());
    assert!(sent.len() == 1 && sent[0].1.len() <= packet.len());
    // The simulator would panic at any later datagram to an address that is nobody's.
    world.run(secs(20));
    world.heal_and_audit().unwrap();
}

#[test]
fn a_knock_of_another_version_is_told_both_versions() {
    let mut world = probe_match(1, &json!({}));
    let knock = Handshake::Knock { version: 1, nonce: [1; 8] }.encode();
    let answer = answers(&mut world, stranger(), &knock).remove(0).1;
    assert!(matches!(Handshake::decode(&answer), Some(Handshake::WrongVersion { version: 2, .. })));

    let mut dialler = Dialler::new(&mut Entropy::new(&[1]), None, Time::ZERO);
    let knock = dialler.poll_datagram(Time::ZERO).unwrap();
    let Some(Handshake::Knock { nonce, .. }) = Handshake::decode(&knock) else { panic!() };
    let refusal = Handshake::WrongVersion { version: 200, nonce }.encode();
    let error = dialler.handle_datagram(&refusal, Time::ZERO).unwrap_err();
    assert!(error.to_string().contains("version 2 and the relay version 200"));
}

#[test]
fn a_path_that_drops_large_datagrams_gets_small_ones_from_the_start_or_once_it_begins_to() {
    let mut world = probe_match(1, &json!({"ballast_bytes": 50_000}));
    let early = world.add(|_| ());
    world[early].path.max_datagram_bytes = 1000;
    assert!(until_live(&mut world, early) < secs(2));

    let late = world.add(|_| ());
    world[late].path.impairment = link(40, 0, 0.0);
    world.run_until(secs(1), |world| world[late].client.header().is_some()).unwrap();
    world[late].path.max_datagram_bytes = 1000;
    assert!(until_live(&mut world, late) < secs(7));
    world.heal_and_audit().unwrap();
}
