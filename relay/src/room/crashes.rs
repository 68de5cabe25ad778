//! A tick in which the game crashes: finding out whether it does so for everybody, and going back.

use tickwire_protocol::wire::{TickCodec, ToClient};
use tickwire_protocol::{Line, Time};
use tickwire_sim::{Event, Invalid, PlayerId, Tick, TickEvents};

use super::joining::StartFrom;
use super::member::Progress;
use super::{Room, Tail};
use crate::limits::CRASH_PATIENCE;
use crate::{Count, Output};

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
        member.progress = Progress::Crashed(tick);
        // If others get through, their next snapshot takes this client past the tick.
        self.stream.sync_wanted |= !member.keeps_failing(now);
        member.note_failure(now);
        self.stream.crash_deadline.get_or_insert(now + CRASH_PATIENCE);
        Ok(())
    }

    pub(super) fn tend_crashes(&mut self, now: Time) {
        let Some(deadline) = self.stream.crash_deadline else { return };
        let base = self.stream.snapshots.latest().tick();
        for id in self.members_where(|it| it.crashed_at().is_some_and(|tick| tick <= base)) {
            self.start(id, StartFrom::LatestAsRepair);
        }
        if self.members.values().all(|member| member.crashed_at().is_none()) {
            self.stream.crash_deadline = None;
            return;
        }

        let voters = self.crash_voters();
        let crashed = voters.iter().filter_map(|id| self.members.get(id)?.crashed_at()).max();
        match crashed.map(|tick| (tick, self.count_crash(tick, &voters))) {
            // The time starts again, or a liar would only have to wait for a rival's next outage.
            None | Some((_, Outcome::Refuted)) => {
                self.stream.crash_deadline = Some(now + CRASH_PATIENCE);
            }
            Some((tick, Outcome::Awaited(awaited))) if now < deadline && !awaited.is_empty() => {
                awaited.into_iter().for_each(|id| self.probe(id, tick));
            }
            Some((tick, _)) => self.recover(tick, now),
        }
    }

    /// The referee alone, or else those who are seated, present or not, or else the spectators.
    fn crash_voters(&self) -> Vec<PlayerId> {
        let referee = self.terms.referee.filter(|id| self.members.contains_key(id));
        let seated = self.roster().players().iter().map(|player| player.id);
        match referee {
            Some(referee) => vec![referee],
            None if seated.len() > 0 => seated.collect(),
            None => self.members.keys().copied().collect(),
        }
    }

    fn count_crash(&self, tick: Tick, voters: &[PlayerId]) -> Outcome {
        let mut awaited = Vec::new();
        for id in voters {
            match self.members.get(id) {
                Some(member) if !member.has_state() => {}
                Some(member) if member.passed >= tick => return Outcome::Refuted,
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
        // The fatal tick's own commands are the likeliest cause. Failing those, it is an earlier one.
        let sound = [tick - 1, base].into_iter().find(|from| has_commands(*from));
        self.outputs.push_back(Output::Count(Count::Crash { has_stopped: sound.is_none() }));
        self.stream.crash_deadline = None;
        let Some(sound) = sound else {
            tracing::error!(%room, tick, "the game crashes with no commands too, so the room has stopped: `admin restore` takes it back, and `admin reset` starts it afresh");
            return self.dismiss_all(&ToClient::Stopped(tick), now);
        };
        tracing::warn!(%room, tick, back_to = sound, "the game has crashed, so the room goes back and on without its commands");
        // New links leave nothing under way that belongs to the old branch.
        self.dismiss_all(
            &ToClient::Closing("the game has crashed, so the room goes back".into()),
            now,
        );
        let tail = self.without_commands_after(sound).expect("only sound messages are kept");
        self.branch_after_crash(tail, sound);
        self.excerpt().lines.into_iter().for_each(|line| self.write(line));
    }

    /// The stream as it would have been with no commands after `sound`. Players still come and go
    /// in it as they did, so everybody keeps their seat.
    fn without_commands_after(&self, sound: Tick) -> Result<Tail, Invalid> {
        let base = self.stream.snapshots.latest();
        let mut tail =
            Tail::new(self.header.clone(), self.lineage.clone(), base.checkpoint.clone());
        tail.leavers = self.stream.seats.leavers().clone();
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
