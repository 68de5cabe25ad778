//! A connection in a frame loop that is not Tickwire's.

use std::fs::{self, File};
use std::path::Path;
use std::sync::Mutex;

use tickwire::client::{Connection, Options};
use tickwire::relay::Relay;
use tickwire::replay::{self, Games};
use tickwire::{Check, Header, Plain};

use crate::embedded::{Bell, frame};
use crate::support::wait_until;

struct Engine {
    connection: Connection<Bell>,
    screen: Vec<u8>,
}

impl Engine {
    fn seat(mut connection: Connection<Bell>, name: &str, reports: &Path) -> Self {
        connection.sit(name.parse().unwrap());
        let mut engine = Self { connection, screen: Vec::new() };
        wait_until("the player has a seat", || {
            engine.frame(false, reports);
            engine.connection.seat().is_some()
        });
        engine
    }

    fn frame(&mut self, rings: bool, reports: &Path) {
        frame(&mut self.connection, rings, &mut self.screen, reports).unwrap();
    }

    fn count(&self, words: &str) -> usize {
        str::from_utf8(&self.screen).unwrap().matches(words).count()
    }
}

#[test]
fn a_connection_can_move_to_another_thread_and_be_shared_in_a_mutex() {
    let relay = Relay::start(Default::default()).unwrap();
    let connection = Connection::<Bell>::open(&relay.listen_address().to_string()).unwrap();
    let shared = Mutex::new(connection);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            wait_until("there is a sight", || {
                let mut connection = shared.lock().unwrap();
                connection.update();
                connection.sight().is_some()
            });
        });
    });
    assert_eq!(shared.into_inner().unwrap().header().unwrap().room.as_str(), "bell");
}

#[test]
fn bell_is_deterministic() {
    Check::<Bell>::new().assert();
}

#[test]
fn each_player_hears_each_sound_once() {
    let (relay, reports) =
        (Relay::start(Default::default()).unwrap(), tempfile::tempdir().unwrap());
    let open = || Connection::open(&relay.listen_address().to_string()).unwrap();
    let mut engines = ["ada", "bo"].map(|name| Engine::seat(open(), name, reports.path()));
    engines.iter_mut().for_each(|engine| engine.frame(true, reports.path()));
    wait_until("both rings are confirmed", || {
        engines.iter_mut().for_each(|engine| engine.frame(false, reports.path()));
        engines.iter().all(|engine| {
            let players = engine.connection.sight().unwrap().players;
            players.iter().map(|player| player.commands).eq([1, 1])
        })
    });
    for engine in &engines {
        for words in ["ding from seat 0", "ding from seat 1", "a fanfare for bo", "joined in seat"]
        {
            assert_eq!(engine.count(words), 1, "{words}");
        }
        assert!(engine.screen.ends_with(b"2 rings\r"));
    }
}

#[test]
fn a_desync_is_repaired_and_leaves_a_report() {
    let (relay, reports) =
        (Relay::start(Default::default()).unwrap(), tempfile::tempdir().unwrap());
    let address = relay.listen_address().to_string();
    let honest = |name| Engine::seat(Connection::open(&address).unwrap(), name, reports.path());
    let mut engines = Vec::from(["ada", "bo"].map(honest));

    let header = Header::for_game::<Bell>(&Plain::default(), 1).unwrap();
    let mut options = Options::with_random_secret(header).unwrap();
    options.corrupt_at = Some(engines[1].connection.confirmed().unwrap().tick() + 70);
    let connection = Connection::with_options(address.parse().unwrap(), options).unwrap();
    engines.push(Engine::seat(connection, "cy", reports.path()));

    let report = || Some(fs::read_dir(reports.path()).unwrap().next()?.unwrap().path());
    wait_until("cy is repaired, and has written a report", || {
        engines.iter_mut().for_each(|engine| engine.frame(false, reports.path()));
        engines[2].count("back in step with the room") == 1 && report().is_some()
    });
    let mut games = Games::new();
    games.add::<Bell>();
    let diff = replay::diff(&games, File::open(report().unwrap()).unwrap()).unwrap().to_string();
    assert!(diff.contains("rings"), "{diff}");
}
