//! A client that lies. Its link is always the fastest, and it is the longest seated.

use serde_json::json;
use tickwire_client::{Failure, Notice, Status};
use tickwire_netsim::World;
use tickwire_netsim::probe::{Counter, Probe};
use tickwire_protocol::Line;
use tickwire_protocol::wire::{Directive, Hello, Part, ToRelay};
use tickwire_sim::{Event, Rng, Seat, Snapshot, StateBytes, StateHash};

use crate::support::*;

const LIAR: usize = 0;

fn with_liar(
    players: usize,
    tamper: impl FnMut(ToRelay) -> Vec<ToRelay> + 'static,
) -> World<Probe> {
    let mut world = probe_match(players, &json!({}));
    (1..players).for_each(|index| world[index].path.impairment = link(400, 20, 5.0));
    world[LIAR].tamper = Some(Box::new(tamper));
    world[LIAR].faulty = true;
    world
}

/// Claims that every state is `forged`, and uploads that when asked.
fn forger(forged: Vec<u8>) -> impl FnMut(ToRelay) -> Vec<ToRelay> {
    let forged = StateBytes::try_from(forged).unwrap();
    move |message| match message {
        ToRelay::Report { round, tick, .. } => {
            vec![ToRelay::Report { round, tick, hash: forged.hash() }]
        }
        ToRelay::Part(Part { id, .. }) => {
            Part::cut(id, &forged.compress()).map(ToRelay::Part).collect()
        }
        ToRelay::NoUpload => Part::cut(0, &forged.compress()).map(ToRelay::Part).collect(),
        other => vec![other],
    }
}

fn syncs(world: &World<Probe>) -> usize {
    world.log.iter().filter(|line| matches!(line, Line::Tick(_, closed) if closed.sync)).count()
}

#[test]
fn wrong_hashes_change_nothing_and_soon_cause_no_more_syncs() {
    let mut world = with_liar(3, forger(vec![0xc0]));
    let before = syncs(&world);
    world.run(secs(600));
    assert!(world[LIAR].notices.contains(&Notice::KeepsFailing));
    let regular = 600 / 30;
    assert!(syncs(&world) - before <= regular + 6, "{} syncs", syncs(&world) - before);
    world.add_player::<Counter>();
    world.heal_and_audit().unwrap();
}

#[test]
fn a_forged_huge_or_malformed_upload_is_refused_and_another_client_uploads() {
    let mut rng = Rng::new(1);
    let forged = StateBytes::try_from(vec![0xc0]).unwrap().compress();
    let huge = Snapshot::from(vec![0; Snapshot::MAX_BYTES + 1]);
    let malformed = Snapshot::from(Vec::from_iter((0..500).map(|_| rng.next_u32() as u8)));
    for (snapshot, cause) in [
        (forged, "does not match"),
        (huge, "larger than 8388608 bytes"),
        (malformed, "does not unzip"),
    ] {
        let mut world = with_liar(3, move |message| match message {
            ToRelay::Part(Part { id, .. }) => Part::cut(id, &snapshot).map(ToRelay::Part).collect(),
            other => vec![other],
        });
        world.run(secs(2));
        let uploaded = snapshots(&world.log).len();
        world[1].client.request_sync();
        world.run(secs(12));
        let Status::Failed(Failure::Refused(why)) = world[LIAR].client.status() else {
            panic!("it is still there")
        };
        assert!(why.to_string().contains(cause), "{why}");
        assert_eq!(snapshots(&world.log).len(), uploaded + 1);
        world.add_player::<Counter>();
        world.heal_and_audit().unwrap();
    }
}

#[test]
fn commands_carry_their_sender_s_seat_and_only_the_owner_s_orders_count() {
    let mut world = probe_match(3, &json!({}));
    (0..2).for_each(|index| world[index].rest());
    world.run(secs(1));
    let honest_part = world.log.len();
    let (owner, mut numbers) = (world[0].id, 0..);
    world[2].tamper = Some(Box::new(move |message| match message {
        // A tick's events are a seat and then a command, so it puts another's seat after its own.
        ToRelay::Command { number, tick, coded } => {
            vec![ToRelay::Command {
                number,
                tick,
                coded: [&coded[..], &[0], &coded[..]].concat().into(),
            }]
        }
        other => [Directive::Kick(owner), Directive::Pause(true)]
            .map(|directive| ToRelay::Order { number: numbers.next().unwrap(), directive })
            .into_iter()
            .chain([other])
            .collect(),
    }));
    world.run(secs(10));
    world.heal_and_audit().unwrap();
    let since = Vec::from_iter(events(&world.log[honest_part..]));
    assert!(
        since.len() > 10
            && since.iter().all(|(_, event)| matches!(event, Event::Do { seat: Seat(2), .. }))
    );
}

#[test]
fn a_lone_liar_cannot_leave_a_room_that_nobody_can_join() {
    let too_deep = [vec![0x91; 100_000], vec![0xc0]].concat();
    for (forged, syncs_forged) in [(vec![0xc0], 1), (too_deep, 3)] {
        for liar_stays in [false, true] {
            let mut world = with_liar(1, forger(forged.clone()));
            for _ in 0..syncs_forged {
                world[LIAR].client.request_sync();
                world.run(secs(3));
            }
            assert_eq!(snapshots(&world.log).last().unwrap().hash, StateHash::of(&forged));
            if !liar_stays {
                world[LIAR].client.quit();
            }
            let newcomers = [world.add_player::<Counter>(), world.add_player::<Counter>()];
            world.run(secs(40));
            for index in newcomers {
                assert!(
                    is_live(&world[index]) && world[index].client.seat().is_some(),
                    "{:?}",
                    world[index].notices
                );
            }
            let tick = world[1].hashes.keys().nth_back(1).unwrap();
            assert!(world.log.contains(&Line::Check(*tick, world[2].hashes[tick])));
        }
    }
}

