//! Who holds which seat, and their commands until those get a tick.

use std::collections::BTreeMap;
use std::time::Duration;

use smallvec::SmallVec;
use tickwire_protocol::wire::Seating;
use tickwire_protocol::wire::limits::{MAX_QUEUED_BYTES, MAX_QUEUED_COMMANDS};
use tickwire_protocol::{Header, Time};
use tickwire_sim::{Event, Invalid, LeaveReason, Name, Order, Plain, PlayerId, Roster, Seat, Tick};

use super::leavers::Leavers;
use crate::limits::{COMMAND_OVERHEAD_BYTES, SEAT_BURST_BYTES};

/// Requests are only noted here, and become events when a tick closes. So however fast a client
/// sends them, it adds a bounded number of events to a tick.
#[derive(Default)]
pub struct Seats {
    holders: BTreeMap<PlayerId, Holder>,
    /// Players who have asked for a seat, first come first.
    waiting: Vec<(PlayerId, Name)>,
    leavers: Leavers,
    /// The owner's latest lock and pause orders, which wait for the next tick.
    lock: Option<Event<Plain>>,
    pause: Option<Event<Plain>>,
}

struct Holder {
    seat: Seat,
    since: Tick,
    /// Commands that wait for their tick. There is seldom more than one, which needs no allocation.
    queue: SmallVec<[(Tick, Plain); 1]>,
    queued_bytes: usize,
    ran: u64,
    allowance_bytes: usize,
    /// When the link was lost, or will count as lost unless the player comes.
    absent_since: Option<Time>,
    /// Whether the stream last said that they are away.
    shown_away: bool,
    leaving: Option<LeaveReason>,
}

impl Seats {
    pub fn remembering(leavers: Leavers) -> Self {
        Self { leavers, ..Self::default() }
    }

    pub fn leavers(&self) -> &Leavers {
        &self.leavers
    }

    /// Keeps the seats of `roster` for their players, who are away from `expected` on.
    pub fn hold(&mut self, roster: &Roster, tick: Tick, expected: Time, now: Time) {
        for player in roster.players() {
            // A typed scenario can give two players one id. Nobody can come for the second's seat.
            let mut id = player.id;
            while self.holders.contains_key(&id) {
                id = PlayerId::of(id.to_string().as_bytes());
            }
            let holder = Holder {
                ran: player.commands,
                absent_since: Some(if player.away { now } else { expected }),
                shown_away: player.away,
                ..Holder::new(player.seat, tick)
            };
            self.holders.insert(id, holder);
        }
    }

    pub fn seating(&self, id: PlayerId) -> Seating {
        match self.holders.get(&id) {
            Some(holder) => Seating::Seated {
                seat: holder.seat,
                since: holder.since,
                accepted: holder.accepted(),
            },
            None => {
                Seating::Watching { ran: self.leavers.last_leave(id).map_or(0, |(ran, _)| ran) }
            }
        }
    }

    pub fn order(&mut self, owner: Seat, order: Order) {
        match order {
            Order::Lock(locked) => self.lock = Some(Event::Lock { seat: owner, locked }),
            Order::Pause(paused) => self.pause = Some(Event::Pause { seat: owner, paused }),
            Order::Kick(seat) => {
                for holder in
                    self.holders.values_mut().filter(|holder| holder.seat == seat && seat != owner)
                {
                    holder.leaving = Some(LeaveReason::Kicked);
                }
            }
            _ => {}
        }
    }

