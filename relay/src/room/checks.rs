//! Settling on the true hash, and repairing those who had another.

use tickwire_protocol::wire::ToClient;
use tickwire_protocol::{Line, Time};
use tickwire_sim::{PlayerId, StateHash, Tick};

use super::Room;
use super::joining::StartFrom;
use super::member::{Member, Progress};
use super::vote::{Tally, Vote};
use crate::Output;
use crate::limits::{REDO_TIME, REPAIR_PATIENCE, SPECTATORS_SYNC_RATE, SYNC_EVERY};

impl Room {
    pub(super) fn open_poll(&mut self, sync: bool, now: Time) {
        let may_vote =
            |id: &PlayerId| self.members.get(id).is_some_and(|member| member.may_vote(now));
        let mut voters = self.seated_connections();
        voters.retain(may_vote);
        if voters.is_empty() {
            voters = self.members.keys().copied().filter(may_vote).collect();
            voters.sort_by_key(|id| self.members[id].arrival);
        }
        let roster = sync.then(|| self.stream.roster.clone());
        let vote = Vote::open(self.stream.tick, roster, voters, now);
        self.stream.votes.push_back(vote.after(self.stream.votes.back()));
    }

    pub(super) fn handle_report(&mut self, id: PlayerId, tick: Tick, hash: StateHash, now: Time) {
        let Some(member) = self.members.get_mut(&id).filter(|member| member.has_state()) else {
            return;
        };
        member.passed = member.passed.max(tick);
        let stream = &mut self.stream;
        if let Ok(index) = stream.votes.binary_search_by_key(&tick, |vote| vote.tick) {
            stream.votes[index].report(id, hash, member.reputation(now));
            // A result that waits for the next tick shares its packet. A snapshot is worth hurrying
            // for, unless the room is so large that counting each time would be slow.
            if stream.votes[index].sync.is_some() && self.members.len() <= 16 {
                self.settle_polls(now);
            }
        } else if tick > member.answers_after
            && let Ok(index) = stream.settled.binary_search_by_key(&tick, |(tick, _)| *tick)
        {
            let settled = stream.settled[index].1;
            self.judge(id, tick, hash, settled, now);
        }
    }

    /// Settles votes in order, so that the stream's checks rise.
    pub(super) fn settle_polls(&mut self, now: Time) {
        while let Some(vote) = self.stream.votes.front() {
            let ruling =
                self.terms.referee.and_then(|id| vote.ruling(id, self.has_sound_referee(), now));
            let may_report = |id| self.members.get(&id).is_some_and(Member::has_state);
            match ruling.unwrap_or_else(|| vote.count(now, may_report)) {
                Tally::Open => break,
                Tally::Void => drop(self.stream.votes.pop_front()),
                Tally::Tied(sides) => self.redo(&sides, now),
                Tally::Agreed(hash) => self.settle(hash, now),
                Tally::Disputed(hash, sides) => {
                    self.announce_dispute(vote.tick, &sides);
                    self.settle(hash, now);
                }
            }
        }
        self.ask_for_uploads(now);
    }

    /// With nobody left to wait for or to simulate again, only plain agreement is recorded.
    pub(super) fn settle_last_polls(&mut self, now: Time) {
        while let Some(vote) = self.stream.votes.front() {
            match vote.count(now + REDO_TIME, |_| false) {
                Tally::Agreed(hash) if vote.has_majority(hash) && self.terms.referee.is_none() => {
                    self.settle(hash, now)
                }
                _ => drop(self.stream.votes.pop_front()),
            }
        }
    }

    fn redo(&mut self, sides: &[PlayerId], now: Time) {
        self.stream.votes.iter_mut().for_each(|vote| vote.redo(sides, now));
        for &id in sides {
            // One that is starting over will report again anyway.
            let Some(member) = self.members.get_mut(&id).filter(|member| member.keeps_up()) else {
                continue;
            };
            member.round += 1;
            member.answers_after =
                self.stream.settled.back().map_or(0, |(tick, _)| *tick).max(member.answers_after);
            let round = member.round;
            self.send(id, &ToClient::Redo { round });
        }
    }

