//! The recent stream, kept as the messages that were sent, for whoever has to catch up.

use std::cell::Cell;
use std::collections::VecDeque;

use bytes::{Buf, Bytes};
use tickwire_protocol::wire::{TickCodec, ToClient};
use tickwire_protocol::{Checkpoint, Header, Line};
use tickwire_sim::{Plain, Tick};

/// What a message takes besides its bytes, in the queue to a client who is catching up.
const ENTRY_BYTES: usize = 64;
/// A page is closed at this weight.
const PAGE_WEIGHT: u64 = 4096;

/// Most ticks have a few bytes, so messages are packed into pages, each after its length.
#[derive(Clone, Default)]
pub struct History {
    pages: VecDeque<(Span, Bytes)>,
    open: Option<(Span, Vec<u8>)>,
    /// Every tick after this one is held.
    floor: Tick,
    /// The size of `pages`.
    closed_bytes: usize,
    /// The weight of every message ever added: its bytes, plus [`ENTRY_BYTES`].
    total_weight: u64,
    /// A cache of the weight up to one tick, since nearly every call asks for the same tick.
    remembered: Cell<Option<(Tick, u64)>>,
}

#[derive(Clone, Copy)]
struct Span {
    /// The latest tick before the page.
    after: Tick,
    /// Nothing in the page follows this tick's message.
    until: Tick,
    weight_before: u64,
}

impl History {
    pub fn starting_after(floor: Tick) -> Self {
        Self { floor, ..Self::default() }
    }

    /// `head` is the latest tick once the message is sent: its own, or the one that a check follows.
    pub fn push(&mut self, head: Tick, message: &[u8]) {
        let is_tick = Tick::from(TickCodec::is_tick(message));
        let span = Span { after: head - is_tick, until: head, weight_before: self.total_weight };
        let (span, bytes) = self.open.get_or_insert((span, Vec::new()));
        span.until = head + 1 - is_tick;
        match u8::try_from(message.len()) {
            Ok(length) if length < u8::MAX => bytes.push(length),
            _ => bytes.extend([u8::MAX].into_iter().chain((message.len() as u32).to_le_bytes())),
        }
        bytes.extend_from_slice(message);
        self.total_weight += (message.len() + ENTRY_BYTES) as u64;
        // Snapshots are of sync ticks, so the weight since one is that of whole pages.
        if self.total_weight - span.weight_before >= PAGE_WEIGHT || TickCodec::is_sync(message) {
            self.closed_bytes += bytes.len();
            let closed =
                self.open.take().map(|(span, bytes)| (span, bytes.into_boxed_slice().into()));
            self.pages.extend(closed);
        }
    }

    pub fn held_bytes(&self) -> usize {
        self.closed_bytes + self.pages.len() * size_of::<(Span, Bytes)>()
    }

    pub fn floor(&self) -> Tick {
        self.floor
    }

    /// Every message that followed that of `tick`.
    pub fn after(&self, tick: Tick) -> impl Iterator<Item = Bytes> {
        let open = self.open.as_ref().map(|(span, bytes)| (*span, Bytes::copy_from_slice(bytes)));
        let pages = self.pages.range(self.pages_until(tick)..).cloned().chain(open);
        pages.flat_map(move |(span, mut bytes)| {
            let mut head = span.after;
            let messages = std::iter::from_fn(move || {
                let length = match bytes.try_get_u8().ok()? {
                    u8::MAX => bytes.get_u32_le() as usize,
                    length => length.into(),
                };
                Some(bytes.split_to(length))
            });
            messages.filter(move |message| {
                let follows = head >= tick;
                head += Tick::from(TickCodec::is_tick(message));
                follows
            })
        })
    }

    /// The weight of the messages after `tick`. It is exact only if that is a sync tick.
    pub fn bytes_after(&self, tick: Tick) -> usize {
        let remembered = self.remembered.get().filter(|(asked, _)| *asked == tick);
        let (_, before) = remembered.unwrap_or_else(|| {
            let closed = self.pages.get(self.pages_until(tick)).map(|(span, _)| span);
            let first = closed.or(self.open.as_ref().map(|(span, _)| span));
            (tick, first.map_or(self.total_weight, |span| span.weight_before))
        });
        self.remembered.set(Some((tick, before)));
        (self.total_weight - before) as usize
    }

    /// Keeps what follows `needed`, and what follows `resumable` too unless that is too much.
    pub fn forget_old(&mut self, needed: Tick, resumable: Tick, max_bytes: usize) {
        let keeps_more = resumable < needed && self.bytes_after(resumable) < max_bytes;
        let tick = if keeps_more { resumable } else { needed };
        while let Some((_, page)) = self.pages.pop_front_if(|(span, _)| span.until <= tick) {
            self.closed_bytes -= page.len();
        }
        self.floor = self.floor.max(tick);
    }

    /// The stream from `base`, or from tick 0, up to now.
    pub fn lines(&self, header: &Header, base: Option<&Checkpoint>) -> Vec<Line> {
        let from = base.map_or(0, |base| base.tick);
        let mut lines = Line::opening(header);
        lines.extend(base.cloned().map(Line::Snapshot));
        let (mut codec, mut tick, mut written) = (TickCodec::default(), from, from);
        for message in self.after(from) {
            match ToClient::decode(&message).expect("only sound messages are kept") {
                ToClient::Tick(bytes) => {
                    tick += 1;
                    let events = codec.decode(&bytes).expect("only sound ticks are kept");
                    lines.extend(Line::for_tick(header, tick, &events).inspect(|_| written = tick));
                }
                ToClient::Settled(at, hash) if at > from && header.is_check(at) => {
                    lines.push(Line::Check(at, hash));
                }
                ToClient::Dispute(at, seats) if at > from => lines.push(Line::Dispute(at, seats)),
                ToClient::Result(at, outcome) if at > from => {
                    lines.extend(
                        Plain::from_bytes(&outcome).map(|outcome| Line::Result(at, outcome)),
                    );
                }
                _ => {}
            }
        }
        lines.extend((written < tick).then_some(Line::Quiet(tick)));
        lines
    }

    /// How many closed pages have nothing that follows the message of `tick`.
    fn pages_until(&self, tick: Tick) -> usize {
        self.pages.partition_point(|(span, _)| span.until <= tick)
    }
}

#[cfg(test)]
mod tests {
    use tickwire_sim::{Rng, StateHash};

    use super::*;

    #[test]
    fn what_follows_any_tick_comes_back_across_pages_of_every_size() {
        let (mut rng, mut history, mut sent) =
            (Rng::new(1), History::starting_after(9), Vec::new());
        for tick in 10..600 {
            let length = *rng.pick(&[0, 0, 3, 3, 254, 255, 5000]).unwrap();
            let check = ToClient::Settled(tick, StateHash::of(b"")).encode();
            let messages = [(tick - 1, vec![0x20; length].into()), (tick, check)];
            for (follows, message) in messages.into_iter().take(rng.between(1, 2) as usize) {
                history.push(tick, &message);
                sent.push((follows, message));
            }
        }
        for tick in 9..600 {
            history.forget_old(tick, tick.saturating_sub(20), usize::MAX);
            let wanted = sent.iter().filter(|(follows, _)| *follows >= tick);
            assert!(history.after(tick).eq(wanted.map(|(_, message)| message.clone())), "{tick}");
        }
        assert!(history.floor() == 579 && history.pages.len() < 20);
    }
}
