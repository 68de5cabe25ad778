//! How play feels on a slow or uneven link.

use serde_json::json;
use tickwire_client::{Options, Status};
use tickwire_netsim::probe::{Command, Counter, Probe};
use tickwire_netsim::{Transport, World};
use tickwire_protocol::Impairment;
use tickwire_sim::{Seat, Tick};

use crate::support::*;

const PLAYER: usize = 2;

/// Two bots on perfect links, and a player in seat 2 who has had time to settle on `path`.
fn with_player(path: Impairment, adjust: impl FnOnce(&mut Options)) -> World<Probe> {
    let mut world = probe_match(2, &json!({}));
    world.add(adjust);
    world[PLAYER].path.impairment = path;
    world[PLAYER].sit();
    until_seated(&mut world, PLAYER);
    world.run(secs(3));
    world
}

fn shown_tick(world: &World<Probe>) -> Tick {
    world[PLAYER].client.sight().unwrap().predicted.tick
}

/// Sends a number, and returns how many ticks later it shows, and the tick that it then ran in.
fn ticks_until_shown(world: &mut World<Probe>, number: u32) -> (Tick, Tick) {
    let sent_at = shown_tick(world);
    world[PLAYER].send(&Command::Number(number)).unwrap();
    let last =
        |world: &World<Probe>| world[PLAYER].client.sight().unwrap().predicted.after.last[PLAYER];
    world.run_until(secs(2), |world| last(world).0 == number).unwrap();
    (shown_tick(world) - sent_at, last(world).1)
}

#[test]
fn at_200_ms_own_input_shows_on_the_next_tick_and_lands_where_it_was_predicted() {
    for carrier in [Transport::Udp, Transport::WebSocket] {
        let mut world = probe_match(2, &json!({}));
        world.add(|_| ());
        (world[PLAYER].transport, world[PLAYER].frame) = (carrier, ms(16));
        world[PLAYER].path.impairment = link(200, 2, 0.0);
        world[PLAYER].sit();
        world.run(secs(3));
        let mut predicted_ticks = Vec::new();
        for number in 1..=500 {
            world.run(ms(u64::from(number) * 7 % 200));
            let (delay, tick) = ticks_until_shown(&mut world, number);
            assert_eq!(delay, 1);
            predicted_ticks.push(tick);
        }
        assert!((6..=9).contains(&world[PLAYER].client.stats().predicted_ticks));
        world.heal_and_audit().unwrap();

        let ran = events(&world.log).filter(|(_, event)| event.seat() == Seat(2)).skip(1);
        let landed =
            ran.zip(predicted_ticks).filter(|((tick, _), predicted)| tick == predicted).count();
        assert!(landed >= 495, "{landed} of 500 landed on the predicted tick");
    }
}

#[test]
fn a_quiet_room_costs_no_rollbacks() {
    let mut world = with_player(link(200, 0, 0.0), |_| ());
    (0..2).for_each(|index| world[index].rest());
    world.run(secs(1));
    let before = world[PLAYER].client.stats().rollbacks;
    (1..20).for_each(|number| _ = ticks_until_shown(&mut world, number));
    world.run(secs(1));
    assert_eq!(world[PLAYER].client.stats().rollbacks, before);

    world[0].send(&Command::Number(1234)).unwrap();
    world.run(secs(1));
    assert_eq!(world[PLAYER].client.stats().rollbacks, before + 1);
    assert_eq!(world[PLAYER].client.predicted().unwrap().game().last[0].0, 1234);
}

#[test]
fn an_input_delay_is_traded_for_prediction_tick_for_tick() {
    let predicted = |world: &World<Probe>| world[PLAYER].client.stats().predicted_ticks;
    let plain = with_player(link(200, 0, 0.0), |_| ());
    let mut delayed = with_player(link(200, 0, 0.0), |options| options.input_delay = Some(3));
    assert_eq!(predicted(&delayed), predicted(&plain) - 3);
    assert_eq!(ticks_until_shown(&mut delayed, 1).0, 4);

    let mut fixed = with_player(link(200, 20, 0.0), |options| {
        (options.predict, options.input_delay) = (false, Some(10))
    });
    for number in 1..20 {
        assert_eq!((ticks_until_shown(&mut fixed, number).0, predicted(&fixed)), (11, 0));
    }
}

#[test]
fn prediction_stops_a_second_past_the_last_tick_and_says_that_it_waits() {
    let mut world = with_player(link(100, 0, 0.0), |_| ());
    world[PLAYER].path.down_until = world.now() + secs(2);
    world.run(ms(700));
    assert_eq!(world[PLAYER].client.status(), Status::Live);
    world.run(ms(1200));
    assert_eq!(world[PLAYER].client.status(), Status::Waiting);
    assert_eq!(shown_tick(&world), world[PLAYER].tick() + 30);
    assert!(until_live(&mut world, PLAYER) < ms(400));
}

#[test]
fn one_player_at_800_ms_leaves_the_others_delay_unchanged() {
    let delays = |with_laggard: bool| {
        let mut world = with_player(link(40, 0, 0.0), |options| options.predict = false);
        if with_laggard {
            let laggard = world.add_player::<Counter>();
            world[laggard].path.impairment = link(800, 50, 10.0);
        }
        world.run(secs(10));
        assert!(world.peers().last().unwrap().client.seat().is_some());
        let delay = |number| {
            let began = world.now();
            ticks_until_shown(&mut world, number);
            world.now() - began
        };
        Vec::from_iter((1..200).map(delay))
    };
    assert_eq!(delays(true), delays(false));
}

