//! What a client does with each message from the relay.

use std::collections::BTreeMap;
use std::fmt::Display;

use bytes::Bytes;
use tickwire_protocol::wire::{Assembler, Lane, Part, Seating, Start, ToClient, ToRelay};
use tickwire_protocol::{Checkpoint, Header, Line, Time};
use tickwire_sim::{Game, Invalid, Plain, Simulation, Snapshot, StateHash, Tick};

use super::{Client, Phase, Room, Transmit};
use crate::clock::Clock;
use crate::confirmed::Confirmed;
use crate::inbox::{Inbox, Item};
use crate::{Failure, Notice, Status, Traffic};

impl<G: Game> Client<G> {
    /// Takes a message from the link that was dialled last.
    pub fn handle_message(&mut self, bytes: &Bytes, now: Time) {
        if self.ended.is_some() || !self.session.has_link() {
            return;
        }
        self.session.heard(now);
        let message = ToClient::decode(bytes).map_err(Failure::Protocol);
        if let Err(failure) = message.and_then(|message| self.act(message, now)) {
            self.fail(failure);
        }
    }

    /// The link has failed, or could not be made. The client dials again by itself.
    pub fn handle_lost(&mut self, why: impl Display, now: Time) {
        self.session.lost(Invalid::new(why), now);
        if self.quitting {
            self.end(Status::Left);
        }
    }

    /// Adds to [`stats`](Self::stats) what only the driver can see.
    pub fn handle_traffic(&mut self, traffic: Traffic) {
        self.stats.bytes_in += traffic.bytes_in;
        self.stats.bytes_out += traffic.bytes_out;
        self.stats.carrier = traffic.carrier;
        self.stats.loss_percent = traffic.loss_percent;
    }

    fn act(&mut self, message: ToClient, now: Time) -> Result<(), Failure> {
        match (message, self.room.as_mut().filter(|_| self.session.is_up())) {
            (ToClient::Refused(why), _) => return Err(Failure::Refused(Invalid::new(why))),
            (ToClient::Closing(why), _) => self.handle_lost(why, now),
            (ToClient::Welcome { header, room_id, head, resumed }, _) => {
                self.handle_welcome(header, room_id, head, resumed, now)?;
            }
            (ToClient::Part(part), _) => self.handle_part(&part)?,
            (ToClient::Upload(..), None) if self.options.from.is_some() => {
                self.upload_saved_game(now)
            }
            (_, None) => return Err(broken("it spoke before its welcome")),
            (ToClient::Tick(bytes), Some(room)) => {
                let was_paused = self.inbox.roster().paused;
                self.inbox.push_tick(&bytes).map_err(Failure::Protocol)?;
                if was_paused {
                    room.clock.restart(self.inbox.head() - 1, now);
                }
                room.clock.handle_tick(self.inbox.head(), now);
                room.last_tick_arrived = now;
                self.outbox.confirm(self.inbox.head(), self.inbox.roster(), &mut self.stats);
            }
            (ToClient::Pong { phase }, Some(room)) => room.clock.handle_pong(
                (!self.inbox.roster().paused).then_some(self.inbox.head()),
                phase,
                now,
            ),
            (ToClient::Lateness(lateness), Some(room)) => room.lateness = lateness,
            (ToClient::Settled(tick, hash), _) => self.inbox.push(Item::Settled(tick, hash)),
            (ToClient::Dispute(tick, seats), _) => self.inbox.push(Item::Dispute(tick, seats)),
            (ToClient::Start(start), _) => self.handle_start(start)?,
            (ToClient::Redo { round }, _) => self.handle_redo(round),
            (ToClient::Upload(tick, hash), _) => self.upload(tick, hash)?,
            (ToClient::KeepsFailing, _) => self.notify(Notice::KeepsFailing),
            (ToClient::Seating(seating), _) => self.handle_seating(seating),
        }
        if self.inbox.is_overfull() {
            self.inbox = Inbox::default();
            self.room.iter_mut().for_each(|room| room.phase = Phase::Loading(None));
            self.handle_lost("the client fell too far behind", now);
        }
        Ok(())
    }

