//! The stream as a client writes it down.

use std::collections::VecDeque;
use std::task::Poll;

use tickwire_protocol::{Checkpoint, Content, Header, Line};
use tickwire_sim::{Plain, Seat, StateHash, Tick, TickEvents};

use crate::confirmed::Confirmed;

/// A client can be sent ticks that it already has, after a repair or a reconnection. This writes
/// each once, and starts another part only where the stream really has a gap.
#[derive(Default)]
pub struct Recording {
    lines: VecDeque<Line>,
    part: Option<Part>,
    /// That of the latest header, which need not be written again.
    map: Option<Content>,
}

struct Part {
    tick: Tick,
    /// The last tick that a line has named.
    written: Tick,
    settled: Tick,
    result: Tick,
    /// A settled sync whose snapshot is being zipped.
    sync: Option<(Tick, StateHash)>,
}

impl Recording {
    pub fn poll(&mut self) -> Option<Line> {
        self.lines.pop_front()
    }

    /// What follows belongs to another history.
    pub fn end_part(&mut self) {
        self.part = None;
    }

    /// The same, if the part has gone further than `tick`.
    pub fn end_part_past(&mut self, tick: Tick) {
        self.part.take_if(|part| part.tick > tick);
    }

    pub fn start(&mut self, header: &Header, from: Option<Checkpoint>) {
        let tick = from.as_ref().map_or(0, |checkpoint| checkpoint.tick);
        if self.part.as_ref().is_none_or(|part| tick > part.tick) {
            self.part = Some(Part { tick, written: tick, settled: tick, result: tick, sync: None });
            let is_new = std::mem::replace(&mut self.map, header.content.clone()) != header.content;
            self.lines.extend(Line::opening(header).into_iter().take(1 + usize::from(is_new)));
            self.lines.extend(from.map(Line::Snapshot));
        }
    }

    pub fn tick(&mut self, header: &Header, tick: Tick, events: &TickEvents) {
        if let Some(part) = self.part.as_mut().filter(|part| tick > part.tick) {
            part.tick = tick;
            self.lines
                .extend(Line::for_tick(header, tick, events).inspect(|_| part.written = tick));
        }
    }

    /// Has the recording reach a tick that the game has crashed in, even if that is empty.
    pub fn crashed(&mut self, tick: Tick) {
        if let Some(part) = self.part.as_mut().filter(|part| tick > part.written) {
            part.written = tick;
            self.lines.push_back(Line::Quiet(tick));
        }
    }

    pub fn settled(&mut self, header: &Header, tick: Tick, hash: StateHash, is_sync: bool) {
        if let Some(part) = self.part.as_mut().filter(|part| tick > part.settled) {
            part.settled = tick;
            self.lines.extend(header.is_check(tick).then_some(Line::Check(tick, hash)));
            part.sync = is_sync.then_some((tick, hash)).or(part.sync);
        }
    }

    /// Writes the snapshot of the latest settled sync once it is ready, if the client had that state.
    pub fn tend(&mut self, confirmed: &mut Confirmed) {
        if let Some(part) = &mut self.part
            && let Some((tick, hash)) = part.sync
            && let Poll::Ready(own) = confirmed.poll_checkpoint(tick, hash)
        {
            part.sync = None;
            self.lines.extend(own.map(Line::Snapshot));
        }
    }

    pub fn result(&mut self, tick: Tick, outcome: &Plain) {
        if let Some(part) = self.part.as_mut().filter(|part| tick > part.result) {
            part.result = tick;
            self.lines.push_back(Line::Result(tick, outcome.clone()));
        }
    }

    pub fn dispute(&mut self, tick: Tick, seats: Vec<Seat>) {
        if self.part.as_ref().is_some_and(|part| tick > part.settled) {
            self.lines.push_back(Line::Dispute(tick, seats));
        }
    }
}
