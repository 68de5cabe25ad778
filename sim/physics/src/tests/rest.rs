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
fn a_crowded_pile_comes_to_rest_under_gravity() {
    let mut world = World::new(config(10).gravity(Vec2::int(0, 10))).unwrap();
    scatter(&mut world, 15, 1_250, |def| def.restitution(milli(300)));
    stir(&mut world, &mut Rng::new(3), 5);
    steps_until_asleep(&mut world, 600);
    assert!(deepest_overlap(&world) < milli(60), "{}", deepest_overlap(&world));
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

#[test]
fn a_body_inside_another_or_in_a_wall_is_eased_out() {
    for shape in [disc(), block(1_000, 1_000), block(4_000, 250)] {
        let mut world = yard(10);
        world.add(block(3_000, 3_000).position(Vec2::int(-5, 0)).fixed()).unwrap();
        for position in [at(0, 0), at(0, 0), at(-5_000, 100), at(10_000, 0), at(99_000, 99_000)] {
            world.add(shape.position(position).angle(Angle::degrees(20))).unwrap();
        }
        for _ in 0..60 {
            assert_eq!(world.step(), []);
            assert!(top_speed(&world) < milli(500), "{}", top_speed(&world));
        }
        assert!(deepest_overlap(&world) < milli(5), "{}", deepest_overlap(&world));
        let room = world.arena().grown(milli(5));
        for bounds in world.bodies().map(Body::bounds) {
            assert!(room.contains(bounds.min()) && room.contains(bounds.max()), "{bounds:?}");
        }
    }
}

#[test]
fn a_heap_on_one_spot_spreads_gently_and_comes_to_rest() {
    let mut world = yard(100);
    for shape in [disc(), block(1_000, 1_000)].into_iter().cycle().take(300) {
        world.add(shape.damping(Fixed::ONE, Fixed::ONE)).unwrap();
    }
    let mut fastest = Fixed::ZERO;
    for _ in 0..100 {
        world.step();
        fastest = fastest.max(top_speed(&world));
    }
    steps_until_asleep(&mut world, 500);
    let farthest = world.bodies().map(|body| body.position().length()).max().unwrap();
    assert!(fastest < Fixed::int(10) && farthest < Fixed::int(20), "{fastest} m/s, {farthest} m");
    assert!(deepest_overlap(&world) < milli(20), "{}", deepest_overlap(&world));
}
