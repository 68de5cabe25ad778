//! A whole run from one seed: the game, the players, and everything that goes wrong.

use std::any::Any;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::time::Duration;

use tickwire_client::{Failure, Status};
use tickwire_games::duel::{Duel, DuelBot};
use tickwire_games::legion::{Legion, LegionBot};
use tickwire_games::pirates::{Pirates, PiratesBot};
use tickwire_games::sandbox::{Sandbox, SandboxBot};
use tickwire_games::snake::{Snake, SnakeBot};
use tickwire_games::space::{Space, SpaceBot};
use tickwire_protocol::wire::limits::MAX_COMMAND_BYTES;
use tickwire_protocol::{Content, Header, Impairment};
use tickwire_sim::{Bot, Game, Order, Plain, Rng, Seat, dynamic};

use crate::probe::{Command, Counter, Probe, noise};
use crate::{Transport, World};

const INCIDENTS: u32 = 24;

/// Runs the match that `seed` describes, heals the network, and says what went wrong, if anything.
fn run_seed(seed: u64) -> Result<(), String> {
    let mut rng = Rng::new(seed);
    let mut pick = |choices: &[u32]| *rng.pick(choices).expect("there are choices");
    match pick(&[0, 0, 1, 1, 1, 2, 3, 4, 5, 6]) {
        0 => {
            let side = pick(&[3, 20, 60, 255]);
            run::<Snake, SnakeBot>(&[("width", side), ("height", side)], seed, rng)
        }
        1 => run::<Probe, Counter>(&[("ballast_bytes", pick(&[0, 0, 3_000, 60_000]))], seed, rng),
        2 => run::<Pirates, PiratesBot>(&[], seed, rng),
        3 => run::<Sandbox, SandboxBot>(&[("bodies", pick(&[0, 10, 30]))], seed, rng),
        4 => run::<Duel, DuelBot>(&[("lives", pick(&[1, 3]))], seed, rng),
        5 => run::<Legion, LegionBot>(&[("size", 96), ("units", 200)], seed, rng),
        _ => run::<Space, SpaceBot>(&[("size", pick(&[1_000, 4_800]))], seed, rng),
    }
}

fn run<G: Game, B: Bot<G>>(
    settings: &[(&str, u32)],
    seed: u64,
    mut rng: Rng,
) -> Result<(), String> {
    let settings =
        Plain::encode(&BTreeMap::from_iter(settings.iter().copied())).expect("they are plain");
    let mut header = Header::for_game::<G>(&settings, seed).expect("they are sound");
    header.rate = *rng.pick(&[G::RATE, G::RATE, 5, 60]).expect("there are rates");
    header.check_every = if rng.chance(1, 8) { 3 } else { header.rate.into() };
    header.seats = G::SEATS.min(rng.between(2, 8) as u8);
    header.slack_ms =
        *rng.pick(&[G::SLACK_MS, G::SLACK_MS, G::SLACK_MS, 100]).expect("there are slacks");
    if G::NAME == Probe::NAME && rng.chance(1, 2) {
        let map = Content::read(noise(rng.below(30_000) as usize, &mut rng).as_bytes());
        map.and_then(|map| header.set_map(&*dynamic::of::<G>(), map)).expect("it takes any map");
        header.command_bytes = MAX_COMMAND_BYTES;
    }
    let mut world = World::<G>::new(header, None);

    arrive::<G, B>(&mut world, &mut rng);
    for _ in 0..INCIDENTS {
        world.run(millis(&mut rng, 1500));
        if rng.chance(1, 4) {
            arrive::<G, B>(&mut world, &mut rng);
        } else if rng.chance(1, 12) {
            plant_crash(&mut world, &mut rng);
        } else if G::NAME == Probe::NAME && rng.chance(1, 5) {
            burden(&mut world, &mut rng);
        } else {
            strike(&mut world, &mut rng);
        }
    }
    // A room learns of a crash only from a client that runs the tick.
    if !world.peers().iter().any(|peer| peer.is_alive()) {
        world.add(|_| ());
    }
    world.heal_and_audit()?;

    for (index, peer) in world.peers().iter().enumerate() {
        match peer.client.status() {
            // A first connection is given up after 5 s, which a fault can outlast.
            Status::Failed(Failure::Unreachable(_)) if peer.struck => {}
            Status::Failed(failure) => return Err(format!("peer {index} gave up: {failure}")),
            _ => {}
        }
    }
    Ok(())
}

pub(crate) fn millis(rng: &mut Rng, below: u32) -> Duration {
    Duration::from_millis(rng.below(below).into())
}

fn weather(rng: &mut Rng) -> Impairment {
    let mut impairment = Impairment::default();
    let worst_lag_ms = *rng.pick(&[5, 100, 300, 800]).expect("there are lags");
    impairment.lag = millis(rng, worst_lag_ms);
    impairment.jitter = millis(rng, 60);
    impairment.loss_percent = *rng.pick(&[0.0, 0.0, 2.0, 10.0, 30.0]).expect("there are losses");
    impairment
}

