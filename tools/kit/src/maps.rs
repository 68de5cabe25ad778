//! Maps on disk: the one that `--map` names, and those that rooms have sent.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use clap::Args;
use tickwire_client::MapCache;
use tickwire_protocol::Content;
use tickwire_replay::Games;
use tickwire_sim::{Snapshot, StateHash};

/// Beyond this many, the maps that were used longest ago go.
const KEPT_MAPS: usize = 32;

/// The option of the commands that read logs.
#[derive(Args)]
pub struct MapArg {
    /// The map of a log that holds none, such as a scenario typed by hand
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
}

impl MapArg {
    pub fn give_to(&self, games: &Games) -> Result<Games> {
        Ok(games.clone().with_map(self.map.as_deref().map(read).transpose()?))
    }
}

pub fn read(path: &Path) -> Result<Content> {
    let read = || anyhow::Ok(Content::read(File::open(path).context("cannot open the map")?)?);
    read().with_context(|| path.display().to_string())
}

/// A folder of gzipped maps, each named by its hash.
#[derive(Debug)]
pub struct MapFolder(pub PathBuf);

impl MapFolder {
    fn path(&self, hash: StateHash) -> PathBuf {
        self.0.join(format!("{hash}.gz"))
    }

    fn write(&self, hash: StateHash, gzipped: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.0)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
        file.write_all(gzipped)?;
        file.persist(self.path(hash))?;

        let is_own = |path: &PathBuf| {
            let hash = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
            hash.is_some_and(|hash| self.path(hash) == *path)
        };
        let paths = fs::read_dir(&self.0)?.flatten().map(|entry| entry.path());
        let mut paths = Vec::from_iter(paths.filter(is_own));
        paths.sort_by_cached_key(|path| path.metadata().and_then(|it| it.modified()).ok());
        paths.iter().rev().skip(KEPT_MAPS).try_for_each(fs::remove_file)
    }
}

impl MapCache for MapFolder {
    fn get(&self, hash: StateHash) -> Option<Content> {
        let file = File::options().read(true).write(true).open(self.path(hash)).ok()?;
        let _ = file.set_modified(SystemTime::now());
        let mut gzipped = Vec::new();
        file.take(Snapshot::MAX_BYTES as u64).read_to_end(&mut gzipped).ok()?;
        Some(Content::claimed(hash, gzipped.into()))
    }

    fn put(&self, map: &Content) {
        if let Some(Err(why)) = map.gzipped().map(|data| self.write(map.hash(), data.as_bytes())) {
            tracing::warn!("cannot keep the room's map in {}: {why}", self.0.display());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_folder_is_bounded_and_leaves_other_files_alone() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("notes.gz"), "mine").unwrap();
        let cache = MapFolder(folder.path().to_owned());
        let maps = Vec::from_iter((0..40).map(|number| Content::read(&[number][..]).unwrap()));
        maps.iter().for_each(|map| cache.put(map));
        let kept = maps.iter().filter(|map| cache.get(map.hash()).as_ref() == Some(map));
        assert_eq!(kept.count(), KEPT_MAPS);
        assert!(folder.path().join("notes.gz").exists());
    }
}
