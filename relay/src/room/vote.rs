//! Counting the hashes that clients report for one tick.

use std::collections::BTreeMap;

use tickwire_protocol::Time;
use tickwire_sim::{PlayerId, Roster, StateHash, Tick};

use crate::limits::{REDO_TIME, REFEREE_PATIENCE, VOTE_TIME};

/// A check or sync tick whose hash is not yet settled.
pub struct Vote {
    pub tick: Tick,
    /// For a sync tick, the players to go with its snapshot.
    pub sync: Option<Roster>,
    /// Fixed as the tick closes, longest seated first, so that nobody can join in to vote.
    voters: Vec<PlayerId>,
    /// Everybody's reports, voter or not.
    reports: BTreeMap<PlayerId, (StateHash, Reputation)>,
    deadline: Time,
    /// After a tie, those whose second report is awaited. Until it comes their first one stands.
    redoing: Option<Vec<PlayerId>>,
}

/// How much a client's vote counts, given its past checks. No client loses its vote, or a liar who
/// came first could silence honest clients one by one as they arrive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reputation {
    Good,
    /// It keeps failing checks, and loses a tie without a second simulation.
    Poor,
    /// It has failed a check and is not yet repaired. It also needs another to agree with it.
    Wrong,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Tally {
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

impl Vote {
    pub fn open(tick: Tick, sync: Option<Roster>, voters: Vec<PlayerId>, now: Time) -> Self {
        Self {
            tick,
            sync,
            voters,
            reports: BTreeMap::new(),
            deadline: now + VOTE_TIME,
            redoing: None,
        }
    }

    /// Extends the deadline, since clients that redo a tie in `earlier` cannot report sooner.
    pub fn after(mut self, earlier: Option<&Self>) -> Self {
        self.deadline = earlier.map_or(self.deadline, |vote| vote.deadline.max(self.deadline));
        self
    }

    /// Only the first report counts, so that nobody can change sides unless asked to.
    pub fn report(&mut self, id: PlayerId, hash: StateHash, reputation: Reputation) {
        if let Some(redoing) = self.redoing.as_mut().filter(|redoing| redoing.contains(&id)) {
            redoing.retain(|side| *side != id);
            self.reports.remove(&id);
        }
        self.reports.entry(id).or_insert((hash, reputation));
    }

    pub fn reports(&self) -> impl Iterator<Item = (PlayerId, StateHash)> {
        self.reports.iter().map(|(id, (hash, _))| (*id, *hash))
    }

    /// `id` has failed an earlier check.
    pub fn doubt(&mut self, id: PlayerId) {
        self.reports.entry(id).and_modify(|(_, reputation)| *reputation = Reputation::Wrong);
    }

    /// Leaves out a client that has given up the state which it reported.
    pub fn exclude(&mut self, id: PlayerId) {
        self.voters.retain(|voter| *voter != id);
        self.reports.remove(&id);
    }

    pub fn redo(&mut self, sides: &[PlayerId], now: Time) {
        let reported = sides.iter().copied().filter(|id| self.reports.contains_key(id));
        self.redoing = Some(reported.collect());
        self.deadline = now + REDO_TIME;
    }

    pub fn has_majority(&self, hash: StateHash) -> bool {
        let agrees = |id: &&PlayerId| self.reports.get(id).is_some_and(|(own, _)| *own == hash);
        self.voters.iter().filter(agrees).count() * 2 > self.voters.len()
    }

    /// The result by the referee's report. `None` means that it is missing, so the voters decide.
    pub fn ruling(&self, referee: PlayerId, present: bool, now: Time) -> Option<Tally> {
        match self.reports.get(&referee) {
            Some((hash, _)) => Some(Tally::Agreed(*hash)),
            None if now < self.deadline => Some(Tally::Open),
            None if present => {
                Some(if now < self.deadline + REFEREE_PATIENCE { Tally::Open } else { Tally::Void })
            }
            None => None,
        }
    }

    /// `may_report` says whether a voter is still there to be waited for.
    pub fn count(&self, now: Time, may_report: impl Fn(PlayerId) -> bool) -> Tally {
        self.unanimous().map_or_else(|| self.weigh(now, may_report), Tally::Agreed)
    }

    fn weigh(&self, now: Time, may_report: impl Fn(PlayerId) -> bool) -> Tally {
        let timed_out = now >= self.deadline;
        let (redoing, gone): (Vec<PlayerId>, Vec<_>) =
            self.redoing.iter().flatten().partition(|id| may_report(**id));
        let mut sides = self.sides(self.voters.iter().filter(|id| !gone.contains(id)));
        if !timed_out && (sides.is_empty() || !redoing.is_empty()) {
            return Tally::Open;
        }
        if sides.is_empty() {
            sides = self.sides(self.reports.keys().filter(|id| !gone.contains(id)));
        }

        let Some(best) = sides.values().map(Side::strength).max() else { return Tally::Void };
        let awaited = |id: &PlayerId| !self.reports.contains_key(id) && may_report(*id);
        if best.0 * 2 <= self.voters.len() && !timed_out && self.voters.iter().any(awaited) {
            return Tally::Open;
        }

        sides.retain(|_, side| side.strength() == best);
        let mut tied = Vec::from_iter(sides.values().flat_map(|side| side.members.clone()));
        tied.sort();
        let tied = Vec::from_iter(tied.into_iter().map(|(_, id)| id));
        let (senior_hash, _) = self.reports[&tied[0]];
        match (sides.len(), &self.redoing) {
            (1, _) => Tally::Agreed(senior_hash),
            (_, None) => Tally::Tied(tied),
            (_, Some(_)) => Tally::Disputed(senior_hash, tied),
        }
    }

    /// The hash, if all voters agree. Nearly every vote ends this way, with no sides to count.
    fn unanimous(&self) -> Option<StateHash> {
        let mut reports = self.voters.iter().map(|id| self.reports.get(id));
        let first @ (hash, Reputation::Good) = reports.next()?? else { return None };
        (self.redoing.is_none() && reports.all(|report| report == Some(first))).then_some(*hash)
    }

    /// Groups the reports of `ids` by their hash.
    fn sides<'a>(&self, ids: impl Iterator<Item = &'a PlayerId>) -> BTreeMap<StateHash, Side> {
        let mut sides = BTreeMap::<StateHash, Side>::new();
        for (rank, id) in ids.enumerate() {
            if let Some((hash, reputation)) = self.reports.get(id) {
                let side = sides.entry(*hash).or_default();
                side.members.push((rank, *id));
                side.in_good_standing += usize::from(*reputation == Reputation::Good);
            }
        }
        sides.retain(|_, side| {
            !matches!(side.members[..], [(_, id)] if self.reports[&id].1 == Reputation::Wrong)
        });
        sides
    }
}

