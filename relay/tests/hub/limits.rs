//! Each limit binds where it is set, and only whom it should.

use std::time::Duration;

use tickwire_protocol::Line;
use tickwire_protocol::wire::udp::{Dialler, FULL};
use tickwire_protocol::wire::{Entropy, Initiator, Lane, Ping, Records, ToClient, ToRelay};
use tickwire_relay::{ConnectionId, Limits, Output};

use crate::support::{FRIEND, Relay, STRANGER, hello, state};

const MINUTE: Duration = Duration::from_mins(1);

#[test]
fn a_limit_that_clients_could_not_keep_is_refused_with_its_range() {
    let mut limits = Limits::default();
    limits.command_bytes += 1;
    let words = "the limit on a command's bytes must be from 1 to 65536, not 65537";
    assert_eq!(limits.validate().unwrap_err().to_string(), words);
}

#[test]
fn one_address_opens_only_so_many_rooms_and_can_still_enter_others() {
    let mut relay = Relay::within(|limits| limits.new_rooms_per_minute = 3);
    let fates = ["a", "b", "c", "d"].map(|room| relay.knock(STRANGER, &hello(room, 1, None)));
    assert!(
        fates[2] == "welcome" && fates[3].starts_with("later: too many new rooms"),
        "{fates:?}"
    );
    assert_eq!(relay.knock(STRANGER, &hello("a", 2, None)), "welcome");
    assert_eq!(relay.knock(FRIEND, &hello("d", 1, None)), "welcome");
    relay.run(MINUTE / 3);
    assert_eq!(relay.knock(STRANGER, &hello("e", 1, None)), "welcome");
}

#[test]
fn one_address_says_hello_only_so_often_unless_it_is_this_machine() {
    let mut relay = Relay::within(|limits| limits.connections_per_address = 4);
    for (from, welcomed) in [(STRANGER, 4), ("::1", 9)] {
        let fates = (0..9).map(|who| relay.knock(from, &hello("a", who, None)));
        assert_eq!(fates.filter(|fate| fate == "welcome").count(), welcomed);
    }
}

#[test]
fn a_new_room_takes_the_place_of_the_longest_idle_and_of_no_other() {
    let mut relay = Relay::within(|limits| limits.rooms = 3);
    let [first, second, _] = ["a", "b", "c"].map(|room| relay.dial(FRIEND, &hello(room, 1, None)));
    assert!(relay.knock(FRIEND, &hello("d", 1, None)).ends_with("limit of 3 rooms"));
    relay.hang_up(second);
    relay.run(Duration::from_secs(1));
    relay.hang_up(first);
    assert_eq!(relay.knock(FRIEND, &hello("d", 1, None)), "welcome");
    assert_eq!(["a", "b", "c"].map(|room| relay.has_room(room)), [true, false, true]);
}

#[test]
fn an_idle_room_leaves_memory_and_the_standing_one_does_not() {
    let mut relay = Relay::within(|limits| limits.idle_time = MINUTE);
    relay.hub.open_standing_room(crate::support::header("standing"), None, relay.now);
    let visitor = relay.dial(FRIEND, &hello("a", 1, None));
    relay.hang_up(visitor);
    relay.run(MINUTE - Duration::from_millis(1));
    assert!(relay.has_room("a"));
    relay.run(Duration::from_millis(1));
    assert!(
        !relay.has_room("a") && relay.has_room("standing") && relay.hub.poll_timeout().is_none()
    );
    assert!(matches!(&relay.other_outputs[..], [Output::RoomClosed(room)] if room.as_str() == "a"));
}

#[test]
fn a_room_full_of_spectators_still_takes_its_players_back() {
    let mut relay = Relay::within(|limits| limits.spectators = 1);
    let mut player = hello("a", 0, None);
    player.hello.header.grace_ms = 5000;
    let seated = relay.sit(&player);
    relay.hang_up(seated);
    let fates = [1, 2, 3, 4].map(|who| relay.knock(STRANGER, &hello("a", who, None)));
    assert!(fates[2] == "welcome" && fates[3].ends_with("limit of 3 connections"), "{fates:?}");
    assert_eq!(relay.knock(FRIEND, &player), "welcome");
}

