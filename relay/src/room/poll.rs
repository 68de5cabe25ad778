//! Counting the hashes that clients report for one tick.

use std::collections::BTreeMap;

use tickwire_protocol::Time;
use tickwire_sim::{PlayerId, Roster, StateHash, Tick};

use crate::limits::{REFEREE_PATIENCE, VOTE_TIME};

/// A check or sync tick whose hash is not yet settled.
pub struct Poll {
    pub tick: Tick,
    /// For a sync tick, the players to go with its snapshot.
    pub sync: Option<Roster>,
    /// Fixed as the tick closes, longest seated first, so that nobody can join in to vote.
    voters: Vec<PlayerId>,
    /// Everybody's reports, voter or not.
    reports: BTreeMap<PlayerId, StateHash>,
    deadline: Time,
    /// Whether the reports come from a second simulation.
    redone: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Count {
    /// Reports that could change the result may still come.
    Open,
    /// Nobody reported.
    Void,
    Agreed(StateHash),
    /// These voters are to simulate again.
    Tied(Vec<PlayerId>),
    /// The tie stood, and went to the first of these.
    Disputed(StateHash, Vec<PlayerId>),
}

impl Poll {
    pub fn open(tick: Tick, sync: Option<Roster>, voters: Vec<PlayerId>, now: Time) -> Self {
        Self {
            tick,
            sync,
            voters,
            reports: BTreeMap::new(),
            deadline: now + VOTE_TIME,
            redone: false,
        }
    }

    /// Only the first report counts, so that nobody can change sides.
    pub fn report(&mut self, id: PlayerId, hash: StateHash) {
        self.reports.entry(id).or_insert(hash);
    }

    pub fn reports(&self) -> impl Iterator<Item = (PlayerId, StateHash)> {
        self.reports.iter().map(|(id, hash)| (*id, *hash))
    }

    /// Leaves out a client that is known to hold a wrong state.
    pub fn exclude(&mut self, id: PlayerId) {
        self.voters.retain(|voter| *voter != id);
        self.reports.remove(&id);
    }

    pub fn redo(&mut self, sides: &[PlayerId], now: Time) {
        self.reports.retain(|id, _| !sides.contains(id));
        self.deadline = now + VOTE_TIME;
        self.redone = true;
    }

    pub fn has_majority(&self, hash: StateHash) -> bool {
        let agreeing = self.voters.iter().filter(|id| self.reports.get(id) == Some(&hash));
        agreeing.count() * 2 > self.voters.len()
    }

    /// What a referee's word makes of it. `None` leaves it to the voters, as the referee is missing.
    pub fn ruling(&self, referee: PlayerId, present: bool, now: Time) -> Option<Count> {
        match self.reports.get(&referee) {
            Some(hash) => Some(Count::Agreed(*hash)),
            None if now < self.deadline => Some(Count::Open),
            None if present => {
                Some(if now < self.deadline + REFEREE_PATIENCE { Count::Open } else { Count::Void })
            }
            None => None,
        }
    }

    /// `may_report` says whether a voter is still there to be waited for.
    pub fn count(&self, now: Time, may_report: impl Fn(PlayerId) -> bool) -> Count {
        let cast = |id: &PlayerId| Some((*id, *self.reports.get(id)?));
        let mut votes: Vec<_> = self.voters.iter().filter_map(cast).collect();
        let timed_out = now >= self.deadline;
        if votes.is_empty() {
            if !timed_out {
                return Count::Open;
            }
            votes = self.reports().collect();
        }

        let mut tally = BTreeMap::<StateHash, usize>::new();
        votes.iter().for_each(|(_, hash)| *tally.entry(*hash).or_default() += 1);
        let Some(&most) = tally.values().max() else { return Count::Void };
        let awaited = |id: &PlayerId| !self.reports.contains_key(id) && may_report(*id);
        if most * 2 <= self.voters.len() && !timed_out && self.voters.iter().any(awaited) {
            return Count::Open;
        }

        votes.retain(|(_, hash)| tally[hash] == most);
        let (senior_hash, sides) = (votes[0].1, votes.iter().map(|(id, _)| *id).collect());
        match (votes.len() == most, self.redone) {
            (true, _) => Count::Agreed(senior_hash),
            (false, false) => Count::Tied(sides),
            (false, true) => Count::Disputed(senior_hash, sides),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(number: u8) -> PlayerId {
        PlayerId::of(&[number])
    }

    fn poll(voters: u8, reports: &[(u8, &str)]) -> Poll {
        let mut poll = Poll::open(10, None, (0..voters).map(id).collect(), Time::ZERO);
        reports.iter().for_each(|(by, state)| poll.report(id(*by), hash(state)));
        poll
    }

    fn hash(state: &str) -> StateHash {
        StateHash::of(state.as_bytes())
    }

    #[test]
    fn the_fastest_report_settles_nothing() {
        assert_eq!(poll(3, &[(0, "lie")]).count(Time::ZERO, |_| true), Count::Open);
        assert_eq!(poll(3, &[(0, "lie"), (1, "a")]).count(Time::ZERO, |_| true), Count::Open);
        let full = poll(3, &[(0, "lie"), (1, "a"), (2, "a")]);
        assert_eq!(full.count(Time::ZERO, |_| true), Count::Agreed(hash("a")));
    }

    #[test]
    fn spectators_count_only_when_no_voter_reports() {
        let late = Time::ZERO + VOTE_TIME;
        let outnumbered = poll(2, &[(0, "a"), (7, "b"), (8, "b")]);
        assert_eq!(outnumbered.count(late, |_| true), Count::Agreed(hash("a")));
        assert_eq!(poll(2, &[(7, "b")]).count(late, |_| true), Count::Agreed(hash("b")));
        assert_eq!(poll(2, &[]).count(late, |_| true), Count::Void);
    }

    #[test]
    fn a_tie_is_redone_and_then_goes_to_the_longest_seated() {
        let sides = vec![id(0), id(1)];
        let mut tied = poll(2, &[(1, "b"), (0, "a")]);
        assert_eq!(tied.count(Time::ZERO, |_| true), Count::Tied(sides.clone()));
        tied.redo(&sides, Time::ZERO);
        assert_eq!(tied.count(Time::ZERO, |_| true), Count::Open);
        tied.report(id(1), hash("b"));
        tied.report(id(0), hash("a"));
        assert_eq!(tied.count(Time::ZERO, |_| true), Count::Disputed(hash("a"), sides));
    }
}
