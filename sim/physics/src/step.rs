//! A step, stage by stage.

use tickwire_sim::geometry::{Fixed, Vec2};

use crate::broad::order;
use crate::contact::{Contact, EASING_SPEED, Remembered};
use crate::group::Motion;
use crate::limits::MAX_REMEMBERED;
use crate::number::{Num, Vector};
use crate::rope::Tether;
use crate::solver::Solver;
use crate::{BodyId, World};

/// Passes over the contacts that bounce, so that those which share a body agree.
const BOUNCE_PASSES: u32 = 4;

/// Two things that met at 1 m/s or more, for a sound or a spark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hit {
    /// One of them.
    pub body: BodyId,
    /// The other, or none for a wall of the arena.
    pub other: Option<BodyId>,
    /// Where they met, as that point of `body` lies after the step.
    pub point: Vec2,
    /// The unit vector from `body` into the other.
    pub normal: Vec2,
    /// How fast they closed along it, in m/s.
    pub speed: Fixed,
}

/// A group that moves in this step.
struct Mover {
    index: u16,
    /// What forces and gravity add to its motion in a substep.
    push: Motion,
    top_rim_speed: Num,
}

impl World {
    /// Advances by one step of 1 / rate seconds, and returns the hits in it.
    pub fn step(&mut self) -> Vec<Hit> {
        self.wake_disturbed();
        if !self.groups.iter().any(|(_, group)| group.is_moving()) {
            return Vec::new();
        }
        let timing = self.config.timing();
        let meetings = self.find_meetings(&timing);
        let mut solver = Solver::new(self, timing);
        let movers = self.movers(&mut solver);
        self.tree.note_step(movers.len());
        let mut tethers = self.tethers(&solver);
        let mut contacts = Vec::with_capacity(meetings.len());
        contacts.extend(meetings.iter().filter_map(|meeting| Contact::new(self, &solver, meeting)));

        for _ in 0..self.config.substeps {
            substep(&mut solver, &movers, &mut tethers, &mut contacts);
        }
        bounce(&mut solver, &mut contacts);

        self.stop_at_fixed(&mut solver);
        self.move_bodies(&solver);
        self.remember(&tethers, &contacts);
        let ties = tethers.iter().map(|tether| tether.couple.groups);
        self.fall_asleep(&solver, contacts.iter().map(|contact| contact.groups).chain(ties));
        contacts.iter().filter_map(|contact| contact.hit(self)).collect()
    }

    /// Damps the groups that move, and takes up the forces on them.
    fn movers(&mut self, solver: &mut Solver) -> Vec<Mover> {
        let mut movers = Vec::with_capacity(self.groups.end());
        for (index, group) in self.groups.iter_mut().filter(|(_, group)| group.is_moving()) {
            let mut push = std::mem::take(&mut group.push);
            let top_rim_speed = group.bulk.top_rim_speed;
            if group.bulk.kinematic {
                movers.push(Mover { index, push: Motion::default(), top_rim_speed });
                continue;
            }
            push.velocity += solver.timing.fall;
            let damped = |motion: Motion| Motion {
                velocity: motion.velocity * group.bulk.velocity_kept,
                rim_speed: motion.rim_speed * group.bulk.spin_kept,
            };
            solver.motions[index] = damped(group.motion);
            let push = damped(push).times(solver.timing.substep_share);
            movers.push(Mover { index, push, top_rim_speed });
        }
        movers
    }

    fn move_bodies(&mut self, solver: &Solver) {
        let (min, max) = (Vector::of(self.arena().min()), Vector::of(self.arena().max()));
        for (index, group) in self.groups.iter_mut().filter(|(_, group)| group.is_moving()) {
            let (shift, turn) = solver.moved(index, group.bulk.per_reach);
            let Vector { x, y } = group.centre + shift;
            // A wall is soft, and a heavy body could press a light one through it.
            group.centre = Vector::new(x.clamp(min.x, max.x), y.clamp(min.y, max.y));
            group.turn_to(group.angle + turn);
            group.motion = solver.motions[index].capped(group.bulk.top_rim_speed);
        }
        for (index, part) in self.parts.iter_mut() {
            let group = &self.groups[part.group];
            if group.is_moving() {
                part.follow(group);
                self.tree.note_move(index);
            }
        }
    }

    /// Keeps the impulses for the next step, and those between sleepers for when they wake.
    fn remember(&mut self, tethers: &[Tether], contacts: &[Contact]) {
        for tether in tethers {
            self.ropes[tether.index].impulse = tether.row.impulse;
        }
        let dormant = self.contacts.iter().filter(|last| !self.is_active(last.pair)).copied();
        let mut kept: Vec<Remembered> =
            contacts.iter().filter_map(Contact::remembered).chain(dormant).collect();
        kept.sort_by_key(|last| order(last.pair));
        kept.truncate(MAX_REMEMBERED);
        self.contacts = kept;
    }
}

fn substep(solver: &mut Solver, movers: &[Mover], ropes: &mut [Tether], contacts: &mut [Contact]) {
    for mover in movers {
        solver.motions[mover.index] = solver.motions[mover.index].plus(mover.push);
    }
    ropes.iter().for_each(|rope| rope.warm_start(solver));
    contacts.iter().for_each(|contact| contact.warm_start(solver));
    // Contacts come last, so that they prevail over ropes.
    ropes.iter_mut().for_each(|rope| rope.solve(solver, true));
    contacts.iter_mut().for_each(|contact| contact.solve(solver, true));
    for mover in movers {
        let motion = solver.motions[mover.index].capped(mover.top_rim_speed);
        solver.motions[mover.index] = motion;
        solver.travels[mover.index] = solver.travels[mover.index].plus(motion);
    }
    ease(solver, contacts);
    for rope in ropes {
        rope.aim(solver);
        rope.solve(solver, false);
    }
    contacts.iter_mut().for_each(|contact| contact.solve(solver, false));
}

fn ease(solver: &mut Solver, contacts: &[Contact]) {
    let timing = solver.timing;
    let deep = || contacts.iter().filter(|contact| contact.is_deep(&timing));
    deep().for_each(|contact| contact.ease(solver));
    for group in deep().flat_map(|contact| contact.groups) {
        let Motion { velocity, rim_speed } = std::mem::take(&mut solver.easings[group]);
        let travel = &mut solver.travels[group];
        travel.velocity += velocity.capped(EASING_SPEED);
        travel.rim_speed += rim_speed.within(EASING_SPEED);
    }
}

fn bounce(solver: &mut Solver, contacts: &mut [Contact]) {
    let mut bouncing: Vec<&mut Contact> = contacts
        .iter_mut()
        .filter_map(|contact| contact.start_bounce().then_some(contact))
        .collect();
    for _ in 0..BOUNCE_PASSES {
        bouncing.iter_mut().for_each(|contact| contact.bounce(solver));
    }
    bouncing.into_iter().for_each(Contact::forget);
}
