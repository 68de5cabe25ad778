//! What reaches the driver from other tasks and threads.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::mpsc::SyncSender;

use bytes::Bytes;
use tickwire_protocol::{Header, Label};
use tokio::sync::{mpsc, oneshot};

use crate::hub::survey::{Reader, Summary, Withheld};
use crate::server::inspect::Subscription;
use crate::server::scribe::{Scribe, Sink};
use crate::server::websockets::Opened;
use crate::{Found, Unzip, Verdict};

/// What the sockets' tasks tell the driver.
#[cfg_attr(not(feature = "webtransport"), expect(dead_code))]
pub enum Input {
    WebSocket(Box<Opened>),
    Subscribe(Reader, oneshot::Sender<Result<Subscription, Withheld>>),
    Measure(oneshot::Sender<String>),
    Summarise(oneshot::Sender<Vec<Summary>>),
    /// A WebTransport session, under an address that stands for it, and the way to its client.
    SessionOpened(SocketAddr, mpsc::Sender<Bytes>),
    Datagram(SocketAddr, Bytes),
    SessionClosed(SocketAddr),
}

/// What the threads that work for the rooms tell the driver. Each answers a job, so few can wait.
#[cfg_attr(not(feature = "cluster"), expect(dead_code))]
pub enum News {
    Found(Label, Found),
    /// A store has lost some of a room's lines.
    Gap(Sink, Label),
    /// Another relay has the room, and this is its page if that is known.
    Taken(Label, Option<String>),
    /// The pages of the cluster's other relays.
    Relays(Vec<String>),
    NatsUp(bool),
    Verdict(Verdict),
}

/// The ways to those threads.
pub struct Helpers {
    /// The last is the one whose store is asked for rooms.
    pub scribes: Vec<Scribe>,
    pub unzips: mpsc::Sender<Unzip>,
    pub referee_calls: Option<SyncSender<Header>>,
    /// For the cluster to advertise.
    pub spare_rooms: Arc<AtomicUsize>,
    pub news: mpsc::UnboundedReceiver<News>,
}
