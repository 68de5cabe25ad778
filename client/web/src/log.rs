//! A log that was dropped on the page.

use std::io::{Cursor, ErrorKind, Read};

use flate2::read::MultiGzDecoder;
use tickwire_replay::Timeline;
use tickwire_sim::Invalid;
use tickwire_ui::{ReplayScreen, Views};

/// A page has no disk, so the text is held in memory. This is many hours of a full room.
const MAX_TEXT_BYTES: usize = 256 << 20;

/// `Timeline::spool` takes the same forms, but its decoder brings the tables of every legacy
/// encoding, which are a quarter of the download.
pub fn open(log: Vec<u8>, views: &Views) -> Result<ReplayScreen, Invalid> {
    let text = to_utf8(if log.starts_with(&[0x1f, 0x8b]) { gunzip(&log)? } else { log });
    let timeline = Timeline::open(views.games(), Cursor::new(text)).map_err(Invalid::new)?;
    ReplayScreen::new(timeline, views)
}

fn gunzip(log: &[u8]) -> Result<Vec<u8>, Invalid> {
    let (mut decoder, mut text) =
        (MultiGzDecoder::new(log).take(MAX_TEXT_BYTES as u64), Vec::new());
    match decoder.read_to_end(&mut text) {
        // An early end is how a killed writer leaves its log.
        Err(error) if error.kind() != ErrorKind::UnexpectedEof => {
            Err(Invalid::new(format_args!("cannot unzip the log: {error}")))
        }
        _ if decoder.limit() == 0 => Err(Invalid::new(format_args!(
            "a page opens logs of under {} MiB of text",
            MAX_TEXT_BYTES >> 20
        ))),
        _ => Ok(text),
    }
}

fn to_utf8(text: Vec<u8>) -> Vec<u8> {
    let from_utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(unit));
        String::from_utf16_lossy(&units).into_bytes()
    };
    match text.as_slice() {
        [0xef, 0xbb, 0xbf, rest @ ..] => rest.to_vec(),
        [0xff, 0xfe, rest @ ..] => from_utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => from_utf16(rest, u16::from_be_bytes),
        _ => text,
    }
}
