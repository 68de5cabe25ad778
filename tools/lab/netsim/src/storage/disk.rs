//! A file system in memory, which fails in the ways that real ones do.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use tickwire_relay::store::folder::{self, FileInfo};
use tickwire_sim::Rng;

/// Its clones are the same disk.
#[derive(Clone)]
pub struct Disk(Arc<Mutex<State>>);

/// What goes wrong for now. Each chance is in a hundred, for each operation of its kind.
#[derive(Clone, Copy, Default)]
pub struct Faults {
    /// Reading fails, with nothing wrong in the file.
    pub read_errors: u32,
    /// A write stops part of the way, and fails.
    pub torn_writes: u32,
    /// An append seems to work, and leaves zeros.
    pub lost_writes: u32,
    /// A sync fails, and what it should have saved turns to zeros.
    pub sync_errors: u32,
    /// The disk takes only this many more bytes.
    pub free_bytes: Option<usize>,
    /// After this many more operations the machine is off, and nothing reaches the disk.
    pub operations_left: Option<u32>,
}

struct State {
    files: Vec<File>,
    names: BTreeMap<PathBuf, usize>,
    /// The names as a power cut would leave them at worst.
    synced_names: BTreeMap<PathBuf, usize>,
    /// The changes of name since, each of which happens whole or not at all.
    unsynced_changes: Vec<Vec<(PathBuf, Option<usize>)>>,
    faults: Faults,
    /// How often something that was written has been harmed.
    harms: u64,
    overwritten: Vec<PathBuf>,
    /// A file that becomes empty after the next look at its size.
    shrinking: Option<PathBuf>,
    now: u64,
    rng: Rng,
}

struct File {
    bytes: Vec<u8>,
    synced_length: usize,
    info: FileInfo,
}

impl Disk {
    /// An empty disk with no faults.
    pub fn new(seed: u64) -> Self {
        let (files, names, synced_names, unsynced_changes, faults, harms, overwritten, now) =
            Default::default();
        let rng = Rng::new(seed);
        let state = State {
            files,
            names,
            synced_names,
            unsynced_changes,
            faults,
            harms,
            overwritten,
            shrinking: None,
            now,
            rng,
        };
        Self(Arc::new(Mutex::new(state)))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().expect("nothing panics while holding it")
    }

    /// Changes what goes wrong.
    pub fn set_faults(&self, change: impl FnOnce(&mut Faults)) {
        change(&mut self.state().faults);
    }

    /// Every file, with its contents.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let state = self.state();
        state
            .names
            .iter()
            .map(|(path, file)| (path.clone(), state.files[*file].bytes.clone()))
            .collect()
    }

    /// The same names alone.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.state().names.keys().cloned().collect()
    }

    /// One file's contents, whatever the faults.
    pub fn contents(&self, path: &Path) -> Option<Vec<u8>> {
        let state = self.state();
        state.names.get(path).map(|file| state.files[*file].bytes.clone())
    }

    /// Damages a file where it lies.
    pub fn alter(&self, path: &Path, change: impl FnOnce(&mut Vec<u8>)) {
        let mut state = self.state();
        state.harms += 1;
        let index = state.names[path];
        let file = &mut state.files[index];
        change(&mut file.bytes);
        file.synced_length = file.synced_length.min(file.bytes.len());
    }

    /// Empties a file once its size has been seen, as if another thread had zipped it just then.
    pub fn shrink_after_next_look(&self, path: &Path) {
        self.state().shrinking = Some(path.to_owned());
    }

    /// Keeps what was synced, and of the rest whatever happened to reach the disk.
    pub fn cut_power(&self) {
        let state = &mut *self.state();
        state.harms += 1;
        for change in std::mem::take(&mut state.unsynced_changes) {
            if state.rng.chance(1, 2) {
                apply(&mut state.synced_names, &change);
            }
        }
        state.names = state.synced_names.clone();
        for File { bytes, synced_length, .. } in &mut state.files {
            let mut within = |end: usize| {
                *synced_length + state.rng.below((end - *synced_length) as u32 + 1) as usize
            };
            bytes.truncate(within(bytes.len()));
            let hole_end = within(bytes.len());
            bytes[within(hole_end)..hole_end].fill(0);
            *synced_length = bytes.len();
        }
    }

    pub(super) fn set_time(&self, now: u64) {
        self.state().now = now;
    }

    pub(super) fn is_off(&self) -> bool {
        self.state().faults.operations_left == Some(0)
    }

    pub(super) fn harms(&self) -> u64 {
        self.state().harms
    }

    /// The files, other than records, that another has been renamed over.
    pub(super) fn overwritten(&self) -> Vec<PathBuf> {
        self.state().overwritten.clone()
    }

    /// Starts an operation, which fails with the chance that `kind` picks.
    fn operate(&self, kind: impl FnOnce(&Faults) -> u32) -> io::Result<MutexGuard<'_, State>> {
        let mut state = self.state();
        match &mut state.faults.operations_left {
            Some(0) => return Err(io::Error::other("the machine is off")),
            Some(left) => *left -= 1,
            None => {}
        }
        let chance = kind(&state.faults);
        if state.strikes(chance) { Err(io::Error::other("input/output error")) } else { Ok(state) }
    }
}

