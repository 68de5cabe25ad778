//! One room's files.

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use tickwire_protocol::Label;
use tickwire_sim::Invalid;

use super::disk::{Disk, if_exists};
use super::{Folder, ROOMS, names};
use crate::Metadata;
use crate::limits::{MAX_PIECE_BYTES, MAX_RECORD_BYTES};
use crate::store::backend::{Backend, Contents, Fault, Piece, Result};
use crate::store::record::{Record, UnixTime};
use crate::store::sums;

/// A [`Backend`] in a [`Folder`]. It opens a file for each write, so that a thousand rooms hold no
/// descriptors.
pub struct RoomFiles<D> {
    folder: Folder<D>,
    room: Label,
    /// The log that is being written, and its length.
    log: Option<(String, u64)>,
    /// Files that must be synced before a record names them.
    new_files: Vec<PathBuf>,
    /// The matches of the record as it was last read, or as it may have been written.
    known_matches: Vec<u64>,
    generation: u64,
}

impl<D: Disk> RoomFiles<D> {
    pub(super) fn new(folder: Folder<D>, room: Label) -> Self {
        let generation = folder.0.generation.get();
        Self {
            folder,
            room,
            log: None,
            new_files: Vec::new(),
            known_matches: Vec::new(),
            generation,
        }
    }

    /// Does something to `file`, which is named relative to the folder.
    fn with<T>(&self, file: &Path, work: impl FnOnce(&D, &Path) -> io::Result<T>) -> Result<T> {
        let shared = &self.folder.0;
        Ok(self.folder.explain(file, work(&shared.disk, &shared.path.join(file)))?)
    }

    /// Writes a new file whole, or leaves none.
    fn create(&mut self, file: &Path, bytes: &[u8], is_private: bool) -> io::Result<()> {
        let (disk, path) = (&self.folder.0.disk, self.folder.0.path.join(file));
        disk.create(&path, bytes, is_private).inspect_err(|error| {
            if error.kind() != ErrorKind::AlreadyExists {
                let _ = disk.remove(&path);
            }
        })?;
        self.folder.count_written(bytes.len() as u64 + self.folder.file_overhead());
        self.new_files.push(path);
        Ok(())
    }

    /// Writes a file that nothing names yet, in place of what an earlier attempt has left of it.
    fn write_private(&mut self, file: &Path, bytes: &[u8]) -> Result<()> {
        self.remove_file(file)?;
        let created = self.create(file, bytes, true);
        Ok(self.folder.explain(file, created)?)
    }

    fn append_to(&self, file: &Path, bytes: &[u8]) -> Result<()> {
        self.with(file, |disk, path| disk.append(path, bytes))?;
        self.folder.count_written(bytes.len() as u64);
        self.sync_soon(self.folder.0.path.join(file));
        Ok(())
    }

    fn sync_soon(&self, path: PathBuf) {
        self.folder.0.unsynced.borrow_mut().insert(path, self.room.clone());
    }

    fn read_file(&self, file: &Path, max_bytes: u64) -> Result<Option<Vec<u8>>> {
        self.with(file, |disk, path| if_exists(disk.read(path, max_bytes)))
    }

    fn remove_file(&self, file: &Path) -> Result<()> {
        self.with(file, |disk, path| if_exists(disk.remove(path)).map(drop))
    }

    async fn sync(&self, mut paths: Vec<PathBuf>, folder: &Path) -> Result<()> {
        paths.push(self.folder.0.path.join(folder));
        let synced = self.folder.0.disk.offload(move |disk| disk.sync(&paths)).await;
        Ok(self.folder.explain(Path::new(ROOMS), synced)?)
    }

    fn read_log(&self, name: &str) -> Result<Option<Contents>> {
        // The zipped form appears before the plain one goes, so it is looked for second.
        let plain = self.read_file(Path::new(name), MAX_PIECE_BYTES)?;
        let zipped = self.read_file(&names::zipped(Path::new(name)), MAX_PIECE_BYTES)?;
        let unzipped = zipped.map(|zipped| {
            let (mut text, mut bytes) =
                (GzDecoder::new(&zipped[..]).take(MAX_PIECE_BYTES), Vec::new());
            Contents { is_cut: text.read_to_end(&mut bytes).is_err(), bytes, sums: None }
        });
        // A power cut can bring the plain form back without its end, and a whole gzip proves itself.
        let mut contents = match (plain, unzipped) {
            (_, Some(whole)) if !whole.is_cut => whole,
            (Some(bytes), _) => Contents { bytes, ..Contents::default() },
            (None, Some(cut)) => cut,
            (None, None) => return Ok(None),
        };
        let encoded = self.read_file(&names::sums(name), MAX_PIECE_BYTES)?;
        contents.sums = encoded.as_deref().map(sums::decode);
        Ok(Some(contents))
    }
}

