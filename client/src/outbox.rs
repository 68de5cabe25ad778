//! One local player's seat, and their one queue of commands and orders.

use std::collections::VecDeque;
use std::time::Duration;

use bytes::Bytes;
use tickwire_protocol::Time;
use tickwire_protocol::wire::limits::{
    MAX_COMMAND_BYTES, MAX_QUEUED_COMMANDS, MAX_QUEUED_ORDERS, PIECE_BYTES_PER_SECOND,
    SMALL_COMMAND_BYTES, max_queued_bytes,
};
use tickwire_protocol::wire::{Codebook, Directive, RoomLimits, Seating, ToRelay};
use tickwire_sim::{Invalid, Name, Plain, Roster, Seat, Tick};

use crate::{Notice, Refusal};

const PIECE_BYTES: usize = 2 << 10;
/// Pieces can go this far ahead of their rate, which keeps them within a link's first window.
const PIECE_LEAD: Duration = Duration::from_millis(30);

/// What the player wants. It outlasts links, so a seat that is lost is asked for again.
#[derive(Default)]
pub enum Wish {
    /// Watch, or go on in the seat that the secret still holds.
    #[default]
    AsIs,
    /// With the value that they bring.
    Sit(Name, Option<Plain>),
    Stand,
}

pub struct Pending {
    number: u64,
    /// The tick asked for.
    pub tick: Tick,
    pub command: Plain,
    /// Whether it has run in that tick.
    was_on_time: bool,
}

struct PendingOrder {
    number: u64,
    /// Its place in the queue: the number of the first command that comes after it.
    before: u64,
    directive: Directive,
}

/// What has become of a player's commands. [`Stats`](crate::Stats) describes the fields.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub sent: u64,
    pub applied: u64,
    pub on_time: u64,
    pub refused: u64,
}

#[derive(Default)]
pub struct Outbox {
    pub counts: Counts,
    /// The latest command that says what the player holds, for as long as the game will see it.
    holding: Option<Plain>,
    pub wish: Wish,
    /// Those of the latest welcome.
    pub limits: Option<RoomLimits>,
    held: Option<Held>,
    pending: VecDeque<Pending>,
    /// The latest that have run, since a room that is resumed may lack them.
    ran: VecDeque<Pending>,
    /// Set from a welcome to another branch until its `Seating`: the last tick that both have.
    shared_until: Option<Tick>,
    /// Whether that branch began with a crash, so that what it lacks must not be sent again.
    is_after_crash: bool,
    /// That of the next command. With no seat, it is how many ran in the last one.
    next_number: u64,
    orders: VecDeque<PendingOrder>,
    /// The latest that have run, each with its tick, since a room that is resumed may lack them.
    ran_orders: VecDeque<(Tick, PendingOrder)>,
    next_order: u64,
    link: LinkState,
}

#[derive(Clone, Copy)]
struct Held {
    seat: Seat,
    joined: Tick,
    /// The tick that the room gives for the join. A resumed room gives the one that it began at.
    since: Tick,
}

#[derive(Default)]
struct LinkState {
    /// The first command not yet sent on this link. `None` until the relay has said what it holds.
    unsent: Option<u64>,
    /// How much of that command has gone, if it is large.
    sent_bytes: usize,
    /// When the pieces so far will have had their time.
    pieces_until: Time,
    /// The first order not yet sent.
    unsent_order: u64,
    /// Whether a request for or against a seat awaits its answer.
    asked: bool,
}

impl Outbox {
    /// The seat, and the tick of the join.
    pub fn held(&self) -> Option<(Seat, Tick)> {
        self.held.map(|held| (held.seat, held.joined))
    }

    pub fn pending(&self) -> &VecDeque<Pending> {
        &self.pending
    }

    /// Whether all that was accepted has run.
    pub fn is_empty(&self) -> bool {
        self.pending.is_empty() && self.orders.is_empty()
    }

    /// The orders that have yet to run, in order.
    pub fn directives(&self) -> impl Iterator<Item = Directive> {
        self.orders.iter().map(|order| order.directive)
    }

    pub fn new_link(&mut self) {
        self.link = LinkState::default();
    }

