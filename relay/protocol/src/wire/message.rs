//! The messages. All but ticks are postcard, whose first byte is the variant's number.
//!
//! Later releases add variants and fields at the end, and never change or reorder what is here.

use std::sync::LazyLock;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use tickwire_sim::{Invalid, Name, PlayerId, Roster, Seat, StateHash, Tick};

use super::encoding::{encode, named, take};
use super::{Lineage, Part, Salt, TickCodec};
use crate::{Chat, ChatText, Header};

/// The version of the wire protocol. It can grow without another.
pub const VERSION: u8 = 2;

/// Messages arrive once and in order within a lane, so that a snapshot never delays a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// Ticks, commands and everything else that is small.
    Live,
    /// The parts of snapshots and maps, and chat on its way to clients.
    Bulk,
}

/// What a client says after its hello.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ToRelay {
    /// Asks for a [`ToClient::Pong`].
    Ping(Ping),
    /// A command. The relay ignores numbers that it already has.
    Command {
        /// How many commands came before it since the seat was taken.
        number: u64,
        /// The tick to run in, if that is still open.
        tick: Tick,
        /// The command, through this connection's codebook.
        coded: Bytes,
    },
    /// The client's hash at a check or sync tick.
    Report {
        /// That of the latest [`Start`] or [`ToClient::Redo`], so that stale reports can be told.
        round: u32,
        /// The tick.
        tick: Tick,
        /// The hash.
        hash: StateHash,
    },
    /// Part of the snapshot that was asked for; its id is the tick.
    Part(Part),
    /// The client no longer holds the snapshot that was asked for.
    NoUpload,
    /// The snapshot of this round's [`Start`] does not load.
    Unloadable {
        /// The round.
        round: u32,
    },
    /// The client has caught up since this round began.
    CaughtUp {
        /// The round.
        round: u32,
    },
    /// The client is far behind, at this tick, and would rather have a snapshot.
    Skip(Tick),
    /// Asks for a seat, perhaps with the MessagePack of a value for the game.
    Sit(Name, Option<Bytes>),
    /// Gives up the seat once its commands and orders have run, and goes on watching.
    Stand,
    /// Asks for a sync, which only a seated player gets.
    Sync,
    /// As [`Stand`](Self::Stand) for each local player, and then gives up the connection.
    Goodbye,
    /// An order, which counts only from the room's owner. It runs after the commands sent before it.
    Order {
        /// Rises with each order. The relay ignores numbers that it already has.
        number: u64,
        /// What to do.
        directive: Directive,
    },
    /// The game crashed in this tick, which the room has closed.
    Crashed {
        /// See [`Report`](Self::Report).
        round: u32,
        /// The tick.
        tick: Tick,
    },
    /// Answers a [`ToClient::Probe`]: the client has got through this tick.
    Passed(Tick),
    /// The commands, orders, `Sit` and `Stand` that follow are this local player's. At first that is 0.
    Local(u8),
    /// Says nothing. It causes a packet, which repeats any command that the relay may lack.
    Nudge,
    /// Some of a large command's MessagePack. With the last piece it counts as a
    /// [`Command`](Self::Command).
    Piece {
        /// See [`Command`](Self::Command).
        number: u64,
        /// See [`Command`](Self::Command).
        tick: Tick,
        /// How many of its bytes come before these.
        offset: usize,
        /// Whether none come after them.
        last: bool,
        /// The bytes.
        bytes: Bytes,
    },
    /// The share of the room's rate that the client can keep up with, in percent. At first that is 100.
    Speed(u8),
    /// Asks for the room's map, once on a link. It comes in parts whose id is [`Part::CONTENT`].
    WantContent,
    /// The MessagePack of the outcome that this tick has brought, or that it has brought none.
    Outcome(Tick, Option<Bytes>),
    /// A line of chat. The name counts only from a spectator whose ticket has none.
    Chat(Name, ChatText),
    /// A message of a later release.
    #[serde(other)]
    Unknown,
}

