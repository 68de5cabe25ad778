//! Clients arriving, being given a state to start from, and going.

use tickwire_protocol::wire::{Lane, Lineage, Position, Start, ToClient, Visitor, Welcome};
use tickwire_protocol::{Header, Line, MadeBy, Time};
use tickwire_sim::{PlayerId, Tick};

use super::member::{Member, Progress};
use super::{Base, Delay, History, Outbox, Room, Stream, Tail, locals};
use crate::limits::{KEPT_CLAIM_RATE, REFEREE_CALL_EVERY, SILENCE_UNTIL_AWAY};
use crate::store::Origin;
use crate::{Cause, ConnectionId, Output, Rejection};

/// Which state a client is sent, and why.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StartFrom {
    Latest,
    LatestAsRepair,
    Oldest,
}

impl Room {
    /// Lets a client in as a spectator, or back into its seat, and returns who it is. `None`
    /// means that it has been sent away.
    pub fn handle_hello(
        &mut self,
        connection: ConnectionId,
        visitor: &Visitor,
        now: Time,
    ) -> Result<Option<PlayerId>, Rejection> {
        let hello = &visitor.hello;
        self.check_hello(visitor)?;
        if let Some(secret) = hello.former_secret.as_ref().filter(|_| hello.ticket.is_none())
            && self.former_ids.claim(visitor.id, secret, &self.stream.roster)
            // Anybody can make up claims. One that is not kept at once goes with the next save.
            && self.claims.spend(KEPT_CLAIM_RATE, now)
        {
            self.keep();
        }
        let id = self.id_of(visitor);
        let is_later = |(key, dial)| key == visitor.id && dial > hello.dial;
        if self
            .members
            .get(&id)
            .is_some_and(|it| it.dial.is_some_and(is_later) && !it.is_silent(now))
        {
            let words = ToClient::Closing("the same player is already connected".into());
            self.outputs.extend(Output::farewell(connection, &words));
            return Ok(None);
        }
        let mut member = match self.members.remove(&id) {
            Some(old) => {
                self.audience.remove(old.connection);
                let reason = "the same player has connected from somewhere else";
                self.outputs
                    .extend(Output::farewell(old.connection, &ToClient::Refused(reason.into())));
                old.reconnected(connection, now)
            }
            None => Member::new(connection, self.arrivals, now),
        };
        if self.arrivals == 0 {
            self.wake(now);
        }
        (member.dial, member.ticket) = (Some((visitor.id, hello.dial)), hello.ticket.clone());
        self.arrivals += 1;
        self.members.insert(id, member);
        self.audience.add(connection);
        self.clock = self.clock.take().or(Some(self.new_clock(now)));
        self.stream.seats.withdraw(id);
        self.stream.seats.mark_present(id);
        if self.is_seated(id) {
            self.note_sitting();
        }
        self.welcome(id, hello.resume);
        self.tend_referee(now);
        Ok(self.members.contains_key(&id).then_some(id))
    }

    fn check_hello(&self, visitor: &Visitor) -> Result<(), Rejection> {
        let id = self.id_of(visitor);
        let Header { room, seats, .. } = &self.header;
        let most = usize::from(*seats) + self.terms.limits.spectators;
        let (is_referee, has_ticket) = (self.terms.referee == Some(id), visitor.claims().is_some());
        Err(if visitor.hello.ticket.is_some() && !has_ticket {
            Cause::Ticket.because("it takes no tickets, so anybody could enter: leave yours out")
        } else if self.header.made_by == Some(MadeBy::Ticket) && !has_ticket && !is_referee {
            Cause::Ticket.because(format_args!("room {room} was made by a ticket, and needs one"))
        } else if !visitor.opens(self.terms.seal) && !is_referee {
            Cause::Password.because(format_args!("it lacks the password of room {room}"))
        } else if let Err(other) =
            Origin::of(&self.header).admits(visitor, self.terms.seal.is_some())
        {
            other
        } else if self.members.len() >= most && !self.knows(id) {
            Cause::Spectators
                .because(format_args!("room {room} already has its limit of {most} connections"))
        } else {
            return Ok(());
        })
    }

    /// A saved or resumed room waits for its first visitor before its players' time starts to run.
    pub(super) fn wake(&mut self, now: Time) {
        let Stream { seats, roster, tick, .. } = &mut self.stream;
        if !self.lineage.forks().is_empty() {
            // Its players were there a moment ago, and have waited long enough for a tick.
            seats.hold(roster, *tick, now + SILENCE_UNTIL_AWAY, now);
            self.clock = Some(self.new_clock(now).hurried(now));
        } else {
            seats.hold(roster, *tick, now, now);
        }
    }

