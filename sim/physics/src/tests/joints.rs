//! Welds and ropes.

use super::*;

/// Beams of 2 m welded end to end along x, from the origin.
fn chain(world: &mut World, count: i32) -> Vec<BodyId> {
    let mut beam =
        |index: i32| world.add(block(2_000, 250).position(Vec2::int(2 * index, 0))).unwrap();
    let beams: Vec<_> = (0..count).map(&mut beam).collect();
    for pair in beams.windows(2) {
        world.weld(pair[0], pair[1], body(world, pair[0]).to_world(Vec2::int(1, 0))).unwrap();
    }
    beams
}

fn span(world: &World, rope: crate::RopeId) -> Fixed {
    let [a, b] = world.rope(rope).unwrap().ends;
    a.point.distance(b.point)
}

#[test]
fn a_chain_of_30_beams_keeps_its_shape_while_it_is_swung_through_a_crowd() {
    let mut world = yard(64);
    let beams = chain(&mut world, 30);
    for index in 0..60 {
        world
            .add(disc().position(Vec2::int(40, 0).rotated(Angle::degrees(3 + index * 6))))
            .unwrap();
    }
    let pivot = Anchor { body: None, point: Vec2::ZERO };
    world.add_rope(pivot, Anchor::on(beams[0], Vec2::ZERO), Fixed::ONE).unwrap();
    let (mut hits, mut fastest) = (0, Fixed::ZERO);
    for step in 0..600 {
        world.apply_torque(beams[0], Fixed::int(if step < 200 { 3_000 } else { -2_000 }));
        hits += world.step().len();
        let first = body(&world, beams[0]);
        for (index, &beam) in (0..).zip(&beams) {
            let beam = body(&world, beam);
            assert_close(first.to_local(beam.position()), Vec2::int(2 * index, 0), milli(1) / 50);
            assert_eq!(beam.angle(), first.angle());
            fastest = fastest.max(beam.velocity().length());
        }
    }
    assert!(hits > 50 && fastest > Fixed::int(40), "{hits} hits, at up to {fastest} m/s");
}

#[test]
fn welding_and_parting_keep_momentum() {
    let mut world = yard(100);
    let a = world.add(block(2_000, 500).velocity(Vec2::int(3, 1)).spin(Fixed::int(2))).unwrap();
    let b = disc().position(at(1_400, 300)).angle(Angle::degrees(50)).density(Fixed::int(5));
    let b = world.add(b.velocity(Vec2::int(-2, 4))).unwrap();
    let (linear, angular, before) = (momentum(&world), angular_momentum(&world), energy(&world));
    let weld = world.weld(a, b, Vec2::int(1, 0)).unwrap();
    assert_close(body(&world, b).position(), at(1_400, 300), milli(1) / 100);
    assert!(energy(&world) < before && body(&world, a).is_joined_to(b));
    run(&mut world, 10);
    assert_close(
        world.welds().next().unwrap().point,
        body(&world, a).to_world(Vec2::int(1, 0)),
        milli(1),
    );
    assert!(world.remove_weld(weld) && !world.remove_weld(weld));
    assert!(!body(&world, a).is_joined_to(b));
    assert_close(momentum(&world), linear, milli(1));
    assert_near(angular_momentum(&world), angular, milli(1));
}

#[test]
fn a_loop_of_welds_lies_still_and_parts_only_when_cut_twice() {
    let mut world = yard(100);
    let beams = chain(&mut world, 6);
    world.weld(beams[5], beams[0], Vec2::ZERO).unwrap();
    world.weld(beams[5], beams[0], Vec2::ZERO).unwrap();
    run(&mut world, 5);
    assert_eq!(top_speed(&world), Fixed::ZERO);
    world.remove(beams[1]);
    assert!(body(&world, beams[0]).is_joined_to(beams[2]));
    world.remove(beams[4]);
    assert!(!body(&world, beams[0]).is_joined_to(beams[2]));
    assert_eq!((world.welds().count(), body(&world, beams[2]).group_mass()), (3, Fixed::ONE));
}

