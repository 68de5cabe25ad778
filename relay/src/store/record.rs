//! A room's record: its matches, each with its password, its saves and its latest logs.

use std::collections::BTreeSet;
use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use tickwire_protocol::wire::Seal;
use tickwire_protocol::{Header, Label};
use tickwire_sim::{Invalid, Tick};

use super::backend::{Piece, Sum};
use super::posting::Posting;
use super::{Claim, Origin};
use crate::Metadata;
use crate::limits::{MAX_MATCHES, MAX_SAVES, MAX_UNPOSTED_BYTES};

/// Seconds since 1970. Stored times must outlast the process, which the hub's clock does not.
pub type UnixTime = u64;

/// Such as `2027-01-05T10:00:00Z`.
pub fn rfc3339(time: UnixTime) -> String {
    // The form has four digits for the year.
    const LAST: UnixTime = 253_402_300_799;
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(time.min(LAST))).to_string()
}

/// Later releases must read it, so it only ever gains fields with defaults.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// The room's name.
    pub room: Label,
    /// In the order that [`restore`](Self::restore) walks back through.
    pub matches: Vec<Match>,
    /// If the room has a current match, that is the last, and this is what else it takes to run it.
    pub current: Option<Current>,
    /// The number of the room's latest save.
    pub last_save: u64,
    /// The name of its latest log, even if no match needs that any more.
    pub last_log: Option<String>,
    /// The results that the webhook has yet to take, oldest first. They keep the room from expiring.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unposted: Vec<Posting>,
}

/// See [`Record::current`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Current {
    /// `None` leaves it to the match's logs and saves.
    pub header: Option<Header>,
    /// As of the latest log or save. The id and the password that count are the match's.
    pub metadata: Metadata,
}

/// One history of a room, from tick 0 or from a saved game.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Match {
    /// The id in its clients' positions.
    pub id: u64,
    /// `None` until a header of it has been read.
    pub origin: Option<Origin>,
    /// Its password.
    pub seal: Option<Seal>,
    /// Whether it has given up the room's name. Only the operator can then bring it back.
    pub has_ended: bool,
    /// How long anybody has been seated.
    pub played_ms: u64,
    /// When it last changed.
    pub touched: UnixTime,
    /// Oldest first.
    pub saves: Vec<Save>,
    /// The last log, after the one before it.
    pub logs: Vec<String>,
    /// Whether the last save is as far as the last log, which is then only a spare copy.
    pub is_saved: bool,
    /// Whether quick play or a ticket has made it, so that it is kept only for a day.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_one_sitting: bool,
}

/// The room at one moment, to reopen it from or to go back to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Save {
    /// What the operator calls it.
    pub number: u64,
    /// When it was written.
    pub at: UnixTime,
    /// The tick that it reaches.
    pub tick: Tick,
    /// How long the match had been played by then.
    pub played_ms: u64,
    /// Its size.
    pub bytes: u64,
    /// Its checksums.
    pub sums: Vec<Sum>,
}

impl Save {
    /// The checksum keeps a relay that has lost the room from writing over its successor's save.
    pub fn name(&self) -> String {
        format!("{}-{:08x}", self.number, super::sums::digest(&self.sums))
    }

    /// Where it is stored.
    pub fn piece(&self) -> Piece {
        Piece::Save(self.name())
    }
}

impl Match {
    /// Its logs and saves.
    pub fn pieces(&self) -> impl Iterator<Item = Piece> {
        self.logs.iter().cloned().map(Piece::Log).chain(self.saves.iter().map(Save::piece))
    }

    /// Whether its latest state would be lost without `piece`, or could be.
    pub fn needs(&self, piece: &Piece) -> bool {
        match piece {
            Piece::Log(name) => !self.is_saved && self.logs.last() == Some(name),
            Piece::Save(name) => self.saves.last().is_some_and(|save| save.name() == *name),
        }
    }

    /// Adds a log, after which only the one before it is kept too.
    pub fn add_log(&mut self, name: String) {
        self.logs.retain(|log| *log != name);
        self.logs.push(name);
        self.logs.drain(..self.logs.len().saturating_sub(2));
    }

    /// Adds a save. With too many, the one goes that adds least to the save before it, measured
    /// against the play since. So a run of short visits cannot push out the end of a long session.
    pub fn add_save(&mut self, save: Save) {
        self.saves.push(save);
        self.is_saved = true;
        if self.saves.len() > MAX_SAVES {
            let share = |index: &usize| {
                let before = index.checked_sub(1).map_or(0, |index| self.saves[index].played_ms);
                let own = self.saves[*index].played_ms.saturating_sub(before);
                (u128::from(own) << 32) / u128::from(self.played_ms.saturating_sub(before).max(1))
            };
            // The last two stay, so that the latest visit can always be undone.
            let least = (0..self.saves.len() - 2).min_by_key(share);
            self.saves.remove(least.expect("there are more than two"));
        }
    }
}

