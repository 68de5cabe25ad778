//! A world as it is hashed and sent: its [postcard] encoding, as one string of bytes. Readable
//! formats get its fields by name. Either way, loading trusts nothing.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use tickwire_sim::Invalid;

use crate::World;
use crate::body::Part;
use crate::broad::order;
use crate::group::{Motion, TOP_SPEED, check_size};
use crate::limits::{MAX_COORDINATE, MAX_LENGTH, MAX_OFFSET};
use crate::number::{Num, Vector};
use crate::pairs::FIRST_WALL;
use crate::rope::Knot;
use crate::row::MAX_IMPULSE;
use crate::world::Fields;

struct Unpacked<'a>(&'a World);

impl Serialize for Unpacked<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Fields::serialize(self.0, serializer)
    }
}

impl Serialize for World {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            return Fields::serialize(self, serializer);
        }
        serializer.serialize_bytes(&self.pack().map_err(ser::Error::custom)?)
    }
}

impl<'de> Deserialize<'de> for World {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let world = if deserializer.is_human_readable() {
            Ok(Fields::deserialize(deserializer)?)
        } else {
            Self::unpack(&serde_bytes::ByteBuf::deserialize(deserializer)?)
        };
        world.and_then(Self::restored).map_err(|reason| {
            de::Error::custom(format_args!("the physical world is unsound: {reason}"))
        })
    }
}

fn ensure(is_sound: bool, kind: &str, index: impl Into<usize>) -> Result<(), Invalid> {
    if is_sound {
        return Ok(());
    }
    let index = index.into();
    Err(Invalid::new(format_args!("{kind} {index} is out of range, or names what is not there")))
}

impl World {
    fn pack(&self) -> postcard::Result<Vec<u8>> {
        postcard::to_allocvec(&Unpacked(self))
    }

    fn unpack(bytes: &[u8]) -> Result<Self, Invalid> {
        let world = Fields::deserialize(&mut postcard::Deserializer::from_bytes(bytes));
        let world =
            world.map_err(|error| Invalid::new(format_args!("it does not parse: {error}")))?;
        // With padded numbers or stray bytes, a state would have another hash once it was loaded.
        if world.pack().map_err(Invalid::new)? != bytes {
            return Err(Invalid::new("it holds data that is no part of a world"));
        }
        Ok(world)
    }

    /// Checks what was saved, and works out the rest.
    fn restored(mut self) -> Result<Self, Invalid> {
        self.config.check()?;
        let mut members = vec![Vec::new(); self.groups.end()];
        for (index, part) in self.parts.iter() {
            let is_sound = self.groups.at(part.group).is_some()
                && part.offset.is_within(Num::of(MAX_OFFSET))
                && part.role.one_way.is_none_or(|side| side.is_within(Num::ONE))
                && part.material == part.material.clamped();
            ensure(is_sound, "body", index)?;
            members[usize::from(part.group)].push(index);
        }
        for (index, members) in (0..).zip(members) {
            self.restore_group(index, &members)?;
        }
        self.check_sleepers()?;
        self.check_joints()?;
        self.check_contacts()?;
        Ok(self)
    }

    fn restore_group(&mut self, index: u16, members: &[u16]) -> Result<(), Invalid> {
        let Some(group) = self.groups.at(index) else { return Ok(()) };
        let is_placed = group.centre.is_within(Num::of(MAX_COORDINATE));
        ensure(is_placed && !members.is_empty(), "group", index)?;
        check_size(members.iter().map(|&member| &self.parts[member]))?;
        self.derive_group(index, members);

        let group = &self.groups[index];
        let is_possible = |motion: Motion| {
            motion == Motion::default()
                || group.is_moving()
                    && motion.velocity.is_within(TOP_SPEED)
                    && motion.rim_speed.is_within(group.bulk.top_rim_speed)
        };
        ensure(is_possible(group.motion) && is_possible(group.push), "group", index)
    }

    /// Sleepers form rings, so each names a sleeper that no other names.
    fn check_sleepers(&self) -> Result<(), Invalid> {
        let mut named = vec![false; self.groups.end()];
        for (index, group) in self.groups.iter() {
            let Some(next) = group.next_asleep else { continue };
            let is_sound = !group.bulk.fixed
                && self.groups.at(next).is_some_and(|next| next.next_asleep.is_some())
                && !std::mem::replace(&mut named[usize::from(next)], true);
            ensure(is_sound, "group", index)?;
        }
        Ok(())
    }

    fn check_joints(&self) -> Result<(), Invalid> {
        let is_on = |part: &Part, anchor: Vector| anchor.is_within(part.shape.radius);
        for (index, weld) in self.welds.iter() {
            let [a, b] = weld.bodies.map(|body| self.parts.at(body));
            let joins = |(a, b): (&Part, &Part)| a.group == b.group && is_on(a, weld.anchor);
            ensure(a.zip(b).is_some_and(joins), "weld", index)?;
        }
        let is_tied = |end: &Knot| match end.body {
            Some(body) => self.parts.at(body).is_some_and(|part| is_on(part, end.anchor)),
            None => end.anchor.is_within(Num::of(MAX_COORDINATE)),
        };
        for (index, rope) in self.ropes.iter() {
            let is_sound = rope.ends.iter().all(is_tied)
                && (Num::ZERO..=Num::of(MAX_LENGTH)).contains(&rope.length)
                && (Num::ZERO..=MAX_IMPULSE).contains(&rope.impulse);
            ensure(is_sound, "rope", index)?;
        }
        Ok(())
    }

    fn check_contacts(&self) -> Result<(), Invalid> {
        let mut previous = None;
        for (index, contact) in self.contacts.iter().enumerate() {
            let place = Some(order(contact.pair));
            let is_sound = previous < place
                && contact.pair.iter().all(|&it| it >= FIRST_WALL || self.parts.at(it).is_some())
                && contact.normal.iter().all(|impulse| (Num::ZERO..=MAX_IMPULSE).contains(impulse))
                && contact.friction.is_within(MAX_IMPULSE);
            ensure(is_sound, "contact", index)?;
            previous = place;
        }
        Ok(())
    }
}
