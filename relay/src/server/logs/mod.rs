//! The folder of logs: a file for each part of each room's stream, written by a thread of its own.

mod cards;
mod files;
mod space;

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tickwire_protocol::Label;
use tokio::sync::mpsc::{self, UnboundedSender};

use super::driver::News;
use super::limits::LOG_FILE_TIME;
use super::scribe::{Job, Jobs, Scribe, Sink};
use super::worker::Worker;
use crate::{Card, Found, Limits, Stored};
use cards::Cards;
use space::Space;

pub struct Logs {
    folder: PathBuf,
    limits: Limits,
    /// Only a relay that reopens its rooms from this folder has them.
    cards: Option<Cards>,
    space: Space,
    /// Each is opened for each batch, so that a thousand rooms hold no descriptors.
    unfinished: BTreeMap<Label, Log>,
    is_failing: bool,
}

struct Log {
    path: PathBuf,
    state: State,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Open,
    /// It is from an earlier run, and all that there is of its room until another begins.
    Reopened,
    /// A write has failed. It may be removed, or it could keep its own successor out for good.
    Failed,
}

impl Logs {
    pub fn open(folder: &Path, limits: Limits, reopens: bool) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        // Finds out now, rather than in mid-match, whether the folder can be written to.
        match tempfile::tempfile_in(folder) {
            Err(error) if error.kind() != io::ErrorKind::StorageFull => return Err(error),
            _ => {}
        }
        Ok(Self {
            folder: folder.to_owned(),
            limits,
            cards: reopens.then(|| Cards::take(folder, limits.keep_time)).flatten(),
            space: Space::new(folder, limits.log_folder_bytes),
            unfinished: BTreeMap::new(),
            is_failing: false,
        })
    }

    pub fn reopens(&self) -> bool {
        self.cards.is_some()
    }

    /// The rooms that were in memory when the relay last stopped.
    pub fn left_open(&self) -> Vec<Label> {
        let is_open = |(room, log): (Label, PathBuf)| log.exists().then_some(room);
        self.cards.iter().flat_map(Cards::sweep).filter_map(is_open).collect()
    }

    pub fn find(&mut self, room: &Label) -> Found {
        let mut seal = None;
        let found =
            self.cards.as_ref().map_or(Ok(None), |cards| cards.read(room)).and_then(|card| {
                let Some((card, path)) = card else { return Ok(Found::Nothing) };
                seal = card.seal();
                self.read(room, card, path)
            });
        found.unwrap_or_else(|error| {
            tracing::error!(%room, "the room cannot be reopened, so it will start afresh: {error}");
            seal.map_or(Found::Nothing, Found::OnlyPassword)
        })
    }

    fn read(&mut self, room: &Label, card: Card, path: PathBuf) -> io::Result<Found> {
        let in_log =
            |why: &dyn std::fmt::Display| io::Error::other(format!("{}: {why}", path.display()));
        let stored = Stored::read(card, &files::read(&path).map_err(|why| in_log(&why))?)
            .map_err(|why| in_log(&why))?;
        if stored.tail.header().room != *room {
            return Err(in_log(&"it is another room's log"));
        }
        self.unfinished.entry(room.clone()).or_insert(Log { path, state: State::Reopened });
        Ok(Found::Stored(Box::new(stored)))
    }

    /// Starts its threads, in the order in which they are to stop. They end with the scribe.
    pub fn start(self, news: UnboundedSender<News>) -> io::Result<(Scribe, [Worker; 2])> {
        // Several must fit, or there would never be a finished one to remove.
        let part_bytes = self.limits.log_file_bytes.min(self.limits.log_folder_bytes / 4);
        let (scribe, jobs) = Scribe::new(Sink::Disk, part_bytes, LOG_FILE_TIME);
        let (finished, mut to_zip) = mpsc::unbounded_channel::<PathBuf>();
        let writer = Worker::start("logs", |_| Ok(self.run(jobs, news, finished)))?;
        let zipper = Worker::start("gzip", |_| {
            Ok(async move {
                while let Some(path) = to_zip.recv().await {
                    if let Err(error) = files::zip(&path) {
                        tracing::warn!(log = %path.display(), "the log stays unzipped: {error}");
                    }
                }
            })
        })?;
        Ok((scribe, [writer, zipper]))
    }

    async fn run(
        mut self,
        mut jobs: Jobs,
        news: UnboundedSender<News>,
        finished: UnboundedSender<PathBuf>,
    ) {
        while let Some((room, job)) = jobs.recv().await {
            let superseded = match job {
                Job::Find { .. } => {
                    let _ = news.send(News::Found(room.clone(), self.find(&room)));
                    Ok(None)
                }
                Job::Begin(card, text) => self.begin(&room, card, &text.bytes),
                Job::Append(text) => self.append(&room, &text.bytes).map(|()| None),
                Job::Close => Ok(self.unfinished.remove(&room)),
            };
            match superseded {
                Ok(log) => log.into_iter().for_each(|log| _ = finished.send(log.path)),
                Err(error) => {
                    if !std::mem::replace(&mut self.is_failing, true) {
                        tracing::error!(%room, folder = %self.folder.display(), "recording has stopped, and play goes on without: {error}");
                    }
                    if let Some(log) = self.unfinished.get_mut(&room)
                        && std::mem::replace(&mut log.state, State::Failed) != State::Failed
                    {
                        let _ = finished.send(log.path.clone());
                    }
                    let _ = news.send(News::Gap(Sink::Disk, room));
                }
            }
        }
    }

    /// The card comes last, so that a crash leaves it naming a log that is whole.
    fn begin(&mut self, room: &Label, card: Card, text: &[u8]) -> io::Result<Option<Log>> {
        self.reserve(text.len() + space::FILE_BYTES)?;
        let (path, mut file) = files::create(&self.folder, room)?;
        let written = file.write_all(text).and_then(|()| match &mut self.cards {
            Some(cards) => cards.write(room, card, &path),
            None => Ok(()),
        });
        written.inspect_err(|_| _ = fs::remove_file(&path))?;
        if std::mem::take(&mut self.is_failing) {
            tracing::warn!(%room, "recording has started again");
        }
        tracing::info!(%room, log = %path.display(), "a log is begun");
        Ok(self.unfinished.insert(room.clone(), Log { path, state: State::Open }))
    }

    fn append(&mut self, room: &Label, text: &[u8]) -> io::Result<()> {
        let Some(log) = self.unfinished.get(room).filter(|log| log.state == State::Open) else {
            return Ok(());
        };
        let mut file = OpenOptions::new().append(true).open(&log.path)?;
        self.reserve(text.len())?;
        file.write_all(text)
    }

    fn reserve(&mut self, bytes: usize) -> io::Result<()> {
        let in_use = self.unfinished.values().filter(|log| log.state != State::Failed);
        self.space.reserve(bytes as u64, in_use.map(|log| log.path.as_path()))
    }
}
