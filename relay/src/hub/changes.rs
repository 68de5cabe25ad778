//! What the operator does to a room. Each change is the store's to make, and counts once it is stored.

use tickwire_protocol::wire::{Seal, ToClient};
use tickwire_protocol::{Label, Time};
use tickwire_sim::Invalid;

use super::Hub;
use crate::store::{Answer, Request};
use crate::{Output, Room};

/// An operator's change to a room.
#[derive(Clone, Debug)]
pub enum Change {
    /// Send its clients away for good, and free its name.
    Close,
    /// Start another match at tick 0.
    Reset,
    /// Go back to the save with this number, or else one step.
    Restore(Option<u64>),
    /// Set or remove its password.
    Password(Option<Seal>),
}

/// Why a [`Change`] was not made.
#[derive(Debug)]
pub enum Declined {
    /// It makes no sense for this room, or on this relay.
    Impossible(Invalid),
    /// It may work if it is tried again.
    Later(Invalid),
}

impl Hub {
    /// Starts a change, which ends in an [`Output::Changed`] unless it is declined at once.
    pub fn handle_change(
        &mut self,
        room: &Label,
        change: Change,
        now: Time,
    ) -> Result<(), Declined> {
        if self.setup.store.is_none() {
            return Err(Declined::Impossible(Invalid::new("this relay stores no rooms")));
        }
        if self.lookups.contains_key(room)
            || self.rooms.get(room).is_some_and(|it| it.is_unrecorded)
        {
            let why = format_args!("room {room} is waiting for the store, so try again");
            return Err(Declined::Later(Invalid::new(why)));
        }
        if let Some(id) = self.rooms.id(room) {
            self.drive(id, now, Room::hold);
        }
        let standing = self.standing.as_ref().filter(|own| own.header.room == *room);
        let closed = ToClient::Refused("the operator has closed the room".into());
        let changed = ToClient::Closing("the operator is changing the room".into());
        let (request, last_words) = match (change, standing.map(|own| own.header.clone())) {
            (Change::Close, None) => (Request::Close, Some(closed)),
            // The standing room is always open, so another match takes its place.
            (Change::Close, header) => (Request::Reset(header), Some(closed)),
            (Change::Reset, header) => (Request::Reset(header), Some(changed)),
            (Change::Restore(save), _) => (Request::Restore(save), Some(changed)),
            (Change::Password(seal), _) => (Request::Guard(seal), None),
        };
        if let Some(last_words) = last_words {
            self.dismiss_and_close(room.clone(), &last_words, now);
        }
        self.ask(room, request);
        self.lookups.entry(room.clone()).and_modify(|lookup| lookup.is_operators = true);
        Ok(())
    }

    pub(super) fn finish_change(&mut self, room: &Label, request: &Request, answer: &Answer) {
        let outcome = match answer {
            Answer::Changed(aside) => {
                self.is_standing_overruled |= self.is_standing(room);
                if let (Request::Guard(seal), Some(id)) = (request, self.rooms.id(room)) {
                    self.rooms[id].room.set_seal(*seal);
                    self.rooms[id].aside.clone_from(aside);
                    self.outputs.extend(seal.map(|_| Output::Guarded(room.clone())));
                }
                Ok(())
            }
            Answer::Declined(why) => Err(Declined::Impossible(why.clone())),
            Answer::Elsewhere(page) => Err(Declined::Impossible(Invalid::new(format_args!(
                "room {room} is for the relay at {page} to change: ask its admin port"
            )))),
            Answer::Unknown(why) => Err(Declined::Later(why.clone())),
            Answer::Found(..) => unreachable!("a store answers a change with whether it was made"),
        };
        self.outputs.push_back(Output::Changed(room.clone(), outcome));
    }
}
