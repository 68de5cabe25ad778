//! Finding the contacts of a step.

use tickwire_sim::geometry::Angle;

use crate::World;
use crate::body::Part;
use crate::broad::{self, Area};
use crate::config::Timing;
use crate::limits::MAX_CONTACTS_PER_BODY;
use crate::narrow::{self, Manifold, TOUCHING};
use crate::number::{Num, Vector};

/// The four walls stand in a pair as this index and the next three.
pub const FIRST_WALL: u16 = u16::MAX - 3;
/// A body has contacts with what is this near, in metres, since a push may close the gap.
const MARGIN: Num = Num::ratio(1, 64);

/// Two bodies, or a body and a wall, and where they meet.
pub type Meeting = ([u16; 2], Manifold);

/// How a body will move in this step if nothing stops it.
#[derive(Clone, Copy, Default)]
struct Course {
    travel: Vector,
    /// How far any of its outline may stray from that.
    slack: Num,
}

struct Search {
    courses: Vec<Course>,
    /// How many contacts count against each body: between two that move, and with one fixed.
    counts: Vec<[u8; 2]>,
    meetings: Vec<Meeting>,
}

impl World {
    /// Finds all that touches or is about to, and wakes the sleepers among it.
    pub(crate) fn find_meetings(&mut self, timing: &Timing) -> Vec<Meeting> {
        let mut courses = vec![Course::default(); self.parts.end()];
        let mut areas = Vec::with_capacity(courses.len());
        for (index, part) in self.parts.iter() {
            let course = self.course(part, timing);
            courses[usize::from(index)] = course;
            areas.push(self.area(index, part, course));
        }
        let (active, dormant): (Vec<_>, Vec<_>) =
            broad::overlapping(&areas).into_iter().partition(|&pair| self.is_active(pair));
        let meetings = Vec::with_capacity(active.len());
        let mut search = Search { counts: vec![[0; 2]; courses.len()], courses, meetings };

        for pair in active {
            self.examine(pair, &mut search);
        }
        for body in search.meetings.iter().flat_map(|(pair, _)| *pair) {
            self.wake(self.parts[body].group);
        }
        for pair in dormant.into_iter().filter(|&pair| self.is_active(pair)) {
            self.examine(pair, &mut search);
        }
        self.examine_walls(&mut search);
        search.meetings
    }

    /// Whether either of the two is a body that can move in this step.
    pub(crate) fn is_active(&self, pair: [u16; 2]) -> bool {
        let mut parts = pair.into_iter().filter_map(|body| self.parts.at(body));
        parts.any(|part| self.groups[part.group].is_moving())
    }

    #[inline]
    fn course(&self, part: &Part, timing: &Timing) -> Course {
        let group = &self.groups[part.group];
        if !group.is_moving() {
            return Course { travel: Vector::ZERO, slack: MARGIN };
        }
        let turn = group.motion.rim_speed * timing.step_s * group.bulk.per_reach;
        let swing = (part.position - group.centre).perpendicular() * turn;
        let corners = if part.shape.is_circle() { Num::ZERO } else { part.shape.radius };
        // Forces may well be borne by a contact, so they are no part of the travel.
        let forced = (group.push.bound() + timing.fall.taxicab()) * timing.step_s;
        Course {
            travel: group.motion.velocity * timing.step_s + swing,
            slack: MARGIN + forced + (corners + swing.taxicab().half()) * turn.abs(),
        }
    }

    #[inline]
    fn area(&self, index: u16, part: &Part, Course { travel, slack }: Course) -> Area {
        let is_unyielding = self.groups[part.group].bulk.is_unyielding();
        let family = if is_unyielding { broad::FIXED } else { part.group };
        Area::new(index, family, part.extent(), travel, slack)
    }

    #[inline]
    fn examine(&self, pair: [u16; 2], search: &mut Search) {
        let [a, b] = pair.map(|body| &self.parts[body]);
        if !a.role.collides_with(&b.role) {
            return;
        }
        let is_on_fixed = [a, b].iter().any(|part| self.groups[part.group].bulk.is_unyielding());
        let kind = usize::from(is_on_fixed);
        let by_size = if b.shape.radius <= a.shape.radius { [pair[1], pair[0]] } else { pair };
        let [smaller, larger] = by_size.map(usize::from);
        let has_room = |body: usize| search.counts[body][kind] < MAX_CONTACTS_PER_BODY;
        // Either may count a contact with a fixed body, so neither a plank on many tiles nor a tile
        // under a heap runs out.
        let counter = if has_room(smaller) {
            smaller
        } else if is_on_fixed && has_room(larger) {
            larger
        } else {
            return;
        };
        let mut shift = b.position - a.position;
        if shift == Vector::ZERO {
            // Bodies on one spot would all part along one line.
            let scattered = Angle::from_bits(broad::order(pair).wrapping_mul(0x9e37_79b9));
            shift = Vector::from_angle(scattered) * TOUCHING;
        }
        let [from, to] = pair.map(|body| search.courses[usize::from(body)]);
        let (travel, slack) = (to.travel - from.travel, from.slack + to.slack);
        if let Some(manifold) = narrow::meet([&a.hull(), &b.hull()], shift, travel, slack)
            && a.holds(manifold.normal, || manifold.distance())
            && b.holds(-manifold.normal, || manifold.distance())
        {
            search.counts[counter][kind] += 1;
            search.meetings.push((pair, manifold));
        }
    }

    fn examine_walls(&self, search: &mut Search) {
        // Any body may be knocked towards a wall within the step, as fast as the fastest moves.
        let speeds = search.courses.iter().map(|course| course.travel.taxicab() + course.slack);
        let range = speeds.max().unwrap_or_default();
        let walls = self.config.walls();
        for (index, part) in self.parts.iter().filter(|(_, part)| !part.role.sensor) {
            for (wall, (normal, face)) in (FIRST_WALL..=u16::MAX).zip(walls) {
                let clearance = face - normal.dot(part.position);
                if clearance <= part.shape.radius + range && self.groups[part.group].is_moving() {
                    let manifold = narrow::against_wall(&part.hull(), normal, clearance);
                    search
                        .meetings
                        .extend(manifold.within(range).map(|near| ([index, wall], near)));
                }
            }
        }
    }
}
