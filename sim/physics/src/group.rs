//! Bodies that are welded together, which move as one. A loose body is a group of its own.

use serde::{Deserialize, Serialize};
use tickwire_sim::geometry::{Angle, Fixed, Vec2};

use crate::body::{Part, in_range};
use crate::limits::{MAX_MASS, MAX_SPAN, MAX_SPEED, MAX_TURN};
use crate::number::{Num, Vector};
use crate::role::Drive;
use crate::{Error, World};

pub const TOP_SPEED: Num = Num::of(MAX_SPEED);
/// The greatest [`Bulk::agility`], which bounds the solver's products. A group with nearly all its
/// mass at its centre is made a little harder to turn than it would be.
const MAX_AGILITY: i32 = 256;

/// How a group moves. Spin is given as the speed of a point at the group's reach, so that all three
/// numbers have the same range and precision, whatever its size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Motion {
    pub velocity: Vector,
    pub rim_speed: Num,
}

impl Motion {
    #[inline]
    pub fn plus(self, other: Self) -> Self {
        Self {
            velocity: self.velocity + other.velocity,
            rim_speed: self.rim_speed + other.rim_speed,
        }
    }

    #[inline]
    pub fn times(self, factor: Num) -> Self {
        Self { velocity: self.velocity * factor, rim_speed: self.rim_speed * factor }
    }

    #[inline]
    pub fn capped(self, top_rim_speed: Num) -> Self {
        let velocity = self.velocity.capped(TOP_SPEED);
        Self { velocity, rim_speed: self.rim_speed.within(top_rim_speed) }
    }

    /// No less than the speed of any point of the group.
    #[inline]
    pub fn bound(self) -> Num {
        self.velocity.taxicab() + self.rim_speed.abs()
    }
}

/// What follows from a group's parts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bulk {
    pub fixed: bool,
    /// Never along with `fixed`, which prevails.
    pub kinematic: bool,
    pub mass: Fixed,
    /// Its moment of inertia over its mass.
    pub gyration: Fixed,
    /// No point is further from the centre.
    pub reach: Fixed,
    pub per_reach: Num,
    /// The square of the reach over the gyration: how readily it turns, from 1 up, or else 0.
    pub agility: Num,
    pub top_rim_speed: Num,
    /// The parts of its velocity and of its spin that damping leaves after a step.
    pub velocity_kept: Num,
    pub spin_kept: Num,
}

impl Bulk {
    /// Whether nothing can push it.
    #[inline]
    pub fn is_unyielding(&self) -> bool {
        self.fixed || self.kinematic
    }

    /// Measures parts about the origin of their frame. Their order makes no difference.
    pub fn of<'a>(parts: impl Iterator<Item = &'a Part> + Clone, rate: u16) -> Self {
        let mass = mass_of(parts.clone());
        let mut bulk = Self { mass, ..Self::default() };
        let (mut damping, mut spin_damping) = (Fixed::ZERO, Fixed::ZERO);
        let (mut drive, mut can_turn) = (Drive::Dynamic, true);
        for part in parts {
            let spread = part.spread();
            let weight = spread.amount / mass;
            let orbit = spread.centre.length_squared() * weight;
            bulk.gyration += spread.gyration * weight + orbit;
            bulk.reach = bulk.reach.max((part.offset.length() + part.shape.radius).fixed());
            drive = drive.max(part.role.drive);
            can_turn &= !part.role.locked_rotation;
            damping += part.material.damping.fixed() * weight;
            spin_damping += part.material.spin_damping.fixed() * spread.gyration * weight
                + part.material.damping.fixed() * orbit;
        }
        let (rate, square) = (i32::from(rate), bulk.reach * bulk.reach);
        let gyration = bulk.gyration.clamp(square / MAX_AGILITY, square);
        let kept = |damping: Fixed| Num::of(Fixed::ONE / (damping.max(Fixed::ZERO) / rate + 1));
        let if_turning = |value| if can_turn { value } else { Num::ZERO };
        Self {
            fixed: drive == Drive::Fixed,
            kinematic: drive == Drive::Kinematic,
            gyration,
            per_reach: Num::of(Fixed::ONE / bulk.reach),
            agility: if_turning(Num::of(square / gyration).min(Num::int(MAX_AGILITY))),
            top_rim_speed: if_turning(Num::of(MAX_SPEED.min(MAX_TURN * rate * bulk.reach))),
            velocity_kept: kept(damping),
            spin_kept: kept(spin_damping / gyration),
            ..bulk
        }
    }
}

fn mass_of<'a>(parts: impl Iterator<Item = &'a Part>) -> Fixed {
    parts.fold(Fixed::ZERO, |sum, part| sum + part.spread().amount)
}

