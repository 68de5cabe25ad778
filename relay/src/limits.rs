//! The limits and timings of a room. `docs/limits.md` lists them for operators.

use std::fmt::Debug;
use std::ops::RangeInclusive;
use std::time::Duration;

use tickwire_protocol::Header;
use tickwire_protocol::wire::RoomLimits;
use tickwire_protocol::wire::limits::{CHAT_BURST, CHAT_EVERY, MAX_COMMAND_BYTES};
use tickwire_sim::{Invalid, Plain, StateBytes};

use crate::allowance::Rate;

/// What a relay allows. Each default is above real use.
///
/// An *address* is an IPv4 address or an IPv6 /64. Of the limits for one address, only that on
/// wrong passwords binds `127.0.0.1` and `::1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Connections in all, over every carrier.
    pub connections: usize,
    /// Connections from one address. It can also open this many in ten seconds.
    pub connections_per_address: usize,
    /// Rooms in memory. At the limit a new room replaces the one that has been idle longest.
    pub rooms: usize,
    /// Rooms that one address opens in a minute.
    pub new_rooms_per_minute: u32,
    /// Wrong passwords from one address in a minute.
    pub wrong_passwords_per_minute: u32,
    /// Connections to one room beyond the number of its seats.
    pub spectators: usize,
    /// How long a connection has for each step up to its hello.
    pub handshake_time: Duration,
    /// How long a connection can go without speaking, or without reading.
    pub silence_time: Duration,
    /// How long a room stays in memory with nobody in it.
    pub idle_time: Duration,
    /// A command's size as MessagePack, where the game allows as much.
    pub command_bytes: usize,
    /// How deep a command nests.
    pub command_depth: u8,
    /// A seat's commands in a second, counting 32 bytes more for each. The rest wait. A room that
    /// has over 30 ticks a second, or commands of over 4 KiB, gets more in proportion.
    pub command_bytes_per_second: usize,
    /// A snapshot's size once it is unzipped.
    pub snapshot_bytes: usize,
    /// A room's ticks since its latest snapshot. With this much its clock stops until there is
    /// another, and at twice this it starts afresh.
    pub history_bytes: usize,
    /// A log of this size is finished at the room's next snapshot, and another begun.
    pub log_file_bytes: u64,
    /// All that is stored. Beyond it history is removed, and then the rooms played least for their size.
    pub log_folder_bytes: u64,
    /// How long a room is stored after it was last played. [`Duration::MAX`] is for ever.
    pub keep_time: Duration,
    /// What clients can make the relay hold in memory: rooms, uploads and queues together.
    pub memory_bytes: usize,
    /// Whether clients can chat.
    pub chat: bool,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            connections: 8192,
            connections_per_address: 512,
            rooms: 1024,
            new_rooms_per_minute: 120,
            wrong_passwords_per_minute: 10,
            spectators: 2048,
            handshake_time: Duration::from_secs(5),
            silence_time: Duration::from_secs(15),
            idle_time: Duration::from_mins(10),
            command_bytes: MAX_COMMAND_BYTES,
            command_depth: Plain::MAX_DEPTH,
            command_bytes_per_second: 4096,
            snapshot_bytes: StateBytes::MAX_BYTES,
            history_bytes: MAX_HISTORY_BYTES,
            log_file_bytes: 16 << 20,
            log_folder_bytes: 10 << 30,
            keep_time: Duration::MAX,
            memory_bytes: 1 << 30,
            chat: true,
        }
    }
}

