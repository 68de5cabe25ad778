//! What a binding or a platform builds on: a game with no `Game` impl, and a carrier of its own.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering};

use serde_json::{Value, json};
use tickwire::client::{Bytes, Carrier, Client, Connection, Lane, Notice, Options, Sockets, Time};
use tickwire::dynamic::{Description, DynEffect, DynGame, DynSimulation, DynState, DynStep};
use tickwire::relay::Relay;
use tickwire::replay::{self, Games, Ticks};
use tickwire::{Check, Event, Header, Invalid, Plain, Rng, Seat, StateBytes};
use tungstenite::{Message, WebSocket};

use crate::support::wait_until;
use crate::tug::Tug;

/// Stands for a script: its name, the name of its one field and its rule all come at run time.
#[derive(Clone)]
struct Script {
    description: Description,
    field: String,
    rule: fn(i64, i64) -> i64,
}

#[derive(Clone)]
struct Running {
    script: Script,
    value: i64,
}

fn script(name: &str, rule: fn(i64, i64) -> i64) -> Arc<dyn DynGame> {
    let mut description = Description::new(name);
    description.rate = 100;
    Arc::new(Script { description, field: "total".into(), rule })
}

impl DynGame for Script {
    fn describe(&self) -> &Description {
        &self.description
    }

    fn create(&self, _: &Plain, _: u64) -> Result<DynSimulation, Invalid> {
        Ok(DynSimulation::new(&self.description, Running { script: self.clone(), value: 0 }))
    }
}

impl DynState for Running {
    fn step(&mut self, step: &mut DynStep) -> Result<(), Invalid> {
        for event in step.events {
            if let Event::Do { seat, command } = event
                && let Ok(number) = command.decode()
            {
                self.value = (self.script.rule)(self.value, number);
                step.emit(Some(*seat), number);
            }
        }
        Ok(())
    }

    fn save(&self) -> Result<StateBytes, Invalid> {
        Plain::encode(&json!({&self.script.field: self.value}))?.as_bytes().to_vec().try_into()
    }

    fn load(&mut self, state: &StateBytes) -> Result<(), Invalid> {
        let fields: Value = rmp_serde::from_slice(state.as_bytes()).map_err(Invalid::new)?;
        self.value =
            fields[&self.script.field].as_i64().ok_or(Invalid::new("it lacks its field"))?;
        Ok(())
    }
}

fn value(connection: &Connection) -> Option<i64> {
    Some(connection.dyn_sight()?.confirmed.after.state::<Running>()?.value)
}