    fn handle_welcome(
        &mut self,
        header: Header,
        id: u64,
        head: Tick,
        resumed: bool,
        now: Time,
    ) -> Result<(), Failure> {
        header.validate().map_err(Failure::Protocol)?;
        let wish = &self.options.header;
        if (&header.game, header.rules) != (&wish.game, wish.rules) || head > Line::MAX_TICK {
            return Err(broken("it welcomed the client to another game"));
        }
        match self.adopt(&header) {
            Ok(()) => {}
            // If nobody else is there, the relay will open the room anew for a second hello.
            Err(failure) if self.room.is_none() && !std::mem::replace(&mut self.unfit, true) => {
                self.transmits.push_back(Transmit::Message(Lane::Live, ToRelay::Goodbye.encode()));
                self.handle_lost(failure, now);
                return Ok(());
            }
            Err(failure) => return Err(failure),
        }
        self.options.from = None;

        let same_link = self.session.is_up();
        if self.session.welcomed(now) {
            self.stats.reconnects += 1;
            self.notify(Notice::Reconnected);
        }
        let mut room = Room::new(header, id, head, now);
        match self.room.take() {
            Some(old) if (old.id, old.header.epoch) == (id, room.header.epoch) => {
                (room.furthest, room.out_of_step) = (old.furthest, old.out_of_step);
                if resumed && !matches!(old.phase, Phase::Loading(_)) {
                    room.phase = Phase::CatchingUp { from: self.tick(), to: head };
                }
            }
            Some(old) => {
                if same_link {
                    room.clock.inherit_pings(old.clock);
                }
                self.notify(Notice::Restarted);
                // A saved game can give the same seat back, but not its count of commands.
                self.handle_seating(Seating::Watching { ran: 0 });
                (self.confirmed, self.prediction) = (None, None);
                self.recording.iter_mut().for_each(|recording| recording.end_part());
            }
            None => {
                if let Some(theirs) = differences(&self.options.header, &room.header) {
                    self.notify(Notice::OtherSettings(theirs));
                }
            }
        }
        self.room = Some(room);
        Ok(())
    }

    fn handle_seating(&mut self, seating: Seating) {
        for notice in self.outbox.handle_seating(seating, &mut self.stats) {
            self.notify(notice);
        }
    }

    /// Makes tick 0 of the room that `header` describes, if this client's game can play in it.
    fn adopt(&mut self, header: &Header) -> Result<(), Failure> {
        if header.seats > G::SEATS {
            let why =
                format!("the room has {} seats, and {} has {}", header.seats, G::NAME, G::SEATS);
            return Err(Failure::Game(Invalid::new(why)));
        }
        let known = self.header().unwrap_or(&self.options.header);
        let origin = if (&header.settings, header.seed) == (&known.settings, known.seed) {
            self.origin.clone()
        } else {
            Simulation::new(&header.settings, header.seed).map_err(Failure::Game)?
        };
        if header.assets.is_some_and(|assets| origin.assets_hash() != Ok(assets)) {
            return Err(Failure::Assets);
        }
        (self.origin, self.unfit) = (origin, false);
        Ok(())
    }

    fn handle_start(&mut self, start: Start) -> Result<(), Failure> {
        if start.tick > start.head
            || start.head > Line::MAX_TICK
            || (start.tick > 0 && start.snapshot.is_none())
        {
            return Err(broken("it gave no place to start from"));
        }
        // The verdicts that led to a repair may still be waiting behind the jitter buffer.
        while let Some(item) = self.inbox.pop(true) {
            match item {
                Item::Settled(tick, hash) => self.settle(tick, hash),
                Item::Dispute(tick, seats) if tick <= self.tick() => {
                    self.report_dispute(tick, seats)
                }
                Item::Dispute(..) | Item::Tick(_) => {}
            }
        }
        self.inbox = Inbox::after(start.tick, start.roster.clone());
        self.outbox.confirm(start.tick, &start.roster, &mut self.stats);
        self.prediction = None;
        if let Some(room) = &mut self.room {
            room.begin_round(start.round);
            room.clock.ignore_up_to(start.head);
            room.phase = Phase::Loading(Some(start));
        }
        self.load();
        Ok(())
    }

    fn handle_part(&mut self, part: &Part) -> Result<(), Failure> {
        match self.download.parts.add(part).map_err(Failure::Protocol)? {
            Some(snapshot) if part.id & Part::EVIDENCE != 0 => {
                self.download.evidence = Some((part.id ^ Part::EVIDENCE, snapshot));
            }
            Some(snapshot) => {
                self.download.arrived = Some((part.id, snapshot));
                self.load();
            }
            None => {}
        }
        Ok(())
    }

