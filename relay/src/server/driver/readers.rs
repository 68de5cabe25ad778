//! The inspect port's readers, by room.

use std::collections::BTreeMap;
use std::time::Duration;

use bytes::Bytes;
use tickwire_protocol::{Label, Time};

use crate::limits::{MEMORY_CHECK_EVERY, Memory};
use crate::server::reader_queue::{self, ReaderQueue, Subscription};
use crate::{Excerpt, Limits};

pub struct Readers {
    rooms: BTreeMap<Label, Audience>,
    time_limit: Duration,
    budget_bytes: usize,
    next_memory_check: Time,
}

#[derive(Default)]
struct Audience {
    is_delayed: bool,
    readers: Vec<ReaderQueue>,
}

impl Readers {
    pub fn new(limits: &Limits) -> Self {
        let (time_limit, budget_bytes) = (limits.silence_time, limits.memory_for(Memory::Readers));
        Self { rooms: BTreeMap::new(), time_limit, budget_bytes, next_memory_check: Time::ZERO }
    }

    pub fn add(&mut self, so_far: Excerpt) -> Subscription {
        let (queue, lines) = reader_queue::channel(self.time_limit, so_far.held_bytes());
        let audience = self.rooms.entry(so_far.header.room).or_default();
        audience.is_delayed = so_far.header.spectator_delay_ms > 0;
        audience.readers.push(queue);
        self.fit_memory();
        Subscription { so_far: so_far.lines, lines }
    }

    /// The readers of a room with a delay take only its delayed lines.
    pub fn push(&mut self, room: &Label, is_delayed: bool, line: impl FnOnce() -> Bytes) {
        if let Some(audience) = self.rooms.get_mut(room).filter(|it| it.is_delayed == is_delayed) {
            let line = line();
            audience.readers.retain(|reader| reader.push(line.clone()));
        }
    }

    pub fn dismiss(&mut self, room: &Label) {
        self.rooms.remove(room);
    }

    pub fn clear(&mut self) {
        self.rooms.clear();
    }

    pub fn fit_memory_if_due(&mut self, now: Time) {
        if now >= self.next_memory_check {
            self.next_memory_check = now + MEMORY_CHECK_EVERY;
            self.fit_memory();
        }
    }

    /// Those who have been reading longest keep their places.
    fn fit_memory(&mut self) {
        let mut left_bytes = self.budget_bytes;
        let mut fits = |reader: &ReaderQueue| {
            left_bytes.checked_sub(reader.held_bytes()).map(|left| left_bytes = left).is_some()
        };
        self.rooms.retain(|_, Audience { readers, .. }| {
            readers.retain(|reader| reader.is_read() && fits(reader));
            !readers.is_empty()
        });
    }
}
