//! Coming into a match that is under way.

use serde_json::json;
use tickwire_client::{Failure, Notice, Refusal, Status};
use tickwire_games::snake::{Snake, SnakeBot};
use tickwire_netsim::probe::{Command, Counter, Probe};
use tickwire_netsim::{Transport, World};
use tickwire_protocol::Line;
use tickwire_sim::{Rng, Simulation};

use crate::support::*;

#[test]
fn late_joiners_agree_even_if_the_game_leaves_something_out_of_its_snapshot() {
    let mut world = probe_match(2, &json!({"forgetful": true}));
    for wait_ms in [100, 1700, 31_000, 450] {
        world.run(ms(wait_ms));
        let late = world.add_player::<Counter>();
        until_seated(&mut world, late);
        assert!(world[late].client.stats().first_tick > 0, "it started from a snapshot");
    }
    world.heal_and_audit().unwrap();
}

#[test]
fn one_flipped_bit_is_caught_at_the_next_check() {
    let mut world = probe_match(2, &json!({}));
    let damaged = world.add(|options| options.corrupt_at = Some(200));
    world[damaged].faulty = true;
    world.run(secs(8));
    assert_eq!(world[damaged].notices, [Notice::Desync(210), Notice::Repaired]);
    world.heal_and_audit().unwrap();
}

#[test]
fn joining_an_old_match_takes_no_longer_than_joining_a_young_one() {
    let join_after = |age| {
        let mut world = probe_match(2, &json!({}));
        world.run(age);
        let late = world.add(|_| ());
        world[late].path.impairment = link(50, 0, 0.0);
        let time = until_live(&mut world, late);
        (time, world[late].tick() - world[late].client.stats().first_tick)
    };
    let ((young, _), (old, ticks_run)) = (join_after(secs(25)), join_after(secs(1825)));
    assert!(old <= young + ms(20) && old < ms(300), "{old:?} against {young:?}");
    assert!(ticks_run <= 30 * 31, "it ran {ticks_run} ticks");
}

/// A newcomer with 25 s to catch up on, whose machine runs at `percent` of real time.
fn slow_newcomer(percent: u32) -> World<Probe> {
    let mut world = probe_match(2, &json!({}));
    world.run(secs(23));
    let slow = world.add(|options| options.predict = false);
    world[slow].step_cost = world.header.duration_of(100) / percent;
    world[slow].frame = ms(1);
    world[slow].sit();
    world
}

#[test]
fn a_machine_at_120_percent_of_real_time_gets_in() {
    let mut world = slow_newcomer(120);
    assert!(until_seated(&mut world, 2) < secs(20));
    world.run(secs(20));
    assert!(world[2].client.seat().is_some());
    world.heal_and_audit().unwrap();
}

#[test]
fn a_machine_at_80_percent_of_real_time_is_told_so() {
    let mut world = slow_newcomer(80);
    assert!(longest_gap(&mut world, 0, secs(40), |world| !world[2].is_alive()) <= NO_GAP);
    let Status::Failed(failure @ Failure::TooSlow { percent: 70..=85 }) = world[2].client.status()
    else {
        panic!("its status is {:?}", world[2].client.status());
    };
    assert!(failure.to_string().contains("too slow"));
}

#[test]
fn a_client_far_behind_skips_to_a_snapshot() {
    let mut world = slow_newcomer(150);
    until_seated(&mut world, 2);
    let parts = world[2].recording.iter().filter(|line| matches!(line, Line::Header(_))).count();
    assert!(parts >= 2, "it ran every tick");
    world.heal_and_audit().unwrap();
}

#[test]
fn a_command_sent_while_catching_up_is_refused_in_words_or_runs_once() {
    let mut world = probe_match(2, &json!({}));
    let late = world.add(|_| ());
    world[late].path.impairment = link(200, 0, 0.0);
    world[late].sit();
    world.run_until(secs(5), |world| world[late].client.header().is_some()).unwrap();
    assert_eq!(world[late].send(&Command::Number(1)), Err(Refusal::NotSeated));

    // Seated, it falls behind, and sends in every state that it passes through on the way back.
    until_seated(&mut world, late);
    world[late].path.down_until = world.now() + ms(3500);
    let mut states = Vec::new();
    for number in 2..120 {
        world.run(ms(50));
        world[late].send(&Command::Number(number)).unwrap();
        states.push(world[late].client.status());
    }
    assert!(states.contains(&Status::Waiting) && states.contains(&Status::Reconnecting));
    world.heal_and_audit().unwrap();
    assert_eq!(world[late].client.stats().commands_applied, 118);
}

