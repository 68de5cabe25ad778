//! How a keeper answers the hub: reading the room, and changing which match it plays.

use tickwire_protocol::Header;
use tickwire_protocol::wire::Seal;
use tickwire_sim::Invalid;

use super::{Event, Keeper};
use crate::store::backend::{Backend, Fault, Piece, Result};
use crate::store::record::{Match, Record, UnixTime};
use crate::store::recovery::recover;
use crate::store::{Answer, Origin, Question, Request};
use crate::{Excerpt, Stored};

impl<B: Backend> Keeper<B> {
    pub(super) async fn answer(&mut self, question: Question, now: UnixTime) -> Answer {
        self.is_open = true;
        self.try_answer(question, now).await.unwrap_or_else(|fault| {
            let unknown = |why: &dyn std::fmt::Display| {
                let room = &self.room;
                Answer::Unknown(Invalid::new(format_args!(
                    "room {room} cannot be opened just now, so try again: {why}"
                )))
            };
            match fault {
                Fault::Elsewhere(Some(page)) => Answer::Elsewhere(page),
                Fault::Elsewhere(None) => unknown(&"another relay has taken it over"),
                Fault::Failed(why) => unknown(&why),
            }
        })
    }

    async fn try_answer(&mut self, question: Question, now: UnixTime) -> Result<Answer> {
        let Question { request, has_space, match_id } = question;
        self.load(has_space, now).await?;
        if !matches!(request, Request::Open | Request::Guard(_)) {
            self.settle(match_id, now).await?;
            self.finish_logs();
        }
        let mut record = self.draft()?;
        let no_room = || Invalid::new(format_args!("there is no room {}", self.room));
        let changed = match request {
            Request::Open => return self.open(record, match_id, now).await,
            Request::SetAside => {
                record.current = None;
                return self.open(record, match_id, now).await;
            }
            Request::BringBack(wanted, seal) => {
                record.bring_back(wanted, seal, match_id, now);
                return self.open(record, match_id.wrapping_add(1), now).await;
            }
            Request::Reset(header) => {
                let header = header.or(record.current.and_then(|current| current.header));
                let Some(mut header) = header else { return Ok(Answer::Declined(no_room())) };
                if header.missing_map().is_some()
                    && let Some(stored) = self.read_current(!match_id, now).await?
                {
                    header.fill_map(stored.tail.header().content.as_ref());
                }
                self.start_afresh(header, match_id, now).await?;
                return Ok(Answer::Changed(self.draft()?.claims()));
            }
            Request::Close => {
                record.holder().map(drop).map(|()| record.close(now)).ok_or_else(no_room)
            }
            Request::Restore(save) => match record.restore(save, match_id, now) {
                Ok(()) => self.check_restored(&record).await?,
                declined => declined,
            },
            Request::Guard(seal) => {
                let guarded = record.guard(seal).ok_or_else(no_room);
                self.restrict_logs(&record, seal);
                guarded
            }
        };
        if let Err(why) = changed {
            return Ok(Answer::Declined(why));
        }
        let claims = record.claims();
        self.commit(record).await.map(|()| Answer::Changed(claims))
    }

    /// Declines a restore that would not reach the save which it is for.
    async fn check_restored(
        &mut self,
        record: &Record,
    ) -> Result<std::result::Result<(), Invalid>> {
        let (Some(current), Some(it)) = (&record.current, record.current_match()) else {
            return Ok(Ok(()));
        };
        let reached =
            recover(&mut self.backend, current, it).await?.best.map(|it| it.metadata.tick);
        let wanted = it.saves.last().map_or(0, |save| save.tick);
        let why = "what is stored of that moment is damaged: choose another with --save";
        Ok(if reached >= Some(wanted) { Ok(()) } else { Err(Invalid::new(why)) })
    }

