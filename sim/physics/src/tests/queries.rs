//! Shapes, ids and questions about what is where.

use super::*;
use crate::broad::{Area, overlapping};
use crate::limits::MAX_BODIES;
use crate::number::{Num, Vector};

fn tiny() -> Fixed {
    milli(1) / 100
}

fn ids<'a>(bodies: impl Iterator<Item = Body<'a>>) -> Vec<BodyId> {
    bodies.map(Body::id).collect()
}

/// A disc at (5, 0), and a square of 2 m at (10, 0) that is turned by 45°.
fn targets() -> (World, BodyId, BodyId) {
    let mut world = yard(20);
    let round = world.add(disc().position(Vec2::int(5, 0))).unwrap();
    let square = block(2_000, 2_000).position(Vec2::int(10, 0)).angle(Angle::degrees(45));
    let square = world.add(square).unwrap();
    (world, round, square)
}

#[test]
fn mass_centre_and_inertia_follow_from_the_shape() {
    let mut world = yard(20);
    let corners = [Vec2::ZERO, Vec2::int(0, 6), Vec2::int(3, 0)];
    let triangle = BodyDef::new(Shape::polygon(&corners).unwrap()).density(Fixed::int(2));
    let id = world.add(triangle.position(Vec2::int(1, 1)).angle(Angle::QUARTER)).unwrap();
    let triangle = body(&world, id);
    assert_close(triangle.position(), Vec2::int(1, 1), tiny());
    assert_close(triangle.group_centre(), Vec2::int(-1, 2), tiny());
    assert_near(triangle.mass(), Fixed::int(18), tiny());
    assert_near(triangle.group_inertia(), Fixed::int(45), tiny());
    assert!(triangle.corners().any(|corner| corner.is_within(Vec2::int(-5, 1), tiny())));
}

#[test]
fn what_is_out_of_range_is_refused_with_the_cause() {
    let polygon = |corners: &[(i32, i32)]| {
        Shape::polygon(&corners.iter().map(|&(x, y)| Vec2::int(x, y)).collect::<Vec<_>>())
    };
    let star = [(0, 10), (6, -8), (-10, 3), (10, 3), (-6, -8)];
    let dart = [(0, 0), (4, 0), (1, 1), (0, 4)];
    for corners in [&star[..], &dart, &[(0, 0), (1, 1), (2, 2)], &[(0, 0); 3], &[(0, 0); 9], &[]] {
        assert_eq!(polygon(corners), Err(Error::Polygon), "{corners:?}");
    }
    assert_eq!(polygon(&[(0, 0), (65, 0), (0, 1)]), Err(Error::Size));
    assert_eq!(Shape::rectangle(Fixed::ONE, milli(60)), Err(Error::Size));
    assert_eq!(Shape::circle(Fixed::MIN), Err(Error::Size));
    assert_eq!(World::new(config(4_097)).err(), Some(Error::Arena));
    assert_eq!(World::new(config(9).substeps(0)).err(), Some(Error::Rate));
    assert_eq!(World::new(config(9).gravity(Vec2::int(800, 800))).err(), Some(Error::Gravity));

    let mut world = yard(200);
    let [a, b] = [-130, 130].map(|x| world.add(disc().position(Vec2::int(x, 0))).unwrap());
    assert_eq!(world.weld(a, b, Vec2::ZERO), Err(Error::GroupTooLarge));
    assert_eq!(world.weld(a, a, Vec2::ZERO), Err(Error::SameBody));
    assert!(!body(&world, a).is_joined_to(b) && world.welds().next().is_none());
    let added = (0..).take_while(|_| world.add(disc()).is_ok()).count();
    assert_eq!((added + 2, world.add(disc())), (MAX_BODIES, Err(Error::TooManyBodies)));
}

#[test]
fn a_stale_id_names_nothing_even_when_its_place_is_taken() {
    let (mut world, gone, square) = targets();
    assert!(world.remove(gone));
    let heir = world.add(disc().tag(7)).unwrap();
    world.set_velocity(gone, Vec2::int(1, 0));
    world.set_tag(gone, 8);
    world.place(gone, Vec2::int(3, 3), Angle::HALF);
    assert!(!world.remove(gone) && world.body(gone).is_none());
    assert_eq!(world.weld(gone, square, Vec2::ZERO), Err(Error::NoSuchBody));
    let heir = body(&world, heir);
    assert_eq!((heir.tag(), heir.position(), heir.velocity()), (7, Vec2::ZERO, Vec2::ZERO));
    assert_eq!(ids(world.bodies()), [heir.id(), square]);
}

#[test]
fn placing_a_body_takes_its_group_along() {
    let (mut world, round, square) = targets();
    world.weld(round, square, Vec2::ZERO).unwrap();
    world.place(round, Vec2::int(1, 2), Angle::QUARTER);
    assert_close(body(&world, square).position(), Vec2::int(1, 7), tiny());
    assert_eq!(body(&world, square).angle(), Angle::degrees(135));
}

