//! A client's frame: the link, the ticks that are due, and the prediction.

use std::time::Duration;

use tickwire_protocol::wire::limits::PING_INTERVAL;
use tickwire_protocol::wire::{Ping, ToRelay};
use tickwire_protocol::{Crash, Time, unwind};
use tickwire_sim::{Invalid, Tick, TickEvents};

use super::loading::Download;
use super::opening::Link;
use super::{Core, HORIZON, Phase, Transmit};
use crate::clock::Moment;
use crate::confirmed::Advanced;
use crate::damage::damage;
use crate::inbox::Item;
use crate::pace::Pace;
use crate::prediction::{Prediction, guess};
use crate::session::Action;
use crate::stats::ease;
use crate::{Failure, Notice, Status};

/// The most that one update spends on ticks. It only binds while catching up, when nearly all the
/// time should go to that and a few frames a second are enough.
const UPDATE_TIME: Duration = Duration::from_millis(200);
/// No tick is held back for longer than this, whatever the clock says.
const MAX_BUFFER: Duration = Duration::from_secs(1);
/// A live client with more than this to run is catching up again.
const BEHIND: Duration = Duration::from_secs(2);
/// A client that is losing time on more than this asks for a snapshot instead.
const FAR_BEHIND: Duration = Duration::from_secs(3);
/// An update does one slice of hashing and zipping for each such time since the last.
const SLICE_EVERY: Duration = Duration::from_micros(16_667);
/// How much later than predicted an effect can happen, and still be the same one.
const EFFECT_PATIENCE: Duration = Duration::from_millis(300);

impl Core {
    pub fn update(&mut self, clock: &mut dyn FnMut() -> Time) {
        if self.ended.is_some() {
            return;
        }
        let now = clock();
        let elapsed = now - std::mem::replace(&mut self.updated, now);
        self.tend_link(now);
        self.work_on_states(elapsed.div_duration_f32(SLICE_EVERY).round().max(1.0) as usize);
        if let Some(room) = &mut self.room {
            room.clock.update(now);
        }
        let mut ended = now;
        if !self.quitting {
            match self.run_due_ticks(now, clock).and_then(|ran| self.predict().map(|()| ran)) {
                Ok(ran) => {
                    ended = clock();
                    ease(&mut self.stats.prediction_time, ended - ran);
                }
                Err(why) => return self.fail(Failure::Game(why)),
            }
        }
        // It leaves only now, so the time that the ticks have taken is no part of the round trip.
        self.ping(ended);
    }

    fn tend_link(&mut self, now: Time) {
        match self.session.poll(now) {
            Some(_) if self.quitting && self.couch.is_empty() => self.end(Status::Left),
            Some(Action::GiveUp(_)) if self.quitting => self.give_up_goodbye(),
            Some(Action::GiveUp(failure)) => self.fail(failure),
            Some(Action::Dial) => {
                self.relays.choose();
                self.couch.new_link();
                (self.link, self.download) = (Link::Dialled, Download::default());
                self.transmits = [Transmit::Dial].into();
            }
            None => {}
        }
    }

    fn ping(&mut self, now: Time) {
        let backlog_ticks = self.stats.backlog_ticks.try_into().unwrap_or(u32::MAX);
        let Some(room) = self.room.as_mut().filter(|_| self.session.is_up()) else { return };
        self.stats.round_trip = room.clock.round_trip().unwrap_or(self.stats.round_trip);
        self.stats.jitter_buffer = room.clock.jitter_buffer();
        if now >= room.next_ping && room.clock.open_ping(now) {
            room.next_ping = now + PING_INTERVAL;
            let round_trip_ms = self.stats.round_trip.as_millis().try_into().unwrap_or(u16::MAX);
            let wants_lateness = self.wants_lateness;
            self.transmit(&ToRelay::Ping(Ping { backlog_ticks, round_trip_ms, wants_lateness }));
        }
    }

    /// The last tick that should have run by now, if there is a state to run ticks on.
    fn due_tick(&self) -> Option<Tick> {
        let room = self.room.as_ref()?;
        let head = self.inbox.head();
        let playout =
            room.clock.playout().filter(|_| self.options.smooth).map_or(head, |moment| moment.tick);
        let overdue = head.saturating_sub(room.header.ticks_in(MAX_BUFFER));
        let history = match room.phase {
            Phase::Loading(_) => return None,
            Phase::CatchingUp { to, .. } => to,
            Phase::Live => room.furthest,
        };
        Some(playout.max(overdue).max(history).min(head))
    }

