//! What a sequencer says of its group, and which of two groups gives way.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use tickwire_protocol::Header;
use tickwire_protocol::wire::{Branch, Position};
use tickwire_sim::Tick;

use crate::limits::{SENIORITY, WAKING_TIME};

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
    /// to say.
    pub fn beats(&self, rival: &Self, header: &Header) -> Option<bool> {
        if rival.was_replaced_by(self, header) {
            return Some(true);
        }
        if self.was_replaced_by(rival, header) {
            return Some(false);
        }
        // Age comes before the epoch, which one who wakes alone raises from a state long past.
        let (own, theirs) = (self.at, rival.at);
        let age_counts = own.tick.abs_diff(theirs.tick) > header.ticks_in(SENIORITY);
        let age = if age_counts { own.tick.cmp(&theirs.tick) } else { Ordering::Equal };
        let epoch = own.branch.epoch.cmp(&theirs.branch.epoch);
        let order = self.live.cmp(&rival.live).then(age).then(epoch);
        (self.is_sure && rival.is_sure).then_some(order.is_ge())
    }

    /// Whether `other` took the room over while this one was frozen. If this one has played on
    /// for longer than it has been awake, the two parted before that.
    fn was_replaced_by(&self, other: &Self, header: &Header) -> bool {
        let own = self.at;
        let fork = other.forks.into_iter().flatten().find(|(branch, _)| *branch == own.branch);
        let played_on_ticks = fork.map_or(0, |(_, tick)| own.tick.saturating_sub(tick));
        self.woke
            && own.room_id == other.at.room_id
            && own.branch.epoch < other.at.branch.epoch
            && played_on_ticks <= header.ticks_in(WAKING_TIME + SENIORITY)
    }
}
