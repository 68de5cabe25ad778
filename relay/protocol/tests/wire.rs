//! The wire, byte by byte, and the link on a bad network.

use std::time::Duration;

use bytes::Bytes;
use tickwire_protocol::wire::udp::{MAX_DATAGRAM_BYTES, SealedLink};
use tickwire_protocol::wire::{
    Cipher, Initiator, Lane, Link, MAX_PACKET_BYTES, Records, Responder, Side, TickCodec, ToClient,
};
use tickwire_protocol::{DelayLine, Impairment, RelaySecret, Time};
use tickwire_sim::{Event, LeaveReason, Rng, Seat, TickEvents};

fn links() -> (Link, Link) {
    (Link::new(Side::Relay, MAX_PACKET_BYTES), Link::new(Side::Client, MAX_PACKET_BYTES))
}

/// The relay's and the client's.
fn ciphers() -> (Cipher, Cipher) {
    let (mut initiator, request) = Initiator::start([1; 32], None);
    let responder =
        Responder { secret: RelaySecret::new([2; 32]), ephemeral: [3; 32], shared_key: None };
    let (answer, cipher) = responder.answer(&request).unwrap();
    (cipher, initiator.finish(&answer).unwrap())
}

fn sealed_links() -> (SealedLink, SealedLink) {
    let (relay, client) = ciphers();
    let link = |side, cipher| SealedLink::new(side, [0; 4], cipher, MAX_DATAGRAM_BYTES);
    (link(Side::Relay, relay), link(Side::Client, client))
}

fn seal_next(link: &mut SealedLink, now: Time) -> Option<Vec<u8>> {
    let mut datagram = Vec::new();
    link.write_next(now, &mut Vec::new(), &mut datagram).then_some(datagram)
}

fn unseal(link: &SealedLink, datagram: &[u8]) -> Option<Vec<u8>> {
    let mut packet = Vec::new();
    link.unseal(datagram, &mut packet).map(|()| packet)
}

fn command(seat: u8, json: &str) -> Event<tickwire_sim::Plain> {
    Event::Do { seat: Seat(seat), command: serde_json::from_str(json).unwrap() }
}

#[test]
fn an_account_or_a_value_is_read_only_as_part_of_its_join() {
    let (seat, id) = (Seat(1), tickwire_sim::PlayerId::of(&[1; 16]));
    let join = || Event::Join { seat, name: "ada".parse().unwrap(), id };
    let account = || Event::Account { seat, account: "u1".parse().unwrap() };
    let data = |seat| Event::Data { seat, data: Default::default() };
    let reads = |events: Vec<_>| {
        let bytes = TickCodec::default().encode(&TickEvents { events, sync: false });
        TickCodec::default().decode(&bytes).is_ok()
    };
    assert!(reads(vec![join(), account(), data(seat)]) && reads(vec![join(), data(seat)]));
    for events in [
        vec![data(seat)],
        vec![Event::Away { seat }, account()],
        vec![join(), data(Seat(2))],
        vec![join(), data(seat), account()],
        vec![join(), data(seat), data(seat)],
    ] {
        assert!(!reads(events.clone()), "{events:?}");
    }
}

