//! Counting what clients say that one tick's outcome is.

use tickwire_protocol::Time;
use tickwire_sim::{Plain, PlayerId};

use super::ledger::Participant;
use crate::ConnectionId;

/// Who stands behind a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vouched {
    /// The room's referee.
    Referee,
    /// Every connection that has played, and at least two.
    Unanimous,
    /// More than half of them, and at least two.
    Majority,
    /// Fewer.
    Disputed,
}

impl Vouched {
    /// Each of them.
    pub const ALL: [Self; 4] = [Self::Referee, Self::Unanimous, Self::Majority, Self::Disputed];

    /// Its name in a webhook and in metrics.
    pub fn name(self) -> &'static str {
        match self {
            Self::Referee => "referee",
            Self::Unanimous => "unanimous",
            Self::Majority => "majority",
            Self::Disputed => "disputed",
        }
    }
}

/// A tick for which somebody has claimed a result. An answer of `None` says that it has none.
pub struct Ballot {
    pub players: Vec<Participant>,
    /// One player of each connection that has played, by seniority, with that connection's answer.
    voters: Vec<(PlayerId, Option<Option<Plain>>)>,
    /// The referee's answer.
    pub ruling: Option<Option<Plain>>,
    pub asked: Vec<ConnectionId>,
    pub deadline: Time,
}

impl Ballot {
    pub fn open(players: Vec<Participant>, deadline: Time) -> Self {
        let mut ballot =
            Self { players, voters: Vec::new(), ruling: None, asked: Vec::new(), deadline };
        for index in 0..ballot.players.len() {
            let id = ballot.players[index].id;
            if !ballot.has_voter(id) {
                ballot.voters.push((id, None));
            }
        }
        ballot
    }

    pub fn has_voter(&self, id: PlayerId) -> bool {
        self.voters.iter().any(|(voter, _)| voter.local_number(id).is_some())
    }

    /// Only a connection's first answer counts.
    pub fn answer(&mut self, id: PlayerId, outcome: Option<Plain>) {
        let own = self.voters.iter_mut().find(|(voter, _)| voter.local_number(id).is_some());
        own.map(|(_, answer)| answer.get_or_insert(outcome));
    }

    /// The voters who have yet to answer.
    pub fn silent(&self) -> impl Iterator<Item = PlayerId> {
        self.voters.iter().filter(|(_, answer)| answer.is_none()).map(|(voter, _)| *voter)
    }

    /// The voters' result. There is none if more of them deny it than claim it, and of two
    /// outcomes with as many votes it is the longest seated's.
    pub fn count(&self, may_lack_voters: bool) -> Option<(Plain, Vouched)> {
        let answers = || self.voters.iter().filter_map(|(_, answer)| answer.as_ref());
        let votes_for = |outcome| answers().filter(|answer| answer.as_ref() == outcome).count();
        let best = answers().flatten().rev().max_by_key(|outcome| votes_for(Some(*outcome)))?;
        let (votes, all) = (votes_for(Some(best)), self.voters.len());
        let vouched = match votes {
            _ if votes < votes_for(None) => return None,
            2.. if votes == all && !may_lack_voters => Vouched::Unanimous,
            2.. if votes * 2 > all => Vouched::Majority,
            _ => Vouched::Disputed,
        };
        Some((best.clone(), vouched))
    }
}
