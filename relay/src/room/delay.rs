//! The delay for spectators: a copy of the stream that runs behind it, and is all that they are sent.

use std::collections::VecDeque;
use std::time::Duration;

use bytes::Bytes;
use tickwire_protocol::wire::{Lane, ToClient};
use tickwire_protocol::{Header, Line, Time};
use tickwire_sim::{PlayerId, StateHash, Tick};

use super::member::{Member, Progress};
use super::saving::line_bytes;
use super::{Base, Room, Tail};
use crate::limits::{DELAYED_SNAPSHOT_EVERY, RESUME_TIME};
use crate::{ConnectionId, Output};

/// The ids of its snapshots' parts start here, clear of the room's own.
const FIRST_SERIAL: u64 = 1 << 40;

pub struct Delay {
    /// What has been held back since the last beat, and has no time yet.
    fresh: Vec<Held>,
    queue: VecDeque<(Time, Held)>,
    queued_bytes: usize,
    /// The stream as spectators have it. A room that opens in mid-match has none at first.
    pub shown: Option<(Tail, Base)>,
    pub speed_percent: u8,
    /// The room's hashes, by which a spectator is found to need repair.
    pub settled: VecDeque<(Tick, StateHash)>,
    /// The tick of the latest snapshot in the queue.
    last_snapshot: Option<Tick>,
    serial: u64,
}

pub enum Held {
    /// A message of the stream, or a change of speed.
    Message(Bytes),
    Chat(Bytes),
    Line(Line),
    /// The stream goes on from here instead.
    Branch(Box<Tail>),
}

impl Held {
    fn bytes(&self) -> usize {
        size_of::<(Time, Self)>()
            + match self {
                Self::Message(bytes) | Self::Chat(bytes) => bytes.len(),
                Self::Line(line) => line_bytes(line),
                Self::Branch(tail) => tail.held_bytes(),
            }
    }
}

impl Delay {
    pub fn new() -> Self {
        let (fresh, queue, queued_bytes, shown, settled, last_snapshot) = Default::default();
        let (speed_percent, serial) = (100, FIRST_SERIAL);
        Self { fresh, queue, queued_bytes, shown, speed_percent, settled, last_snapshot, serial }
    }

    pub fn held_bytes(&self) -> usize {
        self.queued_bytes + self.shown.as_ref().map_or(0, |(tail, _)| 2 * tail.held_bytes())
    }

    pub fn next_due(&self) -> Option<Time> {
        self.fresh.first().map(|_| Time::ZERO).or(self.queue.front().map(|(due, _)| *due))
    }

    fn hold(&mut self, held: Held, header: &Header) {
        match &held {
            Held::Branch(_) => (self.last_snapshot, self.settled) = Default::default(),
            // A long delay would otherwise hold hundreds.
            Held::Line(Line::Snapshot(checkpoint)) => {
                let every = header.ticks_in(DELAYED_SNAPSHOT_EVERY);
                if self.last_snapshot.is_some_and(|last| checkpoint.tick < last + every) {
                    return;
                }
                self.last_snapshot = Some(checkpoint.tick);
            }
            _ => {}
        }
        self.queued_bytes += held.bytes();
        self.fresh.push(held);
    }

    fn show(&mut self, tail: Tail) {
        self.serial += 1;
        let base = Base::new(self.serial, tail.base().cloned());
        self.shown = Some((tail, base));
    }
}

impl Room {
    /// Whether `id` is to be sent the stream late.
    pub(super) fn deserves_delay(&self, id: PlayerId) -> bool {
        self.delay.is_some() && !self.is_seated(id) && self.terms.referee != Some(id)
    }

    /// Does nothing in a room with no delay.
    pub(super) fn hold_back(&mut self, held: impl FnOnce() -> Held) {
        if let Some(delay) = &mut self.delay {
            delay.hold(held(), &self.header);
        }
    }

    /// The room goes on from `tail`. Tick 0 gives nothing away, so a first one shows at once.
    pub(super) fn delay_branch(&mut self, tail: &Tail) {
        let Some(delay) = &mut self.delay else { return };
        let mut tail = tail.clone();
        tail.follow(self.header.clone(), self.lineage.clone());
        if delay.shown.is_none() && delay.next_due().is_none() && tail.position().tick == 0 {
            return delay.show(tail);
        }
        let lines = tail.lines().into_iter().filter(|line| !matches!(line, Line::Content(_)));
        let lines = Vec::from_iter(lines.map(Held::Line));
        for held in [Held::Branch(Box::new(tail))].into_iter().chain(lines) {
            delay.hold(held, &self.header);
        }
    }

