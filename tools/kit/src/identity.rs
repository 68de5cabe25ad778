//! The secret that makes a player the same one in every room, each time that they come.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Result, bail};
use tickwire_protocol::Header;
use tickwire_sim::{Name, PlayerId};

/// Windows that are open at once under one name, each of which is another player.
const MAX_WINDOWS: u32 = 64;

pub struct Identity {
    pub secret: [u8; 16],
    /// The one that version 1 kept for this name in this room.
    pub former_secret: Option<[u8; 16]>,
    /// Locked while it is in use.
    _file: File,
}

impl Identity {
    /// The secret for this name. It depends on no relay and no room, so that a saved game knows its
    /// players wherever it is resumed. `fresh` becomes it if there is none yet.
    pub fn load(folder: &Path, header: &Header, name: &Name, fresh: [u8; 16]) -> Result<Self> {
        fs::create_dir_all(folder)?;
        // A hash, since a name is no safe part of a path.
        let stem = PlayerId::of(name.as_str().as_bytes());
        let former_stem =
            PlayerId::of(format!("{} {} {name}", header.game, header.room).as_bytes());
        let mut options = OpenOptions::new();
        options.read(true).write(true).create(true);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        for window in 1..=MAX_WINDOWS {
            let mut file = options.open(folder.join(format!("player-{stem}-{window}")))?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => continue,
                locked => locked?,
            }
            let mut secret = fresh;
            if file.metadata()?.len() == 0 {
                file.write_all(&secret)?;
                file.sync_all()?;
            } else {
                file.read_exact(&mut secret)?;
            }
            let former = fs::read(folder.join(format!("{former_stem}-{window}")));
            let former_secret = former.ok().and_then(|bytes| bytes.try_into().ok());
            return Ok(Self { secret, former_secret, _file: file });
        }
        bail!("{MAX_WINDOWS} windows are open under that name already")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_player_keeps_their_secret_and_a_second_window_gets_another() {
        let folder = tempfile::tempdir().unwrap();
        let header = r#"{"room":"den","game":"tag","rules":1,"rate":1,"seats":1,"check_every":1}"#;
        let header = serde_json::from_str(header).unwrap();
        let load = |name: &str, fresh| {
            Identity::load(folder.path(), &header, &name.parse().unwrap(), [fresh; 16]).unwrap()
        };
        let (first, second, other) = (load("../ada", 1), load("../ada", 2), load("bo", 3));
        assert_eq!([first.secret[0], second.secret[0], other.secret[0]], [1, 2, 3]);
        drop(first);
        assert_eq!(load("../ada", 4).secret, [1; 16]);
    }
}
