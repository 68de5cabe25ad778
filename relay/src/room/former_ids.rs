//! Ids from version 1, which were the hashes of secrets, and the keys that have claimed them.

use serde::{Deserialize, Serialize};
use tickwire_sim::{PlayerId, Roster};

use crate::limits::REMEMBERED_FORMER_IDS;

/// Each key's own id, and the one that it plays under in this room. The oldest is first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FormerIds(Vec<(PlayerId, PlayerId)>);

impl FormerIds {
    /// The id that the key with the id `key` plays under.
    pub fn id_of(&self, key: PlayerId) -> PlayerId {
        self.0.iter().find(|(own, _)| *own == key).map_or(key, |(_, former)| *former)
    }

    /// Binds the id of `secret` to `key`, unless either is bound already. Returns whether it has.
    pub fn claim(&mut self, key: PlayerId, secret: &[u8; 16], roster: &Roster) -> bool {
        let former = PlayerId::of(secret);
        if self.0.iter().any(|(own, taken)| *own == key || *taken == former) {
            return false;
        }
        // Anybody can claim ids that nobody has, so those must not push out a seated player's.
        if self.0.len() >= REMEMBERED_FORMER_IDS {
            let is_seated =
                |id| roster.players().iter().any(|player| player.id.local_number(id).is_some());
            self.0.remove(self.0.iter().position(|(_, id)| !is_seated(*id)).unwrap_or(0));
        }
        self.0.push((key, former));
        true
    }
}
