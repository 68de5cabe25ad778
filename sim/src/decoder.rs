//! A tick's events in the game's own terms.
//!
//! Players send the same few commands over and over, and decoding one costs more than most games'
//! work on it. A game only borrows its commands, so decoded ones are cached and used again.

use std::mem::replace;

use crate::{Event, Game, Plain, Seat};

const SLOT_BITS: u32 = 5;

pub struct Decoder<G: Game> {
    /// Those from `count` on are left from earlier ticks, to be written over.
    events: Vec<Event<G::Command>>,
    count: usize,
    /// For each event, the slot of the cache that its command goes back to.
    slots: Vec<Option<u8>>,
    /// Empty until there is a command.
    cache: Vec<Slot<G::Command>>,
}

struct Slot<C> {
    key: Key,
    copies: Vec<C>,
    /// How many copies are in `events`. Until none is, the slot cannot take another command.
    in_use: usize,
}

/// Tells a short command from every other: its length, and bytes that cover all of it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Key(usize, u64, u64);

impl Key {
    /// A longer command has none. It seldom comes twice.
    #[inline]
    fn of(bytes: &[u8]) -> Option<Self> {
        let (first, last) = match bytes.first_chunk().zip(bytes.last_chunk()) {
            Some((first, last)) => (u64::from_le_bytes(*first), u64::from_le_bytes(*last)),
            None => (0, bytes.iter().fold(0, |all, byte| all << 8 | u64::from(*byte))),
        };
        (bytes.len() <= 16).then_some(Self(bytes.len(), first, last))
    }
}

impl<G: Game> Default for Decoder<G> {
    fn default() -> Self {
        Self { events: Vec::new(), count: 0, slots: Vec::new(), cache: Vec::new() }
    }
}

impl<G: Game> Decoder<G> {
    /// Those that have been pushed since the last [`clear`](Self::clear).
    pub fn events(&self) -> &[Event<G::Command>] {
        &self.events[..self.count]
    }

    pub fn clear(&mut self) {
        self.count = 0;
    }

    #[inline]
    pub fn push(&mut self, event: &Event<Plain>) {
        let event = match *event {
            Event::Do { seat, ref command } => return self.push_command(seat, command),
            Event::Join { seat, ref name, id } => Event::Join { seat, name: name.clone(), id },
            Event::Away { seat } => Event::Away { seat },
            Event::Back { seat } => Event::Back { seat },
            Event::Leave { seat, reason } => Event::Leave { seat, reason },
            Event::Lock { seat, locked } => Event::Lock { seat, locked },
            Event::Pause { seat, paused } => Event::Pause { seat, paused },
            Event::Data { .. } | Event::Account { .. } => return,
        };
        self.insert(event, None);
    }

    /// A command that the game does not have is left out.
    #[inline]
    fn push_command(&mut self, seat: Seat, plain: &Plain) {
        let index = self.slot_for(plain);
        let mut slot = index.map(|index| &mut self.cache[usize::from(index)]);
        let kept = slot.as_mut().and_then(|slot| slot.copies.pop());
        let Some(command) = kept.or_else(|| plain.decode().ok()) else { return };
        slot.into_iter().for_each(|slot| slot.in_use += 1);
        let Some(Event::Do { seat: old_seat, command: old }) = self.events.get_mut(self.count)
        else {
            return self.insert(Event::Do { seat, command }, index);
        };
        *old_seat = seat;
        let old = (replace(old, command), replace(&mut self.slots[self.count], index));
        self.take_back(old);
        self.count += 1;
    }

    #[cold]
    fn insert(&mut self, event: Event<G::Command>, index: Option<u8>) {
        if self.count == self.events.len() {
            self.events.push(event);
            self.slots.push(index);
        } else if let (Event::Do { command, .. }, index) = (
            replace(&mut self.events[self.count], event),
            replace(&mut self.slots[self.count], index),
        ) {
            self.take_back((command, index));
        }
        self.count += 1;
    }

    #[inline]
    fn take_back(&mut self, (command, index): (G::Command, Option<u8>)) {
        if let Some(slot) = index.map(|index| &mut self.cache[usize::from(index)]) {
            slot.copies.push(command);
            slot.in_use -= 1;
        }
    }

    #[inline]
    fn slot_for(&mut self, command: &Plain) -> Option<u8> {
        let key @ Key(_, first, last) = Key::of(command.as_bytes())?;
        if self.cache.is_empty() {
            let slot = || Slot { key: Key::default(), copies: Vec::new(), in_use: 0 };
            self.cache.resize_with(1 << SLOT_BITS, slot);
        }
        let mixed = (first.rotate_left(1) ^ last).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let [hash, ..] = mixed.to_be_bytes();
        let index = hash >> (u8::BITS - SLOT_BITS);
        let slot = &mut self.cache[usize::from(index)];
        if slot.key != key {
            (slot.in_use == 0).then_some(())?;
            slot.key = key;
            slot.copies.clear();
        }
        Some(index)
    }
}

#[cfg(test)]
mod tests {
    use serde::{Deserialize, Serialize};

    use super::*;
    use crate::{Invalid, Rng, Step};

    #[derive(Clone, Serialize, Deserialize)]
    struct Chat;

    impl Game for Chat {
        const NAME: &str = "chat";
        type Settings = ();
        type Command = String;
        type Assets = ();
        type Effect = ();

        fn new((): &(), _: u64) -> Result<(Self, ()), Invalid> {
            Ok((Self, ()))
        }

        fn step(&mut self, _: &mut Step<Self>) {}
    }

    #[test]
    fn commands_that_share_a_slot_come_out_as_if_each_were_read_afresh() {
        let (mut rng, mut decoder) = (Rng::new(1), Decoder::<Chat>::default());
        for _ in 0..500 {
            let mut expected = Vec::new();
            decoder.clear();
            for seat in (0..12).map(Seat) {
                let (number, dots) = (rng.below(9), *rng.pick(&[0, 2, 3, 7, 8, 40]).unwrap());
                let text = format!("{0}{number}{0}", ".".repeat(dots));
                if rng.chance(1, 5) {
                    decoder.push(&Event::Away { seat });
                    expected.push(Event::Away { seat });
                }
                let is_known = rng.chance(9, 10);
                let command = if is_known { Plain::encode(&text) } else { Plain::encode(&number) };
                decoder.push(&Event::Do { seat, command: command.unwrap() });
                expected.extend(is_known.then_some(Event::Do { seat, command: text }));
            }
            assert_eq!(decoder.events(), expected);
        }
    }
}
