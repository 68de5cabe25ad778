//! What a bot and a person at a window have in common: a connection, and an account of it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde::Serialize;
use tickwire_client::{
    Connection, Failure, Impairment, LocalSeats, Notice, Options, Stats, Status,
};
use tickwire_protocol::Label;
use tickwire_relay::Inspector;
use tickwire_replay::Entry;
use tickwire_sim::{Name, Plain, PlayerId, Seat, StateHash, Tick};

use crate::files::{data_folder, keep_log};
use crate::maps::MapFolder;
use crate::recorder::Recorder;
use crate::target::Target;
use crate::wish::Wish;

/// The first few say all that there is to say, and a broken build would write them for ever.
const MAX_REPORTS: usize = 3;
const MAX_RESULTS: usize = 256;

/// How to take part.
pub struct Plan {
    pub target: Target,
    pub name: Name,
    pub options: Options,
    pub seed_matters: bool,
    /// How many seats it asks for.
    pub locals: u8,
    pub impairment: Impairment,
    /// The folder for reports of desyncs and crashes.
    pub reports: Option<PathBuf>,
    /// Whether the summary will be printed, so that it is worth keeping every hash.
    pub keep_checks: bool,
    pub recorder: Option<Recorder>,
    pub inspector: Option<Inspector>,
}

impl Plan {
    pub fn new(target: Target, wish: &Wish, name: Name) -> Result<Self> {
        let mut options = Options::with_random_secret(wish.header.clone())?;
        (options.from, options.password) = (wish.from.clone(), wish.password.clone());
        (options.quick, options.ticket) = (wish.quick, wish.ticket.clone());
        let name = wish.ticket.as_ref().and_then(|it| it.claims().name.clone()).unwrap_or(name);
        options.map_cache = data_folder("maps").map(|folder| Arc::new(MapFolder(folder)) as _);
        Ok(Self { seed_matters: wish.seed_matters, ..Self::with_options(target, options, name) })
    }

    pub fn with_options(target: Target, options: Options, name: Name) -> Self {
        Self {
            target,
            name,
            options,
            seed_matters: false,
            locals: 1,
            impairment: Impairment::default(),
            reports: data_folder("reports"),
            keep_checks: false,
            recorder: None,
            inspector: None,
        }
    }
}

/// What `--json` prints of each seat.
#[derive(Serialize)]
pub struct Summary {
    pub name: Name,
    pub room: Option<Label>,
    /// The last seat held.
    pub seat: Option<Seat>,
    pub first_tick: Tick,
    pub last_tick: Tick,
    pub checks: BTreeMap<Tick, StateHash>,
    pub sent: u64,
    pub applied: u64,
    pub on_time: u64,
    pub repairs: u64,
    pub reconnects: u64,
    pub rollbacks: u64,
    pub carrier: &'static str,
    pub round_trip_ms: u128,
    pub join_ms: Option<u128>,
    pub longest_gap_ms: u128,
    pub bytes_in: u64,
    pub bytes_out: u64,
    /// The latest that the room has settled.
    pub results: Vec<Settled>,
    /// The files that it has written about desyncs and crashes.
    pub reports: Vec<String>,
    /// Whether it ended on a state that the room had not agreed with.
    pub out_of_step: bool,
    #[serde(skip)]
    pub failure: Option<Failure>,
}

#[derive(Clone, Serialize)]
pub struct Settled {
    tick: Tick,
    outcome: Plain,
}

pub struct Participant {
    pub connection: Connection,
    pub name: Name,
    wished_seed: Option<u64>,
    recorder: Option<Recorder>,
    inspector: Option<Inspector>,
    reports_folder: Option<PathBuf>,
    reports: Vec<String>,
    results: Vec<Settled>,
    checks: Option<BTreeMap<Tick, StateHash>>,
    locals: u8,
    /// The last that each has held.
    seats: LocalSeats,
    out_of_step: bool,
    started: Instant,
    join_time: Option<Duration>,
    /// The highest confirmed tick, and when it was reached.
    furthest: (Tick, Instant),
    longest_gap: Duration,
}

impl Participant {
    pub fn connect(game: &Entry, mut plan: Plan) -> Result<Self> {
        plan.options.record = plan.recorder.is_some() || plan.inspector.is_some();
        let started = Instant::now();
        let wished_seed = plan.seed_matters.then_some(plan.options.header.seed);
        let mut connection = plan.target.connect(game, plan.options)?;
        connection.impair(plan.impairment);
        Ok(Self {
            wished_seed,
            connection,
            reports_folder: plan.reports,
            reports: Vec::new(),
            results: Vec::new(),
            name: plan.name,
            recorder: plan.recorder,
            inspector: plan.inspector,
            checks: plan.keep_checks.then(BTreeMap::new),
            locals: plan.locals,
            seats: LocalSeats::default(),
            out_of_step: false,
            started,
            join_time: None,
            furthest: (0, started),
            longest_gap: Duration::ZERO,
        })
    }

