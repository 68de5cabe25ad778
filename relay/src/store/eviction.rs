//! What a store removes when space runs out, and in which order.

use std::collections::BinaryHeap;

use tickwire_protocol::Label;

use super::backend::Piece;
use super::keeper::Chore;
use super::record::{Match, Record, UnixTime};
use super::worth;

/// What a full disk costs of history each time that it is noticed: room for the largest save and log.
const FREED_WHEN_FULL_BYTES: u64 = 64 << 20;
/// The most that one survey removes. It bounds the survey's memory, to about 12 MiB.
const MAX_CANDIDATES: usize = 1 << 16;

/// How much of a store may be used.
#[derive(Clone, Copy)]
pub struct Space {
    /// The operator's limit.
    pub limit_bytes: u64,
    /// Whether the disk has filled up below that limit.
    pub is_full: bool,
}

impl Space {
    fn percent(self, share: u64) -> u64 {
        (u128::from(self.limit_bytes) * u128::from(share) / 100) as u64
    }

    /// How much can be written before another survey is due, after one has left `used_bytes`.
    pub fn headroom(self, used_bytes: u64) -> u64 {
        self.percent(90).saturating_sub(used_bytes).max(self.percent(2))
    }
}

/// The candidates for removal that a survey has found.
pub struct Eviction {
    space: Space,
    /// What the store takes in all.
    pub used_bytes: u64,
    candidates: BinaryHeap<Candidate>,
    /// Whether the most valuable ones were left out, because there were too many.
    is_partial: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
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

impl Eviction {
    pub(super) fn new(space: Space, used_bytes: u64) -> Self {
        Self { space, used_bytes, candidates: BinaryHeap::new(), is_partial: false }
    }

    /// Whether the store is short of space. If it is not, no candidate is kept.
    pub fn is_needed(&self) -> bool {
        self.space.is_full || self.used_bytes > self.space.percent(90)
    }

    /// Notes a piece that no record names.
    pub fn add_history(&mut self, room: &Label, piece: Piece, written: UnixTime, bytes: u64) {
        self.add(Rank::History(written), room, Chore::Remove(piece), bytes);
    }

    pub(super) fn add_room(
        &mut self,
        record: &Record,
        record_bytes: u64,
        size: impl Fn(&Piece) -> u64,
    ) {
        let mut add = |rank, chore, bytes| self.add(rank, &record.room, chore, bytes);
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
    }

    fn add(&mut self, rank: Rank, room: &Label, chore: Chore, bytes: u64) {
        if !self.is_needed() {
            return;
        }
        self.candidates.push(Candidate { rank, room: room.clone(), chore, bytes });
        if self.candidates.len() > MAX_CANDIDATES {
            self.candidates.pop();
            self.is_partial = true;
        }
    }

    /// Has `tidy` remove history and then rooms until there is space, and returns how much can be
    /// written before the next survey. Each kind goes well past its threshold, since a survey takes
    /// as long as the store is large.
    pub async fn run(self, mut tidy: impl AsyncFnMut(Label, Chore) -> bool) -> u64 {
        let (space, mut candidates) = (self.space, self.candidates.into_sorted_vec());
        // Removing the last match would make space for nothing better.
        candidates.pop_if(|best| !self.is_partial && matches!(best.rank, Rank::Match(_)));
        let (mut used, mut removed) = (self.used_bytes, 0);
        let history_goal = if used > space.percent(90) { space.percent(80) } else { used };
        let full_goal = used.saturating_sub(if space.is_full { FREED_WHEN_FULL_BYTES } else { 0 });
        let mut room_goal = None;
        for Candidate { rank, room, chore, bytes } in candidates {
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
        // The candidates ran out before the store had space, so any write makes the next survey due.
        let is_unfinished = self.is_partial && used < self.used_bytes && used > space.percent(90);
        if is_unfinished { 0 } else { space.headroom(used) }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    /// Offers a log of one byte for each time in `written`. Returns the headroom, and the times of
    /// the logs that went.
    fn evict(limit_bytes: u64, written: &[UnixTime]) -> (u64, Vec<UnixTime>) {
        let space = Space { limit_bytes, is_full: false };
        let mut eviction = Eviction::new(space, written.len() as u64);
        let room = "den".parse().unwrap();
        for &time in written {
            eviction.add_history(&room, Piece::Log(time.to_string()), time, 1);
        }
        let mut removed = Vec::new();
        let run = eviction.run(async |_, chore| {
            let Chore::Remove(Piece::Log(name)) = chore else { panic!("{chore:?}") };
            removed.push(name.parse().unwrap());
            true
        });
        (run.now_or_never().unwrap(), removed)
    }

    #[test]
    fn more_history_than_one_survey_holds_goes_oldest_first_over_several_surveys() {
        let mut written = Vec::from_iter((0..150_000).map(|at| at * 7919 % 150_000));
        let (headroom, removed) = evict(50_000, &written);
        assert!(headroom == 0 && removed.into_iter().eq(0..65_536));

        written.retain(|time| *time >= 65_536);
        let (headroom, removed) = evict(50_000, &written);
        assert!(headroom == 5_000 && removed.into_iter().eq(65_536..110_000));
    }
}
