//! Keeping and losing a seat.

use serde_json::json;
use tickwire_client::{Failure, Notice, Refusal, Status};
use tickwire_games::snake::{Snake, SnakeBot};
use tickwire_netsim::Transport;
use tickwire_netsim::probe::{Command, Counter};
use tickwire_protocol::Line;
use tickwire_protocol::wire::{Hello, ToRelay};
use tickwire_relay::ConnectionId;
use tickwire_sim::{Event, LeaveReason, Seat};

use crate::support::*;

#[test]
fn everybody_sees_each_leave_on_the_same_tick() {
    let mut world = probe_match(6, &json!({}));
    let spectator = world.add(|_| ());
    for (index, round_trip_ms) in [(0, 20), (1, 300), (2, 120), (spectator, 500)] {
        world[index].path.impairment = link(round_trip_ms, 15, 10.0);
    }
    world.run(secs(4));
    let now = world.now();
    world[3].client.quit();
    world[4].kill(now);
    world[5].frozen_until = now + secs(9);
    world.run(secs(12));
    world.heal_and_audit().unwrap();

    let logged = leaves(&world.log);
    assert_eq!(logged.len(), 3);
    for witness in [0, 1, 2, spectator] {
        assert_eq!(leaves(&world[witness].recording), logged);
    }
}

#[test]
fn a_goodbye_frees_the_seat_at_once_and_a_crash_after_the_grace_time() {
    let mut world = world::<Snake>(&json!({}));
    for _ in 0..3 {
        let index = world.add_player::<SnakeBot>();
        world[index].transport = Transport::WebSocket;
        until_seated(&mut world, index);
    }
    let (now, tick) = (world.now(), world[0].tick());
    world[1].client.quit();
    world[2].kill(now);
    world.run(secs(5));
    let leave = |seat, reason| Event::Leave { seat: Seat(seat), reason };
    let expected =
        [(tick + 1, leave(1, LeaveReason::Quit)), (tick + 31, leave(2, LeaveReason::Timeout))];
    assert_eq!(leaves(&world.log), expected);
    assert!(events(&world.log).any(|event| event == (tick + 1, &Event::Away { seat: Seat(2) })));
    assert_eq!(world[1].client.status(), Status::Left);
}

#[test]
fn a_two_second_outage_and_a_new_address_keep_the_seat_and_the_snake() {
    for carrier in [Transport::Udp, Transport::WebSocket] {
        let mut world = world::<Snake>(&json!({}));
        let (player, _) = (world.add_player::<SnakeBot>(), world.add_player::<SnakeBot>());
        (world[player].transport, world[player].path.impairment) = (carrier, link(100, 10, 2.0));
        world.run(secs(10));
        let seat = world[player].client.seat();
        world[player].path.down_until = world.now() + secs(2);
        world.run(secs(5));
        world[player].change_address();
        world.run(secs(1));
        assert!(is_live(&world[player]));
        world.heal_and_audit().unwrap();
        assert_eq!((world[player].client.seat(), leaves(&world.log)), (seat, vec![]));
        assert_eq!(world[player].client.stats().reconnects, 0, "the link itself survived");
    }
}

#[test]
fn a_reconnection_within_the_grace_time_loses_and_doubles_nothing() {
    for carrier in [Transport::Udp, Transport::WebSocket] {
        let mut world = probe_match(2, &json!({}));
        world[1].transport = carrier;
        for _ in 0..3 {
            world[1].path.down_until = world.now() + secs(4);
            (0..10).for_each(|number| world[1].send(&Command::Number(number)).unwrap());
            world.run(secs(8));
        }
        world.heal_and_audit().unwrap();
        let stats = world[1].client.stats();
        assert_eq!(
            (stats.reconnects, stats.commands_applied, leaves(&world.log)),
            (3, stats.commands_sent, vec![])
        );
        let parts = world[1].recording.iter().filter(|line| matches!(line, Line::Header(_)));
        assert_eq!(parts.count(), 1, "it was sent the ticks that it missed");
    }
}

