//! A room's map: who supplies it, who is sent it, and where it is kept.

use std::sync::{Arc, Mutex};

use serde_json::json;
use tickwire_client::{MapCache, Notice, Options};
use tickwire_netsim::probe::{Counter, Probe, noise};
use tickwire_netsim::{Mesh, Stop, Transport, World};
use tickwire_protocol::{Content, Header, Line};
use tickwire_relay::Change;
use tickwire_replay::Games;
use tickwire_sim::{Rng, StateHash, dynamic};

use crate::support::{
    header, link, ms, secs, store, until_live, until_one_game, until_seated, visit,
};

const MAP_BYTES: usize = 200_000;

fn with_map(seed: u64) -> Header {
    let mut header = header::<Probe>(&json!({}));
    let map = Content::read(noise(MAP_BYTES, &mut Rng::new(seed)).as_bytes()).unwrap();
    header.set_map(&*dynamic::of::<Probe>(), map).unwrap();
    header
}

fn without_map(options: &mut Options) {
    options.header.content = None;
}

fn maps_in(lines: &[Line]) -> usize {
    lines.iter().filter(|line| matches!(line, Line::Content(_))).count()
}

fn verifies(text: &str) -> bool {
    tickwire_replay::verify(Games::new().add::<Probe>(), text.as_bytes()).unwrap().ok()
}

fn text(lines: &[Line]) -> String {
    lines.iter().map(|line| line.to_json() + "\n").collect()
}

#[derive(Debug, Default)]
struct OneMap(Mutex<Option<Content>>);

impl MapCache for OneMap {
    fn get(&self, _: StateHash) -> Option<Content> {
        self.0.lock().unwrap().clone()
    }

    fn put(&self, map: &Content) {
        *self.0.lock().unwrap() = Some(map.clone());
    }
}

#[test]
fn its_creator_supplies_it_and_only_those_who_lack_it_are_sent_it() {
    let mut world = World::<Probe>::with_store(with_map(1), store(|_| ()));
    let creator = world.add_player::<Counter>();
    until_seated(&mut world, creator);
    let cache = Arc::new(OneMap::default());
    // What a cache gives is checked.
    let hash = world.header.content.as_ref().unwrap().hash();
    cache.put(&Content::claimed(hash, vec![1, 2, 3].into()));
    let mut is_sent_map = |transport, adjust: &dyn Fn(&mut Options)| {
        let index = world.add(adjust);
        (world[index].transport, world[index].path.impairment) = (transport, link(60, 10, 5.0));
        world[index].transcript = Some(Vec::new());
        world[index].play::<Counter>();
        until_seated(&mut world, index);
        let said = world[index].transcript.iter().flatten();
        said.map(|(.., message)| message.len()).sum::<usize>() > MAP_BYTES / 2
    };
    let cached = |options: &mut Options| {
        (options.header.content, options.map_cache) = (None, Some(cache.clone() as _));
    };
    assert!(!is_sent_map(Transport::Udp, &|_| ()));
    // Only datagrams are counted.
    is_sent_map(Transport::WebSocket, &without_map);
    assert!(is_sent_map(Transport::Udp, &cached));
    assert!(!is_sent_map(Transport::Udp, &cached));
    assert!(is_sent_map(Transport::Udp, &|options| options.header = with_map(2)));
    assert!(world[5].notices.contains(&Notice::OtherSettings("another map".into())));
    world.run(secs(3));
    assert!(world.peers().iter().all(|peer| peer.client.stats().repairs == 0));
    assert!(world.peers().iter().all(|peer| verifies(&text(&peer.recording))));
}

