//! The driver's end of the stores: the folder of logs, NATS, or both.

use std::sync::mpsc::Sender;

use tickwire_protocol::{Header, Label, Line, Time};

use crate::allowance::Allowance;
use crate::server::limits::LOGGED_FAILURES;
use crate::server::metrics::{Metrics, count};
use crate::server::news::StoreKind;
use crate::server::store::{StoreHandle, unix_time};
use crate::store::keeper::Event;
use crate::store::posting::Posting;
use crate::store::writer::{LogWriter, WriterLimits};
use crate::store::{Answer, Question};
use crate::{Excerpt, Hub, MatchResult, Metadata};

/// Every store gets the rooms' lines. At most one also keeps the rooms, to reopen them.
#[derive(Default)]
pub struct Stores {
    stores: Vec<Store>,
    /// The thread that posts results, if the relay has a webhook.
    pub webhook: Option<Sender<(Label, Posting)>>,
    logged_failures: Allowance,
}

struct Store {
    kind: StoreKind,
    handle: StoreHandle,
    writer: LogWriter,
    keeps_rooms: bool,
    is_failing: bool,
}

impl Stores {
    pub fn add(
        &mut self,
        kind: StoreKind,
        handle: StoreHandle,
        limits: WriterLimits,
        keeps_rooms: bool,
    ) {
        let writer = LogWriter::new(limits);
        self.stores.push(Store { kind, handle, writer, keeps_rooms, is_failing: false });
    }

    pub fn keeping_rooms(&self) -> Option<StoreHandle> {
        self.stores.iter().find(|store| store.keeps_rooms).map(|store| store.handle.clone())
    }

    fn rooms_writer(&mut self) -> &mut LogWriter {
        let store = self.stores.iter_mut().find(|store| store.keeps_rooms);
        &mut store.expect("a hub with no store asks nothing of one").writer
    }

    pub fn ask(&mut self, room: Label, question: Question) {
        self.rooms_writer().ask(room, question);
    }

    pub fn keep(&mut self, kept: Box<(Header, Metadata)>) {
        self.rooms_writer().keep(kept.0.room.clone(), kept);
    }

    pub fn save(&mut self, excerpt: Box<Excerpt>, now: Time) {
        self.rooms_writer().save(excerpt.header.room.clone(), excerpt, now);
    }

    /// A result is posted once it is stored, or at once by a relay that stores no rooms.
    pub fn post(&mut self, result: MatchResult) {
        let Some(webhook) = &self.webhook else { return };
        match self.stores.iter_mut().find(|store| store.keeps_rooms) {
            Some(store) => store.writer.keep_result(result, unix_time()),
            None => {
                drop(webhook.send((result.header.room.clone(), Posting::of(&result, unix_time()))))
            }
        }
    }

    pub fn write(&mut self, room: &Label, line: &Line, text: &[u8], now: Time) {
        self.stores.iter_mut().for_each(|store| store.writer.write(room, line, text, now));
    }

    /// A store that does not keep the room has an open log that anybody can read, so it begins another.
    pub fn guard(&mut self, room: &Label) {
        let others = self.stores.iter_mut().filter(|store| !store.keeps_rooms);
        others.for_each(|store| store.writer.want_log(room));
    }

    pub fn close(&mut self, room: &Label) {
        self.stores.iter_mut().for_each(|store| store.writer.close(room.clone()));
    }

    pub fn poll_timeout(&self) -> Option<Time> {
        self.stores.iter().filter_map(|store| store.writer.poll_timeout()).min()
    }

    pub fn backlogs(&self) -> impl Iterator<Item = (StoreKind, (usize, usize))> {
        self.stores.iter().map(|store| (store.kind, store.writer.backlog()))
    }

    /// Hands over the jobs that are due.
    pub fn tend(&mut self, hub: &mut Hub, now: Time) {
        for Store { writer, handle, keeps_rooms, .. } in &mut self.stores {
            writer.tend(|room| hub.excerpt(room), now);
            handle.send(writer.take_jobs());
            while let Some(room) = writer.poll_stopped() {
                if *keeps_rooms {
                    hub.handle_recording(&room, false, now);
                }
            }
        }
    }

    pub fn finish(&mut self, hub: &Hub, now: Time) {
        for Store { writer, handle, .. } in &mut self.stores {
            writer.finish(|room| hub.excerpt(room), now);
            handle.send(writer.take_jobs());
        }
    }

    pub fn handle_event(
        &mut self,
        kind: StoreKind,
        room: Label,
        event: Event,
        hub: &mut Hub,
        metrics: &Metrics,
        now: Time,
    ) {
        let Some(store) = self.stores.iter_mut().find(|store| store.kind == kind) else { return };
        let mut may_log = || self.logged_failures.spend(LOGGED_FAILURES, now);
        match event {
            Event::Answer(answer) => {
                if let Answer::Unknown(why) = &answer {
                    count(&metrics.read_failures, kind);
                    may_log().then(|| tracing::error!(store = kind.name(), "{why}"));
                }
                hub.handle_answer(room, answer, now);
            }
            Event::Begun if store.writer.is_recording(&room) => {
                if std::mem::take(&mut store.is_failing) {
                    tracing::warn!(%room, store = kind.name(), "recording has started again");
                }
                store.keeps_rooms.then(|| hub.handle_recording(&room, true, now));
            }
            Event::Begun => {}
            Event::Gap(why) => {
                count(&metrics.write_failures, kind);
                store.is_failing = true;
                may_log().then(|| tracing::error!(%room, store = kind.name(), "recording has stopped, and play goes on without: {why}"));
                store.writer.handle_gap(room, now);
            }
            Event::LogWanted => store.writer.want_log(&room),
            Event::Taken(by) => hub.handle_taken(room, by, now),
            Event::Unposted(postings) => {
                for (webhook, posting) in self.webhook.iter().cycle().zip(postings) {
                    let _ = webhook.send((room.clone(), posting));
                }
            }
            Event::Damaged => count(&metrics.damage, kind),
            Event::Evicted => count(&metrics.evicted_rooms, kind),
        }
    }
}