/// Refuses parts that cannot be one group. Any selection from parts that pass also passes.
pub fn check_size<'a>(parts: impl Iterator<Item = &'a Part> + Clone) -> Result<(), Error> {
    let span = |axis: fn(&Part) -> Num| {
        let along = parts.clone().map(axis);
        along.clone().max().unwrap_or_default() - along.min().unwrap_or_default()
    };
    let span = span(|part| part.offset.x).max(span(|part| part.offset.y));
    if span > Num::of(MAX_SPAN) || mass_of(parts) > MAX_MASS {
        return Err(Error::GroupTooLarge);
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Group {
    /// The centre of mass, which is the origin of the group's frame.
    pub centre: Vector,
    pub angle: Angle,
    pub motion: Motion,
    /// What forces will add to the motion over the next step.
    pub push: Motion,
    pub still_steps: u8,
    /// Groups that fell asleep together form a ring, so that they wake together.
    pub next_asleep: Option<u16>,
    #[serde(skip)]
    pub rotation: Vector,
    #[serde(skip)]
    pub bulk: Bulk,
}

impl Group {
    #[inline]
    pub fn is_moving(&self) -> bool {
        !self.bulk.fixed && self.next_asleep.is_none()
    }

    #[inline]
    pub fn turn_to(&mut self, angle: Angle) {
        self.angle = angle;
        self.rotation = Vector::from_angle(angle);
    }

    pub fn spin(&self) -> Fixed {
        self.motion.rim_speed.fixed() / self.bulk.reach
    }

    pub fn velocity_at(&self, point: Vec2) -> Vec2 {
        self.motion.velocity.fixed() + (point - self.centre.fixed()).perpendicular() * self.spin()
    }

    /// The nearest motion that it can have to any velocity and spin.
    pub fn motion_of(&self, velocity: Vec2, spin: Fixed) -> Motion {
        if self.bulk.fixed {
            return Motion::default();
        }
        Motion {
            velocity: Vector::of(velocity.clamp_length(MAX_SPEED)),
            rim_speed: Num::of(spin * self.bulk.reach).within(self.bulk.top_rim_speed),
        }
    }

    /// Takes on its share of the motion and the push of `source`, as one of the groups that it is
    /// made from. Summed over them, this keeps both kinds of momentum.
    fn inherit(&self, source: &Group, motion: Motion) -> (Vec2, Fixed) {
        let weight = source.bulk.mass / self.bulk.mass;
        let velocity = motion.velocity.fixed();
        let own = source.bulk.gyration * (motion.rim_speed.fixed() / source.bulk.reach);
        let orbit = (source.centre - self.centre).fixed().cross(velocity);
        (velocity * weight, (own + orbit) * weight / self.bulk.gyration)
    }

    /// Gives it the momentum of the two groups that it was welded from, and their forces.
    pub fn merge_motions(&mut self, sources: [&Group; 2]) {
        if let Some(driven) = sources.into_iter().find(|source| source.bulk.kinematic) {
            return self.split_motion(driven);
        }
        let merged = |motion: fn(&Group) -> Motion| {
            let [a, b] = sources.map(|source| self.inherit(source, motion(source)));
            self.motion_of(a.0 + b.0, a.1 + b.1)
        };
        (self.motion, self.push) = (merged(|group| group.motion), merged(|group| group.push));
    }

    /// Lets it go on moving as it did while it was a piece of `whole`.
    pub fn split_motion(&mut self, whole: &Group) {
        let piece = |motion| {
            let whole = Group { motion, ..*whole };
            self.motion_of(whole.velocity_at(self.centre.fixed()), whole.spin())
        };
        (self.motion, self.push) = (piece(whole.motion), piece(whole.push));
    }
}

impl World {
    /// The parts in the group of the part `first`.
    pub(crate) fn members(&self, first: u16) -> Vec<u16> {
        let next = |&index: &u16| Some(self.parts[index].next).filter(|&next| next != first);
        std::iter::successors(Some(first), next).collect()
    }

    /// Makes a group at rest of `members`, whose offsets and turns are in the frame of `frame`.
    pub(crate) fn form_group(&mut self, members: &[u16], frame: &Group) -> &mut Group {
        let parts = members.iter().map(|&index| &self.parts[index]);
        let mass = mass_of(parts.clone());
        let moments = parts.map(Part::spread).map(|spread| spread.centre * (spread.amount / mass));
        let shift = Vector::of(moments.fold(Vec2::ZERO, |sum, moment| sum + moment));
        let centre = in_range((frame.centre + shift.rotated(frame.rotation)).fixed());
        let group = Group { centre, angle: frame.angle, ..Group::default() };
        let group = self.groups.insert(group).expect("there are no more groups than bodies").0;
        for &index in members {
            self.parts[index].offset -= shift;
            self.parts[index].group = group;
        }
        self.derive_group(group, members);
        self.disturbed |= self.groups[group].bulk.fixed;
        &mut self.groups[group]
    }

    /// Works out all that is not saved of a group and its parts.
    pub(crate) fn derive_group(&mut self, group: u16, members: &[u16]) {
        let group = &mut self.groups[group];
        group.bulk = Bulk::of(members.iter().map(|&index| &self.parts[index]), self.config.rate);
        group.turn_to(group.angle);
        for (&index, &next) in members.iter().zip(members.iter().cycle().skip(1)) {
            self.parts[index].next = next;
            self.parts[index].follow(group);
            self.tree.note_move(index);
        }
    }

    /// Takes a group away from its parts, and wakes whatever rested on it.
    pub(crate) fn dissolve_group(&mut self, group: u16) -> Group {
        self.disturb(group);
        self.groups.remove(group)
    }
}
