//! Large commands and large states.

use std::time::Duration;

use serde_json::json;
use tickwire_client::{Notice, Refusal};
use tickwire_netsim::probe::{Command, Probe, noise};
use tickwire_netsim::{Transport, World};
use tickwire_protocol::Line;
use tickwire_protocol::wire::limits::MAX_COMMAND_BYTES;
use tickwire_sim::{Event, Plain, Rng, Seat, StateBytes, Tick};

use crate::support::{
    events, header, link, longest_gap, ms, probe_match, secs, snapshots, until_seated,
};

/// Three players at a round trip of 100 ms, in a room that takes the largest commands.
fn strategy_room() -> World<Probe> {
    let mut header = header::<Probe>(&json!({}));
    header.command_bytes = MAX_COMMAND_BYTES;
    let mut world = World::new(header, None);
    for _ in 0..3 {
        let index = world.add(|options| options.predict = false);
        world[index].path.impairment = link(100, 0, 0.0);
        world[index].sit();
        until_seated(&mut world, index);
    }
    world.run(secs(3));
    world
}

/// A command with just this many bytes.
fn order(bytes: usize) -> Command {
    let command = Command::Say(noise(bytes - 8, &mut Rng::new(bytes as u64)));
    assert_eq!(Plain::encode(&command).unwrap().as_bytes().len(), bytes);
    command
}

/// The ticks in which the commands of `seat` have run.
fn ran(world: &World<Probe>, seat: u8) -> Vec<Tick> {
    let is_own = |event: &Event<Plain>| matches!(event, Event::Do { seat: it, .. } if it.0 == seat);
    events(&world.log).filter(|(_, event)| is_own(event)).map(|(tick, _)| tick).collect()
}

#[test]
fn an_order_to_hundreds_or_thousands_runs_as_one_command_within_a_few_ticks() {
    // An id takes a byte in an `IdSet`, and three in a plain list.
    for (units, id_bytes, most_ticks) in [(400, 3, 0), (5_000, 1, 2), (5_000, 3, 6)] {
        let mut world = strategy_room();
        world[0].send(&order(id_bytes * units + 20)).unwrap();
        world[1].send(&Command::Number(1)).unwrap();
        world.run(secs(2));
        let (&[large], &[small]) = (&ran(&world, 0)[..], &ran(&world, 1)[..]) else {
            panic!("each sent one command");
        };
        assert!(large <= small + most_ticks, "{units} units took {} ticks more", large - small);
        world.heal_and_audit().unwrap();
    }
}

#[test]
fn the_largest_command_holds_up_no_other_seat_even_on_its_own_connection() {
    let delays = |with_large: bool| {
        let mut world = strategy_room();
        world[0].client.local(1).sit("couch".parse().unwrap());
        world.run(secs(3));
        if with_large {
            world[0].send(&order(MAX_COMMAND_BYTES)).unwrap();
            world[0].send(&Command::Number(7)).unwrap();
        }
        let mut gap = Duration::ZERO;
        for number in 0..15 {
            world[1].send(&Command::Number(number)).unwrap();
            world[0].send_as(1, &Command::Number(number)).unwrap();
            gap = gap.max(longest_gap(&mut world, 2, ms(100), |_| false));
        }
        world.run(secs(1));
        assert_eq!(ran(&world, 0).len(), if with_large { 2 } else { 0 });
        world.heal_and_audit().unwrap();
        (ran(&world, 1), ran(&world, 3), gap)
    };
    let ((rival, couch, gap), calm) = (delays(true), delays(false));
    assert_eq!(rival, calm.0);
    assert!(couch.iter().zip(&calm.1).all(|(tick, calm)| *tick <= calm + 1), "{couch:?} {calm:?}");
    assert!(gap <= calm.2 + ms(34), "ticks paused for {gap:?}");
}

#[test]
fn large_commands_outlast_loss_syncs_a_restart_and_a_goodbye() {
    let mut world = strategy_room();
    let streamed = world.add(|_| ());
    world[streamed].transport = Transport::WebSocket;
    (0..3).for_each(|index| world[index].path.impairment = link(100, 20, 10.0));
    for round in 0..6 {
        (0..3).for_each(|index| world[index].send(&order(30_000 + 1000 * round + index)).unwrap());
        world.run(ms(300));
        match round {
            1 => world[0].client.request_sync(),
            2 => _ = world.add(|_| ()),
            3 => world.restart(),
            5 => world[2].client.quit(),
            _ => {}
        }
        world.run(secs(4));
    }
    world.heal_and_audit().unwrap();
    assert_eq!([0, 1, 2].map(|seat| ran(&world, seat).len()), [6; 3]);
}

#[test]
fn a_command_over_its_rooms_limit_is_refused() {
    let mut world = probe_match(1, &json!({}));
    assert_eq!(world[0].send(&order(1025)), Err(Refusal::TooLarge(1025)));
    let mut world = strategy_room();
    (0..4).for_each(|_| world[0].send(&order(MAX_COMMAND_BYTES)).unwrap());
    assert_eq!(world[0].send(&order(300)), Err(Refusal::TooMany));
    world.heal_and_audit().unwrap();
    assert_eq!(world[0].client.seat(), Some(Seat(0)));
}

#[test]
fn a_large_state_is_hashed_and_zipped_over_frames_for_checks_newcomers_and_recordings() {
    let mut world = probe_match(2, &json!({"ballast_bytes": 1_000_000}));
    let late = world.add(|_| ());
    world[late].sit();
    assert!(until_seated(&mut world, late) < secs(2));
    world.run(secs(3));
    assert!(world[0].hashes.len() >= 5 && snapshots(&world[0].recording).len() >= 2);
    world.heal_and_audit().unwrap();
}

#[test]
fn a_largest_state_whose_check_is_settled_late_is_still_judged() {
    let mut header = header::<Probe>(&json!({"ballast_bytes": StateBytes::MAX_BYTES - 1000}));
    header.check_every = 10;
    let mut world = World::<Probe>::new(header, None);
    for corrupt_at in [None, Some(30)] {
        world.add(|options| (options.corrupt_at, options.record) = (corrupt_at, false));
    }
    // It has the only vote, and the relay hears it six checks late.
    world[0].sit();
    until_seated(&mut world, 0);
    world[0].path.impairment = link(2000, 0, 0.0);
    world[1].faulty = true;
    let is_judged =
        |world: &World<Probe>| world[1].notices.iter().any(|it| matches!(it, Notice::Desync(_)));
    world.run_until(secs(6), is_judged).expect("it counts as sound");
    let first_check = world.log.iter().find_map(|line| match line {
        Line::Check(tick @ 30.., _) => Some(*tick),
        _ => None,
    });
    let judged = first_check.unwrap();
    assert!(world[1].notices.contains(&Notice::Desync(judged)) && world[1].tick() >= judged + 50);
}
