//! The limits and timings of a room. `docs/relay.md` lists them for operators.

use std::time::Duration;

/// Rooms in one relay. At the limit a new room replaces the one that has been empty longest.
pub const MAX_ROOMS: usize = 1024;
/// An empty room keeps its name for this long after its last player, against a client that cannot
/// play in it. Otherwise one hello could spoil a name for good.
pub const NAME_KEPT_TIME: Duration = Duration::from_secs(60);
/// Connections in one room: every seat of the largest game, and a crowd.
pub const MAX_MEMBERS: usize = 2048;

/// A player not heard from for this long is away. It is several pings, so that loss does not count.
pub const SILENCE_UNTIL_AWAY: Duration = Duration::from_millis(1500);
/// A connection not heard from for this long is closed.
pub const SILENCE_UNTIL_CLOSED: Duration = Duration::from_secs(15);
/// How many leavers' command counts are remembered, to tell them on their return.
pub const REMEMBERED_LEAVERS: usize = 256;

/// A seat's allowance. It paces a burst, and holds no one up at a human rate.
pub const SEAT_BYTES_PER_SECOND: usize = 4096;
/// The most allowance that a seat can save up, and so its most bytes in one tick.
pub const SEAT_BURST_BYTES: usize = 2048;
/// Charged on top of each command's bytes, which bounds a seat to 64 commands in a tick.
pub const COMMAND_OVERHEAD_BYTES: usize = 32;

/// A relay that was held up for longer than this skips the time instead of sending a burst.
pub const MAX_CLOCK_DEBT: Duration = Duration::from_secs(1);

/// The shortest between two ticks of a paused match, so that coming and going does not run it.
pub const PAUSED_TICK_AT_MOST_EVERY: Duration = Duration::from_secs(1);

/// The longest between two syncs, and so about the most that a newcomer has to simulate.
pub const SYNC_EVERY: Duration = Duration::from_secs(30);
/// The shortest between two syncs.
pub const SYNC_AT_MOST_EVERY: Duration = Duration::from_secs(1);
/// This many bytes of ticks cause a sync too, so that a busy room stays clear of the history limit.
pub const SYNC_AFTER_BYTES: usize = 1 << 20;
/// How long a check waits for the voters who have not reported.
pub const VOTE_TIME: Duration = Duration::from_secs(3);
/// How long a tie waits for its sides to simulate again, which can be [`SYNC_EVERY`] of ticks.
pub const REDO_TIME: Duration = Duration::from_secs(10);
/// How long an upload may take before another client is asked as well.
pub const UPLOAD_PATIENCE: Duration = Duration::from_secs(2);
/// A sync whose snapshot has not arrived by then is given up.
pub const UPLOAD_TIME: Duration = Duration::from_secs(60);

/// How long a client that failed a check waits for a fresh snapshot before it gets the latest.
pub const REPAIR_PATIENCE: Duration = Duration::from_secs(5);
/// A client that fails this many checks within [`FAILURE_MEMORY`] loses ties and causes no syncs.
pub const MAX_FAILURES: usize = 4;
/// See [`MAX_FAILURES`].
pub const FAILURE_MEMORY: Duration = Duration::from_secs(150);
/// The shortest between one client's requests for a sync or a snapshot.
pub const REQUEST_AT_MOST_EVERY: Duration = Duration::from_secs(2);
/// The shortest between two tables of lateness for one client.
pub const LATENESS_AT_MOST_EVERY: Duration = Duration::from_millis(500);

/// History kept from before the latest snapshot, so that a client can reconnect without one.
pub const RESUME_TIME: Duration = Duration::from_secs(20);
/// With this much history since the latest snapshot the clock stops; at twice, the room restarts.
pub const MAX_HISTORY_BYTES: usize = 8 << 20;
/// The same limit in time.
pub const MAX_HISTORY_TIME: Duration = Duration::from_secs(600);

/// Clients over TCP, and again over UDP.
pub const MAX_CONNECTIONS: usize = 8192;
/// A connection that has not sent its request, or then its hello, within this time is closed.
pub const HELLO_TIME: Duration = Duration::from_secs(5);
/// Connections to the inspect port.
#[cfg(feature = "server")]
pub const MAX_INSPECT_READERS: usize = 256;
/// The head of an HTTP request, with room for a proxy's headers and a browser's cookies.
#[cfg(feature = "server")]
pub const MAX_REQUEST_BYTES: usize = 16 << 10;
/// With this much waiting for the disk, logs get a gap.
#[cfg(feature = "server")]
pub const MAX_UNWRITTEN_BYTES: usize = 64 << 20;

/// Clients at once who are uploading a saved game to create a room from.
pub const MAX_FOUNDERS: usize = 8;
/// Players whom one room remembers as kicked.
pub const REMEMBERED_KICKS: usize = 1024;
/// Failed checks whose true state is being fetched for reports, and for how long each is.
pub const MAX_EVIDENCE: usize = 4;
/// See [`MAX_EVIDENCE`].
pub const EVIDENCE_TIME: Duration = Duration::from_secs(8);
/// How much longer than a voter a check waits for a referee who is there but behind.
pub const REFEREE_PATIENCE: Duration = Duration::from_secs(20);
/// The shortest between two calls for a room's referee.
pub const REFEREE_CALL_EVERY: Duration = Duration::from_secs(2);
