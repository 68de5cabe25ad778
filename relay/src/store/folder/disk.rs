//! The few file operations that a folder needs. The simulator has a disk of its own, which fails.

use std::io;
use std::path::{Path, PathBuf};

use crate::store::record::UnixTime;

/// What is known of a file without reading it.
#[derive(Clone, Copy, Default)]
pub struct FileInfo {
    /// Its length.
    pub bytes: u64,
    /// When it was last written.
    pub written: UnixTime,
    /// Whether only its owner can read it.
    pub is_private: bool,
}

/// A file system. Its clones are the same one.
#[expect(async_fn_in_trait, reason = "a store's futures stay on its one thread")]
pub trait Disk: Clone + Send + 'static {
    /// The start of a file, up to `max_bytes`.
    fn read(&self, path: &Path, max_bytes: u64) -> io::Result<Vec<u8>>;
    /// Writes a new file. It fails if there is one of that name.
    fn create(&self, path: &Path, bytes: &[u8], is_private: bool) -> io::Result<()>;
    /// Adds to a file that exists.
    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;
    /// Gives a file another name, in one step, in place of any that had it.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;
    /// Removes a file.
    fn remove(&self, path: &Path) -> io::Result<()>;
    /// Lets only its owner read a file.
    fn restrict(&self, path: &Path) -> io::Result<()>;
    /// Looks at a file or a folder.
    fn info(&self, path: &Path) -> io::Result<FileInfo>;
    /// The names in a folder.
    fn list(
        &self,
        folder: &Path,
    ) -> io::Result<impl Iterator<Item = io::Result<String>> + use<Self>>;
    /// Returns once these files' contents, and these folders' names, would survive a power cut.
    /// Those that no longer exist are passed over.
    fn sync(&self, paths: &[PathBuf]) -> io::Result<()>;

    /// Does slow work where it holds up no other room, and waits for its result.
    async fn offload<T: Send + 'static>(&self, work: impl FnOnce(&Self) -> T + Send + 'static)
    -> T;
    /// Has slow work done some time before the relay stops.
    fn defer(&self, work: impl FnOnce(&Self) + Send + 'static);
}

/// `None` if the file does not exist. Any other error stays one.
pub fn if_exists<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
