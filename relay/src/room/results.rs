//! Settling how a match has ended.

use bytes::Bytes;
use tickwire_protocol::wire::ToClient;
use tickwire_protocol::wire::limits::MAX_OUTCOME_BYTES;
use tickwire_protocol::{Header, Line, Time};
use tickwire_sim::{Invalid, Plain, PlayerId, StateHash, Tick};

use super::ballot::{Ballot, Vouched};
use super::ledger::Participant;
use super::{Metadata, Room};
use crate::Output;
use crate::limits::{CLAIM_RATE, CLAIM_TIME, REFEREE_PATIENCE, RESULT_TIME};

/// A result that a room has settled, with what its store needs to keep it.
#[derive(Debug)]
pub struct MatchResult {
    /// The room's header.
    pub header: Header,
    /// Its metadata, which knows of the result.
    pub metadata: Metadata,
    /// The tick that has brought it.
    pub tick: Tick,
    /// What the game has derived.
    pub outcome: Plain,
    /// Those who have played since the result before.
    pub players: Vec<Participant>,
    /// Who stands behind it.
    pub vouched: Vouched,
}

impl MatchResult {
    /// It is the same on every relay that settles this tick of this match.
    pub fn id(&self) -> String {
        let place = format!("{} {} {}", self.header.room, self.metadata.match_id(), self.tick);
        format!("res_{}", StateHash::of(place.as_bytes()))
    }
}

impl Room {
    pub(super) fn handle_outcome(
        &mut self,
        id: PlayerId,
        tick: Tick,
        outcome: Option<&[u8]>,
        now: Time,
    ) -> Result<(), Invalid> {
        if outcome.is_some_and(|outcome| outcome.len() > MAX_OUTCOME_BYTES) {
            return Err(Invalid::new(format_args!(
                "an outcome has at most {MAX_OUTCOME_BYTES} bytes"
            )));
        }
        let (outcome, stream) = (outcome.map(Plain::from_bytes).transpose()?, &mut self.stream);
        let Some(member) = self.members.get_mut(&id).filter(|member| !member.is_delayed()) else {
            return Ok(());
        };
        let oldest = stream.tick.saturating_sub(self.header.ticks_in(CLAIM_TIME));
        let is_news = tick > stream.ledger.last_tick().max(oldest) && tick <= stream.tick;
        let is_referee = self.terms.referee == Some(id);
        if is_news
            && outcome.is_some()
            && !stream.ballots.contains_key(&tick)
            && (is_referee || member.claims.spend(CLAIM_RATE, now))
        {
            let players = stream.ledger.participants(tick, &stream.roster);
            let ballot = Some(Ballot::open(players, now + RESULT_TIME));
            stream
                .ballots
                .extend(ballot.filter(|it| is_referee || it.has_voter(id)).map(|it| (tick, it)));
        }
        match stream.ballots.get_mut(&tick) {
            Some(ballot) if is_referee => drop(ballot.ruling.get_or_insert(outcome)),
            Some(ballot) => ballot.answer(id, outcome),
            None => return Ok(()),
        }
        self.tend_results(now);
        Ok(())
    }

    /// Settles ballots in the order of their ticks, and asks those who have yet to answer.
    pub(super) fn tend_results(&mut self, now: Time) {
        while let Some((&tick, ballot)) = self.stream.ballots.first_key_value()
            && let Some(result) = self.decide(ballot, now)
        {
            let ballot = self.stream.ballots.remove(&tick).expect("it was the first");
            if let Some((outcome, vouched)) = result {
                self.settle_result(tick, outcome, ballot.players, vouched);
            }
        }
        for tick in Vec::from_iter(self.stream.ballots.keys().copied()) {
            self.ask_for_outcomes(tick);
        }
    }

    /// `None` while an answer that matters may still come. A decided ballot need not have a result.
    fn decide(&self, ballot: &Ballot, now: Time) -> Option<Option<(Plain, Vouched)>> {
        if let Some(ruling) = &ballot.ruling {
            return Some(ruling.clone().map(|outcome| (outcome, Vouched::Referee)));
        }
        let has_referee = self.has_sound_referee();
        let deadline = ballot.deadline + REFEREE_PATIENCE * u32::from(has_referee);
        let may_answer = |voter| self.is_seated(voter) || self.live_member_of(voter).is_some();
        if now < deadline && (self.terms.referee.is_some() || ballot.silent().any(may_answer)) {
            return None;
        }
        // A referee cannot speak for a tick before its first, and one player must not use that.
        let counted = ballot.count(self.stream.ledger.is_incomplete);
        Some(counted.filter(|(_, vouched)| !has_referee || *vouched != Vouched::Disputed))
    }

    fn live_member_of(&self, player: PlayerId) -> Option<PlayerId> {
        Some(self.member_of(player)?.0).filter(|id| !self.members[id].is_delayed())
    }

    fn ask_for_outcomes(&mut self, tick: Tick) {
        let awaited = self.stream.ballots[&tick].silent().chain(self.terms.referee);
        let members = awaited.filter_map(|id| self.live_member_of(id));
        let connections = Vec::from_iter(members.map(|id| self.members[&id].connection));
        let Some(ballot) = self.stream.ballots.get_mut(&tick) else { return };
        for to in connections.iter().filter(|to| !ballot.asked.contains(to)) {
            self.outputs.push_back(Output::message(*to, &ToClient::AskOutcome(tick)));
        }
        ballot.asked = connections;
    }

    fn settle_result(
        &mut self,
        tick: Tick,
        outcome: Plain,
        mut players: Vec<Participant>,
        vouched: Vouched,
    ) {
        tracing::info!(room = %self.header.room, tick, vouched = vouched.name(), "the match has a result");
        self.stream.ledger.settle(tick, outcome.clone());
        // Putting the stream back as it was before a crash would take the result back.
        self.stream.last_resort = None;
        players.sort_by_key(|player| player.seat);
        // The store must have the result's tick before it has the result.
        self.write_quiet();
        let (header, metadata, bytes) =
            (self.header.clone(), self.metadata(), Bytes::copy_from_slice(outcome.as_bytes()));
        let result =
            MatchResult { header, metadata, tick, outcome: outcome.clone(), players, vouched };
        self.outputs.push_back(Output::Result(Box::new(result)));
        self.broadcast(&ToClient::Result(tick, bytes));
        self.write(Line::Result(tick, outcome));
        self.doubt_save();
    }
}
