//! The rooms in memory, and when each is next due.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Index, IndexMut};
use std::time::Duration;

use slab::Slab;
use tickwire_protocol::{Label, Time};
use tickwire_sim::Player;

use super::timetable::{Booking, Timetable};
use crate::Room;
use crate::limits::REDIAL_TIME;
use crate::store::Claim;

/// A room's index, which is quicker to look up than its name. It is reused after the room has gone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RoomId(usize);

#[derive(Default)]
pub struct Rooms {
    entries: Slab<Entry>,
    ids: BTreeMap<Label, RoomId>,
    wake_ups: BTreeSet<(Time, RoomId)>,
    /// When each room that nobody is in leaves memory.
    idle: BTreeSet<(Time, RoomId)>,
    timetable: Timetable,
}

pub struct Entry {
    pub room: Room,
    pub is_standing: bool,
    /// The room's matches that are set aside, the latest first.
    pub aside: Vec<Claim>,
    /// Whether the store lacks some of it. It then stays in memory, however long it is idle.
    pub is_unrecorded: bool,
    opened: Time,
    wake_up: Option<Time>,
    leaves_at: Option<Time>,
    booking: Booking,
}

impl Entry {
    /// Those who are seated. The players of a log keep their seats until the room's first visitor,
    /// but count only for as long as they could be on their way back.
    pub fn players(&self, now: Time) -> &[Player] {
        let grace = Duration::from_millis(self.room.header().grace_ms.into());
        let are_gone = self.room.awaits_first_visitor() && now >= self.opened + REDIAL_TIME + grace;
        if are_gone { &[] } else { self.room.roster().players() }
    }

    /// Whether nobody is in it, or expected back.
    pub fn is_empty(&self, now: Time) -> bool {
        self.wake_up.is_none() && self.players(now).is_empty()
    }
}

impl Rooms {
    pub fn insert(
        &mut self,
        room: Room,
        aside: Vec<Claim>,
        is_standing: bool,
        now: Time,
    ) -> RoomId {
        let label = room.header().room.clone();
        let (is_unrecorded, wake_up, leaves_at, booking) = Default::default();
        let entry = Entry {
            room,
            is_standing,
            aside,
            is_unrecorded,
            opened: now,
            wake_up,
            leaves_at,
            booking,
        };
        let id = RoomId(self.entries.insert(entry));
        self.ids.insert(label, id);
        id
    }

    pub fn remove(&mut self, label: &Label) -> bool {
        let Some(id) = self.ids.remove(label) else { return false };
        let mut entry = self.entries.remove(id.0);
        reschedule(&mut self.wake_ups, id, &mut entry.wake_up, None);
        reschedule(&mut self.idle, id, &mut entry.leaves_at, None);
        self.timetable.update(&mut entry.booking, entry.room.header(), 0);
        true
    }

    pub fn id(&self, label: &Label) -> Option<RoomId> {
        self.ids.get(label).copied()
    }

    pub fn get(&self, label: &Label) -> Option<&Entry> {
        self.id(label).map(|id| &self[id])
    }

    pub fn contains(&self, label: &Label) -> bool {
        self.ids.contains_key(label)
    }

    /// A room in use whose name differs from `label` only by its capitals.
    pub fn namesake(&self, label: &Label) -> Option<&Label> {
        let is_in_use = |room: &Room| room.is_held() || !room.connections().is_empty();
        let mut alike =
            self.ids.iter().filter(|(own, _)| own.as_str().eq_ignore_ascii_case(label.as_str()));
        alike.find(|(own, id)| *own != label && is_in_use(&self[**id].room)).map(|(own, _)| own)
    }

    /// In the order of their names.
    pub fn ids(&self) -> impl Iterator<Item = RoomId> {
        self.ids.values().copied()
    }

    pub fn count(&self) -> usize {
        self.ids.len()
    }

    pub fn idle_count(&self) -> usize {
        self.idle.len()
    }

    /// Puts a room in a group of the timetable, if it is empty and so about to start its clock.
    pub fn expect_client(&mut self, id: RoomId, now: Time) {
        let Entry { room, booking, .. } = &mut self.entries[id.0];
        if room.connections().is_empty() {
            room.count_ticks_from(self.timetable.choose(booking, now));
        }
    }

    /// Notes when a room is next due. If it has just become idle, it leaves at `leaves_at`.
    pub fn schedule(&mut self, id: RoomId, leaves_at: impl FnOnce() -> Time) {
        let entry = &mut self.entries[id.0];
        let wake_up = entry.room.poll_timeout();
        let leaves_at = (wake_up.is_none() && !entry.is_standing && !entry.is_unrecorded)
            .then(|| entry.leaves_at.unwrap_or_else(leaves_at));
        reschedule(&mut self.wake_ups, id, &mut entry.wake_up, wake_up);
        reschedule(&mut self.idle, id, &mut entry.leaves_at, leaves_at);
        let clients = entry.room.connections().len();
        self.timetable.update(&mut entry.booking, entry.room.header(), clients);
    }

    pub fn next_due(&self) -> Option<Time> {
        self.wake_ups.first().map(|(due, _)| *due)
    }

    pub fn due(&self, now: Time) -> impl Iterator<Item = RoomId> {
        self.wake_ups.iter().take_while(move |(due, _)| *due <= now).map(|(_, id)| *id)
    }

    /// The room that has been idle longest, and when it leaves.
    pub fn next_to_leave(&self) -> Option<(Time, &Label)> {
        self.idle.first().map(|(at, id)| (*at, &self[*id].room.header().room))
    }
}

impl Index<RoomId> for Rooms {
    type Output = Entry;

    fn index(&self, id: RoomId) -> &Entry {
        &self.entries[id.0]
    }
}

impl IndexMut<RoomId> for Rooms {
    fn index_mut(&mut self, id: RoomId) -> &mut Entry {
        &mut self.entries[id.0]
    }
}

fn reschedule(
    times: &mut BTreeSet<(Time, RoomId)>,
    id: RoomId,
    entered: &mut Option<Time>,
    due: Option<Time>,
) {
    if *entered != due {
        if let Some(old) = std::mem::replace(entered, due) {
            times.remove(&(old, id));
        }
        times.extend(due.map(|due| (due, id)));
    }
}
