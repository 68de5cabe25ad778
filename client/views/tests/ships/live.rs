//! A window on the real client, in a simulated room.

use std::time::Duration;

use serde_json::{Value, json};
use tickwire_client::Sight;
use tickwire_games::pirates::{Pirates, PiratesBot};
use tickwire_games::ships::{Command, ShipGame};
use tickwire_games::space::{Space, SpaceBot};
use tickwire_netsim::World;
use tickwire_protocol::Header;
use tickwire_sim::{Bot, Plain};
use tickwire_ui::{Input, Key, PlayScreen, Scene, View};
use tickwire_views::{PiratesView, SpaceView};

use crate::picture::Picture;

pub const FRAME: Duration = Duration::from_millis(16);

pub trait Bundled: ShipGame {
    type View: View<Self>;
    type Bot: Bot<Self>;
    fn settings() -> Plain;
}

impl Bundled for Pirates {
    type View = PiratesView;
    type Bot = PiratesBot;
    fn settings() -> Plain {
        Plain::default()
    }
}

impl Bundled for Space {
    type View = SpaceView;
    type Bot = SpaceBot;
    fn settings() -> Plain {
        Plain::encode(&json!({"size": 2400})).unwrap()
    }
}

pub struct Live<G: Bundled> {
    pub world: World<G>,
    screen: PlayScreen,
    /// How many of the player's commands `sent` has reported.
    reported: usize,
}

impl<G: Bundled> Live<G> {
    /// The player has a ship, at the far end of a link with a 200 ms round trip and 5% loss.
    pub fn new(seed: u64, rivals: usize) -> Self {
        let mut world = World::new(Header::for_game::<G>(&G::settings(), seed).unwrap(), None);
        let player = world.add(|_| ());
        world[player].frame = FRAME;
        let link = &mut world[player].path.impairment;
        (link.lag, link.jitter) = (Duration::from_millis(200), Duration::from_millis(30));
        link.loss_percent = 5.0;
        world[player].sit();
        for _ in 0..rivals {
            world.add_player::<G::Bot>();
        }
        world.run(Duration::from_secs(4));
        let screen = PlayScreen::of::<G, G::View>("ada".parse().unwrap());
        let mut live = Self { world, screen, reported: 0 };
        live.film(20);
        live
    }

    pub fn sight(&self) -> Sight<'_, G> {
        self.world[0].client.sight().unwrap()
    }

    pub fn own_name(&self) -> String {
        let sight = self.sight();
        sight.players.iter().find(|it| Some(it.seat) == sight.seat).unwrap().name.to_string()
    }

    pub fn input(&mut self, input: Input) {
        self.screen.input(&mut self.world[0].client, input);
    }

    pub fn press(&mut self, key: Key) {
        self.input(Input::KeyDown { key, repeat: false });
    }

    pub fn release(&mut self, key: Key) {
        self.input(Input::KeyUp { key });
    }

    /// Lets a frame's time pass, and draws.
    pub fn frame(&mut self) -> Picture {
        self.world.run(FRAME);
        let mut scene = Scene::new((1280, 800));
        self.screen.draw(&mut self.world[0].client, &mut scene, FRAME);
        Picture(scene)
    }

    pub fn film(&mut self, frames: usize) -> Picture {
        (0..frames).map(|_| self.frame()).reduce(|_, later| later).unwrap()
    }

    /// Waits a second, and returns what the relay has newly logged.
    pub fn sent(&mut self) -> Vec<Command> {
        self.film(60);
        let mut commands: Vec<Command> = Vec::new();
        for line in &self.world.log {
            let line: Value = serde_json::from_str(&line.to_json()).unwrap();
            for event in line["events"].as_array().into_iter().flatten() {
                let command = event
                    .get("do")
                    .map(|it| serde_json::from_value::<Command>(it.clone()).unwrap());
                commands.extend(command);
            }
        }
        let old = std::mem::replace(&mut self.reported, commands.len());
        commands.split_off(old)
    }
}
