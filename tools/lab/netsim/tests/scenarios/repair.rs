//! A client whose state has gone wrong, by accident.

use serde_json::json;
use tickwire_client::{Failure, Notice, Status};
use tickwire_netsim::World;
use tickwire_netsim::probe::{Counter, Probe};
use tickwire_protocol::Line;
use tickwire_protocol::wire::Hello;
use tickwire_relay::ConnectionId;
use tickwire_sim::StateHash;

use crate::support::*;

/// Adds a bot whose state is damaged as it runs `tick`.
fn add_damaged(world: &mut World<Probe>, tick: u64) -> usize {
    let index = world.add(|options| options.corrupt_at = Some(tick));
    world[index].play::<Counter>();
    world[index].faulty = true;
    index
}

#[track_caller]
fn assert_ends_on_the_true_hash(world: &World<Probe>, index: usize) {
    let last_check =
        |line: &Line| if let Line::Check(tick, hash) = line { Some((*tick, *hash)) } else { None };
    let (tick, hash) = world.log.iter().rev().filter_map(last_check).nth(1).unwrap();
    assert_eq!(world[index].hashes.get(&tick), Some(&hash));
}

#[test]
fn one_of_three_is_repaired_within_two_seconds_and_the_others_see_no_gap() {
    // The worst case is damage just after a check.
    for tick in [181, 195, 210] {
        let mut world = probe_match(2, &json!({}));
        let damaged = add_damaged(&mut world, tick);
        world[damaged].path.impairment = link(100, 10, 2.0);
        world.run_until(secs(9), |world| world[damaged].tick() >= tick).unwrap();
        let repaired = |world: &World<Probe>| world[damaged].client.stats().repairs == 1;
        assert!(longest_gap(&mut world, 0, secs(2), repaired) <= NO_GAP);
        assert!(repaired(&world));
        world.heal_and_audit().unwrap();
        assert_ends_on_the_true_hash(&world, damaged);
        assert_eq!(leaves(&world.log), []);
    }
}

#[test]
fn of_two_players_either_heals_by_simulating_again() {
    for senior_is_damaged in [true, false] {
        let mut world = world::<Probe>(&json!({}));
        for senior in [true, false] {
            let index = if senior == senior_is_damaged {
                add_damaged(&mut world, 200)
            } else {
                world.add_player::<Counter>()
            };
            until_seated(&mut world, index);
        }
        world.run(secs(10));
        world.heal_and_audit().unwrap();
        let damaged = usize::from(!senior_is_damaged);
        assert_ends_on_the_true_hash(&world, damaged);
        assert_eq!(world[damaged].notices[1..], [Notice::Desync(210), Notice::Repaired]);
        assert!(
            world[damaged].desyncs[0].room_state.is_some() && world[1 - damaged].desyncs.is_empty()
        );
    }
}

#[test]
fn a_referee_outvotes_a_wrong_majority_and_leaves_an_empty_room() {
    let mut world = World::<Probe>::refereed(header::<Probe>(&json!({})), [1; 16]);
    let honest = world.add_player::<Counter>();
    let damaged = [add_damaged(&mut world, 200), add_damaged(&mut world, 200)];
    // However late the referee comes, nothing is settled without it.
    world.run(secs(1));
    assert!(
        world.referee_calls == 1 && !world.log.iter().any(|line| matches!(line, Line::Check(..)))
    );
    let referee = world.add(|options| options.secret = [1; 16]);
    world[referee].path.impairment = link(300, 0, 0.0);
    world.run(secs(10));
    world.heal_and_audit().unwrap();
    for index in damaged {
        assert_eq!(world[index].client.stats().repairs, 1);
        assert_ends_on_the_true_hash(&world, index);
    }

    damaged.into_iter().chain([honest]).for_each(|index| world[index].client.quit());
    world.run(secs(5));
    assert!(!world[referee].is_alive() && world.hub.poll_timeout().is_none());
}

#[test]
fn the_report_holds_both_states_and_a_log_that_leads_to_the_true_one() {
    let mut world = probe_match(2, &json!({"ballast_bytes": 2000}));
    let damaged = add_damaged(&mut world, 200);
    world[damaged].path.impairment = link(150, 40, 10.0);
    world.run(secs(10));
    let [report] = &world[damaged].desyncs[..] else { panic!("there should be one report") };
    let account = &report.account;
    assert_eq!((account.agreed, account.tick), (180, 210));
    assert!(account.trace.keys().copied().eq(181..210), "a small state is traced at every tick");
    assert!(world.log.contains(&Line::Check(210, account.room_hash)));
    report.own_state.open(account.own_hash).unwrap();
    report.room_state.as_ref().unwrap().open(account.room_hash).unwrap();

    let mut games = tickwire_replay::Games::new();
    let replayed =
        tickwire_replay::verify(games.add::<Probe>(), report.to_text().as_bytes()).unwrap();
    assert_eq!((replayed.last_tick, replayed.hash), (210, Some(account.room_hash)));
}

#[test]
fn a_client_with_other_assets_is_told_so_on_connecting() {
    let mut header = header::<Probe>(&json!({}));
    header.assets = Some(StateHash::of(b"another map"));
    let mut world = World::<Probe>::new(header, None);
    world.add_player::<Counter>();
    world.run(secs(1));
    assert_eq!(world[0].client.status(), Status::Failed(Failure::Assets));
    assert_eq!(events(&world.log).count(), 0);
}

#[test]
fn a_referee_who_came_to_an_empty_room_does_not_take_the_next_one_with_it() {
    let mut world = World::<Probe>::refereed(header::<Probe>(&json!({})), [1; 16]);
    let turned_away = ConnectionId(999);
    world.say_hello(turned_away, [1; 16], Hello::new(world.header.clone()));

    world.add_player::<Counter>();
    world.run(secs(1));
    let referee = world.add(|options| options.secret = [1; 16]);
    until_live(&mut world, referee);
    let now = world.now();
    world.hub.handle_disconnect(turned_away, now);
    world.run(secs(5));
    assert_eq!(world[referee].notices, []);
}

#[test]
fn a_player_who_is_known_to_be_wrong_does_not_become_right_when_the_others_leave() {
    let mut world = probe_match(2, &json!({}));
    let damaged = add_damaged(&mut world, 200);
    world
        .run_until(secs(9), |world| world[damaged].notices.contains(&Notice::Desync(210)))
        .unwrap();
    (0..2).for_each(|index| world[index].client.quit());
    world.run(secs(15));
    world.heal_and_audit().unwrap();
    assert_eq!(world[damaged].client.stats().repairs, 1);
}