#[test]
fn a_log_a_recording_a_save_and_a_report_each_hold_it_once() {
    let mut world = World::<Probe>::new(with_map(1), None);
    (0..2).for_each(|_| _ = world.add_player::<Counter>());
    let faulty =
        world.add(|options| (options.header.content, options.corrupt_at) = (None, Some(60)));
    world[faulty].faulty = true;
    world.run(secs(6));
    // The room goes on for so long without it that its recording has a gap.
    world[faulty].frozen_until = world.now() + secs(70);
    world.run(secs(75));
    until_live(&mut world, faulty);
    let recording = &world[faulty].recording;
    assert!(recording.iter().filter(|line| matches!(line, Line::Header(_))).count() > 1);
    for lines in [&world.log, recording, &world[faulty].desyncs[0].log] {
        assert!(maps_in(lines) == 1 && verifies(&text(lines)));
    }
    let saved = world[faulty].client.save().unwrap();
    assert!(verifies(&saved) && saved.lines().count() == 3);
    assert!(saved.lines().last().unwrap().len() < 2_000, "the snapshot holds the map");
}

/// A relay that has been stopped after ten seconds of play on a map.
fn stored() -> (World<Probe>, u64) {
    let mut world = World::<Probe>::with_store(with_map(1), store(|_| ()));
    let played = *visit(&mut world, secs(10), |_| ()).unwrap().end();
    world.stop_relay(Stop::Orderly);
    (world, played)
}

/// Flips a bit in the map's line of each file that `is_hit` accepts.
fn damage_maps(world: &World<Probe>, is_hit: impl Fn(&str) -> bool) {
    let disk = &world.store.as_ref().unwrap().disk;
    let large = disk.files().into_iter().filter(|(_, bytes)| bytes.len() > MAP_BYTES / 2);
    let hit = Vec::from_iter(large.filter(|(path, _)| is_hit(path.to_str().unwrap())));
    assert!(!hit.is_empty());
    hit.iter().for_each(|(path, _)| disk.alter(path, |bytes| bytes[MAP_BYTES / 4] ^= 1));
}

#[test]
fn a_stored_room_keeps_it_through_a_restart_damage_to_one_copy_and_a_reset() {
    for damaged in [None, Some(true), Some(false)] {
        let (mut world, played) = stored();
        if let Some(saves) = damaged {
            damage_maps(&world, |path| path.contains(".rooms") == saves);
        }
        world.start_relay();
        assert!(*visit(&mut world, ms(100), without_map).unwrap().start() > played, "{damaged:?}");
        let (room, now) = (world.header.room.clone(), world.now());
        world.hub.handle_change(&room, Change::Reset, now).unwrap();
        world.run(secs(1));
        assert!(*visit(&mut world, ms(100), without_map).unwrap().start() < 30);
        assert_eq!(
            world.peers().last().unwrap().client.header().unwrap().content,
            world.header.content
        );
    }
}

#[test]
fn with_every_copy_lost_the_room_says_so_and_takes_it_from_whoever_has_it() {
    let (mut world, played) = stored();
    // A finished log is zipped, so the flipped bit costs all the rest of that one.
    damage_maps(&world, |_| true);
    world.start_relay();
    assert!(visit(&mut world, ms(100), without_map).unwrap_err().contains("join with --map"));
    assert!(*visit(&mut world, secs(1), |_| ()).unwrap().start() > played);
    world.reboot(Stop::Orderly);
    visit(&mut world, ms(100), without_map).unwrap();
}

#[test]
fn peers_hand_it_on_after_the_one_who_brought_it_has_gone() {
    let mut mesh = Mesh::<Probe>::new(with_map(1));
    let add = |mesh: &mut Mesh<Probe>, adjust: fn(&mut Options)| {
        let index = mesh.add(None, adjust);
        mesh[index].play::<Counter>();
        until_one_game(mesh);
        mesh.run(secs(3));
    };
    add(&mut mesh, |_| ());
    add(&mut mesh, without_map);
    let now = mesh.now();
    mesh[0].kill(now);
    mesh.run(secs(3));
    add(&mut mesh, without_map);
    assert_eq!(mesh[2].client.header().unwrap().content, with_map(1).content);
    assert!(mesh[2].client.seat().is_some() && mesh[2].client.stats().repairs == 0);
}
