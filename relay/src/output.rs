//! What the relay's logic asks of whoever owns the sockets and files.

use bytes::Bytes;
use tickwire_protocol::wire::{Lane, ToClient};
use tickwire_protocol::{Header, Label, Line};

/// Names a connection. The driver chooses it, below 2^63, and never uses one twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub u64);

/// Something for the driver to do.
#[derive(Debug)]
pub enum Output {
    /// Send a message.
    Send(ConnectionId, Lane, Bytes),
    /// Close the connection once its live lane has been sent.
    Close(ConnectionId),
    /// A room's stream has another line.
    Line(Label, Line),
    /// A room has left memory.
    RoomClosed(Label),
    /// This room has clients and lacks its referee.
    RefereeWanted(Header),
}

impl Output {
    pub(crate) fn message(to: ConnectionId, message: &ToClient) -> Self {
        Self::Send(to, Lane::Live, message.encode())
    }

    /// Closes a connection, which the client may try again.
    pub(crate) fn closing(to: ConnectionId, reason: &str) -> [Self; 2] {
        [Self::message(to, &ToClient::Closing(reason.into())), Self::Close(to)]
    }

    /// Turns a client away for good.
    pub fn refusal(to: ConnectionId, reason: impl ToString) -> [Self; 2] {
        [Self::message(to, &ToClient::Refused(reason.to_string())), Self::Close(to)]
    }
}
