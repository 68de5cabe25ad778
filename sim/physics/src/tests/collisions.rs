//! Collisions, against their closed forms.

use super::*;

#[test]
fn head_on_collisions_match_the_closed_form() {
    for shape in [disc(), block(1_000, 1_000)] {
        for (ratio, restitution, speed) in [(1, 1_000, 5), (3, 500, 20), (100, 0, 8), (7, 800, 90)]
        {
            let (mut world, e) = (yard(200), milli(restitution));
            let def = shape.restitution(e);
            let a = world.add(def.position(at(-3_100, 0)).velocity(Vec2::int(speed, 0))).unwrap();
            let b = world.add(def.density(Fixed::int(ratio))).unwrap();
            run(&mut world, 20);
            let common = Fixed::ratio(speed, 1 + ratio);
            for (id, expected) in [(a, common - common * e * ratio), (b, common + common * e)] {
                let expected = Vec2::new(expected, Fixed::ZERO);
                assert_close(body(&world, id).velocity(), expected, milli(speed));
                assert_near(body(&world, id).spin(), Fixed::ZERO, milli(speed));
            }
        }
    }
}

#[test]
fn a_glancing_blow_leaves_along_the_line_of_centres() {
    for speed in [4, 60] {
        let mut world = yard(200);
        let def = disc().restitution(Fixed::ONE).friction(Fixed::ZERO);
        let a = world.add(def.position(at(-2_300, 0)).velocity(Vec2::int(speed, 0))).unwrap();
        let b = world.add(def.position(at(0, 600))).unwrap();
        run(&mut world, 20);
        // The centres meet along (0.8, 0.6).
        assert_close(body(&world, b).velocity(), at(640, 480) * speed, milli(3 * speed));
        assert_close(body(&world, a).velocity(), at(360, -480) * speed, milli(3 * speed));
    }
}

#[test]
fn a_near_miss_at_top_speed_is_a_miss() {
    for shape in [disc(), block(1_000, 1_000)] {
        let mut world = yard(200);
        let a = world.add(shape.position(at(-2_000, 0)).velocity(Vec2::int(100, 0))).unwrap();
        world.add(shape.position(at(0, 1_030))).unwrap();
        assert_eq!([world.step(), world.step()], [[], []]);
        assert_eq!(body(&world, a).velocity(), Vec2::int(100, 0));
    }
}

#[test]
fn a_blow_off_centre_spins_a_beam_as_the_closed_form_says() {
    let mut world = yard(200);
    let beam = world.add(block(500, 4_000).friction(Fixed::ZERO)).unwrap();
    let ball =
        disc().restitution(milli(500)).position(at(-2_080, 1_500)).velocity(Vec2::int(10, 0));
    let ball = world.add(ball).unwrap();
    run(&mut world, 4);
    let (mass, inertia, lever) = (Fixed::PI / 4, Fixed::ratio(65, 24), milli(1_500));
    assert_near(body(&world, beam).group_inertia(), inertia, milli(1));
    let impulse = Fixed::int(15) / (Fixed::ONE / mass + milli(500) + lever * lever / inertia);
    assert_near(body(&world, ball).velocity().x, Fixed::int(10) - impulse / mass, milli(5));
    assert_near(body(&world, beam).velocity().x, impulse / 2, milli(5));
    assert_near(body(&world, beam).spin(), -impulse * lever / inertia, milli(5));
}

#[test]
fn a_wall_returns_the_restitution_and_reports_one_hit() {
    for shape in [disc(), block(1_000, 1_000), block(1_000, 100)] {
        let mut world = yard(5);
        let id = world.add(shape.restitution(milli(600)).velocity(Vec2::int(10, 0))).unwrap();
        let hits: Vec<_> = (0..20).flat_map(|_| world.step()).collect();
        assert_close(body(&world, id).velocity(), Vec2::int(-6, 0), milli(10));
        assert_near(body(&world, id).spin(), Fixed::ZERO, milli(10));
        let [hit] = hits[..] else { panic!("{hits:?}") };
        assert_eq!((hit.body, hit.other, hit.normal), (id, None, Vec2::int(1, 0)));
        assert_near(hit.speed, Fixed::int(10), milli(1));
        assert_near(hit.point.x, Fixed::int(5), milli(5));
    }
}

