//! Which history a stream is. Whoever continues a room starts a branch of it.

use serde::{Deserialize, Serialize};
use tickwire_sim::Tick;

/// A client that has missed more resumptions than this is sent a snapshot.
const MAX_FORKS: usize = 16;

/// The ticks that one sequencer closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Branch {
    /// The header's epoch.
    pub epoch: u32,
    /// Tells apart the two sides of a split, which may reach the same epoch.
    pub tag: u32,
}

/// A place in a room's stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// Tells this match from any other in a room of the same name.
    pub room_id: u64,
    /// Who closed the tick.
    pub branch: Branch,
    /// The tick.
    pub tick: Tick,
}

impl Position {
    /// Whether this is `end`, or earlier on the same branch.
    pub fn leads_to(&self, end: &Self) -> bool {
        (self.room_id, self.branch) == (end.room_id, end.branch) && self.tick <= end.tick
    }
}

/// A branch, and those that it grew from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lineage {
    /// See [`Position::room_id`].
    pub room_id: u64,
    /// The branch that grows.
    pub branch: Branch,
    forks: Vec<(Branch, Tick)>,
    /// The epoch of the latest branch that began because the game crashed. Commands that were sent
    /// before it and have not run must never be sent again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub crash_epoch: Option<u32>,
}

impl Lineage {
    /// That of a new match.
    pub fn new(room_id: u64, epoch: u32) -> Self {
        Self { room_id, branch: Branch { epoch, tag: 0 }, forks: Vec::new(), crash_epoch: None }
    }

    /// Goes on after `tick` under the next epoch.
    pub fn fork(&mut self, tick: Tick, tag: u32) {
        let parent = self.at(tick).branch;
        self.forks.retain(|(_, end)| *end < tick);
        self.forks.push((parent, tick));
        self.forks.drain(..self.forks.len().saturating_sub(MAX_FORKS));
        self.branch = Branch { epoch: self.branch.epoch.saturating_add(1), tag };
    }

    /// The position of `tick`.
    pub fn at(&self, tick: Tick) -> Position {
        let branch = self.ends().find(|(_, end)| tick <= *end).map_or(self.branch, |end| end.0);
        Position { room_id: self.room_id, branch, tick }
    }

    /// The earlier branches, oldest first, each with the last of its ticks that counts.
    pub fn forks(&self) -> &[(Branch, Tick)] {
        &self.forks
    }

    /// Whether `position` is on this history.
    pub fn holds(&self, position: &Position) -> bool {
        let room_id = self.room_id;
        self.ends().any(|(branch, tick)| position.leads_to(&Position { room_id, branch, tick }))
    }

    /// The last tick that both histories are known to have. `None` means another match.
    pub fn shared_until(&self, other: &Self) -> Option<Tick> {
        let shared = |(own, end): (Branch, Tick)| {
            other.ends().find(|(branch, _)| *branch == own).map(|(_, theirs)| end.min(theirs))
        };
        let latest = self.ends().take(MAX_FORKS + 1).filter_map(shared).max();
        (self.room_id == other.room_id).then_some(latest.unwrap_or(0))
    }

    fn ends(&self) -> impl Iterator<Item = (Branch, Tick)> {
        self.forks.iter().copied().chain([(self.branch, Tick::MAX)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn forked(parent: &Lineage, tick: Tick, tag: u32) -> Lineage {
        let mut lineage = parent.clone();
        lineage.fork(tick, tag);
        lineage
    }

    #[test]
    fn the_two_sides_of_a_split_share_the_ticks_up_to_the_earlier_fork() {
        let trunk = Lineage::new(7, 0);
        let (left, right) = (forked(&trunk, 100, 1), forked(&trunk, 103, 2));
        assert_eq!(left.branch.epoch, right.branch.epoch);
        assert_eq!(left.shared_until(&right), Some(100));
        assert_eq!(trunk.shared_until(&right), Some(103));
        assert_eq!(left.shared_until(&left), Some(Tick::MAX));
        assert_eq!(left.shared_until(&Lineage::new(8, 0)), None);
        assert!(right.holds(&left.at(100)) && !right.holds(&left.at(101)));
        assert!(!left.holds(&trunk.at(101)));
    }

    #[test]
    fn a_fork_from_before_the_last_one_drops_the_branch_between() {
        let trunk = Lineage::new(7, 0);
        let second = forked(&forked(&trunk, 100, 1), 98, 2);
        assert_eq!((second.branch.epoch, second.forks()), (2, &[(trunk.branch, 98)][..]));
        assert!(second.holds(&trunk.at(98)) && !second.holds(&trunk.at(99)));
    }
}
