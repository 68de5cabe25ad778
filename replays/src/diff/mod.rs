//! Explaining the report of a desync or a crash.

mod crash;
mod evidence;
mod wording;

use std::{collections::BTreeMap, io::Read, ops::RangeInclusive};

use tickwire_protocol::{Header, Line};
use tickwire_sim::{Invalid, Snapshot, StateBytes, StateHash, Tick, TickEvents};

use crate::moments::Opening;
use crate::{Error, Games, fields::Fields, run::Run};
use crash::Crash;
use evidence::{Evidence, Report};

/// What a report shows. It prints as a few paragraphs of ASCII.
#[derive(Clone, Debug)]
pub struct Diff(Kind);

#[derive(Clone, Debug)]
enum Kind {
    Desync(Desync),
    Crash(Crash),
}

#[derive(Clone, Debug)]
struct Desync {
    header: Header,
    tick: Tick,
    build: String,
    platform: String,
    resimulation: Resimulation,
    first_bad: RangeInclusive<Tick>,
    /// The lines of those ticks in `first_bad` that have events or a sync.
    suspects: Vec<Line>,
    /// The client's state against the room's, if both are known.
    fields: Option<Fields>,
    /// What is wrong with the report's states.
    notes: Vec<String>,
    cause: Cause,
}

impl Diff {
    /// The tick of the failed check, or of the crash.
    pub fn tick(&self) -> Tick {
        match &self.0 {
            Kind::Desync(desync) => desync.tick,
            Kind::Crash(crash) => crash.panic.tick,
        }
    }

    /// The ticks of which one was the first that the client got wrong.
    pub fn first_bad_tick(&self) -> RangeInclusive<Tick> {
        match &self.0 {
            Kind::Desync(desync) => desync.first_bad.clone(),
            Kind::Crash(_) => self.tick()..=self.tick(),
        }
    }

    /// The paths of the first few fields that differ, such as `snakes[2].body[0]`.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let fields = if let Kind::Desync(desync) = &self.0 { desync.fields.as_ref() } else { None };
        fields.into_iter().flat_map(|fields| &fields.listed).map(|field| field.path.as_str())
    }
}

/// Whose hash the report's ticks lead to here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Resimulation {
    Room,
    Client,
    Neither,
}

#[derive(Clone, Copy, Debug)]
enum Cause {
    Assets,
    Order,
    Unsteady,
    Float,
    Damage,
    ThatClient,
    ThisBuild,
    Unknown,
}

/// Explains the report that a client wrote when it failed a check: which fields differ, since
/// which tick, and why, as far as re-simulating its ticks can tell. For a crash it finds the command
/// that causes it, if there is one.
///
/// A report is read as any log is.
pub fn diff(games: &Games, report: impl Read) -> Result<Diff, Error> {
    Ok(Diff(match Report::read(report)? {
        Report::Desync(evidence) => Kind::Desync(explain(games, *evidence)?),
        Report::Crash(opening, ticks, panic) => {
            Kind::Crash(Crash::explain(games, *opening, ticks, panic)?)
        }
    }))
}

fn explain(games: &Games, evidence: Evidence) -> Result<Desync, Error> {
    let Evidence { opening, account, .. } = &evidence;
    let (run, hashes) = resimulate(games, &evidence, false)?;
    let resimulation = match hashes[&account.tick] {
        hash if hash == account.room_hash => Resimulation::Room,
        hash if hash == account.own_hash => Resimulation::Client,
        _ => Resimulation::Neither,
    };
    let first_bad = match resimulation {
        Resimulation::Room => narrow(&evidence, &hashes),
        Resimulation::Client | Resimulation::Neither => account.agreed + 1..=account.tick,
    };

    let (mut notes, simulated) = (Vec::new(), run.save()?);
    let mut open = |whose, given: &Option<Snapshot>, hash| {
        open(given.as_ref(), hash, &simulated)
            .inspect_err(|flaw| notes.push(format!("The {whose} state is unknown: {flaw}.")))
            .ok()
    };
    let own = open("client's", &evidence.own_state, account.own_hash);
    let room = open("room's", &evidence.room_state, account.room_hash);
    let damage = own.as_ref().and_then(|own| run.fork().load(own).err());
    notes.extend(damage.as_ref().map(|flaw| format!("On the client, {flaw}.")));
    let fields = own.zip(room).map(|(own, room)| run.compare([&own, &room]));

    let cause = match resimulation {
        Resimulation::Client | Resimulation::Neither if run.has_other_assets(&opening.header) => {
            Cause::Assets
        }
        _ if fields.as_ref().is_some_and(|fields| fields.only_order) => Cause::Order,
        _ if resimulate(games, &evidence, true)?.1 != hashes => Cause::Unsteady,
        _ if damage.is_some() => Cause::Damage,
        _ if fields.as_ref().is_some_and(|fields| fields.has_float) => Cause::Float,
        Resimulation::Room => Cause::ThatClient,
        Resimulation::Client => Cause::ThisBuild,
        Resimulation::Neither => Cause::Unknown,
    };
    let Evidence { opening, account, ticks, .. } = evidence;
    let suspects = (ticks.into_iter())
        .filter(|(tick, events)| first_bad.contains(tick) && *events != TickEvents::default())
        .map(|(tick, events)| Line::Tick(tick, events))
        .collect();
    Ok(Desync {
        header: opening.header,
        tick: account.tick,
        build: account.build,
        platform: account.platform,
        resimulation,
        first_bad,
        suspects,
        fields,
        notes,
        cause,
    })
}

/// The state that a report starts from.
fn start(games: &Games, opening: &Opening) -> Result<Run, Error> {
    let mut run = games.start(&opening.header, opening.number)?;
    if let Some((checkpoint, place)) = &opening.snapshot {
        run.restore(checkpoint).map_err(|flaw| Error::line(place.number, flaw))?;
    }
    Ok(run)
}

type Hashes = BTreeMap<Tick, StateHash>;

/// Gives the state at the failed check, and the hashes of that tick and of those in the trace.
/// When `predicting`, a copy runs each tick first, as on a client.
fn resimulate(
    games: &Games,
    Evidence { opening, ticks, account, .. }: &Evidence,
    predicting: bool,
) -> Result<(Run, Hashes), Error> {
    let mut run = start(games, opening)?;
    let (empty, mut hashes) = (TickEvents::default(), Hashes::new());
    for tick in run.tick() + 1..=account.tick {
        let events = ticks.get(&tick).unwrap_or(&empty);
        if predicting {
            run.fork().advance(events)?;
        }
        run.advance(events)?;
        if tick == account.tick || (tick > account.agreed && account.trace.contains_key(&tick)) {
            hashes.insert(tick, run.hash()?);
        }
    }
    Ok((run, hashes))
}

/// From the tick after the last right hash in the client's trace to the first wrong one.
fn narrow(Evidence { account, .. }: &Evidence, right: &Hashes) -> RangeInclusive<Tick> {
    let mut last_good = account.agreed;
    for (&tick, hash) in right.range(..account.tick) {
        if account.trace[&tick] != *hash {
            return last_good + 1..=tick;
        }
        last_good = tick;
    }
    last_good + 1..=account.tick
}

/// The state with `hash`, from the re-simulation or else from the report.
fn open(
    given: Option<&Snapshot>,
    hash: StateHash,
    simulated: &StateBytes,
) -> Result<StateBytes, Invalid> {
    if simulated.hash() == hash {
        return Ok(simulated.clone());
    }
    given.ok_or_else(|| Invalid::new("the report lacks it"))?.open(hash)
}
