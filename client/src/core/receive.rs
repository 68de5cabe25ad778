//! What a client does with each message from the relay.

use std::fmt::Display;

use bytes::Bytes;
use tickwire_protocol::wire::limits::MIN_SPEED_PERCENT;
use tickwire_protocol::wire::{Lane, Part, Seating, ToClient, ToRelay};
use tickwire_protocol::{Content, Time};
use tickwire_sim::{Invalid, Plain, StateHash, Tick};

use super::opening::Link;
use super::{Core, Phase, Transmit};
use crate::inbox::{Early, Inbox, Item};
use crate::{Failure, Notice, Status};

impl Core {
    pub fn handle_message(&mut self, bytes: &Bytes, now: Time) {
        if self.ended.is_some() || !self.session.has_link() {
            return;
        }
        let bytes = match self.link.open(bytes) {
            Ok(bytes) => bytes,
            Err(why) => return self.handle_lost(why, now),
        };
        self.session.heard(now);
        let message = ToClient::decode(&bytes).map_err(Failure::Protocol);
        if let Err(failure) = message.and_then(|message| self.act(message, now)) {
            self.fail_link(failure, now);
        }
    }

    /// Until the handshake is over, anybody on the path may be to blame. They must not end a match.
    pub(super) fn fail_link(&mut self, failure: Failure, now: Time) {
        if self.session.was_up() && !matches!(self.link, Link::Open(..)) {
            self.handle_lost(failure, now);
        } else {
            self.fail(failure);
        }
    }

    pub fn handle_lost(&mut self, why: impl Display, now: Time) {
        self.session.lost(Invalid::new(why), now);
        if self.quitting && self.couch.is_empty() {
            self.end(Status::Left);
        }
    }

    fn act(&mut self, message: ToClient, now: Time) -> Result<(), Failure> {
        match (message, self.room.as_mut().filter(|_| self.session.is_up())) {
            (ToClient::Refused(_), _) if self.quitting => self.give_up_goodbye(),
            (ToClient::Refused(why), _) => return Err(Failure::Refused(Invalid::new(why))),
            (ToClient::Closing(why), _) => {
                self.handle_lost(why, now);
                if self.options.is_referee_on_call && self.room.is_none() {
                    self.session.keep_trying(now);
                }
            }
            (ToClient::Handshake(answer), _) => self.end_handshake(&answer, now)?,
            (ToClient::Unknown, _) => {}
            // Anybody on the path could have said the rest.
            _ if !matches!(self.link, Link::Open(..)) => {
                self.handle_lost("it spoke before the handshake", now)
            }
            (ToClient::Salt(salt), _) if self.options.password.is_some() => self.say_hello(salt)?,
            (ToClient::Salt(_), _) => return Err(Failure::Password { given: false }),
            (ToClient::Stopped(tick), _) => return Err(Failure::Crashed(tick)),
            (ToClient::WrongPassword, _) => {
                return Err(Failure::Password { given: self.options.password.is_some() });
            }
            (ToClient::Moved(url), _) => {
                self.relays.refer(url);
                self.handle_lost("the room is on another relay", now);
                self.session.hurry(now);
            }
            (ToClient::Relays(others), _) => self.relays.learn(others),
            (ToClient::Welcome(welcome), _) => self.handle_welcome(*welcome, now)?,
            (ToClient::Part(part), _) => self.handle_part(&part)?,
            (ToClient::Chat(line), _) => self.hear(line),
            (ToClient::Upload(_, hash), None) => self.upload_to_create(hash, now)?,
            (_, None) => return Err(broken("it spoke before its welcome")),
            (ToClient::Tick(bytes), Some(room)) => {
                let was_paused = self.inbox.roster().paused;
                self.inbox.push_tick(&bytes).map_err(Failure::Protocol)?;
                if was_paused {
                    room.clock.restart(self.inbox.head() - 1, now);
                }
                room.clock.handle_tick(self.inbox.head(), now);
                room.last_tick_arrived = now;
                self.confirm_commands();
            }
            (ToClient::Pong { phase }, Some(room)) => room.clock.handle_pong(
                (!self.inbox.roster().paused).then_some(self.inbox.head()),
                phase,
                now,
            ),
            (ToClient::Lateness(lateness), Some(room)) => room.lateness = lateness,
            (ToClient::Settled(tick, hash), _) => self.inbox.push(Item::Settled(tick, hash)),
            (ToClient::Dispute(tick, seats), _) => self.inbox.push(Item::Dispute(tick, seats)),
            (ToClient::Result(tick, outcome), _) => {
                let outcome = Plain::from_bytes(&outcome).map_err(Failure::Protocol)?;
                self.inbox.push(Item::Result(tick, outcome));
            }
            (ToClient::AskOutcome(tick), _) => self.results.ask(tick),
            (ToClient::Start(start), _) => self.handle_start(start)?,
            (ToClient::Redo { round }, _) => self.handle_redo(round),
            (ToClient::Upload(tick, hash), _) => self.upload(tick, hash)?,
            (ToClient::KeepsFailing, _) => self.notify(Notice::KeepsFailing),
            (ToClient::Throttled, _) => self.notify(Notice::Throttled),
            (ToClient::Ordered(local, number), _) => {
                let outbox = self.couch.outboxes.get_mut(usize::from(local));
                outbox.into_iter().for_each(|it| it.confirm_orders(number, self.inbox.head()));
            }
            (ToClient::Early { seat, number, ahead, command }, _) => {
                let command = Plain::from_bytes(&command).map_err(Failure::Protocol)?;
                let tick = self.inbox.head() + Tick::from(ahead);
                self.inbox.push_early(Early { seat, number, tick, command });
            }
            (ToClient::Probe(tick), Some(room)) => room.probe = Some(tick),
            (ToClient::Speed(percent), _) => self.handle_speed(percent),
            (ToClient::Seating(local, seating), _) => self.handle_seating(local, seating),
        }
        if self.inbox.is_overfull() {
            self.inbox = Inbox::default();
            self.room.iter_mut().for_each(|room| room.phase = Phase::Loading(None));
            self.handle_lost("the client fell too far behind", now);
        }
        Ok(())
    }

