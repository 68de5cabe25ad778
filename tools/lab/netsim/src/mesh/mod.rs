//! Peers with no relay, on a network in which any way between two can be cut.

mod audit;
mod chaos;

use std::collections::{BTreeSet, VecDeque};
use std::net::{Ipv4Addr, SocketAddr};
use std::ops::{Index, IndexMut};
use std::time::Duration;

use tickwire_client::Options;
use tickwire_lan::{Destination, Discovery, Node};
use tickwire_protocol::{DelayLine, Header, Impairment, Time};
use tickwire_sim::{Game, Rng};

pub(crate) use self::chaos::run_seed;
use crate::Peer;

const STEP: Duration = Duration::from_millis(1);
const FIRST_ADDRESS: u32 = 0x0a00_0000;
const PORT: u16 = 7000;
/// What a socket keeps for a process that is frozen.
const SOCKET_DATAGRAMS: usize = 2048;

/// Indexing gives the peers, in the order in which they were added. Their paths are not used.
pub struct Mesh<G: Game> {
    /// The room that peers added from now on look for.
    pub header: Header,
    /// Delay, jitter and loss, everywhere.
    pub impairment: Impairment,
    /// What the first of each pair sends to the second is lost.
    pub cuts: BTreeSet<(usize, usize)>,
    /// Whether peers added from now on hear only those that they have sent to, as behind a NAT.
    pub behind_nat: bool,
    /// When each broadcast was sent.
    pub broadcasts: Vec<Time>,
    /// How many datagrams have been sent in all.
    pub datagrams: u64,
    /// If set, it gets every datagram and where it was sent.
    pub wiretap: Option<Vec<(Destination, Vec<u8>)>>,
    peers: Vec<Peer<G>>,
    sockets: Vec<Socket>,
    wire: DelayLine<(usize, usize, Vec<u8>)>,
    now: Time,
    rng: Rng,
}

struct Socket {
    arrived: VecDeque<(SocketAddr, Vec<u8>)>,
    /// Behind a NAT, those that it has sent to.
    opened: Option<BTreeSet<usize>>,
    /// On its peer's clock.
    due: Time,
}

impl<G: Game> Mesh<G> {
    /// A network with nobody on it.
    pub fn new(header: Header) -> Self {
        let mut rng = Rng::new(header.seed);
        let (impairment, cuts, broadcasts, peers, sockets, now) = Default::default();
        let wire = DelayLine::new(rng.next_u64());
        Self {
            header,
            impairment,
            cuts,
            behind_nat: false,
            broadcasts,
            datagrams: 0,
            wiretap: None,
            peers,
            sockets,
            wire,
            now,
            rng,
        }
    }

    /// The true time.
    pub fn now(&self) -> Time {
        self.now
    }

    /// The machines.
    pub fn peers(&self) -> &[Peer<G>] {
        &self.peers
    }

    /// The indices of those that still run.
    pub fn alive(&self) -> Vec<usize> {
        (0..self.peers.len()).filter(|index| self[*index].is_alive()).collect()
    }

    /// The indices of those that run a room.
    pub fn sequencers(&self) -> Vec<usize> {
        let sequences = |index: &usize| self[*index].node.as_ref().is_some_and(Node::is_sequencing);
        self.alive().into_iter().filter(sequences).collect()
    }

    /// Adds a spectator and returns its index. It broadcasts, unless it `names` another by index.
    pub fn add(&mut self, names: Option<usize>, adjust: impl FnOnce(&mut Options)) -> usize {
        let index = self.peers.len();
        let secret = u128::from(self.rng.next_u64()).to_le_bytes();
        let mut options = Options::new(self.header.clone(), secret);
        (options.record, options.connect_time) = (true, Duration::MAX);
        adjust(&mut options);
        let mut peer = Peer::new(index as u16, options.clone(), &mut self.rng, self.now);
        let named = |other| Discovery::Named { peer: address(other), own_port: PORT };
        let (discovery, local) =
            (names.map_or(Discovery::Broadcast, named), peer.local_time(self.now));
        peer.node = Some(Node::new(
            &options,
            discovery,
            &std::array::from_fn(|_| self.rng.next_u32() as u8),
            local,
        ));
        self.peers.push(peer);
        let opened = self.behind_nat.then(BTreeSet::new);
        self.sockets.push(Socket { arrived: VecDeque::new(), opened, due: Time::ZERO });
        index
    }

