//! A log that was dropped on the page.

use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};

use tickwire_replay::Timeline;
use tickwire_sim::Invalid;
use tickwire_ui::{ReplayScreen, Views};

/// A page has no disk, so the text is held in memory. This is a day of a full room of Snake.
const MAX_TEXT_BYTES: usize = 256 << 20;

pub fn open(log: &[u8], views: &Views) -> Result<ReplayScreen, Invalid> {
    let timeline = Timeline::spool(views.games(), log, Scratch::default());
    ReplayScreen::new(timeline.map_err(Invalid::new)?, views)
}

#[derive(Default)]
struct Scratch(Cursor<Vec<u8>>);

impl Write for Scratch {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.get_ref().len() + bytes.len() > MAX_TEXT_BYTES {
            let limit_mib = MAX_TEXT_BYTES >> 20;
            return Err(io::Error::other(format!("a page holds at most {limit_mib} MiB of text")));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Scratch {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for Scratch {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}
