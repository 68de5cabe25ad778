//! A tick in which the game crashes: finding out whether it does so for everybody, and going back.

use tickwire_protocol::wire::{TickCodec, ToClient};
use tickwire_protocol::{Line, Time};
use tickwire_sim::{Event, Invalid, PlayerId, Tick, TickEvents};

use super::joining::StartFrom;
use super::member::Progress;
use super::{Room, Tail};
use crate::limits::{CRASH_PATIENCE, RECOVERY_AT_MOST_EVERY};
use crate::{Count, Output};

/// A claim of a crash that is being judged.
#[derive(Clone, Copy)]
pub struct Trial {
    tick: Tick,
    /// Until when the voters who have yet to say are waited for.
    deadline: Time,
}

/// What has come of dropping every command since the snapshot at a tick.
pub enum LastResort {
    /// The stream as it was before, in case that does not help.
    Tried(Box<Tail>),
    /// It did not, so the stream has been put back.
    Failed(Tick),
}

impl LastResort {
    pub fn is_outlived_at(&self, tick: Tick) -> bool {
        matches!(self, Self::Tried(tail) if tick > tail.position().tick)
    }
}

/// What the voters say of the latest tick that one of them has crashed in.
enum Outcome {
    /// Somebody has got through it, so the fault is in the machines that have not.
    Refuted,
    /// These have yet to say.
    Awaited(Vec<PlayerId>),
}

impl Room {
    pub(super) fn handle_crash(
        &mut self,
        id: PlayerId,
        tick: Tick,
        now: Time,
    ) -> Result<(), Invalid> {
        if tick > self.stream.tick {
            return Err(Invalid::new("a crash was reported in a tick that has yet to close"));
        }
        let Some(member) = self.members.get_mut(&id).filter(|it| it.has_state()) else {
            return Ok(());
        };
        if member.base.is_some_and(|(_, base)| tick <= base) {
            return Err(Invalid::new("a crash was reported in a tick that was never sent"));
        }
        member.progress = Progress::Crashed(tick);
        // If others get through, their next snapshot takes this client past the tick.
        let wants_sync = !member.keeps_failing(now);
        member.note_failure(now);
        if wants_sync {
            self.want_sync_for(id, now);
        }
        self.stream.trial.get_or_insert(Trial { tick, deadline: now + CRASH_PATIENCE });
        Ok(())
    }

    pub(super) fn tend_crashes(&mut self, now: Time) {
        let Some(trial) = self.stream.trial else { return };
        let base = self.stream.snapshots.latest().tick();
        for id in self.members_where(|it| it.crashed_at().is_some_and(|tick| tick <= base)) {
            self.start(id, StartFrom::LatestAsRepair);
        }
        if self.members.values().all(|member| member.crashed_at().is_none()) {
            self.stream.trial = None;
            return;
        }

        let voters = self.crash_voters();
        let crashed = voters.iter().filter_map(|id| self.members.get(id)?.crashed_at()).max();
        let tick = crashed.unwrap_or(trial.tick);
        let outcome = crashed.map_or(Outcome::Refuted, |tick| self.count_crash(tick, &voters));
        // The time starts again, or a liar would only have to wait for a rival's next outage, or to
        // keep claiming a tick that the rival has yet to be asked about.
        let is_anew = tick != trial.tick || matches!(outcome, Outcome::Refuted);
        let deadline = if is_anew { now + CRASH_PATIENCE } else { trial.deadline };
        self.stream.trial = Some(Trial { tick, deadline });
        match outcome {
            Outcome::Awaited(awaited) if now < deadline && !awaited.is_empty() => {
                awaited.into_iter().for_each(|id| self.probe(id, tick));
            }
            Outcome::Awaited(_) if now >= self.next_recovery => self.recover(tick, now),
            _ => {}
        }
    }

    /// Whether the game crashes here whatever its players do.
    pub(super) fn has_stopped(&self) -> bool {
        matches!(self.stream.last_resort, Some(LastResort::Failed(_)))
    }

    /// The referee alone, or else those who are seated, present or not, or else the spectators.
    fn crash_voters(&self) -> Vec<PlayerId> {
        let referee = self.terms.referee.filter(|id| self.members.contains_key(id));
        let seated = self.seated_connections();
        match referee {
            Some(referee) => vec![referee],
            None if !seated.is_empty() => seated,
            None => self.members.keys().copied().collect(),
        }
    }

