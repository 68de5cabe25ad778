//! Firing, the flight of shots, and what they hit.

use tickwire_sim::Step;
use tickwire_sim::geometry::{Circle, Fixed, Vec2};

use super::lattice::snap;
use super::nearby::Nearby;
use super::{
    Battle, Effect, FLASH_TICKS, MAX_SHOTS, REFIT_TICKS, Ship, ShipGame, Shot, ShotId, WRECK_TICKS,
};

impl Battle {
    pub(super) fn fire_guns<G: ShipGame>(&mut self, step: &mut Step<G>) {
        for ship in &mut self.ships {
            let wanted = ship.is_acting() && (ship.intent.fire || ship.timers.click > 0);
            let room = self.shots.len() + ship.spec().gun.barrels.len() <= MAX_SHOTS;
            if wanted && room && ship.timers.reload == 0 {
                step.emit_for(ship.seat, ship.fire(&mut self.shots));
            }
        }
    }

    /// Older shots fly first, so of two that would destroy a ship in one tick, the older does.
    pub(super) fn fly_shots<G: ShipGame>(&mut self, nearby: &mut Nearby, step: &mut Step<G>) {
        let mut shots = std::mem::take(&mut self.shots);
        // Two passes, since copying a shot that has just been written to stalls the processor.
        shots.retain(|shot| self.settle(shot, nearby, step));
        for shot in &mut shots {
            shot.position += shot.velocity;
            shot.ticks_left -= 1;
        }
        self.shots = shots;
    }

    /// Deals with whatever ends the shot in its next move, and says whether it flies on.
    fn settle<G: ShipGame>(
        &mut self,
        shot: &Shot,
        nearby: &mut Nearby,
        step: &mut Step<G>,
    ) -> bool {
        let world = step.assets();
        let landfall = world.landfall(Circle::point(shot.position), shot.velocity);
        let at = |time: Fixed| shot.position + shot.velocity * time;
        if let Some((time, place)) = self.first_struck(shot, nearby)
            && landfall.is_none_or(|landfall| time <= landfall)
        {
            self.strike(place, shot, at(time), step);
            return false;
        }
        if let Some(time) = landfall {
            step.emit(Effect::StruckLand { position: at(time) });
            return false;
        }
        let position = shot.position + shot.velocity;
        let (inside, spent) = (world.bounds().contains(position), shot.ticks_left <= 1);
        if inside && spent {
            step.emit(Effect::Splashed { position });
        }
        inside && !spent
    }

    /// The time and the place in `ships` of the first that the shot touches while both move.
    fn first_struck(&self, shot: &Shot, nearby: &mut Nearby) -> Option<(Fixed, usize)> {
        let circle = shot.circle();
        let mut first = None;
        for place in nearby.along_shot(shot)? {
            let ship = &self.ships[place];
            if ship.seat != shot.owner()
                && ship.is_alive()
                && let Some(time) = circle.sweep(shot.velocity, ship.circle(), ship.velocity)
                && first.is_none_or(|(soonest, _)| time < soonest)
            {
                first = Some((time, place));
            }
        }
        first
    }

    fn strike<G: ShipGame>(
        &mut self,
        place: usize,
        shot: &Shot,
        position: Vec2,
        step: &mut Step<G>,
    ) {
        let ship = &mut self.ships[place];
        let (seat, by) = (ship.seat, shot.owner());
        if ship.timers.shield > 0 {
            return step.emit(Effect::Deflected { seat, position });
        }
        let damage = shot.class.spec().gun.damage.min(ship.hull);
        ship.hull -= damage;
        ship.timers.flash = FLASH_TICKS;
        ship.timers.refit = REFIT_TICKS;
        step.emit(Effect::Hit { seat, by, position, damage });
        if !ship.is_alive() {
            let Ship { class, position, velocity, .. } = *ship;
            step.emit(Effect::Destroyed { seat, by, class, position, velocity });
            ship.wreck();
            if let Ok(place) = self.place_of(by) {
                self.ships[place].kills = self.ships[place].kills.saturating_add(1);
            }
        }
    }
}

impl Ship {
    fn fire(&mut self, shots: &mut Vec<Shot>) -> Effect {
        let (gun, direction) = (&self.spec().gun, self.gun_direction());
        let position = self.position + snap(Vec2::from_angle(direction) * self.spec().radius);
        for &barrel in gun.barrels {
            shots.push(Shot {
                id: ShotId { owner: self.seat, serial: self.fired },
                class: self.class,
                position,
                velocity: snap(Vec2::from_angle(direction + barrel) * gun.speed),
                ticks_left: gun.flight_ticks,
            });
            self.fired = self.fired.wrapping_add(1);
        }
        self.timers.reload = gun.reload_ticks;
        self.timers.click = 0;
        // A shield is for finding one's bearings, not for attacking from.
        self.timers.shield = 0;
        Effect::Fired { seat: self.seat, class: self.class, position, direction }
    }

    fn wreck(&mut self) {
        self.velocity = Vec2::ZERO;
        self.timers.wreck = WRECK_TICKS;
        self.deaths = self.deaths.saturating_add(1);
    }
}
