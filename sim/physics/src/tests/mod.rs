//! The tests use the public API, but are compiled with the crate so that an overflow panics.

mod characters;
mod collisions;
mod extremes;
mod joints;
mod queries;
mod rest;
mod roles;
mod snapshots;

use tickwire_sim::Rng;
use tickwire_sim::geometry::{Angle, Bounds, Fixed, Vec2};

use crate::{Anchor, Body, BodyDef, BodyId, Config, Error, Shape, World};

/// So many thousandths.
fn milli(count: i32) -> Fixed {
    Fixed::ratio(count, 1_000)
}

fn at(x_mm: i32, y_mm: i32) -> Vec2 {
    Vec2::new(milli(x_mm), milli(y_mm))
}

/// 30 steps a second, in an arena that reaches `half` metres each way from the origin.
fn config(half: i32) -> Config {
    Config::new(30, Bounds::new(Vec2::int(-half, -half), Vec2::int(half, half)))
}

fn yard(half: i32) -> World {
    World::new(config(half)).unwrap()
}

/// A disc 1 m across.
fn disc() -> BodyDef {
    BodyDef::new(Shape::circle(milli(500)).unwrap())
}

fn block(width_mm: i32, height_mm: i32) -> BodyDef {
    BodyDef::new(Shape::rectangle(milli(width_mm), milli(height_mm)).unwrap())
}

fn run(world: &mut World, steps: u32) {
    for _ in 0..steps {
        world.step();
    }
}

#[track_caller]
fn body(world: &World, id: BodyId) -> Body<'_> {
    world.body(id).unwrap()
}

#[track_caller]
fn assert_near(found: Fixed, expected: Fixed, tolerance: Fixed) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

#[track_caller]
fn assert_close(found: Vec2, expected: Vec2, tolerance: Fixed) {
    assert!(
        found.is_within(expected, tolerance),
        "{found:?} is not within {tolerance} of {expected:?}"
    );
}

/// Discs, boxes and triangles on a square lattice about the origin, none touching.
fn scatter(
    world: &mut World,
    side: i32,
    pitch_mm: i32,
    def: impl Fn(BodyDef) -> BodyDef,
) -> Vec<BodyId> {
    let triangle = Shape::polygon(&[at(-400, -300), at(500, -200), at(100, 500)]).unwrap();
    let mut shapes = [disc(), block(800, 700), BodyDef::new(triangle)].into_iter().cycle();
    let along = |index: i32| (2 * index + 1 - side) * pitch_mm / 2;
    let mut add = |index: i32| {
        let placed = shapes.next().unwrap().position(at(along(index % side), along(index / side)));
        world.add(def(placed.angle(Angle::degrees(37 * index)))).unwrap()
    };
    (0..side * side).map(&mut add).collect()
}

/// Sends every body off at `speed` in a random direction.
fn stir(world: &mut World, rng: &mut Rng, speed: i32) {
    for id in world.bodies().map(Body::id).collect::<Vec<_>>() {
        world.set_velocity(id, Vec2::from_angle(Angle::from_bits(rng.next_u32())) * speed);
    }
}

/// The sum of a measure over the groups, each by its share of one of its bodies.
fn total(world: &World, per_kg: impl Fn(Body, Vec2, Vec2) -> Fixed) -> Fixed {
    world.bodies().fold(Fixed::ZERO, |sum, body| {
        let centre = body.group_centre();
        sum + per_kg(body, centre, body.velocity_at(centre)) * body.mass()
    })
}

fn gyration(body: Body) -> Fixed {
    body.group_inertia() / body.group_mass()
}

fn momentum(world: &World) -> Vec2 {
    Vec2::new(total(world, |_, _, velocity| velocity.x), total(world, |_, _, velocity| velocity.y))
}

fn angular_momentum(world: &World) -> Fixed {
    total(world, |body, centre, velocity| centre.cross(velocity) + gyration(body) * body.spin())
}

fn energy(world: &World) -> Fixed {
    total(world, |body, centre, velocity| {
        let twice = velocity.length_squared() + gyration(body) * body.spin() * body.spin();
        twice / 2 - world.config.gravity.dot(centre)
    })
}

fn top_speed(world: &World) -> Fixed {
    world.bodies().map(|body| body.velocity().length()).max().unwrap()
}

/// How far the deepest body is inside another.
fn deepest_overlap(world: &World) -> Fixed {
    let depth = |a: Body, b: Body| {
        let shift = b.part.position - a.part.position;
        -crate::narrow::Gap::between([&a.part.hull(), &b.part.hull()], shift).distance.fixed()
    };
    let depths = world.bodies().flat_map(|a| {
        let near = world.bodies_in(a.bounds()).filter(move |b| !a.is_joined_to(b.id()));
        near.map(move |b| depth(a, b))
    });
    depths.max().unwrap_or_default()
}

fn save(world: &World) -> Vec<u8> {
    rmp_serde::to_vec_named(world).unwrap()
}

fn load(bytes: &[u8]) -> Result<World, rmp_serde::decode::Error> {
    rmp_serde::from_slice(bytes)
}
