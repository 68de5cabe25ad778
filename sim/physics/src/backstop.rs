//! Keeps what is knocked during a step from passing through a fixed body. Its contacts were found
//! for the course that it had before.

use crate::World;
use crate::broad::{self, Area};
use crate::limits::{MAX_CONTACTS_PER_BODY, MIN_WIDTH};
use crate::narrow;
use crate::number::{Num, Vector};
use crate::solver::Solver;

/// What would go no deeper into a fixed body than this, in metres, is let be.
const DEPTH: Num = Num::ratio(1, 64);

impl World {
    /// Ends the travel of each such group where it meets a fixed body. It keeps its speed, and so
    /// collides in the next step.
    pub(crate) fn stop_at_fixed(&self, solver: &mut Solver) {
        if !self.groups.iter().any(|(_, group)| group.bulk.fixed) {
            return;
        }
        let mut travels = vec![Vector::ZERO; self.parts.end()];
        let mut areas = Vec::new();
        for (index, part) in self.parts.iter() {
            let group = &self.groups[part.group];
            let stray = solver.travels[part.group]
                .times(solver.timing.substep_share)
                .plus(group.motion.times(-Num::ONE));
            let is_knocked = stray.bound() * solver.timing.step_s > Num::of(MIN_WIDTH).half();
            if is_knocked || group.bulk.fixed {
                let (shift, turn) = solver.moved(part.group, group.bulk.per_reach);
                let lever = part.position - group.centre;
                let travel = shift + lever.rotated(Vector::from_angle(turn)) - lever;
                travels[usize::from(index)] = travel;
                let family = if is_knocked { 0 } else { broad::FIXED };
                areas.push(Area::new(index, family, part.extent(), travel, Num::ZERO));
            }
        }

        let mut allowed = vec![Num::ONE; self.groups.end()];
        let mut counts = vec![0; self.parts.end()];
        for [a, b] in broad::overlapping(&areas) {
            let pair = if self.groups[self.parts[a].group].bulk.fixed { [a, b] } else { [b, a] };
            let ([fixed, knocked], index) = (pair.map(|it| &self.parts[it]), usize::from(pair[1]));
            if counts[index] == 4 * MAX_CONTACTS_PER_BODY || !fixed.blocks(knocked) {
                continue;
            }
            counts[index] += 1;
            let (hulls, shift) =
                ([&fixed.hull(), &knocked.hull()], knocked.position - fixed.position);
            // What touched from the start had a contact.
            if let Some((done, _)) = narrow::advance(hulls, shift, travels[index], -DEPTH)
                && done > Num::ZERO
            {
                let allowed = &mut allowed[usize::from(knocked.group)];
                *allowed = done.min(*allowed);
            }
        }
        for (group, allowed) in (0..).zip(allowed) {
            solver.travels[group] = solver.travels[group].times(allowed);
        }
    }
}