fn arrive<G: Game, B: Bot<G>>(world: &mut World<G>, rng: &mut Rng) {
    let index = world.add(|options| {
        (options.smooth, options.predict) = (rng.chance(3, 4), rng.chance(3, 4));
        if options.header.content.is_some() && rng.chance(3, 4) {
            options.header.content = None;
        }
        options.input_delay = rng.chance(1, 4).then(|| rng.below(5) as u8);
    });
    let peer = &mut world[index];
    peer.transport = if rng.chance(3, 4) { Transport::Udp } else { Transport::WebSocket };
    peer.path.impairment = weather(rng);
    peer.path.duplicate_percent = if rng.chance(1, 4) { 20 } else { 0 };
    peer.frame = Duration::from_millis(4) + millis(rng, 30);
    peer.skew_ppm = rng.between(-5000, 5000).into();
    peer.struck = peer.path.impairment.loss_percent >= 30.0;
    if rng.chance(5, 6) {
        peer.play::<B>();
        if rng.chance(1, 4) {
            peer.play_as::<B>(rng.between(1, 7) as u8);
        }
    }
}

/// Has a player send a command that the game crashes on, if it is the one that has such a command.
fn plant_crash<G: Game>(world: &mut World<G>, rng: &mut Rng) {
    let Some(world) = (world as &mut dyn Any).downcast_mut::<World<Probe>>() else { return };
    let index = rng.below(world.peers().len() as u32) as usize;
    // A spectator's is refused.
    let _ = world[index].send(&Command::Crash(0));
}

/// Has a player send a large command, or every machine take too long over its steps for a while.
fn burden<G: Game>(world: &mut World<G>, rng: &mut Rng) {
    let Some(world) = (world as &mut dyn Any).downcast_mut::<World<Probe>>() else { return };
    if rng.chance(3, 4) {
        let index = rng.below(world.peers().len() as u32) as usize;
        let (local, length) =
            (world[index].client.seats().iter().rposition(Option::is_some), rng.below(65_000));
        // A spectator's is refused, and so is any in a room of small commands.
        let _ = world[index]
            .send_as(local.unwrap_or(0) as u8, &Command::Say(noise(length as usize, rng)));
    } else {
        let step_cost = world.header.duration_of(3) / 2;
        world.peers.iter_mut().for_each(|peer| peer.step_cost = step_cost);
        world.run(millis(rng, 4000));
        world.peers.iter_mut().for_each(|peer| peer.step_cost = Duration::ZERO);
    }
}

fn strike<G: Game>(world: &mut World<G>, rng: &mut Rng) {
    let (now, index) = (world.now(), rng.below(world.peers().len() as u32) as usize);
    let peer = &mut world[index];
    peer.struck = true;
    // Some faults end within the grace time, some outlast it, and a few outlast the connection.
    let longest_ms = *rng.pick(&[1000, 3000, 8000, 20_000]).expect("there are lengths");
    match rng.below(19) {
        0..=2 => peer.path.down_until = peer.path.down_until.max(now + millis(rng, longest_ms)),
        3..=5 => peer.frozen_until = now + millis(rng, longest_ms),
        6..=7 => peer.path.impairment = weather(rng),
        8..=9 => peer.change_address(),
        10 => peer.client.stand(),
        11..=12 => peer.sit(),
        13 => peer.client.request_sync(),
        14 => peer.client.quit(),
        15..=16 => {
            let orders =
                [Order::Lock(true), Order::Pause(true), Order::Pause(false), Order::Kick(Seat(1))];
            world.order(*rng.pick(&orders).expect("there are orders"));
        }
        17 => peer.kill(now),
        _ => {
            world.peers.iter_mut().for_each(|peer| peer.struck = true);
            world.restart();
        }
    }
}

/// Where the room of a seed's match runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    /// On a relay.
    Relay,
    /// On a relay that stores it on a disk that fails.
    FailingDisk,
    /// On one of the peers.
    Peers,
}

/// Runs `seeds` on every core, and returns what went wrong with each that failed.
pub fn run_seeds(topology: Topology, seeds: Range<u64>) -> Vec<String> {
    let run_seed = match topology {
        Topology::Relay => run_seed,
        Topology::FailingDisk => crate::storage::run_seed,
        Topology::Peers => crate::mesh::run_seed,
    };
    let (seeds, failures) = (Mutex::new(seeds), Mutex::new(BTreeMap::new()));
    let next = || seeds.lock().expect("nothing panics while holding it").next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(seed) = next() {
                    let result = std::panic::catch_unwind(|| run_seed(seed));
                    if let Err(why) = result.unwrap_or_else(|_| Err("it panicked".into())) {
                        failures.lock().expect("nothing panics while holding it").insert(seed, why);
                    }
                }
            });
        }
    });
    let failures = failures.into_inner().expect("nothing panics while holding it");
    failures.into_iter().map(|(seed, why)| format!("seed {seed}: {why}")).collect()
}
