//! Taking in and checking an uploaded snapshot, which for a large one takes longer than a tick can wait.

use tickwire_protocol::wire::{Assembler, Part};
use tickwire_sim::{Invalid, Snapshot, StateBytes, StateHash};

use crate::ConnectionId;
use crate::limits::MAX_QUICK_UNZIP_BYTES;

/// What has arrived of one upload.
#[derive(Default)]
pub(crate) struct Intake {
    parts: Assembler,
    bytes: usize,
    is_whole: bool,
}

impl Intake {
    pub fn held_bytes(&self) -> usize {
        self.bytes
    }

    /// Adds a part, and returns the check to make if it was the last.
    pub fn add(
        &mut self,
        part: &Part,
        from: ConnectionId,
        hash: StateHash,
        max_bytes: usize,
    ) -> Result<Option<Unzip>, Invalid> {
        // An empty part counts too, so that an upload ends.
        self.bytes += part.bytes.len().max(64);
        if self.is_whole {
            return Err(Invalid::new("a snapshot was sent twice"));
        }
        if self.bytes > max_bytes + (Snapshot::MAX_BYTES - StateBytes::MAX_BYTES) {
            return Err(Invalid::new(format_args!("a snapshot was larger than {max_bytes} bytes")));
        }
        let whole = self.parts.add(part)?;
        self.is_whole = whole.is_some();
        Ok(whole.map(|snapshot| Unzip { from, snapshot, hash, max_bytes }))
    }
}

/// An uploaded snapshot, and what to check it against.
#[derive(Debug)]
pub struct Unzip {
    pub(crate) from: ConnectionId,
    pub(crate) snapshot: Snapshot,
    pub(crate) hash: StateHash,
    pub(crate) max_bytes: usize,
}

/// An upload, and whether it is sound. `None` means that there was no time to find out.
pub struct Verdict(pub(crate) Unzip, pub(crate) Option<Result<(), Invalid>>);

impl Unzip {
    /// Unzips and checks the upload.
    pub fn run(self) -> Verdict {
        let opened = self.snapshot.open_within(self.hash, self.max_bytes);
        Verdict(self, Some(opened.map(drop)))
    }

    /// Skips the check, so that the room asks for the upload again.
    pub fn skip(self) -> Verdict {
        Verdict(self, None)
    }

    /// Runs the check on this thread, unless the upload is large and `may_defer` is set.
    pub(crate) fn run_or_defer(mut self, may_defer: bool) -> Result<Verdict, Self> {
        // A gzip ends with the size of its contents. One that understates it is held to that.
        let zipped = self.snapshot.as_bytes();
        let claimed = zipped.last_chunk().map_or(0, |size| u32::from_le_bytes(*size) as usize);
        if may_defer && claimed.max(zipped.len()) > MAX_QUICK_UNZIP_BYTES {
            return Err(self);
        }
        if may_defer {
            self.max_bytes = self.max_bytes.min(MAX_QUICK_UNZIP_BYTES);
        }
        Ok(self.run())
    }
}