#[test]
fn what_is_welded_to_a_fixed_body_holds_until_that_goes() {
    let mut world = World::new(config(20).gravity(Vec2::int(0, 10))).unwrap();
    let beams = chain(&mut world, 3);
    let post = world.add(disc().fixed()).unwrap();
    world.weld(post, beams[0], Vec2::ZERO).unwrap();
    let load = world.add(block(1_000, 1_000).position(at(4_000, -700))).unwrap();
    run(&mut world, 40);
    assert_close(body(&world, beams[2]).position(), Vec2::int(4, 0), milli(1) / 100);
    assert!(body(&world, beams[2]).is_fixed() && body(&world, load).is_asleep());
    world.remove(post);
    run(&mut world, 30);
    assert_near(body(&world, load).velocity().y, Fixed::int(10), milli(100));
}

#[test]
fn a_rope_is_slack_until_it_pulls_both_ends() {
    let mut world = yard(100);
    let a = world.add(disc()).unwrap();
    let b = disc().position(Vec2::int(2, 0)).density(Fixed::int(3)).velocity(Vec2::int(4, 0));
    let b = world.add(b).unwrap();
    let rope = world
        .add_rope(Anchor::on(a, Vec2::ZERO), Anchor::on(b, Vec2::int(2, 0)), Fixed::int(5))
        .unwrap();
    run(&mut world, 20);
    assert_eq!(body(&world, a).velocity(), Vec2::ZERO);
    run(&mut world, 20);
    assert_close(body(&world, a).velocity(), Vec2::int(3, 0), milli(1));
    assert_near(span(&world, rope), Fixed::int(5), milli(1));

    world.set_rope_length(rope, Fixed::int(2));
    run(&mut world, 30);
    assert_near(span(&world, rope), Fixed::int(2), milli(10));
    assert_close(body(&world, b).velocity(), Vec2::int(3, 0), milli(1));
}

#[test]
fn a_pendulum_has_its_period_and_gains_no_energy() {
    let mut world = World::new(config(20).gravity(Vec2::int(0, 10))).unwrap();
    let start = Vec2::int(0, 10).rotated(Angle::degrees(-6));
    let bob = world.add(disc().position(start)).unwrap();
    let pivot = Anchor { body: None, point: Vec2::ZERO };
    let rope = world.add_rope(pivot, Anchor::on(bob, start), Fixed::int(10)).unwrap();
    let before = energy(&world);
    // A quarter of 2π √(l/g) is 47.1 steps.
    let crossing = (1..100).find(|_| {
        world.step();
        assert!(energy(&world) <= before && span(&world, rope) < milli(10_005));
        body(&world, bob).position().x < Fixed::ZERO
    });
    assert!(matches!(crossing, Some(47 | 48)), "{crossing:?}");
}

#[test]
fn removing_what_a_taut_rope_holds_lets_the_other_end_fly_on() {
    let mut world = yard(100);
    let ends = [-1, 1].map(|side| {
        let point = Vec2::int(3 * side, 0);
        Anchor::on(
            world.add(disc().position(point).velocity(Vec2::int(0, 9 * side))).unwrap(),
            point,
        )
    });
    let rope = world.add_rope(ends[0], ends[1], Fixed::int(6)).unwrap();
    run(&mut world, 30);
    assert_near(span(&world, rope), Fixed::int(6), milli(30));
    let [kept, gone] = ends.map(|end| end.body.unwrap());
    let velocity = body(&world, kept).velocity();
    assert_near(velocity.length(), Fixed::int(9), milli(400));
    assert!(world.remove(gone));
    run(&mut world, 30);
    assert_eq!((world.rope(rope), body(&world, kept).velocity()), (None, velocity));
    assert!(!world.remove_rope(rope));
}

#[test]
fn a_rope_does_not_drag_a_body_through_a_fixed_one() {
    let mut world = yard(100);
    world.add(block(250, 10_000).fixed()).unwrap();
    let load = world.add(block(1_000, 1_000).position(Vec2::int(3, 0))).unwrap();
    let winch = Anchor { body: None, point: Vec2::int(-20, 0) };
    world.add_rope(winch, Anchor::on(load, Vec2::int(3, 0)), Fixed::ZERO).unwrap();
    run(&mut world, 90);
    assert_near(body(&world, load).position().x, milli(625), milli(50));
}
