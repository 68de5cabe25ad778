//! Rooms entering memory and leaving it.

use tickwire_protocol::wire::{Proof, Seal, ToClient};
use tickwire_protocol::{Checkpoint, Header, Label, Time};
use tickwire_sim::Invalid;

use super::{Connection, Hub, Store};
use crate::{Cause, Output, Rejection, Room, Stored, Terms};

/// The room that a relay always offers.
#[derive(Clone)]
pub struct Standing {
    pub header: Header,
    /// A saved game to start from, once.
    pub from: Option<Checkpoint>,
    pub proof: Option<Proof>,
    /// Whether the seed was chosen, so that a stored room with another is another room.
    pub seed_matters: bool,
}

impl Standing {
    /// Whether a stored room is the one that the operator asks for.
    fn is(&self, stored: &Header) -> bool {
        let mut stored = stored.clone();
        stored.epoch = self.header.epoch;
        if !self.seed_matters {
            // Assets may be made from the seed.
            (stored.seed, stored.assets) = (self.header.seed, self.header.assets);
        }
        stored == self.header
    }
}

/// What a store says of a room.
pub enum Found {
    /// There is none, and this relay may create it.
    Nothing,
    /// Its match is lost, and only one who has its password may create it again.
    OnlyPassword(Seal),
    /// This relay may continue it.
    Stored(Box<Stored>),
    /// The relay whose page has this URL runs it, or has space for it.
    Elsewhere(String),
    /// It cannot say just now, for this reason.
    Unknown(Invalid),
}

impl Hub {
    /// Opens the room that is always there, at tick 0 or at a saved state.
    pub fn open_standing_room(&mut self, header: Header, from: Option<Checkpoint>, now: Time) {
        let label = header.room.clone();
        self.stand(Standing { header, from, proof: None, seed_matters: true });
        self.handle_found(label, Found::Nothing, now);
    }

    /// Names the standing room. It opens once the store has answered for it.
    pub fn stand(&mut self, standing: Standing) {
        if self.setup.store == Some(Store::Shared) {
            let room = standing.header.room.clone();
            self.lookups.insert(room.clone(), Vec::new());
            self.outputs.push_back(Output::Find { room, has_space: true });
        }
        self.standing = Some(standing);
    }

    /// Takes the answer to an [`Output::Find`], or a room that was open when the relay last ran.
    pub fn handle_found(&mut self, label: Label, found: Found, now: Time) {
        let waiting = self.lookups.remove(&label).unwrap_or_default();
        let seal = if let Found::OnlyPassword(seal) = found { Some(seal) } else { None };
        let opened = match found {
            _ if self.rooms.contains(&label) => Ok(()),
            Found::Nothing | Found::OnlyPassword(_) => self.reopen(&label, None, now),
            Found::Stored(stored) => self.reopen(&label, Some(*stored), now),
            Found::Unknown(why) => Err(Cause::Busy.because(why)),
            Found::Elsewhere(url) => {
                // By the time that the standing room comes here, its saved game is long past.
                self.standing
                    .iter_mut()
                    .filter(|own| own.header.room == label)
                    .for_each(|own| own.from = None);
                let referral = ToClient::Moved(url);
                return self.route_all(
                    waiting.iter().flat_map(|id| Output::farewell(*id, &referral)),
                    now,
                );
            }
        };
        for connection in waiting {
            if let Some(Connection::Waiting(arrival)) = self.connections.remove(&connection) {
                let admitted = opened.clone().and_then(|()| {
                    if let Some(seal) = seal.filter(|_| !self.rooms.contains(&label)) {
                        self.check_password(seal, &arrival, now)?;
                    }
                    self.admit(*arrival, now)
                });
                self.reject(connection, admitted, now);
            }
        }
        if !self.rooms.contains(&label) && self.setup.store == Some(Store::Shared) {
            self.outputs.push_back(Output::RoomClosed(label));
        }
    }

    /// Another relay has taken a room over: the one whose page has this URL, if that is known.
    pub fn handle_taken(&mut self, label: Label, by: Option<String>, now: Time) {
        if let Some(room) = self.rooms.id(&label) {
            let unknown = || ToClient::Closing("another relay has taken the room over".into());
            let last_words = by.map_or_else(unknown, ToClient::Moved);
            self.drive(room, now, |room| room.dismiss_all(&last_words, now));
            self.close(label);
        }
    }