    /// The room has gone on from `shared_until` on another branch.
    pub fn change_branch(&mut self, shared_until: Tick, is_after_crash: bool) {
        self.is_after_crash |= is_after_crash;
        self.shared_until = Some(shared_until.min(self.shared_until.unwrap_or(Tick::MAX)));
        // A room that goes back from a crash drops commands alone.
        let is_undone = |(tick, _): &mut (Tick, _)| *tick > shared_until && !is_after_crash;
        while let Some((_, undone)) = self.ran_orders.pop_back_if(is_undone) {
            self.orders.push_front(undone);
        }
    }

    /// The limits are the relay's own, so that it never has to drop what was accepted here.
    pub fn push(&mut self, command: Plain, tick: Tick) -> Result<(), Refusal> {
        let bytes = command.as_bytes().len();
        if self.held.is_none() || matches!(self.wish, Wish::Stand) {
            return Err(Refusal::NotSeated);
        }
        self.check(&command, MAX_COMMAND_BYTES)?;
        let max_bytes = max_queued_bytes(self.limits.map_or(0, |it| it.command_bytes));
        let mut queued_bytes = bytes + size(&self.pending);
        if self.pending.len() >= MAX_QUEUED_COMMANDS || queued_bytes > max_bytes {
            return Err(Refusal::TooMany);
        }
        // The oldest commands that have run are forgotten, so that sending all the rest again after a
        // rewind fits the relay's queue.
        queued_bytes += size(&self.ran);
        while self.pending.len() + self.ran.len() >= MAX_QUEUED_COMMANDS || queued_bytes > max_bytes
        {
            queued_bytes -= self.ran.pop_front().map_or(0, |old| old.command.as_bytes().len());
        }
        self.pending.push_back(Pending {
            number: self.next_number,
            tick,
            command,
            was_on_time: false,
        });
        self.next_number = self.next_number.saturating_add(1);
        self.counts.sent += 1;
        Ok(())
    }

    /// The same, unless the last command that came this way was equal.
    pub fn hold(&mut self, command: Plain, tick: Tick) -> Result<(), Refusal> {
        if self.holding.as_ref() != Some(&command) {
            self.push(command.clone(), tick)?;
            self.holding = Some(command);
        }
        Ok(())
    }

    /// Refuses a value that has over `max_bytes`, or that the room would not take.
    pub fn check(&self, command: &Plain, max_bytes: usize) -> Result<(), Refusal> {
        let (bytes, limits) = (command.as_bytes().len(), self.limits.as_ref());
        if bytes > limits.map_or(usize::MAX, |it| it.command_bytes).min(max_bytes) {
            return Err(Refusal::TooLarge(bytes));
        }
        match limits.map(|it| it.command_depth) {
            Some(most) if most < Plain::MAX_DEPTH && command.depth() > most => {
                Err(Refusal::NotPlain(Invalid::new(format_args!(
                    "this relay lets it nest {most} deep"
                ))))
            }
            _ => Ok(()),
        }
    }

    pub fn push_order(&mut self, directive: Directive) -> Result<(), Refusal> {
        if self.held.is_none() || matches!(self.wish, Wish::Stand) {
            return Err(Refusal::NotOwner);
        }
        if self.orders.len() >= MAX_QUEUED_ORDERS {
            return Err(Refusal::TooMany);
        }
        if self.orders.len() + self.ran_orders.len() >= MAX_QUEUED_ORDERS {
            self.ran_orders.pop_front();
        }
        let (number, before) = (self.next_order, self.next_number);
        self.orders.push_back(PendingOrder { number, before, directive });
        self.next_order = number.saturating_add(1);
        Ok(())
    }

    /// The relay is done with the orders below `number`, as of `tick`.
    pub fn confirm_orders(&mut self, number: u64, tick: Tick) {
        while let Some(order) = self.orders.pop_front_if(|order| order.number < number) {
            self.ran_orders.push_back((tick, order));
        }
    }

