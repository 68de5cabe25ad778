//! Locking, pausing and kicking, and saved games.

use serde_json::json;
use tickwire_client::{Notice, Refusal, Status};
use tickwire_games::snake::{Snake, SnakeBot};
use tickwire_netsim::World;
use tickwire_netsim::probe::{Command, Counter, Probe};
use tickwire_protocol::Line;
use tickwire_protocol::wire::Hello;
use tickwire_sim::{Event, LeaveReason, Order, Seat};

use crate::support::*;

#[test]
fn only_the_longest_seated_owns_a_room_and_only_in_a_game_that_has_owners() {
    let mut world = probe_match(2, &json!({}));
    assert_eq!(world[1].client.order(Order::Pause(true)), Err(Refusal::NotOwner));
    world[0].client.stand();
    world.run(secs(1));
    assert_eq!(world[1].client.order(Order::Lock(true)), Ok(()));

    let mut endless = crate::support::world::<Snake>(&json!({}));
    endless.add_player::<SnakeBot>();
    until_seated(&mut endless, 0);
    assert_eq!(endless[0].client.order(Order::Pause(true)), Err(Refusal::NotOwner));
}

#[test]
fn locked_seats_refuse_a_newcomer_and_admit_a_player_who_lost_their_link() {
    let mut world = probe_match(2, &json!({}));
    world[0].client.order(Order::Lock(true)).unwrap();
    world[1].path.down_until = world.now() + secs(10);
    world.run(secs(8));
    let newcomer = world.add_player::<Counter>();
    world.heal_and_audit().unwrap();
    assert_eq!(world[newcomer].notices, [Notice::Locked]);
    assert!(world[newcomer].client.sight().unwrap().locked);
    assert!(leaves(&world.log).len() == 1 && world[1].client.seat().is_some());

    world[0].client.order(Order::Lock(false)).unwrap();
    world.run(ms(100));
    world[newcomer].sit();
    until_seated(&mut world, newcomer);
}

#[test]
fn a_kicked_player_is_told_and_watches_and_cannot_sit_again() {
    let mut world = probe_match(2, &json!({}));
    world[0].client.order(Order::Kick(Seat(1))).unwrap();
    world.run(secs(1));
    world[1].sit();
    world.heal_and_audit().unwrap();
    assert_eq!(
        leaves(&world.log)[0].1,
        Event::Leave { seat: Seat(1), reason: LeaveReason::Kicked }
    );
    assert!(
        world[1].notices.ends_with(&[Notice::Kicked, Notice::Kicked])
            && world[1].client.seat().is_none()
    );
}

#[test]
fn a_pause_stops_the_ticks_keeps_commands_and_ends_without_a_jolt() {
    let mut world = probe_match(2, &json!({}));
    world[1].path.impairment = link(200, 5, 2.0);
    world.run(secs(8));
    world[0].client.order(Order::Pause(true)).unwrap();
    world.run(secs(1));
    let paused_at = world[0].tick();
    world[1].send(&Command::Number(999)).unwrap();
    let spectator = world.add(|_| ());
    world.run(secs(60));
    for index in [0, 1, spectator] {
        assert_eq!(
            (world[index].client.status(), world[index].tick()),
            (Status::Paused, paused_at)
        );
    }

    world[0].client.order(Order::Pause(false)).unwrap();
    until_live(&mut world, 1);
    world.run(secs(2));
    let stats = world[1].client.stats();
    assert!((5..=10).contains(&stats.predicted_ticks) && stats.backlog_ticks <= 2, "{stats:?}");
    world.heal_and_audit().unwrap();
    let pauses = events(&world.log).filter(|(_, event)| matches!(event, Event::Pause { .. }));
    assert!(pauses.map(|(tick, _)| tick).eq([paused_at, paused_at + 1]));
}

#[test]
fn a_pause_outlasts_its_owner_and_lapses_with_the_last_player() {
    let mut world = probe_match(2, &json!({}));
    world[0].client.order(Order::Pause(true)).unwrap();
    let spectator = world.add(|_| ());
    world.run(secs(1));
    let now = world.now();
    world[0].kill(now);
    world.run(secs(10));
    assert_eq!(world[1].client.status(), Status::Paused);
    assert_eq!(world[1].client.sight().unwrap().owner(), Some(Seat(1)));
    world[1].client.quit();
    world.heal_and_audit().unwrap();
    assert!(is_live(&world[spectator]));
}

