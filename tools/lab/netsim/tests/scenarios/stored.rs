//! A stored room's life: who gets its name, and what it outlasts.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tickwire_client::Options;
use tickwire_netsim::probe::Probe;
use tickwire_netsim::{Stop, Store, World};
use tickwire_protocol::Header;
use tickwire_relay::Change;
use tickwire_relay::store::folder::Disk;
use tickwire_sim::{Game, Invalid, Step};

use crate::support::{
    header, ms, secs, standing, store, until_seated, visit, was_undone, with_password,
};

/// A game that is not the probe, in any version of its rules.
#[derive(Clone, Serialize, Deserialize)]
struct Clock<const RULES: u32>(u64);

impl<const RULES: u32> Game for Clock<RULES> {
    const NAME: &str = "clock";
    const RULES: u32 = RULES;
    type Settings = ();
    type Command = ();
    type Assets = ();
    type Effect = ();

    fn new(_: &(), _: u64) -> Result<(Self, ()), Invalid> {
        Ok((Self(0), ()))
    }

    fn step(&mut self, _: &mut Step<Self>) {
        self.0 += u64::from(RULES);
    }
}

/// A relay on `store`, whose clients play `G` in `room`.
fn relay<G: Game>(room: &str, store: Store) -> World<G> {
    // Each run of the relay needs a seed of its own, or its matches would have the last one's ids.
    let seed = store.disk.paths().len() as u64;
    let mut header = Header::for_game::<G>(&Default::default(), seed).unwrap();
    header.room = room.parse().unwrap();
    World::with_store(header, store)
}

fn stop<G: Game>(mut world: World<G>) -> Store {
    world.stop_relay(Stop::Orderly);
    world.store.unwrap()
}

fn in_room(room: &str) -> impl Fn(&mut Options) {
    |options| options.header.room = room.parse().unwrap()
}

/// The tick at which a short visit begins.
fn reach<G: Game>(world: &mut World<G>, adjust: impl FnOnce(&mut Options)) -> u64 {
    *visit(world, ms(100), adjust).unwrap().start()
}

#[test]
fn other_rules_set_an_empty_room_aside_given_its_password_and_the_old_rules_get_it_back() {
    let mut old = relay::<Clock<1>>("yard", store(|_| ()));
    let played = *visit(&mut old, secs(10), with_password("sesame")).unwrap().end();

    let mut new = relay::<Clock<2>>("yard", stop(old));
    assert!(visit(&mut new, ms(0), |_| ()).unwrap_err().contains("has a password"));
    assert!(visit(&mut new, ms(0), with_password("mine")).unwrap_err().contains("is not it"));
    assert!(reach(&mut new, with_password("sesame")) < 10);
    assert!(visit(&mut new, ms(0), |_| ()).unwrap_err().contains("has a password"));

    let mut old = relay::<Clock<1>>("yard", stop(new));
    assert!(reach(&mut old, with_password("sesame")) > played);
}

#[test]
fn another_game_is_refused_unless_the_room_has_that_game_s_own_name() {
    let mut clocks = relay::<Clock<1>>("yard", store(|_| ()));
    visit(&mut clocks, secs(1), |_| ()).unwrap();
    let squatter = |options: &mut Options| {
        in_room("probe")(options);
        with_password("x")(options);
    };
    let played = *visit(&mut clocks, secs(5), squatter).unwrap().end();

    let mut probes = relay::<Probe>("probe", stop(clocks));
    assert!(visit(&mut probes, ms(0), in_room("yard")).unwrap_err().contains("plays clock, not"));
    let locker = |options: &mut Options| {
        in_room("clock")(options);
        with_password("mine")(options);
    };
    visit(&mut probes, secs(1), in_room("clock")).unwrap();
    assert!(reach(&mut probes, |_| ()) < 10);

    let mut clocks = relay::<Clock<1>>("probe", stop(probes));
    assert!(reach(&mut clocks, squatter) > played);
    assert!(visit(&mut clocks, ms(0), locker).unwrap_err().contains("plays probe, not"));
}

#[test]
fn a_room_in_which_nobody_sat_holds_no_name() {
    let mut world = relay::<Probe>("yard", store(|_| ()));
    let watcher = world.add(with_password("mine"));
    world.run(secs(5));
    assert!(visit(&mut world, ms(0), |_| ()).unwrap_err().contains("has a password"));
    world[watcher].client.quit();
    world.run(secs(1));
    assert!(world.store.as_ref().unwrap().record("yard").is_none());
    assert!(reach(&mut world, |_| ()) < 10);
}

