//! Ctrl-C, SIGTERM and SIGHUP, as a flag that loops look at.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};

static LISTENING: AtomicBool = AtomicBool::new(false);
static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// From now on the first signal asks for a clean end, and a second Ctrl-C or SIGTERM ends the
/// process at once. A SIGHUP that is being ignored, as under `nohup`, stays ignored.
pub fn catch() -> Result<()> {
    // With two listeners, one signal would count twice.
    if LISTENING.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    listen().context("cannot catch Ctrl-C")
}

pub fn requested() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

fn interrupt() {
    if INTERRUPTED.swap(true, Ordering::Relaxed) {
        std::process::exit(130);
    }
}

#[cfg(not(unix))]
fn listen() -> Result<()> {
    Ok(ctrlc::set_handler(interrupt)?)
}

#[cfg(unix)]
fn listen() -> Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    if !is_ignored(SIGHUP) {
        signals.add_signal(SIGHUP)?;
    }
    std::thread::Builder::new().name("signals".into()).spawn(move || {
        for signal in signals.forever() {
            match signal {
                // A closing terminal can send two hang-ups, so one never cuts the clean end short.
                SIGHUP => INTERRUPTED.store(true, Ordering::Relaxed),
                _ => interrupt(),
            }
        }
    })?;
    Ok(())
}

/// Neither the standard library nor signal-hook can read how a signal is handled.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: All zeros is a valid `sigaction`. Given no new action, the call only fills in `old`.
    unsafe {
        let mut old: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut old) == 0
            && old.sa_sigaction == libc::SIG_IGN
    }
}