impl<D: Disk> Backend for RoomFiles<D> {
    async fn claim(&mut self, _: bool) -> Result<()> {
        Ok(())
    }

    async fn confirm(&mut self) -> Result<()> {
        let generation = self.folder.0.generation.get();
        let is_lost = std::mem::replace(&mut self.generation, generation) != generation;
        let harm = self.folder.0.harmed.borrow_mut().remove(&self.room);
        let harm = harm.or(is_lost.then(|| Invalid::new("the folder of logs has been removed")));
        harm.map_or(Ok(()), |why| Err(why.into()))
    }

    async fn release(&mut self) {
        self.folder.0.harmed.borrow_mut().remove(&self.room);
    }

    async fn read_record(&mut self) -> Result<Option<Record>> {
        let shared = &self.folder.0;
        let record = read_record(&shared.disk, &shared.path, &self.room)?;
        self.known_matches = record.iter().flat_map(match_ids).collect();
        Ok(record)
    }

    async fn write_record(&mut self, record: &Record) -> Result<()> {
        let (file, rooms) = (names::record(&self.room), Path::new(ROOMS));
        // The folder may have been put back, with a record that this one would write over.
        let stored = self.read_file(&file, MAX_RECORD_BYTES)?;
        if let Some(stored) = stored.and_then(|bytes| Record::decode(&bytes, &self.room).ok()) {
            if !match_ids(&stored).all(|id| self.known_matches.contains(&id)) {
                tracing::error!(room = %self.room, "the folder has another record of the room now, so the room is reopened from that");
                return Err(Fault::Elsewhere(None));
            }
            self.known_matches = match_ids(&stored).collect();
        }
        self.known_matches.extend(match_ids(record));

        if record.matches.is_empty() {
            self.remove_file(&file)?;
        } else {
            let draft = names::draft(&file);
            self.write_private(&draft, &record.encode())?;
            let mut paths = std::mem::take(&mut self.new_files);
            paths.push(self.folder.0.path.clone());
            // A power cut must not take the ticks of a result that has been posted.
            if !record.unposted.is_empty() {
                let grown = self.folder.0.unsynced.borrow();
                paths.extend(
                    grown.iter().filter(|(_, room)| **room == self.room).map(|it| it.0.clone()),
                );
            }
            self.sync(paths, rooms).await?;
            self.with(&file, |disk, path| disk.rename(&names::draft(path), path))?;
        }
        self.sync(Vec::new(), rooms).await
    }

    async fn begin_log(
        &mut self,
        metadata: &Metadata,
        text: &[u8],
        now: UnixTime,
    ) -> Result<String> {
        (self.log, self.new_files) = (None, Vec::new());
        if self.folder.0.keeps_rooms {
            // This fails if the records' folder is missing. A log written now would make a new folder
            // look like one that has lost its records.
            self.with(Path::new(ROOMS), D::info)?;
        }
        let mut attempt = 0;
        let name = loop {
            attempt += 1;
            let name = names::log(&self.room, now, attempt);
            let file = Path::new(&name);
            let exists = |file: &Path| self.with(file, |disk, path| if_exists(disk.info(path)));
            if exists(file)?.is_none() && exists(&names::zipped(file))?.is_none() {
                match self.create(file, text, metadata.seal.is_some()) {
                    Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                    created => break self.folder.explain(file, created).map(|()| name.clone())?,
                }
            }
        };
        if self.folder.0.keeps_rooms {
            self.write_private(&names::sums(&name), &sums::encode(&sums::of(text, 0)))?;
        } else {
            self.folder.0.own_logs.borrow_mut().insert(name.clone());
            self.sync_soon(self.folder.0.path.join(&name));
            self.sync_soon(self.folder.0.path.clone());
        }
        self.log = Some((name.clone(), text.len() as u64));
        Ok(name)
    }

    async fn append(&mut self, text: &[u8]) -> Result<()> {
        let Some((name, length)) = self.log.take() else { return Ok(()) };
        self.append_to(Path::new(&name), text)?;
        if self.folder.0.keeps_rooms {
            self.append_to(&names::sums(&name), &sums::encode(&sums::of(text, length)))?;
        }
        self.log = Some((name, length + text.len() as u64));
        Ok(())
    }

