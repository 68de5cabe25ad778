//! The folder of logs on the real disk: taking it, syncing it, and keeping it within its limit.

mod disk;
mod lock;

use std::collections::BTreeSet;
use std::io::Write;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use tickwire_protocol::Label;
use tickwire_sim::Invalid;
use tokio::sync::mpsc::UnboundedSender;
use tokio::time::{Instant, sleep};

use super::limits::{SPACE_CHECK_EVERY, SYNC_LOGS_EVERY};
use super::news::{News, StoreKind};
use super::store::{Storage, StoreHandle, unix_time};
use super::worker::Worker;
use crate::Limits;
use crate::store::folder::{Folder, ROOMS, Reach, RoomFiles, if_exists};
use crate::store::keeper::{Job, Policy};
use crate::store::survey::{Purpose, Survey};
use disk::SystemDisk;
use lock::Lock;

/// The file of bans, among the rooms' records.
const BANS: &str = "bans";

struct Logs {
    folder: Folder<SystemDisk>,
    path: PathBuf,
    listen: SocketAddr,
    /// Only a relay that keeps the folder's rooms has one.
    lock: Option<std::cell::Cell<Lock>>,
    news: UnboundedSender<News>,
}

/// Starts the threads, in the order in which they are to stop, and returns the folder that they use.
pub fn start(
    wanted: &Path,
    listen: SocketAddr,
    limits: &Limits,
    policy: Policy,
    news: UnboundedSender<News>,
) -> io::Result<(PathBuf, StoreHandle, [Worker; 2])> {
    fs::create_dir_all(wanted)?;
    // Finds out now, rather than in mid-match, whether the folder can be written to.
    match tempfile::tempfile_in(wanted) {
        Err(error) if error.kind() != io::ErrorKind::StorageFull => return Err(error),
        _ => {}
    }
    let taken = policy.keeps_rooms.then(|| Lock::take_folder(wanted, listen)).transpose()?;
    let (path, lock) =
        taken.map_or((wanted.to_owned(), None), |(path, lock)| (path, Some(lock.into())));
    let (disk, zipper) = SystemDisk::start()?;
    let (limit_bytes, own_path, own_news) = (limits.log_folder_bytes, path.clone(), news.clone());
    let logs = move || {
        let folder = Folder::new(disk, own_path.clone(), limit_bytes, lock.is_some());
        Logs { folder, path: own_path, listen, lock, news: own_news }
    };
    let (handle, writer) = StoreHandle::start(logs, policy, news)?;
    Ok((path, handle, [writer, zipper]))
}

/// Whether `folder` has a file with one of these endings.
fn has_file(folder: &Path, endings: &[&str]) -> bool {
    let mut paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path());
    paths.any(|path| endings.iter().any(|ending| path.extension() == Some(ending.as_ref())))
}

/// Whether rooms are stored in `folder`.
pub fn has_rooms(folder: &Path) -> bool {
    has_file(&folder.join(ROOMS), &["json"])
}

impl Storage for Logs {
    type Backend = RoomFiles<SystemDisk>;
    const KIND: StoreKind = StoreKind::Disk;
    const SHUTDOWN_TIME: Duration = Duration::from_mins(1);

    fn backend(&self, room: Label) -> Self::Backend {
        self.folder.room(room)
    }

    async fn survey(&self, purpose: Purpose) -> Result<Survey, Invalid> {
        let reach = match &self.lock {
            Some(_) => Reach::Everything,
            None if Lock::may_be_held(&self.path) => Reach::OwnLogs,
            None => Reach::History,
        };
        self.folder.survey(reach, purpose, unix_time()).await.map_err(Invalid::new)
    }

    async fn read_bans(&self) -> Result<Option<(u64, Vec<u8>)>, Invalid> {
        let bytes = if_exists(fs::read(self.path.join(ROOMS).join(BANS))).map_err(Invalid::new)?;
        Ok(bytes.map(|bytes| (0, bytes)))
    }

