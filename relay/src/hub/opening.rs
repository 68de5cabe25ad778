//! Rooms entering memory and leaving it.

use tickwire_protocol::wire::{Seal, ToClient};
use tickwire_protocol::{Checkpoint, Header, Label, Time};

use super::{Connection, Hub};
use crate::store::{Answer, Claim, Question, Request};
use crate::{Cause, ConnectionId, Output, Rejection, Room, Stored, Terms};

/// A request that the store has yet to answer. A room has one at a time.
pub struct Lookup {
    pub request: Request,
    pub waiting: Vec<ConnectionId>,
    /// Whether the operator waits for it too.
    pub is_operators: bool,
}

impl Hub {
    /// Opens a room that was in memory when the relay last ran, if there is space for it.
    pub fn reopen(&mut self, room: &Label) {
        let has_space = self.rooms.count() + self.lookups.len() < self.setup.limits.rooms;
        if has_space && !self.rooms.contains(room) && !self.lookups.contains_key(room) {
            self.ask(room, Request::Open);
        }
    }

    /// Whether the store has yet to answer for any room.
    pub fn awaits_store(&self) -> bool {
        !self.lookups.is_empty()
    }

    pub(super) fn ask(&mut self, room: &Label, request: Request) {
        let (has_space, match_id) = (self.has_space(room), self.rng.next_u64());
        let question = Question { request: request.clone(), has_space, match_id };
        self.outputs.push_back(Output::Ask(room.clone(), Box::new(question)));
        self.lookups
            .insert(room.clone(), Lookup { request, waiting: Vec::new(), is_operators: false });
    }

    /// Takes the answer to an [`Output::Ask`].
    pub fn handle_answer(&mut self, label: Label, answer: Answer, now: Time) {
        let Some(lookup) = self.lookups.remove(&label) else { return };
        if lookup.is_operators {
            self.finish_change(&label, &lookup.request, &answer);
        }
        let found = match answer {
            Answer::Found(stored, aside) => {
                let opened = match stored {
                    stored if self.is_standing(&label) => self.open_standing(stored, &aside, now),
                    Some(stored) => self.resume(*stored, &aside, now),
                    None => Ok(()),
                };
                opened.map(|()| Some(aside))
            }
            Answer::Changed(_) | Answer::Declined(_) => {
                if self.is_standing(&label) && !self.rooms.contains(&label) {
                    self.ask(&label, Request::Open);
                }
                Ok(None)
            }
            Answer::Unknown(why) => Err(Cause::Busy.because(why)),
            Answer::Elsewhere(url) => {
                self.forget_standing_save(&label);
                let referral = ToClient::Moved(url);
                self.route_all(
                    lookup.waiting.iter().flat_map(|id| Output::farewell(*id, &referral)),
                    now,
                );
                Ok(None)
            }
        };
        for connection in lookup.waiting {
            if let Some(Connection::Waiting(arrival)) = self.connections.remove(&connection) {
                // An earlier one of these, or the standing room, may have asked for another change.
                let placed = found.clone().and_then(|aside| match aside {
                    Some(aside) if !self.lookups.contains_key(&label) => {
                        self.admit(*arrival, &aside, now)
                    }
                    _ => self.place(*arrival, now),
                });
                self.reject(connection, placed, now);
            }
        }
        if !self.rooms.contains(&label) && !self.lookups.contains_key(&label) {
            self.outputs.push_back(Output::RoomClosed(label));
        }
    }

    /// Another relay has taken a room over: the one whose page has this URL, if that is known.
    pub fn handle_taken(&mut self, label: Label, by: Option<String>, now: Time) {
        if self.rooms.contains(&label) {
            tracing::warn!(room = %label, by, "another relay has taken the room over");
        }
        let unknown = || ToClient::Closing("another relay has taken the room over".into());
        self.dismiss_and_close(label, &by.map_or_else(unknown, ToClient::Moved), now);
    }

    /// Says whether the store has all of a room, or lacks some until another log has begun.
    pub fn handle_recording(&mut self, label: &Label, is_recorded: bool, now: Time) {
        if let Some(id) = self.rooms.id(label) {
            self.rooms[id].is_unrecorded = !is_recorded && self.rooms[id].room.is_held();
            self.drive(id, now, |room| (!is_recorded).then(|| room.doubt_save()));
        }
    }

