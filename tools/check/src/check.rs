//! Setting a check up, and the order in which it looks.

use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{cell::RefCell, env, fs, io, time::Duration};

use serde::Serialize;
use tickwire_protocol::Content;
use tickwire_sim::dynamic::{DynGame, DynSimulation};
use tickwire_sim::{Bot, Game, Invalid, Plain, Rng, Seat, Tick};

use crate::job::{Recipe, Task};
use crate::lab::Lab;
use crate::limits::{DEFAULT_MATCHES, DEFAULT_PATIENCE, DEFAULT_TICKS, MAX_TICKS};
use crate::on_map::{self, OnMap};
use crate::script::Case;
use crate::subject::{Brain, Command, Subject, brain};
use crate::{Error, Finding, Findings, child, compare, failure};

thread_local! {
    /// What this thread's checks have given. A child process is told, so that it can pass those
    /// calls on its way to the one that it is for.
    static RESULTS: RefCell<Vec<Result<Findings, Error>>> = const { RefCell::new(Vec::new()) };
}

/// A test of `G` for determinism.
///
/// Run it on the main thread or on a test's own, before anything that must not happen twice: see
/// the [crate's documentation](crate).
#[must_use]
#[doc(alias = "SyncTestSession")]
pub struct Check<G: ?Sized = dyn DynGame> {
    plan: Plan,
    game: PhantomData<fn(&G)>,
}

#[derive(Clone)]
struct Plan {
    subject: Subject,
    settings: Result<Plain, Invalid>,
    map: Option<Content>,
    seed: u64,
    matches: u32,
    ticks: Tick,
    patience: Duration,
    logs: Option<PathBuf>,
    is_command: bool,
}

impl<G: Game> Default for Check<G> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: ?Sized> Clone for Check<G> {
    fn clone(&self) -> Self {
        Self::with(self.plan.clone())
    }
}

impl<G: Game> Check<G> {
    /// Four matches of 1,000 ticks from seed 1, with the default settings and random commands.
    pub fn new() -> Self {
        Self::with(Plan::new(Subject::of::<G>()))
    }

    /// Has `B` play most seats, which takes a match to places that random commands do not reach.
    pub fn bot<B: Bot<G>>(self) -> Self {
        self.bot_with(B::default)
    }

    /// The same with bots that `make` gives.
    pub fn bot_with<B: Bot<G>>(mut self, make: impl Fn() -> B + Send + Sync + 'static) -> Self {
        self.plan.subject.new_brain = Some(Arc::new(move || brain(make())));
        self
    }

    /// The same check, without the game's type in its own.
    pub fn into_dyn(self) -> Check {
        Check::with(self.plan)
    }
}

impl Check {
    /// The same for a game that is described at run time. No command can be made up for it, so a
    /// clone of `bot` gives those of each player.
    pub fn of_dyn(
        game: Arc<dyn DynGame>,
        bot: impl FnMut(&DynSimulation, Seat, &mut Rng) -> Vec<Plain> + Clone + Send + Sync + 'static,
    ) -> Self {
        let new_brain = move || -> Brain {
            let mut bot = bot.clone();
            Box::new(move |state, seat, rng| {
                bot(state, seat, rng).into_iter().map(Command::from).collect()
            })
        };
        Self::with(Plan::new(Subject {
            new_brain: Some(Arc::new(new_brain)),
            ..Subject::of_dyn(game)
        }))
    }
}

impl<G: ?Sized> Check<G> {
    fn with(plan: Plan) -> Self {
        Self { plan, game: PhantomData }
    }

    /// The game's settings, or a map of some of them.
    pub fn settings(self, settings: impl Serialize) -> Self {
        Self::with(Plan { settings: Plain::encode(&settings), ..self.plan })
    }

    /// Plays every match on this map.
    pub fn map(self, map: Content) -> Self {
        Self::with(Plan { map: Some(map), ..self.plan })
    }

    /// The seed of the first match. Each further match takes the next.
    pub fn seed(self, seed: u64) -> Self {
        Self::with(Plan { seed, ..self.plan })
    }

    /// How many matches to play.
    pub fn matches(self, matches: u32) -> Self {
        Self::with(Plan { matches, ..self.plan })
    }

    /// How long each match is: 1 to 1,000,000 ticks.
    pub fn ticks(self, ticks: Tick) -> Self {
        Self::with(Plan { ticks, ..self.plan })
    }

    /// How long one step may take before it counts as a hang: 3 s by default.
    pub fn patience(self, patience: Duration) -> Self {
        Self::with(Plan { patience, ..self.plan })
    }

    /// Where the findings' logs go. By default that is `tickwire-check` in the Cargo target folder
    /// that the program runs from, or else a new temporary folder.
    pub fn logs(self, folder: impl Into<PathBuf>) -> Self {
        Self::with(Plan { logs: Some(folder.into()), ..self.plan })
    }

    /// Says that it is the program's whole job, and no test. Another language's main thread has no name.
    #[doc(hidden)]
    pub fn into_command(self) -> Self {
        Self::with(Plan { is_command: true, ..self.plan })
    }

    /// Plays the matches, up to the first that shows a fault.
    pub fn run(self) -> Result<Findings, Error> {
        self.plan.run()
    }

