//! Who holds which seat, and their commands until those get a tick.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use tickwire_protocol::wire::Seating;
use tickwire_protocol::wire::limits::{MAX_QUEUED_BYTES, MAX_QUEUED_COMMANDS};
use tickwire_protocol::{Header, Time};
use tickwire_sim::{
    Event, Invalid, LeaveReason, Name, Plain, Player, PlayerId, Roster, Seat, Tick,
};

use crate::limits::{
    COMMAND_OVERHEAD_BYTES, REMEMBERED_LEAVERS, SEAT_BURST_BYTES, SEAT_BYTES_PER_SECOND,
};

/// Requests only leave marks here. They become events as a tick closes, so however fast a client
/// changes its mind, it adds a bounded number of events to a tick.
#[derive(Default)]
pub struct Seats {
    holders: BTreeMap<PlayerId, Holder>,
    /// Players who have asked for a seat, first come first.
    waiting: Vec<(PlayerId, Name)>,
    /// How many commands each of the latest leavers had run.
    leavers: VecDeque<(PlayerId, u64)>,
}

struct Holder {
    seat: Seat,
    since: Tick,
    queue: VecDeque<(Tick, Plain)>,
    queued_bytes: usize,
    ran: u64,
    allowance_bytes: usize,
    /// When the link was lost, if it is.
    absent_since: Option<Time>,
    /// Whether the stream last said that they are away.
    shown_away: bool,
    quitting: bool,
}

impl Seats {
    /// The seats of a saved state, each waiting the grace time for its player.
    pub fn held_by(roster: &Roster, tick: Tick, now: Time) -> Self {
        let holder = |player: &Player| Holder {
            ran: player.commands,
            absent_since: Some(now),
            shown_away: player.away,
            ..Holder::new(player.seat, tick)
        };
        let holders = roster.players().iter().map(|player| (player.id, holder(player))).collect();
        Self { holders, ..Self::default() }
    }

    pub fn seating(&self, id: PlayerId) -> Seating {
        match self.holders.get(&id) {
            Some(holder) => Seating::Seated {
                seat: holder.seat,
                since: holder.since,
                accepted: holder.accepted(),
            },
            None => {
                let last = self.leavers.iter().rfind(|(leaver, _)| *leaver == id);
                Seating::Watching { ran: last.map_or(0, |(_, ran)| *ran) }
            }
        }
    }

    pub fn sit(&mut self, id: PlayerId, name: Name) {
        let staying = self.holders.get(&id).is_some_and(|holder| !holder.quitting);
        if !staying && self.waiting.iter().all(|(waiting, _)| *waiting != id) {
            self.waiting.push((id, name));
        }
    }

    pub fn stand(&mut self, id: PlayerId) {
        self.withdraw(id);
        if let Some(holder) = self.holders.get_mut(&id) {
            holder.quitting = true;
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
        // With no seat it crossed a leave, whose `Seating` tells the sender what ran.
        let Some(holder) = self.holders.get_mut(&id) else { return Ok(()) };
        if number < holder.accepted() || holder.quitting {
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
        holder.queue.push_back((tick, command));
        Ok(())
    }

    /// When a room whose clock is stopped has to close a tick all the same.
    pub fn next_change(&self, header: &Header) -> Option<Time> {
        let due = |holder: &Holder| {
            let urgent = holder.quitting || holder.shown_away != holder.absent_since.is_some();
            if urgent { Some(Time::ZERO) } else { holder.grace_end(header) }
        };
        self.holders.values().filter_map(due).min()
    }

    /// The events of `tick`, and the players to tell about their seats.
    pub fn close_tick(
        &mut self,
        header: &Header,
        tick: Tick,
        now: Time,
    ) -> (Vec<Event<Plain>>, Vec<(PlayerId, Seating)>) {
        let (mut events, mut news) = (Vec::new(), Vec::new());
        self.holders.retain(|&id, holder| {
            let stays = holder.close_tick(header, tick, now, &mut events);
            if !stays {
                news.push((id, Seating::Watching { ran: holder.ran }));
                self.leavers.push_back((id, holder.ran));
            }
            stays
        });
        self.leavers.drain(..self.leavers.len().saturating_sub(REMEMBERED_LEAVERS));
        events.sort_by_key(Event::seat);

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
            queue: VecDeque::new(),
            queued_bytes: 0,
            ran: 0,
            allowance_bytes: SEAT_BURST_BYTES,
            absent_since: None,
            shown_away: false,
            quitting: false,
        }
    }

    fn accepted(&self) -> u64 {
        self.ran + self.queue.len() as u64
    }

    fn grace_end(&self, header: &Header) -> Option<Time> {
        Some(self.absent_since? + Duration::from_millis(header.grace_ms.into()))
    }

    /// Adds this seat's events, and returns whether the seat stays taken.
    fn close_tick(
        &mut self,
        header: &Header,
        tick: Tick,
        now: Time,
        events: &mut Vec<Event<Plain>>,
    ) -> bool {
        let seat = self.seat;
        if self.shown_away && self.absent_since.is_none() {
            events.push(Event::Back { seat });
        }

        let earned = SEAT_BYTES_PER_SECOND / usize::from(header.rate);
        self.allowance_bytes = (self.allowance_bytes + earned).min(SEAT_BURST_BYTES);
        let cost = |command: &Plain| command.as_bytes().len() + COMMAND_OVERHEAD_BYTES;
        while let Some((_, command)) = self.queue.pop_front_if(|(wanted, command)| {
            *wanted <= tick && cost(command) <= self.allowance_bytes
        }) {
            self.allowance_bytes -= cost(&command);
            self.queued_bytes -= command.as_bytes().len();
            self.ran += 1;
            events.push(Event::Do { seat, command });
        }

        if self.quitting || self.grace_end(header).is_some_and(|end| now >= end) {
            let reason = if self.quitting { LeaveReason::Quit } else { LeaveReason::Timeout };
            events.push(Event::Leave { seat, reason });
            return false;
        }
        if !self.shown_away && self.absent_since.is_some() {
            events.push(Event::Away { seat });
        }
        self.shown_away = self.absent_since.is_some();
        true
    }
}