    /// Opens what was stored, or the standing room. Any other is left for its first client to create.
    fn reopen(
        &mut self,
        label: &Label,
        mut stored: Option<Stored>,
        now: Time,
    ) -> Result<(), Rejection> {
        if let Some(own) = self.standing.as_mut().filter(|own| own.header.room == *label) {
            let (header, from, proof) = (own.header.clone(), own.from.take(), own.proof);
            match &mut stored {
                // In a cluster, another relay's clients may have a match of their own by this name.
                Some(Stored { tail, seal })
                    if self.setup.store == Some(Store::Shared)
                        && (!tail.roster().players().is_empty()
                            || (seal.is_some() && proof.is_none())) =>
                {
                    let same_password = seal.map_or(proof.is_none(), |seal| seal.opens_to(proof));
                    if !same_password || !own.is(tail.header()) {
                        tracing::warn!(room = %label, "the standing room goes on with the options and the password that it had, not with this relay's");
                    }
                }
                Some(stored) if from.is_none() && own.is(stored.tail.header()) => {
                    stored.seal = self.seal(proof)
                }
                _ => return self.create(header, from, proof, now),
            }
        }
        let Some(Stored { tail, seal }) = stored else { return Ok(()) };
        self.make_space(label)?;
        let terms = self.terms(tail.header(), seal);
        let room = Room::resume(tail, self.rng.next_u32(), terms);
        tracing::info!(room = %label, tick = room.tick(), "the room is reopened");
        self.outputs.push_back(Output::RoomReopened(label.clone()));
        self.open(room, now);
        Ok(())
    }

    /// Opens a new match, in place of any idle one of that name.
    pub(super) fn create(
        &mut self,
        header: Header,
        from: Option<Checkpoint>,
        proof: Option<Proof>,
        now: Time,
    ) -> Result<(), Rejection> {
        self.make_space(&header.room)?;
        tracing::info!(room = %header.room, game = %header.game, "the room is open");
        let seal = self.seal(proof);
        let terms = self.terms(&header, seal);
        let room = Room::new(header, self.rng.next_u64(), from, terms);
        let label = room.header().room.clone();
        if self.rooms.remove(&label) {
            self.outputs.push_back(Output::RoomReplaced(label.clone()));
        }
        self.outputs
            .extend(room.lines_so_far().into_iter().map(|line| Output::Line(label.clone(), line)));
        self.open(room, now);
        Ok(())
    }

    fn seal(&mut self, proof: Option<Proof>) -> Option<Seal> {
        proof.map(|proof| Seal::new(proof, self.rng.next_u64()))
    }

    fn terms(&self, header: &Header, seal: Option<Seal>) -> Terms {
        let game = (header.game.clone(), header.rules);
        let referee = self.referee.as_ref().filter(|(_, games)| games.contains(&game));
        let (limits, defers_unzipping) = (self.setup.limits, self.setup.unzips);
        Terms { limits, referee: referee.map(|(id, _)| *id), seal, defers_unzipping }
    }

    fn open(&mut self, room: Room, now: Time) {
        let is_standing = self.is_standing(&room.header().room);
        let id = self.rooms.insert(room, is_standing, now);
        self.drive(id, now, |_| ());
    }

    pub(super) fn has_space(&self, label: &Label) -> bool {
        self.spare_rooms() > 0 || self.is_standing(label) || self.rooms.contains(label)
    }

    /// How many more rooms it could open.
    pub fn spare_rooms(&self) -> usize {
        self.setup.limits.rooms.saturating_sub(self.rooms.count() - self.rooms.idle_count())
    }

    fn make_space(&mut self, label: &Label) -> Result<(), Rejection> {
        let most = self.setup.limits.rooms;
        if !self.has_space(label) {
            return Err(Cause::Rooms
                .because(format_args!("the relay already has its limit of {most} rooms")));
        }
        if self.rooms.count() >= most
            && !self.rooms.contains(label)
            && let Some((_, oldest)) = self.rooms.next_to_leave()
        {
            self.close(oldest.clone());
        }
        Ok(())
    }

    pub(super) fn close(&mut self, label: Label) {
        tracing::info!(room = %label, "the room has left memory");
        self.rooms.remove(&label);
        self.outputs.push_back(Output::RoomClosed(label));
    }
}
