//! An island in the sky, with two platforms and a third that drifts above them.

use tickwire_physics::{BodyDef, BodyId, Config, Shape, World};
use tickwire_sim::geometry::{Angle, Bounds, Fixed, Vec2};

use super::Duel;
use tickwire_sim::Game;

/// How far the floor reaches to each side.
pub const EDGE: i32 = 9;
/// The island's outline.
pub const ISLAND: [Vec2; 6] =
    [at(-900, 0), at(900, 0), at(900, 110), at(450, 380), at(-450, 380), at(-900, 110)];
/// A platform's width and thickness.
pub const PLATFORM: Vec2 = at(420, 24);
/// A fighter who leaves this loses a life.
pub const RING: Bounds = Bounds::new(Vec2::int(-17, -15), Vec2::int(17, 8));
/// Half of a fighter's width and height.
pub const HALF_FIGHTER: Vec2 = at(42, 85);

pub(super) const CONFIG: Config =
    Config::new(Duel::RATE, Bounds::new(Vec2::int(-30, -30), Vec2::int(30, 30))).substeps(1);
pub(super) const BODIES: usize = 4;
pub(super) const UP: Vec2 = Vec2::int(0, -1);

const SCENERY: u32 = 1;
const FIGHTERS: u32 = 2;
const DRIFT_TICKS: u32 = 600;
const DRIFT: i32 = 3;

/// From centimetres.
pub(super) const fn at(x: i32, y: i32) -> Vec2 {
    Vec2::new(Fixed::ratio(x, 100), Fixed::ratio(y, 100))
}

pub(super) fn build() -> World {
    let build = || {
        let mut world = World::new(CONFIG)?;
        world.add(BodyDef::new(Shape::polygon(&ISLAND)?).fixed())?;
        let platform = BodyDef::new(Shape::rectangle(PLATFORM.x, PLATFORM.y)?).one_way(UP);
        world.add(platform.fixed().position(at(-540, -280)))?;
        world.add(platform.fixed().position(at(540, -280)))?;
        world.add(platform.kinematic().position(at(0, -560)))?;
        Ok::<_, tickwire_physics::Error>(world)
    };
    build().expect("the stage is within every limit")
}

/// Fighters pass through each other, so the order in which they move favours nobody.
pub(super) fn add_fighter(world: &mut World, place: Vec2) -> BodyId {
    let shape = Shape::rectangle(HALF_FIGHTER.x * 2, HALF_FIGHTER.y * 2);
    let add = |shape| {
        world.add(BodyDef::new(shape).kinematic().layers(FIGHTERS, SCENERY).position(place))
    };
    shape.and_then(add).expect("a fighter is within every limit")
}

/// Sends the top platform to where it belongs in this tick of a fight.
pub(super) fn drift(world: &mut World, tick: u32) {
    let turn = Angle::ratio((tick % DRIFT_TICKS).cast_signed(), DRIFT_TICKS.cast_signed());
    let top = world.bodies().find(|body| body.is_one_way() && body.is_kinematic());
    if let Some((id, x)) = top.map(|body| (body.id(), body.position().x)) {
        world.set_velocity(
            id,
            Vec2::new((turn.sin() * DRIFT - x) * i32::from(Duel::RATE), Fixed::ZERO),
        );
    }
}