impl Limits {
    /// Checks that the relay can work within each, and that clients can.
    pub fn validate(&self) -> Result<(), Invalid> {
        const MANY: usize = 1 << 24;
        let (instant, year) = (Duration::from_millis(100), Duration::from_hours(365 * 24));
        within("connections", self.connections, 1..=MANY)?;
        within("connections per address", self.connections_per_address, 1..=MANY)?;
        within("rooms", self.rooms, 1..=MANY)?;
        within("new rooms", self.new_rooms_per_minute, 1..=MANY as u32)?;
        within("wrong passwords", self.wrong_passwords_per_minute, 1..=MANY as u32)?;
        within("spectators", self.spectators, 0..=MANY)?;
        within("handshake time", self.handshake_time, instant..=Duration::from_mins(10))?;
        within("silence", self.silence_time, Duration::from_secs(2)..=Duration::from_mins(10))?;
        within("idle time", self.idle_time, instant..=year)?;
        within("a command's bytes", self.command_bytes, 1..=MAX_COMMAND_BYTES)?;
        within("a command's depth", self.command_depth, 0..=Plain::MAX_DEPTH)?;
        within("commands' bytes a second", self.command_bytes_per_second, 256..=1 << 20)?;
        within("a snapshot's bytes", self.snapshot_bytes, 1..=StateBytes::MAX_BYTES)?;
        within("history's bytes", self.history_bytes, 64 << 10..=MAX_HISTORY_BYTES)?;
        within("a log's bytes", self.log_file_bytes, 1 << 10..=MAX_LOG_FILE_BYTES)?;
        within("all logs' bytes", self.log_folder_bytes, 16 << 10..=u64::MAX)?;
        within("memory's bytes", self.memory_bytes, 16 << 20..=usize::MAX)?;
        if self.keep_time == Duration::MAX {
            return Ok(());
        }
        within("keeping rooms", self.keep_time, Duration::from_secs(1)..=100 * year)
    }

    /// Those that the clients of a room are told.
    pub(crate) fn for_room(&self, header: &Header) -> RoomLimits {
        let Self { command_depth, snapshot_bytes, chat, .. } = *self;
        let command_bytes = self.command_bytes.min(header.command_bytes);
        let per_second =
            self.command_bytes_per_second * command_bytes.div_ceil(USUAL_COMMAND_BYTES);
        let command_bytes_per_tick = per_second / usize::from(header.rate.min(USUAL_RATE));
        RoomLimits { command_bytes, command_depth, command_bytes_per_tick, snapshot_bytes, chat }
    }

    /// The share of [`memory_bytes`](Self::memory_bytes) for each use. Neither can crowd out another.
    pub(crate) fn memory_for(&self, purpose: Memory) -> usize {
        self.memory_bytes / 16 * purpose as usize
    }
}

/// The uses of a relay's memory, each with its sixteenths of the budget.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "server"), expect(dead_code))]
pub(crate) enum Memory {
    /// Snapshots and history.
    Rooms = 8,
    /// What clients have yet to take, and what has arrived of their uploads.
    Connections = 4,
    /// What the inspect port's readers have yet to take.
    Readers = 2,
    /// The lines that wait for one store, of which a relay can have two.
    Unwritten = 1,
}