#[test]
fn by_default_no_room_expires_and_the_standing_room_never_does() {
    for (keep_time, is_kept) in [(None, true), (Some(Duration::from_hours(24)), false)] {
        let mut store = store(|limits| limits.keep_time = keep_time.unwrap_or(limits.keep_time));
        let header = header::<Probe>(&json!({}));
        store.standing = standing(&header, None);
        let mut world = World::<Probe>::with_store(header, store);
        for room in ["probe", "yard"] {
            visit(&mut world, secs(5), in_room(room)).unwrap();
        }
        world.stop_relay(Stop::Orderly);
        world.store.as_mut().unwrap().days_passed = 4000;
        world.start_relay();
        assert!(reach(&mut world, in_room("probe")) > 150);
        assert_eq!(reach(&mut world, in_room("yard")) > 150, is_kept);
    }
}

#[test]
fn the_standing_room_outlasts_other_options_or_is_set_aside_until_the_old_ones_are_back() {
    let first = header::<Probe>(&json!({}));
    let mut world = World::<Probe>::with_store(first.clone(), store(|_| ()));
    let mut goes_on = |password, change: fn(&mut Header)| {
        let mut header = first.clone();
        change(&mut header);
        world.store.as_mut().unwrap().standing = standing(&header, password);
        world.reboot(Stop::Orderly);
        let running = world.hub.excerpt(&header.room).unwrap().header;
        header.epoch = running.epoch;
        header.first_rate = Some(first.rate).filter(|rate| *rate != header.rate);
        assert_eq!(running, header);
        assert!(visit(&mut world, ms(0), |_| ()).unwrap_err().contains("has a password"));
        *visit(&mut world, secs(3), with_password("sesame")).unwrap().start() > 30
    };
    assert!(!goes_on(Some("sesame"), |_| ()));
    assert!(goes_on(None, |it| it.grace_ms = 1234));
    assert!(goes_on(None, |it| (it.rate, it.check_every) = (50, 7)));
    assert!(!goes_on(None, |it| it.seed = 8));
    assert!(!goes_on(None, |it| *it = header::<Probe>(&json!({"ledger": true}))));
    assert!(goes_on(None, |_| ()));
}

#[test]
fn a_match_that_comes_back_to_the_standing_room_has_the_room_s_latest_password() {
    for first in [None, Some("retired")] {
        let mut world = World::<Probe>::with_store(header::<Probe>(&json!({})), store(|_| ()));
        for (seed, given, needed) in
            [(1, first, first), (2, Some("new"), Some("new")), (1, None, Some("new"))]
        {
            world.header.seed = seed;
            world.store.as_mut().unwrap().standing = standing(&world.header, given);
            world.reboot(Stop::Orderly);
            visit(&mut world, secs(1), with_password(needed.unwrap_or_default())).unwrap();
        }
    }
}

#[test]
fn a_flood_of_rooms_costs_their_history_and_then_themselves_but_no_real_world() {
    let small = store(|limits| (limits.log_folder_bytes, limits.idle_time) = (64 << 10, ms(100)));
    let mut world = relay::<Probe>("yard", small);
    let played = *visit(&mut world, secs(30), with_password("sesame")).unwrap().end();
    for number in 0..60 {
        visit(&mut world, ms(300), in_room(&format!("junk-{number}"))).unwrap();
        let store = world.store.as_ref().unwrap();
        assert!(number > 14 || store.evicted.is_empty(), "history has not gone first");
        assert!(store.disk.files().values().map(Vec::len).sum::<usize>() <= 64 << 10);
    }
    let evicted = &world.store.as_ref().unwrap().evicted;
    assert!(evicted.len() > 10 && evicted.iter().all(|room| room.as_str().starts_with("junk")));
    assert!(visit(&mut world, ms(0), with_password("mine")).unwrap_err().contains("is not it"));
    assert!(reach(&mut world, with_password("sesame")) > played);
}

#[test]
fn a_log_that_is_zipped_during_a_survey_costs_no_room() {
    let mut world = relay::<Probe>("yard", store(|limits| limits.log_folder_bytes = 1 << 20));
    for room in ["yard", "den"] {
        visit(&mut world, secs(2), in_room(room)).unwrap();
    }
    let (store, log) = (stop(world), Path::new("logs/old-20260101-000000.jsonl.gz"));
    store.disk.create(log, &vec![0; 2 << 20], true).unwrap();
    store.disk.shrink_after_next_look(log);
    let mut world = relay::<Probe>("yard", store);
    world.run(secs(5));
    let store = stop(world);
    assert!(store.disk.contents(log).is_none_or(|it| it.is_empty()), "there was no survey");
    assert_eq!(store.evicted, []);
}

