//! Fuzz targets for everything that Tickwire reads from a network or a file.
//!
//! Each module has `run`, which takes one input and panics on a fault, and `seeds`, which makes
//! inputs out of simulated matches. No target opens a socket. `tools/lab/fuzz/run` runs them all.

pub mod client;
pub mod codec;
pub mod datagram;
mod extremes;
pub mod handshake;
pub mod hub;
pub mod link;
mod matches;
mod script;
pub mod snapshot;
pub mod stream;

use std::{env, fs, path::Path};

use tickwire_protocol::Line;

pub use extremes::{Numbers, mutate};

/// Writes a target's seeds to the folder that `TICKWIRE_FUZZ_CORPUS` names, if it is set.
pub fn sow(seeds: fn() -> Vec<Vec<u8>>) {
    let Some(folder) = env::var_os("TICKWIRE_FUZZ_CORPUS") else { return };
    for (index, seed) in seeds().iter().enumerate() {
        let path = Path::new(&folder).join(format!("seed-{index}"));
        fs::write(&path, seed).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    }
}

/// Whatever its writer was told, a log must read back as it was written.
fn check_line(line: &Line) {
    let text = line.to_json();
    assert_eq!(Line::parse(&text).as_ref().map(Option::as_ref), Ok(Some(line)), "{text}");
}
