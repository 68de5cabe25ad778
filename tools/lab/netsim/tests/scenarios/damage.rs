//! Stored rooms on a disk that has been damaged, cannot be read, or loses its power.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use serde_json::json;
use tickwire_netsim::probe::{Counter, Probe};
use tickwire_netsim::{Stop, World};
use tickwire_protocol::{Header, Line};
use tickwire_relay::store::folder::Disk;
use tickwire_sim::Tick;

use crate::support::{header, ms, secs, standing, store, visit, with_password};

/// What a relay leaves when it is killed in mid-match, before any save.
struct Wreck {
    header: Header,
    files: BTreeMap<PathBuf, Vec<u8>>,
    last_log: PathBuf,
    match_id: u64,
    /// The tick of the last snapshot in the log before, or 0 if there is no such log.
    earlier_snapshot: Tick,
}

fn snapshots(log: &[u8]) -> Vec<(Range<usize>, Tick)> {
    let (mut found, mut at) = (Vec::new(), 0);
    for line in log.split_inclusive(|byte| *byte == b'\n') {
        if let Ok(Some(Line::Snapshot(it))) = Line::parse(str::from_utf8(line).unwrap()) {
            found.push((at..at + line.len(), it.tick));
        }
        at += line.len();
    }
    found
}

impl Wreck {
    fn after(logs: usize) -> Self {
        let mut header = header::<Probe>(&json!({}));
        (header.rate, header.check_every) = (4, 4);
        let mut store = store(|_| ());
        store.standing = standing(&header, None);
        let mut world = World::<Probe>::with_store(header.clone(), store);
        let player = world.add_player::<Counter>();
        let mut earlier_snapshot = 0;
        for log in 1..=logs {
            for _ in 0..2 {
                world.run(ms(2500));
                world[player].client.request_sync();
            }
            world.run(secs(2));
            if log < logs {
                earlier_snapshot = crate::support::snapshots(&world.log).last().unwrap().tick;
                world.reboot(Stop::Killed);
            }
        }
        let (store, room) = (world.store.unwrap(), header.room.as_str());
        let current = store.record(room).unwrap().current_match().unwrap().clone();
        assert!(current.saves.is_empty() && current.logs.len() == logs);
        let last_log = PathBuf::from("logs").join(current.logs.last().unwrap());
        Self { header, files: store.disk.files(), last_log, match_id: current.id, earlier_snapshot }
    }

    fn log(&self) -> &[u8] {
        &self.files[&self.last_log]
    }

    /// Starts a relay with `log` for the last one. `None` means that its room has started afresh.
    fn reopen(&self, log: &[u8]) -> (Option<Tick>, World<Probe>) {
        let mut store = store(|_| ());
        for (path, bytes) in &self.files {
            store
                .disk
                .create(path, if *path == self.last_log { log } else { bytes }, true)
                .unwrap();
        }
        store.standing = standing(&self.header, None);
        let world = World::<Probe>::with_store(self.header.clone(), store);
        let metadata = world.hub.excerpt(&self.header.room).unwrap().metadata;
        ((metadata.match_id() == self.match_id).then_some(metadata.tick), world)
    }

    /// The tick of the last snapshot that lies outside `harmed`.
    fn owed(&self, harmed: Range<usize>) -> Option<Tick> {
        let sound = snapshots(self.log()).into_iter();
        let sound = sound.filter(|(at, _)| at.end <= harmed.start || at.start > harmed.end);
        sound.map(|(_, tick)| tick).chain([self.earlier_snapshot]).max().filter(|tick| *tick > 0)
    }
}