/// Those who reported one hash.
#[derive(Default)]
struct Side {
    /// Each with its rank by seniority.
    members: Vec<(usize, PlayerId)>,
    in_good_standing: usize,
}

impl Side {
    fn strength(&self) -> (usize, usize) {
        (self.members.len(), self.in_good_standing)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn id(number: u8) -> PlayerId {
        PlayerId::of(&[number])
    }

    fn vote_of(voters: u8, reports: &[(u8, &str)]) -> Vote {
        let mut vote = Vote::open(10, None, (0..voters).map(id).collect(), Time::ZERO);
        reports.iter().for_each(|(by, state)| vote.report(id(*by), hash(state), Reputation::Good));
        vote
    }

    fn hash(state: &str) -> StateHash {
        StateHash::of(state.as_bytes())
    }

    #[test]
    fn the_fastest_report_settles_nothing() {
        assert_eq!(vote_of(3, &[(0, "lie")]).count(Time::ZERO, |_| true), Tally::Open);
        assert_eq!(vote_of(3, &[(0, "lie"), (1, "a")]).count(Time::ZERO, |_| true), Tally::Open);
        let full = vote_of(3, &[(0, "lie"), (1, "a"), (2, "a")]);
        assert_eq!(full.count(Time::ZERO, |_| true), Tally::Agreed(hash("a")));
    }

    #[test]
    fn a_unanimous_poll_comes_out_as_if_it_were_weighed() {
        let (mut rng, mut unanimous) = (tickwire_sim::Rng::new(1), 0);
        for _ in 0..5000 {
            let mut vote = vote_of(rng.below(4) as u8, &[]);
            for _ in 0..rng.below(12) {
                let (by, state) =
                    (id(rng.below(4) as u8), rng.pick(&["a", "a", "a", "b"]).unwrap());
                match rng.below(16) {
                    0 => vote.report(by, hash(state), Reputation::Poor),
                    1 => vote.doubt(by),
                    2 => vote.exclude(by),
                    3 => vote.redo(&[by], Time::ZERO),
                    _ => vote.report(by, hash(state), Reputation::Good),
                }
            }
            let (now, gone) = (Time::ZERO + VOTE_TIME * rng.below(2), id(rng.below(5) as u8));
            assert_eq!(vote.count(now, |id| id != gone), vote.weigh(now, |id| id != gone));
            unanimous += usize::from(vote.unanimous().is_some());
        }
        assert!(unanimous > 200, "{unanimous}");
    }

    #[test]
    fn spectators_count_only_when_no_voter_reports() {
        let late = Time::ZERO + VOTE_TIME;
        let outnumbered = vote_of(2, &[(0, "a"), (7, "b"), (8, "b")]);
        assert_eq!(outnumbered.count(late, |_| true), Tally::Agreed(hash("a")));
        assert_eq!(vote_of(2, &[(7, "b")]).count(late, |_| true), Tally::Agreed(hash("b")));
        assert_eq!(vote_of(2, &[]).count(late, |_| true), Tally::Void);
    }

    #[test]
    fn a_tie_is_redone_and_then_goes_to_the_longest_seated() {
        let sides = vec![id(0), id(1)];
        let mut tied = vote_of(2, &[(1, "b"), (0, "a")]);
        assert_eq!(tied.count(Time::ZERO, |_| true), Tally::Tied(sides.clone()));
        tied.redo(&sides, Time::ZERO);
        assert_eq!(tied.count(Time::ZERO, |_| true), Tally::Open);
        tied.report(id(1), hash("b"), Reputation::Good);
        let disputed = Tally::Disputed(hash("a"), sides);
        assert_eq!(tied.count(Time::ZERO + VOTE_TIME, |_| true), Tally::Open);
        assert_eq!(tied.count(Time::ZERO + REDO_TIME, |_| true), disputed, "the first stands");
        tied.report(id(0), hash("a"), Reputation::Good);
        assert_eq!(tied.count(Time::ZERO, |_| true), disputed);
    }

    #[test]
    fn those_who_have_failed_lose_a_tie_and_still_make_a_majority() {
        let mut vote = vote_of(3, &[(1, "a")]);
        vote.report(id(0), hash("b"), Reputation::Poor);
        assert_eq!(vote.count(Time::ZERO + VOTE_TIME, |_| true), Tally::Agreed(hash("a")));
        vote.report(id(2), hash("b"), Reputation::Wrong);
        assert_eq!(vote.count(Time::ZERO, |_| true), Tally::Agreed(hash("b")));
    }
}
