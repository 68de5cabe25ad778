//! What a loaded state must satisfy. Every step keeps all of it true.

use tickwire_sim::Invalid;
use tickwire_sim::geometry::Vec2;

use super::motion::SPIN_TICKS;
use super::{
    Battle, CLICK_TICKS, FLASH_TICKS, MAX_SHOTS, REFIT_TICKS, SHIELD_TICKS, Ship, Shot,
    WRECK_TICKS, World,
};

impl Battle {
    pub(crate) fn validate(&self, world: &World, seats: u8) -> Result<(), Invalid> {
        if !self.ships.is_sorted_by(|first, second| first.seat < second.seat) {
            return Err(Invalid::new("the ships' seats do not rise"));
        }
        if self.shots.len() > MAX_SHOTS {
            return Err(Invalid::new(format_args!("there are more than {MAX_SHOTS} shots")));
        }
        for ship in &self.ships {
            if let Some(fault) = ship_fault(ship, world, seats) {
                return Err(Invalid::new(format_args!("the ship of seat {} {fault}", ship.seat)));
            }
        }
        for shot in &self.shots {
            if let Some(fault) = shot_fault(shot, world, self) {
                return Err(Invalid::new(format_args!("a shot of seat {} {fault}", shot.owner())));
            }
        }
        Ok(())
    }
}

fn ship_fault(ship: &Ship, world: &World, seats: u8) -> Option<&'static str> {
    let (spec, timers, classes) = (ship.spec(), ship.timers, world.classes());
    let timers_fit = ship.spin_ticks <= SPIN_TICKS
        && timers.click <= CLICK_TICKS
        && timers.flash <= FLASH_TICKS
        && timers.shield <= SHIELD_TICKS
        && timers.refit <= REFIT_TICKS
        && timers.wreck <= WRECK_TICKS
        && classes.iter().any(|class| timers.reload <= class.spec().gun.reload_ticks);
    first_fault([
        (ship.seat.0 < seats, "is beyond the last seat"),
        (classes.contains(&ship.class), "has a class that the game lacks"),
        (classes.contains(&ship.intent.class), "wants a class that the game lacks"),
        (ship.hull <= spec.hull, "has too much hull"),
        (world.fairway().contains(ship.position), "is outside the world"),
        (!ship.is_alive() || world.land_under(ship.circle()).is_none(), "is on land"),
        (ship.velocity.is_within(Vec2::ZERO, spec.top_speed), "is too fast"),
        (ship.is_alive() || ship.velocity == Vec2::ZERO, "moves although it is wrecked"),
        (timers_fit, "has a timer that is too long"),
    ])
}

fn shot_fault(shot: &Shot, world: &World, battle: &Battle) -> Option<&'static str> {
    let gun = &shot.class.spec().gun;
    let within = |speed| shot.velocity.is_within(Vec2::ZERO, speed);
    first_fault([
        (battle.ship(shot.owner()).is_some(), "has no owner"),
        (world.classes().contains(&shot.class), "has a class that the game lacks"),
        (world.bounds().contains(shot.position), "is outside the world"),
        // Rounding a direction can leave a speed a little to either side.
        (within(gun.speed + 1) && !within(gun.speed - 1), "has the wrong speed"),
        ((1..=gun.flight_ticks).contains(&shot.ticks_left), "has the wrong time left"),
    ])
}

fn first_fault<const N: usize>(checks: [(bool, &'static str); N]) -> Option<&'static str> {
    checks.into_iter().find(|(holds, _)| !holds).map(|(_, fault)| fault)
}
