//! The forces of a vehicle's tracks. They act on its whole rig, so that one which is built
//! lopsided still drives straight.

use tickwire_physics::{Body, World};
use tickwire_sim::geometry::{Fixed, Vec2};

use super::{Driver, Intent, Throttle};
use crate::ships::Turn;

/// In m/s². Against the ground's damping it gives a bare vehicle 13 m/s.
const FORWARD: i32 = 26;
const REVERSE: i32 = 18;
/// The motor makes up for this share of what is welded on, so a load slows but never strands.
const CARRIED: Fixed = Fixed::ratio(2, 3);
/// In kg. Beyond it the motor has no more to give, or the largest rig would be unstoppable.
const MAX_CARRIED: Fixed = Fixed::int(900);
/// How fast the tracks stop a slide, and the brakes a roll, per second.
const GRIP: i32 = 9;
const BRAKES: i32 = 3;
/// The hardest that the tracks hold sideways, in m/s². On a rope they let the vehicle swing.
const MAX_GRIP: i32 = 36;
const MAX_GRIP_ON_ROPE: i32 = 9;
/// In radians a second.
const TOP_SPIN: Fixed = Fixed::ratio(7, 2);
/// The speed and acceleration of turning, at the rig's radius of gyration.
const TOP_SWING: i32 = 8;
const SWING_ACCELERATION: i32 = 30;
/// How fast the spin follows what is wanted, and the heading its mark, per second.
const SPIN_GAIN: i32 = 20;
const HEADING_GAIN: i32 = 9;
/// Below this speed and spin the tracks leave an idle vehicle alone, so that it can sleep.
const CREEP: Fixed = Fixed::ratio(1, 100);
/// A heading this near, in radians, counts as held. Without it the vehicle would hunt for ever.
const HEADING_SLACK: Fixed = Fixed::ratio(1, 200);

pub fn drive(world: &mut World, driver: &Driver) {
    let Some(vehicle) = world.body(driver.vehicle) else { return };
    let (intent, centre) = (driver.acting(), vehicle.group_centre());
    let load = vehicle.group_mass() - vehicle.mass();
    let moved = vehicle.mass() + (load * CARRIED).min(MAX_CARRIED);
    let force = traction(vehicle, intent.throttle, driver.rope.is_some()) * moved;
    let torque = turning(vehicle, intent, moved / vehicle.group_mass()) * vehicle.group_inertia();
    world.apply_force(driver.vehicle, force, centre);
    world.apply_torque(driver.vehicle, torque);
}

fn traction(vehicle: Body, throttle: Throttle, is_on_rope: bool) -> Vec2 {
    let velocity = vehicle.velocity_at(vehicle.group_centre());
    let ahead = Vec2::from_angle(vehicle.angle());
    let push = match throttle {
        Throttle::Forward => Fixed::int(FORWARD),
        Throttle::Reverse => Fixed::int(-REVERSE),
        Throttle::Stop if velocity.is_within(Vec2::ZERO, CREEP) => return Vec2::ZERO,
        Throttle::Stop => -velocity.dot(ahead) * BRAKES,
    };
    let hold = Fixed::int(if is_on_rope { MAX_GRIP_ON_ROPE } else { MAX_GRIP });
    let aside = ahead.perpendicular();
    ahead * push - aside * within(velocity.dot(aside) * GRIP, hold)
}

/// The angular acceleration, for a motor that moves `strength` of the rig's mass.
fn turning(vehicle: Body, intent: Intent, strength: Fixed) -> Fixed {
    let radius = (vehicle.group_inertia() / vehicle.group_mass()).sqrt();
    let (top, most) = (TOP_SPIN.min(TOP_SWING / radius), strength * SWING_ACCELERATION / radius);
    let wanted = match (intent.heading, intent.turn) {
        (Some(heading), _) => {
            let off = (heading.angle() - vehicle.angle()).radians();
            let off = if off.abs() < HEADING_SLACK { Fixed::ZERO } else { off };
            // No faster than it can stop from, or a long rig would swing past.
            within(off * HEADING_GAIN, top.min((most * off.abs()).sqrt()))
        }
        (None, Turn::Left) => -top,
        (None, Turn::Right) => top,
        (None, Turn::None) => Fixed::ZERO,
    };
    if wanted.abs().max(vehicle.spin().abs()) < CREEP {
        return Fixed::ZERO;
    }
    within((wanted - vehicle.spin()) * SPIN_GAIN, most)
}

fn within(value: Fixed, limit: Fixed) -> Fixed {
    value.clamp(-limit, limit)
}
