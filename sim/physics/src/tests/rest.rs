//! Stacks, piles, overlaps and sleep.

use super::*;

fn steps_until_asleep(world: &mut World, limit: u32) -> u32 {
    let asleep = (1..=limit).find(|_| {
        world.step();
        world.bodies().all(|body| body.is_asleep() || body.is_fixed())
    });
    asleep.unwrap_or_else(|| panic!("something still moves at {} m/s", top_speed(world)))
}

/// Boxes of 1 m on the floor of an arena, the lowest first.
fn tower(world: &mut World, x_mm: i32, count: i32) -> Vec<BodyId> {
    let floor_mm = world.arena().max().y.round() * 1_000;
    let def = |level: i32| block(1_000, 1_000).position(at(x_mm, floor_mm - 500 - 1_000 * level));
    (0..count).map(|level| world.add(def(level)).unwrap()).collect()
}

#[test]
fn a_tower_of_15_stands_and_sleeps() {
    let mut world = World::new(config(20).gravity(Vec2::int(0, 10))).unwrap();
    let boxes = tower(&mut world, 0, 15);
    steps_until_asleep(&mut world, 90);
    assert_close(body(&world, boxes[14]).position(), at(0, 5_500), milli(70));
}

#[test]
fn a_pyramid_that_may_not_sleep_stays_put() {
    let mut world = World::new(config(20).gravity(Vec2::int(0, 10)).sleeping(false)).unwrap();
    for level in 0..12 {
        for column in 0..12 - level {
            let position = at(1_020 * column + 510 * level - 5_610, 19_500 - 1_000 * level);
            world.add(block(1_000, 1_000).position(position)).unwrap();
        }
    }
    run(&mut world, 300);
    assert_close(world.bodies().last().unwrap().position(), at(0, 8_500), milli(50));
    assert!(top_speed(&world) < milli(1) && !world.bodies().any(Body::is_asleep));
}

#[test]
fn a_crowded_yard_comes_to_rest_under_damping() {
    let mut world = yard(7);
    scatter(&mut world, 15, 900, |def| def.restitution(milli(500)).damping(Fixed::ONE, Fixed::ONE));
    stir(&mut world, &mut Rng::new(4), 20);
    steps_until_asleep(&mut world, 200);
    assert!(deepest_overlap(&world) < milli(10), "{}", deepest_overlap(&world));
}

#[test]
fn an_island_wakes_as_one_and_leaves_the_others_asleep() {
    let mut world = World::new(config(20).gravity(Vec2::int(0, 10))).unwrap();
    let [struck, undermined, spared] = [-10_000, 0, 10_000].map(|x| tower(&mut world, x, 4));
    steps_until_asleep(&mut world, 40);
    world.add(disc().position(at(-11_200, 16_500)).velocity(Vec2::int(9, 0))).unwrap();
    world.remove(undermined[0]);
    world.step();
    let asleep = |ids: &[BodyId]| ids.iter().filter(|&&id| body(&world, id).is_asleep()).count();
    assert_eq!([&struck[..], &undermined[1..], &spared[..]].map(asleep), [0, 0, 4]);
    assert_near(body(&world, struck[0]).position().y, milli(19_500), milli(2));
}