    /// The link of `id` is lost. Its seat waits for the grace time.
    pub fn handle_disconnect(&mut self, id: PlayerId, now: Time) {
        let Some(member) = self.members.remove(&id) else { return };
        self.audience.remove(member.connection);
        self.stream.seats.withdraw(id);
        self.stream.seats.mark_absent(id, now);
        for holder in self.stream.seats.holders_of(id) {
            holder.passed = if member.is_sound() { member.passed } else { 0 };
        }
        self.abandon_upload(member.upload, now);
        if self.members.is_empty() {
            self.settle_last_polls(now);
            self.write_quiet();
            self.clock = None;
            self.save_if_due();
        }
    }

    /// Calls the referee while there are clients, and lets it go after them, so that the clock stops.
    pub(super) fn tend_referee(&mut self, now: Time) {
        let Some(referee) = self.terms.referee else { return };
        if !self.members.contains_key(&referee) {
            if now >= self.next_referee_call && !self.members.is_empty() {
                self.next_referee_call = now + REFEREE_CALL_EVERY;
                self.outputs.push_back(Output::RefereeWanted(self.header.clone()));
            }
        } else if self.members.len() == 1
            && self.stream.votes.front().is_none_or(|vote| vote.tick == self.stream.tick)
        {
            self.next_referee_call = now;
            self.dismiss(referee, &ToClient::Refused("the room is empty".into()), now);
        }
    }

    /// Trusts `id` from now on, if the room had no referee.
    pub(crate) fn appoint(&mut self, id: PlayerId) {
        self.terms.referee = Some(id);
    }

    /// Whether to send it a referee who is on call. One that fails in it is not sent back at once.
    pub(crate) fn take_referee_call(&mut self, referee: PlayerId, now: Time) -> bool {
        let needs_one = !self.members.is_empty() && !self.members.contains_key(&referee);
        let is_due = needs_one && now >= self.next_referee_offer;
        if is_due {
            self.next_referee_offer = now + REFEREE_CALL_EVERY;
        }
        is_due
    }

    pub(super) fn has_sound_referee(&self) -> bool {
        self.terms.referee.and_then(|id| self.members.get(&id)).is_some_and(Member::is_sound)
    }

    /// Tells everybody something that is no part of the stream.
    pub fn announce(&mut self, message: &ToClient) {
        self.outputs
            .extend(self.members.values().map(|to| Output::message(to.connection, message)));
    }

    /// Closes every connection, and leaves the seats as they are for whoever continues the room.
    pub fn dismiss_all(&mut self, last_words: &ToClient, now: Time) {
        while let Some(&id) = self.members.keys().next() {
            self.dismiss(id, last_words, now);
        }
    }

    pub(super) fn turn_out(&mut self, id: PlayerId, rejection: Rejection, now: Time) {
        self.dismiss(id, &rejection.last_words(), now);
        self.outputs.push_back(rejection.count());
    }

    pub(super) fn dismiss(&mut self, id: PlayerId, last_words: &ToClient, now: Time) {
        self.send(id, last_words);
        self.outputs.extend(self.members.get(&id).map(|member| Output::Close(member.connection)));
        self.handle_disconnect(id, now);
    }

    /// Tells `id` of the room as it may see that, and gives it a state unless it can `resume`.
    pub(super) fn welcome(&mut self, id: PlayerId, resume: Option<Position>) {
        let is_delayed = self.deserves_delay(id);
        let Some(member) = self.members.get_mut(&id) else { return };
        if is_delayed != member.is_delayed() {
            member.progress = if is_delayed { Progress::Delayed } else { Progress::CatchingUp };
        }
        let (mut header, mut lineage) = (self.header.clone(), self.lineage.clone());
        let (head, speed, history) = match self.delay.as_ref().filter(|_| is_delayed) {
            None => (self.stream.tick, self.speed_percent(), Some(&self.stream.history)),
            Some(Delay { shown: None, .. }) => (0, 100, None),
            Some(Delay { shown: Some((tail, _)), speed_percent, .. }) => {
                (header, lineage) = (tail.header().clone(), tail.lineage().clone());
                (tail.position().tick, *speed_percent, Some(tail.history()))
            }
        };
        let missed = resume.zip(history).and_then(|(at, history)| {
            let is_held = lineage.holds(&at) && (history.floor()..=head).contains(&at.tick);
            is_held.then(|| Vec::from_iter(history.after(at.tick)))
        });
        let (resumed, limits) = (missed.is_some(), self.terms.limits.for_room(&header));
        let welcome = Welcome { header, lineage, head, resumed, player: id, limits };
        self.send(id, &ToClient::Welcome(Box::new(welcome)));
        if speed < 100 {
            self.send(id, &ToClient::Speed(speed));
        }
        for (player, local) in locals(id).zip(0..) {
            self.send(id, &ToClient::Seating(local, self.stream.seats.seating(player)));
        }
        let to = self.members[&id].connection;
        match missed {
            Some(missed) => {
                self.outputs.extend(missed.into_iter().map(|it| Output::Send(to, Lane::Live, it)))
            }
            None if is_delayed => self.start_delayed(id, false),
            None => self.start(id, StartFrom::Latest),
        }
    }