#[test]
fn a_command_is_spelt_out_once_between_syncs_and_then_takes_a_byte() {
    let (mut writer, mut reader) = (TickCodec::default(), TickCodec::default());
    let mut sent = |events: Vec<_>, sync| {
        let tick = TickEvents { events, sync };
        let bytes = writer.encode(&tick);
        assert_eq!(reader.decode(&bytes), Ok(tick));
        bytes
    };
    let (up, spelt_out) = (r#"{"Turn":"Up"}"#, &b"\x1e\x03\xf0\x09\x81\xa4Turn\xa2Up"[..]);
    assert_eq!(sent(vec![], false), &b""[..]);
    assert_eq!(sent(vec![command(3, up)], false), spelt_out);
    sent(vec![command(0, r#"{"Aim":[1,2]}"#)], false);
    let events =
        vec![command(5, up), command(6, r#"{"Aim":[-1,300]}"#), Event::Away { seat: Seat(7) }];
    assert_eq!(sent(events, false), &b"\x1e\x05\x00\x06\x01\xff\xcd\x01\x2c\x07\xf2"[..]);
    let events = vec![command(5, up), command(6, r#"{"Aim":[3,4]}"#)];
    assert_eq!(sent(events, false), &[0x20 + 5, 0x20 + 8 + 6, 3, 4][..], "eight seats are known");
    assert_eq!(sent(vec![command(230, up)], false), &b"\x1e\xe6\x00"[..]);
    assert_eq!(sent(vec![command(224, up)], false), &b"\x1e\xe0\x00"[..], "it is beyond a byte");
    assert_eq!(
        sent(vec![Event::Leave { seat: Seat(1), reason: LeaveReason::Timeout }], true),
        &b"\x1f\x01\xf4\x01"[..]
    );
    assert_eq!(sent(vec![command(3, up)], false), spelt_out);
}

#[test]
fn a_full_codebook_still_carries_every_command() {
    let events =
        (0..1000).map(|index| command(0, &format!(r#"["word{}",{index},null,true]"#, index % 400)));
    let tick = TickEvents { events: events.collect(), sync: false };
    assert_eq!(TickCodec::default().decode(&TickCodec::default().encode(&tick)), Ok(tick));
}

#[test]
fn a_refusal_of_another_version_has_a_form_that_every_version_reads() {
    let reason = Records::request(b"TW\x09whatever").unwrap_err().to_string();
    assert!(reason.contains("version 9 and the relay version 2"));
    assert_eq!(ToClient::Refused("no".into()).encode(), &b"\x00\x02no"[..]);
}

#[test]
fn a_packet_repeats_what_is_unacknowledged_so_a_loss_costs_no_round_trip() {
    let (mut relay, mut client) = links();
    let mut packet_with = |message: &'static str, ms: u64| {
        relay.send(Lane::Live, &message.into());
        relay.poll_packet(Time::from_micros(ms * 1000)).unwrap().1
    };
    let (first, second) = (packet_with("a", 100), packet_with("bc", 133));
    assert_eq!(second, b"\x41\x01\x00\x02a\x04bc");
    for packet in [&second, &first, &second] {
        client.handle_packet(packet, Time::ZERO).unwrap();
    }
    assert_eq!(Vec::from_iter(std::iter::from_fn(|| client.poll_message())), ["a", "bc"]);
}

#[test]
fn a_payload_is_compressed_only_where_that_makes_it_smaller() {
    let mut rng = Rng::new(1);
    let size_of = |message: Vec<u8>| {
        let (mut relay, mut client) = links();
        relay.send(Lane::Live, &message.clone().into());
        let (_, packet) = relay.poll_packet(Time::ZERO).unwrap();
        client.handle_packet(&packet, Time::ZERO).unwrap();
        assert_eq!(client.poll_message().unwrap(), message);
        packet.len()
    };
    assert!(size_of(b"tick".repeat(250)) < 100);
    assert_eq!(size_of(Vec::from_iter((0..1000).map(|_| rng.next_u32() as u8))), 1005);
}

#[test]
fn numbers_wrap_with_losses_on_both_sides_and_an_old_packet_stays_old() {
    let (mut relay, mut client) = sealed_links();
    let (mut received, mut early_packet) = (0_u32, Vec::new());
    for number in 0_u32..140_000 {
        let now = Time::from_micros(u64::from(number) * 33_000);
        relay.link.send(Lane::Live, &Bytes::copy_from_slice(&number.to_le_bytes()));
        let datagram = seal_next(&mut relay, now).unwrap();
        assert_eq!(datagram[1], number as u8, "one packet for each message");
        if number == 100 {
            early_packet.clone_from(&datagram);
        } else if number % 256 == 99 && number > 100 {
            assert_eq!(unseal(&client, &early_packet), None);
        }
        if matches!(number % 65_536, 65_530..=65_533 | 65_535 | 0..=2 | 4) {
            continue;
        }
        client.link.handle_packet(&unseal(&client, &datagram).unwrap(), now).unwrap();
        assert_eq!(unseal(&client, &datagram), None, "a repeat");
        while let Some(message) = client.link.poll_message() {
            assert_eq!(message[..], received.to_le_bytes());
            received += 1;
        }
        assert_eq!(received, number + 1, "the packet made up for every loss before it");
        if let Some((_, ack)) = client.link.poll_packet(now) {
            relay.link.handle_packet(&ack, now).unwrap();
        }
    }
}

#[test]
fn brief_numbers_are_never_misread_after_an_outage_or_when_overtaken() {
    let (mut relay, mut client) = sealed_links();
    let (mut sent, mut received, mut held_up) = (0_u32, 0_u32, None);
    for step in 0..2000 {
        let now = Time::from_micros(step * 33_000);
        // A burst puts the held-up packet's segments a byte's worth behind.
        for _ in 0..if step % 100 == 11 { 200 } else { 1 } {
            relay.link.send(Lane::Live, &Bytes::copy_from_slice(&sent.to_le_bytes()[..2]));
            sent += 1;
        }
        let mut datagrams = Vec::from_iter(std::iter::from_fn(|| seal_next(&mut relay, now)));
        match step % 100 {
            10 => held_up = datagrams.pop(),
            12 => datagrams.extend(held_up.take()),
            _ => {}
        }
        for datagram in datagrams.iter().filter(|_| !(500..800).contains(&step)) {
            let packet = unseal(&client, datagram).expect("its number is read");
            client.link.handle_packet(&packet, now).unwrap();
        }
        while let Some(message) = client.link.poll_message() {
            assert_eq!(message[..], received.to_le_bytes()[..2]);
            received += 1;
        }
        while let Some((_, ack)) = client.link.poll_packet(now) {
            relay.link.handle_packet(&ack, now).unwrap();
        }
    }
    assert_eq!(received, sent);
}

#[test]
fn messages_of_any_size_arrive_once_and_in_order_on_each_lane() {
    for seed in 0..20 {
        let mut rng = Rng::new(seed);
        let mut weather = Impairment::default();
        weather.lag = Duration::from_millis(rng.below(400).into());
        weather.jitter = Duration::from_millis(rng.below(50).into());
        weather.loss_percent = rng.below(40) as f32;
        let (mut relay, mut client) = links();
        let (mut down, mut up) = (DelayLine::new(seed), DelayLine::new(!seed));
        let (mut sent, mut received): ([Vec<Bytes>; 2], [Vec<Bytes>; 2]) = Default::default();
        for ms in 0..120_000 {
            let now = Time::from_micros(ms * 1000);
            if ms < 3000 && rng.chance(1, 20) {
                let (lane, longest) = (rng.below(2) as usize, *rng.pick(&[8, 1200, 9000]).unwrap());
                let message = std::iter::once(lane as u8)
                    .chain((0..rng.below(longest)).map(|_| rng.next_u32() as u8));
                sent[lane].push(message.collect());
                relay.send([Lane::Live, Lane::Bulk][lane], sent[lane].last().unwrap());
            }
            for (link, out) in [(&mut relay, &mut down), (&mut client, &mut up)] {
                while let Some((_, packet)) = link.poll_packet(now) {
                    assert!(packet.len() <= MAX_PACKET_BYTES);
                    out.push_datagram(packet, &weather, now);
                }
                assert!(link.poll_timeout().is_none_or(|due| due > now), "it would spin");
            }
            for (link, arriving) in [(&mut relay, &mut up), (&mut client, &mut down)] {
                while let Some(packet) = arriving.pop(now) {
                    link.handle_packet(&packet, now).unwrap();
                }
            }
            while let Some(message) = client.poll_message() {
                received[usize::from(message[0])].push(message);
            }
            if ms >= 3000 && relay.unacknowledged_bytes() == 0 {
                break;
            }
        }
        assert!(received == sent && relay.poll_timeout().is_none(), "seed {seed}");
    }
}

/// A crowded room's ticks hardly shrink, and trying each for each reader would take all of a relay's time.
#[test]
fn after_a_packet_that_hardly_shrinks_deflate_rests_and_then_is_tried_again() {
    let (mut relay, mut client) = links();
    let mut now = Time::ZERO;
    let mut packet_bytes = |message: Vec<u8>| {
        relay.send(Lane::Live, &message.into());
        let (_, packet) = relay.poll_packet(now).unwrap();
        client.handle_packet(&packet, now).unwrap();
        now += Duration::from_millis(250);
        relay.handle_packet(&client.poll_packet(now).unwrap().1, now).unwrap();
        packet.len()
    };
    assert!(packet_bytes(vec![0; 400]) < 100);
    let mut rng = Rng::new(1);
    packet_bytes((0..400).map(|_| rng.next_u32() as u8).collect());
    assert_eq!((0..1000).take_while(|_| packet_bytes(vec![0; 400]) > 400).count(), 128);
}

#[test]
fn a_record_that_is_altered_cut_repeated_or_moved_does_not_open() {
    let ends = || {
        let (relay, client) = ciphers();
        (Records::new(relay), Records::new(client))
    };
    let long = Vec::from_iter((0..150_000).map(|index| index as u8));
    let (mut relay, mut client) = ends();
    let [first, part, second] = [(Lane::Live, &long[..]), (Lane::Bulk, b""), (Lane::Live, b"hi")]
        .map(|(lane, message)| relay.seal(lane, message));
    assert_eq!(first.len(), Records::sealed_bytes(long.len()));
    assert_eq!(
        [&part, &first, &second].map(|it| client.open(it).unwrap()),
        [&[][..], &long, b"hi"]
    );
    assert!(client.open(&second).is_err(), "a repeat");

    let flipped = |at: usize| [&first[..at], &[first[at] ^ 1], &first[at + 1..]].concat();
    let cut_between_records = first[..1 + 65_535].to_vec();
    for forged in [second, flipped(0), flipped(1), flipped(70_000), cut_between_records, vec![]] {
        assert!(ends().1.open(&forged).is_err());
    }
    assert!(ends().0.open(&first).is_err(), "it was sent back to its sender");
}

#[test]
fn a_datagram_with_any_bit_flipped_does_not_open() {
    let (relay, mut client) = sealed_links();
    client.link.send(Lane::Live, &"attack at dawn".into());
    let datagram = seal_next(&mut client, Time::ZERO).unwrap();
    assert!(unseal(&relay, &datagram).unwrap().ends_with(b"attack at dawn"));
    for bit in 0..8 * datagram.len() {
        let mut altered = datagram.clone();
        altered[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(unseal(&relay, &altered), None, "bit {bit}");
    }
}
