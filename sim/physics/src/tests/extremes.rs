//! The ends of every range. Here an overflow panics, so most of the work is to get through.

use tickwire_sim::StateBytes;

use super::*;
use crate::limits::*;

/// Mostly one of the ends of some range, with either sign.
fn number(rng: &mut Rng) -> Fixed {
    let ends =
        [Fixed::ZERO, Fixed::EPSILON, MIN_WIDTH, MAX_RADIUS, MAX_SPEED, MAX_POSITION, Fixed::MAX];
    let size = match rng.below(3) {
        0 => milli(rng.between(0, 130_000)),
        _ => *rng.pick(&ends).unwrap(),
    };
    if rng.chance(1, 2) { size } else { -size - Fixed::EPSILON }
}

fn vector(rng: &mut Rng) -> Vec2 {
    Vec2::new(number(rng), number(rng))
}

fn shapes() -> [Shape; 7] {
    let polygon = |corners: &[Vec2]| Shape::polygon(corners);
    [
        Shape::circle(MIN_WIDTH / 2),
        Shape::circle(MAX_RADIUS),
        Shape::rectangle(MIN_WIDTH, MIN_WIDTH),
        Shape::rectangle(milli(127_999), MIN_WIDTH),
        Shape::rectangle(Fixed::int(90), Fixed::int(90)),
        polygon(&[at(-64_000, 0), at(64_000, 0), at(0, 63)]),
        polygon(&[at(63_900, 0), at(64_000, 0), at(63_950, 90)]),
    ]
    .map(Result::unwrap)
}

fn abuse(world: &mut World, rng: &mut Rng) {
    let (shape, angle) = (*rng.pick(&shapes()).unwrap(), Angle::from_bits(rng.next_u32()));
    let def = BodyDef::new(shape).position(vector(rng)).angle(angle).velocity(vector(rng));
    let def = def.spin(number(rng)).density(number(rng)).friction(number(rng));
    let def = def.restitution(number(rng)).damping(number(rng) - 99, number(rng) - 99);
    let new = world.add(if rng.chance(1, 9) { def.fixed() } else { def }).unwrap();
    let ids: Vec<_> = world.bodies().map(Body::id).collect();
    let (id, point, amount) = (*rng.pick(&ids).unwrap(), vector(rng), number(rng));
    match rng.below(8) {
        0..3 => {
            world.place(new, body(world, id).position() + point.clamp_length(MAX_SPAN), angle);
            let refusals = [Error::SameBody, Error::GroupTooLarge];
            assert!(world.weld(id, new, point).err().is_none_or(|why| refusals.contains(&why)));
        }
        3 => {
            let other = Anchor { body: (id != new).then_some(id), point: vector(rng) };
            world.add_rope(Anchor::on(new, point), other, amount).unwrap();
        }
        4 => world.apply_impulse(id, vector(rng), point),
        5 => world.apply_force(id, vector(rng), point),
        6 => world.apply_torque(id, amount),
        _ => world.place(id, point, angle),
    }
    if let Some(hit) = world.cast_ray(point, vector(rng), amount, |_| true) {
        assert!(hit.distance <= amount + milli(1));
    }
    let nearest = world.nearest(point, Fixed::MAX, |_| true).unwrap();
    assert_eq!(world.bodies_at(point).count() > 0, nearest.distance <= Fixed::ZERO);
    world.overlapping(&shape, point, angle).for_each(drop);
    if ids.len() > 16 {
        world.remove(id);
    }
}

#[test]
fn no_value_overflows_or_leaves_a_world_that_does_not_load() {
    for seed in 0..96 {
        let mut rng = Rng::new(seed);
        let half = *rng.pick(&[MIN_WIDTH / 2, Fixed::int(100), MAX_POSITION]).unwrap();
        let arena = Bounds::new(Vec2::ZERO, Vec2::ZERO).grown(half);
        let config = Config::new(*rng.pick(&[MIN_RATE, 30, MAX_RATE]).unwrap(), arena)
            .substeps(*rng.pick(&[1, MAX_SUBSTEPS]).unwrap())
            .gravity(vector(&mut rng).clamp_length(MAX_GRAVITY));
        let mut world = World::new(config).unwrap();
        for step in 0..60 {
            abuse(&mut world, &mut rng);
            world.step();
            if step % 6 == 0 {
                load(&save(&world)).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            }
        }
    }
}

#[test]
fn the_heaviest_and_the_lightest_collide_as_they_should() {
    let mut world = yard(4_096);
    let far = Vec2::int(3_900, -3_900);
    let barge = BodyDef::new(Shape::circle(MAX_RADIUS).unwrap()).density(MAX_DENSITY);
    let barge = world.add(barge.position(far).velocity(Vec2::int(40, 0))).unwrap();
    let pebble = BodyDef::new(Shape::circle(MIN_WIDTH / 2).unwrap()).density(MIN_DENSITY);
    let pebble = pebble.restitution(Fixed::ONE).position(far + Vec2::int(70, 0));
    let pebble = world.add(pebble).unwrap();
    run(&mut world, 10);
    assert_close(body(&world, barge).velocity(), Vec2::int(40, 0), milli(1));
    assert_close(body(&world, pebble).velocity(), Vec2::int(80, 0), milli(1));
}

#[test]
fn the_most_bodies_on_one_spot_have_few_contacts_and_fit_a_snapshot() {
    let mut world = World::new(config(100).substeps(1)).unwrap();
    while world.add(disc()).is_ok() {}
    let timing = world.config.timing();
    let contacts = world.find_meetings(&timing).len();
    assert!((MAX_BODIES / 2..=MAX_BODIES * 12).contains(&contacts), "{contacts}");
    world.step();
    assert!(world.bodies().all(|body| body.position().is_within(Vec2::ZERO, Fixed::ONE)));
    assert!(save(&world).len() < StateBytes::MAX_BYTES / 2);
}
