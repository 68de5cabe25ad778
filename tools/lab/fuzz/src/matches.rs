//! Short matches in the simulator, and all that was said in them, from which seeds are made.

use std::collections::BTreeMap;
use std::time::Duration;

use bytes::Bytes;
use tickwire_games::snake::{Settings, Snake, SnakeBot};
use tickwire_netsim::World;
use tickwire_protocol::wire::udp::Handshake;
use tickwire_protocol::wire::{Link, Side};
use tickwire_protocol::{Header, Line, Time};
use tickwire_sim::Plain;

pub const PEERS: usize = 3;

/// A room on a small field, where steps are cheap and snakes often meet.
pub fn header() -> Header {
    let settings = Plain::encode(&Settings { width: 12, height: 9 }).unwrap();
    Header::for_game::<Snake>(&settings, 7).unwrap()
}

pub struct Match {
    pub log: Vec<Line>,
    pub datagrams: Vec<Datagram>,
}

pub struct Datagram {
    pub at: Time,
    pub to_relay: bool,
    pub peer: usize,
    pub bytes: Vec<u8>,
    /// The link's packet in it, unless it is only a handshake.
    pub packet: Option<Vec<u8>>,
    /// The messages that it completed.
    pub messages: Vec<Bytes>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Plot {
    /// Players come, ask for things and go.
    Calm,
    /// One of three falls out of step and is repaired.
    Desync,
    /// One of two does, so that the check is tied.
    Tie,
    /// A lossy link goes down for long enough to be dialled again.
    Outage,
}

pub fn all() -> [Match; 4] {
    [Plot::Calm, Plot::Desync, Plot::Tie, Plot::Outage].map(play)
}

fn play(plot: Plot) -> Match {
    let mut world = World::<Snake>::new(header(), None);
    let (mut datagrams, mut links) = (Vec::new(), BTreeMap::new());
    for millis in 0..6500 {
        direct(&mut world, plot, millis);
        world.wiretap = Some(Vec::new());
        world.run(Duration::from_millis(1));
        for (to_relay, peer, bytes) in world.wiretap.take().unwrap() {
            let (packet, messages) = overhear(&mut links, (to_relay, peer), &bytes).unzip();
            let (at, messages) = (world.now(), messages.unwrap_or_default());
            datagrams.push(Datagram { at, to_relay, peer, bytes, packet, messages });
        }
    }
    Match { log: world.log, datagrams }
}

fn direct(world: &mut World<Snake>, plot: Plot, millis: u32) {
    match (plot, millis) {
        (Plot::Tie, 1400) => _ = world.add(|_| ()),
        (_, 0 | 200 | 1400) => {
            let faulty = matches!(plot, Plot::Desync | Plot::Tie) && millis == 200;
            let peer = world.add(|options| options.corrupt_at = faulty.then_some(25));
            world[peer].play::<SnakeBot>();
            world[peer].path.impairment.lag = Duration::from_millis(60);
        }
        (Plot::Calm, 2500) => world[0].client.request_sync(),
        (Plot::Calm, 4000) => world[1].client.watch_lateness(true),
        (Plot::Calm, 4500) => world[2].client.stand(),
        (Plot::Calm, 5500) => world[0].client.quit(),
        (Plot::Outage, 500) => world[1].path.impairment.loss_percent = 25.0,
        (Plot::Outage, 2000) => {
            world[1].path.down_until = world.now() + Duration::from_millis(2800);
        }
        _ => {}
    }
}

/// The packet in a datagram, and the messages that its receiver gets out of it.
fn overhear(
    links: &mut BTreeMap<(bool, usize), Link>,
    (to_relay, peer): (bool, usize),
    datagram: &[u8],
) -> Option<(Vec<u8>, Vec<Bytes>)> {
    let sealed = match Handshake::decode(datagram) {
        None => datagram,
        Some(Handshake::Open(_, sealed)) => sealed,
        Some(Handshake::Offer(..)) => {
            links.retain(|(_, known), _| *known != peer);
            return None;
        }
        Some(_) => return None,
    };
    let (side, seal_bytes) = if to_relay { (Side::Relay, 8) } else { (Side::Client, 4) };
    let link = links.entry((to_relay, peer)).or_insert_with(|| Link::new(side));
    let packet = &sealed[..sealed.len() - seal_bytes];
    link.handle_packet(packet, Time::ZERO).expect("both ends keep to the protocol");
    Some((packet.to_vec(), std::iter::from_fn(|| link.poll_message()).collect()))
}
