//! Snapshots on their way up and down.

use serde_json::{Value, json};
use tickwire_client::{Failure, Status};
use tickwire_games::snake::{Snake, SnakeBot};
use tickwire_netsim::probe::Counter;
use tickwire_netsim::{Transport, World};
use tickwire_protocol::wire::{Part, ToClient, ToRelay};
use tickwire_sim::{Bot, Game, Rng, Simulation, StateBytes};

use crate::support::*;

#[test]
fn a_joiner_and_then_an_uploader_stall_in_mid_transfer_and_ticks_go_on() {
    let mut world = probe_match(3, &json!({"ballast_bytes": 500_000}));
    let joiner = world.add_player::<Counter>();
    world[joiner].path.impairment = link(100, 0, 0.0);
    world.run(ms(600));
    assert!(matches!(world[joiner].client.status(), Status::CatchingUp { .. }));
    world[joiner].frozen_until = world.now() + secs(12);
    assert!(longest_gap(&mut world, 0, secs(4), |_| false) <= NO_GAP);

    // The first to be asked for the next snapshot freezes with its upload under way.
    let uploaded = snapshots(&world.log).len();
    world.wiretap = Some(Vec::new());
    world[0].client.request_sync();
    let large = |world: &World<_>| {
        let mut upward =
            world.wiretap.iter().flatten().filter(|(up, _, bytes)| *up && bytes.len() > 1100);
        upward.nth(20).map(|(_, peer, _)| *peer)
    };
    world.run_until(secs(2), |world| large(world).is_some()).unwrap();
    let uploader = large(&world).unwrap();
    world[uploader].frozen_until = world.now() + secs(60);
    let gap = longest_gap(&mut world, (uploader + 1) % 3, secs(4), |world| {
        snapshots(&world.log).len() > uploaded
    });
    assert!(gap <= NO_GAP && snapshots(&world.log).len() > uploaded, "nobody else uploaded");
    world.heal_and_audit().unwrap();
    assert!(world[joiner].client.seat().is_some());
}

#[test]
fn a_stalled_download_over_websocket_holds_up_nobody_and_then_completes() {
    let mut world = probe_match(2, &json!({"ballast_bytes": 100_000}));
    let joiner = world.add_player::<Counter>();
    (world[joiner].transport, world[joiner].path.bulk_stalled) = (Transport::WebSocket, true);
    assert!(longest_gap(&mut world, 0, secs(40), |_| false) <= NO_GAP);
    assert!(matches!(world[joiner].client.status(), Status::CatchingUp { .. }));
    world.heal_and_audit().unwrap();
}

/// Has a newcomer join through 10% loss. Returns the sizes of the datagrams that carried parts.
fn join_through_loss<G: Game, B: Bot<G>>(world: &mut World<G>) -> Vec<usize> {
    world.wiretap = Some(Vec::new());
    let joiner = world.add_player::<B>();
    world[joiner].path.impairment = link(100, 10, 10.0);
    let gap = longest_gap(world, 0, secs(6), |world| world[joiner].client.seat().is_some());
    assert!(world[joiner].client.seat().is_some(), "it took over 6 s");
    assert!(gap <= world.header.duration_of(1) + ms(12), "another player waited {gap:?}");
    let tapped = world.wiretap.take().unwrap();
    world.heal_and_audit().unwrap();
    // The second bit of a packet's first byte marks the bulk lane.
    let parts =
        tapped.iter().filter(|(up, peer, bytes)| !up && *peer == joiner && bytes[0] & 0x83 == 2);
    // The sixth marks an acknowledgement, which takes two bytes.
    parts.map(|(.., bytes)| bytes.len() - if bytes[0] & 32 == 0 { 0 } else { 2 }).collect()
}

#[track_caller]
fn assert_equal_parts(sizes: &[usize], snapshot_bytes: usize) {
    let (smallest, largest) = (sizes.iter().min().unwrap(), sizes.iter().max().unwrap());
    assert!(largest - smallest <= 1, "parts of {smallest} to {largest} bytes");
    let needed = snapshot_bytes.div_ceil(1140);
    assert!(
        (needed..=needed * 5 / 4 + 3).contains(&sizes.len()),
        "{} datagrams for {needed} parts",
        sizes.len()
    );
}

#[test]
fn a_mebibyte_arrives_through_loss_in_equal_parts() {
    let mut world = probe_match(2, &json!({"ballast_bytes": 1 << 20}));
    world.run(secs(2));
    let bytes = snapshots(&world.log).last().unwrap().snapshot.as_bytes().len();
    assert!(bytes > 1 << 20);
    assert_equal_parts(&join_through_loss::<_, Counter>(&mut world), bytes);
}

/// A room that starts from these snakes, whose players are not there.
fn snake_world(
    width: u32,
    height: u32,
    apples: &[[u32; 2]],
    bodies: Vec<(String, Vec<[u32; 2]>)>,
) -> World<Snake> {
    let header = header::<Snake>(&json!({"width": width, "height": height}));
    let mut state = Simulation::<Snake>::new(&header.settings, 7).unwrap();
    let snake = |(seat, (name, body))| json!({"seat": seat, "name": name, "colour": seat, "heading": "Up", "away": false, "blocked": false, "queue": [], "body": body});
    let mut readable = serde_json::to_value(state.game()).unwrap();
    readable["snakes"] = Value::from_iter((0_usize..).zip(bodies).map(snake));
    readable["apples"] = json!(apples);
    let game: Snake = serde_json::from_value(readable).unwrap();
    state.restore(0, &StateBytes::of(&game).unwrap(), Default::default()).unwrap();
    World::new(header, Some(checkpoint(&state, 1000)))
}