/// An order on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Directive {
    /// Locks or unlocks the seats.
    Lock(bool),
    /// Pauses or resumes the match.
    Pause(bool),
    /// It names the player, as the seat may have changed hands by the time that it runs.
    Kick(PlayerId),
    /// An order of a later release.
    #[serde(other)]
    Unknown,
}

/// A client's sign of life.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ping {
    /// How many ticks it has received and not yet run.
    pub backlog_ticks: u32,
    /// Its round trip.
    pub round_trip_ms: u16,
    /// Whether it wants a [`ToClient::Lateness`].
    pub wants_lateness: bool,
}

/// What a relay says.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ToClient {
    /// The client is turned away and should not retry. This is variant 0 in every version.
    Refused(String),
    /// The relay is closing the connection, and the client may retry.
    Closing(String),
    /// Answers the request that opens a WebSocket. It is the last message in the clear.
    Handshake(Bytes),
    /// The room's password has this salt, so the client is to say hello again with that.
    Salt(Salt),
    /// Answers a hello, and comes again if the room starts afresh or the client's delay begins or ends.
    Welcome(#[serde(with = "named")] Box<Welcome>),
    /// Ticks follow from this state.
    Start(#[serde(with = "named")] Start),
    /// Part of a snapshot.
    Part(Part),
    /// Answers the oldest unanswered ping.
    Pong {
        /// When the ping arrived, in 256ths of a tick after the latest tick was due.
        phase: u8,
    },
    /// The hash that the room agreed on.
    Settled(Tick, StateHash),
    /// The check at this tick stayed tied between these seats.
    Dispute(Tick, Vec<Seat>),
    /// A check is tied: re-simulate from the last agreed sync, and report again.
    Redo {
        /// The new round.
        round: u32,
    },
    /// Asks for the state of this tick, if it has this hash. Before a welcome it asks for the hello's
    /// saved game or its map, whichever has the hash.
    Upload(Tick, StateHash),
    /// A local player's seat, or lack of one.
    Seating(u8, Seating),
    /// The client has failed so many checks that it loses ties and causes no syncs.
    KeepsFailing,
    /// How late each player is.
    Lateness(Vec<Lateness>),
    /// The room has a password, and the hello's is not it. The client should not retry.
    WrongPassword,
    /// The room is on the relay whose page has this URL. The connection closes.
    Moved(String),
    /// The pages of other relays, any of which can find the room or continue it.
    Relays(Vec<String>),
    /// A local player's orders with lower numbers are done with.
    Ordered(u8, u64),
    /// The client's commands have been waiting for its allowance for some time.
    Throttled,
    /// Another client has crashed in this tick. Asks for a [`ToRelay::Passed`] once it has run.
    Probe(Tick),
    /// The game crashes in this tick with no commands too, so the room has stopped.
    Stopped(Tick),
    /// A rival's command, ahead of its tick, in a room with slack.
    Early {
        /// Whose.
        seat: Seat,
        /// How many of that seat's commands come before it.
        number: u64,
        /// By how many ticks it follows the latest.
        ahead: u16,
        /// Its MessagePack.
        command: Bytes,
    },
    /// After the latest tick the room runs at this share of its rate, in percent. A welcome resets
    /// that to 100.
    Speed(u8),
    /// The MessagePack of the outcome that the room has settled on for this tick.
    Result(Tick, Bytes),
    /// Somebody says that this tick has a result. Asks for a [`ToRelay::Outcome`] once it has run.
    AskOutcome(Tick),
    /// A line of chat. It can overtake the welcome.
    Chat(Chat),
    /// The next tick, for [`TickCodec`]. Its first byte sets it apart from the other variants.
    #[serde(skip)]
    Tick(Bytes),
    /// A message of a later release.
    #[serde(other)]
    Unknown,
}

/// What a client is told of its room.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Welcome {
    /// The room as it really is.
    pub header: Header,
    /// Which history it has.
    pub lineage: Lineage,
    /// The latest tick. Those up to it are history, and say nothing about the clock.
    pub head: Tick,
    /// Whether ticks follow from the hello's position. If not, a [`Start`] follows.
    pub resumed: bool,
    /// Who the client is in this room: its key's id, or the one that it has claimed.
    pub player: PlayerId,
    /// What the relay allows.
    pub limits: RoomLimits,
}