    /// Returns when it has finished.
    fn run_due_ticks(
        &mut self,
        started: Time,
        clock: &mut dyn FnMut() -> Time,
    ) -> Result<Time, Invalid> {
        let Some(due) = self.due_tick() else { return Ok(started) };
        let (first, mut now) = (self.tick(), started);
        while now - started < UPDATE_TIME {
            match self.inbox.pop(self.tick() < due) {
                Some(Item::Tick(events)) => {
                    if let Some(crash) = self.run_tick(events, due)? {
                        self.handle_crash(crash);
                        return Ok(now);
                    }
                }
                Some(Item::Settled(tick, hash)) => self.settle(tick, hash),
                Some(Item::Dispute(tick, seats)) => self.report_dispute(tick, seats),
                Some(Item::Result(tick, outcome)) if tick <= self.tick() => {
                    self.report_result(tick, outcome)
                }
                Some(Item::Result(..)) => {}
                None => break,
            }
            now = clock();
        }
        if self.tick() > first {
            let each = (now - started).div_f64((self.tick() - first) as f64);
            ease(&mut self.stats.step_time, each);
        }
        self.claim_speed(self.tick() - first, started, now);
        self.stats.backlog_ticks = self.inbox.head() - self.tick();
        self.judge_progress(self.tick() - first, due.saturating_sub(self.tick()), started, now);
        self.answer_for_outcomes();
        let tick = self.tick();
        if let Some(probe) =
            self.room.as_mut().and_then(|room| room.probe.take_if(|at| tick >= *at))
        {
            self.transmit(&ToRelay::Passed(probe));
        }
        Ok(now)
    }

    fn run_tick(&mut self, events: TickEvents, due: Tick) -> Result<Option<Crash>, Invalid> {
        let (Some(room), Some(confirmed)) = (&mut self.room, &mut self.confirmed) else {
            return Ok(None);
        };
        let tick = confirmed.state().tick() + 1;
        if self.options.corrupt_at.is_some_and(|at| tick >= at)
            && damage(confirmed.state_mut(), &events)?
        {
            self.options.corrupt_at = None;
        }
        if let Some(recording) = &mut self.recording {
            recording.tick(&room.header, tick, &events);
        }
        if let Some((prediction, _)) = &mut self.prediction {
            prediction.confirm(tick, &events);
        }
        let (stepped, outcome) =
            match confirmed.advance(&room.header, events, self.options.smooth && tick == due)? {
                Advanced::Ran(stepped, outcome) => (stepped, outcome),
                Advanced::Crashed(crash) => return Ok(Some(*crash)),
            };
        // A newcomer is spared the noise of the past, but one who was there misses nothing.
        if tick > room.furthest && (matches!(room.phase, Phase::Live) || self.couch.has_seat()) {
            stepped.effects.into_iter().for_each(|(cause, it)| self.effects.confirm(it, cause));
            let patience = room.header.ticks_in(EFFECT_PATIENCE);
            self.effects.expire(tick, confirmed.state().roster(), patience);
        }
        if due - tick < Tick::from(self.game.describe().history_ticks) {
            self.history.push(confirmed.state());
        }
        room.furthest = room.furthest.max(tick);
        self.report_hashes();
        outcome.into_iter().for_each(|outcome| self.claim_outcome(tick, outcome));
        Ok(None)
    }

    /// The room finds out whether the others have crashed too, and sends a state to go on from.
    fn handle_crash(&mut self, crash: Crash) {
        self.report_every_hash();
        let Some(room) = &mut self.room else { return };
        let (round, tick) = (room.round, crash.tick());
        (room.phase, room.pace, self.prediction) = (Phase::Loading(None), None, None);
        (room.told_caught_up, room.has_crashed) = (false, true);
        let place = (room.lineage.at(tick).branch, tick);
        if self.last_crash.replace(place) != Some(place) {
            self.recording.iter_mut().for_each(|recording| recording.crashed(tick));
            self.crash = Some(crash);
            self.notify(Notice::Crashed(tick));
        }
        self.transmit(&ToRelay::Crashed { round, tick });
    }

