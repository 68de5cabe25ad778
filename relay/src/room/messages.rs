//! What a room does with each message from a client.

use bytes::Bytes;
use tickwire_protocol::Time;
use tickwire_protocol::wire::limits::{MAX_COMMAND_LEAD, PING_INTERVAL};
use tickwire_protocol::wire::{Directive, Lateness, Ping, RoomLimits, ToClient, ToRelay};
use tickwire_sim::{Invalid, Plain, PlayerId, Tick};

use super::joining::StartFrom;
use super::member::Progress;
use super::{News, Room, locals};
use crate::limits::{LATENESS_AT_MOST_EVERY, MESSAGE_RATE};
use crate::{Cause, Output};

impl Room {
    /// Takes a message from `id`. A client that breaks the protocol is told so and closed.
    pub fn handle_message(&mut self, id: PlayerId, bytes: &[u8], now: Time) {
        if let Err(reason) = ToRelay::decode(bytes).and_then(|message| self.act(id, message, now)) {
            self.expel(id, reason, now);
        }
    }

    pub(super) fn expel(&mut self, id: PlayerId, reason: Invalid, now: Time) {
        self.stream.seats.expel(id);
        self.turn_out(id, reason.into(), now);
    }

    fn act(&mut self, id: PlayerId, message: ToRelay, now: Time) -> Result<(), Invalid> {
        let Some(member) = self.members.get_mut(&id) else { return Ok(()) };
        // An upload is asked for, and has a limit of its own.
        if !matches!(message, ToRelay::Part(_)) && !member.messages.spend(MESSAGE_RATE, now) {
            self.turn_out(id, Cause::Rate.because("this client sent too many messages"), now);
            return Ok(());
        }
        if member.is_silent(now) {
            self.stream.seats.mark_present(id);
        }
        member.heard = now;
        let player = id.local(member.local);
        match message {
            ToRelay::Ping(ping) => self.handle_ping(id, ping, now)?,
            ToRelay::Command { number, tick, coded } => {
                let command = member.codebook.decode(&mut &coded[..])?;
                self.handle_command(player, number, tick, command)?;
            }
            ToRelay::Piece { number, tick, offset, last, bytes } => {
                let limits = self.terms.limits.for_room(&self.header);
                if let Some(holder) = self.stream.seats.holder(player)
                    && let Some(command) = holder.add_piece(offset, &bytes, last, &limits)?
                {
                    self.handle_command(player, number, tick, command)?;
                }
            }
            ToRelay::Speed(percent) => self.handle_speed(id, percent, now),
            ToRelay::WantContent => self.send_map(id)?,
            ToRelay::Outcome(tick, outcome) => {
                self.handle_outcome(id, tick, outcome.as_deref(), now)?
            }
            ToRelay::Chat(name, text) => self.handle_chat(id, name, text, now),
            ToRelay::Report { round, tick, hash }
                if round == member.round && member.is_delayed() =>
            {
                self.judge_delayed(id, tick, hash);
            }
            ToRelay::Unloadable { round } | ToRelay::Crashed { round, .. }
                if member.is_delayed() =>
            {
                if round == member.round {
                    member.progress = Progress::DelayedAndWrong;
                }
            }
            ToRelay::Skip(_) if member.is_delayed() => member.progress = Progress::DelayedAndWrong,
            ToRelay::Report { round, tick, hash } if round == member.round => {
                self.handle_report(id, tick, hash, now);
            }
            ToRelay::Part(part) => self.handle_part(id, &part, now)?,
            ToRelay::NoUpload => {
                let upload = member.upload.take();
                self.abandon_upload(upload, now);
            }
            ToRelay::Unloadable { round } if round == member.round => {
                self.handle_unloadable(id, now)
            }
            ToRelay::CaughtUp { round }
                if round == member.round && member.progress == Progress::CatchingUp =>
            {
                member.progress = Progress::CaughtUp;
                if let Some((_, tick)) = member.base {
                    self.stream.snapshots.loaded(tick, id);
                }
                self.stream.one_more_tick = self.history_fill() > 0;
            }
            ToRelay::Skip(tick) if member.may_request(now) => {
                if self.stream.snapshots.latest().tick() > tick {
                    self.start(id, StartFrom::Latest);
                } else {
                    member.wants_newer_base = true;
                    self.stream.sync_wanted |= self.is_seated(id) || self.terms.referee == Some(id);
                }
            }
            ToRelay::Local(local @ ..PlayerId::MAX_LOCAL) => member.local = local,
            ToRelay::Local(_) => return Err(Invalid::new("a connection has too many players")),
            ToRelay::Sit(name, data) => self.handle_sit(id, name, data.as_deref())?,
            ToRelay::Stand => self.stream.seats.stand(player),
            // A sync makes every client reload, which no spectator may ask of the players.
            ToRelay::Sync => {
                self.stream.sync_wanted |= member.may_request(now) && self.is_seated(id)
            }
            ToRelay::Order { number, directive } => self.handle_order(player, number, directive)?,
            ToRelay::Goodbye => {
                locals(id).for_each(|player| self.stream.seats.stand(player));
                member.is_leaving = true;
                self.let_go(id, now);
            }
            // A `Redo` that has crossed it changes nothing: the client has no state to redo from.
            ToRelay::Crashed { round, tick } if round >= member.started_round => {
                self.handle_crash(id, tick, now)?;
            }
            ToRelay::Passed(tick) => member.passed = member.passed.max(tick),
            // From an earlier round, too soon after another request, or from a later release.
            ToRelay::Report { .. }
            | ToRelay::Unloadable { .. }
            | ToRelay::CaughtUp { .. }
            | ToRelay::Crashed { .. }
            | ToRelay::Skip(_)
            | ToRelay::Unknown => {}
            ToRelay::Nudge => {}
        }
        Ok(())
    }

