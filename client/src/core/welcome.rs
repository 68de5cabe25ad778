//! A welcome: to a room that is new to the client, or to the same match on another link or branch.

use std::collections::BTreeMap;

use tickwire_protocol::wire::{Lane, Seating, ToRelay, Welcome};
use tickwire_protocol::{Content, Header, Line, MadeBy, Time};
use tickwire_sim::dynamic::Description;
use tickwire_sim::{Invalid, Plain, PlayerId, Tick};

use super::receive::broken;
use super::room::{Phase, Room};
use super::{Core, Transmit};
use crate::{Failure, Notice, Options};

impl Core {
    pub(super) fn handle_welcome(
        &mut self,
        mut welcome: Welcome,
        now: Time,
    ) -> Result<(), Failure> {
        self.fill_map(&mut welcome.header);
        let Welcome { ref header, head, resumed, limits, .. } = welcome;
        header.validate().map_err(Failure::Protocol)?;
        let wish = &self.options.header;
        if (&header.game, header.rules) != (&wish.game, wish.rules) || head > Line::MAX_TICK {
            return Err(broken("it welcomed the client to another game"));
        }
        let account = self.options.ticket.as_ref().map(|it| it.claims().account.player_id());
        if account.is_some_and(|account| account != welcome.player) {
            return Err(Failure::Refused(Invalid::new(
                "it takes no tickets, so anybody could enter",
            )));
        }
        let lacks_map = header.missing_map().is_some();
        match if lacks_map { Ok(()) } else { self.adopt(header) } {
            Ok(()) => {}
            // If nobody else is there, the relay will open the room anew for a second hello.
            Err(failure) if self.room.is_none() && !std::mem::replace(&mut self.unfit, true) => {
                self.transmits.push_back(Transmit::Message(Lane::Live, ToRelay::Goodbye.encode()));
                self.handle_lost(failure, now);
                return Ok(());
            }
            Err(failure) => return Err(failure),
        }
        (self.options.from, self.options.header.room) = (None, header.room.clone());
        self.chat.is_allowed = limits.chat;
        self.couch.outboxes.iter_mut().for_each(|outbox| outbox.limits = Some(limits));
        self.inbox.forget_early();

        let same_link = self.session.is_up();
        let reconnected = self.session.welcomed(now);
        self.relays.welcomed();
        self.stats.reconnects += u64::from(reconnected);
        let mut room = Room::new(welcome, now);
        if let Some(old) = &mut self.room {
            std::mem::swap(&mut room.load, &mut old.load);
            room.upload = old.upload.filter(|_| same_link);
        }
        // The relay knows nothing of a new link, and would take the client for a quick one.
        if room.load.is_heavy() {
            self.transmit(&ToRelay::Speed(room.load.claimed_percent));
        }
        match self.room.take().map(|old| (old.lineage.shared_until(&room.lineage), old)) {
            Some((Some(shared_until), old)) => {
                let furthest = old.furthest.max(self.tick());
                (room.furthest, room.out_of_step) = (furthest.min(shared_until), old.out_of_step);
                if resumed && !lacks_map && !matches!(old.phase, Phase::Loading(_)) {
                    room.phase = Phase::CatchingUp { from: self.tick(), to: head };
                }
                if same_link {
                    room.clock.inherit_pings(old.clock);
                }
                if old.lineage != room.lineage {
                    let is_after_crash = room.lineage.crash_epoch > old.lineage.crash_epoch;
                    for outbox in &mut self.couch.outboxes {
                        outbox.change_branch(shared_until, is_after_crash);
                    }
                    self.change_branch(furthest, shared_until);
                } else if reconnected {
                    self.notify(Notice::Reconnected);
                }
            }
            Some((None, old)) => {
                if same_link {
                    room.clock.inherit_pings(old.clock);
                }
                self.notify(Notice::Restarted);
                // A saved game can give the same seat back, but not its count of commands.
                for local in 0..PlayerId::MAX_LOCAL {
                    self.handle_seating(local, Seating::Watching { ran: 0 });
                }
                (self.confirmed, self.prediction) = (None, None);
                self.hashes.clear();
                self.results = Default::default();
                self.recording.iter_mut().for_each(|recording| recording.end_part());
            }
            None => {
                if let Some(theirs) = differences(&self.options, &room.header) {
                    self.notify(Notice::OtherSettings(theirs));
                }
            }
        }
        self.room = Some(room);
        self.repeat_outcomes();
        if lacks_map {
            self.transmit(&ToRelay::WantContent);
        }
        Ok(())
    }

