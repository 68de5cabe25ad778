//! What reaches the driver from other tasks and threads.

use bytes::Bytes;
use tickwire_protocol::{Label, Time};
use tokio::sync::{mpsc, oneshot};

use super::reader_queue::Subscription;
use super::websockets::Opened;
use crate::address::SessionId;
use crate::hub::survey::{Reader, Withheld};
use crate::{Change, Declined, Hub};

/// Sockets wait their turn once this many inputs are queued, so a flood slows only its sender.
pub const INPUT_QUEUE: usize = 1024;

pub type Call = dyn FnOnce(&mut Hub, Time) + Send;

/// What the sockets' tasks tell the driver.
#[cfg_attr(not(feature = "webtransport"), expect(dead_code))]
pub enum Input {
    WebSocket(Box<Opened>),
    Subscribe(Reader, oneshot::Sender<Result<Subscription, Withheld>>),
    Measure(oneshot::Sender<String>),
    /// Something that the hub answers at once.
    Call(Box<Call>),
    Change(Label, Change, oneshot::Sender<Result<(), Declined>>),
    /// A WebTransport session, and the queue of datagrams for its client.
    SessionOpened(SessionId, mpsc::Sender<Bytes>),
    Datagram(SessionId, Bytes),
    SessionClosed(SessionId),
}
