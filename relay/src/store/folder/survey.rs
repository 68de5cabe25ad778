//! Looking at all of a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use tickwire_protocol::Label;

use super::disk::{Disk, FileInfo, if_exists};
use super::room::read_record;
use super::{Folder, ROOMS, names};
use crate::store::backend::Piece;
use crate::store::eviction::Survey;
use crate::store::record::UnixTime;

/// An unzipped log that is younger than this may be open in another relay that shares the folder.
const OPEN_LOG_SECONDS: u64 = 2 * 24 * 3600;

/// Which of a folder's files a relay may remove.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Any. The relay keeps the folder's rooms.
    Everything,
    /// Logs that no room needs. No running relay keeps the folder's rooms.
    History,
    /// The logs that it has made itself.
    OwnLogs,
}

/// One room's files, as they were listed.
#[derive(Default)]
struct Listed {
    /// What its record takes, if it has one.
    record_bytes: Option<u64>,
    pieces: BTreeMap<Piece, Files>,
}

/// A piece's files: a log can have two forms and checksums.
#[derive(Default)]
struct Files {
    bytes: u64,
    written: UnixTime,
    is_unzipped: bool,
    /// Those that others can read.
    public: Vec<PathBuf>,
}

struct Surveyor {
    path: PathBuf,
    reach: Reach,
    own_logs: BTreeSet<String>,
    file_overhead: u64,
    now: UnixTime,
}

impl<D: Disk> Folder<D> {
    /// Lists what is within `reach`. It reads every record, away from the store's thread.
    pub async fn survey(&self, reach: Reach, now: UnixTime) -> io::Result<Survey> {
        let (path, own_logs) = (self.0.path.clone(), self.0.own_logs.borrow().clone());
        let surveyor = Surveyor { path, reach, own_logs, file_overhead: self.file_overhead(), now };
        self.0.disk.offload(move |disk| surveyor.run(disk)).await
    }
}

impl Surveyor {
    fn run(&self, disk: &impl Disk) -> io::Result<Survey> {
        let mut survey = Survey::default();
        for (room, Listed { record_bytes, mut pieces }) in self.list(disk)? {
            survey.used_bytes += pieces.values().map(|files| files.bytes).sum::<u64>();
            survey.used_bytes += record_bytes.unwrap_or(0);
            let record =
                match record_bytes.map_or(Ok(None), |_| read_record(disk, &self.path, &room)) {
                    Ok(record) => record,
                    Err(why) => {
                        survey.unreadable.push((room, why));
                        continue;
                    }
                };
            if let Some(record) = &record {
                if self.reach == Reach::Everything {
                    let size = |piece: &Piece| pieces.get(piece).map_or(0, |files| files.bytes);
                    survey.add_room(record, record_bytes.unwrap_or(0), size);
                    let last_log = record.current_match().and_then(|it| it.logs.last().cloned());
                    let last_log = last_log.and_then(|log| pieces.get(&Piece::Log(log)));
                    survey
                        .left_open
                        .extend(last_log.filter(|it| it.is_unzipped).map(|_| room.clone()));
                    // These are from before the room had its password, or from version 1.
                    if record.holder().is_some_and(|it| it.seal.is_some()) {
                        pieces
                            .values()
                            .flat_map(|it| &it.public)
                            .for_each(|log| _ = disk.restrict(log));
                    }
                }
                record.pieces().iter().for_each(|piece| _ = pieces.remove(piece));
            }
            for (piece, files) in pieces.into_iter().filter(|(piece, it)| self.may_go(piece, it)) {
                survey.add_history(room.clone(), piece, files.written, files.bytes);
            }
        }
        Ok(survey)
    }

    fn may_go(&self, piece: &Piece, files: &Files) -> bool {
        match piece {
            Piece::Log(name) => {
                let may_be_open = files.is_unzipped && self.now < files.written + OPEN_LOG_SECONDS;
                !may_be_open || self.own_logs.contains(name)
            }
            Piece::Save(_) => self.reach == Reach::Everything,
        }
    }

    fn list(&self, disk: &impl Disk) -> io::Result<BTreeMap<Label, Listed>> {
        let mut rooms = BTreeMap::<Label, Listed>::new();
        for name in disk.list(&self.path)? {
            let log = name.strip_suffix(".gz").unwrap_or(&name);
            let is_in_reach = self.reach != Reach::OwnLogs || self.own_logs.contains(log);
            let (path, room) = (self.path.join(&name), names::room_of_log(log));
            if let Some(room) = room.filter(|_| is_in_reach)
                && let Some(info) = if_exists(disk.info(&path))?
            {
                let listed = rooms.entry(room).or_default();
                let files = listed.pieces.entry(Piece::Log(log.to_owned())).or_default();
                files.is_unzipped |= log == name;
                self.count(files, &path, info);
            }
        }
        if self.reach == Reach::OwnLogs {
            return Ok(rooms);
        }
        let folder = self.path.join(ROOMS);
        for name in if_exists(disk.list(&folder))?.unwrap_or_default() {
            let path = folder.join(&name);
            if let Some((room, piece)) = names::in_rooms(&name)
                && let Some(info) = if_exists(disk.info(&path))?
            {
                let listed = rooms.entry(room).or_default();
                match piece {
                    Some(piece) => self.count(listed.pieces.entry(piece).or_default(), &path, info),
                    None => listed.record_bytes = Some(info.bytes + self.file_overhead),
                }
            }
        }
        Ok(rooms)
    }

    fn count(&self, files: &mut Files, path: &Path, info: FileInfo) {
        files.bytes += info.bytes + self.file_overhead;
        files.written = files.written.max(info.written);
        files.public.extend((!info.is_private).then(|| path.to_owned()));
    }
}
