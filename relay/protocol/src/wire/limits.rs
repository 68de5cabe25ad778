//! The limits that both ends must know.

use std::time::Duration;

/// A command's canonical MessagePack, in a game that asks for the most.
pub const MAX_COMMAND_BYTES: usize = tickwire_sim::Plain::MAX_BYTES;
/// The same by default, and for the value of a join. A larger command travels in pieces, between
/// which other seats' commands pass.
pub const SMALL_COMMAND_BYTES: usize = 1024;
/// How fast the pieces of one command travel, which is within any broadband link.
pub const PIECE_BYTES_PER_SECOND: usize = 128 << 10;
/// A room's settings as MessagePack.
pub const MAX_SETTINGS_BYTES: usize = 16 << 10;
/// A game's outcome as MessagePack.
pub const MAX_OUTCOME_BYTES: usize = 4 << 10;
/// A client can say this many lines of chat at once, and then one in each [`CHAT_EVERY`].
pub const CHAT_BURST: u32 = 5;
/// See [`CHAT_BURST`].
pub const CHAT_EVERY: Duration = Duration::from_secs(1);
/// The slowest that a room runs for players who cannot keep up.
pub const MIN_SPEED_PERCENT: u8 = 25;
/// What the players of a saved game have brought to their joins, in all. A hello holds that.
pub const MAX_SAVED_DATA_BYTES: usize = 24 << 10;
/// A seat's commands that are sent but not yet run: several seconds of aiming through an outage.
pub const MAX_QUEUED_COMMANDS: usize = 256;
/// An owner's orders that are sent but not yet run.
pub const MAX_QUEUED_ORDERS: usize = 64;
/// The salts under which one hello proves its password: the relay's own, and those of older seals.
pub const MAX_SALTS: usize = 3;
/// The largest message from a client, which is a hello with the largest settings and saved game.
pub const MAX_MESSAGE_TO_RELAY_BYTES: usize = 64 << 10;
/// The largest message from a relay: a tick in which every seat spends its whole allowance.
pub const MAX_MESSAGE_TO_CLIENT_BYTES: usize = 1 << 20;
/// A snapshot's bytes in one message. With headers it fits the smallest datagram carrier.
pub const MAX_PART_BYTES: usize = 1140;
/// An end that leaves this much unread is dropped. It is more than a largest snapshot and its history.
pub const MAX_UNSENT_BYTES: usize = 32 << 20;
/// The size of QUIC's packets under WebTransport, which is Chromium's. It holds a largest datagram.
pub const QUIC_PACKET_BYTES: u16 = 1250;
/// What QUIC may hold or have in flight for one link: more than a lane's largest window.
pub const QUIC_BUFFER_BYTES: usize = 256 << 10;
/// How far ahead a command can ask to run.
pub const MAX_COMMAND_LEAD: Duration = Duration::from_secs(2);
/// How often a client pings, which is also its sign of life.
pub const PING_INTERVAL: Duration = Duration::from_millis(200);
/// A client sends no more pings while this many are unanswered.
pub const MAX_OPEN_PINGS: usize = 64;
/// The other relays of a cluster that a client is told of: more than fail at once.
pub const MAX_RELAYS: usize = 8;

/// The bytes of a seat's commands that are sent but not yet run, in a room with this largest command.
pub fn max_queued_bytes(command_bytes: usize) -> usize {
    (4 * command_bytes).max(16 << 10)
}