    /// Runs the check as a test.
    ///
    /// # Panics
    ///
    /// With the findings if there are any, and with the reason if the check cannot be run.
    #[track_caller]
    pub fn assert(self) {
        match self.plan.run() {
            Ok(findings) => assert!(findings.ok(), "{findings}"),
            Err(error) => panic!("{} was not checked: {error}", self.plan.name()),
        }
    }
}

impl Plan {
    fn new(subject: Subject) -> Self {
        Self {
            subject,
            settings: Ok(Plain::default()),
            map: None,
            seed: 1,
            matches: DEFAULT_MATCHES,
            ticks: DEFAULT_TICKS,
            patience: DEFAULT_PATIENCE,
            logs: None,
            is_command: false,
        }
    }

    fn name(&self) -> &str {
        &self.subject.game.describe().name
    }

    fn subject_on_map(&self) -> Subject {
        let Subject { game, .. } = self.subject.clone();
        let on_map = self.map.clone().map(|map| Arc::new(OnMap(game.clone(), map)) as _);
        Subject { game: on_map.unwrap_or(game), ..self.subject.clone() }
    }

    fn run(&self) -> Result<Findings, Error> {
        let earlier = RESULTS.with_borrow(Vec::clone);
        let result = match child::job() {
            Some(job) => match job.earlier.get(earlier.len()) {
                Some(result) => result.clone(),
                None => child::serve(job, &self.subject_on_map()),
            },
            None => self.supervise(earlier),
        };
        RESULTS.with_borrow_mut(|results| results.push(result.clone()));
        result
    }

    fn supervise(&self, earlier: Vec<Result<Findings, Error>>) -> Result<Findings, Error> {
        let Self { matches, ticks, .. } = *self;
        if matches == 0 || !(1..=MAX_TICKS).contains(&ticks) {
            return Err(Error::Setup(format!(
                "a check plays 1 match or more of 1 to {MAX_TICKS} ticks, not {matches} of {ticks}"
            )));
        }
        let settings = (self.settings.as_ref())
            .map_err(|cause| Error::Setup(format!("the settings are no plain value: {cause}")))?;
        let Subject { identity, printer, takes_commands, .. } = &self.subject;
        let lab =
            Lab::new(identity.clone(), earlier, self.patience, printer.compare, self.is_command)?;

        let mut findings = Findings { game: self.name().into(), ..Findings::default() };
        while findings.ok() && findings.matches < matches {
            let seed = self.seed.wrapping_add(findings.matches.into());
            let recipe = Recipe { settings: settings.clone(), seed, ticks };
            for Case { finding, log } in examine(&lab, recipe, &mut findings)? {
                let name =
                    format!("{}-{:?}-{seed}.jsonl", self.name(), finding.fault).to_lowercase();
                let log = log.map(|text| self.save(&name, &text)).transpose()?;
                findings.found.push(Finding { seed, log, ..finding });
            }
        }
        let idle = findings.bot_commands + findings.random_commands == 0;
        if findings.ok() && idle && *takes_commands {
            return Err(Error::Setup(
                "no command was played, since none could be made up: give the check a bot".into(),
            ));
        }
        Ok(findings)
    }

    fn save(&self, name: &str, text: &str) -> Result<PathBuf, Error> {
        let failed = |path: &Path, error| Error::Write(format!("{}: {error}", path.display()));
        let folder = self.logs.clone().map_or_else(default_folder, Ok);
        let folder = folder.map_err(|error| failed(&env::temp_dir(), error))?;
        let path = folder.join(name);
        let with_map = self.map.as_ref().and_then(|map| on_map::add_to_log(text, map));
        let text = with_map.as_deref().unwrap_or(text);
        let written = fs::create_dir_all(&folder).and_then(|()| fs::write(&path, text));
        written.map_err(|error| failed(&path, error)).map(|()| path)
    }
}

/// Makes up one match, adds it to the counts, and gives its faults.
fn examine(lab: &Lab, recipe: Recipe, counts: &mut Findings) -> Result<Vec<Case>, Error> {
    let mut invention = lab.run(Task::Invent(recipe))?.into_invention()?;
    counts.matches += 1;
    counts.ticks += invention.script.as_ref().map_or(0, |script| script.length());
    counts.bot_commands += invention.bot_commands;
    counts.random_commands += invention.random_commands;

    let mut cases = Vec::from_iter(invention.findings.into_iter().map(|finding| {
        let log = invention.script.as_ref().map(|script| script.up_to(finding.tick).log(&[]));
        Case { finding, log }
    }));
    if let Some(failure) = invention.failure {
        cases.push(failure::explain(lab, invention.script.as_ref(), &failure)?);
        // What comes before may hold a fault of its own, which may be the reason.
        let before = failure.tick.checked_sub(1);
        invention.script = invention.script.zip(before).map(|(script, tick)| script.up_to(tick));
    }
    if let Some(script) = &invention.script {
        cases.extend(compare::trials(lab, script, counts.matches == 1)?);
    }
    Ok(cases)
}

fn default_folder() -> io::Result<PathBuf> {
    let program = env::current_exe()?;
    match program.ancestors().find(|folder| folder.join(".rustc_info.json").exists()) {
        Some(target) => Ok(target.join("tickwire-check")),
        None => Ok(tempfile::Builder::new().prefix("tickwire-check-").tempdir()?.keep()),
    }
}