#[test]
fn a_log_that_is_cut_or_altered_at_any_byte_costs_only_what_follows_the_last_sound_snapshot() {
    for wreck in [1, 2].map(Wreck::after) {
        let (log, whole) = (wreck.log(), wreck.reopen(wreck.log()).0);
        assert!(snapshots(log).len() >= 2 && whole > wreck.owed(log.len()..log.len()));
        for at in 0..log.len() {
            let reached = wreck.reopen(&log[..at]).0;
            assert!(reached >= wreck.owed(at..log.len()) && reached <= whole, "cut at {at}");
            let mut altered = log.to_vec();
            altered[at] ^= [0x01, 0x80, log[at]][at % 3];
            let (reached, world) = wreck.reopen(&altered);
            assert!(reached >= wreck.owed(at..at + 1) && reached <= whole, "altered at {at}");
            assert!(world.store.unwrap().damaged > 0, "nobody has noticed the change at {at}");
        }
    }
}

#[test]
fn a_damaged_log_is_kept_as_it_is_and_its_room_plays_on() {
    let wreck = Wreck::after(2);
    let (log, snapshots) = (wreck.log(), snapshots(wreck.log()));
    let (first, last, end) = (&snapshots[0].0, &snapshots.last().unwrap().0, log.len());
    let with = |range: Range<usize>, byte| {
        let mut log = log.to_vec();
        log[range.clone()].fill(byte);
        (log, range)
    };
    for (damaged, harmed) in [
        with(end / 2..end / 2 + 1, 0xff),
        with(end - 3..end - 2, b'_'),
        with(last.end - 9..last.end - 8, b'_'),
        with(end - 90..end - 20, 0),
        (Vec::new(), 0..end),
        (log[..first.end - 9].to_vec(), first.start..end),
    ] {
        let (reached, mut world) = wreck.reopen(&damaged);
        assert!(reached >= wreck.owed(harmed));
        assert!(Some(*visit(&mut world, secs(3), |_| ()).unwrap().start()) >= reached);
        world.reboot(Stop::Orderly);
        assert_eq!(world.store.unwrap().disk.contents(&wreck.last_log), Some(damaged));
    }
}

#[test]
fn a_room_that_cannot_be_read_is_not_taken_for_none() {
    let forgetful = store(|limits| limits.idle_time = ms(100));
    let mut world = World::<Probe>::with_store(header::<Probe>(&json!({})), forgetful);
    let played = *visit(&mut world, secs(5), with_password("sesame")).unwrap().end();
    let disk = world.store.as_ref().unwrap().disk.clone();
    let record = PathBuf::from("logs/.rooms/70726f6265.json");
    let sound = disk.contents(&record).unwrap();
    for (read_errors, contents) in [(100, &sound[..]), (0, b""), (0, b"{}")] {
        disk.alter(&record, |bytes| *bytes = contents.to_vec());
        disk.set_faults(|faults| faults.read_errors = read_errors);
        let before = disk.files();
        assert!(visit(&mut world, ms(0), |_| ()).unwrap_err().contains("try again"));
        assert!(disk.files() == before);
    }
    // One sound copy of the two is enough, even after an editor has had the file.
    let edited = str::from_utf8(&sound[1..]).unwrap().replace('\n', "\r\n");
    disk.alter(&record, |bytes| *bytes = edited.into());
    assert!(visit(&mut world, ms(0), |_| ()).unwrap_err().contains("has a password"));
    assert!(*visit(&mut world, ms(0), with_password("sesame")).unwrap().start() > played);
}

#[test]
fn a_power_cut_costs_three_seconds_at_most() {
    let mut world = World::<Probe>::with_store(header::<Probe>(&json!({})), store(|_| ()));
    world.add_player::<Counter>();
    let tick = |world: &World<Probe>| world.hub.excerpt(&world.header.room).unwrap().metadata.tick;
    let losses = Vec::from_iter((0..10).map(|cut| {
        world.run(ms(7000 + cut * 230));
        let played = tick(&world);
        world.reboot(Stop::PowerCut);
        world.header.duration_of(played - tick(&world))
    }));
    let worst = *losses.iter().max().unwrap();
    assert!(worst > ms(700) && worst < secs(3), "{losses:?}");
}
