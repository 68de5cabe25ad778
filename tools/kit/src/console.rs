//! What the program says. Results go to standard output, and everything else to standard error.

use std::ffi::OsString;
use std::io::{self, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::ValueEnum;
use tracing::Level;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::{layer::SubscriberExt, util::SubscriberInitExt};

static IS_JSON: AtomicBool = AtomicBool::new(false);
static INVOCATION: OnceLock<String> = OnceLock::new();

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// A relay keeps a log in the form that it is asked for, and other commands only warn.
pub fn set_up(relay: Option<(Format, Level)>) {
    let level = relay.map_or(Level::WARN, |(_, level)| level);
    let log = tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_target(false)
        .log_internal_errors(false)
        .with_max_level(level);
    // These warn of whatever a stranger sends them, or of each try to reach NATS.
    let noisy = ["quinn", "web_transport", "async_nats"];
    let quiet = Targets::new()
        .with_default(level)
        .with_targets(noisy.map(|noisy| (noisy, LevelFilter::OFF)));
    // An author's own subscriber, if they have set one, stays.
    let _ = match relay {
        Some((Format::Json, _)) => {
            IS_JSON.store(true, Ordering::Relaxed);
            log.json().flatten_event(true).finish().with(quiet).try_init()
        }
        Some((Format::Text, _)) => log.finish().with(quiet).try_init(),
        None => log.without_time().finish().with(quiet).try_init(),
    };
}

pub fn set_invocation(program: Option<&OsString>) {
    program.into_iter().for_each(|it| _ = INVOCATION.set(it.to_string_lossy().into_owned()));
}

/// What the user types to start this program.
pub fn invocation() -> &'static str {
    INVOCATION.get().map_or("tickwire", String::as_str)
}

/// Tells the user something that is no result.
pub fn tell(line: impl std::fmt::Display) {
    if IS_JSON.load(Ordering::Relaxed) {
        tracing::info!("{line}");
    } else {
        let _ = writeln!(io::stderr(), "{line}");
    }
}

pub fn tell_error(error: &anyhow::Error) {
    if IS_JSON.load(Ordering::Relaxed) {
        tracing::error!("{error:#}");
    } else {
        tell(format_args!("error: {error:#}"));
    }
}

/// Prints a result. Unlike `println!`, it does not panic on a closed pipe.
pub fn print(line: impl std::fmt::Display) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}

pub fn print_table<const N: usize>(
    head: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> anyhow::Result<()> {
    let rows = Vec::from_iter(std::iter::once(head.map(String::from)).chain(rows));
    let widths: [_; N] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].len()).max().unwrap_or(0));
    for row in rows {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}"));
        print(Vec::from_iter(cells).join("  ").trim_end())?;
    }
    Ok(())
}

/// How a command that could do its work came out. One that could not returns an error.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Success = 0,
    /// The thing checked is wrong.
    Wrong = 1,
    /// Bad usage, unreadable input or no connection, which has been reported.
    Unable = 2,
}