impl Record {
    /// That of a room with no match.
    pub fn new(room: Label) -> Self {
        let (matches, current, last_save, last_log, unposted) = Default::default();
        Self { room, matches, current, last_save, last_log, unposted }
    }

    /// Adds a result to post. With too many, the oldest are given up.
    pub fn add_posting(&mut self, posting: Posting) {
        self.unposted.retain(|other| other.id != posting.id);
        self.unposted.push(posting);
        while self.unposted.iter().map(|it| it.body.len()).sum::<usize>() > MAX_UNPOSTED_BYTES {
            let id = self.unposted.remove(0).id;
            tracing::error!(room = %self.room, id, "the room has its limit of results that the webhook has yet to take, so the oldest is no longer stored");
        }
    }

    /// The match that the room plays.
    pub fn current_match(&self) -> Option<&Match> {
        self.current.as_ref().and(self.matches.last())
    }

    /// The same, to change.
    pub fn current_match_mut(&mut self) -> Option<&mut Match> {
        self.current.as_ref().and(self.matches.last_mut())
    }

    /// The match that a client who names the room is held to: the current one, or the last set aside.
    pub fn holder(&self) -> Option<&Match> {
        self.matches.iter().rfind(|it| !it.has_ended)
    }

    /// Whether the current match's latest state or its header can only be had from a log or a save.
    pub fn is_unsettled(&self) -> bool {
        let lacks_header = self.current.as_ref().is_some_and(|current| current.header.is_none());
        lacks_header || self.current_match().is_some_and(|current| !current.is_saved)
    }

    /// The matches that are set aside, the latest first.
    pub fn claims(&self) -> Vec<Claim> {
        let others = self.matches.iter().rev().skip(self.current.iter().len());
        let claim = |it: &Match| Claim { id: it.id, origin: it.origin.clone(), seal: it.seal };
        others.filter(|it| !it.has_ended).map(claim).collect()
    }

    /// The logs and saves of all its matches.
    pub fn pieces(&self) -> BTreeSet<Piece> {
        self.matches.iter().flat_map(Match::pieces).collect()
    }

    /// Makes the match of `metadata` the current one, and returns it. If another was, the room has
    /// started afresh: that one ends, and hands its password on.
    pub fn update(
        &mut self,
        header: Option<&Header>,
        metadata: &Metadata,
        now: UnixTime,
    ) -> &mut Match {
        if self.current_match().is_none_or(|current| current.id != metadata.match_id()) {
            let ended = self.current_match_mut().map(|current| {
                current.has_ended = true;
                current.seal
            });
            self.start_match(metadata.match_id(), ended.flatten().or(metadata.seal), now);
        }
        let known = self.current.take().and_then(|current| current.header);
        self.current =
            Some(Current { header: header.cloned().or(known), metadata: metadata.clone() });
        let current = self.matches.last_mut().expect("there is a current match");
        current.origin = header.map(Origin::of).or(current.origin.take());
        current.is_one_sitting = header.map_or(current.is_one_sitting, |it| it.made_by.is_some());
        (current.played_ms, current.touched) = (metadata.played_ms, now);
        current
    }

    fn start_match(&mut self, id: u64, seal: Option<Seal>, touched: UnixTime) {
        self.current = None;
        // Such a match held the name only until somebody with its password came.
        self.matches.iter_mut().for_each(|it| it.has_ended |= it.origin.is_none());
        let (origin, has_ended, played_ms, saves, logs, is_saved, is_one_sitting) =
            Default::default();
        self.push(Match {
            id,
            origin,
            seal,
            has_ended,
            played_ms,
            touched,
            saves,
            logs,
            is_saved,
            is_one_sitting,
        });
    }

    fn push(&mut self, newest: Match) {
        if self.matches.len() >= MAX_MATCHES {
            // A mistake would need the last one back, and a run of new matches the first.
            let least = (1..self.matches.len() - 1).min_by_key(|at| self.matches[*at].played_ms);
            let dropped = self.matches.remove(least.expect("there are several"));
            tracing::warn!(room = %self.room, played_s = dropped.played_ms / 1000, "the room has its limit of {MAX_MATCHES} matches, so the least played is forgotten");
        }
        self.matches.push(newest);
    }

    /// Makes `chosen` the current match under a new id, so that no client resumes where it was.
    fn resume(&mut self, chosen: Match, id: u64, now: UnixTime) {
        let last = self.current.take().map(|current| current.metadata);
        let metadata = Metadata::new(id, chosen.played_ms).with_claims_of(last);
        self.current = Some(Current { header: None, metadata });
        self.push(Match { id, has_ended: false, touched: now, ..chosen });
    }

