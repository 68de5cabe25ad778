//! A tick, stage by stage, and what events do.

use tickwire_sim::{Event, Seat, Step};

use super::nearby::Nearby;
use super::{Battle, CLICK_TICKS, Class, Command, Effect, REFIT_TICKS, Ship, ShipGame, World};

impl Battle {
    pub(crate) fn step<G: ShipGame>(&mut self, step: &mut Step<G>) {
        let world = step.assets();
        for ship in &mut self.ships {
            ship.timers.count_down();
        }
        for event in step.events().iter().filter(|event| event.seat().0 < G::SEATS) {
            self.follow(event, step);
        }
        self.refit_ships(step);
        let mut nearby = Nearby::new(&self.ships, world);
        self.steer_ships(&mut nearby, world);
        self.fire_guns(step);
        self.fly_shots(&mut nearby, step);
        self.move_ships();
        self.launch_ships(step);
    }

    /// A snapshot need not match the seats, so no event may count on a ship being there or not.
    fn follow<G: ShipGame>(&mut self, event: &Event<Command>, step: &Step<G>) {
        let world = step.assets();
        match (event, self.place_of(event.seat())) {
            (&Event::Join { seat, .. }, _) => {
                self.admit(seat, step.player(seat).and_then(|player| player.data_as()), world)
            }
            (&Event::Leave { seat, .. }, _) => _ = self.dismiss(seat),
            (Event::Away { .. }, Ok(place)) => self.ships[place].away = true,
            (Event::Back { .. }, Ok(place)) => self.ships[place].away = false,
            (&Event::Do { command, .. }, Ok(place)) => self.ships[place].obey(command, world),
            _ => {}
        }
    }

    /// A player can bring their first class to their join.
    fn admit(&mut self, seat: Seat, class: Option<Class>, world: &World) {
        let class = class.filter(|it| world.classes().contains(it)).unwrap_or(world.classes()[0]);
        let place = self.dismiss(seat);
        let ship = Ship::new(seat, self.arrivals, class, world.centre());
        self.ships.insert(place, ship);
        self.arrivals = self.arrivals.wrapping_add(1);
    }

    /// Empties a seat, and says where its next ship belongs. The shots go too, or they would score
    /// for whoever sits there next.
    fn dismiss(&mut self, seat: Seat) -> usize {
        let place = self.place_of(seat);
        if let Ok(place) = place {
            self.ships.remove(place);
            self.shots.retain(|shot| shot.owner() != seat);
        }
        place.unwrap_or_else(|free| free)
    }

    fn refit_ships<G: ShipGame>(&mut self, step: &mut Step<G>) {
        for ship in &mut self.ships {
            if ship.refit_ticks() == Some(0) && ship.is_acting() {
                ship.refit();
                let Ship { seat, class, position, .. } = *ship;
                step.emit_for(seat, Effect::Refitted { seat, class, position });
            }
        }
    }
}

impl Ship {
    fn obey(&mut self, command: Command, world: &World) {
        let before = self.intent;
        match command {
            Command::Choose(class) if !world.classes().contains(&class) => return,
            Command::Fire(true) if self.is_acting() => self.timers.click = CLICK_TICKS,
            _ => {}
        }
        self.intent.apply(command);
        if self.intent.steering != before.steering {
            self.spin_ticks = 0;
        }
        if self.intent.class != before.class {
            self.timers.refit = REFIT_TICKS;
        }
    }

    /// A damaged ship gains neither points nor share of its hull, so no round of changes mends it.
    fn refit(&mut self) {
        let (old, new) = (self.spec().hull, self.intent.class.spec().hull);
        let share = u16::from(self.hull) * u16::from(new) / u16::from(old);
        let kept = u8::try_from(share).unwrap_or(u8::MAX).clamp(1, self.hull);
        self.hull = if self.hull == old { new } else { kept };
        self.class = self.intent.class;
    }
}