fn apply(names: &mut BTreeMap<PathBuf, usize>, change: &[(PathBuf, Option<usize>)]) {
    for (path, file) in change {
        names.remove(path);
        names.extend(file.map(|file| (path.clone(), file)));
    }
}

impl State {
    fn strikes(&mut self, chance: u32) -> bool {
        chance > 0 && self.rng.chance(chance, 100)
    }

    fn find(&self, path: &Path) -> io::Result<usize> {
        self.names.get(path).copied().ok_or_else(|| ErrorKind::NotFound.into())
    }

    fn change_names(&mut self, change: Vec<(PathBuf, Option<usize>)>) {
        apply(&mut self.names, &change);
        self.unsynced_changes.push(change);
    }

    fn write(&mut self, file: usize, bytes: &[u8]) -> io::Result<()> {
        let (mut length, mut outcome) = (bytes.len(), Ok(()));
        if self.strikes(self.faults.torn_writes) {
            length = self.rng.below(length as u32 + 1) as usize;
            outcome = Err(io::Error::other("input/output error"));
        }
        if let Some(free) = &mut self.faults.free_bytes {
            if length > *free {
                (length, outcome) = (*free, Err(ErrorKind::StorageFull.into()));
            }
            *free -= length;
        }
        self.files[file].bytes.extend(&bytes[..length]);
        self.files[file].info.written = self.now;
        outcome
    }
}

impl folder::Disk for Disk {
    fn read(&self, path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
        let state = self.operate(|faults| faults.read_errors)?;
        let bytes = &state.files[state.find(path)?].bytes;
        Ok(bytes[..bytes.len().min(max_bytes as usize)].to_vec())
    }

    fn create(&self, path: &Path, bytes: &[u8], is_private: bool) -> io::Result<()> {
        let mut state = self.operate(|_| 0)?;
        if state.names.contains_key(path) {
            return Err(ErrorKind::AlreadyExists.into());
        }
        let (file, info) = (state.files.len(), FileInfo { is_private, ..FileInfo::default() });
        state.files.push(File { bytes: Vec::new(), synced_length: 0, info });
        state.change_names(vec![(path.to_owned(), Some(file))]);
        state.write(file, bytes)
    }

    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let state = &mut *self.operate(|_| 0)?;
        let file = state.find(path)?;
        if state.strikes(state.faults.lost_writes) {
            return state.write(file, &vec![0; bytes.len()]);
        }
        state.write(file, bytes)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let mut state = self.operate(|faults| faults.torn_writes)?;
        let file = state.find(from)?;
        if state.names.contains_key(to) && to.extension().is_none_or(|ending| ending != "json") {
            state.overwritten.push(to.to_owned());
        }
        state.change_names(vec![(from.to_owned(), None), (to.to_owned(), Some(file))]);
        Ok(())
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        let mut state = self.operate(|faults| faults.torn_writes)?;
        state.find(path)?;
        state.change_names(vec![(path.to_owned(), None)]);
        Ok(())
    }

    fn restrict(&self, path: &Path) -> io::Result<()> {
        let mut state = self.operate(|_| 0)?;
        let file = state.find(path)?;
        state.files[file].info.is_private = true;
        Ok(())
    }

    fn info(&self, path: &Path) -> io::Result<FileInfo> {
        let state = &mut *self.operate(|faults| faults.read_errors)?;
        if path.ends_with(folder::ROOMS) {
            return Ok(FileInfo::default());
        }
        let index = state.find(path)?;
        let file = &mut state.files[index];
        let info = FileInfo { bytes: file.bytes.len() as u64, ..file.info };
        if state.shrinking.take_if(|it| it == path).is_some() {
            (file.bytes, file.synced_length) = (Vec::new(), 0);
        }
        Ok(info)
    }

    fn list(&self, folder: &Path) -> io::Result<impl Iterator<Item = io::Result<String>> + use<>> {
        let state = self.operate(|faults| faults.read_errors)?;
        let within = state.names.keys().filter(|path| path.parent() == Some(folder));
        let names = within.filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()));
        Ok(Vec::from_iter(names).into_iter().map(Ok))
    }

    fn sync(&self, paths: &[PathBuf]) -> io::Result<()> {
        for path in paths {
            let state = &mut *self.operate(|_| 0)?;
            let fails = state.strikes(state.faults.sync_errors);
            if let Ok(index) = state.find(path) {
                let file = &mut state.files[index];
                if fails {
                    file.bytes[file.synced_length..].fill(0);
                    state.harms += 1;
                }
                file.synced_length = file.bytes.len();
            } else if !fails {
                let is_within = |change: &mut Vec<(PathBuf, _)>| change[0].0.parent() == Some(path);
                for change in state.unsynced_changes.extract_if(.., is_within) {
                    apply(&mut state.synced_names, &change);
                }
            }
            if fails {
                return Err(io::Error::other("input/output error"));
            }
        }
        Ok(())
    }

    async fn offload<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> T {
        work(self)
    }

    fn defer(&self, work: impl FnOnce(&Self) + Send + 'static) {
        work(self);
    }
}