    /// Gives up the commands from `first` on, and returns how many those were.
    fn drop_from(&mut self, first: u64) -> usize {
        self.undo_from(first);
        self.pending.retain(|pending| pending.number < first);
        self.orders.iter_mut().for_each(|order| order.before = order.before.min(first));
        // The player may have sent them from an earlier run of the program.
        let count = self.next_number.saturating_sub(first).min(self.counts.sent);
        self.next_number = self.next_number.min(first);
        count as usize
    }

    /// Makes the commands from `first` on pending again.
    fn undo_from(&mut self, first: u64) {
        while let Some(undone) = self.ran.pop_back_if(|ran| ran.number >= first) {
            self.counts.applied -= 1;
            self.counts.on_time -= u64::from(undone.was_on_time);
            self.pending.push_front(Pending { tick: 0, ..undone });
        }
    }

    pub fn handle_seating(&mut self, seating: Seating) -> Vec<Notice> {
        let (mut notices, mut refused) = (Vec::new(), 0);
        if std::mem::take(&mut self.is_after_crash)
            && let Seating::Seated { accepted: ran, .. } | Seating::Watching { ran } = seating
        {
            refused += self.drop_from(ran);
        }
        let (held, accepted) = match seating {
            Seating::Seated { seat, since, accepted, next_order } => {
                self.next_order = self.next_order.max(next_order);
                (Some(Held { seat, joined: since, since }), accepted)
            }
            Seating::Watching { ran } => {
                self.confirm_below(ran, None);
                (None, ran)
            }
            Seating::Full
            | Seating::Locked
            | Seating::Kicked
            | Seating::Unticketed
            | Seating::Unknown => {
                self.wish = Wish::AsIs;
                notices.push(match seating {
                    Seating::Locked => Notice::Locked,
                    Seating::Kicked => Notice::Kicked,
                    Seating::Unticketed => Notice::Unticketed,
                    _ => Notice::RoomFull,
                });
                (None, self.next_number)
            }
        };
        if held.is_some_and(|held| self.carry_on(held, accepted)) {
            // The room may have moved to a relay with lower limits, which would expel the client.
            let is_unfit = |it: &&Pending| {
                it.number >= accepted && self.check(&it.command, MAX_COMMAND_BYTES).is_err()
            };
            let unfit = self.pending.iter().find(is_unfit).map(|unfit| unfit.number);
            refused += unfit.map_or(0, |first| self.drop_from(first));
        } else {
            refused += self.pending.len();
            notices.extend(held.map(|held| Notice::Seated(held.seat)));
            (self.held, self.next_number, self.holding) = (held, accepted, None);
            (self.pending, self.ran, self.orders, self.ran_orders) = Default::default();
        }
        if refused > 0 {
            (self.holding, self.counts.refused) = (None, self.counts.refused + refused as u64);
        }
        notices.splice(..0, (refused > 0).then_some(Notice::CommandsRefused(refused)));
        self.shared_until = None;
        (self.link.unsent, self.link.sent_bytes, self.link.asked) = (Some(accepted), 0, false);
        notices
    }

    /// Whether `told` is the seat that was held already. If so, the commands that the room lacks
    /// are pending again.
    fn carry_on(&mut self, told: Held, accepted: u64) -> bool {
        let kept = self.ran.front().or(self.pending.front());
        let can_resend = kept.map_or(self.next_number, |first| first.number)..=self.next_number;
        let Some(held) = self.held.as_mut().filter(|held| held.seat == told.seat) else {
            return false;
        };
        let is_same = self.shared_until.map_or(held.since == told.since, |end| held.joined <= end);
        if !is_same || !can_resend.contains(&accepted) {
            return false;
        }
        held.since = told.since;
        self.undo_from(accepted);
        true
    }

    /// Drops the commands that `roster`, as of `tick`, shows to have run.
    pub fn confirm(&mut self, tick: Tick, roster: &Roster) {
        if let Some((seat, since)) = self.held()
            && tick >= since
            && let Some(player) = roster.get(seat)
        {
            if matches!(self.wish, Wish::AsIs) {
                self.wish = Wish::Sit(player.name.clone(), player.data.clone());
            }
            self.confirm_below(player.commands, Some(tick));
        }
    }