    /// Updates the connection, and returns what there is to tell. That is logged too.
    pub fn update(&mut self) -> Vec<Notice> {
        self.connection.update();
        while let Some(line) = self.connection.poll_line() {
            self.inspector.iter().for_each(|inspector| inspector.write(line.clone()));
            self.recorder.iter().for_each(|recorder| recorder.write(line.clone()));
        }
        self.time_ticks();
        for (last, seat) in self.seats.iter_mut().zip(self.connection.seats()) {
            *last = seat.or(*last);
        }

        let mut notices = Vec::from_iter(std::iter::from_fn(|| self.connection.poll_notice()));
        if let Some(checks) = &mut self.checks {
            if let Some(kept) = notices.iter().filter_map(Notice::undoes_after).min() {
                checks.split_off(&(kept + 1));
            }
            checks.extend(std::iter::from_fn(|| self.connection.poll_hash()));
        }
        if let Some(header) = self.connection.header()
            && self.wished_seed.take().is_some_and(|seed| seed != header.seed)
        {
            notices.push(Notice::OtherSettings(format!("seed {}", header.seed)));
        }
        for notice in &notices {
            match notice {
                Notice::Seated(_) => continue,
                Notice::Result(tick, outcome) => {
                    self.results.push(Settled { tick: *tick, outcome: outcome.clone() });
                    self.results.drain(..self.results.len().saturating_sub(MAX_RESULTS));
                    continue;
                }
                Notice::Desync(_) => self.out_of_step = true,
                Notice::Repaired => self.out_of_step = false,
                _ => {}
            }
            tracing::warn!("{}: {notice}", self.name);
        }
        if let Some(desync) = self.connection.poll_desync() {
            self.save_report("desync", desync.tick(), &desync.to_text(), "what differed");
        }
        if let Some(crash) = self.connection.poll_crash() {
            self.save_report("crash", crash.tick(), &crash.to_text(), "what caused it");
        }
        notices
    }

    fn save_report(&mut self, kind: &str, tick: Tick, text: &str, to_see: &str) {
        if self.reports.len() >= MAX_REPORTS {
            return;
        }
        let room = self.connection.header().map_or("room", |header| header.room.as_str());
        let folder = self.reports_folder.as_ref().context("name a folder with --reports");
        match folder.and_then(|folder| keep_log(folder, &format!("{room}-{kind}-{tick}-"), text)) {
            Ok(path) => {
                tracing::warn!(
                    "{}: to see {to_see}, run: {} diff {}",
                    self.name,
                    crate::console::invocation(),
                    path.display()
                );
                self.reports.push(path.display().to_string());
            }
            Err(why) => {
                tracing::error!("{}: the {kind}'s report could not be saved: {why:#}", self.name)
            }
        }
    }

    fn time_ticks(&mut self) {
        let (now, tick) =
            (Instant::now(), self.connection.dyn_sight().map_or(0, |sight| sight.confirmed.tick));
        if self.join_time.is_some() {
            self.longest_gap = self.longest_gap.max(now - self.furthest.1);
        }
        if tick != self.furthest.0 || self.join_time.is_none() {
            self.furthest = (tick, now);
        }
        if self.join_time.is_none()
            && matches!(self.connection.status(), Status::Live | Status::Paused)
        {
            self.join_time = Some(now - self.started);
        }
    }

    pub fn has_joined(&self) -> bool {
        self.join_time.is_some()
    }

    /// Whether leaving now would cut nothing short: a first answer, a join, a command or a repair.
    pub fn is_settled(&self) -> bool {
        let waits = (self.connection.pending_commands() > 0 || self.connection.is_sitting_down())
            && self.connection.status() != Status::Paused;
        self.has_joined() && !waits && !self.out_of_step
    }

    pub fn failure(&self) -> Option<Failure> {
        if let Status::Failed(failure) = self.connection.status() { Some(failure) } else { None }
    }

    /// Says goodbye if that has not been done, and closes the recording. Each seat has an account.
    pub fn finish(mut self) -> Result<Vec<Summary>> {
        // A view can seat more players than were asked for.
        let has_played =
            |local: &u8| *local < self.locals || self.seats[usize::from(*local)].is_some();
        let locals = (0..PlayerId::MAX_LOCAL).filter(has_played);
        let stats =
            Vec::from_iter(locals.map(|local| (self.connection.local(local).stats(), local)));
        let failure = self.failure();
        self.connection.close();
        self.update();
        self.recorder.map(Recorder::finish).transpose()?;
        let summary = |(stats, local): (Stats, u8)| Summary {
            name: self.name.for_local(local),
            room: self.connection.header().map(|header| header.room.clone()),
            results: self.results.clone(),
            seat: self.seats[usize::from(local)],
            first_tick: stats.first_tick,
            last_tick: self.furthest.0,
            checks: self.checks.clone().unwrap_or_default(),
            sent: stats.commands_sent,
            applied: stats.commands_applied,
            on_time: stats.commands_on_time,
            repairs: stats.repairs,
            reconnects: stats.reconnects,
            rollbacks: stats.rollbacks,
            carrier: stats.carrier,
            reports: self.reports.clone(),
            round_trip_ms: stats.round_trip.as_millis(),
            join_ms: self.join_time.map(|time| time.as_millis()),
            longest_gap_ms: self.longest_gap.as_millis(),
            bytes_in: stats.bytes_in,
            bytes_out: stats.bytes_out,
            out_of_step: self.out_of_step,
            failure: failure.clone(),
        };
        Ok(stats.into_iter().map(summary).collect())
    }
}
