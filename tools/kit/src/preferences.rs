//! What a window remembers from one run to the next.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tickwire_sim::Name;

use crate::files::data_folder;

/// Far more than they take.
const MAX_BYTES: u64 = 64 << 10;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub name: Option<Name>,
    pub muted: bool,
    /// The personal best in each game.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub bests: BTreeMap<String, u32>,
}

impl Preferences {
    /// The defaults, if there is no file or it is damaged.
    pub fn load() -> Self {
        let Some(Ok(file)) = path().map(File::open) else { return Self::default() };
        serde_json::from_reader(file.take(MAX_BYTES))
            .inspect_err(|why| tracing::warn!("preferences.json is ignored: {why}"))
            .unwrap_or_default()
    }

    /// Reads the file afresh, so that what another window has changed in it stays.
    pub fn change(change: impl FnOnce(&mut Self)) {
        let mut preferences = Self::load();
        change(&mut preferences);
        if let Err(why) = preferences.save() {
            tracing::warn!("cannot save preferences.json: {why:#}");
        }
    }

    fn save(&self) -> Result<()> {
        let path = path().context("this user has no data directory")?;
        let folder = path.parent().expect("the file is in a folder");
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        serde_json::to_writer(&mut file, self)?;
        file.persist(&path)?;
        Ok(())
    }
}

fn path() -> Option<PathBuf> {
    data_folder("preferences.json")
}
