//! A store in the folder of logs.

mod disk;
mod names;
mod room;
mod survey;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use tickwire_protocol::Label;
use tickwire_sim::Invalid;

use super::eviction::Space;
pub use disk::{Disk, FileInfo, if_exists};
pub use names::ROOMS;
pub use room::RoomFiles;
pub use survey::Reach;

/// What all the rooms of one folder share. Its clones are the same one.
#[derive(Clone)]
pub struct Folder<D>(Rc<Shared<D>>);

struct Shared<D> {
    disk: D,
    path: PathBuf,
    limit_bytes: u64,
    /// Whether rooms are reopened from here, which is what checksums are for.
    keeps_rooms: bool,
    /// The files that have grown since they were last synced, and whose they are.
    unsynced: RefCell<BTreeMap<PathBuf, Label>>,
    /// The rooms that have lost something since it was written, until they have been told.
    harmed: RefCell<BTreeMap<Label, Invalid>>,
    /// The logs that this relay has made, if it does not keep the rooms. A survey forgets those that
    /// have become ordinary history.
    own_logs: RefCell<BTreeSet<String>>,
    /// Rises whenever the folder is found to have been removed.
    generation: Cell<u64>,
    /// Since the last survey.
    written_bytes: Cell<u64>,
    is_full: Cell<bool>,
}

impl<D: Disk> Folder<D> {
    /// The folder at `path`, which exists, as does its [`ROOMS`] if the relay `keeps_rooms`.
    pub fn new(disk: D, path: PathBuf, limit_bytes: u64, keeps_rooms: bool) -> Self {
        let (unsynced, harmed, own_logs, generation, written_bytes, is_full) = Default::default();
        Self(Rc::new(Shared {
            disk,
            path,
            limit_bytes,
            keeps_rooms,
            unsynced,
            harmed,
            own_logs,
            generation,
            written_bytes,
            is_full,
        }))
    }

    /// The backend of one room.
    pub fn room(&self, room: Label) -> RoomFiles<D> {
        RoomFiles::new(self.clone(), room)
    }

    /// Syncs the logs that have grown. It returns the rooms for which that failed, whose keepers
    /// should be asked to confirm.
    pub async fn sync(&self) -> Vec<Label> {
        let unsynced = self.0.unsynced.take();
        let paths = Vec::from_iter(unsynced.keys().cloned());
        if paths.is_empty() {
            return Vec::new();
        }
        // After a failed sync the system may have dropped the data, so trying again proves nothing.
        let Err(error) = self.0.disk.offload(move |disk| disk.sync(&paths)).await else {
            return Vec::new();
        };
        let why = Invalid::new(format_args!("the log could not be synced: {error}"));
        let rooms = BTreeSet::from_iter(unsynced.into_values());
        self.0.harmed.borrow_mut().extend(rooms.iter().map(|room| (room.clone(), why.clone())));
        rooms.into_iter().collect()
    }

    /// The folder has been removed, so every room has to be written again.
    pub fn handle_loss(&self) {
        self.0.generation.set(self.0.generation.get() + 1);
    }

    /// Whether more than `headroom_bytes` have been written since the last survey, or did not fit.
    pub fn has_filled(&self, headroom_bytes: u64) -> bool {
        self.0.written_bytes.get() > headroom_bytes || self.0.is_full.get()
    }

    /// The space that there is, for a survey that starts now.
    pub fn take_space(&self) -> Space {
        self.0.written_bytes.set(0);
        Space { limit_bytes: self.0.limit_bytes, is_full: self.0.is_full.take() }
    }

    /// What a file counts as besides its bytes, which bounds their number too. A tiny limit would
    /// otherwise be spent on that alone.
    fn file_overhead(&self) -> u64 {
        (self.0.limit_bytes / 256).min(4096)
    }

    fn count_written(&self, bytes: u64) {
        self.0.written_bytes.set(self.0.written_bytes.get() + bytes);
    }

    /// Names the file in an error. Clients may be told, so the name is relative to the folder.
    fn explain<T>(&self, file: &Path, result: io::Result<T>) -> Result<T, Invalid> {
        result.map_err(|error| {
            if matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded) {
                self.0.is_full.set(true);
            }
            Invalid::new(format_args!("{}: {error}", file.display()))
        })
    }
}
