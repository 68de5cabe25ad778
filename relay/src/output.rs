//! What the relay's logic asks of whoever owns the sockets and files.

use bytes::Bytes;
use tickwire_protocol::wire::{Lane, Records, ToClient};
use tickwire_protocol::{Header, Label, Line, Time};
use tickwire_sim::Invalid;

use crate::store::Question;
use crate::{AuthJob, Declined, Excerpt, MatchResult, Metadata, Unzip};

/// Names a connection. The driver chooses it, below 2^63, and never uses one twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub u64);

impl ConnectionId {
    const UDP: u64 = 1 << 63;

    /// An id that says where its connection is kept. `serial` tells it from the slot's earlier ones.
    pub(crate) fn in_slot(slot: usize, serial: u32) -> Self {
        Self((u64::from(serial) << 32 | slot as u64) & !Self::UDP)
    }

    pub(crate) fn over_udp(self) -> Self {
        Self(self.0 | Self::UDP)
    }

    /// Whether the hub itself runs the connection.
    pub fn is_udp(self) -> bool {
        self.0 & Self::UDP != 0
    }

    pub(crate) fn slot(self) -> usize {
        self.0 as u32 as usize
    }
}

/// Something for the driver to do.
#[derive(Debug)]
pub enum Output {
    /// Send a message.
    Send(ConnectionId, Lane, Bytes),
    /// From here on, encrypt what is sent on this connection and decrypt what arrives. A driver
    /// does that as it writes, so that a large snapshot costs its time a little at once.
    Encrypt(ConnectionId, Box<Records>),
    /// Close the connection once its live lane has been sent.
    Close(ConnectionId),
    /// A room's stream has another line.
    Line(Label, Line),
    /// A room that delays its spectators lets its readers have this line now, and no other.
    DelayedLine(Label, Line),
    /// A room has settled a result, after the lines so far.
    Result(Box<MatchResult>),
    /// Ask the store about a room, and answer with [`Hub::handle_answer`](crate::Hub::handle_answer).
    Ask(Label, Box<Question>),
    /// Tell the store that this room holds its name from now on.
    Keep(Box<(Header, Metadata)>),
    /// Have the store save this.
    Save(Box<Excerpt>),
    /// A room has left memory, or was asked about and is not needed after all.
    RoomClosed(Label),
    /// A room has another match, so its stream's readers must ask again.
    ReadersDismissed(Label),
    /// The room has been given a password, so its stream is private from here on.
    Guarded(Label),
    /// The operator's [change](crate::Hub::handle_change) to a room is stored, or has not been made.
    Changed(Label, Result<(), Declined>),
    /// This room has clients and lacks its referee.
    RefereeWanted(Header),
    /// Run this elsewhere, and answer with [`Hub::handle_verdict`](crate::Hub::handle_verdict).
    Unzip(Unzip),
    /// Run this elsewhere, and answer with [`Hub::handle_auth`](crate::Hub::handle_auth).
    Authenticate(Box<AuthJob>),
    /// Something for the operator's figures.
    Count(Count),
}

/// See [`Output::Count`].
#[derive(Debug)]
pub enum Count {
    /// A tick was closed, which was due then.
    Tick(Time),
    /// A client's state differed from its room's.
    FailedCheck,
    /// The game has crashed for a whole room.
    Crash {
        /// Whether the room has stopped, rather than gone back.
        has_stopped: bool,
    },
    /// A line of chat was passed on.
    Chat,
    /// A room with clients had to leave memory, for lack of it.
    RoomShed,
    /// A client was refused or dropped.
    TurnedAway(Cause, Invalid),
}

/// Why a client was refused or dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It did too much too fast, or its address did.
    Rate,
    /// There is no space for another room.
    Rooms,
    /// There is no space in its room.
    Spectators,
    /// It lacks the password.
    Password,
    /// It lacks a ticket, or its own is no good.
    Ticket,
    /// The operator has banned it.
    Banned,
    /// It broke the protocol or a limit of size, or plays something else.
    Invalid,
    /// It stopped speaking or reading.
    Stalled,
    /// The relay could not find or open its room just now, or had no memory for it.
    Busy,
}

impl Cause {
    /// Each of them.
    pub const ALL: [Self; 9] = [
        Self::Rate,
        Self::Rooms,
        Self::Spectators,
        Self::Password,
        Self::Ticket,
        Self::Banned,
        Self::Invalid,
        Self::Stalled,
        Self::Busy,
    ];

    /// Its name in logs and metrics.
    pub fn name(self) -> &'static str {
        match self {
            Self::Rate => "rate",
            Self::Rooms => "rooms",
            Self::Spectators => "spectators",
            Self::Password => "password",
            Self::Ticket => "ticket",
            Self::Banned => "banned",
            Self::Invalid => "invalid",
            Self::Stalled => "stalled",
            Self::Busy => "busy",
        }
    }

    pub(crate) fn because(self, reason: impl std::fmt::Display) -> Rejection {
        let is_passing = matches!(self, Self::Rate | Self::Stalled | Self::Busy);
        Rejection { cause: self, reason: Invalid::new(reason), is_passing }
    }
}

/// A client is to be turned away.
#[derive(Clone, Debug)]
pub struct Rejection {
    cause: Cause,
    reason: Invalid,
    /// Whether the client should dial again by itself.
    is_passing: bool,
}

impl From<Invalid> for Rejection {
    fn from(reason: Invalid) -> Self {
        Self { cause: Cause::Invalid, reason, is_passing: false }
    }
}

impl Rejection {
    /// Why.
    pub fn cause(&self) -> Cause {
        self.cause
    }

    pub(crate) fn without_retry(self) -> Self {
        Self { is_passing: false, ..self }
    }

    pub(crate) fn last_words(&self) -> ToClient {
        match self.cause {
            Cause::Password => ToClient::WrongPassword,
            _ if self.is_passing => ToClient::Closing(self.reason.to_string()),
            _ => ToClient::Refused(self.reason.to_string()),
        }
    }

    pub(crate) fn count(self) -> Output {
        Output::Count(Count::TurnedAway(self.cause, self.reason))
    }

    /// Tells the client, and closes its connection.
    pub fn outputs(self, to: ConnectionId) -> [Output; 3] {
        [Output::message(to, &self.last_words()), Output::Close(to), self.count()]
    }
}

impl Output {
    pub(crate) fn message(to: ConnectionId, message: &ToClient) -> Self {
        Self::Send(to, Lane::Live, message.encode())
    }

    pub(crate) fn farewell(to: ConnectionId, last_words: &ToClient) -> [Self; 2] {
        [Self::message(to, last_words), Self::Close(to)]
    }
}
