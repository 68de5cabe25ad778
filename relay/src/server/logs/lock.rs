//! Which relay keeps a folder's rooms. Only one can, or two would continue the same match.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::store::folder::ROOMS;

/// How long a lock is waited for, in case its holder is just stopping.
const LOCK_TIME: Duration = Duration::from_secs(2);
/// The same if the holder had this relay's address, and so is certainly stopping.
const HANDOVER_TIME: Duration = Duration::from_secs(20);
const RETRY_PAUSE: Duration = Duration::from_millis(20);

/// Held for as long as it lives. Its file has the holder's address.
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Takes `folder`. If another relay has it, this one gets a folder within, named after its port.
    /// Once it has rooms there it stays, so that the order of their starts does not matter.
    pub fn take_folder(folder: &Path, listen: SocketAddr) -> io::Result<(PathBuf, Self)> {
        let own = folder.join(format!("relay-{}", listen.port()));
        if super::has_rooms(&own) {
            tracing::warn!(folder = %folder.display(), "this relay keeps its rooms in {}, since another relay once used the folder: move that away to serve the folder's own rooms", own.display());
        } else if let Some(lock) = Self::wait_for(folder, listen)? {
            return Ok((folder.to_owned(), lock));
        } else {
            tracing::warn!(folder = %folder.display(), "another relay is using it, so this one keeps its rooms in {}", own.display());
        }
        let lock = Self::wait_for(&own, listen)?;
        Ok((own, lock.ok_or_else(in_use)?))
    }

    fn wait_for(folder: &Path, listen: SocketAddr) -> io::Result<Option<Self>> {
        let began = Instant::now();
        loop {
            if let Some(lock) = Self::try_take(folder, listen)? {
                return Ok(Some(lock));
            }
            let is_handover =
                fs::read(path(folder)).is_ok_and(|it| it == listen.to_string().as_bytes());
            match began.elapsed() {
                waited if is_handover && waited > HANDOVER_TIME => return Err(in_use()),
                waited if !is_handover && waited > LOCK_TIME => return Ok(None),
                _ => std::thread::sleep(RETRY_PAUSE),
            }
        }
    }

    /// Makes the folder if need be. `None` means that somebody has it, perhaps the caller.
    pub fn try_take(folder: &Path, listen: SocketAddr) -> io::Result<Option<Self>> {
        fs::create_dir_all(folder.join(ROOMS))?;
        let mut file = OpenOptions::new().append(true).create(true).open(path(folder))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => return Ok(None),
            locked => locked?,
        }
        // A full disk must not keep the stored rooms from being read.
        let _ = file.set_len(0).and_then(|()| write!(file, "{listen}"));
        Ok(Some(Self { _file: file }))
    }

    /// Whether a relay may be keeping the folder's rooms now.
    pub fn may_be_held(folder: &Path) -> bool {
        match File::open(path(folder)) {
            Ok(file) => file.try_lock_shared().is_err(),
            Err(error) => error.kind() != io::ErrorKind::NotFound,
        }
    }
}

fn path(folder: &Path) -> PathBuf {
    folder.join(ROOMS).join("lock")
}

fn in_use() -> io::Error {
    io::Error::other("another relay is using it")
}
