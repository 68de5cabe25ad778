//! A room that slows when most of its players cannot keep up.

use std::time::Duration;

use serde_json::json;
use tickwire_client::{Failure, Notice, Status};
use tickwire_netsim::World;
use tickwire_netsim::probe::{Counter, Probe};

use crate::support::{
    header, is_live, link, longest_gap, ms, probe_match, secs, snapshots, until_live, until_seated,
};

fn set_step_cost(world: &mut World<Probe>, machines: std::ops::Range<usize>, cost: Duration) {
    machines.for_each(|index| world[index].step_cost = cost);
}

fn speed_notices(world: &World<Probe>, index: usize) -> Vec<bool> {
    let is_full =
        |it: &Notice| if let Notice::Speed(percent) = it { Some(*percent == 100) } else { None };
    world[index].notices.iter().filter_map(is_full).collect()
}

fn ticks_in(world: &mut World<Probe>, index: usize, span: Duration) -> u64 {
    let first = world[index].tick();
    world.run(span);
    world[index].tick() - first
}

#[test]
fn a_heavy_battle_slows_the_room_for_all_and_it_recovers() {
    let mut world = probe_match(3, &json!({}));
    (0..3).for_each(|index| world[index].path.impairment = link(60, 5, 0.0));
    let watcher = world.add(|_| ());
    world.run(secs(3));
    set_step_cost(&mut world, 0..3, ms(50));
    let end = world[0].tick() + 450;
    world.run(secs(10));
    assert!((40..=60).contains(&world[0].client.speed_percent()));
    assert!(is_live(&world[0]) && world[0].client.stats().backlog_ticks < 10);
    // Whoever is quick enough sees the ticks as evenly as before.
    let late = world.add(|_| ());
    assert!(longest_gap(&mut world, watcher, secs(3), |_| false) < ms(90));
    assert_eq!(world[late].client.speed_percent(), world[0].client.speed_percent());
    world.run_until(secs(60), |world| world[0].tick() >= end).unwrap();

    set_step_cost(&mut world, 0..3, Duration::ZERO);
    world.run(secs(2));
    assert!((148..=152).contains(&ticks_in(&mut world, 0, secs(5))));
    for index in 0..=watcher {
        assert_eq!(speed_notices(&world, index), [false, true]);
    }
    assert!((0..3).all(|index| world[index].client.seat().is_some()));
    assert!(world[0].client.stats().predicted_ticks > 0);
    world.heal_and_audit().unwrap();
}

#[test]
fn a_slowed_room_stays_slow_when_one_of_two_players_connects_again() {
    let mut world = probe_match(2, &json!({}));
    set_step_cost(&mut world, 0..2, ms(50));
    world.run(secs(5));
    world[1].path.down_until = world.now() + secs(3);
    world.run(secs(25));
    assert_eq!(world[1].client.stats().reconnects, 1);
    assert!(is_live(&world[0]) && is_live(&world[1]) && speed_notices(&world, 0) == [false]);
}

#[test]
fn half_of_the_connections_are_not_enough_however_many_seats_they_have() {
    let mut world = probe_match(2, &json!({}));
    (1..4).for_each(|local| world[1].play_as::<Counter>(local));
    world.run(secs(2));
    set_step_cost(&mut world, 1..2, ms(50));
    assert!((598..=602).contains(&ticks_in(&mut world, 0, secs(20))));
    assert!(matches!(world[1].client.status(), Status::Failed(Failure::TooSlow { .. })));
}

#[test]
fn it_slows_to_a_quarter_at_the_least_and_recovers_when_the_slow_have_gone() {
    let mut world = probe_match(3, &json!({}));
    set_step_cost(&mut world, 1..3, ms(250));
    world.run(secs(4));
    assert_eq!(world[0].client.speed_percent(), 25);
    assert!((29..=31).contains(&ticks_in(&mut world, 0, secs(4))));
    world.run(secs(15));
    assert!(matches!(world[1].client.status(), Status::Failed(Failure::TooSlow { .. })));
    assert_eq!(world[0].client.speed_percent(), 100);
}

#[test]
fn it_does_not_slow_while_a_referee_keeps_up() {
    let mut world = World::<Probe>::refereed(header::<Probe>(&json!({})), [9; 16]);
    for _ in 0..2 {
        let index = world.add_player::<Counter>();
        until_seated(&mut world, index);
    }
    let referee = world.add(|options| options.secret = [9; 16]);
    world.run(secs(2));
    set_step_cost(&mut world, 0..2, ms(50));
    assert!((148..=152).contains(&ticks_in(&mut world, referee, secs(5))));
    world[referee].step_cost = ms(50);
    world.run(secs(3));
    assert!(world[referee].client.speed_percent() < 100);
}

#[test]
fn a_newcomer_to_a_heavy_game_is_sent_a_fresh_snapshot_and_a_spectator_causes_none() {
    let mut world = probe_match(2, &json!({}));
    world.run(secs(20));
    let (syncs, watcher) = (snapshots(&world.log).len(), world.add(|_| ()));
    world[watcher].step_cost = ms(8);
    assert!(until_live(&mut world, watcher) > secs(5));
    assert_eq!(snapshots(&world.log).len(), syncs);

    let player = world.add_player::<Counter>();
    world[player].step_cost = ms(8);
    assert!(until_seated(&mut world, player) < secs(1));
    world.heal_and_audit().unwrap();
}
