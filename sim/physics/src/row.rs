//! The solver's arithmetic: one constraint along one axis, between two groups.
//!
//! An impulse is measured by the change of relative speed that it causes. Masses then enter only as
//! ratios, and the same 64 bits serve a pebble and a barge.

use tickwire_sim::geometry::Fixed;

use crate::group::Motion;
use crate::number::{Num, Vector};

/// It bounds the solver's products, and is ten times top speed.
pub const MAX_IMPULSE: Num = Num::int(1_024);

/// How an error of position is corrected: as by a damped spring, whatever the masses.
pub struct Softness {
    /// The part of the error that a substep aims to remove, and at what speed at most.
    correction: Num,
    top_speed: Num,
    /// The part of the impulse that is let go in a substep.
    give: Num,
}

impl Softness {
    /// A spring that swings by `radians` in a substep, with a damping ratio of `damping`.
    pub const fn new(radians: Fixed, damping: i32, top_speed: Num) -> Self {
        let (one, radians) = (Num::ONE.0, Num::of(radians).0);
        let drag = Num::int(2 * damping).0 + radians;
        let give = Num(one * one / (one + radians * drag / one));
        Self { correction: Num(radians * one / drag), top_speed, give }
    }
}

/// Two groups that constrain each other, of which at least one can move.
#[derive(Clone, Copy)]
pub struct Couple {
    /// Places in the solver. Whatever cannot move is the ground.
    pub groups: [u16; 2],
    pub per_reach: [Num; 2],
    pub agility: [Num; 2],
    /// Each one's share of their inverse masses.
    pub lightness: [Num; 2],
}

impl Couple {
    /// The constraint along `axis`, at points that are `levers` from the two centres.
    #[inline]
    pub fn row(&self, axis: Vector, levers: [Vector; 2]) -> Row {
        let arm = [0, 1].map(|i| (levers[i].cross(axis) * self.per_reach[i]).within(Num::ONE));
        let turning = [0, 1].map(|i| self.lightness[i] * self.agility[i] * arm[i]);
        let mobility = Num::ONE + turning[0] * arm[0] + turning[1] * arm[1];
        let inertia = Num::ONE / mobility;
        Row {
            arm,
            shove: self.lightness.map(|lightness| lightness * inertia),
            twist: turning.map(|turning| turning * inertia),
            impulse: Num::ZERO,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Row {
    /// How much of each rim speed goes along the axis: at most 1.
    pub arm: [Num; 2],
    /// What an impulse of 1 does to each velocity: at most 1.
    pub shove: [Num; 2],
    /// What it does to each rim speed: at most half the root of the agility, which is 8.
    pub twist: [Num; 2],
    /// The impulse of a substep so far.
    pub impulse: Num,
}

impl Row {
    /// The mass that an impulse meets, as a part of what it would meet through both centres.
    #[inline]
    pub fn inertia(&self) -> Num {
        self.shove[0] + self.shove[1]
    }

    /// How fast the second point moves away from the first.
    #[inline]
    pub fn speed(&self, [a, b]: &[Motion; 2], axis: Vector) -> Num {
        axis.dot(b.velocity - a.velocity) + b.rim_speed * self.arm[1] - a.rim_speed * self.arm[0]
    }

    #[inline]
    pub fn apply(&self, [a, b]: &mut [Motion; 2], axis: Vector, impulse: Num) {
        if impulse == Num::ZERO {
            return;
        }
        let along = axis * impulse;
        a.velocity -= along * self.shove[0];
        a.rim_speed -= impulse * self.twist[0];
        b.velocity += along * self.shove[1];
        b.rim_speed += impulse * self.twist[1];
    }

    #[inline]
    pub fn set_impulse(&mut self, motions: &mut [Motion; 2], axis: Vector, impulse: Num) {
        self.apply(motions, axis, impulse - self.impulse);
        self.impulse = impulse;
    }

    /// What an impulse of 1 in `other` does to its speed: at most the root of 257.
    #[inline]
    fn coupling(&self, other: &Self) -> Num {
        other.inertia() + other.twist[0] * self.arm[0] + other.twist[1] * self.arm[1]
    }

    /// Gives the points at least the speed that `goal` asks for, if pushing can.
    #[inline]
    pub fn keep_apart(&mut self, motions: &mut [Motion; 2], axis: Vector, goal: Goal) {
        let impulse = pushing(self.impulse + goal.speed - self.speed(motions, axis));
        self.set_impulse(motions, axis, impulse * goal.firmness);
    }
}

#[inline]
pub fn pushing(impulse: Num) -> Num {
    impulse.min(MAX_IMPULSE).max(Num::ZERO)
}

/// The least speed at which two points are to part, and how much of the impulse for it is given.
#[derive(Clone, Copy)]
pub struct Goal {
    speed: Num,
    firmness: Num,
}

impl Goal {
    /// To close by no more than `gap`, given as the speed that closes it in a substep. An overlap
    /// is corrected only with a `softness`.
    #[inline]
    pub fn new(gap: Num, softness: Option<&Softness>) -> Self {
        match softness {
            Some(soft) if gap < Num::ZERO => Self {
                speed: (-gap * soft.correction).min(soft.top_speed),
                firmness: Num::ONE - soft.give,
            },
            _ => Self { speed: -gap.max(Num::ZERO), firmness: Num::ONE },
        }
    }
}

/// Solves two rows along one axis together. One after the other, they would set a box spinning
/// that lands flat.
#[derive(Clone, Copy, Default)]
pub struct Block {
    /// What each row feels of the other's impulse.
    coupling: [Num; 2],
    /// One over the determinant, or zero if the rows are too much alike to tell apart.
    gain: Num,
}

impl Block {
    #[inline]
    pub fn new([a, b]: [&Row; 2]) -> Self {
        let coupling = [a.coupling(b), b.coupling(a)];
        let determinant = Num::ONE - coupling[0] * coupling[1];
        let is_distinct = determinant > Num::ratio(1, 256);
        Self { coupling, gain: if is_distinct { Num::ONE / determinant } else { Num::ZERO } }
    }

    #[inline]
    pub fn keep_apart(
        &self,
        [a, b]: [&mut Row; 2],
        motions: &mut [Motion; 2],
        axis: Vector,
        goals: [Goal; 2],
    ) {
        let [on_a, on_b] = self.coupling;
        let need_a = a.impulse + on_a * b.impulse + goals[0].speed - a.speed(motions, axis);
        let need_b = b.impulse + on_b * a.impulse + goals[1].speed - b.speed(motions, axis);
        // From the solution in which both may pull, two more rounds find the one where none does.
        let guess = if self.gain == Num::ZERO {
            a.impulse
        } else {
            let own = need_a.within(MAX_IMPULSE) - on_a * need_b.within(MAX_IMPULSE);
            pushing(own.times_large(self.gain))
        };
        let second = pushing(need_b - on_b * guess);
        let first = pushing(need_a - on_a * second);
        a.set_impulse(motions, axis, first * goals[0].firmness);
        b.set_impulse(motions, axis, second * goals[1].firmness);
    }
}
