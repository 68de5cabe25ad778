//! One log's file: its name, and its two forms.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use tickwire_protocol::Label;

use crate::limits::MAX_LOG_FILE_BYTES;

/// Makes `ROOM-YYYYMMDD-HHMMSS.jsonl`, with a number added if that has been used.
pub fn create(folder: &Path, room: &Label) -> io::Result<(PathBuf, File)> {
    let stem = format!("{room}-{}", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"));
    let mut path = folder.join(format!("{stem}.jsonl"));
    for number in 2.. {
        // The zipped one appears before the plain one goes, so it is looked for second.
        if !path.exists() && !zipped(&path).exists() {
            match File::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                created => return Ok((path, created?)),
            }
        }
        // An underscore sorts after the dot, so that the names stay in order.
        path = folder.join(format!("{stem}_{number:02}.jsonl"));
    }
    unreachable!("a folder cannot hold every number")
}

/// Whether a relay made this name, so that the file is not one that somebody keeps there.
pub fn is_log(name: &str) -> bool {
    let stem = || {
        let stem = name.strip_suffix(".gz").unwrap_or(name).strip_suffix(".jsonl")?;
        let (rest, time) = stem.rsplit_once('-')?;
        Some((rest.rsplit_once('-')?.1, time.split_once('_').unwrap_or((time, "00"))))
    };
    stem().is_some_and(|(date, (time, number))| {
        (date.len(), time.len()) == (8, 6)
            && [date, time, number].concat().bytes().all(|byte| byte.is_ascii_digit())
    })
}

pub fn zipped(path: &Path) -> PathBuf {
    path.with_added_extension("gz")
}

/// The text of a log, in whichever form it has by now.
pub fn read(path: &Path) -> io::Result<String> {
    let file: Box<dyn Read> = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            Box::new(GzDecoder::new(File::open(zipped(path))?))
        }
        file => Box::new(file?),
    };
    // A log runs on past its limit until the next snapshot.
    let most = 2 * MAX_LOG_FILE_BYTES;
    let text = io::read_to_string(file.take(most))?;
    if text.len() as u64 == most { Err(io::Error::other("it is too large")) } else { Ok(text) }
}

/// Replaces a finished log by its gzip, unless that has been done or it has been removed.
pub fn zip(path: &Path) -> io::Result<()> {
    let mut plain = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        file => file?,
    };
    let draft = path.with_file_name(format!(".zipping-{}", std::process::id()));
    let mut write = || {
        let mut encoder = GzEncoder::new(File::create(&draft)?, Compression::default());
        io::copy(&mut plain, &mut encoder)?;
        let file = encoder.finish()?;
        file.set_modified(plain.metadata()?.modified()?)?;
        // Or a power cut could leave neither form.
        file.sync_all()?;
        fs::rename(&draft, zipped(path))
    };
    write().inspect_err(|_| _ = fs::remove_file(&draft))?;
    fs::remove_file(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_relay_s_own_names_count_as_logs() {
        let folder = tempfile::tempdir().unwrap();
        for _ in 0..3 {
            let (path, _) = create(folder.path(), &"a_b-1".parse().unwrap()).unwrap();
            zip(&path).unwrap();
            assert!(
                [zipped(&path), path]
                    .iter()
                    .all(|path| is_log(path.file_name().unwrap().to_str().unwrap()))
            );
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
        for name in ["final.jsonl", "a-20260101-120000-best.jsonl", "a-20260101-120000.jsonl.bak"] {
            assert!(!is_log(name), "{name}");
        }
    }
}