    /// Tells the relay if the client cannot keep up, which may slow the room.
    fn claim_speed(&mut self, ran: u64, started: Time, now: Time) {
        let has_seat = self.couch.has_seat();
        let Some(room) = self.room.as_mut().filter(|room| room.told_caught_up || has_seat) else {
            return;
        };
        room.load.add(ran, now - started);
        let is_behind = room.pace.as_ref().is_some_and(Pace::is_lasting);
        if let Some(percent) = room.load.poll_speed(&room.header, is_behind, now) {
            self.transmit(&ToRelay::Speed(percent));
        }
    }

    /// `ran` ticks were run from `started` until `now`, and `left` more are due.
    fn judge_progress(&mut self, ran: u64, left: u64, started: Time, now: Time) {
        let (tick, head) = (self.tick(), self.inbox.head());
        let Some(room) = &mut self.room else { return };
        match room.phase {
            Phase::CatchingUp { to, .. } if left == 0 && tick >= to => room.phase = Phase::Live,
            Phase::Live if left > room.header.ticks_in(BEHIND) => {
                room.phase = Phase::CatchingUp { from: tick, to: head };
            }
            _ => {}
        }
        room.pace = (left > 0).then(|| Pace::strained(room.pace.take(), ran, started, now));

        let round = room.round;
        let is_newcomer = !room.told_caught_up && !room.sits_early && self.couch.wanted_seats() > 0;
        if let Some(pace) = &mut room.pace {
            if let Some(percent) = pace.too_slow(&room.header, room.speed_percent) {
                self.fail(Failure::TooSlow { percent });
            } else if is_newcomer && pace.gains_slowly(&room.header, left) {
                // Its join causes a sync, whose snapshot it is then sent.
                room.sits_early = true;
                self.transmit(&ToRelay::Skip(tick + left / 2));
                self.claim_former_seat();
            } else if left > room.header.ticks_in(FAR_BEHIND) && pace.take_skip() {
                self.transmit(&ToRelay::Skip(tick + left / 2));
            }
        } else if matches!(room.phase, Phase::Live)
            && !std::mem::replace(&mut room.told_caught_up, true)
        {
            self.transmit(&ToRelay::CaughtUp { round });
            self.claim_former_seat();
        }
    }

    fn claim_former_seat(&mut self) {
        self.claim_former_id(|core, id| core.inbox.roster().players().iter().any(|it| it.id == id));
    }

    fn predict(&mut self) -> Result<(), Invalid> {
        let earlier = self.prediction.take().map(|(prediction, _)| prediction);
        self.stats.predicted_ticks = 0;
        let (Some(room), Some(confirmed)) = (&self.room, &self.confirmed) else { return Ok(()) };
        let able = self.game.describe().predict
            && self.seats().iter().any(Option::is_some)
            && self.options.predict
            && matches!(room.phase, Phase::Live)
            && room.pace.is_none()
            && !room.load.is_heavy()
            && self.tick() >= room.predict_from
            && !self.inbox.roster().paused;
        let Some(reach) = room.clock.reach(room.slack()).filter(|_| able) else { return Ok(()) };
        let wanted = Moment { tick: reach.tick.saturating_sub(self.input_delay()), ..reach };
        // A tick once shown is never taken back just because the clock was adjusted.
        let shown = earlier.as_ref().map_or(0, Prediction::tick);
        let horizon = self.inbox.head() + room.header.ticks_in(HORIZON + room.slack());
        let tick = wanted.tick.min(horizon).max(shown);
        if wanted.tick < self.tick() {
            return Ok(());
        }

        let count = tick.saturating_sub(self.tick());
        let mut prediction = earlier.unwrap_or_else(|| Prediction::new(confirmed));
        let guesses = guess(&room.header, &self.inbox, &self.couch, count as usize);
        let own = self.couch.held();
        let is_shown = |seat| room.header.slack_ms > 0 || own.contains(&Some(seat));
        // A guess may be wrong, so a crash in one says nothing.
        let Ok(followed) = unwind::catch(|| prediction.follow(confirmed, is_shown, guesses)) else {
            unwind::discard(prediction);
            self.room.iter_mut().for_each(|room| room.predict_from = tick);
            return Ok(());
        };
        self.effects.foresee(prediction.foreseen());
        let undone = followed?;
        self.stats.rollbacks += u64::from(undone > 0);
        self.stats.rollback_ticks += undone;
        self.stats.predicted_ticks = count;
        self.prediction = Some((prediction, wanted));
        Ok(())
    }
}
