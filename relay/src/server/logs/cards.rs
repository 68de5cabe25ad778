//! `.rooms` in the folder of logs: for each room, its card and the name of its latest log.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tickwire_protocol::Label;

use super::files;
use crate::Card;

/// Far more than the longest list of kicked players.
const MAX_CARD_BYTES: u64 = 1 << 20;
const SWEEP_EVERY: Duration = Duration::from_mins(10);

pub struct Cards {
    logs: PathBuf,
    folder: PathBuf,
    keep_time: Duration,
    swept: Instant,
    _lock: File,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    room: Label,
    log: String,
    #[serde(flatten)]
    card: Card,
}

impl Cards {
    /// Only one relay at a time can have them, or two would continue the same match.
    pub fn take(logs: &Path, keep_time: Duration) -> Option<Self> {
        let folder = logs.join(".rooms");
        let lock = fs::create_dir_all(&folder).and_then(|()| {
            let lock = File::create(folder.join("lock"))?;
            match lock.try_lock() {
                Err(TryLockError::WouldBlock) => Err(io::Error::other("another relay is using it")),
                locked => locked.map(|()| lock).map_err(io::Error::from),
            }
        });
        let warn = |why: &io::Error| {
            tracing::warn!(folder = %logs.display(), "this relay's rooms will not outlast it: {why}");
        };
        let _lock = lock.inspect_err(warn).ok()?;
        Some(Self { logs: logs.to_owned(), folder, keep_time, swept: Instant::now(), _lock })
    }

    /// A room's card and the path of its log, if it can still be reopened.
    pub fn read(&self, room: &Label) -> io::Result<Option<(Card, PathBuf)>> {
        match self.entry(&self.path(room)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            entry => Ok(entry?.map(|entry| (entry.card, self.logs.join(entry.log)))),
        }
    }

    pub fn write(&mut self, room: &Label, card: Card, log: &Path) -> io::Result<()> {
        if self.swept.elapsed() >= SWEEP_EVERY {
            self.swept = Instant::now();
            self.sweep();
        }
        let log = log.file_name().unwrap_or_default().to_string_lossy().into_owned();
        // Only its owner can read a temporary file, which suits what is kept of a password.
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(&serde_json::to_vec(&Entry { room: room.clone(), log, card })?)?;
        file.persist(self.path(room))?;
        Ok(())
    }

    /// Removes the cards that have expired, and returns the other rooms with their logs.
    pub fn sweep(&self) -> Vec<(Label, PathBuf)> {
        let paths =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|file| file.path());
        let kept = |path: PathBuf| {
            let entry = self.entry(&path).ok()?.or_else(|| fs::remove_file(path).ok().and(None))?;
            Some((entry.room, self.logs.join(entry.log)))
        };
        paths
            .filter(|path| path.extension().is_some_and(|end| end == "json"))
            .filter_map(kept)
            .collect()
    }

    /// `None` if its log has gone, or was last written too long ago.
    fn entry(&self, path: &Path) -> io::Result<Option<Entry>> {
        let text = io::read_to_string(File::open(path)?.take(MAX_CARD_BYTES))?;
        let entry: Entry = serde_json::from_str(&text)
            .map_err(|why| io::Error::other(format!("{}: {why}", path.display())))?;
        let log = self.logs.join(&entry.log);
        let written = fs::metadata(&log)
            .or_else(|_| fs::metadata(files::zipped(&log)))
            .and_then(|log| log.modified());
        let is_recent = written.is_ok_and(|at| at.elapsed().unwrap_or_default() < self.keep_time);
        Ok((is_recent && files::is_log(&entry.log)).then_some(entry))
    }

    /// In hexadecimal, since some systems ignore a name's case or reserve it.
    fn path(&self, room: &Label) -> PathBuf {
        self.folder.join(hex::encode(room.as_str())).with_extension("json")
    }
}
