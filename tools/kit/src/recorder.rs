//! The file that `--record` writes.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use flate2::{Compression, write::GzEncoder};
use tickwire_protocol::Line;

/// Lines are written in batches this far apart, which is the most that a crash loses.
const BATCH_PAUSE: Duration = Duration::from_millis(200);
/// Minutes of play. If the disk falls further behind, the frame waits rather than lose lines.
const MAX_UNWRITTEN_LINES: usize = 16_384;
#[cfg(unix)]
const OWNER_ONLY: u32 = 0o600;

/// Writes in a thread of its own, so that the disk costs no frames.
pub struct Recorder {
    lines: SyncSender<Line>,
    writer: JoinHandle<Result<()>>,
}

impl Recorder {
    /// A name that ends in `.gz` is gzipped. Only its owner can read a `private` file.
    pub fn create(path: &Path, private: bool) -> Result<Self> {
        let failed = format!("cannot record to {}", path.display());
        let file = open_empty(path, private).context(failed.clone())?;
        let gzip = path.extension().is_some_and(|extension| extension == "gz");
        let (lines, queue) = mpsc::sync_channel(MAX_UNWRITTEN_LINES);
        let writer = thread::Builder::new().name("recorder".into()).spawn(move || {
            let written = if gzip {
                write_all(&queue, GzEncoder::new(file, Compression::default()))
                    .and_then(GzEncoder::finish)
            } else {
                write_all(&queue, file)
            };
            written.map(drop).context(failed).inspect_err(|error| tracing::error!("{error:#}"))
        })?;
        Ok(Self { lines, writer })
    }

    pub fn write(&self, line: Line) {
        // A writer that has failed has said so, and `finish` returns its error.
        let _ = self.lines.send(line);
    }

    pub fn finish(self) -> Result<()> {
        drop(self.lines);
        self.writer.thread().unpark();
        self.writer.join().map_err(|_| anyhow!("the recording's thread panicked"))?
    }
}

#[cfg_attr(not(unix), allow(unused_variables))]
fn open_empty(path: &Path, private: bool) -> Result<File> {
    let mut options = OpenOptions::new();
    options.append(true).create(true);
    // A new file is private from the start, since whoever opens it early could read on.
    #[cfg(unix)]
    if private {
        options.mode(OWNER_ONLY);
    }
    let file = options.open(path)?;
    ensure!(
        file.metadata()?.len() == 0,
        "it already holds something: remove it, or choose another name"
    );
    // The file may have been there already. A device or a pipe is shared, and keeps its mode.
    #[cfg(unix)]
    if private && file.metadata()?.is_file() {
        file.set_permissions(PermissionsExt::from_mode(OWNER_ONLY))
            .context("the room has a password, and the file cannot be made private")?;
    }
    Ok(file)
}

fn write_all<W: Write>(queue: &mpsc::Receiver<Line>, mut out: W) -> io::Result<W> {
    while let Ok(first) = queue.recv() {
        let batch: String = std::iter::once(first)
            .chain(queue.try_iter())
            .map(|line| line.to_json() + "\n")
            .collect();
        out.write_all(batch.as_bytes())?;
        out.flush()?;
        thread::park_timeout(BATCH_PAUSE);
    }
    Ok(out)
}
