//! Requests for seats, and the seats that quick play has promised.

use tickwire_protocol::wire::Seating;
use tickwire_protocol::wire::limits::SMALL_COMMAND_BYTES;
use tickwire_protocol::{MadeBy, Ticket, Time};
use tickwire_sim::{AccountId, Invalid, Name, Plain, PlayerId, Seat};

use super::messages::check_command;
use super::{News, Room, locals};
use crate::limits::RESERVATION_TIME;

/// A player who has asked for a seat.
pub struct Request {
    pub id: PlayerId,
    pub name: Name,
    pub data: Option<Plain>,
    pub account: Option<AccountId>,
    /// The only seat that will do.
    pub seat: Option<Seat>,
}

impl Room {
    /// What a ticket says counts in place of what the client does.
    pub(super) fn handle_sit(
        &mut self,
        id: PlayerId,
        name: Name,
        data: Option<&[u8]>,
    ) -> Result<(), Invalid> {
        let data = data.map(Plain::from_bytes).transpose()?;
        let mut limits = self.terms.limits.for_room(&self.header);
        limits.command_bytes = limits.command_bytes.min(SMALL_COMMAND_BYTES);
        data.iter().try_for_each(|data| check_command(data, &limits))?;

        let Some(member) = self.members.get(&id) else { return Ok(()) };
        let (local, claims) = (member.local, member.ticket.as_ref().map(Ticket::claims));
        if claims.is_some_and(|claims| local >= claims.seats) {
            self.tell(id.local(local), News::Seating(Seating::Unticketed));
            return Ok(());
        }
        // With only delayed spectators there, nobody can have supplied a snapshot.
        self.stream.one_more_tick |= member.is_delayed() && self.history_fill() > 0;
        self.stream.seats.sit(Request {
            id: id.local(local),
            name: member.tickets_name().map_or(name, |name| name.for_local(local)),
            data: claims.and_then(|claims| claims.data.clone()).or(data),
            account: claims.map(|claims| claims.account.clone()),
            seat: claims.and_then(|claims| claims.seat).map(|it| Seat(it.0.saturating_add(local))),
        });
        Ok(())
    }

    /// How many seats quick play could give out here.
    pub(crate) fn quick_seats(&self, now: Time) -> usize {
        let is_over = self.header.made_by.is_some() && self.is_held && self.members.is_empty();
        let is_private = self.header.unlisted
            || self.terms.seal.is_some()
            || self.header.made_by == Some(MadeBy::Ticket)
            || self.roster().locked;
        if is_over || is_private || self.has_stopped() || self.header.missing_map().is_some() {
            return 0;
        }
        // The players of a stored room hold their seats only once it has woken.
        let sleeping = if self.awaits_first_visitor() { self.roster().players().len() } else { 0 };
        usize::from(self.header.seats).saturating_sub(self.stream.seats.spoken_for(now) + sleeping)
    }

    /// Keeps seats for the first players of `id` until they have caught up.
    pub(crate) fn reserve(&mut self, id: PlayerId, count: u8, now: Time) {
        for player in locals(id).take(count.into()) {
            self.stream.seats.reserve(player, now + RESERVATION_TIME);
        }
    }

    /// Whether `id` has been turned out of its seat for good.
    pub(crate) fn has_kicked(&self, id: PlayerId) -> bool {
        self.stream.seats.leavers().was_kicked(id)
    }
}
