//! Driving to a place.

use tickwire_physics::Body;
use tickwire_sim::geometry::{Angle, Fixed, Vec2};

use super::{Me, Move, is_stock};
use crate::sandbox::{Bearing, Command, Throttle};

/// About its stopping distance, with the time that it takes to notice.
const LOOKAHEAD: Fixed = Fixed::int(11);
/// However near its goal is, it looks past the front of its rig.
const MIN_LOOKAHEAD: Fixed = Fixed::int(7);
/// Half the width of a vehicle with a plough.
const CLEARANCE: Fixed = Fixed::int(2);
/// A smaller change of heading is not worth a command.
const SLACK: Angle = Angle::degrees(3);
/// It backs off from the first of these looks without headway until the second.
const BACKING_LOOKS: (u8, u8) = (3, 6);

/// The next command on the way to `goal`. `stalled` counts the looks without headway.
pub(super) fn towards(me: Me, goal: Vec2, stalled: &mut u8) -> Move {
    let intent = me.driver.intent;
    let is_slow = me.vehicle.velocity().is_within(Vec2::ZERO, Fixed::int(2));
    let is_stuck = *stalled >= BACKING_LOOKS.0 || is_slow && intent.throttle == Throttle::Forward;
    *stalled = if is_stuck { (*stalled + 1) % BACKING_LOOKS.1 } else { 0 };
    let throttle = if *stalled >= BACKING_LOOKS.0 { Throttle::Reverse } else { Throttle::Forward };

    let direct = me.direction_to(goal);
    let mut ways =
        [0, 30, -30, 60, -60, 100, -100].map(|it| direct + Angle::degrees(it)).into_iter();
    let range = me.vehicle.position().distance(goal).clamp(MIN_LOOKAHEAD, LOOKAHEAD);
    let heading = ways.find(|&way| is_clear(me, way, range)).unwrap_or(direct + Angle::HALF);
    let is_off = |held: Bearing| held.angle().distance(heading).to_bits() > SLACK.to_bits();
    if intent.heading.is_some() && throttle != intent.throttle {
        Move::Send(Command::Drive(throttle))
    } else if intent.heading.is_none_or(is_off) {
        Move::Send(Command::Face(Bearing::of(heading)))
    } else {
        Move::Wait
    }
}

/// Whether there is nothing that way but stock, which it is glad to drive through.
fn is_clear(me: Me, way: Angle, range: Fixed) -> bool {
    let (world, ahead) = (me.game.world(), Vec2::from_angle(way));
    (-1..=1).all(|side| {
        let origin = me.vehicle.position() + ahead.perpendicular() * CLEARANCE * side;
        let counts = |body: Body| !is_stock(body) && !body.is_joined_to(me.driver.vehicle);
        world
            .cast_ray(origin, ahead, range, counts)
            .is_none_or(|hit| hit.body.is_none() && side != 0)
    })
}