    fn announce_dispute(&mut self, tick: Tick, sides: &[PlayerId]) {
        let is_side = |player| sides.iter().any(|side| side.local_number(player).is_some());
        let players = self.stream.roster.players().iter().filter(|player| is_side(player.id));
        let seats: Vec<_> = players.map(|player| player.seat).collect();
        tracing::warn!(room = %self.header.room, tick, "a check stayed tied");
        self.broadcast(&ToClient::Dispute(tick, seats.clone()));
        self.write(Line::Dispute(tick, seats));
    }

    fn settle(&mut self, hash: StateHash, now: Time) {
        let Some(mut vote) = self.stream.votes.pop_front() else { return };
        let tick = vote.tick;
        self.stream.settled.push_back((tick, hash));
        self.delay.iter_mut().for_each(|delay| delay.settled.push_back((tick, hash)));
        // A sync past the ticks that were changed shows that dropping their commands has helped.
        self.stream.last_resort.take_if(|it| vote.sync.is_some() && it.is_outlived_at(tick));
        self.broadcast(&ToClient::Settled(tick, hash));
        if self.header.is_check(tick) {
            self.write(Line::Check(tick, hash));
        }
        if let Some(roster) = vote.sync.take() {
            self.stream.snapshots.want(tick, hash, roster, now);
        }
        for (id, reported) in vote.reports() {
            self.judge(id, tick, reported, hash, now);
        }
    }

    fn judge(
        &mut self,
        id: PlayerId,
        tick: Tick,
        reported: StateHash,
        settled: StateHash,
        now: Time,
    ) {
        if reported == settled {
            self.stream.snapshots.loaded(tick, id);
            // The room has settled on this client's state, so there is nothing left to repair.
            if let Some(member) = self.members.get_mut(&id)
                && matches!(member.progress, Progress::Wrong { tick: failed, .. } if failed < tick)
            {
                member.progress = Progress::CaughtUp;
            }
            return;
        }
        if self.terms.referee == Some(id) {
            return;
        }
        self.stream.votes.iter_mut().for_each(|vote| vote.doubt(id));
        let Some(member) = self.members.get_mut(&id).filter(|member| member.is_sound()) else {
            return;
        };
        tracing::info!(room = %self.header.room, tick, "a client failed a check");
        self.outputs.push_back(Output::Count(crate::Count::FailedCheck));
        member.note_failure(now);
        self.audience.may_need_repair = true;
        if member.keeps_failing(now) {
            member.progress =
                Progress::Wrong { tick, patience_ends: now + SYNC_EVERY + REPAIR_PATIENCE };
            self.send(id, &ToClient::KeepsFailing);
        } else {
            member.progress = Progress::Wrong { tick, patience_ends: now + REPAIR_PATIENCE };
            if self.stream.last_sync.is_none_or(|last| last < tick) {
                self.want_sync_for(id, now);
            }
            self.want_evidence(id, tick, settled, now);
        }
    }

    /// A sync makes every client reload, so spectators who need one share a slow allowance.
    pub(super) fn want_sync_for(&mut self, id: PlayerId, now: Time) {
        self.stream.sync_wanted |= self.is_seated(id)
            || self.terms.referee == Some(id)
            || self.spectators_syncs.spend(SPECTATORS_SYNC_RATE, now);
    }

    pub(super) fn tend_repairs(&mut self, now: Time) {
        if !self.audience.may_need_repair {
            return;
        }
        self.audience.may_need_repair =
            !self.members.values().all(|it| it.is_sound() || it.is_delayed());
        let latest = self.stream.snapshots.latest().tick();
        let due = |member: &Member| matches!(member.progress, Progress::Wrong { tick, patience_ends } if latest >= tick || now >= patience_ends);
        for id in self.members_where(due) {
            self.start(id, StartFrom::LatestAsRepair);
        }
        if self.is_unjoinable() {
            self.start_afresh("none of its snapshots loads", now);
        }
    }

    pub(super) fn members_where(&self, wanted: impl Fn(&Member) -> bool) -> Vec<PlayerId> {
        self.members.iter().filter(|(_, member)| wanted(member)).map(|(id, _)| *id).collect()
    }
}