    pub(super) fn handle_seating(&mut self, local: u8, seating: Seating) {
        let Some(outbox) = self.couch.outboxes.get_mut(usize::from(local)) else { return };
        outbox.handle_seating(seating).into_iter().for_each(|notice| self.notify(notice));
        self.count_commands();
    }

    /// Notes which commands have run by the latest tick to arrive.
    pub(super) fn confirm_commands(&mut self) {
        for outbox in &mut self.couch.outboxes {
            outbox.confirm(self.inbox.head(), self.inbox.roster());
        }
        self.count_commands();
    }

    fn handle_speed(&mut self, percent: u8) {
        let Some(room) = &mut self.room else { return };
        let percent = percent.clamp(MIN_SPEED_PERCENT, 100);
        let rate = f64::from(room.header.rate) * f64::from(percent) / 100.0;
        room.clock.change_rate(rate, self.inbox.head());
        let old = std::mem::replace(&mut room.speed_percent, percent);
        room.pace.iter_mut().filter(|_| percent != old).for_each(|pace| pace.judge_anew());
        if (old == 100) != (percent == 100) {
            self.notify(Notice::Speed(percent));
        }
    }

    fn handle_redo(&mut self, round: u32) {
        self.report_every_hash();
        let (Some(room), Some(confirmed)) = (&mut self.room, &mut self.confirmed) else { return };
        room.round = round;
        if !matches!(room.phase, Phase::Loading(_)) {
            self.inbox.requeue(confirmed.rewind());
            self.results.forget_after(confirmed.state().tick());
            self.prediction = None;
        }
    }

    fn upload(&mut self, tick: Tick, hash: StateHash) -> Result<(), Failure> {
        let is_sending =
            self.transmits.iter().any(|it| matches!(it, Transmit::Message(Lane::Bulk, _)));
        let earlier = self.room.as_mut().and_then(|room| room.upload.replace((tick, hash)));
        if is_sending || earlier.is_some() {
            return Err(broken("it asked for a snapshot before the last had been sent"));
        }
        self.tend_upload();
        Ok(())
    }

    /// Sends the saved game or the map that the room is to be created from.
    fn upload_to_create(&mut self, hash: StateHash, now: Time) -> Result<(), Failure> {
        let saved = self.options.from.as_ref().filter(|from| from.hash == hash);
        let map = self.origin_header.content.iter().chain(&self.options.header.content);
        let map = map.filter(|map| map.hash() == hash).find_map(Content::gzipped);
        let data = saved.map(|from| &from.snapshot).or(map);
        let data = data.ok_or_else(|| broken("it asked for what this client has not offered"))?;
        let parts = Part::cut(saved.map_or(0, |from| from.tick), data);
        self.transmits =
            parts.map(|part| Transmit::Message(Lane::Bulk, ToRelay::Part(part).encode())).collect();
        self.session.allow_for_upload(now);
        Ok(())
    }
}

pub(super) fn broken(how: &str) -> Failure {
    Failure::Protocol(Invalid::new(how))
}