    fn count_crash(&self, tick: Tick, voters: &[PlayerId]) -> Outcome {
        let mut awaited = Vec::new();
        for id in voters {
            match self.members.get(id) {
                Some(member) if !member.has_state() => {}
                Some(member) if member.passed >= tick => return Outcome::Refuted,
                None if self.stream.seats.passed(*id) >= tick => return Outcome::Refuted,
                _ => awaited.push(*id),
            }
        }
        Outcome::Awaited(awaited)
    }

    /// Hashes show who has got through, but a paused room asks for none.
    fn probe(&mut self, id: PlayerId, tick: Tick) {
        if self.members.get_mut(&id).is_some_and(|it| it.probed.replace(tick) != Some(tick)) {
            self.send(id, &ToClient::Probe(tick));
        }
    }

    /// Nobody gets through `tick`.
    fn recover(&mut self, tick: Tick, now: Time) {
        let (room, lines) = (self.header.room.clone(), self.excerpt().lines);
        let base = self.stream.snapshots.latest().tick();
        let has_commands = |from: Tick| {
            lines.iter().any(|line| {
                matches!(line, Line::Tick(at, closed)
                    if (from + 1..=tick).contains(at) && closed.events.iter().any(is_command))
            })
        };
        let (before, is_hopeless) = match self.stream.last_resort.take() {
            Some(LastResort::Tried(tail)) if tail.base_tick() == base => (Some(*tail), false),
            last => (None, matches!(last, Some(LastResort::Failed(at)) if at == base)),
        };
        // A result may have been posted, so the ticks that led to it stay as they are.
        let floor = base.max(self.stream.ledger.last_tick());
        // The fatal tick's own commands are the likeliest cause. Failing those, it is an earlier one.
        let is_earlier = tick <= floor || !has_commands(tick - 1);
        let sound = if is_earlier { floor } else { tick - 1 };
        let has_stopped = is_earlier && (is_hopeless || !has_commands(floor));
        self.outputs.push_back(Output::Count(Count::Crash { has_stopped }));
        (self.stream.trial, self.next_recovery) = (None, now + RECOVERY_AT_MOST_EVERY);
        if has_stopped {
            tracing::error!(%room, tick, "the game crashes with no commands too, so the room has stopped: a mended game goes on, `admin restore` takes it back, and `admin reset` starts it afresh");
            self.dismiss_all(&ToClient::Stopped(tick), now);
            // The commands were not to blame, so a mended game is to find them.
            before.into_iter().for_each(|tail| self.branch_after_crash(tail, base, now));
            self.stream.last_resort = Some(LastResort::Failed(base));
            return;
        }
        tracing::warn!(%room, tick, back_to = sound, "the game has crashed, so the room goes back and on without its commands");
        // New links leave nothing under way that belongs to the old branch.
        let words = ToClient::Closing("the game has crashed, so the room goes back".into());
        self.dismiss_all(&words, now);
        let copy = |to| self.without_commands_after(to).expect("only sound messages are kept");
        let before = before.or_else(|| is_earlier.then(|| copy(self.stream.tick)));
        self.branch_after_crash(copy(sound), sound, now);
        self.stream.last_resort = before.map(|tail| LastResort::Tried(Box::new(tail)));
    }

    /// The stream as it would have been with no commands after `sound`. Players still come and go
    /// in it as they did, so everybody keeps their seat.
    fn without_commands_after(&self, sound: Tick) -> Result<Tail, Invalid> {
        let base = self.stream.snapshots.latest();
        let mut tail =
            Tail::new(self.header.clone(), self.lineage.clone(), base.checkpoint.clone());
        tail.leavers = self.stream.seats.leavers().clone();
        tail.ledger = self.stream.ledger.clone();
        let (mut reader, mut writer) = (TickCodec::default(), TickCodec::default());
        for bytes in self.stream.history.after(base.tick()) {
            let message = match ToClient::decode(&bytes)? {
                ToClient::Tick(bytes) => {
                    let TickEvents { mut events, sync } = reader.decode(&bytes)?;
                    events.retain(|event| tail.position().tick < sound || !is_command(event));
                    ToClient::Tick(writer.encode(&TickEvents { events, sync }))
                }
                ToClient::Settled(tick, _) | ToClient::Dispute(tick, _) if tick > sound => continue,
                message => message,
            };
            tail.push_unbounded(&message, &message.encode())?;
        }
        Ok(tail)
    }
}

fn is_command<C>(event: &Event<C>) -> bool {
    matches!(event, Event::Do { .. })
}
