//! What a client has to tell its player.

use std::fmt;
use std::net::SocketAddr;

use tickwire_sim::{Invalid, Name, Plain, Seat, Tick};

/// How the client stands with its room.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The relay has not answered yet.
    Connecting,
    /// It is loading a snapshot, or running the ticks since.
    CatchingUp {
        /// Ticks run so far.
        done: u64,
        /// Ticks to run in all. It grows as the room plays on.
        total: u64,
    },
    /// It is in step with the room.
    Live,
    /// It is in step with the room, whose owner has paused the match.
    Paused,
    /// Ticks have stopped arriving, and prediction has gone as far as it will.
    Waiting,
    /// The game has crashed, and the room is finding out whether it has for everybody.
    Recovering,
    /// The link was lost, and the client is making a new one.
    Reconnecting,
    /// The player has quit.
    Left,
    /// The client has given up.
    Failed(Failure),
}

impl Status {
    /// Whether the client has left or given up, and so will do no more.
    pub fn has_ended(&self) -> bool {
        matches!(self, Self::Left | Self::Failed(_))
    }
}

/// Why a client gave up.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Failure {
    /// No connection was made in [`Options::connect_time`](crate::Options::connect_time).
    #[error("could not reach the relay: {0}")]
    Unreachable(Invalid),
    /// The connection was lost, and no new one was made in a minute.
    #[error("the connection was lost: {0}")]
    Lost(Invalid),
    /// The relay turned the client away.
    #[error("the relay refused: {0}")]
    Refused(Invalid),
    /// The room has a password, and [`Options::password`](crate::Options::password) is not it.
    #[error("the room has a password, and {}", if *.given { "that is not it" } else { "none was given" })]
    Password {
        /// Whether the client had one at all.
        given: bool,
    },
    /// What answered does not have the key that the client was given.
    #[error(
        "that is not the relay whose key was given: its key has changed, or somebody poses as it. Ask for a new link"
    )]
    WrongRelay,
    /// The game crashes in this tick for everybody, even with no commands.
    #[error(
        "the room has stopped, as the game crashes in tick {0} whatever its players do: only its operator can take it back or start it afresh"
    )]
    Crashed(Tick),
    /// The relay sent something that makes no sense.
    #[error("the relay broke the protocol: {0}")]
    Protocol(Invalid),
    /// The game refused the room's settings, or could not reload its own state.
    #[error("the game cannot go on: {0}")]
    Game(Invalid),
    /// The client's assets, such as a map, are not those that the room was created with.
    #[error(
        "this client's assets differ from the room's: install the same version of the game and its files"
    )]
    Assets,
    /// The machine simulates more slowly than the room plays, so it would never catch up.
    #[error(
        "this machine is too slow for the room: it simulates at {percent}% of the speed needed"
    )]
    TooSlow {
        /// Its speed, out of real time.
        percent: u32,
    },
}

/// Why a command, an order or a line of chat was not sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// Only a seated player can send commands.
    #[error("the command was not sent: the player has no seat")]
    NotSeated,
    /// Only the owner of a room that has one can give orders.
    #[error("only the room's owner can do that")]
    NotOwner,
    /// 256 commands or 64 orders are still waiting to run, or else 16 KiB of commands or four of the
    /// largest, whichever is more.
    #[error("the command was not sent: too many earlier ones are still waiting to run")]
    TooMany,
    /// It takes this many bytes of MessagePack, which is over the game's
    /// [limit](tickwire_sim::Game::MAX_COMMAND_BYTES) or the relay's.
    #[error("the command was not sent: it has {0} bytes, which is more than the room takes")]
    TooLarge(usize),
    /// It holds a float, raw bytes, or a map whose keys are not strings, or nests deeper than the relay
    /// allows.
    #[error("the command was not sent, as it is no plain value: {0}")]
    NotPlain(Invalid),
    /// The game or the relay has no chat, or the client is not connected.
    #[error("there is no chat here just now")]
    NoChat,
    /// The line of chat is empty or too long.
    #[error("{0}")]
    NotChat(Invalid),
    /// After five lines at once, a client can say one a second.
    #[error("wait a second before you say more")]
    TooChatty,
}

