//! A step that crashes: for everybody, on one machine, or only in a liar's word.

use std::time::Duration;

use serde_json::json;
use tickwire_client::{Failure, Notice, Status};
use tickwire_netsim::probe::{Command, Counter, Probe};
use tickwire_netsim::{Stop, World};
use tickwire_protocol::Line;
use tickwire_protocol::wire::{Hello, ToRelay};
use tickwire_relay::ConnectionId;
use tickwire_replay::{Error, Games};
use tickwire_sim::{Order, Tick};

use crate::support::*;

fn games() -> Games {
    Games::new().add::<Probe>().clone()
}

fn explain(world: &World<Probe>, index: usize) -> String {
    let report = world[index].crashes[0].to_text();
    tickwire_replay::diff(&games(), report.as_bytes()).unwrap().to_string()
}

/// A stored room, in which a player has sent the number 7, stayed for `span` and left.
fn stored_sitting(span: Duration) -> World<Probe> {
    let mut world = World::<Probe>::with_store(header::<Probe>(&json!({})), store(|_| ()));
    let player = world.add(|_| ());
    world[player].sit();
    world.run(secs(3));
    world[player].send(&Command::Number(7)).unwrap();
    world.run(span);
    world[player].client.quit();
    world.run(secs(1));
    world
}

/// For `span`, the player with `secret` comes on a new link ten times a second, which clears their
/// record, and claims a crash in the tick that `choose` gives.
fn lie(world: &mut World<Probe>, secret: u8, span: Duration, choose: impl Fn(Tick) -> Tick) {
    let end = world.now() + span;
    while world.now() < end {
        let (id, now) = (ConnectionId(1 << 40 | world.now().as_micros()), world.now());
        world.say_hello(id, [secret; 16], Hello::new(world.header.clone()));
        let claim = ToRelay::Crashed { round: 1, tick: choose(world.logged_tick()) };
        world.hub.handle_message(id, &claim.encode(), now);
        world.run(ms(100));
    }
}

