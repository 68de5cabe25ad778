//! The messages. All but ticks are postcard, whose first byte is the variant's number.

use std::sync::LazyLock;

use bytes::Bytes;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tickwire_sim::{Invalid, Name, Order, Roster, Seat, StateHash, Tick};

use super::{Lineage, Part, Position, Proof, TickCodec};
use crate::{Header, Line};

/// The version of the wire protocol. Both ends must have the same.
pub const VERSION: u8 = 1;
const MAGIC: &[u8; 2] = b"TW";

/// Messages arrive once and in order within a lane, so that a snapshot never delays a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    /// Ticks, commands and everything else that is small.
    Live,
    /// The parts of snapshots.
    Bulk,
}

/// A client's first message.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hello {
    /// The room wanted, as it will be created if it does not exist.
    pub header: Header,
    /// Whoever shows this is the player whose id is its hash.
    pub secret: [u8; 16],
    /// Counts the client's dials, so that a hello which was held up cannot oust a later one.
    pub dial: u32,
    /// The last tick that the client holds, if it is reconnecting.
    pub resume: Option<Position>,
    /// A saved game to create the room from. If the relay wants its snapshot, it asks.
    pub saved: Option<(Tick, StateHash, Roster)>,
    /// Whether the client has found that its game cannot play in the room as it is.
    pub unfit: bool,
    /// Of the room's password, or of the one to create it with.
    pub proof: Option<Proof>,
}

impl Hello {
    /// The first hello of a client that brings no saved game and no password.
    pub fn new(header: Header, secret: [u8; 16]) -> Self {
        Self { header, secret, dial: 1, resume: None, saved: None, unfit: false, proof: None }
    }

    /// The magic and the version come first, and stay there in every version.
    pub fn encode(&self) -> Bytes {
        encode(&(MAGIC, VERSION, self))
    }

    fn validate(&self) -> Result<(), Invalid> {
        let fits = |(tick, _, roster): &(Tick, StateHash, Roster)| {
            // Half of the ticks are left, which no room lives to use up.
            *tick <= Line::MAX_TICK / 2
                && (!roster.players().is_empty() || !(roster.locked || roster.paused))
                && roster.players().iter().all(|player| player.seat.0 < self.header.seats)
        };
        if !self.saved.as_ref().is_none_or(fits) {
            return Err(Invalid::new("the saved game's tick or seats are out of range"));
        }
        self.header.validate()
    }

    /// Reads a hello, or says why its sender is turned away.
    pub fn decode(bytes: &[u8]) -> Result<Self, Invalid> {
        match bytes.strip_prefix(MAGIC) {
            Some([VERSION, rest @ ..]) => {
                let hello: Self = decode(rest)?;
                hello.validate().map(|()| hello)
            }
            Some([version, ..]) => Err(version_mismatch(*version, VERSION)),
            _ => Err(Invalid::new("this is a Tickwire relay, and that was no Tickwire hello")),
        }
    }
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
    /// Asks for a seat.
    Sit(Name),
    /// Gives up the seat and goes on watching.
    Stand,
    /// Asks for a sync.
    Sync,
    /// Gives up the seat and the connection.
    Goodbye,
    /// An order, which counts only from the room's owner.
    Order(Order),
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
    /// Answers a hello, and comes again if the room starts afresh.
    Welcome {
        /// The room as it really is.
        header: Header,
        /// Which history it has.
        lineage: Lineage,
        /// The latest tick. Those up to it are history, and say nothing about the clock.
        head: Tick,
        /// Whether ticks follow from the hello's position. If not, a [`Start`] follows.
        resumed: bool,
        /// Whether the room has a password.
        has_password: bool,
    },
    /// Ticks follow from this state.
    Start(Start),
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
    /// Asks for the state of this tick, if it has this hash.
    Upload(Tick, StateHash),
    /// The client's seat, or lack of one.
    Seating(Seating),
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
    /// The next tick, for [`TickCodec`]. Its first byte sets it apart from the other variants.
    #[serde(skip)]
    Tick(Bytes),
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
}

/// How late one player is, by their own account and the relay's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Lateness {
    /// Who.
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
    pub fn decode(bytes: &[u8]) -> Result<Self, Invalid> {
        decode(bytes)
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
        if TickCodec::is_tick(bytes) { Ok(Self::Tick(bytes.clone())) } else { decode(bytes) }
    }
}

fn encode(message: &impl Serialize) -> Bytes {
    postcard::to_allocvec(message).expect("every message fits postcard").into()
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Invalid> {
    let mut rest = bytes;
    let message = take(&mut rest)?;
    if rest.is_empty() { Ok(message) } else { Err(malformed()) }
}

/// Reads a value off the front of `bytes`.
pub(super) fn take<'a, T: Deserialize<'a>>(bytes: &mut &'a [u8]) -> Result<T, Invalid> {
    let (value, rest) = postcard::take_from_bytes(bytes).map_err(|_| malformed())?;
    *bytes = rest;
    Ok(value)
}

/// Appends a value to `bytes`.
pub(super) fn put(bytes: &mut Vec<u8>, value: &impl Serialize) {
    *bytes = postcard::to_extend(value, std::mem::take(bytes)).expect("every value fits postcard");
}

pub(super) fn malformed() -> Invalid {
    Invalid::new("a message was malformed")
}

pub(super) fn version_mismatch(client: u8, relay: u8) -> Invalid {
    Invalid::new(format_args!(
        "the client speaks protocol version {client} and the relay version {relay}: upgrade the older one"
    ))
}