    /// Only this thread writes them, and it does not yield between reading and writing.
    async fn write_bans(&self, bytes: Vec<u8>, _: u64) -> Result<bool, Invalid> {
        let folder = self.path.join(ROOMS);
        let write = || {
            let mut draft = tempfile::NamedTempFile::new_in(&folder)?;
            draft.write_all(&bytes).and_then(|()| draft.as_file().sync_all())?;
            draft.persist(folder.join(BANS)).map_err(|failed| failed.error)
        };
        write()
            .map(|_| true)
            .map_err(|why| Invalid::new(format_args!("the bans cannot be stored: {why}")))
    }

    async fn upkeep(&self, store: StoreHandle) {
        tokio::join!(
            self.keep_syncing(&store),
            self.keep_watching(&store),
            self.keep_tidying(&store)
        );
    }

    async fn finish(&self) {
        for room in self.folder.sync().await {
            tracing::error!(%room, "the room's last lines could not be synced");
        }
    }
}

impl Logs {
    async fn keep_syncing(&self, store: &StoreHandle) {
        loop {
            sleep(SYNC_LOGS_EVERY).await;
            let harmed = self.folder.sync().await;
            store.send(harmed.into_iter().map(|room| (room, Job::Confirm)).collect());
        }
    }

    /// If the folder is replaced, takes the new one and has every room written again.
    async fn keep_watching(&self, store: &StoreHandle) {
        let mut was_missing = false;
        loop {
            sleep(SYNC_LOGS_EVERY).await;
            let lacks_records = self.lock.is_some()
                && !self.path.join(ROOMS).exists()
                && has_file(&self.path, &["jsonl", "gz"]);
            let is_missing = lacks_records || !self.path.exists();
            let has_just_gone = !std::mem::replace(&mut was_missing, is_missing) && is_missing;
            let Some(held) = &self.lock else {
                // Whoever has removed it gets a moment to put another in its place.
                let _ = (is_missing && !has_just_gone).then(|| fs::create_dir_all(&self.path));
                continue;
            };
            // It may only have been moved, and in an empty one every stored name would be free.
            if has_just_gone {
                tracing::error!(folder = %self.path.display(), "the folder of logs has gone, or its {ROOMS} has, so no room is stored or opened until it is put back or made again");
            }
            if is_missing {
                continue;
            }
            if let Ok(Some(lock)) = Lock::try_take(&self.path, self.listen) {
                held.set(lock);
                self.folder.handle_loss();
                store.confirm_all();
            }
        }
    }

    /// The first survey runs while the relay already serves, however many rooms there are.
    async fn keep_tidying(&self, store: &StoreHandle) {
        let mut is_first = true;
        loop {
            let (began, mut headroom) = (Instant::now(), 0);
            match self.tidy(store, is_first).await {
                Ok(left) => (headroom, is_first) = (left, false),
                Err(why) => {
                    tracing::warn!(folder = %self.path.display(), "the folder cannot be listed: {why}")
                }
            }
            // A large folder takes long to survey, which must not become all that the disk does.
            sleep(SPACE_CHECK_EVERY.max(began.elapsed())).await;
            while !self.folder.has_filled(headroom) && began.elapsed() < store.survey_pause() {
                sleep(SPACE_CHECK_EVERY).await;
            }
        }
    }

    async fn tidy(&self, store: &StoreHandle, is_first: bool) -> Result<u64, Invalid> {
        let space = self.folder.take_space();
        let mut survey = self.survey(store.upkeep_purpose(space)).await?;
        let mut reopened = BTreeSet::new();
        if is_first {
            reopened.extend(survey.left_open.iter().cloned());
            let _ = self.news.send(News::LeftOpen(std::mem::take(&mut survey.left_open)));
        }
        if store.settle(&survey, |room| reopened.contains(room)).await {
            drop(survey);
            survey = self.survey(store.upkeep_purpose(space)).await?;
        }
        Ok(store.make_space(survey).await)
    }
}
