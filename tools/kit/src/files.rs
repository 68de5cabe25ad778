//! Where the program's files are, and opening a user's.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// One of Tickwire's folders or files in the user's data directory.
pub fn data_folder(name: &str) -> Option<PathBuf> {
    Some(dirs::data_dir()?.join("tickwire").join(name))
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