/// A match of two, whose first player has the secret `[1; 16]`, saved while it is locked.
fn saved_game() -> tickwire_protocol::Checkpoint {
    let mut world = world::<Probe>(&json!({"ballast_bytes": 200_000}));
    world.add(|options| options.secret = [1; 16]);
    world[0].play::<Counter>();
    until_seated(&mut world, 0);
    world.add_player::<Counter>();
    world.run(secs(5));
    world[0].client.order(Order::Lock(true)).unwrap();
    world.run(secs(1));
    checkpoint(world[0].client.confirmed().unwrap(), world[0].tick())
}

#[test]
fn a_saved_game_waits_for_its_first_visitor_and_gives_players_their_seats_back() {
    let saved = saved_game();
    let mut world = World::<Probe>::new(
        header::<Probe>(&json!({"ballast_bytes": 200_000})),
        Some(saved.clone()),
    );
    world.run(secs(60));
    world.add(|options| options.secret = [1; 16]);
    world[0].play::<Counter>();
    world.run(secs(10));
    world.heal_and_audit().unwrap();
    assert_eq!(
        (world[0].client.stats().first_tick, world[0].client.seat()),
        (saved.tick, Some(Seat(0)))
    );
    assert!(
        world[0].client.sight().unwrap().locked && world[0].client.stats().commands_applied > 10
    );
    assert!(matches!(leaves(&world.log)[..], [(_, Event::Leave { seat: Seat(1), .. })]));
}

#[test]
fn a_client_creates_a_room_from_a_saved_game_over_a_slow_link() {
    let saved = saved_game();
    let mut world = world::<Probe>(&json!({}));
    world.header = header::<Probe>(&json!({"ballast_bytes": 200_000}));
    world.header.room = "saved".parse().unwrap();
    for secret in [[1; 16], [2; 16]] {
        let index =
            world.add(|options| (options.secret, options.from) = (secret, Some(saved.clone())));
        world[index].path.impairment = link(700, 20, 20.0);
    }
    until_seated(&mut world, 0);
    until_live(&mut world, 1);
    world.heal_and_audit().unwrap();
    assert_eq!(world.log[1..3], [Line::Header(world.header.clone()), Line::Snapshot(saved)]);
}

#[test]
fn a_saved_game_that_is_never_uploaded_opens_no_room() {
    let mut world = probe_match(1, &json!({}));
    let mut header = world.header.clone();
    header.room = "never".parse().unwrap();
    let saved = Some((5, tickwire_sim::StateHash::of(b""), Default::default()));
    let room = header.room.clone();
    world.say_hello(
        tickwire_relay::ConnectionId(999),
        [3; 16],
        Hello { saved, ..Hello::new(header) },
    );
    world[0].client.quit();
    world.run(secs(61));
    assert!(world.hub.excerpt(&room).is_none() && world.hub.poll_timeout().is_none());
}

#[test]
fn sitting_down_and_standing_up_does_not_run_a_paused_match() {
    let mut world = probe_match(1, &json!({}));
    world[0].client.order(Order::Pause(true)).unwrap();
    let fidget = world.add(|_| ());
    world.run(secs(1));
    let paused_at = world[0].tick();
    for _ in 0..100 {
        world[fidget].sit();
        world.run(ms(50));
        world[fidget].client.stand();
        world.run(ms(50));
    }
    let ticks = world[0].tick() - paused_at;
    assert!((2..=11).contains(&ticks), "{ticks} ticks closed in 10 s");
    world.heal_and_audit().unwrap();
}

#[test]
fn a_player_plays_on_when_the_relay_restarts_from_the_same_saved_game() {
    let (saved, header) = (saved_game(), header::<Probe>(&json!({"ballast_bytes": 200_000})));
    let mut world = World::<Probe>::new(header.clone(), Some(saved.clone()));
    world.add(|options| options.secret = [1; 16]);
    world[0].play::<Counter>();
    world.run(secs(10));

    let now = world.now();
    world.hub = tickwire_relay::Hub::new(1, [2; 16]);
    world.hub.open_standing_room(header, Some(saved), now);
    let restart = world.log.len();
    world.run(secs(10));
    assert_eq!((world[0].client.status(), world[0].client.seat()), (Status::Live, Some(Seat(0))));
    assert!(world[0].notices.iter().any(|notice| matches!(notice, Notice::CommandsRefused(_))));
    assert!(events(&world.log[restart..]).any(|(_, event)| matches!(event, Event::Do { .. })));
}

#[test]
fn a_player_who_was_seated_by_a_saved_game_sits_again_after_losing_the_seat() {
    let header = header::<Probe>(&json!({"ballast_bytes": 200_000}));
    let mut world = World::<Probe>::new(header, Some(saved_game()));
    world.add(|options| options.secret = [1; 16]);
    until_seated(&mut world, 0);
    world[0].path.down_until = world.now() + secs(10);
    world.run(secs(15));
    assert!(leaves(&world.log).len() == 2 && world[0].client.seat().is_some());
}
