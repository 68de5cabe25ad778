//! Two apps on a real relay.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use bevy_tickwire::client::sim::{Event, Game, Invalid, Seat, Step};
use bevy_tickwire::client::{Connection, Sight};
use bevy_tickwire::{Chat, Effect, Follow, FollowPlugin, Notice, Room, TickwirePlugin};
use serde::{Deserialize, Serialize};
use tickwire_relay::Relay;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Scores(BTreeMap<Seat, u8>);

impl Game for Scores {
    const NAME: &str = "scores";
    type Settings = ();
    type Command = u8;
    type Assets = ();
    type Effect = u8;

    fn new(_: &(), _: u64) -> Result<(Self, ()), Invalid> {
        Ok((Self::default(), ()))
    }

    fn step(&mut self, step: &mut Step<Self>) {
        for event in step.events() {
            match *event {
                Event::Join { seat, .. } => _ = self.0.insert(seat, 0),
                Event::Leave { seat, .. } => _ = self.0.remove(&seat),
                Event::Do { seat, command } => {
                    self.0.insert(seat, command);
                    step.emit(command);
                }
                _ => {}
            }
        }
    }
}

#[derive(Component, PartialEq)]
struct Score(u8);

impl Follow for Score {
    type Game = Scores;
    type Key = Seat;

    fn all(sight: &Sight<Scores>) -> impl IntoIterator<Item = (Seat, Self)> {
        sight.confirmed.after.0.iter().map(|(seat, score)| (*seat, Self(*score)))
    }
}

#[derive(Resource, Default)]
struct Heard(Vec<String>);

fn listen(
    mut heard: ResMut<Heard>,
    mut notices: MessageReader<Notice>,
    mut effects: MessageReader<Effect<Scores>>,
    mut chat: MessageReader<Chat>,
) {
    heard.0.extend(notices.read().map(|notice| notice.0.to_string()));
    heard.0.extend(effects.read().map(|effect| effect.0.to_string()));
    heard.0.extend(chat.read().map(|line| line.0.text.to_string()));
}

fn scores(app: &mut App) -> BTreeMap<Entity, u8> {
    let world = app.world_mut();
    world.query::<(Entity, &Score)>().iter(world).map(|(entity, score)| (entity, score.0)).collect()
}

fn run_until(apps: &mut [App], mut holds: impl FnMut(&mut App) -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !apps.iter_mut().all(&mut holds) {
        assert!(Instant::now() < deadline);
        apps.iter_mut().for_each(App::update);
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn entities_follow_the_state_and_messages_arrive_once() {
    let relay = Relay::start(Default::default()).unwrap();
    let mut apps = ["ada", "bo"].map(|name| {
        let mut connection =
            Connection::<Scores>::open(&relay.listen_address().to_string()).unwrap();
        connection.sit(name.parse().unwrap());
        let mut app = App::new();
        app.add_plugins((TickwirePlugin::<Scores>::default(), FollowPlugin::<Score>::default()));
        app.insert_resource(Room(connection)).init_resource::<Heard>().add_systems(Update, listen);
        app
    });
    run_until(&mut apps, |app| scores(app).len() == 2);
    let entities = Vec::from_iter(scores(&mut apps[0]).into_keys());

    let mut room = apps[1].world_mut().resource_mut::<Room<Scores>>();
    room.send(&7).unwrap();
    room.say(&"bo".parse().unwrap(), "hello").unwrap();
    run_until(&mut apps, |app| {
        scores(app).values().sum::<u8>() == 7 && app.world().resource::<Heard>().0.len() == 3
    });
    let mut heard = apps[0].world().resource::<Heard>().0.clone();
    heard.sort();
    assert!(heard[..2] == ["7", "hello"] && heard[2].starts_with("joined in seat"), "{heard:?}");
    assert!(scores(&mut apps[0]).into_keys().eq(entities));

    apps[1].world_mut().remove_resource::<Room<Scores>>();
    run_until(&mut apps, |app| {
        scores(app).into_values().eq(app.world().get_resource::<Room<Scores>>().map(|_| 0))
    });
}
