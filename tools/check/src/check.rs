//! Setting a check up, and the order in which it looks.

use std::path::{Path, PathBuf};
use std::{cell::RefCell, env, fs, io, time::Duration};

use serde::Serialize;
use tickwire_replay::fields::Fields;
use tickwire_sim::{Bot, Game, Invalid, Plain, Tick};

use crate::child::{self, NewBrain};
use crate::job::{Recipe, Task};
use crate::lab::Lab;
use crate::limits::{DEFAULT_MATCHES, DEFAULT_PATIENCE, DEFAULT_TICKS, MAX_TICKS};
use crate::script::Case;
use crate::{Error, Finding, Findings, compare, failure};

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
pub struct Check<G: Game> {
    new_brain: Option<NewBrain<G>>,
    settings: Result<Plain, Invalid>,
    seed: u64,
    matches: u32,
    ticks: Tick,
    patience: Duration,
    logs: Option<PathBuf>,
}

impl<G: Game> Default for Check<G> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Game> Check<G> {
    /// Four matches of 1,000 ticks from seed 1, with the default settings and random commands.
    pub fn new() -> Self {
        Self {
            new_brain: None,
            settings: Ok(Plain::default()),
            seed: 1,
            matches: DEFAULT_MATCHES,
            ticks: DEFAULT_TICKS,
            patience: DEFAULT_PATIENCE,
            logs: None,
        }
    }

    /// Has `B` play most seats, which takes a match to places that random commands do not reach.
    pub fn bot<B: Bot<G>>(self) -> Self {
        Self { new_brain: Some(child::new_brain::<G, B>), ..self }
    }

    /// The game's settings, or a map of some of them.
    pub fn settings(self, settings: impl Serialize) -> Self {
        Self { settings: Plain::encode(&settings), ..self }
    }

    /// The seed of the first match. Each further match takes the next.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many matches to play.
    pub fn matches(self, matches: u32) -> Self {
        Self { matches, ..self }
    }

    /// How long each match is: 1 to 1,000,000 ticks.
    pub fn ticks(self, ticks: Tick) -> Self {
        Self { ticks, ..self }
    }

    /// How long one step may take before it counts as a hang: 3 s by default.
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience, ..self }
    }

    /// Where the findings' logs go. By default that is `tickwire-check` in the Cargo target folder
    /// that the program runs from, or else a new temporary folder.
    pub fn logs(self, folder: impl Into<PathBuf>) -> Self {
        Self { logs: Some(folder.into()), ..self }
    }

    /// Plays the matches, up to the first that shows a fault.
    pub fn run(self) -> Result<Findings, Error> {
        let earlier = RESULTS.with_borrow(Vec::clone);
        let result = match child::job() {
            Some(job) => match job.earlier.get(earlier.len()) {
                Some(result) => result.clone(),
                None => child::serve::<G>(job, self.new_brain),
            },
            None => self.supervise(earlier),
        };
        RESULTS.with_borrow_mut(|results| results.push(result.clone()));
        result
    }

    /// Runs the check as a test.
    ///
    /// # Panics
    ///
    /// With the findings if there are any, and with the reason if the check cannot be run.
    #[track_caller]
    pub fn assert(self) {
        match self.run() {
            Ok(findings) => assert!(findings.ok(), "{findings}"),
            Err(error) => panic!("{} was not checked: {error}", G::NAME),
        }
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
        let lab = Lab::new(child::identity::<G>(), earlier, self.patience, Fields::of_states::<G>)?;

        let mut findings = Findings { game: G::NAME.into(), ..Findings::default() };
        while findings.ok() && findings.matches < matches {
            let seed = self.seed.wrapping_add(findings.matches.into());
            let recipe = Recipe { settings: settings.clone(), seed, ticks };
            for Case { finding, log } in examine(&lab, recipe, &mut findings)? {
                let name = format!("{}-{:?}-{seed}.jsonl", G::NAME, finding.fault).to_lowercase();
                let log = log.map(|text| self.save(&name, &text)).transpose()?;
                findings.found.push(Finding { seed, log, ..finding });
            }
        }
        // A command type with no values is a game that takes none, and has no size.
        let idle = findings.bot_commands + findings.random_commands == 0;
        if findings.ok() && idle && size_of::<G::Command>() > 0 {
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
