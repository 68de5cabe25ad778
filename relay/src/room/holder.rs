//! One taken seat: its queue of commands and orders, and whether its player is there.

use std::collections::VecDeque;
use std::time::Duration;

use smallvec::SmallVec;
use tickwire_protocol::wire::limits::{
    MAX_QUEUED_COMMANDS, MAX_QUEUED_ORDERS, SMALL_COMMAND_BYTES, max_queued_bytes,
};
use tickwire_protocol::wire::{Directive, RoomLimits};
use tickwire_protocol::{Header, Time};
use tickwire_sim::{Event, Invalid, LeaveReason, Plain, Seat, Tick};

use crate::limits::{COMMAND_OVERHEAD_BYTES, SEAT_BURST_BYTES};

pub struct Holder {
    pub seat: Seat,
    pub since: Tick,
    /// Commands that wait for their tick. There is seldom more than one, which needs no allocation.
    commands: SmallVec<[(Tick, Plain); 1]>,
    queued_bytes: usize,
    /// What has arrived of a large command.
    pieces: Vec<u8>,
    /// Whether so much of its first command has gone ahead that this tick can take the rest.
    pub may_run_large: bool,
    /// The commands with lower numbers have been passed on early, unless they have run.
    passed_on: u64,
    pub ran: u64,
    orders: VecDeque<QueuedOrder>,
    pub next_order: u64,
    /// It starts full: the first tick brings it down to the room's most.
    allowance_bytes: usize,
    /// What its small commands have cost in this tick.
    spent_bytes: usize,
    /// For how many ticks in a row the allowance has held a command back.
    pub throttled_ticks: u32,
    /// When the link was lost, or will count as lost unless the player comes.
    pub absent_since: Option<Time>,
    /// The highest tick that the player had got through when their link was lost.
    pub passed: Tick,
    /// Whether the stream last said that they are away.
    pub shown_away: bool,
    pub leaving: Option<LeaveReason>,
}

struct QueuedOrder {
    number: u64,
    /// Its place in the queue: how many of the seat's commands come before it.
    after: u64,
    directive: Directive,
}

impl Holder {
    pub fn new(seat: Seat, since: Tick) -> Self {
        Self {
            seat,
            since,
            commands: SmallVec::new(),
            queued_bytes: 0,
            pieces: Vec::new(),
            may_run_large: false,
            passed_on: 0,
            ran: 0,
            orders: VecDeque::new(),
            next_order: 0,
            allowance_bytes: usize::MAX,
            spent_bytes: 0,
            throttled_ticks: 0,
            absent_since: None,
            passed: 0,
            shown_away: false,
            leaving: None,
        }
    }

    /// How many of its commands have run or are waiting to.
    pub fn accepted(&self) -> u64 {
        self.ran.saturating_add(self.commands.len() as u64)
    }

    /// Its orders with lower numbers are done with.
    pub fn orders_done(&self) -> u64 {
        self.orders.front().map_or(self.next_order, |order| order.number)
    }

    pub fn next_directive(&self) -> Option<Directive> {
        self.orders.front().map(|order| order.directive)
    }

    pub fn has_queue(&self) -> bool {
        !self.commands.is_empty() || !self.orders.is_empty()
    }

    /// Drops its queue, but for the commands that rivals have been told of.
    pub fn clear_queue(&mut self) {
        self.commands.truncate(self.passed_on.saturating_sub(self.ran) as usize);
        self.queued_bytes = self.commands.iter().map(|(_, it)| it.as_bytes().len()).sum();
        self.orders.clear();
    }

    /// The latest command, with its number and its tick, if that is news and nothing can hold it up.
    pub fn pass_on(&mut self, next_tick: Tick) -> Option<(u64, Tick, &Plain)> {
        let queued_cost = self.queued_bytes + self.commands.len() * COMMAND_OVERHEAD_BYTES;
        if queued_cost > self.allowance_bytes.min(SEAT_BURST_BYTES)
            || self.commands.iter().any(|(_, command)| is_large(command))
            || !self.orders.is_empty()
            || self.passed_on == self.accepted()
        {
            return None;
        }
        let (_, command) = self.commands.last()?;
        self.passed_on = self.accepted();
        let tick = self.commands.iter().fold(next_tick, |tick, (wanted, _)| tick.max(*wanted));
        Some((self.passed_on - 1, tick, command))
    }

    pub fn held_bytes(&self) -> usize {
        self.queued_bytes + self.pieces.len()
    }

    /// Adds a piece of a large command, and returns all of them after the last.
    pub fn add_piece(
        &mut self,
        offset: usize,
        bytes: &[u8],
        is_last: bool,
        limits: &RoomLimits,
    ) -> Result<Option<Plain>, Invalid> {
        // The earlier pieces were for a seat that has been given up since.
        if offset > self.pieces.len() {
            return Ok(None);
        }
        if offset + bytes.len() > limits.command_bytes {
            let most = limits.command_bytes;
            return Err(Invalid::new(format_args!(
                "in this room a command has at most {most} bytes"
            )));
        }
        self.pieces.truncate(offset);
        self.pieces.extend_from_slice(bytes);
        is_last.then(|| Plain::from_bytes(&std::mem::take(&mut self.pieces))).transpose()
    }

