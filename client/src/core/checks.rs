//! What a client does with the result of a check, and the report of one that it failed.

use std::time::Duration;

use tickwire_protocol::{Checkpoint, Desync};
use tickwire_sim::{Seat, StateHash, Tick};

use super::{Core, Phase};
use crate::Notice;
use crate::confirmed::Verdict;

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
        let (tick, hash) = self.settled_sync.take()?;
        self.confirmed.as_ref()?.checkpoint(tick, hash)
    }

    pub(super) fn settle(&mut self, tick: Tick, hash: StateHash) {
        let (Some(room), Some(confirmed)) = (&mut self.room, &mut self.confirmed) else { return };
        // The relay settles only ticks that it has sent. A log must not say otherwise.
        if tick > confirmed.state().tick() {
            return;
        }
        if let Some(recording) = &mut self.recording {
            recording.settled(&room.header, tick, hash, confirmed.checkpoint(tick, hash));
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
