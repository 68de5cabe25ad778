//! A contact during a step: pushing apart, friction and bouncing.

use serde::{Deserialize, Serialize};
use tickwire_sim::geometry::Fixed;

use crate::broad::order;
use crate::config::Timing;
use crate::number::{Num, Vector};
use crate::pairs::Meeting;
use crate::row::{Block, Goal, MAX_IMPULSE, Row, Softness, pushing};
use crate::solver::Solver;
use crate::{Hit, World};

/// A contact is a spring, which pushes at up to this speed, in m/s. In a crowd some of that stays
/// with the bodies, so it is low.
const SPRING_SPEED: Num = Num::ratio(1, 2);
/// A swing in four substeps is as stiff as the solver can follow. What cannot move takes twice it.
const BETWEEN_BODIES: Softness = Softness::new(Fixed::ratio(157, 100), 10, SPRING_SPEED);
const ON_GROUND: Softness = Softness::new(Fixed::ratio(314, 100), 10, SPRING_SPEED);
/// Bodies that overlap by more than this, in metres, are also eased apart, which gives no speed.
const DEEP: Num = Num::ratio(1, 20);
/// No body is eased faster than this, in m/s, so that a heap does not burst.
pub const EASING_SPEED: Num = Num::int(3);
/// Slower meetings, in m/s, neither bounce nor count as hits, so that bodies can come to rest.
const HIT_SPEED: Num = Num::ONE;

/// The impulses of a contact, from which the next step starts.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Remembered {
    pub pair: [u16; 2],
    pub normal: [Num; 2],
    pub friction: Num,
}

#[derive(Clone, Copy)]
struct Touch {
    row: Row,
    /// As the step began: the gap, as the speed that closes it in a substep, and the closing speed.
    gap: Num,
    approach: Num,
    /// How much friction an impulse of 1 allows.
    grip: Num,
    /// The impulses of all substeps.
    total: Num,
}

pub struct Contact {
    pair: [u16; 2],
    pub groups: [u16; 2],
    normal: Vector,
    /// Where it is, from the position of the first body.
    spot: Vector,
    touches: [Option<Touch>; 2],
    block: Block,
    /// Both points lie on one tangent, so they share their friction.
    friction: Row,
    restitution: Num,
    softness: &'static Softness,
}

impl Contact {
    #[inline]
    pub fn new(world: &World, solver: &Solver, (pair, manifold): &Meeting) -> Option<Self> {
        let parts = pair.map(|body| world.parts.at(body));
        let couple = solver.couple(world, parts.map(|part| part.map(|part| part.group)))?;
        let origins = parts.map(|part| {
            part.map_or(Vector::ZERO, |part| part.position - world.groups[part.group].centre)
        });
        let levers = |on: [Vector; 2]| [origins[0] + on[0], origins[1] + on[1]];
        let own = &parts[0]?.material;
        let other = parts[1].map_or(own, |part| &part.material);
        let found = world.contacts.binary_search_by_key(&order(*pair), |last| order(last.pair));
        let last = found.map(|index| world.contacts[index]).unwrap_or_default();

        let normal = manifold.normal;
        let nearest = manifold.points.iter().flatten().min_by_key(|point| point.distance)?;
        let friction = couple.row(normal.perpendicular(), levers(nearest.on));
        let grip = own.friction.min(other.friction) / friction.inertia();
        let motions = solver.motions.of(couple.groups);
        let touches = [0, 1].map(|index| {
            let point = manifold.points[index]?;
            let row = Row { impulse: last.normal[index], ..couple.row(normal, levers(point.on)) };
            Some(Touch {
                row,
                gap: solver.timing.speed_to_cover(point.distance),
                approach: -row.speed(&motions, normal),
                grip: grip * row.inertia(),
                total: Num::ZERO,
            })
        });
        Some(Self {
            pair: *pair,
            groups: couple.groups,
            normal,
            spot: nearest.on[0],
            touches,
            block: match &touches {
                [Some(a), Some(b)] => Block::new([&a.row, &b.row]),
                _ => Block::default(),
            },
            friction: Row { impulse: last.friction, ..friction },
            restitution: own.restitution.max(other.restitution),
            softness: if couple.groups.contains(&solver.ground) {
                &ON_GROUND
            } else {
                &BETWEEN_BODIES
            },
        })
    }

    #[inline]
    pub fn warm_start(&self, solver: &mut Solver) {
        solver.motions.with(self.groups, |motions| {
            for touch in self.touches.iter().flatten() {
                touch.row.apply(motions, self.normal, touch.row.impulse);
            }
            self.friction.apply(motions, self.normal.perpendicular(), self.friction.impulse);
        });
    }

