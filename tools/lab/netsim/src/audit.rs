//! What must hold of every run, whatever the network did.

use std::collections::BTreeMap;
use std::time::Duration;

use tickwire_client::Status;
use tickwire_protocol::wire::limits::SMALL_COMMAND_BYTES;
use tickwire_protocol::{Impairment, Line};
use tickwire_replay::{Error, Games, Report};
use tickwire_sim::{Event, Game, Order, Plain, PlayerId, StateHash, Tick, TickEvents, dynamic};

use crate::{Peer, World};

/// The IPv6 minimum of 1,280 bytes, less the IP and UDP headers.
const MAX_DATAGRAM_BYTES: usize = 1232;
/// What a connection may have waiting besides two snapshots.
const MAX_QUEUE_BYTES: usize = 1 << 20;
/// Long enough to find a link dead, dial again, load a snapshot and take a seat.
const HEALING_TIME: Duration = Duration::from_secs(15);

macro_rules! require {
    ($holds:expr, $($otherwise:tt)*) => {
        if !$holds {
            return Err(format!($($otherwise)*));
        }
    };
}

pub(crate) use require;

/// How many of the largest commands a queue may hold besides, for a client that is catching up.
const LARGE_COMMANDS: usize = 8;

/// What follows from the relay's log alone.
#[derive(Default)]
struct Truth {
    hashes: BTreeMap<Tick, StateHash>,
    commands: BTreeMap<PlayerId, Vec<Plain>>,
}

impl<G: Game> World<G> {
    /// Ends every fault, waits for the clients to converge, and audits the run.
    pub fn heal_and_audit(&mut self) -> Result<(), String> {
        let now = self.now();
        for peer in &mut self.peers {
            peer.path.impairment = Impairment::default();
            (peer.path.down_until, peer.frozen_until, peer.path.bulk_stalled) = (now, now, false);
            peer.rest();
        }
        // Each must reach a tick that closed after the healing.
        let target = self.logged_tick() + 2 * u64::from(self.header.check_every);
        let lagging = |peer: &Peer<G>| {
            let client = &peer.client;
            let settled = client.status() == Status::Live
                && client.pending_commands() == 0
                && !client.is_sitting_down();
            peer.is_alive() && !(settled && peer.tick() >= target)
        };
        let limit = HEALING_TIME + self.header.duration_of(2 * u64::from(self.header.check_every));
        let converged = (0..limit.as_secs()).any(|_| {
            if self.peers.iter().any(|peer| peer.client.status() == Status::Paused) {
                self.order(Order::Pause(false));
            }
            self.run_until(Duration::from_secs(1), |world| !world.peers.iter().any(lagging))
                .is_some()
                && self.has_run_last_commands()
        });
        if !converged {
            let index = self.peers.iter().position(lagging).ok_or("the game keeps crashing")?;
            let (status, tick) = (self[index].client.status(), self[index].tick());
            return Err(format!(
                "peer {index} did not converge: {status:?} at tick {tick} of {target}"
            ));
        }
        self.audit()
    }

    /// A command counts as done once its tick has arrived, but the game may yet crash in that tick.
    /// If so, this lets the room find that out, and returns false.
    fn has_run_last_commands(&mut self) -> bool {
        let crashes = |world: &Self| world.peers.iter().map(|it| it.crashes.len()).sum::<usize>();
        let (before, last) = (crashes(self), self.logged_tick());
        let has_run = |peer: &Peer<G>| !peer.is_alive() || peer.tick() >= last;
        let is_over = |world: &Self| crashes(world) > before || world.peers.iter().all(has_run);
        self.run_until(Duration::from_secs(1), is_over);
        crashes(self) == before
    }

    fn audit(&self) -> Result<(), String> {
        let log = surviving(&self.log);
        verify::<G>(&log).map_err(|why| format!("the relay's log: {why}"))?;
        let truth = self.truth(&log)?;
        for (index, peer) in self.peers.iter().enumerate() {
            audit_peer(peer, &truth).map_err(|why| format!("peer {index}: {why}"))?;
        }

        let largest = self.largest_datagram_bytes;
        require!(largest <= MAX_DATAGRAM_BYTES, "a datagram had {largest} bytes");
        let snapshot_bytes = |line: &Line| match line {
            Line::Snapshot(checkpoint) => checkpoint.snapshot.as_bytes().len(),
            Line::Content(map) => map.gzipped().map_or(0, |gzipped| gzipped.as_bytes().len()),
            _ => 0,
        };
        let limit = MAX_QUEUE_BYTES
            + 2 * self.log.iter().map(snapshot_bytes).max().unwrap_or(0)
            + LARGE_COMMANDS * self.header.command_bytes.saturating_sub(SMALL_COMMAND_BYTES);
        require!(
            self.largest_queue_bytes <= limit,
            "a queue grew to {} bytes",
            self.largest_queue_bytes
        );
        Ok(())
    }