#[test]
fn a_command_s_size_and_depth_are_held_to_the_relay_s_limits() {
    for (command, is_taken) in
        [("[[1,2]]", true), ("[[[1]]]", false), (r#""8 bytes""#, true), (r#""9 bytes!""#, false)]
    {
        let mut relay =
            Relay::within(|limits| (limits.command_bytes, limits.command_depth) = (8, 2));
        let player = relay.sit(&hello("a", 0, None));
        relay.command(player, 0, command);
        let refusal =
            "refused: in this room a command has at most 8 bytes, and nests at most 2 deep";
        assert_eq!(relay.fate(player), if is_taken { "welcome" } else { refusal }, "{command}");
    }
}

#[test]
fn commands_beyond_the_rate_wait() {
    let mut relay = Relay::within(|limits| limits.command_bytes_per_second = 330);
    let player = relay.sit(&hello("a", 0, None));
    (0..200).for_each(|number| relay.command(player, number, "1"));
    relay.run(Duration::from_secs(1));
    let ran = |line: &Line| if let Line::Tick(2.., tick) = line { tick.events.len() } else { 0 };
    // What a seat can save up, and then ten a second.
    assert_eq!(relay.lines.iter().map(ran).sum::<usize>(), 2048 / 33 + 9);
}

#[test]
fn a_flood_of_messages_that_do_nothing_is_cut_off() {
    let mut relay = Relay::within(|_| ());
    let flooder = relay.dial(STRANGER, &hello("a", 0, None));
    let taken = (0..100_000).take_while(|_| {
        relay.say(flooder, &ToRelay::Stand);
        relay.fate(flooder) == "welcome"
    });
    assert_eq!(taken.count(), 16_384);
    assert_eq!(relay.fate(flooder), "later: this client sent too many messages");
}

#[test]
fn a_snapshot_is_held_to_the_limit_once_it_is_unzipped() {
    for (bytes, fate) in [(1000, "welcome"), (1001, "refused: the state has over 1000 bytes")] {
        let mut relay = Relay::within(|limits| limits.snapshot_bytes = 1000);
        let player = relay.sit(&hello("a", 0, None));
        relay.upload(player, &state(bytes), &state(bytes).compress());
        assert_eq!(relay.fate(player), fate);
    }
}

#[test]
fn a_large_snapshot_is_unzipped_elsewhere_even_if_it_claims_to_be_small() {
    let (large, has_snapshot) = (state(1 << 20), |relay: &Relay| {
        relay.lines.iter().any(|line| matches!(line, Line::Snapshot(_)))
    });
    let mut relay = Relay::with(|setup| setup.has_workers = true);
    let player = relay.sit(&hello("a", 0, None));
    relay.upload(player, &large, &large.compress());
    let Some(Output::Unzip(unzip)) = relay.other_outputs.pop().filter(|_| !has_snapshot(&relay))
    else {
        panic!("it was unzipped here")
    };
    relay.hub.handle_verdict(unzip.run(), relay.now);
    relay.collect();
    assert!(has_snapshot(&relay));

    let mut understated = large.compress().as_bytes().to_vec();
    *understated.last_chunk_mut().unwrap() = [1, 0, 0, 0];
    let liar = relay.sit(&hello("b", 0, None));
    relay.upload(liar, &large, &understated.into());
    assert_eq!(relay.fate(liar), "refused: the state has over 65536 bytes");
}

#[test]
fn a_room_whose_history_is_full_stops_its_clock() {
    let mut relay = Relay::within(|limits| limits.history_bytes = 64 << 10);
    let watcher = relay.dial(FRIEND, &hello("a", 0, None));
    for _ in 0..300 {
        relay.say(watcher, &ToRelay::Stand);
        relay.run(Duration::from_secs(1));
    }
    let tick =
        |line: &Line| if let Line::Tick(tick, _) | Line::Quiet(tick) = line { *tick } else { 0 };
    // An empty tick weighs 64 bytes.
    assert_eq!(relay.lines.iter().map(tick).max().unwrap() / 10, (64 << 10) / 64 / 10);
}

/// Passes datagrams for `span`, in which the client pings. It hears the relay only if it `reads`.
fn exchange(
    relay: &mut Relay,
    port: u16,
    client: &mut Dialler,
    span: Duration,
    reads: bool,
) -> Result<(), String> {
    let (address, end) = (format!("{STRANGER}:{port}").parse().unwrap(), relay.now + span);
    while relay.now < end {
        let was_open = client.binding().is_some();
        while let Some(datagram) = client.poll_datagram(relay.now) {
            relay.hub.handle_datagram(address, &datagram, relay.now);
        }
        relay.hub.handle_timeout(relay.now);
        for (_, datagram) in
            relay.hub.poll_datagrams(relay.now).filter(|(to, _)| *to == address && reads)
        {
            client.handle_datagram(&datagram, relay.now).map_err(|why| why.to_string())?;
        }
        let ping = Ping { backlog_ticks: 0, round_trip_ms: 0, wants_lateness: false };
        let mut message = ToRelay::Ping(ping).encode();
        if let Some(binding) = client.binding().filter(|_| !was_open) {
            let caller = hello("a", port as u8, None);
            message = caller.identity.sign(caller.hello, &binding);
        }
        client.send(Lane::Live, &message);
        relay.now += Duration::from_millis(100);
    }
    Ok(())
}

#[test]
fn over_udp_a_full_relay_says_so_and_one_who_never_reads_loses_their_place() {
    let mut relay = Relay::within(|limits| limits.connections_per_address = 1);
    let second = Duration::from_secs(1);
    let dial = |relay: &mut Relay, port: u16| {
        let mut client = Dialler::new(&mut Entropy::new(&[port as u8]), None, relay.now);
        exchange(relay, port, &mut client, second, true).map(|()| client)
    };
    let mut first = dial(&mut relay, 1).unwrap();
    exchange(&mut relay, 1, &mut first, MINUTE, true).unwrap();
    assert_eq!(dial(&mut relay, 2).err().unwrap(), FULL);
    exchange(&mut relay, 1, &mut first, 17 * second, false).unwrap();
    assert!(dial(&mut relay, 3).unwrap().poll_message().is_some());
}

#[test]
fn a_flood_of_handshakes_costs_the_rooms_no_cryptography_and_no_tick() {
    let mut relay = Relay::with(|setup| {
        (setup.has_workers, setup.limits.connections_per_address) = (true, 20);
    });
    let player = relay.sit(&hello("a", 0, None));
    relay.holds_jobs = true;
    let opening = Records::opening(&Initiator::start([1; 32], None).1);
    let flood = Vec::from_iter((1000..1500).map(ConnectionId));
    for &id in &flood {
        relay.hub.handle_connect(id, STRANGER.parse().unwrap(), None, relay.now);
        relay.hub.handle_message(id, &opening, relay.now);
    }
    relay.run(Duration::from_secs(1));
    let is_job = |output: &&Output| matches!(output, Output::Authenticate(_));
    assert_eq!(relay.other_outputs.iter().filter(is_job).count(), 20);
    assert!(
        flood[20..].iter().all(|id| relay.fate(*id).starts_with("later: too many connections"))
    );
    assert!(relay.told[&player].iter().filter(|it| matches!(it, ToClient::Tick(_))).count() >= 10);

    relay.run(Limits::default().handshake_time);
    assert!(flood[..20].iter().all(|id| relay.fate(*id) == "later: its handshake took too long"));
    assert_eq!(relay.hub.connections(), 1);
}