/// Something that happened, which its `Display` puts in words for the player.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "GgrsEvent")]
pub enum Notice {
    /// The player has a seat.
    Seated(Seat),
    /// The player asked for a seat and all are taken. They go on watching.
    RoomFull,
    /// The player asked for a seat and the owner has locked them.
    Locked,
    /// The owner has turned the player out of their seat.
    Kicked,
    /// The player asked for a seat, and their ticket has none for them.
    Unticketed,
    /// The room has settled on this [outcome](tickwire_sim::Game::outcome) of this tick.
    Result(Tick, Plain),
    /// This many of the last commands will never run: the seat was lost, or the room has gone back
    /// after a crash.
    CommandsRefused(usize),
    /// Commands are being sent faster than the relay takes them, so they run later and later.
    Throttled,
    /// Most players cannot keep up, so the room has slowed to this share of its rate, in percent. At
    /// 100 it has recovered. [`Client::speed_percent`](crate::Client::speed_percent) follows it meanwhile.
    Speed(u8),
    /// The game has crashed in this tick. The client waits for a later state, or for the room to go back.
    Crashed(Tick),
    /// The room was already open, and these are its settings rather than those asked for.
    OtherSettings(String),
    /// The link is back.
    Reconnected,
    /// The client's state differed from the room's at this tick.
    Desync(Tick),
    /// The client is back on the room's state.
    Repaired,
    /// The client has failed so many checks that it is now repaired only at regular syncs.
    KeepsFailing,
    /// These players could not agree at this tick, and the longest seated prevailed.
    Dispute(Tick, Vec<Name>),
    /// A snapshot from the room did not load, and the client waits for another.
    BadSnapshot(Invalid),
    /// The room is playing another match: it has started afresh, or met a larger group of peers.
    Restarted,
    /// The match goes on from a history that lacks what this client saw after this tick.
    Rewound(Tick),
    /// A game nearby cannot be joined, for this reason.
    Incompatible(Invalid),
    /// Nothing has come from this peer, so a router is probably in the way.
    Unanswered {
        /// The address that was named.
        peer: SocketAddr,
        /// The port that it should be sending to.
        own_port: u16,
    },
}

impl Notice {
    /// If it says that confirmed ticks no longer count, the last one that does. Hashes that were
    /// collected for later ones are of another history.
    pub fn undoes_after(&self) -> Option<Tick> {
        match self {
            Self::Restarted => Some(0),
            Self::Rewound(tick) => Some(*tick),
            _ => None,
        }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Seated(seat) => write!(f, "joined in seat {seat}"),
            Self::RoomFull => f.write_str("the room is full: you can watch"),
            Self::Locked => f.write_str("the seats are locked: you can watch"),
            Self::Kicked => f.write_str("you have been turned out of your seat: you can watch"),
            Self::Unticketed => f.write_str("your ticket has no seat for that: you can watch"),
            Self::Result(tick, outcome) => write!(f, "the result of tick {tick} is {outcome:?}"),
            Self::CommandsRefused(1) => f.write_str("the last command did not run"),
            Self::CommandsRefused(count) => write!(f, "the last {count} commands did not run"),
            Self::Throttled => f.write_str("commands come faster than the room takes them, and lag"),
            Self::Speed(100) => f.write_str("the room is back at full speed"),
            Self::Speed(_) => f.write_str("the room has slowed, since most players cannot keep up"),
            Self::Crashed(tick) => write!(f, "the game crashed in tick {tick}, and has made a report"),
            Self::OtherSettings(theirs) => write!(f, "the room was already open, with {theirs}"),
            Self::Reconnected => f.write_str("connected again"),
            Self::Desync(tick) => write!(f, "out of step with the room at tick {tick}"),
            Self::Repaired => f.write_str("back in step with the room"),
            Self::KeepsFailing => f.write_str(
                "this client keeps falling out of step: its build of the game may differ from the others'",
            ),
            Self::Dispute(tick, names) => {
                let names = Vec::from_iter(names.iter().map(Name::as_str)).join(" and ");
                write!(f, "{names} disagree about tick {tick}: the longest seated prevails")
            }
            Self::BadSnapshot(why) => write!(f, "the room sent a bad snapshot: {why}"),
            Self::Restarted => f.write_str("the room has moved on to another match"),
            Self::Rewound(_) => f.write_str("the match goes on without what you last saw of it"),
            Self::Incompatible(why) => write!(f, "a game nearby cannot be joined: {why}"),
            Self::Unanswered { peer, own_port } => write!(
                f,
                "nothing has come from {peer}: if they have started, forward UDP port {own_port} on your router to this machine"
            ),
        }
    }
}
