//! What an operator does to those who are in a room.

use tickwire_protocol::Time;
use tickwire_protocol::wire::ToClient;
use tickwire_sim::{AccountId, Invalid, Name, PlayerId, Seat};

use super::Room;
use crate::ConnectionId;

/// A player or a spectator whom the operator has named.
pub struct Person {
    /// Who they are.
    pub id: PlayerId,
    /// What they are called.
    pub name: Option<Name>,
    /// Their account, if they have come with a ticket.
    pub account: Option<AccountId>,
    /// Their connection, unless they are away.
    pub connection: Option<ConnectionId>,
}

impl Room {
    /// The one whose name or account is `who`, in `seat` if that is given. A spectator goes by the
    /// name in their ticket or their chat, and counts only if no player has that name.
    pub(crate) fn find(&self, who: &str, seat: Option<Seat>) -> Result<Person, Invalid> {
        let is_meant = |it: &Person| {
            it.name.as_ref().is_some_and(|name| name.as_str() == who)
                || it.account.as_ref().is_some_and(|account| account.as_str() == who)
        };
        let players = self.roster().players().iter().filter(|it| seat.is_none_or(|s| s == it.seat));
        let players = players.map(|player| Person {
            id: player.id,
            name: Some(player.name.clone()),
            account: player.account.clone(),
            connection: self.member_of(player.id).map(|(id, _)| self.members[&id].connection),
        });
        let mut found = Vec::from_iter(players.filter(is_meant));
        if found.len() > 1 {
            let seats =
                self.roster().players().iter().filter(|it| found.iter().any(|own| own.id == it.id));
            let seats = Vec::from_iter(seats.map(|player| player.seat.to_string())).join(", ");
            return Err(Invalid::new(format_args!(
                "the players in seats {seats} are all called {who}: choose one with --seat"
            )));
        }
        let spectators =
            self.members.iter().filter(|(id, _)| seat.is_none() && !self.is_seated(**id));
        let mut spectators = spectators.map(|(id, member)| Person {
            id: *id,
            name: member.tickets_name().or(member.chat_name.clone()),
            account: member.ticket.as_ref().map(|ticket| ticket.claims().account.clone()),
            connection: Some(member.connection),
        });
        found.pop().or_else(|| spectators.find(is_meant)).ok_or_else(|| {
            Invalid::new(format_args!("nobody in room {} is called {who}", self.header.room))
        })
    }

    /// Frees the seats of the connection that `player` is on, and closes it.
    pub(crate) fn remove(&mut self, player: PlayerId, words: &str, now: Time) {
        self.stream.seats.expel(player);
        if let Some((id, _)) = self.member_of(player) {
            self.dismiss(id, &ToClient::Refused(words.into()), now);
        }
    }

    /// The same, and it gets no seat again.
    pub(crate) fn kick(&mut self, player: PlayerId, words: &str, now: Time) {
        self.stream.seats.kick(player);
        self.remove(player, words, now);
    }
}
