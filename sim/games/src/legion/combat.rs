//! Units look for enemies, strike and die.

use tickwire_nav::{Crowd, Teams};
use tickwire_sim::Step;

use super::{Action, CELL, Effect, Facing, Legion, Terrain, Unit};

/// How far a unit notices an enemy.
pub const SIGHT: i32 = 8 * CELL;
/// A unit that is not in a fight looks around once in this many ticks.
const LOOK_TICKS: u32 = 5;
/// One that is held up in a crowd looks less often, since little changes around it.
const REAR_LOOK_TICKS: u32 = 3 * LOOK_TICKS;
/// Each effect is an allocation for the view, and a large battle has hundreds of deaths a tick.
const MAX_DEATH_EFFECTS: usize = 16;

impl Legion {
    /// Every unit that is ready strikes the nearest enemy, or charges it. A unit that is killed in
    /// this tick still strikes, so the order of the units favours no side.
    pub(super) fn fight(&mut self, crowd: &Crowd, step: &Step<Self>) {
        let phase = u32::try_from(step.tick() % u64::from(REAR_LOOK_TICKS)).unwrap_or(0);
        for index in 0..self.units.len() {
            let unit = &mut self.units[index];
            unit.reload = unit.reload.saturating_sub(1);
            let is_due = match unit.action {
                Action::Fight => true,
                _ if unit.is_held_up() => unit.id % REAR_LOOK_TICKS == phase,
                _ => unit.id % LOOK_TICKS == phase % LOOK_TICKS,
            };
            match self.orders.route(unit).first() {
                Some(leg) if !leg.attack => unit.action = Action::March,
                _ if unit.reload > 0 || !is_due => {}
                _ => self.engage(index, crowd, step.assets().terrain()),
            }
        }
    }

    fn engage(&mut self, index: usize, crowd: &Crowd, terrain: &Terrain) {
        let unit = self.units[index];
        let spec = unit.kind.spec();
        let enemies = Teams::ALL.without(unit.side.0);
        let nearest = crowd.nearest(unit.at, SIGHT, enemies, |other| self.units[other].health > 0);
        let found = nearest.and_then(|victim| {
            let at = self.units[victim].at;
            let is_in_range = unit.at.is_within(at, spec.range);
            // Arrows fly over anything, but nobody charges into a river.
            let can_reach = (is_in_range && unit.kind.shoots())
                || terrain.layer().has_line_of_sight(unit.at.cell(), at.cell());
            can_reach.then_some((victim, at, is_in_range))
        });
        let unit = &mut self.units[index];
        let Some((victim, at, is_in_range)) = found else {
            unit.action = if unit.slot().is_some() { Action::March } else { Action::Idle };
            return;
        };
        let way = at - unit.at;
        unit.aim = [way.x, way.y].map(|part| i8::try_from(part / Unit::AIM_STEP).unwrap_or(0));
        if !is_in_range {
            unit.action = Action::Charge;
            return;
        }
        (unit.action, unit.facing, unit.reload) =
            (Action::Fight, Facing::of(way), spec.reload_ticks);
        unit.stall = 0;
        let (prey, victim) = (unit.kind.prey(), &mut self.units[victim]);
        let damage = if victim.kind == prey { spec.prey_damage } else { spec.damage };
        victim.health = victim.health.saturating_sub(damage);
    }

    /// Removes the dead, and reports an even sample of them.
    pub(super) fn bury(&mut self, step: &mut Step<Self>) {
        let dead = Vec::from_iter(self.units.extract_if(.., |unit| unit.health == 0));
        let count = dead.len().min(MAX_DEATH_EFFECTS);
        for nth in 0..count {
            let Unit { at, side, kind, .. } = dead[nth * dead.len() / count];
            step.emit(Effect::Died { at, side, kind });
        }
    }
}
