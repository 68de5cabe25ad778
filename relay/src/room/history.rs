//! The recent stream, kept as the messages that were sent, for whoever has to catch up.

use std::collections::VecDeque;

use bytes::Bytes;
use tickwire_protocol::wire::{TickCodec, ToClient};
use tickwire_protocol::{Checkpoint, Header, Line};
use tickwire_sim::Tick;

/// What an entry takes in memory besides its message.
const ENTRY_BYTES: usize = 64;

#[derive(Clone, Default)]
pub struct History {
    entries: VecDeque<Entry>,
    /// Every tick after this one is held.
    floor: Tick,
    /// The size of all that was ever added.
    total_bytes: u64,
}

#[derive(Clone)]
struct Entry {
    /// The latest tick once the message was sent: its own, or the one that a check followed.
    head: Tick,
    is_tick: bool,
    bytes_before: u64,
    message: Bytes,
}

impl History {
    pub fn starting_after(floor: Tick) -> Self {
        Self { floor, ..Self::default() }
    }

    pub fn push(&mut self, head: Tick, is_tick: bool, message: Bytes) {
        let bytes_before = self.total_bytes;
        self.total_bytes += (message.len() + ENTRY_BYTES) as u64;
        self.entries.push_back(Entry { head, is_tick, bytes_before, message });
    }

    pub fn floor(&self) -> Tick {
        self.floor
    }

    /// Every message that followed that of `tick`.
    pub fn after(&self, tick: Tick) -> impl Iterator<Item = &Bytes> {
        self.entries.range(self.index_after(tick)..).map(|entry| &entry.message)
    }

    pub fn bytes_after(&self, tick: Tick) -> usize {
        let first = self.entries.get(self.index_after(tick));
        first.map_or(0, |entry| (self.total_bytes - entry.bytes_before) as usize)
    }

    /// Keeps what follows `needed`, and what follows `resumable` too unless that is too much.
    pub fn forget_old(&mut self, needed: Tick, resumable: Tick, max_bytes: usize) {
        let roomy = self.bytes_after(resumable) < max_bytes;
        let tick = if roomy { needed.min(resumable) } else { needed };
        self.entries.drain(..self.index_after(tick));
        self.floor = self.floor.max(tick);
    }

    /// The stream from `base`, or from tick 0, up to now.
    pub fn lines(&self, header: &Header, base: Option<&Checkpoint>) -> Vec<Line> {
        let from = base.map_or(0, |base| base.tick);
        let mut lines = vec![Line::Header(header.clone())];
        lines.extend(base.cloned().map(Line::Snapshot));
        let (mut codec, mut tick, mut written) = (TickCodec::default(), from, from);
        for message in self.after(from) {
            match ToClient::decode(message).expect("only sound messages are kept") {
                ToClient::Tick(bytes) => {
                    tick += 1;
                    let events = codec.decode(&bytes).expect("only sound ticks are kept");
                    lines.extend(Line::for_tick(header, tick, &events).inspect(|_| written = tick));
                }
                ToClient::Settled(at, hash) if at > from && header.is_check(at) => {
                    lines.push(Line::Check(at, hash));
                }
                ToClient::Dispute(at, seats) if at > from => lines.push(Line::Dispute(at, seats)),
                _ => {}
            }
        }
        lines.extend((written < tick).then_some(Line::Quiet(tick)));
        lines
    }

    fn index_after(&self, tick: Tick) -> usize {
        self.entries
            .partition_point(|entry| entry.head < tick || (entry.head == tick && entry.is_tick))
    }
}
