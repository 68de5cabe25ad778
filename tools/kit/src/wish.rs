//! A room as the command line asks for it.

use tickwire_protocol::{Checkpoint, Header, Password, Ticket};
use tickwire_relay::Config;

#[derive(Clone)]
pub struct Wish {
    pub header: Header,
    pub from: Option<Checkpoint>,
    pub password: Option<Password>,
    /// Whether the relay is to choose the room.
    pub quick: bool,
    pub ticket: Option<Ticket>,
    /// Whether the seed was chosen, so that another one deserves a warning.
    pub seed_matters: bool,
}

impl Wish {
    /// Whether a seat is waiting for the player, who then need not ask for it.
    pub fn has_seat(&self) -> bool {
        self.quick || self.ticket.as_ref().is_some_and(|ticket| ticket.claims().seats > 0)
    }

    /// Makes this the standing room of a relay.
    pub fn stand_in(&self, config: &mut Config) {
        (config.standing_room, config.standing_from) =
            (Some(self.header.clone()), self.from.clone());
        (config.standing_password, config.standing_seed_matters) =
            (self.password.clone(), self.seed_matters);
    }
}
