//! What a look at a whole store finds. A store can hold millions of files, so a survey keeps
//! only what its purpose needs.

use tickwire_protocol::Label;
use tickwire_sim::{Invalid, Tick};

use super::backend::Piece;
use super::eviction::{Eviction, Space};
use super::keeper::Policy;
use super::record::{Match, Record, UnixTime};

/// Why a store is surveyed.
pub enum Purpose {
    /// To list its rooms for the operator.
    Listing,
    /// To find the rooms that need settling, and what to remove if space is short.
    Upkeep(Policy, Space),
}

/// The findings of one survey.
pub struct Survey {
    purpose: Purpose,
    now: UnixTime,
    /// In a listing, the rooms that have a record.
    pub rooms: Vec<StoredRoom>,
    /// The rooms whose record cannot be read. Nothing of theirs is touched.
    pub unreadable: Vec<(Label, Invalid)>,
    /// The rooms that were in memory when their relay last stopped.
    pub left_open: Vec<Label>,
    /// The rooms for which [`Chore::Settle`](super::keeper::Chore::Settle) has something to do.
    pub to_settle: Vec<Label>,
    /// What is to be removed.
    pub eviction: Eviction,
}

impl Survey {
    /// Begins the survey of a store that takes `used_bytes` in all.
    pub fn new(purpose: Purpose, used_bytes: u64, now: UnixTime) -> Self {
        let space = match purpose {
            Purpose::Listing => Space { limit_bytes: u64::MAX, is_full: false },
            Purpose::Upkeep(_, space) => space,
        };
        let (rooms, unreadable, left_open, to_settle) = Default::default();
        let eviction = Eviction::new(space, used_bytes);
        Self { purpose, now, rooms, unreadable, left_open, to_settle, eviction }
    }

    /// Notes a room. `size` gives what each of its pieces takes.
    pub fn add_room(&mut self, record: &Record, record_bytes: u64, size: impl Fn(&Piece) -> u64) {
        match &self.purpose {
            Purpose::Listing => {
                let bytes = record_bytes + record.pieces().iter().map(size).sum::<u64>();
                self.rooms.extend(StoredRoom::of(record, bytes));
            }
            Purpose::Upkeep(policy, _) => {
                let has_expired = |it: &Match| policy.has_expired(it, self.now);
                if record.is_unsettled()
                    || !record.unposted.is_empty()
                    || record.matches.iter().any(has_expired)
                {
                    self.to_settle.push(record.room.clone());
                }
                self.eviction.add_room(record, record_bytes, size);
            }
        }
    }
}

/// A room in a listing.
pub struct StoredRoom {
    /// Its name.
    pub room: Label,
    /// The game of its last match.
    pub game: Option<Label>,
    /// Whether that match has a password.
    pub has_password: bool,
    /// Whether the operator has closed it, so that its name is free.
    pub is_closed: bool,
    /// The tick of its last save.
    pub tick: Option<Tick>,
    /// How long that match has been played.
    pub played_ms: u64,
    /// When it last changed.
    pub touched: UnixTime,
    /// What the room's record, saves and latest logs take.
    pub bytes: u64,
}

impl StoredRoom {
    /// `None` if the record is empty.
    pub fn of(record: &Record, bytes: u64) -> Option<Self> {
        let last = record.holder().or(record.matches.last())?;
        Some(Self {
            room: record.room.clone(),
            game: last.origin.as_ref().map(|origin| origin.game.clone()),
            has_password: last.seal.is_some(),
            is_closed: last.has_ended,
            tick: last.saves.last().map(|save| save.tick),
            played_ms: last.played_ms,
            touched: last.touched,
            bytes,
        })
    }
}