/// A path over every cell of a field, up and down strips of random widths.
fn winding_path(width: u32, height: u32, rng: &mut Rng) -> Vec<[u32; 2]> {
    let (mut path, mut top) = (Vec::new(), 0);
    assert!(width % 2 == 1, "an odd width ends each strip at its bottom");
    for strip in 0.. {
        let depth = (1 + rng.below(3)).min(height - top);
        for column in 0..width {
            let x = if strip % 2 == 0 { column } else { width - 1 - column };
            path.extend(
                (0..depth)
                    .map(|row| [x, top + if column % 2 == 0 { row } else { depth - 1 - row }]),
            );
        }
        top += depth;
        if top == height {
            break;
        }
    }
    path
}

#[test]
fn a_snake_that_fills_the_largest_field_arrives_through_loss() {
    let body = winding_path(255, 255, &mut Rng::new(1));
    let mut world = snake_world(255, 255, &[], vec![("long".into(), body)]);
    let first = world.add(|_| ());
    until_live(&mut world, first);
    world.run(secs(2));
    let bytes = snapshots(&world.log)[0].snapshot.as_bytes().len();
    assert_equal_parts(&join_through_loss::<_, SnakeBot>(&mut world), bytes);
}

#[test]
fn a_half_covered_field_with_32_snakes_travels_as_one_packet() {
    let mut rng = Rng::new(2);
    let mut taken = [[false; 40]; 60];
    let mut bodies = Vec::new();
    while bodies.len() < 32 {
        let mut body = vec![[rng.below(60), rng.below(40)]];
        let is_free = |[x, y]: [u32; 2], body: &[[u32; 2]]| {
            x < 60 && y < 40 && !taken[x as usize][y as usize] && !body.contains(&[x, y])
        };
        while let Some(&[x, y]) = body.last().filter(|_| body.len() < 38 && is_free(body[0], &[])) {
            let around = [[x + 1, y], [x, y + 1], [x.wrapping_sub(1), y], [x, y.wrapping_sub(1)]];
            let free = Vec::from_iter(around.into_iter().filter(|cell| is_free(*cell, &body)));
            let Some(&next) = rng.pick(&free) else { break };
            body.push(next);
        }
        if body.len() == 38 {
            body.iter().for_each(|[x, y]| taken[*x as usize][*y as usize] = true);
            bodies.push(((0..8).map(|_| char::from(b'a' + rng.below(26) as u8)).collect(), body));
        }
    }
    let free = (0..2400)
        .map(|cell| [cell * 7 % 60, cell / 60])
        .filter(|[x, y]| !taken[*x as usize][*y as usize]);
    let mut world = snake_world(60, 40, &Vec::from_iter(free.step_by(36).take(32)), bodies);

    world.wiretap = Some(Vec::new());
    let joiner = world.add(|_| ());
    until_live(&mut world, joiner);
    let parts = world.wiretap.iter().flatten().filter(|(up, _, bytes)| !up && bytes[0] & 0x83 == 2);
    let sizes = Vec::from_iter(parts.map(|(.., bytes)| bytes.len()));
    const IPV6_AND_UDP_HEADERS: usize = 48;
    assert!(sizes.len() == 1 && sizes[0] + IPV6_AND_UDP_HEADERS <= 1200, "{sizes:?}");
    assert_eq!(world[joiner].client.confirmed().unwrap().game().snakes().len(), 32);
}

#[test]
fn a_room_that_gets_no_snapshot_stops_its_clock_until_it_does() {
    for newcomer_supplies_it in [true, false] {
        let mut world = probe_match(1, &json!({}));
        world[0].tamper = Some(Box::new(|message| match message {
            ToRelay::Part(Part { .. }) => vec![ToRelay::NoUpload],
            other => vec![other],
        }));
        world.run(secs(700));
        // Each further tick is a sync, which is the room asking again.
        let limit = snapshots(&world.log).last().unwrap().tick + 600 * 30;
        assert!((limit..=limit + 2).contains(&world[0].tick()));
        assert_eq!(world[0].client.status(), Status::Waiting);

        let patience = if newcomer_supplies_it {
            world.add(|_| ());
            secs(5)
        } else {
            world[0].tamper = None;
            secs(65)
        };
        world.run_until(patience, |world| world[0].tick() > limit + 30).expect("it stays stopped");
        world.heal_and_audit().unwrap();
    }
}

#[test]
fn a_relay_that_asks_for_uploads_without_waiting_for_them_is_left() {
    let mut world = probe_match(1, &json!({"ballast_bytes": 100_000}));
    let (&tick, &hash) = world[0].hashes.last_key_value().unwrap();
    let (request, now) = (ToClient::Upload(tick, hash).encode(), world.now());
    (0..50).for_each(|_| world[0].client.handle_message(&request, now));
    assert!(matches!(world[0].client.status(), Status::Failed(Failure::Protocol(_))));
    assert!(std::iter::from_fn(|| world[0].client.poll_transmit()).count() < 200);
}
