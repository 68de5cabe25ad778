//! Looking at all of a folder. It is read one file at a time, since it can have millions.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use tickwire_protocol::Label;

use super::disk::{Disk, FileInfo, if_exists};
use super::room::read_record;
use super::{Folder, ROOMS, names};
use crate::store::backend::Piece;
use crate::store::record::{Record, UnixTime};
use crate::store::survey::{Purpose, Survey};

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

/// One file of a room.
struct Entry {
    /// Within the folder.
    file: PathBuf,
    room: Label,
    /// With none, the file is the room's record.
    piece: Option<Piece>,
}

/// The files of a piece that exist: a log can have two forms and checksums.
#[derive(Default)]
struct Files {
    /// The first of them in the order of [`names::files`].
    first: Option<PathBuf>,
    bytes: u64,
    written: UnixTime,
    is_unzipped: bool,
}

struct Surveyor<'a, D> {
    disk: &'a D,
    path: PathBuf,
    reach: Reach,
    /// Whether the folder has a [`ROOMS`] that is within reach.
    reads_rooms: bool,
    own_logs: BTreeSet<String>,
    file_overhead: u64,
    now: UnixTime,
}

impl<D: Disk> Folder<D> {
    /// Surveys what is within `reach`. It reads every record, away from the store's thread.
    pub async fn survey(
        &self,
        reach: Reach,
        purpose: Purpose,
        now: UnixTime,
    ) -> io::Result<Survey> {
        let (path, own_logs) = (self.0.path.clone(), self.0.own_logs.borrow().clone());
        let file_overhead = self.file_overhead();
        let work = move |disk: &D| {
            let reads_rooms =
                reach != Reach::OwnLogs && if_exists(disk.info(&path.join(ROOMS)))?.is_some();
            let surveyor =
                Surveyor { disk, path, reach, reads_rooms, own_logs, file_overhead, now };
            io::Result::Ok((surveyor.run(purpose)?, surveyor.logs_to_forget()))
        };
        let (survey, to_forget) = self.0.disk.offload(work).await?;
        self.0.own_logs.borrow_mut().retain(|log| !to_forget.contains(log));
        Ok(survey)
    }
}

