//! What a loaded state must satisfy. Every step keeps all of it true, and the world checks itself.

use tickwire_sim::{Game, Invalid};

use super::{Driver, Kind, MAX_OWED_TICKS, PULSE_TICKS, Piece, Sandbox, Yard};

fn ensure(holds: bool, fault: &str) -> Result<(), Invalid> {
    if holds { Ok(()) } else { Err(Invalid::new(fault)) }
}

impl Sandbox {
    pub(super) fn check(&self, yard: &Yard) -> Result<(), Invalid> {
        ensure(self.world.config() == yard.config(), "the world is not that of this yard")?;
        let is_sorted = self.drivers.is_sorted_by(|first, second| first.seat < second.seat);
        ensure(is_sorted, "the drivers' seats do not rise")?;
        self.drivers.iter().try_for_each(|driver| self.check_driver(driver))?;

        let (shapes, mut counts) = (Kind::ALL.map(Kind::shape), [0; Kind::ALL.len()]);
        for body in self.world.bodies() {
            let piece = Piece::of(body);
            let is_sound =
                piece.tag() == body.tag() && *body.shape() == shapes[piece.kind as usize];
            ensure(is_sound, "a body is no piece of the game")?;
            let is_seated = piece.owner.is_none_or(|seat| self.driver(seat).is_some());
            ensure(is_seated, "a piece's owner has no seat")?;
            counts[piece.kind as usize] += 1;
        }
        let [crates, beams, discs, vehicles, pillars] = counts;
        ensure(crates + beams + discs <= yard.limit(), "there are too many objects")?;
        ensure(pillars == yard.pillars(), "the pillars are not those of this yard")?;
        ensure(vehicles == self.drivers.len(), "a vehicle has no driver")?;
        let is_held = |id| self.drivers.iter().any(|driver| driver.rope == Some(id));
        ensure(self.world.ropes().all(|rope| is_held(rope.id)), "a rope has no driver")
    }

    fn check_driver(&self, driver: &Driver) -> Result<(), Invalid> {
        ensure(driver.seat.0 < Self::SEATS, "a driver is beyond the last seat")?;
        let vehicle = self.world.body(driver.vehicle).map(Piece::of);
        let is_own = |it: Piece| it.kind == Kind::Vehicle && it.owner == Some(driver.seat);
        ensure(vehicle.is_some_and(is_own), "a driver has no vehicle")?;
        let timers_fit = driver.owed_ticks <= MAX_OWED_TICKS && driver.pulse_ticks <= PULSE_TICKS;
        ensure(timers_fit, "a driver has a timer that is too long")
    }
}
