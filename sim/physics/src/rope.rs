//! Ropes, which keep two points within a distance of each other.

use serde::{Deserialize, Serialize};
use tickwire_sim::geometry::{Fixed, Vec2};

use crate::body::in_range;
use crate::limits::MAX_LENGTH;
use crate::number::{Num, Vector};
use crate::row::{Couple, Goal, Row, Softness};
use crate::slots::Key;
use crate::solver::Solver;
use crate::{BodyId, Error, World};

/// A rope is softer than a contact, so that it cannot drag one body through another.
const SOFTNESS: Softness = Softness::new(Fixed::ratio(1, 2), 2, Num::int(8));

/// Names a rope, until that or a body that it holds is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RopeId(Key);

/// Where a rope is tied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Anchor {
    /// The body that it moves with. With none it stays where it is, as on a wall.
    pub body: Option<BodyId>,
    /// Where it is in the world now.
    pub point: Vec2,
}

impl Anchor {
    /// The point of `body` that is at `point` of the world, or the nearest within its radius.
    pub const fn on(body: BodyId, point: Vec2) -> Self {
        Self { body: Some(body), point }
    }
}

/// A rope as it is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rope {
    /// Its id.
    pub id: RopeId,
    /// Where it is tied.
    pub ends: [Anchor; 2],
    /// How far apart it lets its ends be.
    pub length: Fixed,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Knot {
    pub body: Option<u16>,
    /// In the frame of the body, if there is one.
    pub anchor: Vector,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Cord {
    pub ends: [Knot; 2],
    pub length: Num,
    pub impulse: Num,
}

impl Cord {
    pub fn holds(&self, body: u16) -> bool {
        self.ends.iter().any(|end| end.body == Some(body))
    }
}

fn rope_length(length: Fixed) -> Num {
    Num::of(length.clamp(Fixed::ZERO, MAX_LENGTH))
}

impl World {
    /// Ties a rope, which pulls both its ends whenever they are `length` apart. It has no mass, and
    /// passes through everything.
    pub fn add_rope(&mut self, from: Anchor, to: Anchor, length: Fixed) -> Result<RopeId, Error> {
        let ends = [self.knot(from)?, self.knot(to)?];
        if from.body == to.body {
            return Err(Error::SameBody);
        }
        let cord = Cord { ends, length: rope_length(length), impulse: Num::ZERO };
        let key = self.ropes.insert(cord).ok_or(Error::TooManyRopes)?;
        self.wake_ends(&cord);
        Ok(RopeId(key))
    }

    /// Pays a rope out or winds it in. Ends that are too far apart are drawn together at up to
    /// 8 m/s, and are not left with that speed.
    pub fn set_rope_length(&mut self, id: RopeId, length: Fixed) {
        let Some(index) = self.ropes.find(id.0) else { return };
        let (cord, length) = (self.ropes[index], rope_length(length));
        if cord.length != length {
            self.ropes[index].length = length;
            self.wake_ends(&cord);
        }
    }

    /// Removes a rope, and says whether it was there.
    pub fn remove_rope(&mut self, id: RopeId) -> bool {
        let Some(index) = self.ropes.find(id.0) else { return false };
        let cord = self.ropes.remove(index);
        self.wake_ends(&cord);
        true
    }

    /// The rope of this id, unless it has been removed.
    pub fn rope(&self, id: RopeId) -> Option<Rope> {
        self.ropes.find(id.0).map(|index| self.rope_at(index))
    }

    /// Every rope, in the order of their ids.
    pub fn ropes(&self) -> impl Iterator<Item = Rope> {
        self.ropes.iter().map(|(index, _)| self.rope_at(index))
    }

    fn rope_at(&self, index: u16) -> Rope {
        let cord = &self.ropes[index];
        let ends = cord.ends.map(|end| Anchor {
            body: end.body.map(|body| self.body_id(body)),
            point: self.locate(end).fixed(),
        });
        Rope { id: RopeId(self.ropes.key(index)), ends, length: cord.length.fixed() }
    }

    fn knot(&self, Anchor { body, point }: Anchor) -> Result<Knot, Error> {
        let Some(id) = body else { return Ok(Knot { body: None, anchor: in_range(point) }) };
        let index = self.parts.find(id.0).ok_or(Error::NoSuchBody)?;
        Ok(Knot { body: Some(index), anchor: self.parts[index].anchor(point) })
    }

    fn locate(&self, end: Knot) -> Vector {
        end.body.map_or(end.anchor, |body| self.parts[body].locate(end.anchor))
    }

    pub(crate) fn groups_tied_by(&self, cord: &Cord) -> [Option<u16>; 2] {
        cord.ends.map(|end| end.body.map(|body| self.parts[body].group))
    }

    pub(crate) fn wake_ends(&mut self, cord: &Cord) {
        for group in self.groups_tied_by(cord).into_iter().flatten() {
            self.rouse(group);
        }
    }

    /// The ropes that can move something in this step.
    pub(crate) fn tethers(&self, solver: &Solver) -> Vec<Tether> {
        let tether = |(index, cord): (u16, &Cord)| {
            let groups = self.groups_tied_by(cord);
            let couple = solver.couple(self, groups)?;
            let ends = [0, 1].map(|end| {
                let point = self.locate(cord.ends[end]);
                let centre = groups[end].map_or(point, |group| self.groups[group].centre);
                (centre, point - centre)
            });
            let row = Row { impulse: cord.impulse, ..Row::default() };
            let (length, axis, slack) = (cord.length, Vector::X, Num::ZERO);
            let mut tether = Tether { index, couple, ends, length, axis, slack, row };
            tether.aim(solver);
            Some(tether)
        };
        self.ropes.iter().filter_map(tether).collect()
    }
}

/// A rope during a step.
pub(crate) struct Tether {
    pub index: u16,
    pub couple: Couple,
    /// For each end, its group's centre and the way from there, as the step began.
    ends: [(Vector, Vector); 2],
    length: Num,
    /// From the second end to the first, so that pulling is to a rope what pushing is to a contact.
    axis: Vector,
    /// As the speed that takes it up in a substep.
    slack: Num,
    pub row: Row,
}

impl Tether {
    /// Follows the ends to where they are now. A swinging rope turns too fast to do so once a step.
    pub fn aim(&mut self, solver: &Solver) {
        let [(a, lever_a), (b, lever_b)] = [0, 1].map(|end| {
            let (centre, lever) = self.ends[end];
            let (shift, turn) = solver.moved(self.couple.groups[end], self.couple.per_reach[end]);
            let lever = lever.rotated(Vector::from_angle(turn));
            (centre + shift + lever, lever)
        });
        let (distance, axis) = (a - b).polar();
        self.axis = axis;
        self.slack = solver.timing.speed_to_cover(self.length - distance);
        self.row = Row { impulse: self.row.impulse, ..self.couple.row(axis, [lever_a, lever_b]) };
    }

    pub fn warm_start(&self, solver: &mut Solver) {
        solver.motions.with(self.couple.groups, |motions| {
            self.row.apply(motions, self.axis, self.row.impulse);
        });
    }

    pub fn solve(&mut self, solver: &mut Solver, correct: bool) {
        solver.motions.with(self.couple.groups, |motions| {
            self.row.keep_apart(
                motions,
                self.axis,
                Goal::new(self.slack, correct.then_some(&SOFTNESS)),
            );
        });
    }
}