    fn handle_command(
        &mut self,
        player: PlayerId,
        number: u64,
        tick: Tick,
        command: Plain,
    ) -> Result<(), Invalid> {
        let limits = self.terms.limits.for_room(&self.header);
        check_command(&command, &limits)?;
        let head = self.stream.tick;
        // With no seat, it was given up while the command was on its way. `Seating` tells what ran.
        let Some(holder) = self.stream.seats.holder(player) else { return Ok(()) };
        holder.queue_command(
            number,
            tick.min(head + self.header.ticks_in(MAX_COMMAND_LEAD)),
            command,
            &limits,
        )?;
        let seat = holder.seat;
        if self.header.slack_ms > 0
            && !self.stream.roster.paused
            && let Some((number, tick, command)) = holder.pass_on(head + 1)
        {
            let (ahead, command) =
                ((tick - head) as u16, Bytes::copy_from_slice(command.as_bytes()));
            let rivals = self.seated_connections().into_iter();
            let rivals = rivals.filter(|id| id.local_number(player).is_none());
            let rivals =
                Vec::from_iter(rivals.filter_map(|id| Some(self.members.get(&id)?.connection)));
            self.outputs
                .broadcast(&rivals, ToClient::Early { seat, number, ahead, command }.encode());
        }
        Ok(())
    }

    fn handle_order(
        &mut self,
        id: PlayerId,
        number: u64,
        directive: Directive,
    ) -> Result<(), Invalid> {
        // A client can be wrong about who owns the room, so another's order is no offence.
        let owner = self.stream.roster.players().first().filter(|_| self.header.has_owner);
        let counts = owner.is_some_and(|owner| owner.id == id) && directive != Directive::Unknown;
        let Some(holder) = self.stream.seats.holder(id) else { return Ok(()) };
        holder.queue_order(number, counts.then_some(directive))?;
        let done = holder.orders_done();
        if number < done {
            self.tell(id, News::Ordered(done));
        }
        Ok(())
    }

    /// Closes the connection of `id`, if it has said goodbye and its last commands have run.
    pub(super) fn let_go(&mut self, id: PlayerId, now: Time) {
        if self.members.get(&id).is_some_and(|member| member.is_leaving)
            && !self.stream.seats.holders_of(id).any(|holder| holder.has_queue())
        {
            self.dismiss(id, &ToClient::Closing("goodbye".into()), now);
        }
    }

    fn handle_ping(&mut self, id: PlayerId, ping: Ping, now: Time) -> Result<(), Invalid> {
        let (Some(clock), Some(member)) = (&self.clock, self.members.get_mut(&id)) else {
            return Ok(());
        };
        let phase = clock.phase(&self.header, now);
        self.audience.note_ping(member.connection, &mut member.open_pings, phase)?;
        member.ping = Some(ping);
        if ping.wants_lateness && !member.is_delayed() && now >= member.next_lateness {
            member.next_lateness = now + LATENESS_AT_MOST_EVERY;
            self.send(id, &ToClient::Lateness(self.lateness(now)));
        }
        Ok(())
    }

    /// A pong says when its ping came, so it can wait and share a packet with the next tick.
    pub(super) fn answer_pings(&mut self) {
        let answer = |(to, phase)| Output::message(to, &ToClient::Pong { phase });
        self.outputs.extend(self.audience.take_pings().map(answer));
    }

    /// How late each connected player is.
    pub fn lateness(&self, now: Time) -> Vec<Lateness> {
        let of = |player: &tickwire_sim::Player| {
            let member = &self.members[&self.member_of(player.id)?.0];
            let ping = member.ping?;
            // A frozen client cannot say that it is behind, but its silence does.
            let unheard =
                self.header.ticks_in((now - member.heard).saturating_sub(PING_INTERVAL * 2));
            let backlog_ticks = ping.backlog_ticks.saturating_add(unheard as u32);
            Some(Lateness::new(player.seat, ping.round_trip_ms, backlog_ticks))
        };
        self.stream.roster.players().iter().filter_map(of).collect()
    }
}

pub(super) fn check_command(command: &Plain, limits: &RoomLimits) -> Result<(), Invalid> {
    let RoomLimits { command_bytes, command_depth, .. } = *limits;
    // Decoding has held it to the greatest depth already.
    if command.as_bytes().len() > command_bytes
        || (command_depth < Plain::MAX_DEPTH && command.depth() > command_depth)
    {
        return Err(Invalid::new(format_args!(
            "in this room a command has at most {command_bytes} bytes, and nests at most {command_depth} deep"
        )));
    }
    Ok(())
}
