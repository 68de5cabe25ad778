//! The stream as far as it has arrived, waiting to be run.

use std::collections::VecDeque;

use tickwire_protocol::wire::TickCodec;
use tickwire_sim::{Event, Invalid, Plain, Roster, Seat, StateHash, Tick, TickEvents};

/// More than a room's whole history. A client with more waiting starts again from a snapshot.
pub const MAX_BYTES: usize = 64 << 20;

/// Far more than a full room's players have on their way. Further ones are not predicted.
const MAX_EARLY: usize = 4096;

/// A rival's command that has come ahead of its tick.
pub struct Early {
    pub seat: Seat,
    /// How many of that seat's commands come before it.
    pub number: u64,
    pub tick: Tick,
    pub command: Plain,
}

pub enum Item {
    Tick(TickEvents),
    Settled(Tick, StateHash),
    Dispute(Tick, Vec<Seat>),
    Result(Tick, Plain),
}

impl Item {
    fn weight(&self) -> usize {
        match self {
            Self::Tick(tick) => weight(tick),
            Self::Settled(..) => size_of::<Self>(),
            Self::Dispute(_, seats) => size_of::<Self>() + seats.len(),
            Self::Result(_, outcome) => size_of::<Self>() + outcome.as_bytes().len(),
        }
    }
}

/// About how much memory a tick takes.
pub fn weight(tick: &TickEvents) -> usize {
    let event = |event: &Event<Plain>| match event {
        Event::Do { command, .. } | Event::Data { data: command, .. } => {
            64 + command.as_bytes().len()
        }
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
    /// Those that are in no tick yet, in order of arrival.
    early: Vec<Early>,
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
        // A seat can change hands within a tick, so its count alone does not tell.
        for event in tick.events.iter().filter(|event| matches!(event, Event::Leave { .. })) {
            self.early.retain(|early| early.seat != event.seat());
        }
        self.early.retain(|it| self.roster.get(it.seat).is_some_and(|by| by.commands <= it.number));
        self.push(Item::Tick(tick));
        Ok(())
    }

    pub fn push_early(&mut self, early: Early) {
        if self.early.len() < MAX_EARLY {
            self.early.push(early);
        }
    }

    pub fn early(&self) -> &[Early] {
        &self.early
    }

    /// The relay that passed them on may be gone, and another may put them in other ticks.
    pub fn forget_early(&mut self) {
        self.early.clear();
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
