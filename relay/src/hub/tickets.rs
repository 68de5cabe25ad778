//! Holding a client to its ticket.

use std::sync::Arc;

use tickwire_protocol::wire::{Validity, Visitor};
use tickwire_protocol::{Header, MadeBy, Ticket};
use tickwire_sim::Invalid;

use super::Hub;
use crate::{Cause, Rejection};

/// What a hub cannot do for itself, as it has no keys of a studio's and no calendar.
pub trait TicketCheck: Send + Sync {
    /// Checks a ticket's signature and its times. An error must not quote it.
    fn check(&self, ticket: &Ticket) -> Result<Validity, Invalid>;
}

impl Hub {
    /// From now on it admits only its referee, and clients whose tickets pass `check`.
    pub fn require_tickets(&mut self, check: Arc<dyn TicketCheck>) {
        self.tickets = Some(check);
    }

    pub(super) fn check_ticket(&self, visitor: &Visitor) -> Result<(), Rejection> {
        let (hello, Header { room, game, .. }) = (&visitor.hello, &visitor.hello.header);
        Err(Cause::Ticket.because(match (&self.tickets, visitor.claims()) {
            (None, _) if hello.ticket.is_none() => return Ok(()),
            (None, _) => "it takes no tickets, so anybody could enter: leave yours out".into(),
            (_, None) if self.is_referee(visitor) => return Ok(()),
            (_, None) => {
                "it admits only clients that bring a ticket, in their link or as --ticket".into()
            }
            (_, Some(it)) if it.game != *game => {
                format!("the ticket is for the game {}, not {game}", it.game)
            }
            (_, Some(it)) if it.room != *room || hello.seek.is_some() => {
                format!("the ticket is for room {}, not {room}", it.room)
            }
            _ if hello.saved.is_some() => "a ticket's room cannot start from a saved game".into(),
            _ => return Ok(()),
        }))
    }

    /// A ticket that has expired only lets a player back into their seat.
    pub(super) fn check_expiry(&self, visitor: &Visitor) -> Result<(), Rejection> {
        let room = self.rooms.get(&visitor.hello.header.room).map(|entry| &entry.room);
        let is_seated = room.is_some_and(|room| room.is_seated(room.id_of(visitor)));
        if visitor.validity == Some(Validity::Expired) && !is_seated {
            return Err(Cause::Ticket.because("the ticket has expired"));
        }
        Ok(())
    }

    /// Neither a watcher, whose ticket need not state the delay, nor a password may shape a ticket's room.
    pub(super) fn check_founder(&self, visitor: &Visitor) -> Result<(), Rejection> {
        match visitor.claims() {
            Some(claims) if claims.seats == 0 => {
                Err(Cause::Ticket.because("the match has not begun, and a watcher cannot open it"))
            }
            Some(_) if visitor.has_password() => {
                Err(Cause::Ticket.because("a ticket's room takes no password"))
            }
            _ => Ok(()),
        }
    }

    /// The header of the room that `visitor` creates. The client has no say in what its ticket does.
    pub(super) fn header_for(&self, visitor: &Visitor) -> Header {
        let mut header = visitor.hello.header.clone();
        header.made_by.take_if(|made_by| *made_by != MadeBy::Quick);
        if let Some(claims) = visitor.claims() {
            claims.shape(&mut header);
            header.made_by = Some(MadeBy::Ticket);
            let own = self.standing.iter().map(|standing| standing.header.spectator_delay_ms);
            header.spectator_delay_ms = own.fold(header.spectator_delay_ms, u32::max);
        }
        header
    }
}