    /// Its first command, if that is large, is due by `tick` and the allowance covers it.
    pub fn large_command(&self, tick: Tick) -> Option<&Plain> {
        let (_, command) = self.commands.first().filter(|(wanted, _)| *wanted <= tick)?;
        (is_large(command) && cost(command) <= self.allowance_bytes).then_some(command)
    }

    /// Queues a command for `tick` or later. Clients keep to the queue's limits themselves, and
    /// refuse their player at once, so breaking them is an error.
    pub fn queue_command(
        &mut self,
        number: u64,
        tick: Tick,
        command: Plain,
        limits: &RoomLimits,
    ) -> Result<(), Invalid> {
        if number < self.accepted() || self.leaving.is_some() {
            return Ok(());
        }
        if number > self.accepted() {
            return Err(Invalid::new("a command was sent out of order"));
        }
        let queued_bytes = self.queued_bytes + command.as_bytes().len();
        if self.commands.len() >= MAX_QUEUED_COMMANDS
            || queued_bytes > max_queued_bytes(limits.command_bytes)
        {
            return Err(Invalid::new("commands were sent faster than the room takes them"));
        }
        self.queued_bytes = queued_bytes;
        self.commands.push((tick, command));
        Ok(())
    }

    /// Queues an order behind the commands so far. With no `directive` it is only counted as done.
    pub fn queue_order(
        &mut self,
        number: u64,
        directive: Option<Directive>,
    ) -> Result<(), Invalid> {
        if number < self.next_order || self.leaving.is_some() {
            return Ok(());
        }
        if self.orders.len() >= MAX_QUEUED_ORDERS {
            return Err(Invalid::new("orders were sent faster than the room takes them"));
        }
        let after = self.accepted();
        self.orders.extend(directive.map(|directive| QueuedOrder { number, after, directive }));
        self.next_order = number.saturating_add(1);
        Ok(())
    }

    pub fn earn(&mut self, bytes: usize, limits: &RoomLimits) {
        let most = SEAT_BURST_BYTES.max(2 * limits.command_bytes);
        self.allowance_bytes = self.allowance_bytes.saturating_add(bytes).min(most);
        self.spent_bytes = 0;
    }

    /// Runs the commands that are due and that the allowance covers, up to the next order.
    pub fn run_commands(&mut self, tick: Tick, events: &mut Vec<Event<Plain>>) {
        let throttled_ticks = std::mem::take(&mut self.throttled_ticks);
        let before_order =
            self.orders.front().map_or(u64::MAX, |it| it.after.saturating_sub(self.ran));
        let mut count = 0;
        for (wanted, command) in &self.commands {
            if *wanted > tick || count as u64 == before_order {
                break;
            }
            let spent = self.spent_bytes + if is_large(command) { 0 } else { cost(command) };
            let left = self.allowance_bytes.checked_sub(cost(command));
            let Some(left) = left.filter(|_| spent <= SEAT_BURST_BYTES) else {
                self.throttled_ticks = throttled_ticks.saturating_add(1);
                break;
            };
            if is_large(command) && !std::mem::take(&mut self.may_run_large) {
                break;
            }
            (self.allowance_bytes, self.spent_bytes, count) = (left, spent, count + 1);
        }
        if count == 0 {
            return;
        }
        for (_, command) in self.commands.drain(..count) {
            self.queued_bytes -= command.as_bytes().len();
            self.ran = self.ran.saturating_add(1);
            events.push(Event::Do { seat: self.seat, command });
        }
    }

    /// The next order, once the commands before it have run. No command runs in a pause, so an
    /// order does not wait for them then.
    pub fn take_order(&mut self, is_paused: bool) -> Option<Directive> {
        let order = self.orders.pop_front_if(|order| is_paused || order.after <= self.ran)?;
        Some(order.directive)
    }

    pub fn grace_end(&self, header: &Header) -> Option<Time> {
        Some(self.absent_since? + Duration::from_millis(header.grace_ms.into()))
    }

    pub fn report_return(&self, events: &mut Vec<Event<Plain>>) {
        if self.shown_away && self.absent_since.is_none() {
            events.push(Event::Back { seat: self.seat });
        }
    }

    /// Returns why the seat is free now, if it is.
    pub fn report_absence(
        &mut self,
        header: &Header,
        is_paused: bool,
        now: Time,
        events: &mut Vec<Event<Plain>>,
    ) -> Option<LeaveReason> {
        // A goodbye comes after all that was sent before it, but does not wait out a pause.
        let is_draining = !self.orders.is_empty() || (!self.commands.is_empty() && !is_paused);
        if self.leaving == Some(LeaveReason::Quit) && is_draining {
            self.shown_away &= self.absent_since.is_some();
            return None;
        }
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

fn is_large(command: &Plain) -> bool {
    command.as_bytes().len() > SMALL_COMMAND_BYTES
}

/// What a command takes of the allowance.
fn cost(command: &Plain) -> usize {
    command.as_bytes().len() + COMMAND_OVERHEAD_BYTES
}
