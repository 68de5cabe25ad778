//! What a log may ask of its reader. `docs/stream.md` lists these too.

/// The most text in a row that is no line of a stream, not counting one line cut short. It holds
/// a long terminal session above a capture, and ends the reading of an endless file.
pub const MAX_JUNK_BYTES: usize = 1 << 20;

/// The most ticks from one tick line to the next. Every check tick has a line, so a recorded gap
/// is a tenth of this at most, and a mistyped tick is refused instead of simulated for years.
pub const MAX_GAP_TICKS: u64 = 1_000_000;

/// How long after its tick, in the match's time, a check or a snapshot may be written. A relay
/// settles them within seconds.
pub const MAX_DELAY_S: u64 = 300;

/// The most text held while waiting for checks and snapshots. It holds five minutes of 255 busy
/// players, or five of the largest snapshots.
pub const MAX_HELD_BYTES: u64 = 64 << 20;

/// The most parts on a timeline, which keeps each one's header. A part is a restart or a reconnect.
pub const MAX_PARTS: usize = 10_000;

/// How many states a timeline keeps at even distances, for logs that have no snapshots.
pub const SPACED_KEYFRAMES: u64 = 64;

/// The most ticks in a desync report. A room syncs every 30 s, and stops after ten minutes without.
pub const MAX_REPORT_TICKS: u64 = 1_000_000;

/// The most differences listed between two states: a screenful.
pub const MAX_FIELDS: usize = 20;

/// The most differing items listed from one list, so that it does not crowd the others out.
pub const MAX_FIELDS_PER_LIST: usize = 5;

/// The longest stretch of a list that is searched for insertions, which can cost its square.
pub const MAX_ALIGNED_ITEMS: usize = 2048;

/// How much of a value is quoted, so that it fits a line.
pub const MAX_QUOTED_CHARS: usize = 60;

/// How much is printed of a tick's line, or of other text from a report.
pub const MAX_LINE_CHARS: usize = 400;

/// How many ticks' events are printed when the first bad tick lies in a range.
pub const MAX_SUSPECT_TICKS: usize = 10;
