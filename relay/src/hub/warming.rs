//! The passes that [`warm`] a batch's memory. Each follows one more pointer than the last.

use smallvec::SmallVec;

use super::{Connection, Hub, RoomId};
use crate::ConnectionId;
use crate::cache::warm;

/// More would push each other out of the cache again.
const MOST: usize = 128;
/// The same for the rooms whose ticks are closed together.
pub const ROOMS_AT_ONCE: usize = 4;

impl Hub {
    /// Prepares for a message from each of `speakers`.
    pub(crate) fn warm_for_messages(&self, speakers: impl Iterator<Item = ConnectionId>) {
        let members = speakers.take(MOST).filter_map(|id| match self.connections.get(&id)? {
            Connection::In(room, player) => Some((&self.rooms[*room], *player)),
            _ => None,
        });
        let members = SmallVec::<[_; MOST]>::from_iter(members);
        members.iter().for_each(|(entry, _)| warm(*entry));
        members.iter().for_each(|(entry, player)| entry.room.warm_for_message(*player));
    }

    pub(super) fn warm_for_ticks(&self, due: &[RoomId]) {
        let entries = due.iter().map(|room| &self.rooms[*room]);
        entries.clone().for_each(warm);
        entries.clone().for_each(|entry| entry.room.warm_for_tick());
        let audience = entries.flat_map(|entry| entry.room.connections());
        audience.filter(|id| id.is_udp()).take(4 * MOST).for_each(|id| self.udp.warm(*id));
    }
}
