//! Welds. They are no constraints: the bodies that they connect become one rigid group.

use serde::{Deserialize, Serialize};
use tickwire_sim::geometry::Vec2;

use crate::body::Part;
use crate::group::check_size;
use crate::number::Vector;
use crate::sets::Sets;
use crate::slots::Key;
use crate::{BodyId, Error, World};

/// Names a weld, until that or one of its bodies is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct WeldId(Key);

/// A weld as it is now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Weld {
    /// Its id.
    pub id: WeldId,
    /// What it joins.
    pub bodies: [BodyId; 2],
    /// Where to draw it.
    pub point: Vec2,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Seam {
    pub bodies: [u16; 2],
    /// In the frame of the first body.
    pub anchor: Vector,
}

impl World {
    /// Joins two bodies as they lie. From now on they, and all that is welded to them, move as one
    /// and do not collide with each other. Their momentum is kept.
    ///
    /// `point` only says where to draw the weld, and is brought within the radius of `a`.
    pub fn weld(&mut self, a: BodyId, b: BodyId, point: Vec2) -> Result<WeldId, Error> {
        let (a, b) = self.parts.find(a.0).zip(self.parts.find(b.0)).ok_or(Error::NoSuchBody)?;
        if a == b {
            return Err(Error::SameBody);
        }
        self.welds.vacancy().ok_or(Error::TooManyWelds)?;
        if self.parts[a].group != self.parts[b].group {
            self.merge(a, b)?;
        }
        let seam = Seam { bodies: [a, b], anchor: self.parts[a].anchor(point) };
        self.welds.insert(seam).map(WeldId).ok_or(Error::TooManyWelds)
    }

    /// Removes a weld, and says whether it was there. What comes loose goes on as it was moving.
    pub fn remove_weld(&mut self, id: WeldId) -> bool {
        let Some(index) = self.welds.find(id.0) else { return false };
        let [body, _] = self.welds.remove(index).bodies;
        self.split(self.parts[body].group, self.members(body));
        true
    }

    /// Every weld, in the order of their ids.
    pub fn welds(&self) -> impl Iterator<Item = Weld> {
        self.welds.iter().map(|(index, seam)| Weld {
            id: WeldId(self.welds.key(index)),
            bodies: seam.bodies.map(|body| self.body_id(body)),
            point: self.parts[seam.bodies[0]].locate(seam.anchor).fixed(),
        })
    }

    fn merge(&mut self, a: u16, b: u16) -> Result<(), Error> {
        // The parts of the larger group keep their frame, and so gather no rounding errors.
        let (mut members, mut joining) = (self.members(a), self.members(b));
        if members.len() < joining.len() {
            std::mem::swap(&mut members, &mut joining);
        }
        let groups = [members[0], joining[0]].map(|index| self.parts[index].group);
        let [host, guest] = groups.map(|group| self.groups[group]);
        let reframed = |&index: &u16| {
            let part = self.parts[index];
            let offset = (part.position - host.centre).unrotated(host.rotation);
            Part { offset, turn: guest.angle + part.turn - host.angle, ..part }
        };
        let guests: Vec<Part> = joining.iter().map(reframed).collect();
        check_size(members.iter().map(|&index| &self.parts[index]).chain(&guests))?;

        for (index, part) in joining.into_iter().zip(guests) {
            self.parts[index] = part;
            members.push(index);
        }
        for group in groups {
            self.dissolve_group(group);
        }
        self.form_group(&members, &host).merge_motions([&host, &guest]);
        Ok(())
    }

    /// Replaces a group by one for each set of its `members` that welds still connect.
    pub(crate) fn split(&mut self, group: u16, mut members: Vec<u16>) {
        let whole = self.dissolve_group(group);
        if members.is_empty() {
            return;
        }
        let mut sets = Sets::new(self.parts.end());
        for (_, &Seam { bodies: [a, b], .. }) in self.welds.iter() {
            sets.join(a, b);
        }
        members.sort_by_cached_key(|&member| sets.root(member));
        for piece in members.chunk_by(|&a, &b| sets.root(a) == sets.root(b)) {
            self.form_group(piece, &whole).split_motion(&whole);
        }
    }
}