    /// Cuts every way between those on `side` and all the others.
    pub fn split(&mut self, side: &[usize]) {
        for other in (0..self.peers.len()).filter(|other| !side.contains(other)) {
            self.cuts.extend(side.iter().flat_map(|own| [(*own, other), (other, *own)]));
        }
    }

    /// Gives every peer a datagram from a machine that is none of them.
    pub fn inject(&mut self, datagram: &[u8]) {
        let from = address(0xffff);
        self.sockets
            .iter_mut()
            .for_each(|socket| socket.arrived.push_back((from, datagram.to_vec())));
    }

    /// Lets `span` pass.
    pub fn run(&mut self, span: Duration) {
        self.run_until(span, |_| false);
    }

    /// Lets time pass until `done`, and returns how long that took, unless it was over `limit`.
    pub fn run_until(
        &mut self,
        limit: Duration,
        mut done: impl FnMut(&Self) -> bool,
    ) -> Option<Duration> {
        let began = self.now;
        while !done(self) {
            if self.now - began >= limit {
                return None;
            }
            self.now += STEP;
            self.deliver();
            (0..self.peers.len()).for_each(|index| self.run_peer(index));
        }
        Some(self.now - began)
    }

    fn deliver(&mut self) {
        while let Some((from, to, datagram)) = self.wire.pop(self.now) {
            let Some(socket) = self.sockets.get_mut(to) else { continue };
            let is_open = socket.opened.as_ref().is_none_or(|opened| opened.contains(&from));
            if is_open && socket.arrived.len() < SOCKET_DATAGRAMS {
                socket.arrived.push_back((address(from), datagram));
            }
        }
    }

    fn run_peer(&mut self, index: usize) {
        let (peer, socket) = (&mut self.peers[index], &mut self.sockets[index]);
        let ran_frame = peer.run(self.now);
        let local = peer.local_time(self.now);
        let is_running = !peer.killed && self.now >= peer.frozen_until;
        let is_due = ran_frame || local >= socket.due || !socket.arrived.is_empty();
        let Some(node) =
            peer.node.as_mut().filter(|node| is_running && is_due && !node.has_ended())
        else {
            return;
        };
        for (from, datagram) in socket.arrived.drain(..) {
            node.handle_datagram(from, &datagram, local);
        }
        node.handle_timeout(local);
        let datagrams = Vec::from_iter(std::iter::from_fn(|| node.poll_datagram()));
        socket.due = node.poll_timeout();
        assert!(socket.due > local || node.has_ended(), "peer {index} would spin");
        for (to, datagram) in datagrams {
            self.send(index, to, &datagram);
        }
    }

    fn send(&mut self, from: usize, to: Destination, datagram: &[u8]) {
        self.datagrams += 1;
        self.wiretap.iter_mut().for_each(|wiretap| wiretap.push((to, datagram.to_vec())));
        let receivers = match to {
            Destination::Peer(SocketAddr::V4(address)) => {
                let to = (address.ip().to_bits() - FIRST_ADDRESS) as usize;
                self.sockets[from].opened.iter_mut().for_each(|opened| _ = opened.insert(to));
                to..to + 1
            }
            Destination::Peer(address) => unreachable!("nobody has {address}"),
            Destination::Broadcast => {
                self.broadcasts.push(self.now);
                0..self.peers.len()
            }
        };
        for to in receivers.filter(|to| !self.cuts.contains(&(from, *to))) {
            self.wire.push_datagram((from, to, datagram.to_vec()), &self.impairment, self.now);
        }
    }
}

fn address(index: usize) -> SocketAddr {
    (Ipv4Addr::from_bits(FIRST_ADDRESS + index as u32), PORT).into()
}

impl<G: Game> Index<usize> for Mesh<G> {
    type Output = Peer<G>;

    fn index(&self, index: usize) -> &Peer<G> {
        &self.peers[index]
    }
}

impl<G: Game> IndexMut<usize> for Mesh<G> {
    fn index_mut(&mut self, index: usize) -> &mut Peer<G> {
        &mut self.peers[index]
    }
}