#[test]
#[ignore = "it is slow, so `tools/test --full` runs it"]
fn an_hour_with_skewed_clocks_and_delay_spikes_keeps_speed_and_buffer_steady() {
    for skew_ppm in [5000, -5000] {
        let mut world = world::<Probe>(&json!({}));
        world.add_player::<Counter>();
        let calm = link(80, 8, 0.0);
        (world[0].skew_ppm, world[0].path.impairment, world[0].frame) = (skew_ppm, calm, ms(10));
        world.run(secs(10));
        let position = |world: &World<Probe>| {
            let confirmed = world[0].client.sight().unwrap().confirmed;
            confirmed.tick as f64 + f64::from(confirmed.blend)
        };
        let began = position(&world);
        for _ in 0..180 {
            world[0].path.impairment = link(1000, 8, 0.0);
            world.run(ms(200));
            world[0].path.impairment = calm;
            world.run(ms(800));
            // From just after the spike, every fifth of a second shows six ticks, within 5%.
            for _ in 0..95 {
                let before = position(&world);
                world.run(ms(200));
                let (speed, stats) = ((position(&world) - before) / 6.0, world[0].client.stats());
                assert!((0.95..1.05).contains(&speed), "speed {speed} at {:?}", world.now());
                assert!(stats.jitter_buffer < ms(60) && stats.backlog_ticks <= 2, "{stats:?}");
            }
        }
        assert!((position(&world) - began - 3600.0 * 30.0).abs() < 1.0, "the game has drifted");
    }
}

#[test]
fn the_jitter_buffer_grows_with_jitter_and_shrinks_after_it() {
    let mut world = with_player(link(150, 0, 0.0), |_| ());
    let mut buffer_after = |path| {
        world[PLAYER].path.impairment = path;
        world.run(secs(12));
        world[PLAYER].client.stats().jitter_buffer
    };
    let (calm, rough, calm_again) = (
        buffer_after(link(150, 0, 0.0)),
        buffer_after(link(150, 60, 10.0)),
        buffer_after(link(150, 0, 0.0)),
    );
    assert!(
        calm < ms(12) && rough > ms(35) && calm_again < ms(12),
        "{calm:?}, {rough:?}, {calm_again:?}"
    );
}

#[test]
fn each_player_s_delay_and_backlog_are_shown_to_whoever_asks() {
    let mut world = with_player(link(300, 0, 0.0), |_| ());
    assert_eq!(world[0].client.lateness(), []);
    world[0].client.watch_lateness(true);
    world[1].frozen_until = world.now() + secs(3);
    world.run(secs(2));
    let [own, frozen, distant] = world[0].client.lateness() else { panic!("a player is missing") };
    assert!(own.round_trip_ms < 20 && own.backlog_ticks <= 1, "{own:?}");
    assert!(frozen.seat == Seat(1) && frozen.backlog_ticks > 25, "{frozen:?}");
    assert!(
        (295..320).contains(&distant.round_trip_ms) && distant.backlog_ticks <= 1,
        "{distant:?}"
    );
}

#[test]
fn a_welcome_whose_packets_overtake_each_other_leaves_no_lasting_delay() {
    for lag_ms in [180, 190, 200, 210] {
        let world = with_player(link(lag_ms, 20, 0.0), |_| ());
        assert!(world[PLAYER].client.stats().jitter_buffer < ms(50), "{lag_ms}");
    }
}

#[test]
fn a_slow_step_shows_as_such_and_not_as_a_long_round_trip() {
    let mut world = with_player(link(120, 0, 0.0), |_| ());
    world[PLAYER].step_cost = ms(20);
    world.run(secs(20));
    let stats = world[PLAYER].client.stats();
    assert!((ms(100)..ms(145)).contains(&stats.round_trip), "{stats:?}");
    assert!(
        (ms(19)..ms(21)).contains(&stats.step_time) && stats.prediction_time > ms(20),
        "{stats:?}"
    );
}

#[test]
fn with_slack_a_rival_s_command_shows_before_its_tick_and_is_never_taken_back() {
    let delay = |slack_ms| {
        let mut header = header::<Probe>(&json!({}));
        header.slack_ms = slack_ms;
        let mut world = World::<Probe>::new(header, None);
        for index in [world.add(|_| ()), world.add(|_| ())] {
            world[index].path.impairment = link(80, 0, 0.0);
            world[index].sit();
            until_seated(&mut world, index);
        }
        world.run(secs(3));
        world[0].send(&Command::Number(7)).unwrap();
        let last = |world: &World<Probe>| world[1].client.predicted().unwrap().game().last[0];
        let took = world.run_until(secs(1), |world| last(world).0 == 7).unwrap();
        let (shown, is_early) = (last(&world), world.logged_tick() < last(&world).1);
        world.run(secs(1));
        assert_eq!((last(&world), world[1].effects.len()), (shown, 1));
        (took, is_early)
    };
    let (plain, exact) = (delay(0), delay(100));
    assert!(!plain.1 && exact.1 && exact.0 < ms(100) && exact.0 < plain.0, "{plain:?}, {exact:?}");
}
