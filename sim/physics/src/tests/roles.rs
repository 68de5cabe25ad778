//! Locked rotation, kinematic bodies, layers, sensors and one-way platforms. Gravity is along y.

use super::*;

const UP: Vec2 = Vec2::int(0, -1);

fn falling() -> World {
    World::new(config(20).gravity(Vec2::int(0, 10))).unwrap()
}

fn height(world: &World, id: BodyId) -> Fixed {
    body(world, id).position().y
}

#[test]
fn a_body_with_locked_rotation_stays_upright_on_an_edge_and_under_a_blow() {
    for is_locked in [true, false] {
        let mut world = falling();
        world.add(block(2_000, 1_000).fixed()).unwrap();
        let def = block(1_000, 2_000).position(at(1_300, -2_000));
        let id = world.add(if is_locked { def.locked_rotation() } else { def }).unwrap();
        world.apply_torque(id, Fixed::int(30));
        run(&mut world, 40);
        assert_eq!(body(&world, id).angle() == Angle::ZERO, is_locked);
        assert_eq!((height(&world, id) + milli(1_500)).abs() < milli(20), is_locked);
    }
}

#[test]
fn a_kinematic_body_keeps_its_course_and_carries_what_rests_on_it() {
    let mut world = falling();
    let velocity = at(1_000, -500);
    let lift = world.add(block(4_000, 200).kinematic().velocity(velocity)).unwrap();
    let cargo = block(1_000, 1_000).density(Fixed::int(500)).velocity(velocity);
    let cargo = world.add(cargo.position(at(0, -600))).unwrap();
    world.add(block(200, 200).fixed().position(at(3_000, -300))).unwrap();
    world.apply_impulse(lift, Vec2::int(100, 100), Vec2::int(1, 1));
    run(&mut world, 120);
    assert_close(body(&world, lift).position(), velocity * 4, milli(1));
    assert_close(body(&world, cargo).position(), at(4_000, -2_600), milli(50));

    // However slow it is, it does not fall asleep until it is stopped.
    world.set_velocity(lift, at(10, 0));
    run(&mut world, 90);
    assert_near(body(&world, lift).position().x, milli(4_030), milli(1));
    world.set_velocity(lift, Vec2::ZERO);
    run(&mut world, 30);
    assert!(body(&world, cargo).is_asleep());
    world.set_velocity(lift, UP);
    run(&mut world, 30);
    assert_near(height(&world, cargo) - height(&world, lift), milli(-600), milli(30));
}

#[test]
fn bodies_collide_only_if_each_is_in_the_other_s_mask() {
    let mut world = falling();
    let floor = world.add(block(10_000, 1_000).fixed().layers(0b01, 0b110)).unwrap();
    let ids = [(0b010, 0b01), (0b010, 0b10), (0b001, 0b01)].into_iter().zip([-3, 0, 3]).map(
        |((layers, mask), x)| {
            world.add(disc().layers(layers, mask).position(Vec2::int(x, -3))).unwrap()
        },
    );
    let ids = Vec::from_iter(ids);
    run(&mut world, 90);
    assert_eq!(
        Vec::from_iter(ids.iter().map(|id| height(&world, *id) < Fixed::ZERO)),
        [true, false, false]
    );
    world.set_layers(floor, 0, 0);
    run(&mut world, 30);
    assert!(height(&world, ids[0]) > Fixed::ZERO, "a sleeper has stayed on a floor that has gone");
}

#[test]
fn a_sensor_stops_nothing_and_tells_what_is_in_it() {
    let mut world = falling();
    let gate = world.add(block(10_000, 1_000).fixed().sensor().layers(1, 0b10)).unwrap();
    let seen = world.add(disc().layers(0b10, u32::MAX).position(Vec2::int(0, -3))).unwrap();
    world.add(disc().position(Vec2::int(3, -3))).unwrap();
    let mut story = Vec::new();
    for _ in 0..40 {
        assert_eq!(world.step(), []);
        story.push(Vec::from_iter(world.sensed(gate).map(Body::id)));
    }
    story.dedup();
    assert_eq!(story, [vec![], vec![seen], vec![]]);
}

#[test]
fn a_one_way_platform_lets_a_body_up_and_then_holds_it() {
    for def in [disc(), block(1_000, 1_000)] {
        for (speed, lands_on_top) in [(12, true), (90, true), (7, false)] {
            let mut world = falling();
            world.add(block(6_000, 200).fixed().one_way(UP)).unwrap();
            let id = world.add(def.position(Vec2::int(0, 3)).velocity(UP * speed)).unwrap();
            run(&mut world, 150);
            let rest = if lands_on_top { milli(-600) } else { milli(19_500) };
            assert_near(height(&world, id), rest, milli(20));
        }
    }
}

#[test]
fn every_role_is_saved() {
    let mut world = falling();
    let defs = [
        disc().kinematic(),
        disc().sensor(),
        disc().one_way(UP),
        disc().locked_rotation(),
        disc().layers(4, 5),
    ];
    for (def, x) in defs.into_iter().zip(0..) {
        world.add(def.position(at(700 * x, 0)).spin(Fixed::ONE)).unwrap();
    }
    let mut loaded = load(&save(&world)).unwrap();
    run(&mut world, 90);
    run(&mut loaded, 90);
    assert_eq!(save(&world), save(&loaded));
}
