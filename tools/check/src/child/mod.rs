//! The side of a check that runs the game, in a process of its own.

mod crowd;
mod invent;
mod play;
mod values;

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{env, fs, fs::File, io::Write, path::PathBuf, process};

use tickwire_replay::fields::clip;
use tickwire_sim::Invalid;

use crate::job::{Activity, FOLDER_VARIABLE, JOB_FILE, Job, Mishap, NOTES_FILE, Note, Task};
use crate::limits::MAX_LINE_CHARS;
use crate::subject::Subject;

static LATEST_PANIC: Mutex<Option<Mishap>> = Mutex::new(None);

/// What this process was started for, if a check started it.
pub fn job() -> Option<&'static Job> {
    static JOB: OnceLock<Job> = OnceLock::new();
    let folder = folder()?;
    Some(JOB.get_or_init(|| {
        let job = fs::read(folder.join(JOB_FILE)).ok();
        job.and_then(|job| rmp_serde::from_slice(&job).ok())
            .unwrap_or_else(|| give_up(&format!("{FOLDER_VARIABLE} is set, and names no job")))
    }))
}

/// Does the job and ends the process.
pub fn serve(job: &Job, subject: &Subject) -> ! {
    if job.identity != subject.identity {
        give_up("the program came to the check of another game this time");
    }
    let file =
        folder().and_then(|folder| File::options().append(true).open(folder.join(NOTES_FILE)).ok());
    let pad = Pad(file.unwrap_or_else(|| give_up("the check's notes cannot be opened")));
    pad.note(Note::Arrived);
    record_panics();
    match &job.task {
        Task::Invent(recipe) => pad.attempt(|| invent::invent(&pad, recipe, subject)),
        Task::Play { script, manners, keep } => {
            play::play(&pad, &*subject.game, script, manners, keep)
        }
    }
    pad.note(Note::Finished);
    process::exit(0)
}

/// Where the notes go.
struct Pad(File);

impl Pad {
    fn note(&self, note: Note) {
        let bytes = rmp_serde::to_vec(&note).expect("a note fits MessagePack");
        if let Err(error) = (&self.0).write_all(&bytes) {
            give_up(&format!("the check's notes cannot be written: {error}"));
        }
    }

    /// Starts a match with `work`, and notes how it fails if it does.
    fn attempt(&self, work: impl FnOnce() -> Result<(), Invalid>) {
        self.note(Note::Doing(Activity::Start, 0));
        let mishap = match panic::catch_unwind(AssertUnwindSafe(work)) {
            Ok(Ok(())) => return,
            Ok(Err(cause)) => Mishap::Unloadable(clip(cause, MAX_LINE_CHARS)),
            Err(payload) => (LATEST_PANIC.lock().unwrap_or_else(PoisonError::into_inner).take())
                .unwrap_or_else(|| {
                    Mishap::Exception(clip(Invalid::of_panic(&*payload), MAX_LINE_CHARS))
                }),
        };
        self.note(Note::Failed(mishap));
    }
}

fn record_panics() {
    // Where panics abort, what the usual hook prints is all that is left.
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        let message = clip(panic.payload_as_str().unwrap_or_default(), MAX_LINE_CHARS);
        *LATEST_PANIC.lock().unwrap_or_else(PoisonError::into_inner) =
            Some(Mishap::Panic { place, message });
        print(panic);
    }));
}

fn folder() -> Option<PathBuf> {
    env::var_os(FOLDER_VARIABLE).map(PathBuf::from)
}

fn give_up(reason: &str) -> ! {
    _ = writeln!(std::io::stderr(), "{reason}");
    process::exit(2)
}