#[test]
fn a_ray_stops_at_the_first_thing_that_counts() {
    let (world, round, square) = targets();
    let cast = |origin, range, skipped: &[BodyId]| {
        let counts = |body: Body| !skipped.contains(&body.id());
        world.cast_ray(origin, Vec2::int(3, 0), Fixed::int(range), counts)
    };
    let diagonal = Vec2::from_angle(Angle::degrees(135));
    for (skipped, struck, x, normal) in [
        (&[][..], Some(round), milli(4_600), at(-800, 600)),
        (&[round], Some(square), milli(10_300) - Fixed::int(2).sqrt(), diagonal),
        (&[round, square], None, Fixed::int(20), Vec2::int(-1, 0)),
    ] {
        let hit = cast(at(0, 300), 99, skipped).unwrap();
        assert_eq!(hit.body, struck);
        assert_near(hit.distance, x, tiny());
        assert_close(hit.point, Vec2::new(x, milli(300)), tiny());
        assert_close(hit.normal, normal, tiny());
    }
    assert_eq!(cast(at(0, 300), 4, &[]), None);
    assert_eq!(cast(at(0, 1_420), 15, &[]), None);
    assert_eq!(cast(at(11_000, 500), 5, &[]), None);
    for (inside, struck) in [(5_400, Some(round)), (11_000, Some(square)), (-21_000, None)] {
        let hit = cast(at(inside, 0), 99, &[]).unwrap();
        assert_eq!((hit.body, hit.distance), (struck, Fixed::ZERO));
    }
}

#[test]
fn points_areas_and_shapes_find_what_they_cover() {
    let (world, round, square) = targets();
    assert_eq!(ids(world.bodies_at(at(11_400, 0))), [square]);
    assert_eq!(ids(world.bodies_at(at(10_800, 800))), []);
    assert_eq!(ids(world.bodies_at(at(5_400, 400))), []);
    assert_eq!(ids(world.bodies_in(Bounds::new(at(5_400, 400), at(8_600, 900)))), [round, square]);
    assert_eq!(ids(world.bodies_in(Bounds::new(at(5_600, 0), at(8_500, 900)))), []);
    let beam = Shape::rectangle(Fixed::int(4), milli(250)).unwrap();
    let covered = |x, angle| ids(world.overlapping(&beam, at(x, 0), angle));
    assert_eq!(covered(7_000, Angle::ZERO), [round, square]);
    assert_eq!(covered(7_000, Angle::QUARTER), []);
    assert_eq!(covered(7_500, Angle::ZERO), [square]);
}

#[test]
fn the_nearest_point_is_on_a_side_a_corner_or_a_rim() {
    let (world, round, square) = targets();
    let root = Fixed::int(2).sqrt();
    let diagonal = Vec2::from_angle(Angle::degrees(45));
    for (from, on, point, distance) in [
        (at(5_000, -2_000), round, at(5_000, -500), milli(1_500)),
        (at(13_000, 0), square, Vec2::new(root + 10, Fixed::ZERO), -root + 3),
        (at(11_000, 1_000), square, Vec2::int(10, 0) + diagonal, root - 1),
        (at(10_500, 500), square, Vec2::int(10, 0) + diagonal, root / 2 - 1),
    ] {
        let surface = world.nearest(from, Fixed::int(9), |_| true).unwrap();
        assert_eq!(surface.body, on);
        assert_close(surface.point, point, tiny());
        assert_close(surface.point + surface.normal * distance, from, tiny());
        assert_near(surface.distance, distance, tiny());
    }
    assert_eq!(world.nearest(at(5_000, 0), Fixed::int(3), |body| body.id() != round), None);
}

#[test]
fn the_broad_phase_finds_what_comparing_every_pair_does() {
    let (mut rng, mut boxes) = (Rng::new(5), Vec::new());
    for index in 0..400 {
        let mut pair = |low, high| Vec2::int(rng.between(low, high), rng.between(low, high));
        let corner = pair(-60, 60);
        boxes.push(Bounds::new(corner, corner + pair(0, if index % 50 == 0 { 70 } else { 5 })));
    }
    let numbered = || (0..).zip(&boxes);
    let corner = Vector::of;
    let areas: Vec<_> = numbered()
        .map(|(index, it)| {
            Area::new(
                index,
                index / 2,
                (corner(it.min()), corner(it.max())),
                Vector::ZERO,
                Num::ZERO,
            )
        })
        .collect();
    let expected: Vec<_> = numbered()
        .flat_map(|a| numbered().map(move |b| (a, b)))
        .filter(|((a, first), (b, second))| a / 2 < b / 2 && first.overlaps(**second))
        .map(|((a, _), (b, _))| [a, b])
        .collect();
    assert!(expected.len() > 300);
    assert_eq!(overlapping(&areas), expected);
}

#[test]
fn a_world_that_has_been_asked_much_answers_as_one_that_has_just_been_loaded() {
    let (mut world, mut rng) = (yard(30), Rng::new(5));
    let mut ids = scatter(&mut world, 20, 2_500, |def| def.fixed());
    let mut hits = 0;
    for round in 0..300 {
        let mut somewhere = || at(rng.between(-30_000, 30_000), rng.between(-30_000, 30_000));
        let (point, other) = (somewhere(), somewhere());
        let id = *rng.pick(&ids).unwrap();
        match round % 4 {
            0 => ids.push(world.add(block(3_000, 200).position(point).velocity(other)).unwrap()),
            1 => world.place(id, other, Angle::degrees(round)),
            2 => _ = world.remove(id),
            _ => run(&mut world, 1),
        }
        let ask = |world: &World| {
            let shape = Shape::rectangle(Fixed::int(6), Fixed::ONE).unwrap();
            let found = (world.bodies_at(point))
                .chain(world.bodies_in(Bounds::new(point, point + Vec2::int(4, 3))))
                .chain(world.overlapping(&shape, other, Angle::degrees(round)));
            let ray = world.cast_ray(point, other - point, Fixed::int(40), |_| true);
            let nearest = world.nearest(point, Fixed::int(3), |_| true);
            (Vec::from_iter(found.map(Body::id)), ray, nearest)
        };
        let answer = ask(&world);
        assert_eq!(answer, ask(&load(&save(&world)).unwrap()), "round {round}");
        hits += answer.0.len();
    }
    assert!(hits > 500, "{hits}");
}
