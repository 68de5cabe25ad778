//! A visitor's screen on the real client, in a simulated room.

use std::time::Duration;

use serde_json::Value;
use tickwire_netsim::World;
use tickwire_protocol::Header;
use tickwire_sim::{Bot, Game, Plain};
use tickwire_ui::{
    Align, BotMaker, Device, Input, Key, PlayScreen, Point, Rect, Scene, Shape, View, theme,
};

const FRAME: Duration = Duration::from_millis(32);
pub const DESKTOP: (i32, i32) = (1280, 800);
pub const PHONES: [(i32, i32); 5] = [(390, 720), (844, 390), (320, 520), (667, 280), (360, 640)];
pub const NAME: &str = "guest-488";

pub struct Visit<G: Game> {
    pub world: World<G>,
    pub screen: PlayScreen,
    /// The last frame.
    pub scene: Scene,
}

impl<G: Game> Visit<G> {
    /// The visitor is watching an empty room.
    pub fn new<V: View<G>, B: Bot<G>>(size: (i32, i32)) -> Self {
        let mut world = World::new(Header::for_game::<G>(&Plain::default(), 3).unwrap(), None);
        let visitor = world.add(|_| ());
        world[visitor].frame = FRAME;
        let screen = PlayScreen::of::<G, V>(NAME.parse().unwrap()).with_menu();
        let screen = screen.with_bots(Some(&BotMaker::of::<G, B>(B::default)), 1);
        let mut visit = Self { world, screen, scene: Scene::new(size) };
        if size != DESKTOP {
            visit.input(Input::Using { device: Device::Touch });
        }
        visit.film(1.0);
        visit
    }

    pub fn input(&mut self, input: Input) {
        self.screen.input(&mut self.world[0].client, input);
    }

    pub fn press(&mut self, key: Key) {
        self.input(Input::KeyDown { key, repeat: false });
        self.input(Input::KeyUp { key });
    }

    pub fn tap(&mut self, at: Point) {
        self.input(Input::FingerDown { finger: 1, at });
        self.input(Input::FingerUp { finger: 1, at });
    }

    #[track_caller]
    pub fn tap_on(&mut self, words: &str) {
        self.tap(self.place_of(words));
        self.film(0.5);
    }

    pub fn film(&mut self, seconds: f32) {
        for _ in 0..(seconds / FRAME.as_secs_f32()).ceil() as usize {
            self.world.run(FRAME);
            self.scene = Scene::new(self.scene.size());
            self.screen.draw(&mut self.world[0].client, &mut self.scene, FRAME);
        }
    }

    pub fn names(&self) -> Vec<&str> {
        let players = self.world[0].client.confirmed().unwrap().roster().players();
        players.iter().map(|player| player.name.as_str()).collect()
    }

    /// The commands of `seat` that the relay has logged.
    pub fn commands(&self, seat: u8) -> Vec<Value> {
        let lines = self.world.log.iter().map(|it| serde_json::from_str(&it.to_json()).unwrap());
        let events =
            lines.flat_map(|it: Value| it["events"].as_array().cloned().unwrap_or_default());
        events
            .filter(|event| event["seat"] == seat)
            .filter_map(|it| it.get("do").cloned())
            .collect()
    }

    /// Each visible text, with about the pixels that it covers and whether it has been cut short.
    pub fn texts(&self) -> Vec<(&str, Rect, bool)> {
        let visible = self.scene.items().iter().filter(|item| item.colour.a > 0);
        let texts = visible.filter_map(|item| {
            let Shape::Text(text) = &item.shape else { return None };
            let measure = if text.bold { theme::bold_width } else { theme::text_width };
            let whole = measure(&text.content, text.size);
            let width = whole.min(text.max_width.unwrap_or(f32::MAX));
            let shift = match text.align {
                Align::Left => width / 2.0,
                Align::Right => -width / 2.0,
                _ => 0.0,
            };
            let size = Point::new(width, text.size) * item.transform.scale();
            let rect = Rect::around(item.transform.apply(text.at + (shift, 0.0)), size);
            Some((&*text.content, rect, width < whole - 0.5))
        });
        texts.filter(|(words, ..)| !words.is_empty()).collect()
    }

    pub fn says(&self, words: &str) -> bool {
        self.texts().iter().any(|(text, ..)| text.contains(words))
    }

    #[track_caller]
    pub fn place_of(&self, words: &str) -> Point {
        self.texts().iter().rfind(|(text, ..)| text.contains(words)).expect(words).1.centre()
    }
}

/// Runs a test, which is generic over a game, its view and its bot, on each bundled game.
macro_rules! for_each_game {
    ($test:ident) => {
        mod $test {
            use tickwire_games::{duel::*, legion::*, pirates::*, sandbox::*, snake::*, space::*};
            use tickwire_views::*;

            crate::visit::for_each_game!($test: snake Snake SnakeView SnakeBot);
            crate::visit::for_each_game!($test: pirates Pirates PiratesView PiratesBot);
            crate::visit::for_each_game!($test: space Space SpaceView SpaceBot);
            crate::visit::for_each_game!($test: sandbox Sandbox SandboxView SandboxBot);
            crate::visit::for_each_game!($test: duel Duel DuelView DuelBot);
            crate::visit::for_each_game!($test: legion Legion LegionView LegionBot);
        }
    };
    ($test:ident: $name:ident $game:ident $view:ident $bot:ident) => {
        #[test]
        fn $name() {
            super::$test::<$game, $view, $bot>();
        }
    };
}
pub(crate) use for_each_game;
