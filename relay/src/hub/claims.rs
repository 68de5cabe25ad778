//! Which match a client gets when it names a room. Nothing here destroys one: a match that is in the
//! way is set aside, and only while it is empty.

use tickwire_protocol::Time;
use tickwire_protocol::wire::limits::MAX_SALTS;
use tickwire_protocol::wire::{Hello, Salt, Seal, Visitor};

use super::Hub;
use super::arrivals::Arrival;
use super::rooms::Entry;
use crate::store::{Claim, Origin};
use crate::{Cause, Rejection, Room};

pub enum Admission {
    /// The match in memory, which may still turn the client away.
    Enter,
    /// The match with this id, which was set aside.
    BringBack(u64),
    /// A new match. It takes over this password, or else has the client's own.
    Create(Option<Seal>),
}

pub enum Unadmitted {
    Rejected(Rejection),
    /// The password was set under another key of the relay, or by version 1.
    NeedsSalt(Salt),
}

impl From<Rejection> for Unadmitted {
    fn from(rejection: Rejection) -> Self {
        Self::Rejected(rejection)
    }
}

impl Hub {
    pub(super) fn admission(
        &mut self,
        arrival: &Arrival,
        aside: &[Claim],
        now: Time,
    ) -> Result<Admission, Unadmitted> {
        let visitor @ Visitor { hello, .. } = &arrival.visitor;
        let entry = self.rooms.get(&hello.header.room);
        if let Some(Entry { room, .. }) =
            entry.filter(|it| it.is_standing || !it.is_empty(now) || suits(&it.room, visitor))
        {
            // One who has been let in before is no guesser, whoever shares their address.
            let id = room.id_of(visitor);
            let is_referee = self.is_referee(visitor);
            let is_known = is_referee || (room.knows(id) && visitor.opens(room.seal()));
            if let Some(seal) = room.seal().filter(|_| !is_known) {
                self.check_password(seal, arrival, now)?;
            }
            return Ok(Admission::Enter);
        }

        let current =
            entry.map(|entry| &entry.room).filter(|room| room.is_held()).map(|room| Claim {
                id: room.lineage().room_id,
                origin: Some(Origin::of(room.header())),
                seal: room.seal(),
            });
        let wish = Origin::of(&hello.header);
        let holders = current.iter().chain(aside);
        // Of those that suit equally well, the latest.
        let Some(holder) = holders.clone().min_by_key(|it| distance(it, &wish, hello)) else {
            return Ok(Admission::Create(None));
        };
        let distance = distance(holder, &wish, hello);
        let latest_seal = holders.clone().next().and_then(|latest| latest.seal);
        // Any client can call its game by a room's name, so that alone gets past no password.
        // Nor may it bring one, which would lock the room's players out.
        let has_first_claim = wish.game == hello.header.room
            && !visitor.has_password()
            && (self.games.contains(&wish.game) || holders.clone().all(|it| it.seal.is_none()));
        if distance == Distance::OtherGame && has_first_claim {
            return Ok(Admission::Create(None));
        }

        // Bringing an earlier match back takes the name from the latest, which has its own password.
        let is_rightful = |it: &Claim| it.origin.as_ref().is_some_and(|it| it.game == wish.game);
        let overrules = has_first_claim && !holders.clone().next().is_some_and(is_rightful);
        if let Some(seal) = latest_seal.filter(|it| Some(*it) != holder.seal && !overrules) {
            self.check_password(seal, arrival, now)?;
        }
        if let Some(seal) = holder.seal {
            self.check_password(seal, arrival, now)?;
        }
        // Other rules are no reason to refuse, now that the room is known to be empty.
        let mut origin = holder.origin.clone().unwrap_or_else(|| wish.clone());
        if distance == Distance::OtherRules {
            origin = wish;
        }
        origin.admits(visitor, holder.seal.is_some())?;
        Ok(match distance {
            Distance::Same
                if hello.saved.is_none()
                    && current.as_ref().is_some_and(|it| it.id == holder.id) =>
            {
                Admission::Enter
            }
            Distance::Same if hello.saved.is_none() => Admission::BringBack(holder.id),
            _ => Admission::Create(holder.seal),
        })
    }

    fn check_password(
        &mut self,
        seal: Seal,
        arrival: &Arrival,
        now: Time,
    ) -> Result<(), Unadmitted> {
        let visitor @ Visitor { hello, seals, .. } = &arrival.visitor;
        // A missing password is not a wrong guess: it is how a page finds out that it has to ask.
        if !visitor.has_password() {
            let room = &hello.header.room;
            return Err(Cause::Password.because(format_args!("room {room} has a password")).into());
        }
        if seals.len() < MAX_SALTS && seals.iter().all(|own| own.salt() != seal.salt()) {
            return Err(Unadmitted::NeedsSalt(seal.salt()));
        }
        let judged = self.rate_limiter.judge(visitor.opens(Some(seal)), arrival.source, now);
        // A player who is reconnecting waits the limit out. Anybody else would only guess again.
        Ok(judged.map_err(|why| if hello.resume.is_some() { why } else { why.without_retry() })?)
    }
}

/// How far a match is from what a client has come for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Distance {
    Same,
    /// The client's saved game is from another.
    OtherMatch,
    /// The match has other rules, or only its password is still stored.
    OtherRules,
    OtherGame,
}

fn distance(claim: &Claim, wish: &Origin, hello: &Hello) -> Distance {
    match &claim.origin {
        Some(origin) if origin.game != wish.game => Distance::OtherGame,
        Some(origin) if origin.rules == wish.rules => {
            if hello.saved.is_some() && origin != wish {
                Distance::OtherMatch
            } else {
                Distance::Same
            }
        }
        _ => Distance::OtherRules,
    }
}

/// Whether a room that nobody has sat in is what this client would create, or is coming back to.
/// If it is not, it holds no name against the client.
fn suits(room: &Room, visitor: &Visitor) -> bool {
    let hello = &visitor.hello;
    let (own, wish) = (Origin::of(room.header()), Origin::of(&hello.header));
    let is_returning = hello.resume.is_some_and(|at| at.room_id == room.lineage().room_id);
    !room.is_held()
        && !hello.unfit
        && hello.saved.is_none()
        && visitor.opens(room.seal())
        && own.admits(visitor, room.seal().is_some()).is_ok()
        && (is_returning || hello.seek.is_some() || room.has_snapshot() || own.is_like(&wish))
}
