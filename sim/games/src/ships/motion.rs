//! How ships turn, gather speed, and are stopped by land and the edge.

use tickwire_sim::geometry::{Angle, Circle, Fixed, Vec2};

use super::lattice::snap;
use super::nearby::Nearby;
use super::{Battle, Ship, Steering, Turn, World};

/// A key takes this long to reach the full rate of turn, so that a tap can aim finely.
pub(super) const SPIN_TICKS: u8 = 8;
/// The speed that a ship gains each tick, away from another that it overlaps. It beats any thrust.
const SHOVE: Fixed = Fixed::ONE;
/// The share of its speed into a coast or the edge with which a ship comes back.
const BOUNCE: Fixed = Fixed::ratio(1, 3);
/// A ship that is still blocked after glancing off this many lobes is in a corner, and stops.
const MAX_GLANCES: u8 = 3;

impl Battle {
    /// Settles each ship's heading, and the move that it will make once the shots have flown.
    pub(super) fn steer_ships(&mut self, nearby: &mut Nearby, world: &World) {
        for place in 0..self.ships.len() {
            if self.ships[place].is_alive() {
                let shove = self.shove_on(place, nearby);
                let ship = &mut self.ships[place];
                ship.turn();
                ship.accelerate(shove);
                ship.velocity = clear_move(ship.circle(), ship.velocity, world);
            }
        }
    }

    pub(super) fn move_ships(&mut self) {
        for ship in &mut self.ships {
            ship.position += ship.velocity;
        }
    }

    fn shove_on(&self, place: usize, nearby: &mut Nearby) -> Vec2 {
        let circle = self.ships[place].circle();
        let mut shove = Vec2::ZERO;
        for other in nearby.around_ship(&self.ships[place]) {
            if other != place && self.ships[other].circle().overlaps(circle) {
                let apart = circle.centre - self.ships[other].position;
                let tie = Vec2::int(if place < other { -1 } else { 1 }, 0);
                shove += if apart == Vec2::ZERO { tie } else { apart.normalised() } * SHOVE;
            }
        }
        shove
    }
}

impl Ship {
    fn turn(&mut self) {
        let rate = self.spec().turn;
        if self.away {
            self.spin_ticks = 0;
        } else if let Some(aim) = self.intent.aim() {
            self.heading = self.heading.turn_towards(aim, rate);
        } else if let Steering::Turn(way @ (Turn::Left | Turn::Right)) = self.intent.steering {
            self.spin_ticks = self.spin_ticks.saturating_add(1).min(SPIN_TICKS);
            let part = Angle::from_bits(rate.to_bits() / u32::from(SPIN_TICKS));
            self.heading += if way == Turn::Left { -part } else { part } * self.spin_ticks.into();
        }
    }

    fn accelerate(&mut self, shove: Vec2) {
        let (spec, bow) = (self.spec(), Vec2::from_angle(self.heading));
        let thrust = if self.is_thrusting() { spec.thrust } else { Fixed::ZERO };
        let ahead = self.velocity.dot(bow) * spec.glide + thrust;
        let aside = bow.cross(self.velocity) * spec.slip;
        let velocity = Vec2::new(ahead, aside).rotated_by(bow) + shove;
        self.velocity = snap(velocity.clamp_length(spec.top_speed));
    }
}

/// What is left of a move that must end inside the world and off the land. It is never longer.
///
/// Testing the end is enough, since a ship moves only a fraction of its radius in a tick.
fn clear_move(ship: Circle, mut motion: Vec2, world: &World) -> Vec2 {
    let fairway = world.fairway();
    for _ in 0..=MAX_GLANCES {
        let end = ship.centre + motion;
        let inside = fairway.nearest(end);
        if inside != end {
            let rebound = |part: Fixed, out: bool| if out { -part * BOUNCE } else { part };
            let (x, y) = (inside.x != end.x, inside.y != end.y);
            motion = snap(Vec2::new(rebound(motion.x, x), rebound(motion.y, y)));
        } else if let Some(lobe) = world.land_under(Circle::new(end, ship.radius)) {
            let seaward = (ship.centre - lobe.centre).normalised();
            let glance = motion - seaward * (motion.dot(seaward) * (BOUNCE + 1));
            motion = snap(glance.clamp_length(motion.length()));
        } else {
            return motion;
        }
    }
    Vec2::ZERO
}
