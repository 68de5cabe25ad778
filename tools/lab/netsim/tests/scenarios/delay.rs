//! A delay for spectators, which no route gets round.

use std::collections::VecDeque;
use std::time::Duration;

use serde_json::json;
use tickwire_client::{Notice, Status};
use tickwire_netsim::probe::{Command, Counter, Probe};
use tickwire_netsim::{Stop, World};
use tickwire_protocol::wire::{ToClient, ToRelay};
use tickwire_protocol::{Header, Line, Time};
use tickwire_sim::{Order, Rng, StateHash, Tick};

use crate::chat::heard;
use crate::support::{
    NO_GAP, header, is_live, link, longest_gap, ms, secs, store, until_live, until_seated,
};

const DELAY: Duration = Duration::from_secs(5);

fn delayed_header() -> Header {
    let mut header = header::<Probe>(&json!({}));
    (header.spectator_delay_ms, header.slack_ms) = (DELAY.as_millis() as u32, 50);
    header
}

fn with_players(mut world: World<Probe>) -> World<Probe> {
    for index in 0..2 {
        world.add_player::<Counter>();
        assert!(until_seated(&mut world, index) < ms(500));
    }
    world.run(secs(12));
    world
}

fn delayed_match() -> World<Probe> {
    with_players(World::new(delayed_header(), None))
}

fn last_tick(lines: &[Line]) -> Tick {
    let tick = |line: &Line| match line {
        Line::Tick(tick, _) | Line::Check(tick, _) | Line::Result(tick, _) => *tick,
        Line::Snapshot(checkpoint) => checkpoint.tick,
        _ => 0,
    };
    lines.iter().rev().take(8).map(tick).max().unwrap_or(0)
}

/// Runs for `span`, while neither `watcher` nor a reader has a tick that player 0 lacked a delay ago.
#[track_caller]
fn assert_late(
    world: &mut World<Probe>,
    watcher: usize,
    past: &mut VecDeque<(Time, Tick)>,
    span: Duration,
) {
    world.run_until(span, |world| {
        let furthest = past.back().map_or(0, |(_, tick)| *tick);
        past.push_back((world.now(), furthest.max(world[0].tick())));
        // A player sees a tick a little after the relay has closed it.
        while past.get(1).is_some_and(|(at, _)| world.now() - *at >= DELAY - ms(150)) {
            past.pop_front();
        }
        let backlog = world[watcher].client.stats().backlog_ticks;
        let seen = (world[watcher].tick() + backlog).max(last_tick(&world.delayed_log));
        assert!(seen <= past[0].1, "tick {seen} is out, and the players had {}", past[0].1);
        false
    });
}

#[test]
fn a_spectator_sees_an_even_stream_late_and_a_player_sees_the_present() {
    let mut world = delayed_match();
    let watcher = world.add(|_| ());
    until_live(&mut world, watcher);
    world.run(secs(2));
    assert!(longest_gap(&mut world, watcher, secs(40), |_| false) <= NO_GAP);
    assert!((150..=156).contains(&(world[0].tick() - world[watcher].tick())));

    world[watcher].play::<Counter>();
    assert!(until_seated(&mut world, watcher) < ms(500));
    world.run(secs(3));
    assert!(world[0].tick().abs_diff(world[watcher].tick()) < 3 && is_live(&world[watcher]));
    assert!(world[watcher].client.stats().round_trip < ms(30));

    world[watcher].client.stand();
    world.run(secs(2));
    assert!(world[0].tick() - world[watcher].tick() >= 150 && is_live(&world[watcher]));
    world.heal_and_audit().unwrap();
    assert_eq!(world[watcher].client.stats().reconnects, 0);
}

