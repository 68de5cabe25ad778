//! What reaches the driver from other tasks and threads.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::mpsc::SyncSender;

use bytes::Bytes;
use tickwire_protocol::{Header, Label};
use tokio::sync::{mpsc, oneshot};

use super::stores::Stores;
use crate::hub::survey::{Reader, Summary, Withheld};
use crate::server::inspect::Subscription;
use crate::server::news::News;
use crate::server::websockets::Opened;
use crate::{Change, Declined, Unzip};

/// What the sockets' tasks tell the driver.
#[cfg_attr(not(feature = "webtransport"), expect(dead_code))]
pub enum Input {
    WebSocket(Box<Opened>),
    Subscribe(Reader, oneshot::Sender<Result<Subscription, Withheld>>),
    Measure(oneshot::Sender<String>),
    /// The busiest rooms, up to this many.
    Summarise(usize, oneshot::Sender<Vec<Summary>>),
    /// One room, if it is in memory.
    Describe(Label, oneshot::Sender<Option<Summary>>),
    Change(Label, Change, oneshot::Sender<Result<(), Declined>>),
    /// A WebTransport session, under an address that stands for it, and the way to its client.
    SessionOpened(SocketAddr, mpsc::Sender<Bytes>),
    Datagram(SocketAddr, Bytes),
    SessionClosed(SocketAddr),
}

/// The ways to the threads that work for the rooms.
pub struct Helpers {
    pub stores: Stores,
    pub unzips: mpsc::Sender<Unzip>,
    pub referee_calls: Option<SyncSender<Header>>,
    /// For the cluster to advertise.
    pub spare_rooms: Arc<AtomicUsize>,
    pub news: mpsc::UnboundedReceiver<News>,
}
