//! Sleep. Groups that touch or are tied form an island, which falls asleep and wakes as one.

use crate::World;
use crate::group::Motion;
use crate::number::Num;
use crate::sets::Sets;
use crate::solver::Solver;

/// A group is still while none of it moves faster than this, in m/s.
const STILL_SPEED: Num = Num::ratio(1, 20);

impl World {
    /// Wakes the island of a group, if it is asleep.
    #[inline]
    pub(crate) fn wake(&mut self, mut index: u16) {
        while let Some(group) = self.groups.at_mut(index)
            && let Some(next) = group.next_asleep.take()
        {
            group.still_steps = 0;
            index = next;
        }
    }

    /// Wakes a group that the game acts on, and keeps it awake for a while.
    pub(crate) fn rouse(&mut self, group: u16) {
        self.wake(group);
        self.groups[group].still_steps = 0;
    }

    /// Wakes all that may rest on a group which is about to move or go.
    pub(crate) fn disturb(&mut self, group: u16) {
        self.rouse(group);
        self.disturbed |= self.groups[group].bulk.fixed;
    }

    pub(crate) fn wake_disturbed(&mut self) {
        if std::mem::take(&mut self.disturbed) {
            for (_, group) in self.groups.iter_mut() {
                group.next_asleep = None;
                group.still_steps = 0;
            }
        }
    }

    /// Puts to sleep the islands that have been still for half a second.
    pub(crate) fn fall_asleep(&mut self, solver: &Solver, links: impl Iterator<Item = [u16; 2]>) {
        if !self.config.sleeping {
            return;
        }
        let is_drowsy = |still_steps: u8| u16::from(still_steps) >= self.config.rate / 2;
        let mut any_drowsy = false;
        for (index, group) in self.groups.iter_mut().filter(|(_, group)| group.is_moving()) {
            // Being eased out of an overlap moves a group, but leaves it no speed.
            let travel = solver.travels[index].times(solver.timing.substep_share);
            let speed = group.motion.bound().max(travel.bound());
            let is_still =
                if group.bulk.kinematic { speed == Num::ZERO } else { speed < STILL_SPEED };
            group.still_steps = if is_still { group.still_steps.saturating_add(1) } else { 0 };
            any_drowsy |= is_drowsy(group.still_steps);
        }
        if !any_drowsy {
            return;
        }

        let mut islands = Sets::new(self.groups.end());
        for [a, b] in links.filter(|link| !link.contains(&solver.ground)) {
            islands.join(a, b);
        }
        let moving = self.groups.iter().filter(|(_, group)| group.is_moving());
        let moving: Vec<_> = moving.map(|(index, _)| (index, islands.root(index))).collect();
        let mut restless = vec![false; self.groups.end()];
        for &(index, root) in &moving {
            restless[usize::from(root)] |= !is_drowsy(self.groups[index].still_steps);
        }
        // An island's root is its lowest index, so it starts the ring that the others join.
        for (index, root) in moving.into_iter().filter(|&(_, root)| !restless[usize::from(root)]) {
            let after_root = self.groups[root].next_asleep.replace(index);
            self.groups[index].next_asleep = after_root.or(Some(index));
            self.groups[index].motion = Motion::default();
        }
    }
}
