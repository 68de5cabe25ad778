//! Where new ships appear.

use tickwire_sim::geometry::{Angle, Circle, Fixed, Vec2};
use tickwire_sim::{Rng, Step};

use super::lattice::{snap, snap_angle};
use super::ship::Timers;
use super::{Battle, Effect, SHIELD_TICKS, Ship, ShipGame, World};

/// A spot with no ship this near is safe enough: only a Lancer's shots reach further.
const SAFE_DISTANCE: i32 = 700;
/// The first spots tried lie this far from some ship, so that few players in a large world meet.
const NEAR_DISTANCE: (i32, i32) = (800, 1_100);
const NEAR_SPOTS: u8 = 6;
/// Bounds the cost of a launch in a crowd, where no spot is safe and the best has to do.
const MAX_SPOTS: u8 = 16;
/// The open water around a new ship, so that it does not start by running aground.
const SEA_ROOM: i32 = 100;

impl Battle {
    /// A ship for which every spot tried is land waits for the next tick.
    pub(super) fn launch_ships<G: ShipGame>(&mut self, step: &mut Step<G>) {
        let world = step.assets();
        for place in 0..self.ships.len() {
            let due = !self.ships[place].is_alive() && self.ships[place].timers.wreck == 0;
            if due && let Some(position) = self.safest_spot(world) {
                let ship = &mut self.ships[place];
                ship.launch(position, (world.centre() - position).angle());
                step.emit(Effect::Launched { seat: ship.seat, position });
            }
        }
    }

    fn safest_spot(&mut self, world: &World) -> Option<Vec2> {
        let safe = Fixed::int(SAFE_DISTANCE * SAFE_DISTANCE);
        let (mut best, mut best_room) = (None, Fixed::MIN);
        let alive = self.ships.iter().filter(|ship| ship.is_alive());
        let rivals = Vec::from_iter(alive.map(|ship| ship.position));
        for tried in 0..MAX_SPOTS {
            let spot = if tried < NEAR_SPOTS {
                let rival = self.rng.pick(&rivals).copied();
                spot_near(rival.unwrap_or(world.centre()), world, &mut self.rng)
            } else {
                spot_anywhere(world, &mut self.rng)
            };
            let clear = world.land_under(Circle::new(spot, Fixed::int(SEA_ROOM))).is_none();
            if clear && let Some(room) = room_beyond(best_room, spot, &rivals) {
                (best, best_room) = (Some(spot), room);
            }
            if best_room >= safe {
                break;
            }
        }
        best
    }
}

fn spot_near(rival: Vec2, world: &World, rng: &mut Rng) -> Vec2 {
    let direction = Vec2::from_angle(Angle::from_bits(rng.next_u32()));
    let spot = rival + direction * rng.between(NEAR_DISTANCE.0, NEAR_DISTANCE.1);
    world.inset(SEA_ROOM).nearest(snap(spot))
}

fn spot_anywhere(world: &World, rng: &mut Rng) -> Vec2 {
    let far = world.side() - SEA_ROOM;
    Vec2::int(rng.between(SEA_ROOM, far), rng.between(SEA_ROOM, far))
}

/// The square of the distance to the nearest rival, if that is more than `least`.
fn room_beyond(least: Fixed, spot: Vec2, rivals: &[Vec2]) -> Option<Fixed> {
    rivals.iter().try_fold(Fixed::MAX, |room, &rival| {
        Some(room.min((rival - spot).length_squared())).filter(|&room| room > least)
    })
}

impl Ship {
    fn launch(&mut self, position: Vec2, heading: Angle) {
        self.id.life = self.id.life.wrapping_add(1);
        self.class = self.intent.class;
        self.hull = self.spec().hull;
        self.position = position;
        self.heading = snap_angle(heading);
        self.spin_ticks = 0;
        self.timers = Timers { shield: SHIELD_TICKS, ..Timers::default() };
    }
}
