//! The room that a relay always offers, and how its options meet what is stored under its name.

use tickwire_protocol::wire::Seal;
use tickwire_protocol::{Checkpoint, Header, Label, Time};

use super::{Hub, Store};
use crate::store::{Claim, Origin, Request};
use crate::{Rejection, Room, Stored};

/// The standing room as the operator asks for it.
#[derive(Clone)]
pub struct Standing {
    /// Its game and options.
    pub header: Header,
    /// A saved game to start from, once.
    pub from: Option<Checkpoint>,
    /// Replaces the room's password. With none, the room keeps the one that it has.
    pub seal: Option<Seal>,
    /// Whether the seed was chosen, so that a stored match with another is another match.
    pub seed_matters: bool,
}

impl Standing {
    /// Whether a stored match is the one that the operator asks for.
    fn is(&self, stored: &Origin) -> bool {
        let own = Origin::of(&self.header);
        self.from.is_none() && if self.seed_matters { own == *stored } else { own.is_like(stored) }
    }
}

impl Hub {
    /// Opens the room that is always there, at tick 0 or at a saved state.
    pub fn open_standing_room(&mut self, header: Header, from: Option<Checkpoint>, now: Time) {
        self.stand(Standing { header, from, seal: None, seed_matters: true }, now);
    }

    /// Names the standing room. It opens once the store, if there is one, has answered for it.
    pub fn stand(&mut self, standing: Standing, now: Time) {
        let room = standing.header.room.clone();
        self.standing = Some(standing);
        match self.setup.store {
            Some(_) => self.ask(&room, Request::Open),
            None => self.open_standing(None, &[], now).expect("the standing room always has space"),
        }
    }

    /// Opens the standing room from what the store has found, or asks the store for a change first.
    pub(super) fn open_standing(
        &mut self,
        stored: Option<Box<Stored>>,
        aside: &[Claim],
        now: Time,
    ) -> Result<(), Rejection> {
        let Some(own) = self.standing.clone() else { return Ok(()) };
        let room = &own.header.room;
        let Some(mut stored) = stored else { return self.begin_standing(&own, aside, now) };
        let is_asked_for = own.is(&Origin::of(stored.tail.header()));
        // In a cluster, another relay with other options may have been running it a moment ago.
        let is_in_play =
            self.setup.store == Some(Store::Shared) && !stored.tail.roster().players().is_empty();

        if !is_asked_for && !is_in_play && !self.is_standing_overruled {
            tracing::warn!(%room, "the standing room is asked for with another game, rules, settings, map, seed or a saved game, so its match is set aside: the old options bring it back");
            self.ask(room, Request::SetAside);
            return Ok(());
        }
        if own.seal.is_some() && own.seal != stored.metadata.seal && !self.is_standing_overruled {
            self.ask(room, Request::Guard(own.seal));
            return Ok(());
        }
        if is_asked_for {
            stored.tail.set_options(&own.header);
        } else {
            tracing::warn!(%room, "the standing room goes on with the options that it had, not with this relay's");
        }
        if own.seal.is_none() && stored.metadata.seal.is_some() {
            tracing::warn!(%room, "the standing room keeps its password, until `admin password --remove`");
        }
        self.forget_standing_save(room);
        self.resume(*stored, aside, now)
    }

    /// The room has no current match: it gets back the one that was set aside, or else a new one.
    fn begin_standing(
        &mut self,
        own: &Standing,
        aside: &[Claim],
        now: Time,
    ) -> Result<(), Rejection> {
        let room = &own.header.room;
        let inherited = aside.first().and_then(|last| last.seal);
        if let Some(earlier) =
            aside.iter().find(|it| it.origin.as_ref().is_some_and(|it| own.is(it)))
        {
            self.ask(room, Request::BringBack(earlier.id, inherited));
            return Ok(());
        }
        let seal = own.seal.or(inherited);
        if own.seal.is_none() && seal.is_some() {
            tracing::warn!(%room, "the standing room keeps its password, until `admin password --remove`");
        }
        self.forget_standing_save(room);
        self.create(own.header.clone(), own.from.clone(), seal, aside, now)?;
        // The operator's password and saved game are to outlast this run, even if nobody comes.
        if let Some(id) = self.rooms.id(room).filter(|_| seal.is_some() || own.from.is_some()) {
            self.drive(id, now, Room::hold);
        }
        Ok(())
    }

    /// A saved game is for the room's first opening, here or on another relay.
    pub(super) fn forget_standing_save(&mut self, room: &Label) {
        self.standing
            .iter_mut()
            .filter(|own| own.header.room == *room)
            .for_each(|own| own.from = None);
    }
}
