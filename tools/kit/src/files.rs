//! Where the program's files are, and opening a user's.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// One of Tickwire's folders or files in the user's data directory.
pub fn data_folder(name: &str) -> Option<PathBuf> {
    Some(dirs::data_dir()?.join("tickwire").join(name))
}

/// Writes a log to a new file in `folder`, which only its owner can read.
pub fn keep_log(folder: &Path, prefix: &str, text: &str) -> Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().prefix(prefix).suffix(".jsonl").tempfile_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file.keep()?.1)
}

/// Opens a log, or standard input for `-`, and gives its size if it has one.
pub fn open_log(path: &Path) -> Result<(Box<dyn Read>, Option<u64>)> {
    if path == Path::new("-") {
        return Ok((Box::new(io::stdin().lock()), None));
    }
    let file = File::open(path).context("cannot open the file")?;
    let bytes =
        file.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
    Ok((Box::new(file), bytes))
}
