//! What a keeper does for the store's upkeep. A chore comes from a survey that may be out of date,
//! so the keeper decides anew whether it is safe.

use super::{Event, Keeper, Policy};
use crate::Metadata;
use crate::limits::SITTING_KEEP_TIME;
use crate::store::backend::{Backend, Fault, Piece, Result};
use crate::store::record::{Current, Match, Record, UnixTime};
use crate::store::recovery::recover;

/// One step of a store's upkeep.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Chore {
    /// Remove what has expired, and save a match that a crash or an earlier release left in a log.
    /// The number is a random id, in case another match has to take its place.
    Settle(u64),
    /// Forget the result with this id, which the webhook has taken.
    Posted(String),
    /// Remove a log or a save, unless it is a match's latest state.
    Remove(Piece),
    /// Remove the match with this id, unless it has been played for longer than this.
    Evict {
        /// Which.
        id: u64,
        /// As the survey found it.
        played_ms: u64,
    },
}

impl Policy {
    /// Whether a match has outlived the time to keep it.
    pub fn has_expired(&self, it: &Match, now: UnixTime) -> bool {
        let time =
            if it.is_one_sitting { SITTING_KEEP_TIME.min(self.keep_time) } else { self.keep_time };
        now.saturating_sub(it.touched) > time.as_secs()
    }

    /// Removes the matches that have, but for the standing room's.
    pub fn expire(&self, record: &mut Record, now: UnixTime) {
        if !record.unposted.is_empty() {
            return;
        }
        let is_standing = self.standing_room.as_ref() == Some(&record.room);
        // Nobody knows how recent a log's last line is until it has been read and saved.
        record.remove_matches(|it, is_current| {
            self.has_expired(it, now) && !(is_current && (is_standing || !it.is_saved))
        });
    }
}

impl<B: Backend> Keeper<B> {
    /// Does a chore, and returns whether no other room need make up for its space.
    pub async fn tidy(&mut self, chore: Chore, now: UnixTime) -> bool {
        let done = self.try_tidy(chore, now).await;
        if !self.is_open {
            self.release().await;
        }
        done.unwrap_or_else(|fault| {
            if let Fault::Failed(why) = fault {
                tracing::warn!(room = %self.room, "the room cannot be tidied just now: {why}");
            }
            // Better rooms must not go because this one cannot be reached.
            true
        })
    }

    async fn try_tidy(&mut self, chore: Chore, now: UnixTime) -> Result<bool> {
        if self.policy.keeps_rooms {
            self.load(true, now).await?;
        }
        match chore {
            Chore::Remove(piece) => self.remove(piece).await,
            _ if !self.policy.keeps_rooms => Ok(false),
            Chore::Posted(id) => {
                let mut record = self.draft()?;
                record.unposted.retain(|posting| posting.id != id);
                self.commit(record).await.map(|()| true)
            }
            Chore::Settle(_) if self.is_open => Ok(false),
            Chore::Settle(match_id) => {
                self.report_unposted();
                self.settle(match_id, now).await?;
                self.finish_logs();
                Ok(true)
            }
            Chore::Evict { id, played_ms } => self.evict(id, played_ms).await,
        }
    }

    async fn remove(&mut self, piece: Piece) -> Result<bool> {
        let record = self.record.as_ref();
        let is_needed = record.is_some_and(|it| it.matches.iter().any(|it| it.needs(&piece)));
        let is_spare = !is_needed && record.is_some_and(|it| it.pieces().contains(&piece));
        let open = self.log.as_ref().filter(|log| piece == Piece::Log(log.name.clone()));
        if let Some(log) = open.filter(|_| !is_spare) {
            // Most of a long log is history, which can go once another log has begun.
            let is_long = log.bytes > 2 * log.opening_bytes;
            self.events.extend(is_long.then_some(Event::LogWanted));
            return Ok(is_long);
        } else if is_needed {
            return Ok(false);
        }
        let is_open = open.is_some();
        let mut lighter = None;
        if is_spare {
            let mut record = self.draft()?;
            let at = record.matches.iter().position(|it| it.pieces().any(|own| own == piece));
            record.remove_piece(&piece);
            if let Some(at) = at
                && !self.is_sound(&record, &record.matches[at]).await?
            {
                return Ok(false);
            }
            lighter = Some(record);
        }
        // If this fails, the record still names what is left, which may yet be needed.
        self.backend.remove(&piece).await?;
        if is_open {
            (self.log, self.lacks_log) = (None, true);
        }
        match lighter {
            Some(record) => self.commit(record).await.map(|()| true),
            None => Ok(true),
        }
    }

    /// Whether a match reads back whole. If it does not, it may need what was only a spare copy.
    async fn is_sound(&mut self, record: &Record, it: &Match) -> Result<bool> {
        let is_current = record.current_match().is_some_and(|current| current.id == it.id);
        let aside = Current { header: None, metadata: Metadata::new(it.id, 0) };
        let current = record.current.as_ref().filter(|_| is_current).unwrap_or(&aside);
        let recovery = recover(&mut self.backend, current, it).await?;
        Ok(recovery.best.is_some() && recovery.damage.is_empty())
    }

    async fn evict(&mut self, id: u64, played_ms: u64) -> Result<bool> {
        let mut record: Record = self.draft()?;
        let Some(it) = record.matches.iter().find(|it| it.id == id).cloned() else {
            return Ok(true);
        };
        let is_current = record.current_match().is_some_and(|current| current.id == id);
        let is_standing = self.policy.standing_room.as_ref() == Some(&self.room);
        if it.played_ms > played_ms
            || !record.unposted.is_empty()
            || (is_current && (is_standing || (self.is_open && !it.is_saved)))
        {
            return Ok(true);
        }
        record.remove_matches(|it, _| it.id == id);
        self.commit(record).await?;
        let game = it.origin.as_ref().map(|origin| origin.game.as_str());
        tracing::warn!(room = %self.room, game, played_s = played_ms / 1000, "the store is at its limit with no history left, so this room, the least played for its size, is removed");
        self.events.push(Event::Evicted);
        if is_current {
            self.lacks_log |= self.log.take().is_some();
        }
        for log in it.logs {
            self.backend.remove(&Piece::Log(log)).await?;
        }
        Ok(true)
    }
}
