//! A log file for each room, written by a thread of its own so that no disk holds up a tick.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use bytes::Bytes;
use tickwire_protocol::{Label, Line};

use crate::limits::MAX_UNWRITTEN_BYTES;

/// Lines are written in batches this far apart, which is the most that a crash loses.
const BATCH_PAUSE: Duration = Duration::from_millis(200);

pub struct Logs {
    writer: Option<(mpsc::Sender<Job>, JoinHandle<()>)>,
    unwritten_bytes: Arc<AtomicUsize>,
    /// Rooms whose lines have been dropped because the disk fell behind.
    interrupted: BTreeSet<Label>,
}

enum Job {
    Line(Label, Bytes),
    Close(Label),
}

impl Logs {
    pub fn in_folder(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        // Finds out now, rather than in mid-match, whether the folder can be written to.
        tempfile::tempfile_in(folder)?;
        let mut files = Files { folder: folder.to_owned(), rooms: BTreeMap::new() };
        Self::start(move |batch| files.write(batch))
    }

    fn start(mut write: impl FnMut(Vec<Job>) + Send + 'static) -> io::Result<Self> {
        let (jobs, queue) = mpsc::channel();
        let unwritten_bytes = Arc::new(AtomicUsize::new(0));
        let unwritten = unwritten_bytes.clone();
        let thread = thread::Builder::new().name("logs".into()).spawn(move || {
            while let Ok(first) = queue.recv() {
                let batch: Vec<Job> = std::iter::once(first).chain(queue.try_iter()).collect();
                let bytes = batch.iter().map(Job::weight).sum();
                write(batch);
                unwritten.fetch_sub(bytes, Ordering::Relaxed);
                thread::park_timeout(BATCH_PAUSE);
            }
        })?;
        Ok(Self { writer: Some((jobs, thread)), unwritten_bytes, interrupted: BTreeSet::new() })
    }

    /// Queues a line. While the disk is too far behind, lines are dropped instead.
    pub fn write(&mut self, room: &Label, line: Bytes) {
        if self.interrupted.contains(room) {
            return;
        }
        if self.unwritten_bytes.load(Ordering::Relaxed) > MAX_UNWRITTEN_BYTES {
            tracing::error!("room {room}: the disk cannot keep up, so its log will have a gap");
            self.interrupted.insert(room.clone());
            return;
        }
        self.queue(Job::Line(room.clone(), line));
    }

    /// Once the disk has caught up, starts another part in each log that has a gap.
    pub fn mend(&mut self, lines_so_far: impl Fn(&Label) -> Option<Vec<Line>>) {
        while self.unwritten_bytes.load(Ordering::Relaxed) < MAX_UNWRITTEN_BYTES / 2
            && let Some(room) = self.interrupted.pop_first()
        {
            for line in lines_so_far(&room).into_iter().flatten() {
                self.queue(Job::Line(room.clone(), line.to_json().into()));
            }
        }
    }

    pub fn close(&mut self, room: Label) {
        self.interrupted.remove(&room);
        self.queue(Job::Close(room));
    }

    fn queue(&self, job: Job) {
        self.unwritten_bytes.fetch_add(job.weight(), Ordering::Relaxed);
        if let Some((jobs, _)) = &self.writer {
            // This fails only after the writer has panicked, and the game goes on without it.
            let _ = jobs.send(job);
        }
    }
}

impl Drop for Logs {
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.writer.take() {
            drop(jobs);
            thread.thread().unpark();
            let _ = thread.join();
        }
    }
}

impl Job {
    fn weight(&self) -> usize {
        size_of::<Self>() + if let Self::Line(_, line) = self { line.len() } else { 0 }
    }
}

struct Files {
    folder: PathBuf,
    rooms: BTreeMap<Label, RoomLog>,
}

/// Its file is opened for each batch, so that a thousand rooms hold no descriptors.
#[derive(Default)]
struct RoomLog {
    path: Option<PathBuf>,
    lines: u64,
    unwritten: Vec<u8>,
    failed: bool,
}

impl Files {
    fn write(&mut self, batch: Vec<Job>) {
        for job in batch {
            match job {
                Job::Line(room, line) => {
                    let log = self.rooms.entry(room).or_default();
                    log.lines += 1;
                    log.unwritten.extend(line.iter().chain(b"\n"));
                }
                Job::Close(room) => {
                    if let Some(mut log) = self.rooms.remove(&room) {
                        log.flush(&self.folder, &room);
                    }
                }
            }
        }
        self.rooms.iter_mut().for_each(|(room, log)| log.flush(&self.folder, room));
    }
}

impl RoomLog {
    fn flush(&mut self, folder: &Path, room: &Label) {
        // A room in which nothing has happened leaves no file.
        if self.unwritten.is_empty() || self.lines < 2 {
            return;
        }
        let text = std::mem::take(&mut self.unwritten);
        if !self.failed
            && let Err(error) = self.open(folder, room).and_then(|mut file| file.write_all(&text))
        {
            tracing::error!("room {room}: its log has stopped, and play goes on without: {error}");
            self.failed = true;
        }
    }

    fn open(&mut self, folder: &Path, room: &Label) -> io::Result<File> {
        if let Some(path) = &self.path {
            return OpenOptions::new().append(true).open(path);
        }
        let stem = format!("{room}-{}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"));
        let mut path = folder.join(format!("{stem}.jsonl"));
        for number in 2.. {
            match File::create_new(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                    path = folder.join(format!("{stem}-{number}.jsonl"));
                }
                created => {
                    let file = created?;
                    tracing::info!("room {room} is logged to {}", path.display());
                    self.path = Some(path);
                    return Ok(file);
                }
            }
        }
        unreachable!("a folder cannot hold every number")
    }
}

#[cfg(test)]
mod tests {
    use tickwire_sim::StateHash;

    use super::*;

    #[test]
    fn a_stuck_disk_costs_a_gap_in_the_log_and_no_waiting() {
        let (release, stuck) = mpsc::channel::<()>();
        let (written, lines) = mpsc::channel();
        let mut logs = Logs::start(move |batch| {
            let _ = stuck.recv();
            batch.into_iter().for_each(|job| written.send(job).unwrap());
        })
        .unwrap();
        let room: Label = "slow".parse().unwrap();
        let mebibyte = Bytes::from(vec![b'x'; 1 << 20]);
        (0..1000).for_each(|_| logs.write(&room, mebibyte.clone()));
        logs.mend(|_| unreachable!("the disk is still stuck"));

        drop(release);
        let kept = MAX_UNWRITTEN_BYTES >> 20;
        assert_eq!(lines.iter().take(kept).count(), kept);
        let restart = Line::Check(1, StateHash::of(b""));
        while !logs.interrupted.is_empty() {
            logs.mend(|_| Some(vec![restart.clone()]));
        }
        drop(logs);
        let rest: Vec<Job> = lines.iter().collect();
        assert!(matches!(&rest[..], [Job::Line(_, line)] if *line == restart.to_json()));
    }
}
