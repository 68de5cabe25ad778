//! The names of a folder's files.
//!
//! ```text
//! ROOM-YYYYMMDD-HHMMSS.jsonl[.gz]          a log
//! .rooms/ROOM-YYYYMMDD-HHMMSS.jsonl.sums   its checksums, while a record names it
//! .rooms/HEX.json                          a room's record
//! .rooms/HEX.NAME.jsonl                    one of its saves
//! ```
//!
//! HEX is the room's name in hexadecimal, since some systems ignore a name's case or reserve it.

use std::path::{Path, PathBuf};

use tickwire_protocol::Label;

use crate::store::backend::Piece;
use crate::store::record::{UnixTime, rfc3339};

/// The folder, among the logs, of all that is no log.
pub const ROOMS: &str = ".rooms";

/// The `attempt`th name for a log that begins at `now`, counting from 1.
pub fn log(room: &Label, now: UnixTime, attempt: u32) -> String {
    let time = rfc3339(now).replace(['-', ':', 'Z'], "").replace('T', "-");
    // An underscore sorts after the dot, so that the names stay in order.
    let number = if attempt > 1 { format!("_{attempt:02}") } else { String::new() };
    format!("{room}-{time}{number}.jsonl")
}

/// The room of a log, if a relay made this name, so that the file is not one that somebody keeps.
pub fn room_of_log(name: &str) -> Option<Label> {
    let (rest, time) = name.strip_suffix(".jsonl")?.rsplit_once('-')?;
    let ((room, date), (time, number)) =
        (rest.rsplit_once('-')?, time.split_once('_').unwrap_or((time, "0")));
    let is_time = (date.len(), time.len()) == (8, 6)
        && [date, time, number].concat().bytes().all(|byte| byte.is_ascii_digit());
    room.parse().ok().filter(|_| is_time)
}

pub fn zipped(log: &Path) -> PathBuf {
    log.with_added_extension("gz")
}

/// Where a file is written before it gets its name.
pub fn draft(path: &Path) -> PathBuf {
    path.with_file_name(format!(".{}.draft", path.file_name().unwrap_or_default().display()))
}

pub fn sums(log: &str) -> PathBuf {
    Path::new(ROOMS).join(format!("{log}.sums"))
}

pub fn record(room: &Label) -> PathBuf {
    Path::new(ROOMS).join(format!("{}.json", hex::encode(room.as_str())))
}

pub fn save(room: &Label, name: &str) -> PathBuf {
    Path::new(ROOMS).join(format!("{}.{name}.jsonl", hex::encode(room.as_str())))
}

/// The files that a piece can have.
pub fn files(room: &Label, piece: &Piece) -> Vec<PathBuf> {
    match piece {
        Piece::Log(name) => vec![name.into(), zipped(Path::new(name)), sums(name)],
        Piece::Save(name) => vec![save(room, name)],
    }
}

/// Whose a file in `.rooms` is, and the piece that it belongs to. With no piece it is the record.
pub fn in_rooms(name: &str) -> Option<(Label, Option<Piece>)> {
    if let Some(log) = name.strip_suffix(".sums") {
        return Some((room_of_log(log)?, Some(Piece::Log(log.to_owned()))));
    }
    let (digits, rest) = name.split_once('.')?;
    let room = String::from_utf8(hex::decode(digits).ok()?).ok()?.parse().ok()?;
    match rest.strip_suffix(".jsonl") {
        Some(save) => Some((room, Some(Piece::Save(save.to_owned())))),
        None => (rest == "json").then_some((room, None)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_relay_s_own_names_count_as_logs() {
        let room: Label = "a_b-1".parse().unwrap();
        let names = [1, 2, 10].map(|attempt| log(&room, 1_767_268_800, attempt));
        assert_eq!(names[0], "a_b-1-20260101-120000.jsonl");
        assert!(
            names.is_sorted() && names.iter().all(|name| room_of_log(name).as_ref() == Some(&room))
        );
        for name in ["final.jsonl", "a-20260101-120000-best.jsonl", "../a-20260101-120000.jsonl"] {
            assert_eq!(room_of_log(name), None, "{name}");
        }
    }
}