    /// Simulates `log`, on to the furthest tick that a client has confirmed.
    fn truth(&self, log: &[Line]) -> Result<Truth, String> {
        let mut state = self.header.start(&*dynamic::of::<G>()).map_err(|why| why.to_string())?;
        if let Some(Line::Snapshot(from)) = log.get(Line::opening(&self.header).len()) {
            let restored = from
                .snapshot
                .open(from.hash)
                .and_then(|bytes| state.restore(from.tick, &bytes, from.roster.clone()));
            restored.map_err(|why| why.to_string())?;
        }
        let ticks: BTreeMap<Tick, &TickEvents> = (log.iter())
            .filter_map(|line| {
                if let Line::Tick(tick, events) = line { Some((*tick, events)) } else { None }
            })
            .collect();

        let (mut truth, empty) = (Truth::default(), TickEvents::default());
        while state.tick() < self.logged_tick() {
            let tick = state.tick() + 1;
            let events = ticks.get(&tick).copied().unwrap_or(&empty);
            let mut roster = state.roster().clone();
            for event in &events.events {
                require!(
                    roster.apply(event),
                    "tick {tick} has an event for the wrong seat: {event:?}"
                );
                if let Event::Do { seat, command } = event {
                    let id = roster.get(*seat).expect("the event applied").id;
                    truth.commands.entry(id).or_default().push(command.clone());
                }
            }
            let synced = state.advance(events).map_err(|why| why.to_string())?.synced;
            if self.header.is_check(tick) {
                truth.hashes.insert(
                    tick,
                    synced.map_or_else(|| state.save(), Ok).map_err(|why| why.to_string())?.hash(),
                );
            }
        }
        Ok(truth)
    }
}

/// The history that the log ends on, as one part. After a crash a part begins at the room's latest
/// snapshot, and replaces what had followed that.
fn surviving(log: &[Line]) -> Vec<Line> {
    let tick = |line: &Line| match line {
        Line::Tick(tick, _)
        | Line::Check(tick, _)
        | Line::Dispute(tick, _)
        | Line::Result(tick, _)
        | Line::Quiet(tick) => *tick,
        Line::Snapshot(checkpoint) => checkpoint.tick,
        _ => 0,
    };
    let mut kept: Vec<Line> = Vec::new();
    for part in parts(log) {
        match part {
            [_, Line::Snapshot(from), rest @ ..] if kept.contains(&part[1]) => {
                kept.retain(|line| tick(line) <= from.tick);
                kept.extend_from_slice(rest);
            }
            // Only the first part has the map.
            [Line::Header(header), rest @ ..] => {
                kept = Line::opening(header);
                kept.extend(rest.iter().filter(|line| !matches!(line, Line::Content(_))).cloned());
            }
            _ => kept = part.to_vec(),
        }
    }
    kept
}

fn parts(log: &[Line]) -> impl Iterator<Item = &[Line]> {
    log.chunk_by(|_, next| !matches!(next, Line::Header(_)))
}

/// Each part must verify, or else reproduce a crash that the client has reported.
pub(crate) fn verify_recording<G: Game>(peer: &Peer<G>) -> Result<(), String> {
    for part in parts(&peer.recording) {
        match play::<G>(part) {
            Err(Error::Crash { tick, .. }) if peer.crashes.iter().any(|it| it.tick() == tick) => {}
            played => judge(played).map_err(|why| format!("its recording: {why}"))?,
        }
    }
    Ok(())
}

fn audit_peer<G: Game>(peer: &Peer<G>, truth: &Truth) -> Result<(), String> {
    if peer.faulty {
        return Ok(());
    }
    for (tick, hash) in &peer.hashes {
        require!(
            truth.hashes.get(tick).is_none_or(|true_hash| true_hash == hash),
            "its state is wrong at tick {tick}"
        );
    }
    let repairs = peer.client.stats().repairs;
    require!(repairs == 0, "it was repaired {repairs} times, though nothing was wrong with it");
    verify_recording(peer)?;

    if peer.may_lose_commands {
        return Ok(());
    }
    // One that has gone may have taken its last commands with it, but never any before them.
    for local in 0..PlayerId::MAX_LOCAL {
        let ran = truth.commands.get(&peer.id.local(local)).map_or(&[][..], Vec::as_slice);
        let accepted = peer.accepted.get(&local).map_or(&[][..], |it| &it.commands);
        require!(
            if peer.is_alive() { accepted == ran } else { accepted.starts_with(ran) },
            "{} commands of its player {local} were accepted, and {} ran, or not in order",
            accepted.len(),
            ran.len()
        );
    }
    Ok(())
}

pub(crate) fn verify<G: Game>(lines: &[Line]) -> Result<(), String> {
    judge(play::<G>(lines))
}

fn play<G: Game>(lines: &[Line]) -> Result<Report, Error> {
    let text: String = lines.iter().map(|line| line.to_json() + "\n").collect();
    // A part that is played alone lacks the map of the first.
    let map = if let [Line::Header(header), ..] = lines { header.content.clone() } else { None };
    tickwire_replay::verify(Games::new().with_map(map).add::<G>(), text.as_bytes())
}

fn judge(played: Result<Report, Error>) -> Result<(), String> {
    let report = played.map_err(|why| why.to_string())?;
    report.mismatch.map_or(Ok(()), |mismatch| Err(mismatch.to_string()))
}
