//! A tick, stage by stage, and what events do.

use std::cmp::Reverse;

use tickwire_physics::Hit;
use tickwire_sim::geometry::{Fixed, Vec2};
use tickwire_sim::{Event, Game, Seat, Step};

use super::driving::drive;
use super::{
    Bearing, Command, Driver, Effect, Kind, PULSE_TICKS, Piece, PieceId, Refusal, Sandbox, Yard,
};

/// A gentler meeting, in m/s, makes no sound.
const KNOCK_SPEED: Fixed = Fixed::int(3);
/// More in one tick could not be told apart.
const MAX_KNOCKS: usize = 12;
/// Crossings tried for a new vehicle. If all are taken, the physics eases it out of the last.
const PARKING_TRIES: i32 = 24;

impl Sandbox {
    pub(super) fn advance(&mut self, step: &mut Step<Self>) {
        for driver in &mut self.drivers {
            driver.owed_ticks = driver.owed_ticks.saturating_sub(1);
            driver.pulse_ticks = driver.pulse_ticks.saturating_sub(1);
        }
        for event in step.events().iter().filter(|event| event.seat().0 < Self::SEATS) {
            self.follow(event, step);
        }
        for driver in &mut self.drivers {
            driver.reel(&mut self.world);
            driver.shine(&mut self.world);
            drive(&mut self.world, driver);
        }
        let hits = self.world.step();
        self.sound(hits, step);
    }

    /// A snapshot need not match the seats, so no event may count on a driver being there or not.
    fn follow(&mut self, event: &Event<Command>, step: &mut Step<Self>) {
        let seat = event.seat();
        match (event, self.place_of(seat)) {
            (Event::Join { .. }, _) => {
                self.dismiss(seat, step);
                self.admit(seat, step);
            }
            (Event::Leave { .. }, _) => self.dismiss(seat, step),
            (Event::Away { .. }, Ok(place)) => self.drivers[place].away = true,
            (Event::Back { .. }, Ok(place)) => self.drivers[place].away = false,
            (&Event::Do { command, .. }, Ok(place)) => {
                let outcome = self.obey(place, command, step.assets());
                if let Some(effect) =
                    outcome.unwrap_or_else(|why| Some(Effect::Refused { seat, why }))
                {
                    step.emit_for(seat, effect);
                }
            }
            _ => {}
        }
    }

    fn obey(
        &mut self,
        place: usize,
        command: Command,
        yard: &Yard,
    ) -> Result<Option<Effect>, Refusal> {
        let driver = &mut self.drivers[place];
        let seat = driver.seat;
        if let Command::Laser(Some(aim)) = command {
            driver.aim = aim;
            if driver.intent.laser.is_none() {
                driver.pulse_ticks = PULSE_TICKS;
            }
        }
        driver.intent.apply(command);
        let mut pay = || driver.pay().then_some(()).ok_or(Refusal::TooFast);
        Ok(match command {
            Command::Build(plan) => {
                let paid = pay();
                // Even a refused piece takes a name, or a plan that counts on it would find the next.
                let id = self.name_piece(seat);
                Some(paid.and_then(|()| self.build(yard, seat, id, plan))?)
            }
            Command::Remove(piece) => Some(pay().and_then(|()| self.remove(seat, piece))?),
            Command::Grapple(aim) => {
                pay()?;
                Some(Effect::Thrown { seat, caught: driver.throw(&mut self.world, aim) })
            }
            Command::Release => {
                driver.release(&mut self.world).then_some(Effect::Released { seat })
            }
            Command::Drive(_) | Command::Turn(_) | Command::Face(_) | Command::Laser(_) => None,
        })
    }

    /// The name that a seat's next `Build` will give its piece.
    pub fn next_piece(&self, seat: Seat) -> PieceId {
        PieceId::of_seat(seat, self.serials.get(seat.index()).copied().unwrap_or_default())
    }

    fn name_piece(&mut self, seat: Seat) -> PieceId {
        let id = self.next_piece(seat);
        self.serials[seat.index()] = self.serials[seat.index()].wrapping_add(1);
        id
    }

    fn place_of(&self, seat: Seat) -> Result<usize, usize> {
        self.drivers.binary_search_by_key(&seat, |driver| driver.seat)
    }

    fn admit(&mut self, seat: Seat, step: &mut Step<Self>) {
        let (yard, shape) = (step.assets(), Kind::Vehicle.shape());
        let middle = yard.bounds().max() / 2;
        let mut position = Vec2::ZERO;
        for tries in 0..PARKING_TRIES {
            position = yard.crossing(1 + tries / 4, &mut self.rng);
            let angle = (middle - position).angle();
            if self.world.overlapping(&shape, position, angle).next().is_none() {
                break;
            }
        }
        let angle = (middle - position).angle();
        let piece = Piece { id: self.name_piece(seat), kind: Kind::Vehicle, owner: Some(seat) };
        if let Ok(vehicle) = self.world.add(piece.body().position(position).angle(angle)) {
            let place = self.drivers.partition_point(|driver| driver.seat < seat);
            self.drivers.insert(place, Driver::new(seat, vehicle, Bearing::of(angle)));
            step.emit(Effect::Made { piece: piece.id, welded: false });
        }
    }

    /// What the player built stays, but does not count for whoever sits there next.
    fn dismiss(&mut self, seat: Seat, step: &mut Step<Self>) {
        let Ok(place) = self.place_of(seat) else { return };
        if let Some(vehicle) = self.vehicle(seat) {
            step.emit(Effect::Removed { kind: Kind::Vehicle, position: vehicle.position() });
        }
        self.world.remove(self.drivers.remove(place).vehicle);
        for (body, piece) in Vec::from_iter(self.built_by(seat).map(|it| (it.id(), Piece::of(it))))
        {
            self.world.set_tag(body, Piece { owner: None, ..piece }.tag());
        }
    }

    /// Players hear their own rig's knocks as soon as they are predicted.
    fn sound(&self, mut hits: Vec<Hit>, step: &mut Step<Self>) {
        hits.retain(|hit| hit.speed >= KNOCK_SPEED);
        hits.sort_by_key(|hit| Reverse(hit.speed));
        for Hit { body, other, point, speed, .. } in hits.into_iter().take(MAX_KNOCKS) {
            let met = [Some(body), other].map(|id| self.world.body(id?));
            let Some(kind) = met[0].map(|body| Piece::of(body).kind) else { continue };
            let is_party =
                |driver: &&Driver| met.iter().flatten().any(|it| it.is_joined_to(driver.vehicle));
            let knock = Effect::Knock { kind, point, speed };
            match self.drivers.iter().find(is_party) {
                Some(driver) => step.emit_for(driver.seat, knock),
                None => step.emit(knock),
            }
        }
    }
}
