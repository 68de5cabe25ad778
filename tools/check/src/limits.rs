//! How much work a check does. `docs/determinism.md` lists those that an author meets.

use std::time::Duration;

use tickwire_sim::Tick;

/// One match of each size of crowd.
pub const DEFAULT_MATCHES: u32 = 4;
/// Half a minute of play at the usual rate. Each tick is simulated about nine times.
pub const DEFAULT_TICKS: Tick = 1000;
/// A match is held in memory. This is over nine hours at the usual rate.
pub const MAX_TICKS: Tick = 1_000_000;

/// A step that takes this long, twice, is taken never to end. It is a hundred frames and more.
pub const DEFAULT_PATIENCE: Duration = Duration::from_secs(3);
/// The same for all but a step: the program's start, `Game::new`, and the bots.
pub const SETUP_PATIENCE: Duration = Duration::from_secs(300);
/// How often a child process is looked at. Most end within a few of these.
pub const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// A slow run waits this long before the match, and as long again within it, so that even a clock
/// that counts whole seconds moves on.
pub const SLOW_WAIT: Duration = Duration::from_millis(1050);
/// How many bytes of states a child process hands back. If those that differ are past that, the
/// runs are repeated.
pub const MAX_KEPT_BYTES: usize = 16 << 20;
/// Looking for floats costs more than a step, so it is done on every so many ticks. Being prime,
/// the number falls in step with no usual period.
pub const FLOAT_SEARCH_EVERY: Tick = 7;

/// How many processes must agree before a result counts as repeatable. A toss of a coin passes
/// once in 256 times.
pub const REPEATS: usize = 8;
/// How many times one process plays a match, to see how a result varies.
pub const ROUNDS: usize = 16;
/// How far experiments and logs run past the first bad tick, so that a fault which shows by
/// chance shows again.
pub const TICKS_PAST: Tick = 64;

/// The most runs, and the most ticks over all of them, spent on shrinking a log.
pub const MAX_SHRINK_RUNS: usize = 150;
/// See [`MAX_SHRINK_RUNS`].
pub const MAX_SHRINK_TICKS: Tick = 30_000;

/// How many random values are offered to a command type before giving up on one command.
pub const MAX_ATTEMPTS: usize = 200;
/// How much of a panic's message, or of a tick's events, is quoted.
pub const MAX_LINE_CHARS: usize = 400;
