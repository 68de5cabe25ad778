//! The file that holds a relay's lasting key.

use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use tickwire_protocol::RelaySecret;

/// Far more than a key and its line ending.
const MAX_BYTES: u64 = 1024;

pub fn random() -> io::Result<RelaySecret> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(io::Error::other)?;
    Ok(RelaySecret::new(bytes))
}

/// Reads the key, after making one that only the file's owner can read if there is no file.
pub fn load_or_create(path: &Path) -> io::Result<RelaySecret> {
    if !path.try_exists()? {
        let folder = path.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        // It gets its name once it is whole, and another relay may have been quicker.
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(draft, "{}", random()?.to_text())?;
        draft.as_file().sync_all()?;
        match draft.persist_noclobber(path) {
            Err(failed) if failed.error.kind() != ErrorKind::AlreadyExists => {
                return Err(failed.error);
            }
            _ => tracing::info!(file = %path.display(), "the relay's key is made"),
        }
    }
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
    String::from_utf8_lossy(&bytes).parse().map_err(io::Error::other)
}