    /// Gives `header` the data of its map, if the client has that anywhere.
    fn fill_map(&self, header: &mut Header) {
        header.fill_map(self.origin_header.content.as_ref());
        header.fill_map(self.options.header.content.as_ref());
        // A peer may have to hand the map on, and keeps it only if it sees it arrive.
        let cache = self.options.map_cache.as_ref().filter(|_| self.relay_key().is_some());
        let cached = cache.zip(header.missing_map()).and_then(|(cache, hash)| cache.get(hash));
        header.fill_map(cached.as_ref().filter(|map| map.is_sound()));
    }

    /// Somebody has resumed the room, and has its ticks up to `shared_until` as this client does.
    fn change_branch(&mut self, furthest: Tick, shared_until: Tick) {
        self.results.change_branch(shared_until);
        if furthest > shared_until {
            self.notify(Notice::Rewound(shared_until));
            self.hashes.retain(|(tick, _)| *tick <= shared_until);
            (self.confirmed, self.prediction) = (None, None);
        }
        self.recording.iter_mut().for_each(|recording| recording.end_part_past(shared_until));
    }

    /// Makes tick 0 of the room that `header` describes, if this client's game can play in it.
    pub(super) fn adopt(&mut self, header: &Header) -> Result<(), Failure> {
        let Description { name, seats, has_owner, .. } = self.game.describe();
        // Whoever comes first must not tilt a ranked match, say by kicking the rival.
        if header.made_by == Some(MadeBy::Ticket) {
            let terms = |it: &Header| {
                let map = it.content.as_ref().map(Content::hash);
                (it.rate, it.seats, it.grace_ms, it.slack_ms, it.command_bytes, map)
            };
            let plays = self.options.ticket.as_ref().is_some_and(|it| it.claims().seats > 0);
            if (header.has_owner && !has_owner)
                || (plays && terms(header) != terms(&self.options.header))
            {
                let why =
                    "the room was opened with another rate, map, grace or owner than this player's";
                return Err(Failure::Game(Invalid::new(why)));
            }
        }
        if header.seats > *seats {
            let why = format!("the room has {} seats, and {name} has {seats}", header.seats);
            return Err(Failure::Game(Invalid::new(why)));
        }
        let Header { settings, seed, content, .. } = &self.origin_header;
        let origin =
            if (settings, seed, content) == (&header.settings, &header.seed, &header.content) {
                self.origin.clone().at_rate(header.first_rate.unwrap_or(header.rate))
            } else {
                header.start(&*self.game).map_err(Failure::Game)?
            };
        if header.assets.is_some_and(|assets| origin.assets_hash() != Ok(assets)) {
            return Err(Failure::Assets);
        }
        (self.origin, self.origin_header, self.unfit) = (origin, header.clone(), false);
        Ok(())
    }
}

/// What the room has that was asked otherwise. The seed is left out, as it is usually random.
fn differences(options: &Options, room: &Header) -> Option<String> {
    let wish = &options.header;
    let keys =
        |header: &Header| header.settings.decode::<BTreeMap<String, Plain>>().unwrap_or_default();
    let wished = keys(wish);
    let mut theirs: Vec<String> = (keys(room).into_iter())
        .filter(|(key, value)| wished.get(key).is_some_and(|wished| wished != value))
        .map(|(key, value)| format!("{key}={value:?}"))
        .collect();
    if wish.content.is_some() && wish.content != room.content {
        theirs.push(if room.content.is_some() { "another map" } else { "no map" }.into());
    }
    if wish.unlisted && !room.unlisted {
        theirs.push("a place in the list of rooms".into());
    }
    if wish.spectator_delay_ms > room.spectator_delay_ms {
        theirs.push(format!("a delay of {} ms for spectators", room.spectator_delay_ms));
    }
    if wish.rate != room.rate {
        theirs.push(format!("rate {}", room.rate));
    }
    if wish.check_every != room.check_every {
        theirs.push(format!("a check every {} ticks", room.check_every));
    }
    (!theirs.is_empty() && !options.is_referee_on_call).then(|| theirs.join(", "))
}
