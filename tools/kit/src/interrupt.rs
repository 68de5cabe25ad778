//! Ctrl-C and SIGTERM, as a flag that loops look at.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From now on the first signal asks for a clean end, and a second ends the process at once.
pub fn catch() -> Result<()> {
    let on_signal = || {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    };
    ctrlc::set_handler(on_signal).context("cannot catch Ctrl-C")
}

pub fn requested() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}
