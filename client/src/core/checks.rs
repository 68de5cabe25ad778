//! A client's part in checks: its hashes and uploads, the results, and the report of a failed one.

use std::task::Poll;
use std::time::Duration;

use tickwire_protocol::wire::{Part, ToRelay};
use tickwire_protocol::{Checkpoint, Desync};
use tickwire_sim::{Seat, StateHash, Tick};

use super::{Core, Phase};
use crate::confirmed::Verdict;
use crate::{Notice, uncollected};

/// How long a report waits for another client to supply the room's state.
const EVIDENCE_PATIENCE: Duration = Duration::from_secs(10);

impl Core {
    pub fn poll_desync(&mut self) -> Option<Desync> {
        let (desync, deadline) = self.desync.as_mut()?;
        if let Some((_, snapshot)) =
            self.download.evidence.take_if(|(tick, _)| *tick == desync.tick())
        {
            desync.room_state = Some(snapshot);
        }
        let complete =
            desync.room_state.is_some() || self.updated >= *deadline || self.ended.is_some();
        self.desync.take_if(|_| complete).map(|(desync, _)| desync)
    }

    /// The client's state at the latest sync, once the room has agreed with it. A peer needs it
    /// to continue the room.
    pub fn poll_checkpoint(&mut self) -> Option<Checkpoint> {
        let (tick, hash) = self.settled_sync?;
        let Poll::Ready(own) = self.confirmed.as_mut()?.poll_checkpoint(tick, hash) else {
            return None;
        };
        self.settled_sync = None;
        own
    }

    /// Does some of the hashing and zipping that is spread over frames, and passes on the results.
    pub(super) fn work_on_states(&mut self, slices: usize) {
        if let Some(confirmed) = &mut self.confirmed {
            confirmed.work(slices);
            self.recording.iter_mut().for_each(|recording| recording.tend(confirmed));
        }
        self.report_hashes();
        self.tend_upload();
    }

    pub(super) fn report_hashes(&mut self) {
        let (Some(room), Some(confirmed)) = (&self.room, &mut self.confirmed) else { return };
        let (hashes, round) = (confirmed.take_hashes(), room.round);
        for hash in hashes.iter().filter(|(tick, _)| room.header.is_check(*tick)) {
            uncollected::push(&mut self.hashes, *hash);
        }
        for (tick, hash) in hashes {
            self.transmit(&ToRelay::Report { round, tick, hash });
        }
    }

    /// The round is about to end, and no hash of it may be reported in the next.
    pub(super) fn report_every_hash(&mut self) {
        self.confirmed.iter_mut().for_each(|confirmed| confirmed.finish_hashing(Tick::MAX));
        self.report_hashes();
    }

    /// Answers the relay's request for a snapshot, once that is zipped.
    pub(super) fn tend_upload(&mut self) {
        let Some(room) = self.room.as_mut().filter(|_| self.session.is_up()) else { return };
        let Some((tick, hash)) = room.upload else { return };
        let own = self.confirmed.as_mut().map(|confirmed| confirmed.poll_snapshot(tick, hash));
        let Poll::Ready(own) = own.unwrap_or(Poll::Ready(None)) else { return };
        room.upload = None;
        match own {
            Some(own) => Part::cut(tick, &own).for_each(|part| self.transmit(&ToRelay::Part(part))),
            None => self.transmit(&ToRelay::NoUpload),
        }
    }

    pub(super) fn settle(&mut self, tick: Tick, hash: StateHash) {
        self.confirmed.iter_mut().for_each(|confirmed| confirmed.finish_hashing(tick));
        self.report_hashes();
        let (Some(room), Some(confirmed)) = (&mut self.room, &mut self.confirmed) else { return };
        // The relay settles only ticks that it has sent. A log must not say otherwise.
        if tick > confirmed.state().tick() {
            return;
        }
        if let Some(recording) = &mut self.recording {
            recording.settled(&room.header, tick, hash, confirmed.is_sync(tick));
            recording.tend(confirmed);
        }
        if confirmed.is_sync(tick) {
            self.settled_sync = Some((tick, hash));
        }
        let verdict = confirmed.verdict(tick, hash);
        let is_news = verdict != Verdict::Sound && !room.out_of_step;
        if is_news {
            room.out_of_step = verdict == Verdict::Wrong;
            let report = confirmed.report(&room.header, tick, hash);
            self.desync = report.map(|desync| (desync, self.updated + EVIDENCE_PATIENCE));
        }
        // Those who outvoted it may be outvoted in turn, and then no snapshot comes.
        let vindicated = room.out_of_step && confirmed.agrees_anew(tick, hash);
        room.out_of_step &= !vindicated;
        confirmed.settle(&room.header, tick, hash);
        if is_news {
            self.notify(Notice::Desync(tick));
        }
        if vindicated || (is_news && verdict == Verdict::Healed) {
            self.note_repair();
        }
    }

    pub(super) fn note_repair(&mut self) {
        self.stats.repairs += 1;
        self.notify(Notice::Repaired);
    }

    pub(super) fn report_dispute(&mut self, tick: Tick, seats: Vec<Seat>) {
        let live = self.room.as_ref().is_some_and(|room| matches!(room.phase, Phase::Live));
        if let Some(confirmed) = self.confirmed().filter(|_| live || self.couch.has_seat()) {
            let players = seats.iter().filter_map(|seat| confirmed.roster().get(*seat));
            self.notify(Notice::Dispute(tick, players.map(|player| player.name.clone()).collect()));
        }
        if let Some(recording) = &mut self.recording {
            recording.dispute(tick, seats);
        }
    }
}
