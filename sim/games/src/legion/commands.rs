//! Turns what players send into orders.

use tickwire_sim::IdSet;

use super::{Command, Leg, Legion, Side, World};

/// More commands than this from one seat in one tick are ignored, since each may visit every unit.
pub const MAX_COMMANDS_PER_TICK: u8 = 8;

impl Legion {
    pub(super) fn obey(&mut self, side: Side, command: &Command, world: &World) {
        let (Command::Move { units, .. } | Command::Attack { units, .. } | Command::Halt { units }) =
            command;
        let chosen = self.choose(side, units);
        let (Command::Move { to, queue, .. } | Command::Attack { to, queue, .. }) = *command else {
            return chosen.into_iter().for_each(|index| self.units[index].halt());
        };
        if chosen.is_empty() {
            return;
        }
        let attack = matches!(command, Command::Attack { .. });
        let leg = Leg::new(world.terrain().nearest_open(to), attack);
        if queue {
            self.orders.extend(side, leg, &chosen, &mut self.units);
        } else {
            self.orders.give(side, leg, &chosen, &mut self.units);
        }
    }

    /// The indices of a side's units in a set. It walks the shorter of the two lists, so a forged
    /// set of a million ids costs no more than an honest one.
    fn choose(&self, side: Side, ids: &IdSet) -> Vec<usize> {
        let is_own = |&index: &usize| self.units[index].side == side;
        if ids.len() < self.units.len() / 8 {
            let found = |id| self.units.binary_search_by_key(&id, |unit| unit.id).ok();
            ids.iter().filter_map(found).filter(is_own).collect()
        } else {
            let own = (0..self.units.len()).filter(is_own);
            own.filter(|&index| ids.contains(self.units[index].id)).collect()
        }
    }
}
