//! Keeping rooms and connections within their shares of the relay's memory.

use std::cmp::Reverse;

use tickwire_protocol::Time;
use tickwire_protocol::wire::ToClient;

use super::Hub;
use crate::limits::{MEMORY_CHECK_EVERY, Memory};
use crate::store::worth;
use crate::{Cause, ConnectionId, Count, Output, Room};

impl Hub {
    /// Frees memory, if it is time to look and too much is held. `backlogs` gives what the driver
    /// holds for each of its own connections. Only input makes memory grow, so this needs no timer.
    pub fn fit_memory<I>(&mut self, backlogs: impl FnOnce() -> I, now: Time)
    where
        I: Iterator<Item = (ConnectionId, usize)>,
    {
        if now >= self.next_memory_check {
            self.next_memory_check = now + MEMORY_CHECK_EVERY;
            self.shed_connections(backlogs(), now);
            self.shed_rooms(now);
        }
    }

    /// The memory that the rooms' snapshots and histories take.
    pub fn rooms_bytes(&self) -> usize {
        self.rooms.ids().map(|id| self.rooms[id].room.held_bytes()).sum()
    }

    /// Whether a room takes more than its part. The others can never be the cause of a shortage.
    pub(super) fn is_large(&self, room: &Room) -> bool {
        room.held_bytes() > self.setup.limits.memory_for(Memory::Rooms) / self.setup.limits.rooms
    }

    /// Idle rooms leave first, and then the large ones that were played least for their size. Each
    /// is saved, and its clients try again.
    pub(super) fn shed_rooms(&mut self, now: Time) {
        let budget = self.setup.limits.memory_for(Memory::Rooms);
        let mut excess = self.rooms_bytes().saturating_sub(budget);
        while excess > 0
            && let Some((_, idle)) = self.rooms.next_to_leave()
        {
            let idle = idle.clone();
            excess =
                excess.saturating_sub(self.rooms.get(&idle).map_or(0, |it| it.room.held_bytes()));
            self.close(idle, now);
        }
        if excess == 0 {
            return;
        }
        let entries = self.rooms.ids().map(|id| &self.rooms[id]);
        let large = entries.filter(|it| !it.is_standing && self.is_large(&it.room)).map(|it| {
            let bytes = it.room.held_bytes();
            let worth = worth(it.room.played_ms(), bytes as u64);
            (it.is_unrecorded, worth, it.room.header().room.clone(), bytes)
        });
        let mut large = Vec::from_iter(large);
        large.sort();
        for (_, _, room, bytes) in large {
            if excess > 0 {
                tracing::warn!(%room, bytes, "the relay is at its limit of memory, so this room, the least played for its size, has to wait");
                self.outputs.push_back(Output::Count(Count::RoomShed));
                let last_words = ToClient::Closing("the relay is short of memory".into());
                self.dismiss_and_close(room, &last_words, now);
                excess = excess.saturating_sub(bytes);
            }
        }
    }

    /// Drops the connections that hold most memory first: the downloads with the most left to do.
    fn shed_connections(&mut self, others: impl Iterator<Item = (ConnectionId, usize)>, now: Time) {
        let uploads = self.rooms.ids().flat_map(|id| self.rooms[id].room.uploads());
        let all = others.chain(self.udp.backlogs()).chain(uploads).chain(self.founders.uploads());
        let mut held = Vec::from_iter(all.filter(|(_, bytes)| *bytes > 0));
        let budget = self.setup.limits.memory_for(Memory::Connections);
        let mut total: usize = held.iter().map(|(_, bytes)| bytes).sum();
        if total <= budget {
            return;
        }
        held.sort_by_key(|(id, bytes)| Reverse((*bytes, *id)));
        for (connection, bytes) in held {
            if total > budget {
                total -= bytes;
                self.handle_disconnect(connection, now);
                self.reject(
                    connection,
                    Err(Cause::Busy.because("the relay is short of memory")),
                    now,
                );
            }
        }
    }
}