#[test]
fn after_the_grace_time_a_player_returns_as_a_newcomer_with_the_same_id() {
    let mut world = probe_match(2, &json!({}));
    world[1].rest();
    world.run(secs(1));
    world[1].path.down_until = world.now() + secs(30);
    (0..3).for_each(|number| world[1].send(&Command::Number(number)).unwrap());
    world.run(secs(32));
    world.heal_and_audit().unwrap();
    let seated = Notice::Seated(Seat(1));
    assert_eq!(
        world[1].notices,
        [seated.clone(), Notice::Reconnected, Notice::CommandsRefused(3), seated]
    );
    let joins = events(&world.log)
        .filter(|(_, event)| matches!(event, Event::Join { id, .. } if *id == world[1].id));
    assert_eq!(joins.count(), 2);
}

#[test]
fn a_second_client_with_the_same_secret_takes_the_seat_over() {
    let mut world = probe_match(1, &json!({}));
    let (first, second) = (world.add(|options| options.secret = [9; 16]), 2);
    world[first].play::<Counter>();
    world.run(secs(3));
    world.add(|options| options.secret = [9; 16]);
    until_seated(&mut world, second);
    world[second].send(&Command::Number(77)).unwrap();
    world.run(secs(1));
    assert!(matches!(world[first].client.status(), Status::Failed(Failure::Refused(_))));
    assert_eq!(
        (world[0].client.confirmed().unwrap().game().last[1].0, leaves(&world.log)),
        (77, vec![])
    );
}

#[test]
fn a_burst_after_a_freeze_is_spread_over_ticks_and_drops_nobody() {
    let mut world = probe_match(4, &json!({}));
    world[3].rest();
    world.run(secs(1));
    world[3].frozen_until = world.now() + secs(1);
    let results = Vec::from_iter((0..900).map(|number| world[3].send(&Command::Number(number))));
    assert_eq!(results, [vec![Ok(()); 256], vec![Err(Refusal::TooMany); 644]].concat());
    assert!(longest_gap(&mut world, 0, secs(5), |_| false) <= NO_GAP);
    world.heal_and_audit().unwrap();

    let size = |line: &Line| if let Line::Tick(_, closed) = line { closed.events.len() } else { 0 };
    assert!(world.log.iter().map(size).max().unwrap() <= 64 + 3);
    assert_eq!(leaves(&world.log), []);
}

#[test]
fn a_client_that_ignores_the_queue_limit_is_told_and_alone_is_dropped() {
    let mut world = probe_match(3, &json!({}));
    world[2].faulty = true;
    world[2].tamper =
        Some(Box::new(|message| match message {
            ToRelay::Command { number, tick, coded } => Vec::from_iter((0..5000).map(|extra| {
                ToRelay::Command { number: number + extra, tick, coded: coded.clone() }
            })),
            other => vec![other],
        }));
    assert!(longest_gap(&mut world, 0, secs(10), |_| false) <= NO_GAP);
    let Status::Failed(failure) = world[2].client.status() else { panic!("it is still there") };
    assert!(failure.to_string().contains("faster than the room takes them"), "{failure}");
    assert_eq!(leaves(&world.log).len(), 1);
    world.heal_and_audit().unwrap();
}

#[test]
fn a_command_that_is_too_large_is_refused_at_once() {
    let mut world = probe_match(1, &json!({}));
    assert_eq!(world[0].send(&Command::Say("x".repeat(1017))), Err(Refusal::TooLarge(1025)));
    world[0].send(&Command::Say("x".repeat(1016))).unwrap();
    world.heal_and_audit().unwrap();
}

#[test]
fn a_hello_that_was_held_up_does_not_oust_the_link_that_replaced_it() {
    let mut world = probe_match(1, &json!({}));
    let player = world.add(|options| options.secret = [9; 16]);
    world[player].play::<Counter>();
    world.run(secs(1));
    world[player].path.down_until = world.now() + secs(3);
    world.run(secs(5));

    world.say_hello(ConnectionId(1 << 16 | 999), [9; 16], Hello::new(world.header.clone()));
    world.heal_and_audit().unwrap();
    assert_eq!(world[player].notices, [Notice::Seated(Seat(1)), Notice::Reconnected]);
}
