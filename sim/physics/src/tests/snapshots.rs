//! Saving and loading.

use serde_json::{Value, json};
use tickwire_sim::StateHash;

use super::*;

/// A stirred corner of a yard, in which others sleep.
fn busy_scene() -> World {
    let mut world = yard(12);
    let damping = Fixed::int(2);
    let ids =
        scatter(&mut world, 5, 1_100, |def| def.restitution(milli(400)).damping(damping, damping));
    for pair in ids.chunks_exact(2).step_by(3) {
        world.weld(pair[0], pair[1], Vec2::ZERO).unwrap();
    }
    world.add(block(3_000, 500).position(Vec2::int(0, 5)).fixed()).unwrap();
    world
        .add_rope(Anchor::on(ids[0], Vec2::ZERO), Anchor::on(ids[9], Vec2::ZERO), Fixed::ONE)
        .unwrap();
    world
}

/// What a game might do in one tick, as a function of the tick and the world alone.
fn play(world: &mut World, tick: u64) {
    let mut rng = Rng::new(tick);
    let ids: Vec<_> = world.bodies().map(Body::id).collect();
    let id = *rng.pick(&ids).unwrap();
    let point = body(world, id).position() + at(rng.between(-900, 900), rng.between(-900, 900));
    let near = world.nearest(point, Fixed::int(3), |body| body.id() != id).map(|near| near.body);
    let weld = world.welds().next();
    match (rng.below(40), near) {
        (0, _) if ids.len() > 20 => drop(world.remove(id)),
        (1, _) if ids.len() < 30 => {
            world.add(block(900, 400).position(point).damping(Fixed::ONE, Fixed::ONE)).unwrap();
        }
        (2, Some(near)) => drop(world.weld(id, near, point).unwrap()),
        (3, _) => drop(weld.map(|weld| world.remove_weld(weld.id))),
        (4, Some(near)) if world.ropes().count() < 3 => {
            world.add_rope(Anchor::on(id, point), Anchor::on(near, point), Fixed::ONE).unwrap();
        }
        (5..8, _) => world.apply_impulse(id, -point * 2, point),
        (8, _) => world.apply_force(id, Vec2::int(90, 0), point),
        _ => {}
    }
}

#[test]
fn a_snapshot_at_any_tick_continues_identically() {
    let mut world = busy_scene();
    let (mut reloaded, mut kept) = (world.clone(), Vec::new());
    let (mut mixed_ticks, mut ticks_with_gaps) = (0, 0);
    for tick in 0..1_500 {
        // One copy is reloaded at every tick, and ten others once, to run for 1,000 ticks or more.
        play(&mut world, tick);
        play(&mut reloaded, tick);
        reloaded = load(&save(&reloaded)).unwrap();
        kept.iter_mut().for_each(|copy| play(copy, tick));
        if tick < 500 && tick % 50 == 7 {
            kept.push(load(&save(&world)).unwrap());
        }
        let hits = world.step();
        for copy in kept.iter_mut().chain([&mut reloaded]) {
            assert_eq!(copy.step(), hits, "tick {tick}");
        }
        assert_eq!(save(&reloaded), save(&world), "tick {tick}");
        let is_pressed = world.contacts.iter().any(|contact| world.is_active(contact.pair));
        mixed_ticks += u32::from(is_pressed && world.bodies().any(Body::is_asleep));
        ticks_with_gaps += u32::from(world.bodies().count() < world.parts.end());
    }
    assert!(mixed_ticks > 200 && ticks_with_gaps > 200, "{mixed_ticks} and {ticks_with_gaps}");
    assert!(kept.iter().all(|copy| save(copy) == save(&world)));
    // Games' recorded matches rest on these results: whatever changes this changes their rules.
    assert_eq!(StateHash::of(&save(&world)).to_string(), "4c6864ecb9303ea71881171d6a2e4e66");
}

/// The busy scene at the first step that leaves impulses to remember.
fn sample() -> World {
    let mut world = busy_scene();
    let is_pressed = (0..60).any(|_| {
        world.step();
        !world.contacts.is_empty()
    });
    assert!(is_pressed);
    world
}

#[test]
fn the_readable_form_has_names_and_decimals_and_loses_nothing() {
    let readable = serde_json::to_value(sample()).unwrap();
    assert_eq!(readable["bodies"][0]["item"]["shape"], json!({"Circle": "0.5"}));
    assert_eq!(save(&serde_json::from_value(readable).unwrap()), save(&sample()));
}

#[test]
fn an_unsound_world_is_refused_with_the_cause() {
    let empty_slots = Value::from(vec![json!({"generation": 0, "item": null}); 4_097]);
    for (field, value, cause) in [
        ("/config/rate", json!(0), "steps a second"),
        ("/bodies/2/item/group", json!(999), "body 2 "),
        ("/bodies/2/item/offset/x", json!("400"), "body 2 "),
        ("/bodies/2/item/material/density", json!("0"), "body 2 "),
        ("/bodies/0/item/shape/Circle", json!("65"), "within 64 m"),
        ("/bodies/0/item/offset/x", json!("300"), "span at most"),
        ("/bodies/2/item", json!(null), "group 2 "),
        ("/groups/2/item/centre/y", json!("6000"), "group 2 "),
        ("/groups/2/item/motion/rim_speed", json!("99"), "group 2 "),
        ("/groups/2/item/push/velocity/x", json!("101"), "group 2 "),
        ("/groups/2/item/next_asleep", json!(999), "group 2 "),
        ("/welds/0/item/bodies/1", json!(2), "weld 0 "),
        ("/ropes/0/item/ends/0/body", json!(999), "rope 0 "),
        ("/ropes/0/item/length", json!("-1"), "rope 0 "),
        ("/ropes", empty_slots, "at most 4096 items"),
        ("/contacts/0/friction", json!("2000"), "contact 0 "),
        ("/contacts/0/pair/0", json!(999), "contact 0 "),
    ] {
        let mut forged = serde_json::to_value(sample()).unwrap();
        *forged.pointer_mut(field).unwrap() = value;
        let error = serde_json::from_value::<World>(forged).expect_err(field).to_string();
        assert!(error.contains(cause), "{field}: {error}");
    }
}

#[test]
fn damaged_bytes_are_refused_or_harmless() {
    let (sound, mut rng, mut loaded) = (save(&sample()), Rng::new(6), 0);
    for _ in 0..2_000 {
        let mut bytes = sound.clone();
        let index = rng.below(bytes.len().try_into().unwrap()) as usize;
        bytes[index] ^= 1 << rng.below(8);
        let Ok(mut world) = load(&bytes) else { continue };
        loaded += 1;
        assert_eq!(save(&world), bytes);
        world.step();
        let first = world.bodies().next().unwrap().id();
        world.remove(first);
        world.step();
        load(&save(&world)).unwrap();
    }
    assert!((200..1_800).contains(&loaded), "{loaded}");
}
