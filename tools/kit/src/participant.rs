//! What a bot and a person at a window have in common: a connection, and an account of it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::Serialize;
use tickwire_client::{Address, Connection, Failure, Notice, Options, Status};
use tickwire_sim::{Game, Name, Seat, StateHash, Tick};

use crate::args::Wish;
use crate::recorder::Recorder;

/// How to take part.
pub struct Plan {
    pub address: Address,
    pub name: Name,
    pub options: Options,
    pub seed_matters: bool,
    /// Whether the summary will be printed, so that it is worth keeping every hash.
    pub keep_checks: bool,
    pub recorder: Option<Recorder>,
}

impl Plan {
    pub fn new(address: Address, wish: &Wish, name: Name) -> Result<Self> {
        let options = Options::random(wish.header.clone())?;
        Ok(Self {
            address,
            name,
            options,
            seed_matters: wish.seed_matters,
            keep_checks: false,
            recorder: None,
        })
    }
}

/// What `--json` prints.
#[derive(Serialize)]
pub struct Summary {
    pub name: Name,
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
    pub round_trip_ms: u128,
    pub join_ms: Option<u128>,
    pub longest_gap_ms: u128,
    pub bytes_in: u64,
    pub bytes_out: u64,
    /// Whether it ended on a state that the room had not agreed with.
    pub out_of_step: bool,
    #[serde(skip)]
    pub failure: Option<Failure>,
}

pub struct Participant<G: Game> {
    pub connection: Connection<G>,
    pub name: Name,
    wished_seed: Option<u64>,
    recorder: Option<Recorder>,
    checks: Option<BTreeMap<Tick, StateHash>>,
    seat: Option<Seat>,
    out_of_step: bool,
    started: Instant,
    join_time: Option<Duration>,
    /// The highest confirmed tick, and when it was reached.
    furthest: (Tick, Instant),
    longest_gap: Duration,
}

impl<G: Game> Participant<G> {
    pub fn connect(mut plan: Plan) -> Result<Self> {
        plan.options.record = plan.recorder.is_some();
        let started = Instant::now();
        Ok(Self {
            wished_seed: plan.seed_matters.then_some(plan.options.header.seed),
            connection: Connection::with_options(plan.address, plan.options)?,
            name: plan.name,
            recorder: plan.recorder,
            checks: plan.keep_checks.then(BTreeMap::new),
            seat: None,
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
        while let (Some(recorder), Some(line)) = (&self.recorder, self.connection.poll_line()) {
            recorder.write(line);
        }
        if let Some(checks) = &mut self.checks {
            checks.extend(std::iter::from_fn(|| self.connection.poll_hash()));
        }
        self.time_ticks();

        let mut notices = Vec::from_iter(std::iter::from_fn(|| self.connection.poll_notice()));
        if let Some(header) = self.connection.header()
            && self.wished_seed.take().is_some_and(|seed| seed != header.seed)
        {
            notices.push(Notice::OtherSettings(format!("seed {}", header.seed)));
        }
        for notice in &notices {
            match notice {
                Notice::Seated(seat) => {
                    self.seat = Some(*seat);
                    continue;
                }
                Notice::Desync(_) => self.out_of_step = true,
                Notice::Repaired => self.out_of_step = false,
                _ => {}
            }
            tracing::warn!("{}: {notice}", self.name);
        }
        notices
    }

    fn time_ticks(&mut self) {
        let (now, tick) =
            (Instant::now(), self.connection.confirmed().map_or(0, |state| state.tick()));
        if self.join_time.is_some() {
            self.longest_gap = self.longest_gap.max(now - self.furthest.1);
        }
        if tick != self.furthest.0 || self.join_time.is_none() {
            self.furthest = (tick, now);
        }
        if self.join_time.is_none() && self.connection.status() == Status::Live {
            self.join_time = Some(now - self.started);
        }
    }

    pub fn has_joined(&self) -> bool {
        self.join_time.is_some()
    }

    /// Whether leaving now would cut nothing short: a first answer, a command or a repair.
    pub fn is_settled(&self) -> bool {
        self.has_joined() && self.connection.pending_commands() == 0 && !self.out_of_step
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.connection.status(), Status::Left | Status::Failed(_))
    }

    /// Says goodbye if that has not been done, and closes the recording.
    pub fn finish(self) -> Result<Summary> {
        let stats = self.connection.stats().clone();
        let failure = match self.connection.status() {
            Status::Failed(failure) => Some(failure),
            _ => None,
        };
        drop(self.connection);
        self.recorder.map(Recorder::finish).transpose()?;
        Ok(Summary {
            name: self.name,
            seat: self.seat,
            first_tick: stats.first_tick,
            last_tick: self.furthest.0,
            checks: self.checks.unwrap_or_default(),
            sent: stats.commands_sent,
            applied: stats.commands_applied,
            on_time: stats.commands_on_time,
            repairs: stats.repairs,
            reconnects: stats.reconnects,
            rollbacks: stats.rollbacks,
            round_trip_ms: stats.round_trip.as_millis(),
            join_ms: self.join_time.map(|time| time.as_millis()),
            longest_gap_ms: self.longest_gap.as_millis(),
            bytes_in: stats.bytes_in,
            bytes_out: stats.bytes_out,
            out_of_step: self.out_of_step,
            failure,
        })
    }
}