    async fn write_save(&mut self, name: &str, text: &[u8]) -> Result<()> {
        self.write_private(&names::save(&self.room, name), text)
    }

    async fn read(&mut self, piece: &Piece) -> Result<Option<Contents>> {
        match piece {
            Piece::Log(name) => self.read_log(name),
            Piece::Save(name) => {
                let bytes = self.read_file(&names::save(&self.room, name), MAX_PIECE_BYTES)?;
                Ok(bytes.map(|bytes| Contents { bytes, ..Contents::default() }))
            }
        }
    }

    async fn remove(&mut self, piece: &Piece) -> Result<()> {
        if let Piece::Log(name) = piece {
            self.folder.0.own_logs.borrow_mut().remove(name);
            self.remove_file(&names::draft(&names::zipped(Path::new(name))))?;
        }
        names::files(&self.room, piece).iter().try_for_each(|file| self.remove_file(file))
    }

    fn finish_log(&mut self, name: &str) {
        let path = self.folder.0.path.join(name);
        self.folder.0.disk.defer(move |disk| {
            if let Err(error) = zip(disk, &path) {
                tracing::warn!(log = %path.display(), "the log stays unzipped: {error}");
            }
        });
    }

    fn retire_log(&mut self, name: &str) {
        // Checksums that stay behind go with their log.
        let _ = self.remove_file(&names::sums(name));
    }

    fn restrict_log(&mut self, name: &str) {
        for file in [name.into(), names::zipped(Path::new(name))] {
            // The next survey tries again.
            let _ = self.with(&file, D::restrict);
        }
    }

    async fn log_before(&mut self, name: &str) -> Result<Option<String>> {
        self.with(Path::new("."), |disk, _| {
            disk.list(&self.folder.0.path)?.try_fold(None, |latest, file| {
                let file = file?;
                let log = file.strip_suffix(".gz").unwrap_or(&file);
                let is_earlier = log < name && names::room_of_log(log).as_ref() == Some(&self.room);
                Ok(latest.max(is_earlier.then(|| log.to_owned())))
            })
        })
    }
}

fn match_ids(record: &Record) -> impl Iterator<Item = u64> {
    record.matches.iter().map(|it| it.id)
}

pub(super) fn read_record(
    disk: &impl Disk,
    folder: &Path,
    room: &Label,
) -> std::result::Result<Option<Record>, Invalid> {
    let file = names::record(room);
    let in_file =
        |why: &dyn std::fmt::Display| Invalid::new(format_args!("{}: {why}", file.display()));
    let read = if_exists(disk.read(&folder.join(&file), MAX_RECORD_BYTES));
    let Some(bytes) = read.map_err(|why| in_file(&why))? else {
        // Without its folder, as while a volume is not mounted, a missing file says nothing.
        return disk.info(&folder.join(ROOMS)).map(|_| None).map_err(|why| in_file(&why));
    };
    let record = Record::decode(&bytes, room).map_err(|why| in_file(&why))?;
    // A name is joined to the folder's path, so it must be one that a relay has made.
    match record
        .matches
        .iter()
        .flat_map(|it| &it.logs)
        .find(|log| names::room_of_log(log).is_none())
    {
        Some(other) => Err(in_file(&format_args!("{other} is no log's name"))),
        None => Ok(Some(record)),
    }
}

/// Replaces a finished log by its gzip, unless that has been done or it has been removed.
fn zip(disk: &impl Disk, plain: &Path) -> io::Result<()> {
    let Some(info) = if_exists(disk.info(plain))?.filter(|it| it.bytes <= MAX_PIECE_BYTES) else {
        return Ok(());
    };
    let zipped = names::zipped(plain);
    // A crash has left both forms. Either may have been damaged since, so both stay.
    if if_exists(disk.info(&zipped))?.is_some() {
        return Ok(());
    }
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(&disk.read(plain, MAX_PIECE_BYTES)?)?;
    let (bytes, draft) = (encoder.finish()?, names::draft(&zipped));
    if_exists(disk.remove(&draft))?;
    let written = disk.create(&draft, &bytes, info.is_private).and_then(|()| {
        disk.sync(std::slice::from_ref(&draft))?;
        disk.rename(&draft, &zipped)
    });
    written.inspect_err(|_| _ = disk.remove(&draft))?;
    // The rename is synced before the plain file goes, so that a power cut cannot lose both.
    disk.sync(&Vec::from_iter(plain.parent().map(Path::to_owned)))?;
    if_exists(disk.remove(plain)).map(drop)
}