    pub(super) fn resume(
        &mut self,
        stored: Stored,
        aside: &[Claim],
        now: Time,
    ) -> Result<(), Rejection> {
        let label = stored.tail.header().room.clone();
        self.make_space(&label, now)?;
        let terms = self.terms(stored.tail.header(), None);
        let room = Room::reopen(stored, self.rng.next_u32(), terms);
        tracing::info!(room = %label, tick = room.tick(), "the room is reopened");
        self.open(room, aside, now)
    }

    /// Opens a new match, in place of any of that name which nobody has sat in.
    pub(super) fn create(
        &mut self,
        header: Header,
        from: Option<Checkpoint>,
        seal: Option<Seal>,
        aside: &[Claim],
        now: Time,
    ) -> Result<(), Rejection> {
        let label = header.room.clone();
        self.make_space(&label, now)?;
        tracing::info!(room = %label, game = %header.game, "the room is open");
        let terms = self.terms(&header, seal);
        let room = Room::new(header, self.rng.next_u64(), from, terms);
        if self.rooms.remove(&label) {
            self.outputs.push_back(Output::ReadersDismissed(label.clone()));
        }
        let lines = room.excerpt().lines.into_iter();
        self.outputs.extend(lines.map(|line| Output::Line(label.clone(), line)));
        self.open(room, aside, now)
    }

    fn terms(&self, header: &Header, seal: Option<Seal>) -> Terms {
        let game = (header.game.clone(), header.rules);
        let referee = self.referee.as_ref().filter(|(_, games)| games.contains(&game));
        Terms {
            limits: self.setup.limits,
            referee: referee.map(|(id, _)| *id),
            seal,
            defers_unzipping: self.setup.has_workers,
            is_stored: self.setup.store.is_some(),
            can_delay: true,
        }
    }

    fn open(&mut self, room: Room, aside: &[Claim], now: Time) -> Result<(), Rejection> {
        let label = room.header().room.clone();
        let (is_standing, is_large) = (self.is_standing(&label), self.is_large(&room));
        let id = self.rooms.insert(room, aside.to_vec(), is_standing, now);
        if is_large {
            self.shed_rooms(now);
        }
        if !self.rooms.contains(&label) {
            return Err(Cause::Busy.because("the relay has no memory for this room just now"));
        }
        self.drive(id, now, |_| ());
        Ok(())
    }

    pub(super) fn has_space(&self, label: &Label) -> bool {
        let is_standing = self.is_standing(label) && !self.is_draining;
        self.spare_rooms() > 0 || is_standing || self.rooms.contains(label)
    }

    /// How many more rooms it could open.
    pub fn spare_rooms(&self) -> usize {
        let most = if self.is_draining { 0 } else { self.setup.limits.rooms };
        most.saturating_sub(self.rooms.count() - self.rooms.idle_count())
    }

    fn make_space(&mut self, label: &Label, now: Time) -> Result<(), Rejection> {
        let most = self.setup.limits.rooms;
        if self.is_draining && !self.has_space(label) {
            return Err(Cause::Rooms.because("it is being taken out of service, and opens no room"));
        } else if !self.has_space(label) {
            return Err(Cause::Rooms
                .because(format_args!("the relay already has its limit of {most} rooms")));
        }
        if self.rooms.count() >= most
            && !self.rooms.contains(label)
            && let Some((_, oldest)) = self.rooms.next_to_leave()
        {
            self.close(oldest.clone(), now);
        }
        Ok(())
    }

    /// The seats stay as they are, for when the room is reopened.
    pub(super) fn dismiss_and_close(&mut self, label: Label, last_words: &ToClient, now: Time) {
        if let Some(room) = self.rooms.id(&label) {
            self.drive(room, now, |room| room.dismiss_all(last_words, now));
            self.close(label, now);
        }
    }

    /// Saves a room that has no clients, and lets it leave memory.
    pub(super) fn close(&mut self, label: Label, now: Time) {
        self.rooms.id(&label).into_iter().for_each(|id| self.drive(id, now, Room::save));
        tracing::info!(room = %label, "the room has left memory");
        self.rooms.remove(&label);
        self.outputs.push_back(Output::RoomClosed(label));
    }
}