    /// Takes up the state of the last `Start`, if all of it is here.
    fn load(&mut self) {
        let Some(room) = self.room.as_mut().filter(|_| self.session.is_up()) else { return };
        let Phase::Loading(Some(start)) = &room.phase else { return };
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
        let restored = checkpoint.as_ref().map_or(Ok(()), |checkpoint| {
            state.restore(
                tick,
                &checkpoint.snapshot.open(checkpoint.hash)?,
                checkpoint.roster.clone(),
            )
        });
        if let Err(why) = restored {
            room.phase = Phase::Loading(None);
            self.notify(Notice::BadSnapshot(why));
            return self.transmit(&ToRelay::Unloadable { round });
        }

        room.phase = Phase::CatchingUp { from: tick, to: head };
        let was_out_of_step = std::mem::take(&mut room.out_of_step);
        if let Some(recording) = &mut self.recording {
            recording.start(&room.header, checkpoint.clone());
        }
        if let Some(checkpoint) = checkpoint.filter(|_| room.header.is_check(tick)) {
            super::push_bounded(&mut self.hashes, (tick, checkpoint.hash));
        }
        if self.confirmed.replace(Confirmed::new(state)).is_none() {
            self.stats.first_tick = tick;
        }
        if repair || was_out_of_step {
            self.note_repair();
        }
    }

    fn handle_redo(&mut self, round: u32) {
        let (Some(room), Some(confirmed)) = (&mut self.room, &mut self.confirmed) else { return };
        room.round = round;
        if !matches!(room.phase, Phase::Loading(_)) {
            self.inbox.requeue(confirmed.rewind());
            self.prediction = None;
        }
    }

    fn upload(&mut self, tick: Tick, hash: StateHash) -> Result<(), Failure> {
        if self.transmits.iter().any(|queued| matches!(queued, Transmit::Message(Lane::Bulk, _))) {
            return Err(broken("it asked for a snapshot before the last had been sent"));
        }
        match self.confirmed.as_ref().and_then(|confirmed| confirmed.snapshot(tick, hash)) {
            Some(own) => Part::cut(tick, &own).for_each(|part| self.transmit(&ToRelay::Part(part))),
            None => self.transmit(&ToRelay::NoUpload),
        }
        Ok(())
    }

    fn upload_saved_game(&mut self, now: Time) {
        self.session.allow_for_upload(now);
        let parts = self.options.from.iter().flat_map(|from| Part::cut(from.tick, &from.snapshot));
        self.transmits =
            parts.map(|part| Transmit::Message(Lane::Bulk, ToRelay::Part(part).encode())).collect();
    }
}

impl Room {
    fn new(header: Header, id: u64, head: Tick, now: Time) -> Self {
        Self {
            clock: Clock::new(header.rate, head, now),
            header,
            id,
            round: 0,
            phase: Phase::Loading(None),
            told_caught_up: false,
            next_ping: now,
            last_tick_arrived: now,
            furthest: 0,
            out_of_step: false,
            pace: None,
            lateness: Vec::new(),
        }
    }

    fn begin_round(&mut self, round: u32) {
        self.round = round;
        self.told_caught_up = false;
    }
}

/// A snapshot on its way down. It has a lane of its own, so it can arrive before its `Start`.
#[derive(Default)]
pub struct Download {
    parts: Assembler,
    arrived: Option<(u64, Snapshot)>,
    /// The room's state at a check that the client failed.
    pub evidence: Option<(Tick, Snapshot)>,
}

fn broken(how: &str) -> Failure {
    Failure::Protocol(Invalid::new(how))
}

/// What the room has that was asked otherwise. The seed is left out, as it is usually random.
fn differences(wish: &Header, room: &Header) -> Option<String> {
    let keys =
        |header: &Header| header.settings.decode::<BTreeMap<String, Plain>>().unwrap_or_default();
    let wished = keys(wish);
    let mut theirs: Vec<String> = (keys(room).into_iter())
        .filter(|(key, value)| wished.get(key).is_some_and(|wished| wished != value))
        .map(|(key, value)| format!("{key}={value:?}"))
        .collect();
    if wish.rate != room.rate {
        theirs.push(format!("rate {}", room.rate));
    }
    if wish.check_every != room.check_every {
        theirs.push(format!("a check every {} ticks", room.check_every));
    }
    (!theirs.is_empty()).then(|| theirs.join(", "))
}