    fn confirm_below(&mut self, ran: u64, tick: Option<Tick>) {
        while let Some(pending) = self.pending.pop_front_if(|pending| pending.number < ran) {
            self.counts.applied += 1;
            let was_on_time = tick == Some(pending.tick);
            self.counts.on_time += u64::from(was_on_time);
            self.ran.push_back(Pending { was_on_time, ..pending });
        }
    }

    /// Whether the relay has said on this link what it holds, and has been sent the other commands.
    pub fn has_sent_all(&self) -> bool {
        self.link.unsent.is_some_and(|unsent| self.pending.iter().all(|it| it.number < unsent))
    }

    /// The next thing to tell the relay.
    pub fn poll_message(
        &mut self,
        codebook: &mut Codebook,
        may_sit: bool,
        is_quitting: bool,
        now: Time,
    ) -> Option<ToRelay> {
        let unsent = self.link.unsent?;
        let order = self.orders.iter().find(|order| order.number >= self.link.unsent_order);
        let is_next = |order: &&PendingOrder| {
            self.pending.iter().all(|it| it.number < unsent || it.number >= order.before)
        };
        if let Some(&PendingOrder { number, directive, .. }) = order.filter(is_next) {
            // A malicious relay can start the count at `u64::MAX`, where saturating would resend for ever.
            self.link.unsent_order = number.checked_add(1)?;
            return Some(ToRelay::Order { number, directive });
        }
        if let Some(next) = self.pending.iter().find(|pending| pending.number >= unsent) {
            let following = next.number.checked_add(1)?;
            if next.command.as_bytes().len() > SMALL_COMMAND_BYTES {
                return self.link.next_piece(next, now);
            }
            self.link.unsent = Some(following);
            let mut coded = Vec::new();
            codebook.encode(&next.command, &mut coded);
            return Some(ToRelay::Command {
                number: next.number,
                tick: next.tick,
                coded: coded.into(),
            });
        }
        let request = match (&self.wish, self.held) {
            _ if self.link.asked || is_quitting => return None,
            (Wish::Sit(name, data), None) if may_sit => ToRelay::Sit(
                name.clone(),
                data.as_ref().map(|data| data.as_bytes().to_vec().into()),
            ),
            (Wish::Stand, Some(_)) => ToRelay::Stand,
            _ => return None,
        };
        self.link.asked = true;
        Some(request)
    }
}

impl LinkState {
    /// A large command is paced, so that it never fills the link ahead of other seats' commands.
    fn next_piece(&mut self, pending: &Pending, now: Time) -> Option<ToRelay> {
        if self.pieces_until > now + PIECE_LEAD {
            return None;
        }
        let (&Pending { number, tick, .. }, offset) = (pending, self.sent_bytes);
        let rest = pending.command.as_bytes().get(offset..).unwrap_or_default();
        let (bytes, last) = (&rest[..rest.len().min(PIECE_BYTES)], rest.len() <= PIECE_BYTES);
        let time = Duration::from_secs(bytes.len() as u64) / PIECE_BYTES_PER_SECOND as u32;
        self.pieces_until = self.pieces_until.max(now) + time;
        self.sent_bytes = if last { 0 } else { offset + bytes.len() };
        self.unsent = Some(number.saturating_add(last.into()));
        Some(ToRelay::Piece { number, tick, offset, last, bytes: Bytes::copy_from_slice(bytes) })
    }
}

fn size(commands: &VecDeque<Pending>) -> usize {
    commands.iter().map(|kept| kept.command.as_bytes().len()).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relay_that_counts_from_u64_max_gets_no_endless_repeats() {
        for (accepted, next_order) in [(u64::MAX, 0), (0, u64::MAX)] {
            let (mut outbox, mut codebook) = (Outbox::default(), Codebook::default());
            outbox.handle_seating(Seating::Seated {
                seat: Seat(0),
                since: 0,
                accepted,
                next_order,
            });
            outbox.push(Plain::default(), 0).unwrap();
            let (before, directive) = (outbox.next_number, Directive::Pause(true));
            outbox.orders.push_back(PendingOrder { number: next_order, before, directive });
            let poll = || outbox.poll_message(&mut codebook, false, false, Time::ZERO);
            assert_eq!(std::iter::from_fn(poll).take(10).count(), 1);
        }
    }
}
