//! The real file system.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::time::SystemTime;

use crate::server::worker::Worker;
use crate::store::folder::{Disk, FileInfo, if_exists};

/// With more files than this, one call for their whole file system is quicker than one for each.
#[cfg(target_os = "linux")]
const MAX_SINGLE_SYNCS: usize = 32;

type Work = Box<dyn FnOnce() + Send>;

#[derive(Clone)]
pub struct SystemDisk {
    deferred: Sender<Work>,
}

impl SystemDisk {
    /// Also starts the thread for deferred work, which ends when the last clone has gone.
    pub fn start() -> io::Result<(Self, Worker)> {
        let (deferred, queue) = mpsc::channel::<Work>();
        let worker =
            Worker::start_plain("gzip", move |_| queue.into_iter().for_each(|work| work()))?;
        Ok((Self { deferred }, worker))
    }
}

impl Disk for SystemDisk {
    fn read(&self, path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        File::open(path)?.take(max_bytes).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn create(&self, path: &Path, bytes: &[u8], is_private: bool) -> io::Result<()> {
        let mut options = OpenOptions::new();
        options.write(true).create_new(true);
        if is_private {
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        }
        options.open(path)?.write_all(bytes)
    }

    fn append(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        OpenOptions::new().append(true).open(path)?.write_all(bytes)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn restrict(&self, path: &Path) -> io::Result<()> {
        // Elsewhere a file has its folder's permissions, and the data directory is the user's own.
        #[cfg(unix)]
        fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        fs::metadata(path).map(drop)
    }

    fn info(&self, path: &Path) -> io::Result<FileInfo> {
        let metadata = fs::metadata(path)?;
        let written =
            metadata.modified()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        #[cfg(unix)]
        let is_private = std::os::unix::fs::MetadataExt::mode(&metadata) & 0o077 == 0;
        #[cfg(not(unix))]
        let is_private = true;
        Ok(FileInfo { bytes: metadata.len(), written: written.as_secs(), is_private })
    }

    fn list(&self, folder: &Path) -> io::Result<impl Iterator<Item = io::Result<String>> + use<>> {
        let name =
            |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
        Ok(fs::read_dir(folder)?.map(name))
    }

    fn sync(&self, paths: &[PathBuf]) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        if paths.len() > MAX_SINGLE_SYNCS
            && let Some(folder) = paths[0].parent()
        {
            return Ok(nix::unistd::syncfs(File::open(folder)?)?);
        }
        // Windows syncs only a file that is open for writing, and has no way to sync a folder.
        for path in paths.iter().filter(|path| cfg!(unix) || !path.is_dir()) {
            let file = OpenOptions::new().read(true).write(!cfg!(unix)).open(path);
            if_exists(file)?.map_or(Ok(()), |file| file.sync_all())?;
        }
        Ok(())
    }

    async fn offload<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> T {
        let disk = self.clone();
        tokio::task::spawn_blocking(move || work(&disk))
            .await
            .expect("work on the disk has panicked")
    }

    fn defer(&self, work: impl FnOnce(&Self) + Send + 'static) {
        let disk = self.clone();
        // This fails only after that thread has panicked, which stops the relay.
        let _ = self.deferred.send(Box::new(move || work(&disk)));
    }
}