#[test]
fn friction_stops_a_box_and_sets_a_disc_rolling() {
    let mut world = World::new(config(50).gravity(Vec2::int(0, 10))).unwrap();
    let sliding = |def: BodyDef, x| def.position(at(x, 49_500)).velocity(Vec2::int(9, 0));
    let crate_ = world.add(sliding(block(1_000, 1_000), -40_000)).unwrap();
    let wheel = world.add(sliding(disc(), 0)).unwrap();
    run(&mut world, 90);
    // It slides v² / 2μg, and a disc rolls on at two thirds of its speed.
    assert_near(body(&world, crate_).position().x + 40, milli(8_100), milli(50));
    assert_near(body(&world, wheel).velocity().x, Fixed::int(6), milli(5));
    assert_near(body(&world, wheel).spin(), Fixed::int(12), milli(10));
}

#[test]
fn collisions_keep_momentum() {
    let mut world = yard(1_000);
    let ids = scatter(&mut world, 8, 1_300, |def| def.restitution(milli(500)));
    for (index, &id) in (0..).zip(&ids) {
        let inwards = -body(&world, id).position() * 3;
        world.set_velocity(id, inwards + inwards.perpendicular() / 4 + Vec2::int(index % 5, 1));
    }
    let (linear, angular) = (momentum(&world), angular_momentum(&world));
    let hits: usize = (0..60).map(|_| world.step().len()).sum();
    assert!(hits > 100, "{hits}");
    assert_close(momentum(&world), linear, milli(1));
    // A contact keeps its normal and its levers for a whole step, in which these bodies go 0.5 m.
    assert_near(angular_momentum(&world), angular, angular.abs() / 10);
}

#[test]
fn energy_never_grows() {
    for (restitution, friction, gravity, speed) in [
        (1_000, 0, 0, 10),
        (1_000, 500, 0, 40),
        (500, 500, 0, 20),
        (0, 0, 0, 10),
        (900, 300, 10, 5),
    ] {
        let mut world = World::new(config(7).gravity(Vec2::int(0, gravity))).unwrap();
        let material = |def: BodyDef| def.restitution(milli(restitution)).friction(milli(friction));
        scatter(&mut world, 8, 1_500, material);
        stir(&mut world, &mut Rng::new(1), speed);
        let start = energy(&world);
        let (mut lowest, mut rise) = (start, Fixed::ZERO);
        for _ in 0..300 {
            world.step();
            lowest = lowest.min(energy(&world));
            rise = rise.max(energy(&world) - lowest);
        }
        assert!(rise < start / 1_000, "{start} rose by {rise} at a restitution of {restitution}");
    }
}

#[test]
fn nothing_leaves_the_arena_at_top_speed() {
    let (mut world, mut rng) = (yard(8), Rng::new(2));
    scatter(&mut world, 6, 2_000, |def| def.restitution(Fixed::ONE));
    world.add(block(63, 63).density(Fixed::ZERO)).unwrap();
    let mut farthest = Fixed::ZERO;
    for _ in 0..300 {
        stir(&mut world, &mut rng, 100);
        world.step();
        for body in world.bodies() {
            assert!(world.arena().contains(body.group_centre()));
            let (min, max) = (body.bounds().min(), body.bounds().max());
            farthest = farthest.max(max.x.max(max.y).max(-min.x.min(min.y)));
        }
    }
    assert!(farthest < milli(8_500), "{farthest}");
}

#[test]
fn the_smallest_body_at_top_speed_stops_at_the_thinnest_wall() {
    for offset in 0..20 {
        for shot in [block(63, 63), BodyDef::new(Shape::circle(milli(32)).unwrap())] {
            let mut world = yard(100);
            world.add(block(63, 20_000).fixed()).unwrap();
            let shot =
                shot.position(at(-8_000 - 171 * offset, 0)).angle(Angle::degrees(offset * 9));
            let shot = world.add(shot.velocity(Vec2::int(99, offset - 10))).unwrap();
            run(&mut world, 10);
            assert!(body(&world, shot).position().x < Fixed::ZERO, "{offset}");
        }
    }
}

