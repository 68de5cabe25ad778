//! The world, and the comings and goings of its bodies.

use serde::{Deserialize, Serialize};
use tickwire_sim::geometry::{Angle, Bounds, Vec2};

use crate::body::{Part, in_range};
use crate::contact::Remembered;
use crate::group::Group;
use crate::limits::{MAX_BODIES, MAX_REMEMBERED, MAX_ROPES, MAX_WELDS};
use crate::number::Vector;
use crate::rope::Cord;
use crate::slots::{Slots, at_most};
use crate::tree::Tree;
use crate::weld::Seam;
use crate::{Body, BodyDef, BodyId, Config, Error};

/// Bodies, welds and ropes in a walled arena.
///
/// A binary format gets it as one string of bytes, and a readable one gets its fields by name.
/// Loading refuses a world that is unsound, so a game's `validate` has nothing to check in it but,
/// if it relies on them, the [`config`](Self::config) and its own tags.
#[derive(Clone, Debug)]
pub struct World {
    pub(crate) config: Config,
    pub(crate) parts: Slots<Part, MAX_BODIES>,
    pub(crate) groups: Slots<Group, MAX_BODIES>,
    pub(crate) welds: Slots<Seam, MAX_WELDS>,
    pub(crate) ropes: Slots<Cord, MAX_ROPES>,
    /// In the order of their pairs.
    pub(crate) contacts: Vec<Remembered>,
    /// Something fixed has changed, so the next step wakes everything.
    pub(crate) disturbed: bool,
    pub(crate) tree: Tree,
}

/// The fields of a world as they are saved, with no checks.
#[derive(Serialize, Deserialize)]
#[serde(remote = "World")]
pub(crate) struct Fields {
    config: Config,
    #[serde(rename = "bodies")]
    parts: Slots<Part, MAX_BODIES>,
    groups: Slots<Group, MAX_BODIES>,
    welds: Slots<Seam, MAX_WELDS>,
    ropes: Slots<Cord, MAX_ROPES>,
    #[serde(deserialize_with = "at_most::<_, _, MAX_REMEMBERED>")]
    contacts: Vec<Remembered>,
    disturbed: bool,
    #[serde(skip)]
    tree: Tree,
}

impl World {
    /// An empty world.
    pub fn new(config: Config) -> Result<Self, Error> {
        config.check()?;
        Ok(Self {
            config,
            parts: Slots::new(),
            groups: Slots::new(),
            welds: Slots::new(),
            ropes: Slots::new(),
            contacts: Vec::new(),
            disturbed: false,
            tree: Tree::default(),
        })
    }

    /// What it was made with.
    pub fn config(&self) -> Config {
        self.config
    }

    /// The space between its walls.
    pub fn arena(&self) -> Bounds {
        self.config.arena
    }

    /// Adds a body. If that is inside another or in a wall, the next steps ease it out.
    pub fn add(&mut self, def: BodyDef) -> Result<BodyId, Error> {
        let part = Part {
            tag: def.tag,
            group: 0,
            role: def.role,
            offset: Vector::ZERO,
            turn: Angle::ZERO,
            material: def.material.clamped(),
            shape: def.shape,
            next: 0,
            position: Vector::ZERO,
            rotation: Vector::X,
        };
        let key = self.parts.insert(part).ok_or(Error::TooManyBodies)?;
        let centre = Vector::of(self.arena().nearest(def.position));
        let mut frame = Group { centre, ..Group::default() };
        frame.turn_to(def.angle);
        let group = self.form_group(&[key.0], &frame);
        group.motion = group.motion_of(def.velocity, def.spin);
        Ok(BodyId(key))
    }

    /// Removes a body with its welds and ropes, and says whether it was there.
    pub fn remove(&mut self, id: BodyId) -> bool {
        let Some(index) = self.parts.find(id.0) else { return false };
        for rope in self.ropes.extract(|rope| rope.holds(index)) {
            self.wake_ends(&rope);
        }
        self.welds.extract(|weld| weld.bodies.contains(&index));
        self.contacts.retain(|contact| !contact.pair.contains(&index));
        let mut members = self.members(index);
        members.retain(|&member| member != index);
        let group = self.parts.remove(index).group;
        self.split(group, members);
        true
    }

    /// The body of this id, unless it has been removed.
    pub fn body(&self, id: BodyId) -> Option<Body<'_>> {
        let index = self.parts.find(id.0)?;
        Some(Body { world: self, index, part: &self.parts[index] })
    }

    /// Every body, in the order of their ids.
    pub fn bodies(&self) -> impl Iterator<Item = Body<'_>> {
        self.parts.iter().map(|(index, part)| Body { world: self, index, part })
    }

    /// Changes the number that the game keeps with a body.
    pub fn set_tag(&mut self, id: BodyId, tag: u64) {
        if let Some(index) = self.parts.find(id.0) {
            self.parts[index].tag = tag;
        }
    }

    /// Changes the [layers](BodyDef::layers) of a body.
    pub fn set_layers(&mut self, id: BodyId, layers: u32, mask: u32) {
        if let Some(index) = self.parts.find(id.0) {
            let Part { role, group, .. } = &mut self.parts[index];
            (role.layers, role.mask) = (layers, mask);
            let group = *group;
            self.disturb(group);
        }
    }

    /// Puts a body somewhere else in the arena, with all that is welded to it.
    pub fn place(&mut self, id: BodyId, position: Vec2, angle: Angle) {
        let Some(index) = self.parts.find(id.0) else { return };
        let Part { group, offset, turn, .. } = self.parts[index];
        self.disturb(group);
        let (position, members) = (self.arena().nearest(position), self.members(index));
        let group = &mut self.groups[group];
        group.turn_to(angle - turn);
        group.centre = in_range(position) - offset.rotated(group.rotation);
        for member in members {
            self.parts[member].follow(group);
            self.tree.note_move(member);
        }
    }

    pub(crate) fn body_id(&self, index: u16) -> BodyId {
        BodyId(self.parts.key(index))
    }
}