#[test]
fn rooms_that_do_not_fit_into_memory_together_wait_in_the_store() {
    let header = header::<Probe>(&json!({"ballast_bytes": 1 << 20}));
    let small = store(|limits| limits.memory_bytes = 16 << 20);
    let mut world = World::<Probe>::with_store(header, small);
    let mut played = Vec::new();
    for number in 0..10 {
        played.push(*visit(&mut world, secs(2), in_room(&format!("r{number}"))).unwrap().end());
        assert!(world.hub.rooms_bytes() <= 8 << 20);
    }
    assert!(
        world.hub.rooms_bytes() > 4 << 20 && world.hub.excerpt(&"r0".parse().unwrap()).is_none()
    );
    assert!(reach(&mut world, in_room("r0")) > played[0]);
}

#[test]
fn a_player_who_left_while_the_relay_was_down_is_away_and_then_gone() {
    let mut world = relay::<Probe>("yard", store(|_| ()));
    world.header.grace_ms = 5000;
    let player = world.add(|_| ());
    world[player].sit();
    until_seated(&mut world, player);
    world.run(secs(2));
    world.stop_relay(Stop::Orderly);
    let now = world.now();
    world[player].kill(now);
    world.start_relay();
    let away = |world: &World<Probe>| {
        let players = world.hub.summary(&world.header.room, world.now()).unwrap().players;
        Vec::from_iter(players.iter().map(|player| player.away))
    };
    assert_eq!(away(&world), [true]);
    world.run(secs(9));
    assert_eq!(away(&world), [false; 0]);
}

#[test]
fn each_restore_goes_one_visit_further_back_and_a_save_s_number_goes_forward_again() {
    let mut world = relay::<Probe>("yard", store(|_| ()));
    let ends = [0; 3].map(|_| *visit(&mut world, secs(10), |_| ()).unwrap().end());
    let mut restore = |save| {
        let room = world.header.room.clone();
        world.hub.handle_change(&room, Change::Restore(save), world.now()).unwrap();
        world.run(ms(10));
        world.changes.pop().unwrap().unwrap();
        let record = world.store.as_ref().unwrap().record("yard").unwrap();
        let reached = record.current_match().unwrap().saves.last().unwrap().tick;
        ends.iter().rposition(|end| *end <= reached).unwrap()
    };
    assert_eq!([None, None, Some(3)].map(&mut restore), [1, 0, 2]);
    assert!(reach(&mut world, |_| ()) > ends[2]);

    let disk = world.store.as_ref().unwrap().disk.clone();
    let first = disk.paths().into_iter().find(|path| path.to_str().unwrap().contains(".1-"));
    disk.alter(&first.unwrap(), Vec::clear);
    world
        .hub
        .handle_change(&world.header.room.clone(), Change::Restore(Some(1)), world.now())
        .unwrap();
    assert!(reach(&mut world, |_| ()) > ends[2]);
    assert!(format!("{:?}", world.changes).contains("is damaged"));
}

#[test]
fn a_match_that_held_the_name_meanwhile_cannot_take_it_from_a_restored_room() {
    let change = |world: &mut World<Probe>, change| {
        world.hub.handle_change(&world.header.room.clone(), change, world.now()).unwrap();
        world.run(ms(10));
    };
    let mut probes = relay::<Probe>("yard", store(|_| ()));
    let played = *visit(&mut probes, secs(5), with_password("sesame")).unwrap().end();
    change(&mut probes, Change::Close);
    let mut clocks = relay::<Clock<1>>("yard", stop(probes));
    visit(&mut clocks, secs(1), |_| ()).unwrap();

    let mut probes = relay::<Probe>("yard", stop(clocks));
    change(&mut probes, Change::Restore(Some(1)));
    let mut clocks = relay::<Clock<1>>("yard", stop(probes));
    assert!(visit(&mut clocks, ms(0), |_| ()).unwrap_err().contains("has a password"));
    assert!(reach(&mut relay::<Probe>("yard", stop(clocks)), with_password("sesame")) >= played);
}

#[test]
fn a_new_password_sends_nobody_away_and_outlasts_a_crash() {
    let mut world = relay::<Probe>("yard", store(|_| ()));
    let (player, room) = (world.add(|_| ()), world.header.room.clone());
    world[player].sit();
    until_seated(&mut world, player);
    let seal = tickwire_netsim::seal(&"sesame".parse().unwrap(), &room);
    world.hub.handle_change(&room, Change::Password(Some(seal)), world.now()).unwrap();
    world.run(secs(1));
    assert!(world[player].client.seat().is_some() && !was_undone(&world[player]));
    world.reboot(Stop::PowerCut);
    assert!(visit(&mut world, ms(0), |_| ()).unwrap_err().contains("has a password"));
    assert!(reach(&mut world, with_password("sesame")) > 0);
}
