//! A seat's one queue of commands, orders and goodbye, its allowance, and its turn within a tick.

use serde_json::json;
use tickwire_client::{Notice, Refusal, Status};
use tickwire_netsim::probe::{Command, Probe};
use tickwire_netsim::{Stop, Transport, World};
use tickwire_protocol::Line;
use tickwire_sim::{Event, LeaveReason, Order, Plain, Seat};

use crate::support::*;

/// `players` are seated and send nothing by themselves. The first owns the room.
fn idle(mut world: World<Probe>, players: usize) -> World<Probe> {
    for _ in 0..players {
        let index = world.add(|_| ());
        world[index].sit();
        until_seated(&mut world, index);
    }
    world.run(secs(2));
    world
}

fn idle_match(players: usize) -> World<Probe> {
    idle(world(&json!({})), players)
}

/// What has happened since the last join, in a word each.
fn story(world: &World<Probe>) -> Vec<String> {
    let mut words = Vec::new();
    for (_, event) in events(&world.log) {
        match event {
            Event::Join { .. } => words.clear(),
            Event::Do { command, .. } => match command.decode().unwrap() {
                Command::Number(number) => words.push(number.to_string()),
                _ => words.push("other".into()),
            },
            Event::Pause { paused, .. } => words.push(format!("pause {paused}")),
            Event::Lock { locked, .. } => words.push(format!("lock {locked}")),
            Event::Leave { seat, reason } => words.push(format!("{reason:?} {seat}")),
            _ => {}
        }
    }
    words
}

#[test]
fn the_last_commands_run_before_a_goodbye() {
    for round in 0..10 {
        let mut world = world::<Probe>(&json!({}));
        let player = world.add(|_| ());
        world[player].path.impairment = link(60, 25, 0.0);
        world[player].transport = [Transport::Udp, Transport::WebSocket][round % 2];
        world[player].sit();
        world.run(secs(2) + ms(7) * round as u32);
        (1..=2).for_each(|number| world[player].send(&Command::Number(number)).unwrap());
        world[player].client.quit();
        world.run(secs(1));
        assert_eq!(story(&world), ["1", "2", "Quit 0"]);
        let client = &world[player].client;
        assert!(client.status() == Status::Left && client.stats().commands_applied == 2);
    }
}

#[test]
fn a_goodbye_outlasts_a_lost_link_and_one_in_a_pause_says_what_did_not_run() {
    let mut world = idle_match(3);
    world[2].path.down_until = world.now() + secs(3);
    world.run(ms(2800));
    world[2].send(&Command::Number(1)).unwrap();
    world[2].client.quit();
    world.run(secs(2));
    world[0].client.order(Order::Pause(true)).unwrap();
    world.run(secs(1));
    world[1].send(&Command::Number(2)).unwrap();
    world[1].client.quit();
    world.run(secs(2));
    assert_eq!(story(&world), ["1", "Quit 2", "pause true", "Quit 1"]);
    assert_eq!(world[1].notices.last(), Some(&Notice::CommandsRefused(1)));
    assert!([1, 2].iter().all(|index| world[*index].client.status() == Status::Left));
}

#[test]
fn commands_and_orders_run_in_the_order_given() {
    let mut world = idle_match(2);
    world[0].path.impairment = link(60, 25, 5.0);
    world.run(secs(2));
    let orders = [Order::Lock(true), Order::Kick(Seat(1)), Order::Pause(true), Order::Pause(false)];
    for (order, number) in orders.into_iter().zip(1..) {
        world[0].send(&Command::Number(number)).unwrap();
        world[0].client.order(order).unwrap();
    }
    world[0].client.stand();
    world.run(secs(2));
    // A command cannot run in a pause, so the order that ends one passes it.
    let wanted =
        ["1", "lock true", "2", "Kicked 1", "3", "pause true", "pause false", "4", "Quit 0"];
    assert_eq!(story(&world), wanted);
}

#[test]
fn an_order_runs_once_across_a_lost_link_and_a_restart() {
    let mut world = idle_match(2);
    world[0].path.down_until = world.now() + secs(3);
    for order in [Order::Lock(true), Order::Lock(false)] {
        world[0].client.order(order).unwrap();
        world.run(ms(1400));
    }
    world[0].client.order(Order::Lock(true)).unwrap();
    world.run(secs(2));
    world[0].client.order(Order::Lock(false)).unwrap();
    world.restart();
    world.heal_and_audit().unwrap();
    assert_eq!(story(&world), ["lock true", "lock false", "lock true", "lock false"]);
}

#[test]
fn an_order_that_a_relay_s_crash_has_undone_runs_again() {
    let mut world = idle_match(2);
    let kept_lines = world.log.len();
    world[0].client.order(Order::Lock(true)).unwrap();
    world[0].send(&Command::Number(1)).unwrap();
    world.run(secs(1));
    world.crash(kept_lines);
    world.heal_and_audit().unwrap();
    assert_eq!(story(&world), ["lock true", "1"]);
}