#[test]
fn thirty_two_bots_come_and_go_at_random_on_any_field() {
    for (width, height) in [(3, 3), (60, 40), (255, 255)] {
        let mut world = world::<Snake>(&json!({"width": width, "height": height}));
        let mut rng = Rng::new(width);
        (0..32).for_each(|_| _ = world.add_player::<SnakeBot>());
        for _ in 0..80 {
            world.run(ms(rng.below(600).into()));
            let alive =
                Vec::from_iter((0..world.peers().len()).filter(|index| world[*index].is_alive()));
            let (now, index) = (world.now(), *rng.pick(&alive).unwrap());
            match rng.below(4) {
                0 => world[index].client.quit(),
                1 => world[index].kill(now),
                _ if alive.len() < 32 => {
                    let index = world.add_player::<SnakeBot>();
                    world[index].transport =
                        *rng.pick(&[Transport::Udp, Transport::WebSocket]).unwrap();
                }
                _ => {}
            }
        }
        world.heal_and_audit().unwrap();
        assert!(leaves(&world.log).len() >= 30);
    }
}

#[test]
fn the_thirty_third_is_told_that_the_room_is_full_and_watches() {
    let mut world = world::<Snake>(&json!({}));
    (0..32).for_each(|_| _ = world.add_player::<SnakeBot>());
    world.run(secs(1));
    let last = world.add_player::<SnakeBot>();
    world.heal_and_audit().unwrap();
    assert_eq!(world[last].notices, [Notice::RoomFull]);
    assert_eq!(world[last].client.confirmed().unwrap().game().snakes().len(), 32);
}

#[test]
fn an_emptied_room_stops_its_clock_and_holds_three_apples() {
    let mut world = world::<Snake>(&json!({}));
    (0..8).for_each(|_| _ = world.add_player::<SnakeBot>());
    world.run(secs(5));
    let now = world.now();
    (0..4).for_each(|index| world[index].client.quit());
    (4..8).for_each(|index| world[index].kill(now));
    world.run(secs(30));
    assert_eq!((leaves(&world.log).len(), world.hub.poll_timeout()), (8, None));

    let stopped_at = world.logged_tick();
    world.run(secs(60));
    let visitor = world.add(|_| ());
    until_live(&mut world, visitor);
    assert!(world[visitor].tick() <= stopped_at + 10, "the clock ran on");
    let state = serde_json::to_value(world[visitor].client.confirmed().unwrap().game()).unwrap();
    assert_eq!((state["apples"].as_array().unwrap().len(), &state["snakes"]), (3, &json!([])));
    world.heal_and_audit().unwrap();
}

#[test]
fn play_joining_and_replay_carry_on_across_each_power_of_two() {
    for power in [16, 31, 32] {
        let header = header::<Snake>(&json!({}));
        let start =
            checkpoint(&Simulation::<Snake>::new(&header.settings, 7).unwrap(), (1 << power) - 100);
        let mut world = World::<Snake>::new(header, Some(start));
        for _ in 0..6 {
            let index = world.add_player::<SnakeBot>();
            world[index].path.impairment = link(80, 10, 5.0);
            world.run(ms(4900));
        }
        world.heal_and_audit().unwrap();
        let first = world[0].client.stats();
        assert!(
            world[0].hashes.range(1 << power..).count() > 15
                && first.commands_on_time > first.commands_sent / 2
        );
    }
}

#[test]
fn a_client_is_warned_when_the_room_has_other_settings() {
    let mut world = probe_match(1, &json!({"ballast_bytes": 5}));
    let other = world.add(|options| options.header = header::<Probe>(&json!({})));
    world.heal_and_audit().unwrap();
    assert_eq!(world[other].notices, [Notice::OtherSettings("ballast_bytes=5".into())]);
}
