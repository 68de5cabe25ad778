//! Running the game in fresh processes, where no run can taint another or bring the check down.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::{env, ffi::OsString, ops::RangeInclusive, thread, time::Duration};

use tickwire_replay::fields::{Fields, clip};
use tickwire_sim::Tick;

use crate::job::{
    Activity, FOLDER_VARIABLE, JOB_FILE, Job, Manner, Mishap, NOTES_FILE, Note, Notes, Task, Trace,
};
use crate::limits::{MAX_LINE_CHARS, POLL_INTERVAL, SETUP_PATIENCE};
use crate::{Error, Findings, script::Script};

const STDERR_FILE: &str = "stderr";

pub struct Lab {
    program: PathBuf,
    arguments: Vec<OsString>,
    identity: String,
    earlier: Vec<Result<Findings, Error>>,
    patience: Duration,
    /// Compares two of the game's states.
    pub fields: fn([&[u8]; 2]) -> Fields,
}

impl Lab {
    pub fn new(
        identity: String,
        earlier: Vec<Result<Findings, Error>>,
        patience: Duration,
        fields: fn([&[u8]; 2]) -> Fields,
        is_command: bool,
    ) -> Result<Self, Error> {
        let program = env::current_exe().map_err(|error| Error::Process(error.to_string()))?;
        // The test harness names a test's thread after it, under `cargo test` and nextest alike.
        let thread = thread::current();
        let arguments = match if is_command { Some("main") } else { thread.name() } {
            Some("main") => env::args_os().skip(1).collect(),
            Some(test) => {
                [test, "--exact", "--include-ignored", "--nocapture"].map(OsString::from).into()
            }
            None => {
                let reason = "a check must run on the main thread, or on a test's own";
                return Err(Error::Process(reason.into()));
            }
        };
        Ok(Self { program, arguments, identity, earlier, patience, fields })
    }

    /// Plays `script` once, keeping no states.
    pub fn play(&self, script: &Script, manner: Manner) -> Result<Trace, Error> {
        self.play_keeping(script, manner, Tick::MAX)
    }

    /// Plays `script` once, keeping as many states as fit from the tick `from` on.
    pub fn play_keeping(
        &self,
        script: &Script,
        manner: Manner,
        from: Tick,
    ) -> Result<Trace, Error> {
        Ok(self.rounds(script, vec![manner], from..=Tick::MAX)?.remove(0))
    }

    /// Plays `script` several times in one process.
    pub fn rounds(
        &self,
        script: &Script,
        manners: Vec<Manner>,
        keep: RangeInclusive<Tick>,
    ) -> Result<Vec<Trace>, Error> {
        Ok(self.run(Task::Play { script: script.clone(), manners, keep })?.into_traces())
    }

    pub fn run(&self, task: Task) -> Result<Notes, Error> {
        let job = Job { identity: self.identity.clone(), earlier: self.earlier.clone(), task };
        let job = rmp_serde::to_vec(&job).map_err(|error| Error::Process(error.to_string()))?;
        let notes = self.attempt(&job)?;
        // A busy machine can hold a sound step up, but hardly twice.
        let hung = matches!(notes.0.last(), Some(Note::Failed(Mishap::Hang)));
        if hung { self.attempt(&job) } else { Ok(notes) }
    }

    fn attempt(&self, job: &[u8]) -> Result<Notes, Error> {
        let unwritable = |error| Error::Write(format!("a temporary file: {error}"));
        let unrunnable = |error| Error::Process(format!("{}: {error}", self.program.display()));
        let folder = tempfile::tempdir().map_err(unwritable)?;
        let folder = folder.path();
        fs::write(folder.join(JOB_FILE), job).map_err(unwritable)?;
        let notes = File::create(folder.join(NOTES_FILE)).map_err(unwritable)?;
        let stderr = File::create(folder.join(STDERR_FILE)).map_err(unwritable)?;

        // The child leaves in mid-program, so its temporary files go where they are cleared up.
        let mut child = Command::new(&self.program)
            .args(&self.arguments)
            .envs([FOLDER_VARIABLE, "TMPDIR", "TMP"].map(|name| (name, folder)))
            .env("RUST_BACKTRACE", "0")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(stderr)
            .spawn()
            .map_err(unrunnable)?;
        let status = self.watch(&mut child, &notes, folder);
        if !matches!(status, Ok(Some(_))) {
            child.kill().and_then(|()| child.wait()).map_err(unrunnable)?;
        }
        let status = status.map_err(unrunnable)?;

        let mut notes = read_notes(folder).map_err(unrunnable)?;
        let ending = status.map(|status| format!("{status}; {}", last_words(folder)));
        match (notes.last(), ending) {
            (None, ending) => {
                let ending = ending.unwrap_or("it was still on its way after five minutes".into());
                let command = format!("{} {:?}", self.program.display(), self.arguments);
                return Err(Error::Process(format!("{command} did not reach the check: {ending}")));
            }
            (Some(Note::Finished), _) => {}
            (_, ending) => notes.push(Note::Failed(ending.map_or(Mishap::Hang, Mishap::Crash))),
        }
        Ok(Notes(notes))
    }

    /// Waits for `child` to end. Gives `None` if it stops writing notes instead.
    fn watch(
        &self,
        child: &mut Child,
        notes: &File,
        folder: &Path,
    ) -> io::Result<Option<ExitStatus>> {
        // Adding up the waits leaves out any time for which the whole machine stood still.
        let (mut length, mut silence, mut limit) = (0, Duration::ZERO, self.patience);
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(Some(status));
            }
            thread::sleep(POLL_INTERVAL);
            silence += POLL_INTERVAL;
            let written = notes.metadata()?.len();
            if written != length {
                (length, silence, limit) = (written, Duration::ZERO, self.patience);
            } else if silence > limit {
                let stepping = matches!(
                    read_notes(folder)?.last(),
                    Some(Note::Doing(Activity::Step | Activity::OtherMatch, _))
                );
                if stepping || silence > SETUP_PATIENCE {
                    return Ok(None);
                }
                limit = SETUP_PATIENCE;
            }
        }
    }
}

/// The whole notes. A process that was ended may leave a part of one.
fn read_notes(folder: &Path) -> io::Result<Vec<Note>> {
    let mut file = BufReader::new(File::open(folder.join(NOTES_FILE))?);
    Ok(std::iter::from_fn(|| rmp_serde::from_read(&mut file).ok()).collect())
}

/// The last lines that the process wrote to its standard error.
fn last_words(folder: &Path) -> String {
    const LINES: usize = 3;
    let text = fs::read(folder.join(STDERR_FILE)).unwrap_or_default();
    let text = String::from_utf8_lossy(&text);
    let said = |line: &&str| !line.is_empty() && !line.starts_with("note: run with");
    let mut lines = Vec::from_iter(text.lines().rev().filter(said).take(LINES));
    lines.reverse();
    if lines.is_empty() { "it said nothing".into() } else { clip(lines.join(" "), MAX_LINE_CHARS) }
}