#[test]
fn a_toggle_goes_by_the_orders_that_are_still_under_way() {
    let mut world = idle_match(1);
    world[0].path.impairment = link(400, 0, 0.0);
    for _ in 0..2 {
        let pauses = world[0].client.will_be(Order::Pause(false));
        world[0].client.order(Order::Pause(pauses)).unwrap();
        world.run(ms(100));
    }
    world.run(secs(2));
    assert_eq!(story(&world), ["pause true", "pause false"]);
}

#[test]
fn a_kick_spares_whoever_has_taken_the_seat_meanwhile() {
    let mut world = idle_match(2);
    let heir = world.add(|_| ());
    until_live(&mut world, heir);
    world[0].path.down_until = world.now() + secs(1);
    world[0].client.order(Order::Kick(Seat(1))).unwrap();
    world[1].client.quit();
    world.run(ms(200));
    world[heir].sit();
    world.run(secs(3));
    assert_eq!(world[heir].client.seat(), Some(Seat(1)));
    let quit = Event::Leave { seat: Seat(1), reason: LeaveReason::Quit };
    assert!(matches!(&leaves(&world.log)[..], [(_, only)] if *only == quit));
}

#[test]
fn no_seat_is_favoured_within_a_tick() {
    let mut world = idle_match(3);
    for number in 0..600 {
        (0..3).for_each(|index| world[index].send(&Command::Number(number)).unwrap());
        world.run(ms(100));
    }
    let mut turns = std::collections::BTreeMap::<Vec<Seat>, usize>::new();
    for line in &world.log {
        if let Line::Tick(_, tick) = line
            && tick.events.len() == 3
        {
            *turns.entry(tick.events.iter().map(Event::seat).collect()).or_default() += 1;
        }
    }
    let all: usize = turns.values().sum();
    let is_fair = |count: &usize| (all / 9..all / 4).contains(count);
    assert!(all > 400 && turns.len() == 6 && turns.values().all(is_fair), "{turns:?}");
}

#[test]
fn a_command_in_every_tick_runs_on_time_at_every_rate() {
    for rate in [1, 30, 60, 120, 240] {
        let mut header = header::<Probe>(&json!({}));
        header.rate = rate;
        let mut world = idle(World::new(header, None), 1);
        world[0].frame = ms(1);
        let began = world.now();
        for tick in 1..=6 * u64::from(rate) {
            world[0].send(&Command::Say("x".repeat(64))).unwrap();
            world.run(began + world.header.duration_of(tick) - world.now());
        }
        world.run(world.header.duration_of(2) + ms(50));
        assert_eq!(world[0].client.pending_commands(), 0, "at {rate} ticks a second");
        assert!(!world[0].notices.contains(&Notice::Throttled));
    }
}

#[test]
fn a_player_who_sends_more_than_the_allowance_is_told() {
    let mut world = idle_match(1);
    for _ in 0..60 {
        world[0].send(&Command::Say("x".repeat(300))).unwrap();
        world.run(ms(33));
    }
    assert_eq!(world[0].notices[1..], [Notice::Throttled]);
    world.heal_and_audit().unwrap();
}

#[test]
fn send_refuses_what_is_over_the_relay_s_own_limits() {
    let store = store(|limits| limits.command_bytes = 100);
    let mut world = idle(World::with_store(header::<Probe>(&json!({})), store), 1);
    let say = |bytes| Command::Say("x".repeat(bytes));
    assert_eq!(world[0].send(&say(94)), Err(Refusal::TooLarge(101)));
    world[0].send(&say(93)).unwrap();
    world.run(secs(1));

    // The room moves to lower limits while a command is under way.
    let limits = &mut world.store.as_mut().unwrap().limits;
    (limits.command_bytes, limits.command_depth) = (50, 1);
    [say(10), say(90)].iter().for_each(|command| world[0].send(command).unwrap());
    world.reboot(Stop::Orderly);
    world.run(secs(3));
    assert!(world[0].notices.contains(&Notice::CommandsRefused(1)), "{:?}", world[0].notices);
    let refusal = world[0].client.send_plain(Plain::encode(&[[1]]).unwrap()).unwrap_err();
    assert!(refusal.to_string().ends_with("nest 1 deep"), "{refusal}");
    assert!(is_live(&world[0]) && world[0].client.stats().commands_applied == 2);
}

#[test]
fn only_a_player_can_cause_a_sync() {
    let mut world = idle_match(1);
    let spectator = world.add(|_| ());
    until_live(&mut world, spectator);
    let before = snapshots(&world.log).len();
    for (asker, syncs) in [(spectator, 0), (0, 1)] {
        world[asker].client.request_sync();
        world.run(secs(3));
        assert_eq!(snapshots(&world.log).len() - before, syncs);
    }
}