/// The limits that an operator can lower.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoomLimits {
    /// A command's size as MessagePack.
    pub command_bytes: usize,
    /// How deep a command nests.
    pub command_depth: u8,
    /// What a seat can send in each tick, over time. The rest waits.
    pub command_bytes_per_tick: usize,
    /// A snapshot's size once it is unzipped.
    pub snapshot_bytes: usize,
    /// Whether the relay passes chat on.
    #[serde(default)]
    pub chat: bool,
}

/// Where a client begins, or begins again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Start {
    /// See [`ToRelay::Report`].
    pub round: u32,
    /// The tick of the state.
    pub tick: Tick,
    /// The id of the parts that carry the state, and its hash. Tick 0 needs none.
    pub snapshot: Option<(u64, StateHash)>,
    /// The players as of that tick.
    pub roster: Roster,
    /// The latest tick.
    pub head: Tick,
    /// Whether this is because the client failed a check.
    pub repair: bool,
}

/// Whether a client has a seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Seating {
    /// It has one.
    Seated {
        /// Which.
        seat: Seat,
        /// The tick of its join.
        since: Tick,
        /// How many of its commands the relay holds or has run.
        accepted: u64,
        /// The number that its next order is to have, at the least.
        next_order: u64,
    },
    /// It has none.
    Watching {
        /// How many commands ran while it last had one, as far as the relay remembers.
        ran: u64,
    },
    /// It asked for one and all are taken.
    Full,
    /// It asked for one and the owner has locked them.
    Locked,
    /// It asked for one and the owner has turned it out.
    Kicked,
    /// It asked for one and its ticket has none for it.
    Unticketed,
    /// It has none, for a reason of a later release.
    #[serde(other)]
    Unknown,
}

/// How late one player is, by their own account and the relay's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lateness {
    /// The player's seat.
    pub seat: Seat,
    /// Their round trip.
    pub round_trip_ms: u16,
    /// The ticks that they have yet to run, counting those since they were last heard.
    pub backlog_ticks: u32,
}

impl Lateness {
    /// The lateness of the player in `seat`.
    pub fn new(seat: Seat, round_trip_ms: u16, backlog_ticks: u32) -> Self {
        Self { seat, round_trip_ms, backlog_ticks }
    }
}

impl ToRelay {
    /// The message's bytes.
    pub fn encode(&self) -> Bytes {
        encode(self)
    }

    /// Reads a message.
    pub fn decode(mut bytes: &[u8]) -> Result<Self, Invalid> {
        take(&mut bytes)
    }
}

/// Every pong there is, since a relay sends thousands a second.
static PONGS: LazyLock<[Vec<u8>; 256]> = LazyLock::new(|| {
    std::array::from_fn(|phase| encode(&ToClient::Pong { phase: phase as u8 }).into())
});

impl ToClient {
    /// The message's bytes.
    pub fn encode(&self) -> Bytes {
        match self {
            Self::Tick(bytes) => bytes.clone(),
            &Self::Pong { phase } => Bytes::from_static(&PONGS[usize::from(phase)]),
            message => encode(message),
        }
    }

    /// Reads a message.
    pub fn decode(bytes: &Bytes) -> Result<Self, Invalid> {
        if TickCodec::is_tick(bytes) {
            Ok(Self::Tick(bytes.clone()))
        } else {
            take(&mut &bytes[..])
        }
    }
}
