//! A tick's events in the game's own terms.
//!
//! Players send the same few commands over and over, and reading one costs more than most games'
//! work on it. A game only borrows them, so they are kept to be lent again.

use std::mem::replace;

use crate::{Event, Game, Plain, Seat};

const SHELF_BITS: u32 = 5;

pub struct Decoder<G: Game> {
    /// Those from `count` on are left from earlier ticks, to be written over.
    events: Vec<Event<G::Command>>,
    count: usize,
    /// The shelf that each one's command goes back to.
    homes: Vec<Option<u8>>,
    /// Empty until there is a command.
    shelves: Vec<Shelf<G::Command>>,
}

struct Shelf<C> {
    key: Key,
    copies: Vec<C>,
    /// While any are out, it cannot be given to another command.
    lent: usize,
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
        Self { events: Vec::new(), count: 0, homes: Vec::new(), shelves: Vec::new() }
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
        };
        self.insert(event, None);
    }

    /// A command that the game does not have is left out.
    #[inline]
    fn push_command(&mut self, seat: Seat, plain: &Plain) {
        let home = self.shelf_for(plain);
        let mut shelf = home.map(|home| &mut self.shelves[usize::from(home)]);
        let kept = shelf.as_mut().and_then(|shelf| shelf.copies.pop());
        let Some(command) = kept.or_else(|| plain.decode().ok()) else { return };
        shelf.into_iter().for_each(|shelf| shelf.lent += 1);
        let Some(Event::Do { seat: old_seat, command: old }) = self.events.get_mut(self.count)
        else {
            return self.insert(Event::Do { seat, command }, home);
        };
        *old_seat = seat;
        let old = (replace(old, command), replace(&mut self.homes[self.count], home));
        self.take_back(old);
        self.count += 1;
    }

    #[cold]
    fn insert(&mut self, event: Event<G::Command>, home: Option<u8>) {
        if self.count == self.events.len() {
            self.events.push(event);
            self.homes.push(home);
        } else if let (Event::Do { command, .. }, home) = (
            replace(&mut self.events[self.count], event),
            replace(&mut self.homes[self.count], home),
        ) {
            self.take_back((command, home));
        }
        self.count += 1;
    }

    #[inline]
    fn take_back(&mut self, (command, home): (G::Command, Option<u8>)) {
        if let Some(shelf) = home.map(|home| &mut self.shelves[usize::from(home)]) {
            shelf.copies.push(command);
            shelf.lent -= 1;
        }
    }

    #[inline]
    fn shelf_for(&mut self, command: &Plain) -> Option<u8> {
        let key @ Key(_, first, last) = Key::of(command.as_bytes())?;
        if self.shelves.is_empty() {
            let shelf = || Shelf { key: Key::default(), copies: Vec::new(), lent: 0 };
            self.shelves.resize_with(1 << SHELF_BITS, shelf);
        }
        let mixed = (first.rotate_left(1) ^ last).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let [hash, ..] = mixed.to_be_bytes();
        let home = hash >> (u8::BITS - SHELF_BITS);
        let shelf = &mut self.shelves[usize::from(home)];
        if shelf.key != key {
            (shelf.lent == 0).then_some(())?;
            shelf.key = key;
            shelf.copies.clear();
        }
        Some(home)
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
    fn commands_that_share_a_shelf_come_out_as_if_each_were_read_afresh() {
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
