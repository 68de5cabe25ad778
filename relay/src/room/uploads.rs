//! Fetching states from clients: a sync's for newcomers, and a failed check's for its report.

use tickwire_protocol::wire::{Lane, Part, ToClient};
use tickwire_protocol::{Line, Time};
use tickwire_sim::{Invalid, PlayerId, Snapshot, StateHash, Tick};

use super::Room;
use super::joining::StartFrom;
use super::member::Member;
use crate::limits::{EVIDENCE_TIME, MAX_EVIDENCE, UPLOAD_PATIENCE};
use crate::unzip::Intake;
use crate::{Output, Unzip, Verdict};

/// A state that a client has been asked for, and what has arrived of it.
pub struct Upload {
    tick: Tick,
    hash: StateHash,
    parts: Intake,
}

impl Upload {
    pub fn held_bytes(&self) -> usize {
        self.parts.held_bytes()
    }
}

/// The room's state at a check, wanted by those who failed it.
pub struct Evidence {
    tick: Tick,
    hash: StateHash,
    claimants: Vec<PlayerId>,
    asked: Vec<PlayerId>,
    next_ask: Time,
    expires: Time,
}

/// Ranks those who are free to upload: the nearest first, unless they have stalled before.
fn cost(member: &Member, now: Time) -> Option<(bool, u16)> {
    let free = member.upload.is_none() && member.is_sound() && !member.is_silent(now);
    free.then(|| (member.stalled_upload, member.ping.map_or(u16::MAX, |ping| ping.round_trip_ms)))
}

impl Room {
    pub(super) fn want_evidence(&mut self, id: PlayerId, tick: Tick, hash: StateHash, now: Time) {
        let wanted = &mut self.stream.evidence;
        if let Some(evidence) = wanted.iter_mut().find(|evidence| evidence.tick == tick) {
            evidence.claimants.push(id);
        } else if wanted.len() < MAX_EVIDENCE {
            let (claimants, asked) = (vec![id], Vec::new());
            wanted.push(Evidence {
                tick,
                hash,
                claimants,
                asked,
                next_ask: now,
                expires: now + EVIDENCE_TIME,
            });
        }
    }

    pub(super) fn ask_for_uploads(&mut self, now: Time) {
        let sync = self.stream.snapshots.next_upload(now, |id| cost(self.members.get(&id)?, now));
        if let Some((id, tick, hash)) = sync {
            for member in self.members.values_mut() {
                member.stalled_upload |= member.upload.is_some();
            }
            self.ask(id, tick, hash);
        }

        self.stream.evidence.retain(|evidence| now < evidence.expires);
        let Some(evidence) =
            self.stream.evidence.iter_mut().find(|evidence| now >= evidence.next_ask)
        else {
            return;
        };
        let unasked = self.members.iter().filter(|(id, _)| !evidence.asked.contains(id));
        if let Some((_, id)) =
            unasked.filter_map(|(id, member)| Some((cost(member, now)?, *id))).min()
        {
            evidence.asked.push(id);
            evidence.next_ask = now + UPLOAD_PATIENCE;
            let (tick, hash) = (evidence.tick, evidence.hash);
            self.ask(id, tick, hash);
        }
    }

    fn ask(&mut self, id: PlayerId, tick: Tick, hash: StateHash) {
        if let Some(member) = self.members.get_mut(&id) {
            member.upload = Some(Upload { tick, hash, parts: Intake::default() });
        }
        self.send(id, &ToClient::Upload(tick, hash));
    }

    /// An upload will not come, so there is no reason to wait before asking somebody else.
    pub(super) fn abandon_upload(&mut self, upload: Option<Upload>, now: Time) {
        let Some(Upload { tick, .. }) = upload else { return };
        self.stream.snapshots.ask_again();
        for evidence in self.stream.evidence.iter_mut().filter(|evidence| evidence.tick == tick) {
            evidence.next_ask = now;
        }
    }

    pub(super) fn handle_part(
        &mut self,
        id: PlayerId,
        part: &Part,
        now: Time,
    ) -> Result<(), Invalid> {
        let Some(member) = self.members.get_mut(&id) else { return Ok(()) };
        let upload = member
            .upload
            .as_mut()
            .ok_or_else(|| Invalid::new("a snapshot was sent that nobody asked for"))?;
        let Some(unzip) = upload.parts.add(
            part,
            member.connection,
            upload.hash,
            self.terms.limits.snapshot_bytes,
        )?
        else {
            return Ok(());
        };
        match unzip.run_or_defer(self.terms.defers_unzipping) {
            Ok(verdict) => self.handle_verdict(id, verdict, now),
            Err(unzip) => self.outputs.push_back(Output::Unzip(unzip)),
        }
        Ok(())
    }

    /// Takes the result of checking the upload of `id`.
    pub fn handle_verdict(&mut self, id: PlayerId, Verdict(unzip, result): Verdict, now: Time) {
        let Unzip { snapshot, hash, .. } = unzip;
        let Some(member) = self.members.get_mut(&id) else { return };
        let Some(upload) = member.upload.take_if(|upload| upload.hash == hash) else { return };
        let tick = upload.tick;
        if result != Some(Ok(())) {
            self.abandon_upload(Some(upload), now);
            return result
                .and_then(Result::err)
                .into_iter()
                .for_each(|why| self.expel(id, why, now));
        }

        self.hand_on_evidence(tick, hash, &snapshot);
        if let Some(checkpoint) = self.stream.snapshots.receive(tick, hash, snapshot, id) {
            self.write(Line::Snapshot(checkpoint));
            for id in self.members_where(Member::awaits_snapshot) {
                self.start(id, StartFrom::Latest);
            }
            self.tend_repairs(now);
        }
        self.ask_for_uploads(now);
    }

    fn hand_on_evidence(&mut self, tick: Tick, hash: StateHash, snapshot: &Snapshot) {
        for evidence in self
            .stream
            .evidence
            .extract_if(.., |evidence| (evidence.tick, evidence.hash) == (tick, hash))
        {
            let parts = Vec::from_iter(
                Part::cut(Part::EVIDENCE | tick, snapshot)
                    .map(|part| ToClient::Part(part).encode()),
            );
            for member in evidence.claimants.iter().filter_map(|id| self.members.get(id)) {
                self.outputs.extend(
                    parts
                        .iter()
                        .map(|part| Output::Send(member.connection, Lane::Bulk, part.clone())),
                );
            }
        }
    }
}
