//! What a sequencer says of its group, and which of two groups gives way.

use serde::{Deserialize, Serialize};
use tickwire_protocol::wire::{Branch, Position};
use tickwire_sim::Tick;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Claim {
    /// The peers that it hears now, and itself.
    pub live: u16,
    pub players: u8,
    /// Its own branch, and its latest tick.
    pub at: Position,
    /// Where the room was last taken over, latest first. A peer can miss a successor or two that
    /// did not last.
    pub forks: [Option<(Branch, Tick)>; 4],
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
        let mut ends = self.forks.into_iter().flatten().chain([(self.at.branch, Tick::MAX)]);
        ends.any(|(branch, tick)| position.leads_to(&Position { branch, tick, ..self.at }))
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