#[test]
fn claiming_that_no_snapshot_loads_does_not_restart_another_s_game() {
    let mut world = probe_match(1, &json!({}));
    let liar = world.add(|_| ());
    world[liar].faulty = true;
    world[liar].tamper = Some(Box::new(|message| match message {
        ToRelay::CaughtUp { round } => vec![ToRelay::Unloadable { round }],
        other => vec![other],
    }));
    world.run(secs(90));
    world.heal_and_audit().unwrap();
    assert_eq!(world.log.iter().filter(|line| matches!(line, Line::Header(_))).count(), 1);
}

#[test]
fn between_two_players_the_dispute_is_reported_to_both_and_to_the_log() {
    let mut world = probe_match(2, &json!({}));
    world[1].tamper = Some(Box::new(forger(vec![0xc0])));
    world[1].faulty = true;
    world[0].path.impairment = link(400, 20, 5.0);
    world.run(secs(20));
    world.heal_and_audit().unwrap();
    for index in [0, 1] {
        let told = world[index]
            .notices
            .iter()
            .find(|notice| matches!(notice, Notice::Dispute(..)))
            .unwrap();
        assert!(told.to_string().starts_with("peer-0 and peer-1 disagree"));
    }
    assert!(
        world
            .log
            .iter()
            .any(|line| matches!(line, Line::Dispute(_, seats) if seats == &[Seat(0), Seat(1)]))
    );
}

/// Reports a hash that no state has, so that nobody is ever put on its side.
fn wrong_hashes(message: ToRelay) -> Vec<ToRelay> {
    match message {
        ToRelay::Report { round, tick, .. } => {
            vec![ToRelay::Report { round, tick, hash: StateHash::of(b"no state") }]
        }
        other => vec![other],
    }
}

#[test]
fn players_who_come_one_at_a_time_outvote_a_liar_who_was_there_first() {
    let mut world = with_liar(1, wrong_hashes);
    for _ in 0..2 {
        world.add_player::<Counter>();
        world.run(secs(50));
    }
    let repairs = |world: &World<Probe>| [1, 2].map(|index| world[index].client.stats().repairs);
    let (before, repaired) = (world.log.len(), repairs(&world));
    world.run(secs(40));
    let checks = Vec::from_iter(world.log[before..].iter().filter_map(|line| match line {
        Line::Check(tick, hash) => Some((tick, hash)),
        _ => None,
    }));
    assert!(
        checks.len() >= 39 && checks.iter().all(|(tick, hash)| world[1].hashes[tick] == **hash)
    );
    assert_eq!(repairs(&world), repaired);
}

#[test]
fn a_liar_does_not_win_a_tie_by_simulating_again_faster() {
    let mut world = world::<Probe>(&json!({}));
    let honest = world.add(|options| options.predict = false);
    world[honest].sit();
    until_seated(&mut world, honest);
    let liar = world.add_player::<Counter>();
    world.run(secs(25));
    world[honest].step_cost = ms(6);
    world[liar].tamper = Some(Box::new(wrong_hashes));
    world[liar].faulty = true;
    world.run(secs(30));
    world[liar].client.quit();
    world.heal_and_audit().unwrap();
    assert!(world.log.iter().any(|line| matches!(line, Line::Dispute(..))));
}

#[test]
fn a_true_snapshot_that_is_padded_reaches_no_newcomer_and_no_log() {
    let mut world = with_liar(3, |message| match message {
        ToRelay::Part(part) => {
            let padded = Snapshot::from([&part.bytes[..], &vec![0; 1 << 20]].concat());
            Part::cut(part.id, &padded).map(ToRelay::Part).collect()
        }
        other => vec![other],
    });
    world.run(secs(2));
    let uploaded = snapshots(&world.log).len();
    world[1].client.request_sync();
    world.run(secs(8));
    let [snapshot] = snapshots(&world.log)[uploaded..] else { panic!("one should have come") };
    assert!(snapshot.snapshot.as_bytes().len() < 1000);
    world.heal_and_audit().unwrap();
}

#[test]
fn a_name_that_was_taken_for_an_unplayable_room_is_given_to_whoever_can_use_it() {
    let spoilers: [fn(&mut tickwire_protocol::Header); 4] = [
        |header| header.rules += 1,
        |header| header.seats = 200,
        |header| header.assets = Some(StateHash::of(b"")),
        |header| header.settings = serde_json::from_str(r#"{"forgetful":"very"}"#).unwrap(),
    ];
    for spoil in spoilers {
        let mut world = world::<Probe>(&json!({}));
        world.header.room = "wanted".parse().unwrap();
        let mut header = world.header.clone();
        spoil(&mut header);
        let (liar, now) = (tickwire_relay::ConnectionId(999), world.now());
        let newcomer = world.add_player::<Counter>();
        world.say_hello(liar, [1; 16], Hello::new(header));
        world.hub.handle_disconnect(liar, now);
        until_seated(&mut world, newcomer);
        world.heal_and_audit().unwrap();
    }
}