    /// Claims the room and reads its record, less the matches that have expired.
    pub(super) async fn load(&mut self, has_space: bool, now: UnixTime) -> Result<()> {
        if self.record.is_some() {
            return Ok(());
        }
        self.backend.claim(has_space).await?;
        let stored = self.backend.read_record().await?;
        let mut record = stored.unwrap_or_else(|| Record::new(self.room.clone()));
        self.record = Some(record.clone());

        self.policy.expire(&mut record, now);
        if self.record.as_ref() != Some(&record) {
            tracing::info!(room = %self.room, "a match has outlived --keep-time, and is removed");
            self.commit(record.clone()).await?;
        }
        record.upgrade_seals();
        // On a full disk the room still opens, and its next write stores the new seals.
        if self.record.as_ref() != Some(&record) && self.commit(record.clone()).await.is_err() {
            self.record = Some(record);
        }
        Ok(())
    }

    async fn open(&mut self, record: Record, match_id: u64, now: UnixTime) -> Result<Answer> {
        if self.record.as_ref() != Some(&record) {
            self.commit(record).await?;
        }
        let current = self.read_current(match_id, now).await?;
        Ok(Answer::Found(current.map(Box::new), self.draft()?.claims()))
    }

    /// Gives the current match a header in the record, and a save that is as far as its last log.
    pub(super) async fn settle(&mut self, match_id: u64, now: UnixTime) -> Result<()> {
        if self.record.as_ref().is_some_and(Record::is_unsettled)
            && let Some(stored) = self.read_current(!match_id, now).await?
        {
            if !stored.is_saved {
                return self.save(&stored.excerpt(), now).await;
            }
            // Saving it again would give the save another number.
            let mut record = self.draft()?;
            record.update(Some(stored.tail.header()), &stored.metadata, now).is_saved = true;
            self.commit(record).await?;
        }
        Ok(())
    }

    /// Reads the current match up to its last sound point. If it has none, another takes its place.
    async fn read_current(&mut self, match_id: u64, now: UnixTime) -> Result<Option<Stored>> {
        let mut record = self.draft()?;
        let (Some(current), Some(it)) = (&record.current, record.current_match()) else {
            return Ok(None);
        };
        let recovery = recover(&mut self.backend, current, it).await?;
        let (room, tick) = (&self.room, recovery.best.as_ref().map(|it| it.tail.position().tick));
        for (piece, why) in &recovery.damage {
            let (Piece::Log(name) | Piece::Save(name)) = piece;
            let kind = if matches!(piece, Piece::Log(_)) { "log" } else { "save" };
            tracing::warn!(%room, tick, "a {kind} is damaged, and is kept as it is; the room goes on from its last sound point: {name}: {why}");
            self.damaged_logs.push(name.clone());
            self.events.push(Event::Damaged);
        }
        self.useless_logs = recovery.useless_logs;
        if recovery.best.is_some() {
            return Ok(recovery.best);
        }

        tracing::error!(%room, "nothing of the room's match is sound, so it starts afresh under its password");
        if let Some(header) = current.header.as_ref().and(recovery.header) {
            self.start_afresh(header, match_id, now).await?;
            return Box::pin(self.read_current(match_id.wrapping_add(1), now)).await;
        }
        record.current_match_mut().into_iter().for_each(|lost| lost.origin = None);
        record.current = None;
        self.commit(record).await.map(|()| None)
    }

    async fn start_afresh(&mut self, mut header: Header, id: u64, now: UnixTime) -> Result<()> {
        header.epoch = header.epoch.wrapping_add(1);
        self.save(&Excerpt::at_tick_0(header, id), now).await
    }

    fn restrict_logs(&mut self, record: &Record, seal: Option<Seal>) {
        let logs = record.matches.iter().flat_map(|it| &it.logs).filter(|_| seal.is_some());
        logs.for_each(|log| self.backend.restrict_log(log));
    }

    /// The record as it is stored, whichever relay has the room. This writes nothing.
    pub async fn describe(&mut self) -> Result<Option<Record>> {
        let Some(mut record) = self.backend.read_record().await? else { return Ok(None) };
        let is_unread = |it: &&Match| it.origin.is_none();
        if let (Some(current), Some(it)) =
            (&record.current, record.current_match().filter(is_unread))
        {
            let best = recover(&mut self.backend, current, it).await?.best;
            let origin = best.map(|stored| Origin::of(stored.tail.header()));
            record.current_match_mut().into_iter().for_each(|it| it.origin.clone_from(&origin));
        }
        Ok(Some(record))
    }
}