fn within<T: PartialOrd + Debug>(
    what: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Invalid> {
    let (low, high) = (range.start(), range.end());
    range.contains(&value).then_some(()).ok_or_else(|| {
        Invalid::new(format_args!(
            "the limit on {what} must be from {low:?} to {high:?}, not {value:?}"
        ))
    })
}

/// Reopening a room reads its last log whole.
pub const MAX_LOG_FILE_BYTES: u64 = 256 << 20;

/// The most that is read of a log or a save. A log runs on past its limit until the next snapshot.
#[cfg(feature = "store")]
pub const MAX_PIECE_BYTES: u64 = 2 * MAX_LOG_FILE_BYTES;
/// Far more than a record with the most matches, the largest settings and the most kicks.
#[cfg(feature = "store")]
pub const MAX_RECORD_BYTES: u64 = 4 << 20;
/// The matches that one room keeps, the current one among them.
#[cfg(feature = "store")]
pub const MAX_MATCHES: usize = 32;
/// The saves that one match keeps.
#[cfg(feature = "store")]
pub const MAX_SAVES: usize = 8;
/// Lines go to a store in batches this far apart.
#[cfg(feature = "store")]
pub const BATCH_PAUSE: Duration = Duration::from_millis(200);
/// Batches handed over in one turn. More would keep a shared core from the next tick.
#[cfg(feature = "store")]
pub const BATCHES_AT_ONCE: usize = 32;
/// How long a room's recording rests after a failure, before another log is tried.
#[cfg(feature = "store")]
pub const RECORDING_RETRY_TIME: Duration = Duration::from_secs(5);

/// A room is saved once it has had only spectators for this long.
pub const SAVE_AFTER_SITTING: Duration = Duration::from_secs(5);
/// And after this much play in one sitting.
pub const SAVE_EVERY: Duration = Duration::from_mins(10);
/// With the grace time, how long a reopened room lists the players of its log while nobody comes.
/// It is longer than a client takes to give up a silent link.
pub const REDIAL_TIME: Duration = Duration::from_secs(3);
/// How often the memory that rooms and connections hold is added up.
pub const MEMORY_CHECK_EVERY: Duration = Duration::from_millis(250);

/// A player not heard from for this long is away. It is several pings, so that loss does not count.
pub const SILENCE_UNTIL_AWAY: Duration = Duration::from_millis(1500);
/// How many leavers' command counts are remembered, to tell them on their return.
pub const REMEMBERED_LEAVERS: usize = 256;
/// How far back a reopened room reads those counts from its log: longer than a client keeps dialling.
pub const LEAVES_REREAD_TIME: Duration = Duration::from_secs(120);

/// A faster room gives each tick the allowance that this one does, so that a command in every tick fits.
const USUAL_RATE: u16 = 30;
/// A room with larger commands gets more allowance, so that by default one of them a second fits.
const USUAL_COMMAND_BYTES: usize = 4096;
/// A player is told once the allowance has held their commands back for this long.
pub const THROTTLED_TIME: Duration = Duration::from_secs(1);
/// The most bytes of a seat's small commands in one tick. It can save up this much allowance, or
/// enough for two of the room's largest commands.
pub const SEAT_BURST_BYTES: usize = 2048;
/// How many seats' large commands move on in one tick.
pub const LARGE_COMMANDS_AT_ONCE: usize = 4;
/// The least time between two changes of a room's speed.
pub const SPEED_AT_MOST_EVERY: Duration = Duration::from_millis(250);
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
/// Ticks that fill one such share of the history cause a sync too, which keeps a busy room clear.
pub const SYNC_AFTER_SHARE: usize = 8;
/// How long a check waits for the voters who have not reported.
pub const VOTE_TIME: Duration = Duration::from_secs(3);
/// How long a tie waits for its sides to simulate again, which can be [`SYNC_EVERY`] of ticks.
pub const REDO_TIME: Duration = Duration::from_secs(10);
/// How long a crash waits for the voters who have neither crashed nor got through.
pub const CRASH_PATIENCE: Duration = Duration::from_secs(10);
/// The shortest between two times that a room goes back from a crash, which rewrites its history.
pub const RECOVERY_AT_MOST_EVERY: Duration = Duration::from_secs(1);
/// The syncs that a room's spectators cause by failing a check, crashing or not loading.
pub const SPECTATORS_SYNC_RATE: Rate = Rate { count: 2, per: Duration::from_secs(30) };
/// The claims of former ids that a room stores at once.
pub const KEPT_CLAIM_RATE: Rate = Rate { count: 16, per: Duration::from_secs(60) };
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
/// The most for [`Limits::history_bytes`]: clients are built to take twice this.
pub const MAX_HISTORY_BYTES: usize = 8 << 20;
/// The limit on history in time.
pub const MAX_HISTORY_TIME: Duration = Duration::from_secs(600);

/// The longest that a running room goes without a line. With the pause between two writes, it
/// bounds what a crash loses.
pub const QUIET_LINE_EVERY: Duration = Duration::from_millis(500);
/// A client's messages: far more than its pings, commands and reports, even while it catches up.
pub const MESSAGE_RATE: Rate = Rate { count: 16_384, per: Duration::from_secs(16) };
/// A larger state is unzipped away from the rooms' thread.
pub const MAX_QUICK_UNZIP_BYTES: usize = 64 << 10;
/// Rooms that are being looked for in a store, and how long a client waits for that.
pub const MAX_LOOKUPS: usize = 1024;
/// See [`MAX_LOOKUPS`].
pub const LOOKUP_TIME: Duration = Duration::from_millis(4500);
/// Addresses whose recent doings are remembered. Any more share one record.
pub const MAX_ADDRESSES: usize = 1 << 16;

/// Connections to the inspect port.
#[cfg(feature = "server")]
pub const MAX_INSPECT_READERS: usize = 256;
/// The head of an HTTP request, with room for a proxy's headers and a browser's cookies.
#[cfg(feature = "server")]
pub const MAX_REQUEST_BYTES: usize = 16 << 10;

/// Clients at once who are uploading a saved game to create a room from.
pub const MAX_FOUNDERS: usize = 8;
/// Players whom one room remembers as kicked.
pub const REMEMBERED_KICKS: usize = 1024;
/// Ids of version 1 that one room keeps bound to the keys that claimed them.
pub const REMEMBERED_FORMER_IDS: usize = 1024;
/// Failed checks whose true state is being fetched for reports, and for how long each is.
pub const MAX_EVIDENCE: usize = 4;
/// See [`MAX_EVIDENCE`].
pub const EVIDENCE_TIME: Duration = Duration::from_secs(8);
/// How much longer than a voter a check waits for a referee who is there but behind.
pub const REFEREE_PATIENCE: Duration = Duration::from_secs(20);
/// The shortest between two calls for a room's referee.
pub const REFEREE_CALL_EVERY: Duration = Duration::from_secs(2);

/// How long a result waits for a voter who is away, which is longer than a takeover takes.
pub const RESULT_TIME: Duration = Duration::from_secs(10);
/// How far back a result can be claimed: longer than a client keeps dialling.
pub const CLAIM_TIME: Duration = Duration::from_secs(120);
/// The results that one client is the first to claim.
pub const CLAIM_RATE: Rate = Rate { count: 8, per: Duration::from_secs(16) };
/// Players who have left whom a result lists. With more, it is never unanimous.
pub const REMEMBERED_DEPARTURES: usize = 64;
/// A room's results that the webhook has yet to take. Beyond this the oldest are given up.
#[cfg(feature = "store")]
pub const MAX_UNPOSTED_BYTES: usize = 256 << 10;
/// How long a room that quick play or a ticket has made is kept.
#[cfg(feature = "store")]
pub const SITTING_KEEP_TIME: Duration = Duration::from_hours(24);

/// One client's chat. It is a line more than a client allows itself, for those that bunch on the way.
pub const CHAT_RATE: Rate =
    Rate { count: CHAT_BURST + 1, per: CHAT_EVERY.saturating_mul(CHAT_BURST + 1) };
/// The chat of a room's players together.
pub const PLAYERS_CHAT_RATE: Rate = Rate { count: 40, per: Duration::from_secs(4) };
/// That of its spectators.
pub const SPECTATORS_CHAT_RATE: Rate = Rate { count: 20, per: Duration::from_secs(4) };
/// The shortest between two snapshots that are held back for delayed spectators.
pub const DELAYED_SNAPSHOT_EVERY: Duration = Duration::from_secs(10);

/// How long quick play keeps a seat for a client that is catching up.
pub const RESERVATION_TIME: Duration = Duration::from_secs(20);
/// A relay that has not been heard of for this long is sent no clients.
pub const NEIGHBOUR_SILENCE: Duration = Duration::from_secs(1);
/// Quick play opens its rooms on one relay, until that has about this many more than another.
pub const QUICK_ROOMS_AT_ONCE: usize = 64;
/// The games whose free seats a relay tells the others of.
pub const MAX_VACANCIES: usize = 64;
/// The rooms that a draining relay hands on each time that it hears from another.
pub const HANDOVERS_AT_ONCE: usize = 64;
