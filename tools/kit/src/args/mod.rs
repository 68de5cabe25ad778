//! Options that several commands share.

mod client;
mod limits;
mod relay;
mod room;

use std::fs::File;
use std::io::{self, Read};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tickwire_protocol::Password;

pub use client::ClientArgs;
pub use relay::{AdminArgs, DEFAULT_INSPECT, RelayArgs};
pub use room::{RoomArgs, Wish, given_settings, setting};

/// One of Tickwire's folders or files in the user's data directory.
pub fn data_folder(name: &str) -> Option<PathBuf> {
    Some(dirs::data_dir()?.join("tickwire").join(name))
}

pub fn socket_address(text: &str) -> Result<SocketAddr> {
    let found = std::net::ToSocketAddrs::to_socket_addrs(text).ok();
    let address = found.and_then(|addresses| addresses.min_by_key(SocketAddr::is_ipv6));
    address.context("expected HOST:PORT, such as 127.0.0.1:12346")
}

/// It is read here, since clap would print one that it refuses.
pub fn admin_token(text: &str) -> Result<Password> {
    let token = text.parse().ok().filter(|_| text.trim() == text);
    token.context(
        "an admin token has 1 to 128 characters, no control characters, and no space at its ends",
    )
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
