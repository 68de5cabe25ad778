//! A log that was dropped on the page.

use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};

use tickwire_replay::{Games, Timeline};
use tickwire_sim::Invalid;
use tickwire_ui::ReplayScreen;

/// A page has no disk, so the text is held in memory. This is many hours of a full room.
const MAX_TEXT_MIB: u64 = 256;

pub fn open(log: &[u8], games: &Games) -> Result<ReplayScreen, Invalid> {
    let timeline = Timeline::spool(games, log, Memory::default()).map_err(Invalid::new)?;
    ReplayScreen::new(timeline, games)
}

/// A file in memory, up to the limit.
#[derive(Default)]
struct Memory(Cursor<Vec<u8>>);

impl Write for Memory {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.position() + bytes.len() as u64 >= MAX_TEXT_MIB << 20 {
            return Err(io::Error::other(format!(
                "a page opens logs of under {MAX_TEXT_MIB} MiB of text"
            )));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Memory {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for Memory {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}