#[test]
fn a_game_described_at_run_time_is_played_joined_late_and_verified() {
    let (game, relay) =
        (script("sum", i64::wrapping_add), Relay::start(Default::default()).unwrap());
    let connect = |name: &str| {
        let mut header = Header::for_dyn_game(&*game, &Plain::default(), 1).unwrap();
        header.check_every = 5;
        let mut options = Options::with_random_secret(header).unwrap();
        options.record = true;
        let client = Client::of_dyn(game.clone(), options, Time::ZERO).unwrap();
        let mut connection = Connection::new(client, Sockets::new(relay.listen_address().into()));
        connection.sit(name.parse().unwrap());
        connection
    };
    let (mut players, mut log) = (vec![connect("ada")], String::new());
    let mut play_until = |players: &mut Vec<Connection>,
                          done: &dyn Fn(&Connection, &str) -> bool| {
        wait_until("all have got there", || {
            players.iter_mut().for_each(Connection::update);
            log.extend(
                std::iter::from_fn(|| players[0].poll_line()).map(|line| line.to_json() + "\n"),
            );
            players.iter().all(|player| done(player, &log))
        });
    };
    play_until(&mut players, &|player, _| player.seat().is_some());
    players[0].send_plain(Plain::encode(&40).unwrap()).unwrap();
    play_until(&mut players, &|player, log| value(player) == Some(40) && log.contains("snapshot"));
    players.push(connect("bo"));
    play_until(&mut players, &|player, _| player.seat().is_some());
    players[1].send_plain(Plain::encode(&2).unwrap()).unwrap();
    let is_checked =
        |log: &str| log.split_once(r#""do":2"#).is_some_and(|(_, rest)| rest.contains("check"));
    play_until(&mut players, &|player, log| value(player) == Some(42) && is_checked(log));
    assert_eq!(DynEffect::all::<i64>(&players[0].take_dyn_effects()), [40, 2]);

    let (mut games, mut printed) = (Games::new(), Vec::new());
    let report =
        replay::state(games.add_dyn(game), log.as_bytes(), Ticks::Last, &mut printed).unwrap();
    assert!(report.ok() && printed.ends_with(b"\"state\":{\"total\":42}}\n"));
    assert!(replay::verify(&games, log.as_bytes()).unwrap().ok());
    assert!(
        !replay::verify(games.add_dyn(script("sum", i64::wrapping_sub)), log.as_bytes())
            .unwrap()
            .ok()
    );
}

#[test]
fn a_game_described_at_run_time_is_checked() {
    static CALLS: AtomicI64 = AtomicI64::new(0);
    let check = |game| {
        let bot =
            |_: &DynSimulation, _: Seat, rng: &mut Rng| vec![Plain::encode(&rng.below(9)).unwrap()];
        Check::of_dyn(game, bot).matches(1).ticks(100).run().unwrap()
    };
    let sound = check(script("sum", i64::wrapping_add));
    assert!(sound.ok() && sound.bot_commands > 0, "{sound}");
    let leaky = check(script("leaky", |total, _| total + CALLS.fetch_add(1, Ordering::Relaxed)));
    assert_eq!(leaky.found[0].field.as_deref(), Some("total"), "{leaky}");
}

/// Its first link breaks after a while.
struct Cable {
    relay: SocketAddr,
    socket: Option<WebSocket<TcpStream>>,
    received: Arc<AtomicUsize>,
}

impl Carrier for Cable {
    fn dial(&mut self, _: Option<&str>, _: Time) -> io::Result<()> {
        let opened =
            tungstenite::client(format!("ws://{}/", self.relay), TcpStream::connect(self.relay)?);
        self.socket.insert(opened.map_err(io::Error::other)?.0).get_ref().set_nonblocking(true)
    }

    fn send(&mut self, _: Lane, message: Bytes, _: Time) {
        self.socket.as_mut().unwrap().send(Message::Binary(message)).unwrap();
    }

    fn receive(&mut self, _: Time) -> io::Result<Option<Bytes>> {
        match self.socket.as_mut().unwrap().read() {
            Err(tungstenite::Error::Io(error)) if error.kind() == ErrorKind::WouldBlock => Ok(None),
            _ if self.received.fetch_add(1, Ordering::Relaxed) == 30 => {
                Err(io::Error::other("cut"))
            }
            read => Ok(Some(read.map_err(io::Error::other)?.into_data())),
        }
    }

    fn hang_up(&mut self, _: Time) {
        self.socket = None;
    }
}

#[test]
fn a_carrier_of_one_s_own_plays_beside_the_usual_one_and_is_dialled_again() {
    let (relay, received) = (Relay::start(Default::default()).unwrap(), Arc::default());
    let cable =
        Cable { relay: relay.listen_address(), socket: None, received: Arc::clone(&received) };
    let options =
        Options::with_random_secret(Header::for_game::<Tug>(&Plain::default(), 1).unwrap());
    let mut own = Connection::new(Client::<Tug>::new(options.unwrap(), Time::ZERO).unwrap(), cable);
    let mut usual = Connection::<Tug>::open(&relay.listen_address().to_string()).unwrap();
    own.sit("ada".parse().unwrap());
    wait_until("it has a seat on its second link", || {
        own.update();
        own.poll_notice() == Some(Notice::Reconnected)
    });
    wait_until("it can send", || {
        own.update();
        own.send(&3).is_ok()
    });
    wait_until("the other has seen the command", || {
        own.update();
        usual.update();
        usual.sight().is_some_and(|sight| sight.players.iter().any(|player| player.commands == 1))
    });
    assert!(received.load(Ordering::Relaxed) > 30 && own.stats().reconnects == 1);
}