#[test]
fn forces_torques_and_damping_follow_their_laws() {
    let mut world = yard(200);
    let free = world.add(block(2_000, 1_000)).unwrap();
    let damped =
        block(2_000, 1_000).position(Vec2::int(0, 9)).damping(Fixed::int(4), Fixed::int(6));
    let damped = world.add(damped).unwrap();
    for _ in 0..90 {
        for id in [free, damped] {
            world.apply_force(id, Vec2::int(8, 0), body(&world, id).group_centre());
            world.apply_torque(id, Fixed::ONE);
        }
        world.step();
    }
    // Each has a mass of 2 kg and a moment of inertia of 5/6 kg m².
    assert_near(body(&world, free).velocity().x, Fixed::int(12), milli(1));
    assert_near(body(&world, free).position().x, Fixed::int(18), milli(60));
    assert_near(body(&world, free).spin(), milli(3_600), milli(1));
    assert_near(body(&world, damped).velocity().x, Fixed::ONE, milli(1));
    assert_near(body(&world, damped).spin(), milli(200), milli(1));
}

#[test]
fn a_body_that_is_knocked_within_a_step_stops_at_the_thinnest_wall() {
    for offset in 0..20 {
        for shape in [block(300, 300), BodyDef::new(Shape::circle(milli(150)).unwrap())] {
            let mut world = yard(100);
            world.add(block(63, 60_000).fixed()).unwrap();
            let struck = world.add(shape.position(at(-500, 0))).unwrap();
            let cue = shape.position(at(-4_000 - 171 * offset, 5 * offset));
            let cue = world.add(cue.velocity(Vec2::int(99, 0))).unwrap();
            run(&mut world, 8);
            for id in [struck, cue] {
                assert!(body(&world, id).position().x < Fixed::ZERO, "{offset}");
            }
        }
    }
}

#[test]
fn bodies_slide_over_the_seams_of_a_tiled_floor() {
    for shape in [disc(), block(1_000, 1_000)] {
        for speed_mm in [100, 2_000, 20_000] {
            let mut world = World::new(config(100).gravity(Vec2::int(0, 10))).unwrap();
            for x in 0..70 {
                world.add(block(1_000, 1_000).position(Vec2::int(x, 1)).fixed()).unwrap();
            }
            let slider =
                shape.friction(Fixed::ZERO).position(at(-130, 0)).velocity(at(speed_mm, 0));
            let slider = world.add(slider).unwrap();
            run(&mut world, 90);
            assert_close(
                body(&world, slider).position(),
                at(3 * speed_mm - 130, 0),
                milli(speed_mm / 50),
            );
        }
    }
}

#[test]
fn a_plank_that_covers_many_tiles_lies_level_and_stops_at_a_wall() {
    let mut world = World::new(config(100).gravity(Vec2::int(0, 10))).unwrap();
    for x in -20..30 {
        world.add(block(1_000, 1_000).position(Vec2::int(x, 1)).fixed()).unwrap();
    }
    world.add(block(1_000, 40_000).position(Vec2::int(25, -19)).fixed()).unwrap();
    let plank = block(30_000, 1_000).friction(Fixed::ZERO).velocity(Vec2::int(10, 0));
    let plank = world.add(plank).unwrap();
    run(&mut world, 60);
    assert_close(body(&world, plank).position(), at(9_500, 0), milli(20));
}

#[test]
fn a_dense_volley_stops_at_a_fixed_wall() {
    let mut world = yard(100);
    world.add(block(250, 100_000).position(Vec2::int(8, 0)).fixed()).unwrap();
    let pellet = BodyDef::new(Shape::circle(milli(125)).unwrap()).velocity(Vec2::int(60, 60));
    for index in 0..225 {
        world.add(pellet.position(at(index % 15 * 300, index / 15 * 300))).unwrap();
    }
    run(&mut world, 8);
    assert_eq!(world.bodies().filter(|body| body.position().x > Fixed::int(8)).count(), 0);
}
