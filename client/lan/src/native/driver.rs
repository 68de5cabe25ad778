//! The task that runs a peer on its sockets. One thread runs all of a process's peers.

use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use socket2::SockRef;
use tickwire_client::Traffic;
use tickwire_protocol::wire::udp::MAX_DATAGRAM_BYTES;
use tickwire_protocol::{DelayLine, Impairment, Time};
use tokio::net::UdpSocket;
use tokio::runtime::Handle;
use tokio::sync::Notify;

use super::sockets::{Sockets, broadcast_addresses};
use crate::{Destination, Node};

/// After this many datagrams from one socket, the ticks and the other peers get their turn.
const DATAGRAMS_AT_ONCE: usize = 512;

/// What a peer's task and its client both use. Nobody waits for a socket while holding it.
pub struct Shared {
    peer: Mutex<Peer>,
    pub has_input: Notify,
    has_ended: Condvar,
    started: Instant,
}

pub struct Peer {
    pub node: Node,
    pub impairment: Impairment,
    pub traffic: Traffic,
    is_running: bool,
}

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, Peer> {
        self.peer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn now(&self) -> Time {
        Time::ZERO + self.started.elapsed()
    }

    pub fn wait_for_end(&self, patience: Duration) {
        drop(self.has_ended.wait_timeout_while(self.lock(), patience, |peer| peer.is_running));
    }
}

struct Driver {
    shared: Arc<Shared>,
    game: UdpSocket,
    beacons: Option<(UdpSocket, SocketAddr)>,
    incoming: DelayLine<(SocketAddr, Vec<u8>)>,
    outgoing: DelayLine<(Destination, Vec<u8>)>,
    has_warned: bool,
}

/// Runs `node`, whose clock is at zero, until it has ended.
pub fn start(node: Node, sockets: Sockets, seed: u64) -> io::Result<Arc<Shared>> {
    let (impairment, traffic) = Default::default();
    let shared = Arc::new(Shared {
        peer: Mutex::new(Peer { node, impairment, traffic, is_running: true }),
        has_input: Notify::new(),
        has_ended: Condvar::new(),
        started: Instant::now(),
    });
    let runtime = runtime()?;
    let _context = runtime.enter();
    let beacons =
        sockets.beacons.map(|(socket, to)| UdpSocket::from_std(socket).map(|own| (own, to)));
    let driver = Driver {
        shared: shared.clone(),
        game: UdpSocket::from_std(sockets.game)?,
        beacons: beacons.transpose()?,
        incoming: DelayLine::new(seed),
        outgoing: DelayLine::new(!seed),
        has_warned: false,
    };
    runtime.spawn(driver.run());
    Ok(shared)
}

fn runtime() -> io::Result<Handle> {
    static RUNTIME: Mutex<Option<Handle>> = Mutex::new(None);
    let mut handle = RUNTIME.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(handle) = &*handle {
        return Ok(handle.clone());
    }
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let started = runtime.handle().clone();
    let thread = std::thread::Builder::new().name("peers".into());
    thread.spawn(move || runtime.block_on(std::future::pending::<()>()))?;
    Ok(handle.insert(started).clone())
}

impl Driver {
    async fn run(mut self) {
        while let Some(due) = self.turn() {
            let beacon = async {
                match &self.beacons {
                    Some((socket, _)) => socket.readable().await,
                    None => std::future::pending().await,
                }
            };
            let due = self.shared.started + (due - Time::ZERO);
            tokio::select! {
                _ = self.game.readable() => {}
                _ = beacon => {}
                () = self.shared.has_input.notified() => {}
                () = tokio::time::sleep_until(due.into()) => {}
            }
            // Otherwise a socket that is never empty would keep the thread from the other peers.
            tokio::task::yield_now().await;
        }
    }

    /// Reads, runs the peer and sends. Returns when it is next due, unless it has ended.
    fn turn(&mut self) -> Option<Time> {
        let mut arrived = Vec::new();
        receive(&self.game, &mut arrived);
        self.beacons.iter().for_each(|(socket, _)| receive(socket, &mut arrived));

        let (mut peer, now) = (self.shared.lock(), self.shared.now());
        let impairment = peer.impairment;
        arrived
            .into_iter()
            .for_each(|datagram| self.incoming.push_datagram(datagram, &impairment, now));
        while let Some((from, datagram)) = self.incoming.pop(now) {
            peer.traffic.bytes_in += datagram.len() as u64;
            peer.node.handle_datagram(from, &datagram, now);
        }
        peer.node.handle_timeout(now);
        while let Some((to, datagram)) = peer.node.poll_datagram() {
            peer.traffic.bytes_out += datagram.len() as u64;
            self.outgoing.push_datagram((to, datagram), &impairment, now);
        }
        let due = (!peer.node.has_ended()).then(|| peer.node.poll_timeout());
        drop(peer);

        while let Some((to, datagram)) = self.outgoing.pop(now) {
            self.send(to, &datagram);
        }
        let delayed = [due.and(self.incoming.next_due()), self.outgoing.next_due()];
        delayed.into_iter().chain([due]).flatten().min()
    }

    /// One that cannot be sent is lost like any other.
    fn send(&mut self, to: Destination, datagram: &[u8]) {
        let send =
            |address: SocketAddr| SockRef::from(&self.game).send_to(datagram, &address.into());
        match (to, &self.beacons) {
            (Destination::Peer(address), _) => drop(send(address)),
            (Destination::Broadcast, Some((_, to))) => {
                for address in broadcast_addresses(*to) {
                    if let Err(error) = send(address)
                        && !std::mem::replace(&mut self.has_warned, true)
                    {
                        tracing::warn!("others may not find this game: {address}: {error}");
                    }
                }
            }
            (Destination::Broadcast, None) => {}
        }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.shared.lock().is_running = false;
        self.shared.has_ended.notify_all();
    }
}

fn receive(socket: &UdpSocket, arrived: &mut Vec<(SocketAddr, Vec<u8>)>) {
    // One byte more than fits, so that a longer datagram is not mistaken for its own start.
    let mut buffer = [0; MAX_DATAGRAM_BYTES + 1];
    for _ in 0..DATAGRAMS_AT_ONCE {
        match socket.try_recv_from(&mut buffer) {
            Ok((length, from)) => arrived.push((from, buffer[..length].to_vec())),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return,
            // Some systems report here that an earlier datagram was not delivered.
            Err(_) => {}
        }
    }
}
