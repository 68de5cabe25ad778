//! What a store holds, and the order in which that goes when space runs out.

use tickwire_protocol::Label;
use tickwire_sim::{Invalid, Tick};

use super::backend::Piece;
use super::keeper::{Chore, Policy};
use super::record::{Match, Record, UnixTime};
use super::worth;

/// One look at a whole store.
#[derive(Default)]
pub struct Survey {
    /// What it takes in all.
    pub used_bytes: u64,
    /// The rooms that have a record.
    pub rooms: Vec<StoredRoom>,
    /// The rooms whose record cannot be read. Nothing of theirs is touched.
    pub unreadable: Vec<(Label, Invalid)>,
    /// The rooms that were in memory when their relay last stopped.
    pub left_open: Vec<Label>,
    candidates: Vec<Candidate>,
}

/// A room in a [`Survey`].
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
    /// When each match last changed, and whether it is for one sitting.
    ages: Vec<(UnixTime, bool)>,
    is_unsettled: bool,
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
            ages: record.matches.iter().map(|it| (it.touched, it.is_one_sitting)).collect(),
            is_unsettled: record.is_unsettled() || !record.unposted.is_empty(),
        })
    }
}

struct Candidate {
    rank: Rank,
    room: Label,
    chore: Chore,
    bytes: u64,
}

/// Lower ones go first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// No record names it.
    History(UnixTime),
    /// One of a match's last two logs.
    RecentLog(UnixTime),
    /// A save before a match's last.
    EarlierSave(UnixTime),
    /// A whole match, by its [`worth`].
    Match(u64),
}

/// How much of a store may be used.
#[derive(Clone, Copy)]
pub struct Space {
    /// The operator's limit.
    pub limit_bytes: u64,
    /// Whether the disk has filled up below that limit.
    pub is_full: bool,
}

/// What a full disk costs of history each time that it is noticed: room for the largest save and log.
const FREED_WHEN_FULL_BYTES: u64 = 64 << 20;

impl Space {
    fn percent(self, share: u64) -> u64 {
        (u128::from(self.limit_bytes) * u128::from(share) / 100) as u64
    }

    /// How much can be written before another survey is due, after one has left `used_bytes`.
    pub fn headroom(self, used_bytes: u64) -> u64 {
        self.percent(90).saturating_sub(used_bytes).max(self.percent(2))
    }
}

impl Survey {
    /// Notes a piece that no record names.
    pub fn add_history(&mut self, room: Label, piece: Piece, written: UnixTime, bytes: u64) {
        let (rank, chore) = (Rank::History(written), Chore::Remove(piece));
        self.candidates.push(Candidate { rank, room, chore, bytes });
    }

    /// Notes a room. `size` gives what each of its pieces takes.
    pub fn add_room(&mut self, record: &Record, record_bytes: u64, size: impl Fn(&Piece) -> u64) {
        let mut add = |rank, chore, bytes| {
            self.candidates.push(Candidate { rank, room: record.room.clone(), chore, bytes });
        };
        let bytes_of = |it: &Match| {
            let needed = it.pieces().filter(|piece| it.needs(piece)).map(|piece| size(&piece));
            needed.sum::<u64>() + record_bytes / record.matches.len() as u64
        };
        let worth_of = |it: &Match| worth(it.played_ms, bytes_of(it));
        // A room must not lose its name and its password while a match that it has left stays.
        let best = record.matches.iter().map(worth_of).max().unwrap_or(0);
        for it in &record.matches {
            for log in it.logs.iter().cloned().map(Piece::Log).filter(|log| size(log) > 0) {
                add(Rank::RecentLog(it.touched), Chore::Remove(log.clone()), size(&log));
            }
            for save in it.saves.iter().rev().skip(1) {
                add(Rank::EarlierSave(save.at), Chore::Remove(save.piece()), size(&save.piece()));
            }
            let rank = Rank::Match(if record.holder() == Some(it) {
                best.saturating_add(1)
            } else {
                worth_of(it)
            });
            add(rank, Chore::Evict { id: it.id, played_ms: it.played_ms }, bytes_of(it));
        }
        let bytes = record_bytes + record.pieces().iter().map(size).sum::<u64>();
        self.rooms.extend(StoredRoom::of(record, bytes));
    }

    /// The rooms for which [`Chore::Settle`] has something to do.
    pub fn to_settle(&self, policy: &Policy, now: UnixTime) -> Vec<Label> {
        let has_expired =
            |&(touched, is_one_sitting): &_| policy.has_expired(touched, is_one_sitting, now);
        let is_due = |it: &&StoredRoom| it.is_unsettled || it.ages.iter().any(has_expired);
        self.rooms.iter().filter(is_due).map(|it| it.room.clone()).collect()
    }

    /// Has `tidy` remove history and then rooms until there is space, and returns what is left.
    /// Each kind goes well past its threshold, since a survey takes as long as the store is large.
    pub async fn make_space(
        mut self,
        space: Space,
        mut tidy: impl AsyncFnMut(Label, Chore) -> bool,
    ) -> u64 {
        self.candidates.sort_by_key(|candidate| candidate.rank);
        // Removing the last match would make space for nothing better.
        self.candidates.pop_if(|best| matches!(best.rank, Rank::Match(_)));
        let (mut used, mut removed) = (self.used_bytes, 0);
        let history_goal = if used > space.percent(90) { space.percent(80) } else { used };
        let full_goal = used.saturating_sub(if space.is_full { FREED_WHEN_FULL_BYTES } else { 0 });
        let mut room_goal = None;
        for Candidate { rank, room, chore, bytes } in self.candidates {
            let goal = match rank {
                Rank::History(_) => history_goal.min(full_goal),
                Rank::RecentLog(_) | Rank::EarlierSave(_) => history_goal,
                Rank::Match(_) => *room_goal.get_or_insert(if used > space.percent(95) {
                    space.percent(90)
                } else {
                    used
                }),
            };
            if used > goal && tidy(room, chore).await {
                used = used.saturating_sub(bytes);
                removed += usize::from(!matches!(rank, Rank::Match(_)));
            }
        }
        if removed > 0 {
            tracing::warn!(
                removed,
                "the store is short of space, so the oldest history is removed"
            );
        }
        used
    }
}
