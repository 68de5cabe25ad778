//! What a room does on each beat of its clock.

use tickwire_protocol::wire::limits::SMALL_COMMAND_BYTES;
use tickwire_protocol::wire::{Seating, ToClient};
use tickwire_protocol::{Line, Time};
use tickwire_sim::{Event, Tick, TickEvents};

use super::member::Member;
use super::{News, Room};
use crate::limits::{
    MAX_HISTORY_TIME, PAUSED_TICK_AT_MOST_EVERY, QUIET_LINE_EVERY, RESUME_TIME, SILENCE_UNTIL_AWAY,
    SYNC_AFTER_SHARE, SYNC_AT_MOST_EVERY, SYNC_EVERY,
};
use crate::{Cause, Count, Output};

impl Room {
    /// Closes the ticks that are due.
    pub fn handle_timeout(&mut self, now: Time) {
        while let Some(due) = self.clock.as_mut().and_then(|clock| clock.beat(&self.header, now)) {
            let tick = self.stream.tick;
            self.answer_pings();
            self.notice_silence(now);
            self.settle_polls(now);
            self.tend_repairs(now);
            self.tend_referee(now);
            self.tend_crashes(now);
            self.tend_results(now);
            if self.clock.is_none() {
                break;
            }
            let history_fill = self.history_fill();
            if history_fill >= 2 {
                self.start_afresh("no client has supplied a snapshot", now);
            } else if history_fill == 0 || self.take_one_more_tick(now) {
                self.close_tick_unless_paused(now);
            }
            if self.stream.tick > tick {
                self.outputs.push_back(Output::Count(Count::Tick(due)));
                self.tend_speed(due, now);
            }
            self.tend_delay(now);
        }
        if self.clock.is_none() {
            // A room with no client closes only the ticks that its last commands and leaves need.
            while self.stream.seats.next_change(&self.header).is_some_and(|due| now >= due) {
                self.close_tick(now);
            }
            self.tend_results(now);
            self.tend_delay(now);
        }
    }

    /// At its history limit a room tries another sync when a client has just caught up, or when
    /// the last has come to nothing and somebody is there to ask.
    fn take_one_more_tick(&mut self, now: Time) -> bool {
        let stream = &mut self.stream;
        let came_to_nothing = stream.votes.is_empty() && !stream.snapshots.is_waiting();
        let is_free = |member: &Member| member.may_vote(now) && member.upload.is_none();
        std::mem::take(&mut stream.one_more_tick)
            || (came_to_nothing && self.members.values().any(is_free))
    }

    fn close_tick_unless_paused(&mut self, now: Time) {
        let stream = &mut self.stream;
        let refusals = stream.seats.turn_away(&self.header, stream.roster.locked, now);
        let change = stream.roster.paused.then(|| stream.seats.next_change(&self.header)).flatten();
        if !stream.roster.paused || stream.seats.is_resuming() {
            self.close_tick(now);
        } else if change.is_some_and(|due| now >= due.max(stream.next_paused_tick)) {
            stream.next_paused_tick = now + PAUSED_TICK_AT_MOST_EVERY;
            self.close_tick(now);
        }
        refusals.into_iter().for_each(|(id, seating)| self.tell(id, News::Seating(seating)));
    }

    fn close_tick(&mut self, now: Time) {
        let tick = self.stream.tick + 1;
        let limits = self.terms.limits.for_room(&self.header);
        if limits.command_bytes > SMALL_COMMAND_BYTES {
            self.stream.seats.send_large_commands(&self.header, tick, &mut self.stream.codec);
        }
        let (events, news) =
            self.stream.seats.close_tick(&self.header, &self.stream.roster, tick, &limits, now);
        let (was_played, mut has_join) = (!self.stream.roster.players().is_empty(), false);
        self.stream.ledger.follow(tick, &events, &self.stream.roster);
        for event in &events {
            let applied = self.stream.roster.apply(event);
            debug_assert!(applied, "the seats and the roster disagree about {event:?}");
            has_join |= matches!(event, Event::Join { .. });
        }
        self.stream.sync_wanted |= has_join;
        let events = TickEvents { events, sync: self.take_sync(tick) };
        self.stream.tick = tick;

        let message = ToClient::Tick(self.stream.codec.encode(&events));
        self.broadcast(&message);
        if let Some(line) = Line::for_tick(&self.header, tick, &events) {
            self.stream.written = tick;
            self.write(line);
        } else if tick - self.stream.written >= self.header.ticks_in(QUIET_LINE_EVERY) {
            self.write_quiet();
        }
        news.iter().for_each(|&(id, news)| self.tell(id, news));
        if self.delay.is_some() {
            news.iter().for_each(|&(id, _)| self.regroup(id));
        }
        if !self.members.is_empty() && (events.sync || self.header.is_check(tick)) {
            self.open_poll(events.sync, now);
        }
        if events.sync || tick.is_multiple_of(self.header.rate.into()) {
            self.forget_old_history();
        }
        if has_join {
            self.note_sitting();
        }
        if was_played {
            self.note_played_tick();
        }
        self.save_if_due();
        for (player, news) in news {
            if let News::Seating(Seating::Watching { .. }) = news
                && let Some((id, _)) = self.member_of(player)
            {
                self.let_go(id, now);
            }
        }
    }

    /// Whether `tick` is a sync tick.
    fn take_sync(&mut self, tick: Tick) -> bool {
        let stream = &mut self.stream;
        let last = stream.last_sync.unwrap_or(stream.snapshots.latest().tick());
        let allowed =
            stream.last_sync.is_none() || tick - last >= self.header.ticks_in(SYNC_AT_MOST_EVERY);
        let wanted = stream.sync_wanted
            || tick - last >= self.header.ticks_in(SYNC_EVERY)
            || stream.history.bytes_after(last)
                >= self.terms.limits.history_bytes / SYNC_AFTER_SHARE;
        let sync = (allowed && wanted) || self.history_fill() > 0;
        if sync {
            self.stream.last_sync = Some(tick);
            self.stream.sync_wanted = false;
        }
        sync
    }

    /// How many times over the history since the latest snapshot has reached its limit.
    pub(super) fn history_fill(&self) -> u64 {
        let base = self.stream.snapshots.latest().tick();
        let by_bytes = self.stream.history.bytes_after(base) / self.terms.limits.history_bytes;
        let by_time = (self.stream.tick - base) / self.header.ticks_in(MAX_HISTORY_TIME);
        by_time.max(by_bytes as u64)
    }

    fn forget_old_history(&mut self) {
        let stream = &mut self.stream;
        let resumable = stream.tick.saturating_sub(self.header.ticks_in(RESUME_TIME));
        stream.history.forget_old(
            stream.snapshots.oldest().tick(),
            resumable,
            self.terms.limits.history_bytes,
        );
        while stream.settled.pop_front_if(|(tick, _)| *tick < resumable).is_some() {}
    }

    fn notice_silence(&mut self, now: Time) {
        if now < self.audience.all_heard_until {
            return;
        }
        let longest_unheard = self.members.values().map(|member| member.heard).min();
        self.audience.all_heard_until = longest_unheard.unwrap_or(now) + SILENCE_UNTIL_AWAY;
        let mut gone = Vec::new();
        for (&id, member) in self.members.iter().filter(|(_, member)| member.is_silent(now)) {
            self.stream.seats.mark_absent(id, now);
            if now - member.heard >= self.terms.limits.silence_time {
                gone.push(id);
            }
        }
        for id in gone {
            self.turn_out(id, Cause::Stalled.because("nothing was heard from this client"), now);
        }
    }
}
