//! Setting scenes, and reading what came of them.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde_json::Value;
use tickwire_client::{Options, Status};
use tickwire_netsim::probe::{Counter, Probe};
use tickwire_netsim::{Mesh, Peer, Store, World};
use tickwire_protocol::{Checkpoint, Header, Impairment, Line};
use tickwire_relay::{Limits, Standing};
use tickwire_sim::{Event, Game, Plain, Simulation, Tick};

pub fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

pub fn header<G: Game>(settings: &Value) -> Header {
    Header::for_game::<G>(&Plain::encode(settings).unwrap(), 7).unwrap()
}

pub fn world<G: Game>(settings: &Value) -> World<G> {
    World::new(header::<G>(settings), None)
}

/// An empty store, with the limits that `adjust` leaves.
pub fn store(adjust: impl FnOnce(&mut Limits)) -> Store {
    let mut limits = Limits::default();
    adjust(&mut limits);
    Store::new(1, limits)
}

pub fn standing(header: &Header, password: Option<&str>) -> Option<Standing> {
    let seal = password.map(|text| tickwire_netsim::seal(&text.parse().unwrap(), &header.room));
    Some(Standing { header: header.clone(), from: None, seal, seed_matters: true })
}

/// Has a client sit for `span` and leave, and returns the ticks that it has seen, or why it failed.
pub fn visit<G: Game>(
    world: &mut World<G>,
    span: Duration,
    adjust: impl FnOnce(&mut Options),
) -> Result<RangeInclusive<Tick>, String> {
    let index = world.add(adjust);
    world[index].sit();
    let has_failed = |peer: &Peer<G>| matches!(peer.client.status(), Status::Failed(_));
    let is_over =
        |world: &World<G>| has_failed(&world[index]) || world[index].client.seat().is_some();
    world.run_until(secs(60), is_over).expect("it got neither a seat nor an answer");
    if let Status::Failed(why) = world[index].client.status() {
        return Err(why.to_string());
    }
    let first = world[index].tick();
    world.run(span);
    let last = world[index].tick();
    world[index].client.quit();
    world.run(secs(1));
    Ok(first..=last)
}

/// Why peer `index` gives up within the next seconds.
#[track_caller]
pub fn failure<G: Game>(world: &mut World<G>, index: usize) -> String {
    world.run_until(secs(10), |world| world[index].client.status().has_ended());
    let Status::Failed(why) = world[index].client.status() else { panic!("it has not failed") };
    why.to_string()
}

pub fn with_password(text: &str) -> impl Fn(&mut Options) {
    |options| options.password = text.parse().ok()
}

/// A probe room whose `players` bots have been seated for two seconds, the first the longest.
pub fn probe_match(players: usize, settings: &Value) -> World<Probe> {
    let mut world = world(settings);
    for _ in 0..players {
        let index = world.add_player::<Counter>();
        until_seated(&mut world, index);
    }
    world.run(secs(2));
    world
}

/// `state` as the snapshot of `tick`.
pub fn checkpoint<G: Game>(state: &Simulation<G>, tick: Tick) -> Checkpoint {
    let bytes = state.save().unwrap();
    Checkpoint {
        tick,
        hash: bytes.hash(),
        roster: state.roster().clone(),
        snapshot: bytes.compress(),
    }
}

pub fn link(round_trip_ms: u64, jitter_ms: u64, loss_percent: f32) -> Impairment {
    let mut impairment = Impairment::default();
    (impairment.lag, impairment.jitter, impairment.loss_percent) =
        (ms(round_trip_ms), ms(jitter_ms), loss_percent);
    impairment
}

pub fn is_live<G: Game>(peer: &Peer<G>) -> bool {
    peer.client.status() == Status::Live
}

#[track_caller]
pub fn until_live<G: Game>(world: &mut World<G>, index: usize) -> Duration {
    world.run_until(secs(60), |world| is_live(&world[index])).expect("it never caught up")
}