    /// Refuses those who have asked for a seat and cannot have one, and returns what to tell them.
    pub fn turn_away(&mut self, header: &Header, locked: bool) -> Vec<(PlayerId, Seating)> {
        let locked = self
            .lock
            .as_ref()
            .map_or(locked, |order| matches!(order, Event::Lock { locked: true, .. }));
        let mut refusals = Vec::new();
        for (id, name) in std::mem::take(&mut self.waiting) {
            let staying = self.holders.values().filter(|holder| holder.leaving.is_none()).count();
            let being_kicked = self
                .holders
                .get(&id)
                .is_some_and(|holder| holder.leaving == Some(LeaveReason::Kicked));
            let returning = matches!(self.leavers.last_leave(id), Some((_, LeaveReason::Timeout)));
            if being_kicked || self.leavers.was_kicked(id) {
                refusals.push((id, Seating::Kicked));
            } else if locked && !returning {
                refusals.push((id, Seating::Locked));
            } else if staying + self.waiting.len() >= usize::from(header.seats) {
                refusals.push((id, Seating::Full));
            } else {
                self.waiting.push((id, name));
            }
        }
        refusals
    }

    pub fn sit(&mut self, id: PlayerId, name: Name) {
        let staying = self.holders.get(&id).is_some_and(|holder| holder.leaving.is_none());
        if !staying && self.waiting.iter().all(|(waiting, _)| *waiting != id) {
            self.waiting.push((id, name));
        }
    }

    pub fn stand(&mut self, id: PlayerId) {
        self.withdraw(id);
        if let Some(holder) = self.holders.get_mut(&id) {
            holder.leaving.get_or_insert(LeaveReason::Quit);
        }
    }

    pub fn mark_absent(&mut self, id: PlayerId, now: Time) {
        if let Some(holder) = self.holders.get_mut(&id) {
            holder.absent_since.get_or_insert(now);
        }
    }

    pub fn mark_present(&mut self, id: PlayerId) {
        if let Some(holder) = self.holders.get_mut(&id) {
            holder.absent_since = None;
        }
    }

    /// Queues a command for `tick` or later. Clients keep to the queue's limits themselves, and
    /// refuse their player at once, so breaking them is an error.
    pub fn queue(
        &mut self,
        id: PlayerId,
        number: u64,
        tick: Tick,
        command: Plain,
    ) -> Result<(), Invalid> {
        // The sender left its seat while the command was on its way. `Seating` tells it what ran.
        let Some(holder) = self.holders.get_mut(&id) else { return Ok(()) };
        if number < holder.accepted() || holder.leaving.is_some() {
            return Ok(());
        }
        if number > holder.accepted() {
            return Err(Invalid::new("a command was sent out of order"));
        }
        let queued_bytes = holder.queued_bytes + command.as_bytes().len();
        if holder.queue.len() >= MAX_QUEUED_COMMANDS || queued_bytes > MAX_QUEUED_BYTES {
            return Err(Invalid::new("commands were sent faster than the room takes them"));
        }
        holder.queued_bytes = queued_bytes;
        holder.queue.push((tick, command));
        Ok(())
    }

    pub fn is_resuming(&self) -> bool {
        matches!(self.pause, Some(Event::Pause { paused: false, .. }))
    }

    /// When a room that is paused, or whose clock is stopped, has to close a tick all the same.
    pub fn next_change(&self, header: &Header) -> Option<Time> {
        let due = |holder: &Holder| match (holder.absent_since, holder.shown_away) {
            _ if holder.leaving.is_some() => Some(Time::ZERO),
            (None, shown_away) => shown_away.then_some(Time::ZERO),
            (Some(since), false) => Some(since),
            (Some(_), true) => holder.grace_end(header),
        };
        let asked = !self.waiting.is_empty() || self.lock.is_some() || self.pause.is_some();
        self.holders.values().filter_map(due).chain(asked.then_some(Time::ZERO)).min()
    }

