//! What a sequencer says of its group, and which of two groups gives way.

use serde::{Deserialize, Serialize};
use tickwire_protocol::wire::Position;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Claim {
    /// The peers that it hears now, and itself.
    pub live: u16,
    pub players: u8,
    /// Its own branch, and its latest tick.
    pub at: Position,
    /// Where it took the room over, if it did.
    pub fork: Option<Position>,
    /// Whether it has lately been frozen.
    pub woke: bool,
    /// Whether it has run for long enough to trust `live`.
    pub is_sure: bool,
    /// In an answer to a rival with a lower id: that the rival is to give way. Only one of a pair
    /// judges, or two views of a close case could both keep their own.
    pub prevails: bool,
}

impl Claim {
    /// Whether a peer at `position` loses nothing by following it.
    pub fn continues(&self, position: &Position) -> bool {
        let own_branch = Position { tick: u64::MAX, ..self.at };
        position.leads_to(&own_branch) || self.fork.is_some_and(|fork| position.leads_to(&fork))
    }

    /// Whether this group goes on when it meets `rival`, whose id is lower. `None` is too early
    /// to say. `senior_ticks` is how much older a match must be for that to count.
    pub fn beats(&self, rival: &Self, senior_ticks: u64) -> Option<bool> {
        let (own, theirs) = (self.at.branch.epoch, rival.at.branch.epoch);
        let earlier = if own < theirs { self } else { rival };
        if self.at.room_id == rival.at.room_id && own != theirs && earlier.woke {
            return Some(own > theirs);
        }
        let age = if self.at.tick.abs_diff(rival.at.tick) > senior_ticks {
            self.at.tick.cmp(&rival.at.tick)
        } else {
            std::cmp::Ordering::Greater
        };
        let order = self.live.cmp(&rival.live).then(own.cmp(&theirs)).then(age);
        (self.is_sure && rival.is_sure).then_some(order.is_gt())
    }
}
