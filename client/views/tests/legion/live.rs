//! A window on the real client, in a simulated room.

use std::time::Duration;

use serde_json::Value;
use tickwire_games::legion::{self, CELL, Command, Legion, Settings, Side, Unit};
use tickwire_netsim::World;
use tickwire_protocol::Header;
use tickwire_sim::Plain;
use tickwire_ui::{Button, Input, Key, PlayScreen, Point, Scene, Shape, Transform};
use tickwire_views::LegionView;

const FRAME: Duration = Duration::from_millis(16);
pub const OWN: Side = Side(0);
pub const DESK: (i32, i32) = (1280, 800);
pub const PHONE: (i32, i32) = (390, 760);
pub const SMALL: Settings = Settings { size: 192, units: 2_000 };

pub struct Live {
    world: World<Legion>,
    /// The last frame.
    pub scene: Scene,
    screen: PlayScreen,
    /// How many of the player's commands `sent` has reported.
    reported: usize,
}

impl Live {
    /// The player has just been given an army, at the far end of a link with a 200 ms round trip.
    pub fn new(size: (i32, i32), settings: Settings) -> Self {
        let header = Header::for_game::<Legion>(&Plain::encode(&settings).unwrap(), 1).unwrap();
        let mut world = World::new(header, None);
        let player = world.add(|_| ());
        world[player].frame = FRAME;
        world[player].path.impairment.lag = Duration::from_millis(200);
        world[player].sit();
        world.run(Duration::from_secs(3));
        let screen = PlayScreen::of::<Legion, LegionView>("ada".parse().unwrap());
        let mut live = Self { world, scene: Scene::new(size), screen, reported: 0 };
        live.film(2);
        live
    }

    pub fn game(&self) -> &Legion {
        self.world[0].client.confirmed().unwrap().game()
    }

    pub fn army(&self) -> Vec<Unit> {
        self.game().units().iter().copied().filter(|unit| unit.side == OWN).collect()
    }

    pub fn input(&mut self, input: Input) {
        self.screen.input(&mut self.world[0].client, input);
    }

    pub fn holding(&mut self, key: Key, action: impl FnOnce(&mut Self)) {
        self.input(Input::KeyDown { key, repeat: false });
        action(self);
        self.input(Input::KeyUp { key });
    }

    pub fn press(&mut self, key: Key) {
        self.holding(key, |_| ());
    }

    pub fn drag(&mut self, button: Button, from: Point, to: Point) {
        self.input(Input::PointerDown { at: from, button });
        self.input(Input::PointerMove { at: to });
        self.input(Input::PointerUp { at: to, button });
    }

    pub fn click(&mut self, button: Button, at: Point) {
        self.drag(button, at, at);
    }

    pub fn swipe(&mut self, from: Point, to: Point) {
        self.input(Input::FingerDown { finger: 9, at: from });
        self.input(Input::FingerMove { finger: 9, at: to });
        self.input(Input::FingerUp { finger: 9, at: to });
    }

    pub fn tap(&mut self, at: Point) {
        self.swipe(at, at);
    }

    pub fn film(&mut self, frames: usize) {
        for _ in 0..frames {
            self.world.run(FRAME);
            self.scene = Scene::new(self.scene.size());
            self.screen.draw(&mut self.world[0].client, &mut self.scene, FRAME);
        }
    }

    /// Waits half a second, and returns what the relay has newly logged of the player.
    pub fn sent(&mut self) -> Vec<Command> {
        self.film(30);
        let lines = self.world.log.iter().map(|it| serde_json::from_str(&it.to_json()).unwrap());
        let events =
            lines.flat_map(|it: Value| it["events"].as_array().cloned().unwrap_or_default());
        let commands = events.filter_map(|it| it.get("do").cloned());
        let mut commands = Vec::from_iter(commands.map(|it| serde_json::from_value(it).unwrap()));
        let old = std::mem::replace(&mut self.reported, commands.len());
        commands.split_off(old)
    }

    /// From cells to the window. The ground is the first thing over the shell's background.
    pub fn to_screen(&self) -> Transform {
        self.scene.items()[1].transform
    }

    pub fn px(&self, at: legion::Point) -> Point {
        self.to_screen().apply(Point::from((at.x, at.y)) / CELL as f32)
    }

    /// Where in the window some words are.
    pub fn place_of(&self, words: &str) -> Option<Point> {
        self.scene.items().iter().find_map(|item| match &item.shape {
            Shape::Text(text) if text.content == words => Some(item.transform.apply(text.at)),
            _ => None,
        })
    }
}
