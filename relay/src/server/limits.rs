//! The limits and timings of the ports. `docs/limits.md` lists them for operators.

use std::time::Duration;

use tickwire_protocol::wire::limits::MAX_MESSAGE_TO_CLIENT_BYTES;

use crate::allowance::Rate;

/// A connection takes requests for this long, and its last answer has as long again to be read.
pub const HTTP_REUSE_TIME: Duration = Duration::from_secs(120);
/// How long a closed connection has to send its last messages.
pub const LINGER: Duration = Duration::from_millis(500);
/// With this much framed for a WebSocket, its pings get no answer.
pub const MAX_WEBSOCKET_BUFFER_BYTES: usize = 2 * MAX_MESSAGE_TO_CLIENT_BYTES;
/// One file of the web client, and all of them in memory: room for a game with large assets.
pub const MAX_WEB_BYTES: u64 = 64 << 20;
/// How long one list of rooms answers everybody who asks.
pub const ROOM_LIST_TIME: Duration = Duration::from_millis(250);
/// The rooms on one page of that list.
pub const MAX_LISTED_ROOMS: usize = 100;
/// What a relay tells another of its rooms, and one page. It fits a message of NATS.
pub const MAX_ROOM_LIST_BYTES: usize = 900 << 10;
/// Refused browsers that are logged: enough to set a proxy up, and too few to fill a disk.
pub const MAX_ORIGIN_WARNINGS: usize = 16;

/// With this many clients the relay works in turns, as its rooms tick, instead of waking for each packet.
pub const CROWD: usize = 128;
/// With no tick due, a turn comes at the first step after this. So input waits 8.3 ms at most.
pub const TURN_PAUSE: Duration = Duration::from_micros(6250);

/// Clients turned away who are logged. The metrics count them all.
pub const LOGGED_REFUSALS: Rate = Rate { count: 30, per: Duration::from_mins(1) };
/// Connections to the metrics port.
pub const MAX_SCRAPERS: usize = 16;
/// Large snapshots that wait to be unzipped. The rooms ask again for any more.
pub const MAX_WAITING_UNZIPS: usize = 16;
/// Handshakes and hellos that wait to be checked: under a second's work. Any more are told to retry.
pub const MAX_WAITING_AUTH_JOBS: usize = 2048;

/// Failures of a store that are logged. The metrics count them all.
pub const LOGGED_FAILURES: Rate = Rate { count: 30, per: Duration::from_mins(1) };
/// How often logs are synced. With the time that this takes, it bounds what a power cut loses.
pub const SYNC_LOGS_EVERY: Duration = Duration::from_secs(2);
/// How often a store sees whether it has filled up.
pub const SPACE_CHECK_EVERY: Duration = Duration::from_millis(250);
/// Questions about a stored room that are answered at once. The others wait.
pub const MAX_STORE_READERS: usize = 4;
/// How long a relay's start waits for its standing room to be read from the disk.
pub const STANDING_ROOM_TIME: Duration = Duration::from_secs(10);
/// Connections to the admin port.
pub const MAX_ADMINS: usize = 16;
/// Wrong admin tokens from one address in a minute.
pub const MAX_WRONG_TOKENS: u32 = 60;
/// Bans. With the longest accounts they still fit a message of NATS.
pub const MAX_BANS: usize = 2048;
/// How long the webhook has to answer.
#[cfg(feature = "backend")]
pub const POST_TIME: Duration = Duration::from_secs(10);
/// The first pause before a result is posted again, and the longest. Each is twice the last.
#[cfg(feature = "backend")]
pub const RETRY_PAUSES: (Duration, Duration) =
    (Duration::from_millis(500), Duration::from_secs(30));
/// Results of different rooms that are posted at once.
#[cfg(feature = "backend")]
pub const POSTS_AT_ONCE: usize = 16;
/// Results that wait in memory for the webhook.
#[cfg(feature = "backend")]
pub const MAX_UNPOSTED: usize = 1 << 16;
/// How long the admin port waits for the store.
pub const ADMIN_ANSWER_TIME: Duration = Duration::from_secs(60);
/// The longest that one log grows for, however small it is.
pub const LOG_FILE_TIME: Duration = Duration::from_hours(24);

/// Other relays of a cluster that one keeps track of.
#[cfg(feature = "cluster")]
pub const MAX_CLUSTER_RELAYS: usize = 256;

#[cfg(feature = "webtransport")]
pub use secure::*;

#[cfg(feature = "webtransport")]
mod secure {
    use super::Duration;

    /// WebTransport sessions that are still opening.
    pub const MAX_HANDSHAKES: usize = 512;
    /// Datagrams on their way to one session: both of a link's largest windows.
    pub const MAX_SESSION_DATAGRAMS: usize = 320;

    /// Browsers take a certificate by its hash only if it is valid for under 14 days.
    pub const CERTIFICATE_LIFE: Duration = Duration::from_hours(13 * 24);
    /// How much of that life is past when it is made, for players whose clocks are behind.
    pub const CERTIFICATE_BACKDATING: Duration = Duration::from_hours(24);
    /// A certificate is out of use within three of these, which leaves some of its life over.
    pub const CERTIFICATE_RENEWAL_TIME: Duration = Duration::from_hours(3 * 24);
    /// The shortest between two readings of the operator's files.
    pub const CERTIFICATE_CHECK_TIME: Duration = Duration::from_secs(1);
    /// How much of such a file is read. A long chain has a hundredth of it.
    pub const MAX_PEM_BYTES: u64 = 1 << 20;
}
