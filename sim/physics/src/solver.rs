//! What the constraints of a step work on.

use std::ops::{Index, IndexMut};

use tickwire_sim::geometry::Angle;

use crate::World;
use crate::config::Timing;
use crate::group::Motion;
use crate::number::{Num, Vector};
use crate::row::Couple;

/// It bounds the solver's products, and is five times top speed.
const MAX_COMPONENT: Num = Num::int(512);

/// A motion for each group, by its index, and lastly one for the ground.
#[derive(Clone)]
pub struct Motions(Vec<Motion>);

impl Motions {
    #[inline]
    pub fn of(&self, [a, b]: [u16; 2]) -> [Motion; 2] {
        [self[a], self[b]]
    }

    /// Lets `change` work on two motions, and brings them back within the solver's range.
    #[inline]
    pub fn with(&mut self, groups: [u16; 2], change: impl FnOnce(&mut [Motion; 2])) {
        let mut motions = self.of(groups);
        change(&mut motions);
        let bounded = |motion: Motion| Motion {
            velocity: motion.velocity.within(MAX_COMPONENT),
            rim_speed: motion.rim_speed.within(MAX_COMPONENT),
        };
        (self[groups[0]], self[groups[1]]) = (bounded(motions[0]), bounded(motions[1]));
    }
}

impl Index<u16> for Motions {
    type Output = Motion;

    #[inline]
    fn index(&self, group: u16) -> &Motion {
        &self.0[usize::from(group)]
    }
}

impl IndexMut<u16> for Motions {
    #[inline]
    fn index_mut(&mut self, group: u16) -> &mut Motion {
        &mut self.0[usize::from(group)]
    }
}

pub struct Solver {
    pub timing: Timing,
    pub motions: Motions,
    /// The sum of each group's motions over the substeps so far.
    pub travels: Motions,
    /// The speeds at which overlaps are eased in this substep.
    pub easings: Motions,
    pub ground: u16,
}

impl Solver {
    pub fn new(world: &World, timing: Timing) -> Self {
        let count = world.groups.end();
        let ground = u16::try_from(count).expect("`MAX_BODIES` takes 15 bits");
        let travels = Motions(vec![Motion::default(); count + 1]);
        let mut motions = travels.clone();
        for (index, group) in world.groups.iter() {
            motions[index] = group.motion;
        }
        Self { timing, motions, easings: travels.clone(), travels, ground }
    }

    /// None if the two cannot move against each other.
    #[inline]
    pub fn couple(&self, world: &World, groups: [Option<u16>; 2]) -> Option<Couple> {
        let moving = groups.map(|group| group.filter(|&index| world.groups[index].is_moving()));
        if moving[0] == moving[1] {
            return None;
        }
        let bulks = moving.map(|group| group.map(|index| &world.groups[index].bulk));
        let first = match bulks.map(|bulk| bulk.filter(|bulk| !bulk.kinematic)) {
            [Some(a), Some(b)] => Num::share(b.mass, a.mass),
            [Some(_), None] => Num::ONE,
            [None, Some(_)] => Num::ZERO,
            [None, None] => return None,
        };
        Some(Couple {
            groups: moving.map(|group| group.unwrap_or(self.ground)),
            per_reach: bulks.map(|bulk| bulk.map_or(Num::ZERO, |bulk| bulk.per_reach)),
            agility: bulks.map(|bulk| bulk.map_or(Num::ZERO, |bulk| bulk.agility)),
            lightness: [first, Num::ONE - first],
        })
    }

    /// How far a group has moved and turned in this step.
    #[inline]
    pub fn moved(&self, group: u16, per_reach: Num) -> (Vector, Angle) {
        let Motion { velocity, rim_speed } = self.travels[group];
        let covered = |speed| self.timing.covered_at(speed);
        let turn = Angle::from_radians((covered(rim_speed) * per_reach).fixed());
        (Vector::new(covered(velocity.x), covered(velocity.y)), turn)
    }
}
