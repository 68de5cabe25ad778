//! The stream as far as it has arrived, waiting to be run.

use std::collections::VecDeque;

use tickwire_protocol::wire::TickCodec;
use tickwire_sim::{Event, Invalid, Roster, Seat, StateHash, Tick, TickEvents};

/// More than a room's whole history. A client with more waiting starts again from a snapshot.
pub const MAX_BYTES: usize = 64 << 20;

pub enum Item {
    Tick(TickEvents),
    Settled(Tick, StateHash),
    Dispute(Tick, Vec<Seat>),
}

impl Item {
    fn weight(&self) -> usize {
        match self {
            Self::Tick(tick) => weight(tick),
            Self::Settled(..) => size_of::<Self>(),
            Self::Dispute(_, seats) => size_of::<Self>() + seats.len(),
        }
    }
}

/// About how much memory a tick takes.
pub fn weight(tick: &TickEvents) -> usize {
    let event = |event: &Event<tickwire_sim::Plain>| match event {
        Event::Do { command, .. } => 64 + command.as_bytes().len(),
        _ => 128,
    };
    size_of::<Item>() + tick.events.iter().map(event).sum::<usize>()
}

#[derive(Default)]
pub struct Inbox {
    items: VecDeque<Item>,
    bytes: usize,
    codec: TickCodec,
    head: Tick,
    roster: Roster,
}

impl Inbox {
    /// An inbox for the ticks after `tick`.
    pub fn after(tick: Tick, roster: Roster) -> Self {
        Self { head: tick, roster, ..Self::default() }
    }

    /// The last tick received.
    pub fn head(&self) -> Tick {
        self.head
    }

    /// The players as of the last tick received.
    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    pub fn is_overfull(&self) -> bool {
        self.bytes > MAX_BYTES
    }

    pub fn push_tick(&mut self, bytes: &[u8]) -> Result<(), Invalid> {
        let tick = self.codec.decode(bytes)?;
        for event in &tick.events {
            self.roster.apply(event);
        }
        self.head += 1;
        self.push(Item::Tick(tick));
        Ok(())
    }

    pub fn push(&mut self, item: Item) {
        self.bytes += item.weight();
        self.items.push_back(item);
    }

    /// Puts ticks that have run back at the front, to run again.
    pub fn requeue(&mut self, ticks: VecDeque<TickEvents>) {
        for tick in ticks.into_iter().rev() {
            self.bytes += weight(&tick);
            self.items.push_front(Item::Tick(tick));
        }
    }

    /// The next item, unless it is a tick and none is due.
    pub fn pop(&mut self, tick_is_due: bool) -> Option<Item> {
        let item = self.items.pop_front_if(|item| tick_is_due || !matches!(item, Item::Tick(_)))?;
        self.bytes -= item.weight();
        Some(item)
    }

    pub fn ticks(&self) -> impl Iterator<Item = &TickEvents> {
        self.items.iter().filter_map(|item| match item {
            Item::Tick(tick) => Some(tick),
            _ => None,
        })
    }
}
