//! The stages of a step.

use tickwire_sim::{Event, Game, Step};

use super::{Legion, MAX_COMMANDS_PER_TICK, Side, Unit};

impl Legion {
    pub(super) fn advance(&mut self, step: &mut Step<Self>) {
        let (tick, world) = (step.tick(), step.assets());
        self.apply_events(step);
        self.resettle(step);
        self.raise_companies(tick, world);
        self.recall_garrisons(tick, world);
        self.orders.recount(&self.units);
        self.routes.update(&self.orders, tick, world);

        // The crowd names units by index, so none is added or removed until the last stage.
        let crowd = &mut *world.crowd.borrow_mut();
        crowd.rebuild(world.terrain().grid(), self.units.iter().map(Unit::agent));
        self.capture_towns(crowd, step);
        self.fight(crowd, step);
        self.march(crowd, world);
        self.bury(step);
    }

    fn apply_events(&mut self, step: &mut Step<Self>) {
        let mut allowance = [MAX_COMMANDS_PER_TICK; Self::SEATS as usize];
        for event in step.events() {
            match event {
                Event::Join { seat, .. } => self.settle(*seat, step),
                Event::Leave { seat, .. } => self.abandon(*seat),
                Event::Do { seat, command } if allowance[seat.index()] > 0 => {
                    allowance[seat.index()] -= 1;
                    self.obey(Side::from(*seat), command, step.assets());
                }
                _ => {}
            }
        }
    }
}
