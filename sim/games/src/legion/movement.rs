//! Units march, charge, and stop when they arrive.

use tickwire_nav::{Agent, Crowd, Flow, Heading, Stance};

use super::orders::Order;
use super::{Action, CELL, Facing, Leg, Legion, Point, Unit, World};

/// A unit near its goal gives up when it has got nowhere for this long.
const STALL_TICKS: u8 = 40;
/// How far a unit turns in a tick, in the units of a [`Facing`].
const TURN: i8 = 20;

impl Unit {
    /// The radius of the circle that other units keep out of.
    pub const RADIUS: i32 = CELL * 3 / 8;

    pub(super) fn is_held_up(&self) -> bool {
        self.stall >= STALL_TICKS / 4 && matches!(self.action, Action::March | Action::Charge)
    }

    pub(super) fn agent(&self) -> Agent {
        let stance = match self.action {
            Action::Idle => Stance::Idle,
            Action::March | Action::Charge => Stance::Moving,
            Action::Fight => Stance::Holding,
        };
        Agent { at: self.at, radius: Self::RADIUS, team: self.side.0, stance }
    }
}

impl Legion {
    pub(super) fn march(&mut self, crowd: &Crowd, world: &World) {
        let flow = |leg: &Leg| {
            let is_routed = leg.marching > 0 && self.routes.goals.binary_search(&leg.to).is_ok();
            is_routed.then(|| world.flow(leg.to))
        };
        // One for each leg of each order of each side, so that no unit has to search for its own.
        let flows = self.orders.tables.each_ref().map(|table| {
            Vec::from_iter(table.iter().map(|order| Vec::from_iter(order.legs.iter().map(flow))))
        });

        for (index, unit) in self.units.iter_mut().enumerate() {
            let mut velocity = Point::ZERO;
            match (unit.action, unit.slot()) {
                (Action::Charge, _) => velocity = charge(unit),
                (Action::Idle | Action::March, Some(slot)) => {
                    let order = &self.orders.tables[unit.side.index()][slot];
                    let flow = &flows[unit.side.index()][slot][usize::from(unit.leg)];
                    unit.action = Action::March;
                    match follow(unit, order, flow.as_ref()) {
                        Some(wanted) => velocity = wanted,
                        None => self.orders.finish_leg(unit),
                    }
                }
                _ => {}
            }
            let to = crowd.advance(world.terrain().grid(), index, velocity);
            if velocity != Point::ZERO {
                unit.facing = unit.facing.turned(Facing::of(velocity), TURN);
                unit.stall = stall(unit.stall, velocity, to - unit.at);
            }
            unit.at = to;
        }
    }
}

/// The velocity of a unit that runs at the enemy that it last saw.
fn charge(unit: &Unit) -> Point {
    Point::ZERO.step_towards(unit.aim_offset(), unit.kind.spec().speed)
}

/// The velocity of a unit on its leg of an order, unless it has arrived.
fn follow(unit: &Unit, order: &Order, flow: Option<&Flow>) -> Option<Point> {
    let leg = &order.legs[usize::from(unit.leg)];
    let heading = flow.and_then(|flow| flow.heading(unit.at));
    let heading = heading.unwrap_or_else(|| straight(unit.at, leg.to));
    let everybody = leg.arrived.saturating_add(leg.marching);
    let room = if unit.stall >= STALL_TICKS {
        // Enemies, or another army, can stand where the units would have.
        everybody.saturating_add(everybody / 2 + 32)
    } else if usize::from(unit.leg) + 1 < order.legs.len() {
        // An army passes a waypoint on a wide front.
        everybody / 2
    } else {
        leg.arrived
    };
    (!heading.has_arrived(room, Unit::RADIUS)).then(|| heading.velocity(order.pace))
}

/// The heading that a flow field would give if nothing were in the way.
fn straight(from: Point, to: Point) -> Heading {
    let distance = i32::try_from(from.distance_squared(to).isqrt()).unwrap_or(i32::MAX);
    let cells_nearer = 3 * (distance / CELL).cast_unsigned().pow(2);
    Heading { direction: from.step_towards(to, CELL), distance, cells_nearer }
}

/// Counts up while a unit makes less than a third of the way that it wants to, and else down.
fn stall(ticks: u8, wanted: Point, moved: Point) -> u8 {
    let along = |way: Point| way.x * wanted.x + way.y * wanted.y;
    if 3 * along(moved) < along(wanted) {
        ticks.min(STALL_TICKS - 1) + 1
    } else {
        ticks.saturating_sub(2)
    }
}
