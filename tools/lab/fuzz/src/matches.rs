//! Short matches in the simulator, and all that was said in them, from which seeds are made.

use std::time::Duration;

use bytes::Bytes;
use tickwire_games::snake::{Settings, Snake, SnakeBot};
use tickwire_netsim::World;
use tickwire_protocol::{Header, Line, Time};
use tickwire_sim::{Order, Plain};

pub const PEERS: usize = 3;

/// A room on a small field, where steps are cheap and snakes often meet.
pub fn header() -> Header {
    let settings = Plain::encode(&Settings { width: 12, height: 9 }).unwrap();
    let mut header = Header::for_game::<Snake>(&settings, 7).unwrap();
    (header.has_owner, header.command_bytes) = (true, 8 << 10);
    header
}

pub struct Match {
    pub log: Vec<Line>,
    pub said: Vec<Said>,
}

/// One message, in the clear.
pub struct Said {
    pub at: Time,
    pub to_relay: bool,
    pub peer: usize,
    pub message: Bytes,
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
    for millis in 0..6500 {
        direct(&mut world, plot, millis);
        (0..world.peers().len())
            .for_each(|peer| _ = world[peer].transcript.get_or_insert_default());
        world.run(Duration::from_millis(1));
    }
    let mut said = Vec::new();
    for peer in 0..PEERS {
        let transcript = world[peer].transcript.take().into_iter().flatten();
        said.extend(transcript.map(|(at, to_relay, message)| Said { at, to_relay, peer, message }));
    }
    said.sort_by_key(|said| said.at);
    Match { log: world.log, said }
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
        (Plot::Calm, 3000 | 3300) => _ = world[0].client.order(Order::Pause(millis == 3000)),
        // Snake has no such command, which is all one to the relay.
        (Plot::Tie, 1000) => {
            let large = Plain::encode(&"x".repeat(1500)).unwrap();
            world[0].client.local(0).send_plain(large).unwrap();
        }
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