impl<D: Disk> Surveyor<'_, D> {
    /// The first pass adds up the sizes, so that the second knows whether anything has to go.
    fn run(&self, purpose: Purpose) -> io::Result<Survey> {
        let restricts = self.reach == Reach::Everything && matches!(purpose, Purpose::Upkeep(..));
        let used_bytes = self.measure(|entry, info| {
            if restricts && !info.is_private {
                self.restrict_if_sealed(entry);
            }
        })?;
        let mut survey = Survey::new(purpose, used_bytes, self.now);
        self.for_each_file(|Entry { file, room, piece }| match piece {
            None => self.visit_record(&file, room, &mut survey),
            Some(piece) => self.visit_piece(&file, &room, piece, &mut survey),
        })?;
        // A log may have been zipped meanwhile. Rooms must not go for bytes that it no longer takes.
        if survey.eviction.is_needed() {
            survey.eviction.used_bytes = used_bytes.min(self.measure(|_, _| ())?);
        }
        Ok(survey)
    }

    /// Adds up the sizes, and shows each file to `look` on the way.
    fn measure(&self, look: impl Fn(&Entry, FileInfo)) -> io::Result<u64> {
        let mut used_bytes = 0;
        self.for_each_file(|entry| {
            if let Some(info) = if_exists(self.disk.info(&self.path.join(&entry.file)))? {
                used_bytes += info.bytes + self.file_overhead;
                look(&entry, info);
            }
            Ok(())
        })?;
        Ok(used_bytes)
    }

    fn for_each_file(&self, mut visit: impl FnMut(Entry) -> io::Result<()>) -> io::Result<()> {
        for name in self.disk.list(&self.path)? {
            let name = name?;
            let log = name.strip_suffix(".gz").unwrap_or(&name);
            let is_in_reach = self.reach != Reach::OwnLogs || self.own_logs.contains(log);
            if let Some(room) = names::room_of_log(log).filter(|_| is_in_reach) {
                visit(Entry { piece: Some(Piece::Log(log.to_owned())), file: name.into(), room })?;
            }
        }
        if !self.reads_rooms {
            return Ok(());
        }
        for name in self.disk.list(&self.path.join(ROOMS))? {
            let name = name?;
            if let Some((room, piece)) = names::in_rooms(&name) {
                visit(Entry { file: Path::new(ROOMS).join(name), room, piece })?;
            }
        }
        Ok(())
    }

    /// Others can read a file from before its room had a password, or from version 1.
    fn restrict_if_sealed(&self, entry: &Entry) {
        if let Ok(Some(record)) = read_record(self.disk, &self.path, &entry.room)
            && record.holder().is_some_and(|it| it.seal.is_some())
        {
            let _ = self.disk.restrict(&self.path.join(&entry.file));
        }
    }

    fn visit_record(&self, file: &Path, room: Label, survey: &mut Survey) -> io::Result<()> {
        let record = match read_record(self.disk, &self.path, &room) {
            Ok(Some(record)) if self.reach == Reach::Everything => record,
            Ok(_) => return Ok(()),
            Err(why) => {
                survey.unreadable.push((room, why));
                return Ok(());
            }
        };
        let Some(info) = if_exists(self.disk.info(&self.path.join(file)))? else { return Ok(()) };
        let mut pieces = BTreeMap::new();
        for piece in record.pieces() {
            let files = self.files(&room, &piece)?;
            pieces.insert(piece, files);
        }
        survey.add_room(&record, info.bytes + self.file_overhead, |piece| pieces[piece].bytes);
        let last_log = record.current_match().and_then(|it| it.logs.last().cloned());
        if last_log.is_some_and(|log| pieces[&Piece::Log(log)].is_unzipped) {
            survey.left_open.push(room);
        }
        Ok(())
    }

    /// Offers a piece for eviction if it is history.
    fn visit_piece(
        &self,
        file: &Path,
        room: &Label,
        piece: Piece,
        survey: &mut Survey,
    ) -> io::Result<()> {
        if !survey.eviction.is_needed() {
            return Ok(());
        }
        let files = self.files(room, &piece)?;
        // A piece is visited for each of its files, and must count once.
        if files.first.as_deref() == Some(file)
            && self.may_go(&piece, &files)
            && self.is_history(room, &piece)
        {
            survey.eviction.add_history(room, piece, files.written, files.bytes);
        }
        Ok(())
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

    /// Whether it is certain that no record names the piece.
    fn is_history(&self, room: &Label, piece: &Piece) -> bool {
        let is_named = |record: Record| record.pieces().contains(piece);
        !self.reads_rooms
            || read_record(self.disk, &self.path, room).is_ok_and(|it| !it.is_some_and(is_named))
    }

    fn files(&self, room: &Label, piece: &Piece) -> io::Result<Files> {
        let mut files = Files::default();
        let is_in_reach = |file: &PathBuf| self.reads_rooms || !file.starts_with(ROOMS);
        for file in names::files(room, piece).into_iter().filter(is_in_reach) {
            if let Some(info) = if_exists(self.disk.info(&self.path.join(&file)))? {
                files.bytes += info.bytes + self.file_overhead;
                files.written = files.written.max(info.written);
                files.is_unzipped |= matches!(piece, Piece::Log(log) if file == Path::new(log));
                files.first.get_or_insert(file);
            }
        }
        Ok(files)
    }

    /// An own log whose unzipped file has gone is history like any other, if history is in reach.
    fn logs_to_forget(&self) -> BTreeSet<String> {
        if self.reach == Reach::OwnLogs {
            return BTreeSet::new();
        }
        let has_gone =
            |log: &&String| matches!(if_exists(self.disk.info(&self.path.join(log))), Ok(None));
        self.own_logs.iter().filter(has_gone).cloned().collect()
    }
}
