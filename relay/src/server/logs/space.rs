//! Keeping the folder of logs within its limit.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::files;

/// What a file costs besides its bytes, which bounds their number too.
pub const FILE_BYTES: usize = 4096;
/// How long to refuse without looking again, after finding nothing to remove.
const FULL_TIME: Duration = Duration::from_secs(1);

pub struct Space {
    folder: PathBuf,
    most_bytes: u64,
    /// As of the last look, with all that has been written since. Zipping only makes it less.
    used_bytes: Option<u64>,
    found_full: Option<Instant>,
}

impl Space {
    pub fn new(folder: &Path, most_bytes: u64) -> Self {
        Self { folder: folder.to_owned(), most_bytes, used_bytes: None, found_full: None }
    }

    /// Makes space for `bytes`, by removing the oldest logs but for those `in_use`.
    pub fn reserve<'a>(
        &mut self,
        bytes: u64,
        in_use: impl Iterator<Item = &'a Path>,
    ) -> io::Result<()> {
        let most = self.most_bytes;
        let with_them = |used: u64| Some(used.saturating_add(bytes)).filter(|sum| *sum <= most);
        let mut used = self.used_bytes.and_then(with_them);
        if used.is_none() && self.found_full.is_none_or(|at| at.elapsed() >= FULL_TIME) {
            // A tenth is cleared at once, since a look takes as long as the folder is large.
            self.used_bytes =
                Some(self.prune((most - most / 10).saturating_sub(bytes), &in_use.collect())?);
            used = self.used_bytes.and_then(with_them);
            self.found_full = used.is_none().then(Instant::now);
        }
        let full = || io::Error::other(format!("the logs in use fill the limit of {most} bytes"));
        self.used_bytes = Some(used.ok_or_else(full)?);
        Ok(())
    }

    /// Returns how much is left.
    fn prune(&self, goal_bytes: u64, in_use: &BTreeSet<&Path>) -> io::Result<u64> {
        let log = |file: fs::DirEntry| {
            let about = file
                .metadata()
                .ok()
                .filter(|_| file.file_name().to_str().is_some_and(files::is_log))?;
            Some((about.modified().ok()?, file.path(), about.len() + FILE_BYTES as u64))
        };
        let mut logs = Vec::from_iter(fs::read_dir(&self.folder)?.flatten().filter_map(log));
        logs.sort();
        let (mut used_bytes, mut removed) = (logs.iter().map(|(.., bytes)| bytes).sum(), 0);
        for (_, path, bytes) in logs {
            if used_bytes > goal_bytes
                && !in_use.contains(path.as_path())
                && fs::remove_file(path).is_ok()
            {
                (used_bytes, removed) = (used_bytes - bytes, removed + 1);
            }
        }
        if removed > 0 {
            tracing::warn!(removed, "the logs have reached their limit, so the oldest are removed");
        }
        Ok(used_bytes)
    }
}