    /// The events of `tick`, and the players to tell about their seats.
    pub fn close_tick(
        &mut self,
        header: &Header,
        roster: &Roster,
        tick: Tick,
        earned_bytes: usize,
        now: Time,
    ) -> (Vec<Event<Plain>>, Vec<(PlayerId, Seating)>) {
        let lock = self.lock.take().filter(
            |order| !matches!(order, Event::Lock { locked, .. } if *locked == roster.locked),
        );
        let pause = self.pause.take().filter(
            |order| !matches!(order, Event::Pause { paused, .. } if *paused == roster.paused),
        );
        let commands_run = !roster.paused || pause.is_some();
        let (mut events, mut news) = (Vec::from_iter(lock.into_iter().chain(pause)), Vec::new());
        let orders = events.len();
        self.holders.retain(|&id, holder| {
            holder.report_return(&mut events);
            if commands_run {
                holder.run_commands(earned_bytes, tick, &mut events);
            }
            let Some(reason) = holder.report_absence(header, now, &mut events) else { return true };
            news.push((id, Seating::Watching { ran: holder.ran }));
            self.leavers.note(id, holder.ran, reason);
            false
        });
        events[orders..].sort_by_key(Event::seat);

        for (id, name) in std::mem::take(&mut self.waiting) {
            let Some(seat) = self.free_seat(header) else {
                news.push((id, Seating::Full));
                continue;
            };
            self.holders.insert(id, Holder::new(seat, tick));
            events.push(Event::Join { seat, name, id });
            news.push((id, self.seating(id)));
        }
        (events, news)
    }

    /// Forgets the request of a player whose connection has gone.
    pub fn withdraw(&mut self, id: PlayerId) {
        self.waiting.retain(|(waiting, _)| *waiting != id);
    }

    fn free_seat(&self, header: &Header) -> Option<Seat> {
        let mut taken = [false; 256];
        self.holders.values().for_each(|holder| taken[holder.seat.index()] = true);
        (0..header.seats).map(Seat).find(|seat| !taken[seat.index()])
    }
}

impl Holder {
    fn new(seat: Seat, since: Tick) -> Self {
        Self {
            seat,
            since,
            queue: SmallVec::new(),
            queued_bytes: 0,
            ran: 0,
            allowance_bytes: SEAT_BURST_BYTES,
            absent_since: None,
            shown_away: false,
            leaving: None,
        }
    }

    fn accepted(&self) -> u64 {
        self.ran.saturating_add(self.queue.len() as u64)
    }

    fn grace_end(&self, header: &Header) -> Option<Time> {
        Some(self.absent_since? + Duration::from_millis(header.grace_ms.into()))
    }

    fn report_return(&self, events: &mut Vec<Event<Plain>>) {
        if self.shown_away && self.absent_since.is_none() {
            events.push(Event::Back { seat: self.seat });
        }
    }

    fn run_commands(&mut self, earned_bytes: usize, tick: Tick, events: &mut Vec<Event<Plain>>) {
        self.allowance_bytes = (self.allowance_bytes + earned_bytes).min(SEAT_BURST_BYTES);
        let cost = |command: &Plain| command.as_bytes().len() + COMMAND_OVERHEAD_BYTES;
        let runs = |(wanted, command): &&(Tick, Plain)| {
            let left = self.allowance_bytes.checked_sub(cost(command)).filter(|_| *wanted <= tick);
            left.map(|left| self.allowance_bytes = left).is_some()
        };
        let count = self.queue.iter().take_while(runs).count();
        if count == 0 {
            return;
        }
        for (_, command) in self.queue.drain(..count) {
            self.queued_bytes -= command.as_bytes().len();
            self.ran = self.ran.saturating_add(1);
            events.push(Event::Do { seat: self.seat, command });
        }
    }

    /// Returns why the seat is free now, if it is.
    fn report_absence(
        &mut self,
        header: &Header,
        now: Time,
        events: &mut Vec<Event<Plain>>,
    ) -> Option<LeaveReason> {
        let timed_out = self.grace_end(header).is_some_and(|end| now >= end);
        let reason = self.leaving.or(timed_out.then_some(LeaveReason::Timeout));
        let absent = self.absent_since.is_some_and(|since| now >= since);
        if let Some(reason) = reason {
            events.push(Event::Leave { seat: self.seat, reason });
        } else if !self.shown_away && absent {
            events.push(Event::Away { seat: self.seat });
        }
        self.shown_away = absent;
        reason
    }
}
