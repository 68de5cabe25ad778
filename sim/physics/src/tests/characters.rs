//! The character mover. Up is against y, and the floor is at 0.

use super::*;
use crate::{Character, Moved};

const UP: Vec2 = Vec2::int(0, -1);

struct Level {
    world: World,
    hero: BodyId,
    moved: Moved,
    drops_through: bool,
}

impl Level {
    /// With a hero who is 1 m tall, and has their feet at `feet`.
    fn new(shape: BodyDef, feet: Vec2, scenery: &[BodyDef]) -> Self {
        let arena = Bounds::new(Vec2::int(-50, -50), Vec2::int(50, 0));
        let mut world = World::new(Config::new(60, arena).gravity(Vec2::int(0, 30))).unwrap();
        let hero = world.add(shape.kinematic().position(feet + at(0, -510))).unwrap();
        scenery.iter().for_each(|def| _ = world.add(*def).unwrap());
        Self { world, hero, moved: Moved::default(), drops_through: false }
    }

    /// Returns for how many of the steps the hero was in the air.
    fn walk(&mut self, speed: i32, steps: u32) -> usize {
        let is_airborne = |_: &u32| {
            let velocity = Vec2::new(Fixed::int(speed), self.moved.velocity.y + milli(500));
            let blocks = |body: Body| {
                (body.is_fixed() || body.is_kinematic())
                    && !(self.drops_through && body.is_one_way())
            };
            self.moved = self.world.move_character(self.hero, Character::new(UP), velocity, blocks);
            self.world.step();
            self.moved.ground.is_none()
        };
        (0..steps).filter(is_airborne).count()
    }

    fn jump(&mut self, speed: i32) {
        self.moved.velocity = UP * speed;
    }

    fn feet(&self) -> Vec2 {
        body(&self.world, self.hero).position() + at(0, 500)
    }
}

fn heroes() -> [BodyDef; 2] {
    [block(600, 1_000), disc()]
}

fn slab(corners: &[(i32, i32)]) -> BodyDef {
    let corners = Vec::from_iter(corners.iter().map(|&(x, y)| Vec2::int(x, y)));
    BodyDef::new(Shape::polygon(&corners).unwrap()).fixed()
}

#[test]
fn it_runs_over_a_floor_of_tiles_at_full_speed_and_stops_at_a_wall() {
    let mut scenery =
        Vec::from_iter((0..30).map(|x| block(1_000, 1_000).fixed().position(at(1_000 * x, -500))));
    scenery.push(block(100, 4_000).fixed().position(at(25_000, -3_000)));
    for (hero, speed) in heroes().into_iter().flat_map(|hero| [1, 7, 20].map(|it| (hero, it))) {
        let mut level = Level::new(hero, at(0, -1_000), &scenery);
        assert_eq!(level.walk(speed, 60), 0);
        assert_close(level.feet(), Vec2::int(speed, -1), milli(20));
        level.walk(90, 30);
        assert_near(level.feet().x, milli(24_550), milli(120));
        assert_close(level.moved.velocity, Vec2::ZERO, milli(1));
    }
}

#[test]
fn it_stays_on_the_ground_over_a_hill_and_stands_still_on_its_slope() {
    let hill = [slab(&[(2, 0), (6, -3), (8, -3), (12, 0)])];
    for hero in heroes() {
        let mut level = Level::new(hero, Vec2::ZERO, &hill);
        assert_eq!(level.walk(6, 45), 0);
        let on_slope = level.feet();
        assert!(on_slope.y < -Fixed::ONE && level.moved.ground.unwrap().normal.x < Fixed::ZERO);
        assert_eq!(level.walk(0, 120), 0);
        assert_close(level.feet(), on_slope, milli(5));
        assert_eq!(level.walk(6, 120), 0);
        assert!(level.feet().x > Fixed::int(13) && level.moved.ground.unwrap().body.is_none());
    }
}