    /// Sets the current match aside for the one with the id `wanted`, if that is still there.
    pub fn bring_back(&mut self, wanted: u64, seal: Option<Seal>, id: u64, now: UnixTime) {
        if let Some(at) = self.matches.iter().position(|it| it.id == wanted && !it.has_ended) {
            let chosen = self.matches.remove(at);
            self.resume(Match { seal: seal.or(chosen.seal), ..chosen }, id, now);
        }
    }

    /// Frees the name. The matches stay for the operator to restore.
    pub fn close(&mut self, now: UnixTime) {
        self.current_match_mut().into_iter().for_each(|current| current.touched = now);
        self.current = None;
        self.matches.iter_mut().for_each(|it| it.has_ended = true);
    }

    /// Goes back to the save numbered `wanted`, or else one step. What that undoes is kept at the
    /// far end of the list, so that each further step goes further back.
    pub fn restore(&mut self, wanted: Option<u64>, id: u64, now: UnixTime) -> Result<(), Invalid> {
        let (at, kept_saves) = match wanted {
            Some(number) => self.find_save(number).ok_or_else(|| {
                Invalid::new(format_args!("room {} has no save {number}", self.room))
            })?,
            None => self.step_back().ok_or_else(|| {
                Invalid::new(format_args!("nothing earlier is stored of room {}", self.room))
            })?,
        };
        // A password that came with another game is a stranger's, who had the name meanwhile.
        let game = |it: &Match| it.origin.as_ref().map(|origin| origin.game.clone());
        let same_game = self.current_match().filter(|it| game(it) == game(&self.matches[at]));
        let guard = same_game.and_then(|current| current.seal);
        let is_other = self.current.is_some() && at + 1 < self.matches.len();
        let mut chosen = self.matches.remove(at);
        if is_other && let Some(mut replaced) = self.matches.pop() {
            // The replaced match is ended, so that a returning client cannot undo the restore.
            replaced.has_ended = true;
            self.matches.insert(0, replaced);
        }
        if kept_saves < chosen.saves.len() {
            let (saves, logs) =
                (chosen.saves.split_off(kept_saves), std::mem::take(&mut chosen.logs));
            self.matches.insert(0, Match { saves, logs, has_ended: true, ..chosen.clone() });
            (chosen.played_ms, chosen.is_saved) = (chosen.saves[kept_saves - 1].played_ms, true);
        }
        chosen.seal = chosen.seal.or(guard);
        self.resume(chosen, id, now);
        Ok(())
    }

    /// A match's index, and how many of its saves lead up to the one with this number.
    fn find_save(&self, number: u64) -> Option<(usize, usize)> {
        self.matches.iter().enumerate().find_map(|(at, it)| {
            Some((at, it.saves.iter().position(|save| save.number == number)? + 1))
        })
    }

    /// The same for the current match's save before the last, or else for the match before it.
    fn step_back(&self) -> Option<(usize, usize)> {
        let earlier = self.current_match().and_then(|current| current.saves.iter().nth_back(1));
        if let Some(save) = earlier.filter(|save| save.tick > 0) {
            return self.find_save(save.number);
        }
        let at = self.matches.len().checked_sub(1 + self.current.iter().len())?;
        Some((at, self.matches[at].saves.len()))
    }

    /// Gives the room another password, and so too its earlier matches that had the same or none.
    pub fn guard(&mut self, seal: Option<Seal>) -> Option<()> {
        let old = self.holder()?.seal;
        let sharing = self.matches.iter_mut().filter(|it| it.seal.is_none() || it.seal == old);
        sharing.for_each(|it| it.seal = seal);
        Some(())
    }

    /// Replaces the seals that version 1 stored, which are quick to guess at.
    pub fn upgrade_seals(&mut self) {
        let current = self.current.iter_mut().map(|current| &mut current.metadata.seal);
        let seals = self.matches.iter_mut().map(|it| &mut it.seal).chain(current);
        seals.flatten().for_each(|seal| *seal = seal.upgraded());
    }

    /// Forgets the matches for which `goes` holds. It is told which is the current one.
    pub fn remove_matches(&mut self, goes: impl Fn(&Match, bool) -> bool) {
        let current = self.current_match().map(|current| current.id);
        self.matches.retain(|it| !goes(it, Some(it.id) == current));
        if self.matches.last().map(|last| last.id) != current {
            self.current = None;
        }
    }

    /// Forgets a log or a save.
    pub fn remove_piece(&mut self, piece: &Piece) {
        for it in &mut self.matches {
            it.logs.retain(|log| !matches!(piece, Piece::Log(name) if name == log));
            it.saves.retain(|save| save.piece() != *piece);
        }
    }

    /// Takes on a log that was stored with its metadata and no record, as in version 1.
    pub fn adopt(&mut self, metadata: &Metadata, log: String) {
        let current = self.update(None, metadata, 0);
        current.add_log(log.clone());
        (current.is_saved, current.seal) = (false, metadata.seal.or(current.seal));
        self.last_log = Some(log);
    }
}
