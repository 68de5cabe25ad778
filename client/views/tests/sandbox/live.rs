//! A window on the real client, in a simulated room.

use std::time::Duration;

use serde_json::Value;
use tickwire_games::sandbox::{Command, Sandbox, SandboxBot, Settings};
use tickwire_netsim::World;
use tickwire_physics::Body;
use tickwire_protocol::Header;
use tickwire_sim::geometry::Vec2;
use tickwire_sim::{Plain, Seat};
use tickwire_ui::{Button, Colour, Input, Item, Key, PlayScreen, Point, Scene, Shape, Transform};
use tickwire_views::SandboxView;

const FRAME: Duration = Duration::from_millis(16);
const CONCRETE: Colour = Colour::hex(0x565d68);
pub const METRE: f32 = 25.0;
pub const ADA: Seat = Seat(0);

pub struct Live {
    pub world: World<Sandbox>,
    /// The last frame.
    pub scene: Scene,
    screen: PlayScreen,
    /// How many of the player's commands `sent` has reported.
    reported: usize,
}

impl Live {
    /// The player has a vehicle, at the far end of a link with a 200 ms round trip and 5% loss.
    pub fn new(size: (i32, i32), bodies: i64, rivals: usize) -> Self {
        let settings = Plain::encode(&Settings { bodies }).unwrap();
        let mut world = World::new(Header::for_game::<Sandbox>(&settings, 0).unwrap(), None);
        let player = world.add(|_| ());
        world[player].frame = FRAME;
        let link = &mut world[player].path.impairment;
        (link.lag, link.jitter) = (Duration::from_millis(200), Duration::from_millis(30));
        link.loss_percent = 5.0;
        world[player].sit();
        world.run(Duration::from_secs(3));
        (0..rivals).for_each(|_| _ = world.add_player::<SandboxBot>());
        let screen = PlayScreen::of::<Sandbox, SandboxView>("ada".parse().unwrap());
        let mut live = Self { world, scene: Scene::new(size), screen, reported: 0 };
        live.film(40);
        live
    }

    pub fn game(&self) -> &Sandbox {
        self.world[0].client.confirmed().unwrap().game()
    }

    pub fn vehicle(&self) -> Body<'_> {
        self.game().vehicle(ADA).unwrap()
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

    pub fn tap_key(&mut self, key: Key) {
        self.press(key);
        self.release(key);
    }

    pub fn click(&mut self, at: Point) {
        self.input(Input::PointerMove { at });
        self.input(Input::PointerDown { at, button: Button::Left });
        self.input(Input::PointerUp { at, button: Button::Left });
    }

    pub fn tap(&mut self, at: Point) {
        self.input(Input::FingerDown { finger: 9, at });
        self.input(Input::FingerUp { finger: 9, at });
    }

    pub fn film(&mut self, frames: usize) {
        for _ in 0..frames {
            self.world.run(FRAME);
            self.scene = Scene::new(self.scene.size());
            self.screen.draw(&mut self.world[0].client, &mut self.scene, FRAME);
        }
    }

    /// Waits a second, and returns what the relay has newly logged of the player.
    pub fn sent(&mut self) -> Vec<Command> {
        self.film(60);
        let lines = self.world.log.iter().map(|it| serde_json::from_str(&it.to_json()).unwrap());
        let events =
            lines.flat_map(|it: Value| it["events"].as_array().cloned().unwrap_or_default());
        let own = events.filter(|event| event["seat"] == 0).filter_map(|it| it.get("do").cloned());
        let mut commands = Vec::from_iter(own.map(|it| serde_json::from_value(it).unwrap()));
        let old = std::mem::replace(&mut self.reported, commands.len());
        commands.split_off(old)
    }

    /// From the view's units to the window.
    pub fn to_screen(&self) -> Transform {
        self.scene.items().iter().find(|item| item.colour == CONCRETE).unwrap().transform
    }

    pub fn px(&self, metres: Vec2) -> Point {
        self.to_screen().apply(Point::from(metres.to_f32()) * METRE)
    }

    /// The place in the window that is so many metres from the vehicle at rest.
    pub fn beside(&self, x: i32, y: i32) -> Point {
        self.px(self.vehicle().position() + Vec2::int(x, y))
    }

    /// From the frame of each vehicle's hull to the window.
    pub fn hulls(&self) -> Vec<Transform> {
        let is_hull = |it: &&Item| matches!(it.shape, Shape::Fill { rect, .. } if rect.size() == (68, 34).into());
        self.scene.items().iter().filter(is_hull).map(|item| item.transform).collect()
    }

    /// Where in the window some words are.
    pub fn place_of(&self, words: &str) -> Option<Point> {
        self.scene.items().iter().find_map(|item| match &item.shape {
            Shape::Text(text) if text.content == words => Some(item.transform.apply(text.at)),
            _ => None,
        })
    }
}
