//! Taking up the state that the relay says to start from.

use tickwire_protocol::wire::{Assembler, Part, Start, ToRelay};
use tickwire_protocol::{Checkpoint, Content, Line};
use tickwire_sim::{Snapshot, Tick};

use super::receive::broken;
use super::{Core, Phase};
use crate::confirmed::Confirmed;
use crate::inbox::{Inbox, Item};
use crate::{Failure, History, Notice};

/// A snapshot on its way down. It has a lane of its own, so it can arrive before its `Start`.
#[derive(Default)]
pub struct Download {
    parts: Assembler,
    arrived: Option<(u64, Snapshot)>,
    /// The room's state at a check that the client failed.
    pub evidence: Option<(Tick, Snapshot)>,
}

impl Core {
    pub(super) fn handle_start(&mut self, start: Start) -> Result<(), Failure> {
        if start.tick > start.head
            || start.head > Line::MAX_TICK
            || (start.tick > 0 && start.snapshot.is_none())
        {
            return Err(broken("it gave no place to start from"));
        }
        self.report_every_hash();
        // The verdicts that led to a repair may still be waiting behind the jitter buffer.
        while let Some(item) = self.inbox.pop(true) {
            match item {
                Item::Settled(tick, hash) => self.settle(tick, hash),
                Item::Dispute(tick, seats) if tick <= self.tick() => {
                    self.report_dispute(tick, seats)
                }
                Item::Result(tick, outcome) if tick <= self.tick() => {
                    self.report_result(tick, outcome)
                }
                Item::Dispute(..) | Item::Result(..) | Item::Tick(_) => {}
            }
        }
        self.inbox = Inbox::after(start.tick, start.roster.clone());
        self.confirm_commands();
        self.prediction = None;
        if let Some(room) = &mut self.room {
            room.begin_round(start.round);
            room.clock.ignore_up_to(start.head);
            room.phase = Phase::Loading(Some(start));
        }
        self.load();
        Ok(())
    }

    pub(super) fn handle_part(&mut self, part: &Part) -> Result<(), Failure> {
        match self.download.parts.add(part).map_err(Failure::Protocol)? {
            Some(snapshot) if part.id & Part::EVIDENCE != 0 => {
                self.download.evidence = Some((part.id ^ Part::EVIDENCE, snapshot));
            }
            Some(gzipped) if part.id == Part::CONTENT => self.handle_map(gzipped)?,
            Some(snapshot) => {
                self.download.arrived = Some((part.id, snapshot));
                self.load();
            }
            None => {}
        }
        Ok(())
    }

    fn handle_map(&mut self, gzipped: Snapshot) -> Result<(), Failure> {
        let Some(mut header) = self.header().cloned() else { return Ok(()) };
        let Some(hash) = header.missing_map() else { return Ok(()) };
        let map = Content::claimed(hash, gzipped);
        header.fill_map(Some(&map));
        self.adopt(&header)?;
        self.options.map_cache.iter().for_each(|cache| cache.put(&map));
        self.room.iter_mut().for_each(|room| room.header.fill_map(Some(&map)));
        self.load();
        Ok(())
    }

    /// Takes up the state of the last `Start`, if all of it is here.
    fn load(&mut self) {
        let Some(room) = self.room.as_mut().filter(|_| self.session.is_up()) else { return };
        let (Phase::Loading(Some(start)), None) = (&room.phase, room.header.missing_map()) else {
            return;
        };
        let Start { round, tick, head, repair, .. } = *start;
        let checkpoint = match (start.snapshot, &self.download.arrived) {
            (None, _) => None,
            (Some((id, hash)), Some((arrived, snapshot))) if id == *arrived => Some(Checkpoint {
                tick,
                hash,
                roster: start.roster.clone(),
                snapshot: snapshot.clone(),
            }),
            (Some(_), _) => return,
        };

        let mut state = self.origin.clone();
        let restored = checkpoint.as_ref().map(|checkpoint| {
            let bytes = checkpoint.snapshot.open(checkpoint.hash)?;
            state.restore(tick, &bytes, checkpoint.roster.clone()).map(|()| bytes)
        });
        let bytes = match restored.transpose() {
            Ok(bytes) => bytes,
            Err(why) => {
                room.phase = Phase::Loading(None);
                self.notify(Notice::BadSnapshot(why));
                return self.transmit(&ToRelay::Unloadable { round });
            }
        };

        room.phase = Phase::CatchingUp { from: tick, to: head };
        let was_out_of_step = std::mem::take(&mut room.out_of_step);
        if let Some(recording) = &mut self.recording {
            recording.start(&room.header, checkpoint.clone());
        }
        if let Some(checkpoint) = checkpoint.filter(|_| room.header.is_check(tick)) {
            crate::uncollected::push(&mut self.hashes, (tick, checkpoint.hash));
        }
        self.results.start_from(tick);
        self.history = History::new(self.game.describe().history_ticks);
        if self.confirmed.replace(Confirmed::new(state)).is_none() && room.furthest == 0 {
            self.stats.first_tick = tick;
        }
        if repair || was_out_of_step {
            self.note_repair();
        }
        // A game can remember those who have left, such as by what they own.
        self.claim_former_id(|_, id| {
            bytes.is_some_and(|state| {
                memchr::memmem::find(state.as_bytes(), &id.to_bytes()).is_some()
            })
        });
    }
}
