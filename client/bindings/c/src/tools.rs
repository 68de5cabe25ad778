//! The command line.

use std::ffi::{CStr, c_char, c_int};
use std::io::Write;
use std::sync::Arc;

use tickwire_protocol::unwind;

use crate::TwGame;
use crate::game::Foreign;

/// Runs Tickwire's command line for a game, and returns its exit code: `bots`, `relay`, `verify`,
/// `state`, `check`, `diff`, `referee` and the rest. It takes over Ctrl-C. `check` starts the whole
/// program again many times, so call this first thing in `main`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tw_main(
    game: *const TwGame,
    argc: c_int,
    argv: *const *const c_char,
) -> c_int {
    let run = || {
        let argument = |index| {
            unsafe { CStr::from_ptr(*argv.add(index)) }.to_string_lossy().into_owned().into()
        };
        let count = if argv.is_null() { 0 } else { argc.try_into().unwrap_or(0) };
        take_over_signals();
        Ok(tickwire::run_dyn(
            Arc::new(unsafe { Foreign::new(game) }?),
            Foreign::think,
            (0..count).map(argument),
        ))
    };
    unwind::catch(run).flatten().map_or_else(
        |why| {
            _ = writeln!(std::io::stderr(), "error: {why}");
            2
        },
        c_int::from,
    )
}

/// A runtime such as .NET's would otherwise end the process while bots say goodbye. A closed pipe
/// is an error to report, as it is in a Rust program.
fn take_over_signals() {
    #[cfg(unix)]
    for (signal, action) in [
        (libc::SIGINT, libc::SIG_DFL),
        (libc::SIGTERM, libc::SIG_DFL),
        (libc::SIGPIPE, libc::SIG_IGN),
    ] {
        // SAFETY: neither action runs any code.
        unsafe { libc::signal(signal, action) };
    }
}