#[test]
fn no_request_of_a_modified_spectator_brings_a_tick_early() {
    let mut world = delayed_match();
    world.order(Order::Lock(true));
    let (watcher, mut rng) = (world.add(|_| ()), Rng::new(1));
    world[watcher].transcript = Some(Default::default());
    world[watcher].tamper = Some(Box::new(move |message| {
        let (round, tick) = (rng.below(4), 200 + u64::from(rng.below(2000)));
        let probe = match rng.below(7) {
            0 => ToRelay::Skip(tick),
            1 => ToRelay::Report { round, tick: tick / 30 * 30, hash: StateHash::of(b"wrong") },
            2 => ToRelay::Unloadable { round },
            3 => ToRelay::Crashed { round, tick },
            4 => ToRelay::CaughtUp { round },
            5 => ToRelay::Sit("sneak".parse().unwrap(), None),
            _ => ToRelay::Sync,
        };
        vec![message, probe]
    }));
    let mut past = VecDeque::from([(world.now(), world[0].tick())]);
    assert_late(&mut world, watcher, &mut past, secs(50));
    assert!(world[watcher].tick() > 1000 && world.crashes == 0);
    let transcript = world[watcher].transcript.take().unwrap().into_iter();
    let heard: Vec<ToClient> = transcript
        .filter(|(_, is_to_relay, _)| !is_to_relay)
        .map(|(_, _, message)| ToClient::decode(&message).unwrap())
        .collect();
    let is_of_the_present = |it: &ToClient| {
        matches!(it, ToClient::Early { .. } | ToClient::Upload(..) | ToClient::AskOutcome(_))
    };
    assert!(heard.len() > 1000 && !heard.iter().any(is_of_the_present));
}

#[test]
fn a_spectator_that_desyncs_is_repaired_from_the_past_and_its_report_has_no_later_state() {
    let mut world = delayed_match();
    let watcher = world.add(|options| options.corrupt_at = Some(300));
    world[watcher].faulty = true;
    let mut past = VecDeque::from([(world.now(), world[0].tick())]);
    assert_late(&mut world, watcher, &mut past, secs(40));
    assert!(world[watcher].notices.contains(&Notice::Repaired));
    assert!(world[watcher].desyncs[0].room_state.is_none());
}

#[test]
fn a_relay_that_takes_the_room_up_again_shows_nothing_of_it_early() {
    let mut world = with_players(World::with_store(delayed_header(), store(|_| ())));
    let watcher = world.add(|_| ());
    let mut past = VecDeque::from([(world.now(), world[0].tick())]);
    assert_late(&mut world, watcher, &mut past, secs(6));
    // A join makes a snapshot of the present, which is where the next relay starts from.
    let third = world.add_player::<Counter>();
    assert_late(&mut world, watcher, &mut past, secs(2));
    world.reboot(Stop::Orderly);
    let (late, fourth) = (world.add(|_| ()), world.add_player::<Counter>());
    assert_late(&mut world, late, &mut past, secs(2));
    assert!([third, fourth].iter().all(|index| world[*index].client.seat().is_some()));
    assert_late(&mut world, watcher, &mut past, secs(10));
    assert!(is_live(&world[watcher]) && is_live(&world[late]));
    world.heal_and_audit().unwrap();
}

#[test]
fn results_pauses_and_the_players_chat_are_as_late_and_a_crash_is_survived() {
    let mut world = delayed_match();
    let watcher = world.add(|_| ());
    world[watcher].path.impairment = link(60, 5, 1.0);
    world[1].send(&Command::End(Some(1))).unwrap();
    world[1].client.say(&"a".parse().unwrap(), "gg").unwrap();
    world.run(ms(200));
    world.order(Order::Pause(true));
    let has_result = |world: &World<Probe>| {
        world[watcher].notices.iter().any(|it| matches!(it, Notice::Result(..)))
    };
    world.run(DELAY - ms(300));
    assert!(
        !has_result(&world) && heard(&mut world, watcher).is_empty() && is_live(&world[watcher])
    );
    world.run(secs(1));
    assert!(has_result(&world) && world[watcher].client.status() == Status::Paused);
    assert_eq!(heard(&mut world, watcher), ["Some(1) gg"]);

    world.order(Order::Pause(false));
    world.run(secs(1));
    world[1].send(&Command::Crash(0)).unwrap();
    world.run(secs(15));
    assert!(world.crashes == 1 && is_live(&world[watcher]));
    world.heal_and_audit().unwrap();
}

#[test]
fn the_referee_sees_the_present() {
    let mut world = with_players(World::refereed(delayed_header(), [9; 16]));
    let referee = world.add(|options| options.secret = [9; 16]);
    until_live(&mut world, referee);
    assert!(world[0].tick().abs_diff(world[referee].tick()) < 5);
}