#[test]
fn the_room_goes_on_without_a_fatal_command_and_everybody_keeps_their_seat() {
    let mut world = probe_match(3, &json!({}));
    world[2].path.impairment = link(200, 20, 5.0);
    world.run(secs(2));
    world[1].send(&Command::Crash(0)).unwrap();
    let newcomer = world.add_player::<Counter>();
    world.run(secs(3));
    assert!(world.crashes == 1 && world.peers().iter().all(is_live));
    world.heal_and_audit().unwrap();
    assert!(leaves(&world.log).is_empty() && world[newcomer].client.seat().is_some());
    assert!(world[1].notices.iter().any(|notice| matches!(notice, Notice::CommandsRefused(_))));

    let tick = world[0].crashes[0].tick();
    for index in 0..3 {
        assert!(
            world[index].notices.contains(&Notice::Crashed(tick))
                && world[index].crashes.len() == 1
        );
        let said = explain(&world, index);
        let culprit = format!(r#"{{"tick":{tick},"events":[{{"seat":1,"do":{{"Crash":0}}}}]}}"#);
        assert!(said.contains("told to crash") && said.ends_with(&culprit), "{said}");
    }
    let recording: String = world[0].recording.iter().map(|line| line.to_json() + "\n").collect();
    let verified = tickwire_replay::verify(&games(), recording.as_bytes());
    assert!(matches!(verified, Err(Error::Crash { tick: at, .. }) if at == tick), "{verified:?}");
    let (_, saved) = tickwire_replay::checkpoint(&games(), recording.as_bytes(), None).unwrap();
    assert!(saved.tick > tick, "the recording is a saved game all the same");
}

#[test]
fn a_room_that_was_stored_with_its_fatal_tick_recovers_for_its_next_visitor_and_stays_so() {
    let mut world = World::<Probe>::with_store(header::<Probe>(&json!({})), store(|_| ()));
    let first = world.add_player::<Counter>();
    world.run(secs(2));
    world[first].send(&Command::Crash(0)).unwrap();
    world[first].client.quit();
    world.run(secs(1));
    assert_eq!(world.crashes, 0);
    for _ in 0..2 {
        world.reboot(Stop::Orderly);
        assert!(*visit(&mut world, secs(1), |_| ()).unwrap().start() > 60);
        assert_eq!(world.crashes, 1);
    }
}

#[test]
fn a_command_that_crashes_the_game_later_is_found_by_going_back_to_the_snapshot() {
    let mut world = probe_match(2, &json!({}));
    world[1].send(&Command::Crash(60)).unwrap();
    world.run(secs(5));
    assert!((1..=2).contains(&world.crashes), "{}", world.crashes);
    assert!(explain(&world, 0).contains("whatever the tick's commands"));
    world.heal_and_audit().unwrap();
}

#[test]
fn a_crash_with_no_commands_stops_the_room_which_says_so_until_it_is_reset() {
    let mut world = World::<Probe>::with_store(header::<Probe>(&json!({})), store(|_| ()));
    let player = world.add_player::<Counter>();
    world.run(secs(2));
    world[player].send(&Command::Crash(120)).unwrap();
    world.run(secs(1));
    world[player].client.request_sync();
    world.run(secs(8));
    let stopped = Status::Failed(Failure::Crashed(world[player].crashes[0].tick()));
    assert_eq!(world[player].client.status(), stopped);
    let said = visit(&mut world, secs(1), |_| ()).unwrap_err();
    assert!(said.starts_with("the room has stopped") && said.contains("afresh"), "{said}");

    let room = world.header.room.clone();
    world.hub.handle_change(&room, tickwire_relay::Change::Reset, world.now()).unwrap();
    world.run(secs(1));
    assert!(*visit(&mut world, secs(1), |_| ()).unwrap().start() < 30);
}

#[test]
fn a_room_ticks_on_after_going_back_to_before_its_last_sitting() {
    let mut world = stored_sitting(secs(1));
    // The first claim has the commands dropped. The second has the stream put back, which undoes
    // the sitting between them.
    let claim = ToRelay::Crashed { round: 1, tick: world.logged_tick() };
    let sitting = [ToRelay::CaughtUp { round: 1 }, ToRelay::Sit("liar".parse().unwrap(), None)];
    for (link, before) in [(1, &[][..]), (2, &sitting)] {
        let id = ConnectionId(1 << 40 | link);
        world.say_hello(id, [9; 16], Hello::new(world.header.clone()));
        for message in before.iter().chain([&claim]) {
            world.hub.handle_message(id, &message.encode(), world.now());
            world.run(ms(300));
        }
        world.run(secs(5));
    }
    assert_eq!(world.crashes, 2);
    let mended = world.add(|_| ());
    until_live(&mut world, mended);
    world.run(secs(1));
    assert_eq!(world[mended].client.confirmed().unwrap().game().last[0].0, 7);
}

#[test]
fn commands_that_were_dropped_in_vain_are_there_for_a_mended_game() {
    let mut world = stored_sitting(secs(3));
    let fatal = world.logged_tick();
    for _ in 0..2 {
        let faulty = world.add(|_| ());
        world[faulty].crashes_at = Some(fatal);
        world.run(secs(4));
        assert_eq!(world[faulty].client.status(), Status::Failed(Failure::Crashed(fatal)));
    }
    world.reboot(Stop::Orderly);
    let mended = world.add(|_| ());
    until_live(&mut world, mended);
    assert_eq!(world[mended].client.confirmed().unwrap().game().last[0].0, 7);
}

#[test]
fn a_crash_on_one_machine_is_repaired_like_a_desync() {
    let mut world = probe_match(2, &json!({}));
    let tick = world[0].tick() + 20;
    (world[0].crashes_at, world[0].faulty) = (Some(tick), true);
    world.run(secs(4));
    assert!(world[0].notices.ends_with(&[Notice::Crashed(tick), Notice::Repaired]));
    assert!(world.crashes == 0 && is_live(&world[0]) && !was_undone(&world[1]));
    assert!(explain(&world, 0).contains("does not crash here"));
    world.heal_and_audit().unwrap();
}

#[test]
fn a_crash_in_the_tick_of_planted_damage_is_reported_and_the_damage_follows() {
    let mut world = probe_match(2, &json!({}));
    let tick = world[0].tick() + 60;
    let odd = world.add(|options| options.corrupt_at = Some(tick));
    (world[odd].crashes_at, world[odd].faulty) = (Some(tick), true);
    world.run(secs(20));
    let notices = &world[odd].notices;
    assert!(notices.contains(&Notice::Crashed(tick)), "{notices:?}");
    assert_eq!(notices.iter().filter(|it| **it == Notice::Repaired).count(), 2, "{notices:?}");
    world.heal_and_audit().unwrap();
}

#[test]
fn a_crash_in_a_wrong_guess_is_no_vote() {
    let mut world = probe_match(1, &json!({}));
    world[0].path.impairment = link(200, 0, 0.0);
    world.run(secs(2));
    world[0].client.order(Order::Pause(true)).unwrap();
    world[0].send(&Command::Crash(0)).unwrap();
    world.run(secs(3));
    assert!(world[0].crashes.is_empty() && world[0].client.status() == Status::Paused);
}

#[test]
fn a_liar_cannot_rewind_a_room_while_one_honest_player_plays_on() {
    for (liar, is_paused) in [(0, false), (1, false), (1, true)] {
        let mut header = header::<Probe>(&json!({}));
        header.grace_ms = 60_000;
        let mut world = World::<Probe>::new(header, None);
        for secret in 0..2 {
            let index = world.add(|options| options.secret = [secret; 16]);
            world[index].sit();
            until_seated(&mut world, index);
        }
        let honest = 1 - usize::from(liar);
        world[honest].path.impairment = link(400, 20, 5.0);
        world.run(secs(3));
        world[honest].send(&Command::Number(1)).unwrap();
        if is_paused {
            world[honest].client.order(Order::Pause(true)).unwrap();
        }
        world.run(secs(3));
        let now = world.now();
        world[usize::from(liar)].kill(now);
        // The honest player is always a round trip behind the latest tick.
        lie(&mut world, liar, secs(15), |head| head);
        // Nor does an outage of their link undo what they are known to have got through.
        let passed = world.logged_tick();
        lie(&mut world, liar, secs(2), |_| passed);
        world[honest].path.down_until = world.now() + secs(12);
        lie(&mut world, liar, secs(16), |_| passed);
        assert!(world.crashes == 0 && is_live(&world[honest]) != is_paused);
        assert_eq!(world.log.iter().filter(|line| matches!(line, Line::Header(_))).count(), 1);
    }
}

#[test]
fn a_spectator_s_claim_counts_for_nothing_and_a_silent_player_holds_a_true_crash_up_only_briefly() {
    let mut world = probe_match(2, &json!({}));
    world.run(secs(3));
    let before = snapshots(&world.log).len();
    lie(&mut world, 77, secs(12), |head| head);
    assert_eq!((world.crashes, snapshots(&world.log).len() - before), (0, 2));

    world[1].frozen_until = world.now() + secs(20);
    world[0].send(&Command::Crash(0)).unwrap();
    let took = world.run_until(secs(11), |world| world.crashes == 1);
    assert!(took.is_some_and(|took| took > secs(5)), "{took:?}");
}

#[test]
fn a_referee_decides_alone() {
    let mut world = World::<Probe>::refereed(header::<Probe>(&json!({})), [1; 16]);
    let players = [(); 2].map(|()| world.add_player::<Counter>());
    world.run(secs(1));
    let referee = world.add(|options| options.secret = [1; 16]);
    world.run(secs(2));
    let tick = world.logged_tick() + 30;
    players.into_iter().for_each(|index| world[index].crashes_at = Some(tick));
    world.run(secs(15));
    assert!(world.crashes == 0 && world.peers().iter().all(is_live));

    // One who swallows the crash and claims to have got through cannot keep the room from going back.
    world[0].tamper = Some(Box::new(|message| match message {
        ToRelay::Crashed { tick, .. } => vec![ToRelay::Passed(tick)],
        other => vec![other],
    }));
    world[1].send(&Command::Crash(0)).unwrap();
    world.run(secs(3));
    assert!(world.crashes == 1 && is_live(&world[referee]) && is_live(&world[1]));
}

#[test]
fn peers_recover_too() {
    let mut mesh = lan_match(3, 30);
    mesh[2].send(&Command::Crash(0)).unwrap();
    mesh.run(secs(2));
    until_one_game(&mut mesh);
    let tick = mesh[0].crashes[0].tick();
    assert!(mesh.peers().iter().all(|peer| peer.crashes.len() == 1 && peer.tick() > tick + 30));
    assert_eq!(mesh[0].client.confirmed().unwrap().roster().players().len(), 3);
}
