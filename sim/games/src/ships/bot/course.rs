//! Keeping off land and the edge.

use tickwire_sim::geometry::{Angle, Circle, Vec2};

use crate::ships::{Ship, World};

/// A course must be clear for this long at top speed: time enough to turn away at its end.
const LOOK_AHEAD_TICKS: i32 = 32;
/// Courses are tried this far apart, to either side of the one wanted.
const SWEEP_STEP: Angle = Angle::degrees(20);
const SWEEP_STEPS: i32 = 9;
/// The room that it likes to leave beside a coast.
const BERTH: i32 = 22;
/// No course ends nearer to the edge than this.
const EDGE_BERTH: i32 = 60;

/// The open course that is nearest to `wanted`, trying the side that the bow is on first.
pub(super) fn clear(me: &Ship, wanted: Angle, lag_ticks: i32, world: &World) -> Angle {
    let (spec, here) = (me.spec(), me.circle());
    let ahead = Circle::new(here.centre + me.velocity() * lag_ticks, here.radius + BERTH);
    // From beside a coast every wide course is blocked, and a narrow one leads away.
    let probe = if world.land_under(ahead).is_none() { ahead } else { here };
    let drift = me.velocity() * (LOOK_AHEAD_TICKS / 4);
    let is_open = |course: &Angle| {
        let run = Vec2::from_angle(*course) * (spec.top_speed * LOOK_AHEAD_TICKS);
        world.inset(EDGE_BERTH).contains(probe.centre + run + drift)
            && world.landfall(probe, run).is_none()
    };
    let step = if me.heading() - wanted < Angle::HALF { SWEEP_STEP } else { -SWEEP_STEP };
    // Straying a little further on the bow's side beats swinging across the obstacle.
    let offsets = (0..=SWEEP_STEPS).flat_map(|steps| [steps, (2 - steps).min(0)]);
    let open = offsets.map(|steps| wanted + step * steps).find(is_open);
    open.unwrap_or_else(|| (world.centre() - here.centre).angle())
}

pub(super) fn in_sight(from: Vec2, to: Vec2, world: &World) -> bool {
    world.landfall(Circle::point(from), to - from).is_none()
}