    /// A substep solves once to `correct` overlaps, and once more to take back the speed of that.
    #[inline]
    pub fn solve(&mut self, solver: &mut Solver, correct: bool) {
        let travels = solver.travels.of(self.groups);
        let (normal, softness) = (self.normal, correct.then_some(self.softness));
        let gap = |touch: &Touch| touch.gap + touch.row.speed(&travels, normal);
        // Braking here for a gap would start a collision that may belong to the next step.
        let is_idle = |touch: &Touch| touch.row.impulse == Num::ZERO && gap(touch) > Num::ZERO;
        if !correct && self.touches.iter().flatten().all(is_idle) {
            return;
        }
        solver.motions.with(self.groups, |motions| {
            let goal = |touch: &Touch| Goal::new(gap(touch), softness);
            match &mut self.touches {
                [Some(a), Some(b)] => {
                    let goals = [goal(a), goal(b)];
                    self.block.keep_apart([&mut a.row, &mut b.row], motions, normal, goals);
                }
                [Some(only), None] | [None, Some(only)] => {
                    only.row.keep_apart(motions, normal, goal(only));
                }
                [None, None] => {}
            }
            let mut limit = Num::ZERO;
            for touch in self.touches.iter_mut().flatten() {
                limit += touch.row.impulse.times_large(touch.grip);
                if !correct {
                    touch.total += touch.row.impulse;
                }
            }
            let tangent = self.normal.perpendicular();
            let impulse = self.friction.impulse - self.friction.speed(motions, tangent);
            self.friction.set_impulse(motions, tangent, impulse.within(limit.min(MAX_IMPULSE)));
        });
    }

    #[inline]
    pub fn is_deep(&self, timing: &Timing) -> bool {
        self.touches.iter().flatten().any(|touch| touch.gap < -timing.speed_to_cover(DEEP))
    }

    /// Moves the bodies out of a deep overlap in this substep, by motions that are not kept.
    pub fn ease(&self, solver: &mut Solver) {
        let travels = solver.travels.of(self.groups);
        solver.easings.with(self.groups, |motions| {
            for Touch { row, gap, .. } in self.touches.iter().flatten() {
                let gap = *gap + row.speed(&travels, self.normal);
                let excess = -gap - solver.timing.speed_to_cover(DEEP);
                let lacking = excess.half().min(EASING_SPEED) - row.speed(motions, self.normal);
                row.apply(motions, self.normal, pushing(lacking));
            }
        });
    }

    /// How fast the bodies met, if they did in this step and hard enough.
    #[inline]
    fn hit_speed(&self) -> Option<Num> {
        let struck = self.touches.iter().flatten().filter(|touch| touch.total > Num::ZERO);
        struck.map(|touch| touch.approach).max().filter(|&speed| speed >= HIT_SPEED)
    }

    /// Whether it has a bounce to come. If so, it forgets the impulses that stopped the bodies.
    #[inline]
    pub fn start_bounce(&mut self) -> bool {
        let bounces = self.restitution > Num::ZERO && self.hit_speed().is_some();
        if bounces {
            self.forget();
        }
        bounces
    }

    pub fn forget(&mut self) {
        self.friction.impulse = Num::ZERO;
        for touch in self.touches.iter_mut().flatten() {
            touch.row.impulse = Num::ZERO;
        }
    }

    /// Gives back a part of the closing speed, with no more than that part of the impulse that took
    /// it. Without the second bound, a body that meets several at once would gain energy.
    pub fn bounce(&mut self, solver: &mut Solver) {
        solver.motions.with(self.groups, |motions| {
            for Touch { row, approach, total, .. } in self.touches.iter_mut().flatten() {
                let lacking = *approach * self.restitution - row.speed(motions, self.normal);
                let limit = (*total * self.restitution).min(MAX_IMPULSE);
                let impulse = (row.impulse + lacking).min(limit).max(Num::ZERO);
                row.set_impulse(motions, self.normal, impulse);
            }
        });
    }

    #[inline]
    pub fn remembered(&self) -> Option<Remembered> {
        let normal = self.touches.map(|touch| touch.map_or(Num::ZERO, |touch| touch.row.impulse));
        let friction = self.friction.impulse;
        (normal != [Num::ZERO; 2]).then_some(Remembered { pair: self.pair, normal, friction })
    }

    /// What to tell the game, once the bodies have moved.
    #[inline]
    pub fn hit(&self, world: &World) -> Option<Hit> {
        let speed = self.hit_speed()?;
        let [body, other] = self.pair;
        Some(Hit {
            body: world.body_id(body),
            other: world.parts.at(other).map(|_| world.body_id(other)),
            point: (world.parts[body].position + self.spot).fixed(),
            normal: self.normal.fixed(),
            speed: speed.fixed(),
        })
    }
}