    pub(super) fn connections_where(&self, is_delayed: bool) -> Vec<ConnectionId> {
        let members = self.members.values().filter(|member| member.is_delayed() == is_delayed);
        members.map(|member| member.connection).collect()
    }

    /// Lets out what has waited for long enough. While the clock runs, call it only on a beat.
    pub(super) fn tend_delay(&mut self, now: Time) {
        let Some(delay) = &mut self.delay else { return };
        let ticks =
            self.header.ticks_in(Duration::from_millis(self.header.spectator_delay_ms.into()));
        // Halfway between two beats, so that a late wake-up does not decide which of them it is.
        let due = now + self.header.duration_of(2 * ticks + 1) / 2;
        delay.queue.extend(delay.fresh.drain(..).map(|held| (due, held)));
        while let Some(delay) = &mut self.delay
            && let Some((_, held)) = delay.queue.pop_front_if(|(due, _)| now >= *due)
        {
            delay.queued_bytes -= held.bytes();
            self.let_out(held);
        }
    }

    fn let_out(&mut self, held: Held) {
        let Some(delay) = &mut self.delay else { return };
        match (held, &mut delay.shown) {
            (Held::Branch(tail), _) => {
                delay.show(*tail);
                delay.speed_percent = 100;
                self.members_where(Member::is_delayed)
                    .into_iter()
                    .for_each(|id| self.welcome(id, None));
            }
            (Held::Message(bytes), Some((tail, _))) => {
                let message = ToClient::decode(&bytes).expect("the room has written it");
                tail.push_unbounded(&message, &bytes).expect("it follows the one before");
                if let ToClient::Speed(percent) = message {
                    delay.speed_percent = percent;
                }
                let oldest = tail.position().tick.saturating_sub(self.header.ticks_in(RESUME_TIME));
                while delay.settled.pop_front_if(|(tick, _)| *tick < oldest).is_some() {}
                self.outputs.broadcast(&self.connections_where(true), bytes);
            }
            (Held::Chat(line), _) => {
                let hearers = self.connections_where(true).into_iter();
                self.outputs.extend(hearers.map(|to| Output::Send(to, Lane::Bulk, line.clone())));
            }
            (Held::Line(line), Some((tail, base))) => {
                if let Line::Snapshot(checkpoint) = &line {
                    tail.rebase(checkpoint);
                }
                if tail.base_tick() > base.tick() {
                    delay.serial += 1;
                    *base = Base::new(delay.serial, tail.base().cloned());
                    let waiting = self.members_where(|it| it.progress == Progress::DelayedAndWrong);
                    waiting.into_iter().for_each(|id| self.start_delayed(id, true));
                }
                self.outputs.push_back(Output::DelayedLine(self.header.room.clone(), line));
            }
            (Held::Message(_) | Held::Line(_), None) => unreachable!("a branch comes first"),
        }
    }

    /// A delayed spectator has no vote and causes no sync. With a wrong state it waits for the next.
    pub(super) fn judge_delayed(&mut self, id: PlayerId, tick: Tick, hash: StateHash) {
        let (Some(delay), Some(member)) = (&self.delay, self.members.get_mut(&id)) else { return };
        let found = delay.settled.binary_search_by_key(&tick, |(tick, _)| *tick);
        let is_shown = delay.shown.as_ref().is_some_and(|(tail, _)| tick <= tail.position().tick);
        // A repair for a tick that it has yet to be sent would tell it whether it had guessed that.
        if is_shown && found.is_ok_and(|index| delay.settled[index].1 != hash) {
            member.progress = Progress::DelayedAndWrong;
        }
    }

    /// Moves those who have just got a seat to the present, and those who have lost theirs back.
    pub(super) fn regroup(&mut self, player: PlayerId) {
        if let Some((id, _)) = self.member_of(player)
            && let member = &self.members[&id]
            && member.is_delayed() != self.deserves_delay(id)
            && !member.is_leaving
        {
            self.welcome(id, None);
        }
    }
}