#[test]
fn it_cannot_climb_a_steep_slope_and_slides_down_one() {
    let cliff = [slab(&[(2, 0), (6, -10), (6, 0)])];
    for hero in heroes() {
        let mut level = Level::new(hero, Vec2::ZERO, &cliff);
        level.walk(8, 120);
        assert_near(level.feet().y, Fixed::ZERO, milli(30));
        let mut level = Level::new(hero, Vec2::int(4, -8), &cliff);
        assert!(level.walk(1, 120) > 30);
        assert_near(level.feet().y, Fixed::ZERO, milli(30));
    }
}

#[test]
fn it_jumps_through_a_one_way_platform_drops_through_it_and_bumps_its_head_on_another() {
    let ledge = block(4_000, 200).fixed().position(at(0, -2_000));
    for hero in heroes() {
        let mut level = Level::new(hero, Vec2::ZERO, &[ledge.one_way(UP)]);
        level.jump(13);
        level.walk(0, 60);
        assert_near(level.feet().y, milli(-2_110), milli(10));
        level.drops_through = true;
        level.walk(0, 6);
        level.drops_through = false;
        level.walk(0, 60);
        assert_near(level.feet().y, Fixed::ZERO, milli(20));

        let mut level = Level::new(hero, Vec2::ZERO, &[ledge]);
        level.jump(13);
        level.walk(0, 6);
        assert!(level.moved.velocity.y >= Fixed::ZERO && level.feet().y > -Fixed::ONE);
    }
}

#[test]
fn it_lands_on_ground_that_moves_and_rides_on_it() {
    for velocity in [Vec2::int(4, 0), Vec2::int(-2, -9), Vec2::int(3, 5)] {
        let raft = block(12_000, 200).kinematic().position(Vec2::int(0, -25)).velocity(velocity);
        for (hero, raft) in heroes().into_iter().zip([raft, raft.one_way(UP)]) {
            let mut level = Level::new(hero, at(0, -26_300), &[raft]);
            level.walk(0, 45);
            let raft = level.moved.ground.unwrap().body.unwrap();
            let place = |level: &Level| level.feet() - body(&level.world, raft).position();
            let landed = place(&level);
            assert_eq!(level.walk(0, 90), 0);
            assert_close(place(&level), landed, milli(10));
            assert_near(landed.y, milli(-110), milli(10));
        }
    }
}

#[test]
fn it_pushes_a_crate_and_is_pushed_by_a_piston() {
    let mut level =
        Level::new(heroes()[0], Vec2::ZERO, &[block(800, 800).position(at(2_000, -400))]);
    level.walk(3, 120);
    assert!(level.world.bodies().last().unwrap().position().x > milli(6_600));

    let piston =
        block(1_000, 3_000).kinematic().position(Vec2::int(-2, -1)).velocity(Vec2::int(5, 0));
    let mut level = Level::new(heroes()[0], Vec2::ZERO, &[piston]);
    level.walk(0, 60);
    assert_close(level.feet(), at(3_810, 0), milli(20));
}

#[test]
fn no_speed_takes_it_into_scenery_and_no_argument_overflows() {
    for seed in 0..20 {
        let (mut world, mut rng) = (yard(12), Rng::new(seed));
        scatter(&mut world, 8, 3_000, |def| def.fixed());
        let hero = world.add(heroes()[usize::from(seed % 2 == 0)].kinematic()).unwrap();
        for _ in 0..200 {
            let velocity = Vec2::int(rng.between(-120, 120), rng.between(-120, 120));
            world.move_character(hero, Character::new(UP), velocity, |_| true);
            world.step();
            assert_eq!(world.sensed(hero).count(), 0, "seed {seed}");
        }
        let extreme = Vec2::new(Fixed::MAX, Fixed::MIN);
        for up in [Vec2::ZERO, extreme] {
            let character = Character::new(up).snap(Fixed::MAX).max_slope(Angle::degrees(170));
            world.move_character(hero, character, extreme, |_| true);
            world.step();
        }
    }
}