#[track_caller]
pub fn until_seated<G: Game>(world: &mut World<G>, index: usize) -> Duration {
    world.run_until(secs(60), |world| world[index].client.seat().is_some()).expect("it got no seat")
}

/// Every event in `lines`, with its tick.
pub fn events(lines: &[Line]) -> impl Iterator<Item = (Tick, &Event<Plain>)> {
    lines.iter().flat_map(|line| match line {
        Line::Tick(tick, closed) => {
            Vec::from_iter(closed.events.iter().map(|event| (*tick, event)))
        }
        _ => Vec::new(),
    })
}

pub fn leaves(lines: &[Line]) -> Vec<(Tick, Event<Plain>)> {
    let leaves = events(lines).filter(|(_, event)| matches!(event, Event::Leave { .. }));
    leaves.map(|(tick, event)| (tick, event.clone())).collect()
}

pub fn snapshots(lines: &[Line]) -> Vec<&Checkpoint> {
    lines
        .iter()
        .filter_map(
            |line| if let Line::Snapshot(checkpoint) = line { Some(checkpoint) } else { None },
        )
        .collect()
}

/// Runs until `done` or for `limit`, and returns the longest that peer `index` waited for a tick.
pub fn longest_gap<G: Game>(
    world: &mut World<G>,
    index: usize,
    limit: Duration,
    mut done: impl FnMut(&World<G>) -> bool,
) -> Duration {
    let (mut last, mut longest) = ((world[index].tick(), world.now()), Duration::ZERO);
    world.run_until(limit, |world| {
        longest = longest.max(world.now() - last.1);
        if world[index].tick() != last.0 {
            last = (world[index].tick(), world.now());
        }
        done(world)
    });
    longest
}

/// A tick at 30 a second and a frame, with a little for the clock's slewing.
pub const NO_GAP: Duration = Duration::from_millis(45);

/// A network for a probe room at `rate`, with a check on every tick.
pub fn mesh(rate: u16) -> Mesh<Probe> {
    let mut header = header::<Probe>(&serde_json::json!({"ledger": true}));
    (header.rate, header.check_every) = (rate, 1);
    Mesh::new(header)
}

/// Adds a peer that plays, and names another unless it broadcasts.
pub fn add_peer(mesh: &mut Mesh<Probe>, names: Option<usize>) -> usize {
    let index = mesh.add(names, |options| (options.smooth, options.predict) = (false, false));
    mesh[index].play::<Counter>();
    index
}

#[track_caller]
pub fn until_one_game(mesh: &mut Mesh<Probe>) -> Duration {
    mesh.run_until(secs(20), Mesh::is_one_game).expect("they never came together")
}

/// `count` peers who came one by one, so that the first sequences and the line is in their order.
pub fn lan_match(count: usize, rate: u16) -> Mesh<Probe> {
    let mut mesh = mesh(rate);
    for _ in 0..count {
        add_peer(&mut mesh, None);
        until_one_game(&mut mesh);
    }
    mesh.run(secs(2));
    assert_eq!(mesh.sequencers(), [0]);
    mesh
}

/// Lets `span` pass, and returns the longest that any of `watched` waited for a tick.
pub fn longest_wait(mesh: &mut Mesh<Probe>, watched: &[usize], span: Duration) -> Duration {
    let mut last = Vec::from_iter(watched.iter().map(|index| (mesh[*index].tick(), mesh.now())));
    let mut longest = Duration::ZERO;
    mesh.run_until(span, |mesh| {
        for (index, last) in watched.iter().zip(&mut last) {
            longest = longest.max(mesh.now() - last.1);
            if mesh[*index].tick() != last.0 {
                *last = (mesh[*index].tick(), mesh.now());
            }
        }
        false
    });
    longest
}

/// Whether a peer has ever had confirmed ticks taken from it.
pub fn was_undone(peer: &Peer<Probe>) -> bool {
    peer.notices.iter().any(|notice| notice.undoes_after().is_some())
}
