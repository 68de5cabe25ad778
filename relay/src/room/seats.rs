//! Who holds which seat, and what each adds to a tick.

use std::collections::BTreeMap;

use tickwire_protocol::wire::limits::PIECE_BYTES_PER_SECOND;
use tickwire_protocol::wire::{Directive, RoomLimits, Seating, TickCodec};
use tickwire_protocol::{Header, Time};
use tickwire_sim::{Event, LeaveReason, Plain, PlayerId, Roster, Seat, Tick};

use super::holder::Holder;
use super::leavers::Leavers;
use super::requests::Request;
use crate::limits::{LARGE_COMMANDS_AT_ONCE, THROTTLED_TIME};

/// The ids of the players that the connection of `id` can have.
pub fn locals(id: PlayerId) -> impl Iterator<Item = PlayerId> {
    (0..PlayerId::MAX_LOCAL).map(move |local| id.local(local))
}

/// Something to tell one player once a tick has closed.
#[derive(Clone, Copy)]
pub enum News {
    Seating(Seating),
    /// Their orders with lower numbers are done with.
    Ordered(u64),
    Throttled,
}

/// Requests are only noted here, and become events when a tick closes. So however fast a client
/// sends them, it adds a bounded number of events to a tick.
#[derive(Default)]
pub struct Seats {
    holders: BTreeMap<PlayerId, Holder>,
    /// Players who have asked for a seat, first come first.
    waiting: Vec<Request>,
    /// Those whom quick play has sent here, and until when a seat is kept for each.
    reserved: Vec<(PlayerId, Time)>,
    leavers: Leavers,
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
            let mut holder = Holder::new(player.seat, tick);
            (holder.ran, holder.shown_away) = (player.commands, player.away);
            holder.absent_since = Some(if player.away { now } else { expected });
            self.holders.insert(id, holder);
        }
    }

    pub fn seating(&self, id: PlayerId) -> Seating {
        match self.holders.get(&id) {
            Some(holder) => Seating::Seated {
                seat: holder.seat,
                since: holder.since,
                accepted: holder.accepted(),
                next_order: holder.next_order,
            },
            None => {
                Seating::Watching { ran: self.leavers.last_leave(id).map_or(0, |(ran, _)| ran) }
            }
        }
    }

    pub fn holder(&mut self, id: PlayerId) -> Option<&mut Holder> {
        self.holders.get_mut(&id)
    }

    /// The seats of all the players on the connection of `id`.
    pub fn holders_of(&mut self, id: PlayerId) -> impl Iterator<Item = &mut Holder> {
        // Their ids differ only in the last bits, so they are neighbours.
        let (first, last) =
            locals(id).fold((id, id), |(low, high), it| (low.min(it), high.max(it)));
        self.holders.range_mut(first..=last).map(|(_, holder)| holder)
    }

    /// See [`Holder::passed`].
    pub fn passed(&self, id: PlayerId) -> Tick {
        self.holders.get(&id).map_or(0, |holder| holder.passed)
    }

    /// Refuses those who have asked for a seat and cannot have one, and returns what to tell them.
    pub fn turn_away(
        &mut self,
        header: &Header,
        locked: bool,
        now: Time,
    ) -> Vec<(PlayerId, Seating)> {
        let mut refusals = Vec::new();
        for request in std::mem::take(&mut self.waiting) {
            let id = request.id;
            self.reserved.retain(|(own, until)| *own != id && now < *until);
            let being_kicked = self
                .holders
                .get(&id)
                .is_some_and(|holder| holder.leaving == Some(LeaveReason::Kicked));
            let returning = matches!(self.leavers.last_leave(id), Some((_, LeaveReason::Timeout)));
            let is_taken = |seat: Seat| {
                seat.0 >= header.seats || self.staying().any(|holder| holder.seat == seat)
            };
            if being_kicked || self.leavers.was_kicked(id) {
                refusals.push((id, Seating::Kicked));
            } else if locked && !returning {
                refusals.push((id, Seating::Locked));
            } else if self.spoken_for(now) >= usize::from(header.seats)
                || request.seat.is_some_and(is_taken)
            {
                refusals.push((id, Seating::Full));
            } else {
                self.waiting.push(request);
            }
        }
        refusals
    }

    fn staying(&self) -> impl Iterator<Item = &Holder> {
        self.holders.values().filter(|holder| holder.leaving.is_none())
    }

    /// How many seats are taken, asked for or reserved.
    pub fn spoken_for(&self, now: Time) -> usize {
        let is_unused = |(id, until): &&(PlayerId, Time)| now < *until && !self.has_asked(*id);
        self.staying().count() + self.waiting.len() + self.reserved.iter().filter(is_unused).count()
    }

    fn has_asked(&self, id: PlayerId) -> bool {
        self.holders.get(&id).is_some_and(|holder| holder.leaving.is_none())
            || self.waiting.iter().any(|request| request.id == id)
    }

    pub fn reserve(&mut self, id: PlayerId, until: Time) {
        self.reserved.push((id, until));
    }

    pub fn sit(&mut self, request: Request) {
        if !self.has_asked(request.id) {
            self.waiting.push(request);
        }
    }

    /// Frees a connection's seats, and gives it no other.
    pub fn kick(&mut self, id: PlayerId) {
        self.holders_of(id).for_each(|holder| holder.leaving = Some(LeaveReason::Kicked));
    }

    pub fn stand(&mut self, id: PlayerId) {
        self.waiting.retain(|request| request.id != id);
        if let Some(holder) = self.holders.get_mut(&id) {
            holder.leaving.get_or_insert(LeaveReason::Quit);
        }
    }

    /// Frees a connection's seats without running what they have queued.
    pub fn expel(&mut self, id: PlayerId) {
        locals(id).for_each(|id| self.stand(id));
        self.holders_of(id).for_each(Holder::clear_queue);
    }

    pub fn mark_absent(&mut self, id: PlayerId, now: Time) {
        self.holders_of(id).for_each(|holder| _ = holder.absent_since.get_or_insert(now));
    }

    pub fn mark_present(&mut self, id: PlayerId) {
        self.holders_of(id).for_each(|holder| holder.absent_since = None);
    }

    pub fn is_resuming(&self) -> bool {
        self.holders.values().any(|it| it.next_directive() == Some(Directive::Pause(false)))
    }

    /// When a room that is paused, or whose clock is stopped, has to close a tick all the same.
    pub fn next_change(&self, header: &Header) -> Option<Time> {
        let due = |holder: &Holder| match (holder.absent_since, holder.shown_away) {
            _ if holder.leaving.is_some() || holder.next_directive().is_some() => Some(Time::ZERO),
            (None, shown_away) => shown_away.then_some(Time::ZERO),
            (Some(since), false) => Some(since),
            (Some(_), true) => holder.grace_end(header),
        };
        let asked = !self.waiting.is_empty();
        self.holders.values().filter_map(due).chain(asked.then_some(Time::ZERO)).min()
    }

    /// The memory that their queues take.
    pub fn held_bytes(&self) -> usize {
        self.holders.values().map(Holder::held_bytes).sum()
    }

    /// Has the next tick carry a piece of a few large commands, or lets it run them. Those with
    /// least to go come first, so a huge one never holds up a smaller.
    pub fn send_large_commands(&mut self, header: &Header, tick: Tick, codec: &mut TickCodec) {
        let piece_bytes = PIECE_BYTES_PER_SECOND / usize::from(header.rate);
        let mut senders = Vec::from_iter(self.holders.values_mut().filter_map(|holder| {
            holder.may_run_large = false;
            Some((codec.bytes_to_send(holder.seat, holder.large_command(tick)?), holder))
        }));
        senders.sort_by_key(|(left, _)| *left);
        for (left, holder) in senders.into_iter().take(LARGE_COMMANDS_AT_ONCE) {
            holder.may_run_large = left <= piece_bytes;
            if let Some(command) = holder.large_command(tick).filter(|_| left > piece_bytes) {
                codec.send_ahead(holder.seat, command, piece_bytes);
            }
        }
    }

    /// The events of `tick`, and what to tell the players about their seats.
    pub fn close_tick(
        &mut self,
        header: &Header,
        roster: &Roster,
        tick: Tick,
        limits: &RoomLimits,
        now: Time,
    ) -> (Vec<Event<Plain>>, Vec<(PlayerId, News)>) {
        let (mut events, mut news) = (Vec::new(), Vec::new());
        let is_paused = roster.paused && !self.is_resuming();
        let (mut order, patience) = (None, header.ticks_in(THROTTLED_TIME));
        for (&id, holder) in &mut self.holders {
            holder.report_return(&mut events);
            holder.earn(if is_paused { 0 } else { limits.command_bytes_per_tick }, limits);
            if !roster.paused {
                holder.run_commands(tick, &mut events);
            }
            let directive = holder.take_order(roster.paused);
            if let Some(directive) = directive {
                order = Some((id, holder.seat, directive));
                events.extend(event_of(directive, holder.seat, roster));
                news.push((id, News::Ordered(holder.orders_done())));
            }
            // A kick shows as a leave at the end of the tick, so later commands wait for the next.
            let has_more = match directive {
                Some(Directive::Pause(true) | Directive::Kick(_)) | None => roster.paused,
                Some(_) => true,
            };
            if has_more && !is_paused {
                holder.run_commands(tick, &mut events);
            }
            let is_news = u64::from(holder.throttled_ticks) == patience && !is_paused;
            news.extend(is_news.then_some((id, News::Throttled)));
        }
        shuffle_seats(&mut events, header, tick, order.map(|(_, seat, it)| (seat, it)));

        if let Some((owner, _, Directive::Kick(id))) = order
            && let Some(holder) = self.holders.get_mut(&id).filter(|_| id != owner)
        {
            holder.leaving = Some(LeaveReason::Kicked);
        }
        let before_leaves = events.len();
        self.holders.retain(|&id, holder| {
            let reason = holder.report_absence(header, is_paused, now, &mut events);
            let Some(reason) = reason else { return true };
            news.push((id, News::Seating(Seating::Watching { ran: holder.ran })));
            self.leavers.note(id, holder.ran, reason);
            false
        });
        events[before_leaves..].sort_by_key(Event::seat);
        // Those who wait were judged before this order, so they are judged again.
        if !matches!(order, Some((.., Directive::Lock(true) | Directive::Kick(_)))) {
            self.seat_newcomers(header, tick, &mut events, &mut news);
        }
        (events, news)
    }

    fn seat_newcomers(
        &mut self,
        header: &Header,
        tick: Tick,
        events: &mut Vec<Event<Plain>>,
        news: &mut Vec<(PlayerId, News)>,
    ) {
        for request in std::mem::take(&mut self.waiting) {
            // Somebody who is leaving has the seat until their last commands have run.
            let seat = self.free_seat(header, request.seat);
            let Some(seat) = seat.filter(|_| !self.holders.contains_key(&request.id)) else {
                self.waiting.push(request);
                continue;
            };
            let Request { id, name, data, account, .. } = request;
            self.holders.insert(id, Holder::new(seat, tick));
            events.push(Event::Join { seat, name, id });
            events.extend(account.map(|account| Event::Account { seat, account }));
            events.extend(data.map(|data| Event::Data { seat, data }));
            news.push((id, News::Seating(self.seating(id))));
        }
    }

    /// Forgets the requests of a connection that has gone.
    pub fn withdraw(&mut self, id: PlayerId) {
        self.waiting.retain(|request| id.local_number(request.id).is_none());
        self.reserved.retain(|(own, _)| id.local_number(*own).is_none());
    }

    fn free_seat(&self, header: &Header, wanted: Option<Seat>) -> Option<Seat> {
        let mut taken = [false; 256];
        self.holders.values().for_each(|holder| taken[holder.seat.index()] = true);
        (0..header.seats)
            .map(Seat)
            .find(|seat| !taken[seat.index()] && wanted.is_none_or(|it| it == *seat))
    }
}

/// The event of an order, unless it changes nothing or is a kick, which shows as a leave.
fn event_of(directive: Directive, seat: Seat, roster: &Roster) -> Option<Event<Plain>> {
    match directive {
        Directive::Lock(locked) if locked != roster.locked => Some(Event::Lock { seat, locked }),
        Directive::Pause(paused) if paused != roster.paused => Some(Event::Pause { seat, paused }),
        _ => None,
    }
}

/// Puts the seats in the order of their turns. Each seat's events stay in their order.
fn shuffle_seats(
    events: &mut [Event<Plain>],
    header: &Header,
    tick: Tick,
    order: Option<(Seat, Directive)>,
) {
    events.sort_by_cached_key(|event| match order {
        // Nobody's command may fall within the pause.
        Some((owner, Directive::Pause(paused))) if owner == event.seat() => {
            if paused {
                u64::MAX
            } else {
                0
            }
        }
        _ => header.turn(tick, event.seat()),
    });
}