    /// Sends a state and the ticks since. Nobody else is involved, and nobody waits.
    pub(super) fn start(&mut self, id: PlayerId, from: StartFrom) {
        let Some(member) = self.members.get_mut(&id).filter(|it| !it.is_delayed()) else { return };
        let Stream { snapshots, history, tick, votes, .. } = &mut self.stream;
        let base = if from == StartFrom::Oldest { snapshots.oldest() } else { snapshots.latest() };
        if !member.is_sound() {
            votes.iter_mut().for_each(|vote| vote.exclude(id));
        }
        member.progress = Progress::CatchingUp;
        send_start(
            member,
            (base, history, *tick),
            from == StartFrom::LatestAsRepair,
            &mut self.outputs,
        );
    }

    /// The same from the stream as spectators have it, once they have any.
    pub(super) fn start_delayed(&mut self, id: PlayerId, is_repair: bool) {
        if let Some(Delay { shown: Some((tail, base)), .. }) = &self.delay
            && let Some(member) = self.members.get_mut(&id)
        {
            member.progress = Progress::Delayed;
            let stream = (base, tail.history(), tail.position().tick);
            send_start(member, stream, is_repair, &mut self.outputs);
        }
    }

    /// The snapshot that `id` was sent does not load, or so it says.
    pub(super) fn handle_unloadable(&mut self, id: PlayerId, now: Time) {
        let oldest = self.stream.snapshots.oldest().serial;
        let Some(member) = self.members.get_mut(&id) else { return };
        match member.base {
            Some((serial, _)) if serial > oldest => self.start(id, StartFrom::Oldest),
            _ => {
                (member.progress, self.audience.may_need_repair) = (Progress::Stuck, true);
                let wants_sync = member.may_request(now);
                member.note_failure(now);
                if wants_sync {
                    self.want_sync_for(id, now);
                }
            }
        }
    }

    /// Whether the room's state is lost for good. One client's claim never outweighs another that
    /// plays on.
    pub(super) fn is_unjoinable(&self) -> bool {
        let stuck =
            self.members.values().filter(|member| member.progress == Progress::Stuck).count();
        let playing = self.members.values().filter(|it| !it.is_delayed()).count() - stuck;
        let doubtful = self.stream.snapshots.latest().only_loaded_by.is_some();
        !self.has_sound_referee() && stuck > playing && (doubtful || playing == 0)
    }

    /// Starts another match at tick 0, after saving this one for the operator to restore. Clients
    /// take their seats again by themselves.
    pub(super) fn start_afresh(&mut self, reason: &str, now: Time) {
        tracing::warn!(room = %self.header.room, "the room starts afresh, and `admin restore` brings its match back: {reason}");
        self.save();
        (self.header.epoch, self.header.first_rate) = (self.header.epoch.wrapping_add(1), None);
        self.lineage = Lineage::new(self.lineage.room_id.wrapping_add(1), self.header.epoch);
        self.stream = Stream::new(Base::new(self.stream.snapshots.latest().serial + 1, None));
        self.clock = Some(self.new_clock(now));
        self.record(Line::Header(self.header.clone()));
        self.delay_branch(&Tail::new(self.header.clone(), self.lineage.clone(), None));
        // Those who were delayed go on with the old match until they reach its end.
        for id in self.members_where(|member| !member.is_delayed()) {
            self.welcome(id, None);
        }
    }
}

fn send_start(
    member: &mut Member,
    (base, history, head): (&Base, &History, Tick),
    repair: bool,
    outputs: &mut Outbox,
) {
    member.round += 1;
    member.started_round = member.round;
    (member.passed, member.probed, member.wants_newer_base) = (0, None, false);
    member.base = Some((base.serial, base.tick()));
    member.answers_after = head;

    let (to, tick, checkpoint) = (member.connection, base.tick(), base.checkpoint.as_ref());
    let snapshot = checkpoint.map(|checkpoint| (base.serial, checkpoint.hash));
    let roster = checkpoint.map(|checkpoint| checkpoint.roster.clone()).unwrap_or_default();
    let start = Start { round: member.round, tick, snapshot, roster, head, repair };
    outputs.push_back(Output::message(to, &ToClient::Start(start)));
    outputs.extend(base.parts.iter().map(|part| Output::Send(to, Lane::Bulk, part.clone())));
    outputs.extend(history.after(tick).map(|message| Output::Send(to, Lane::Live, message)));
}
