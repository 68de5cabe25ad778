//! A window on the real client, in a crowded room at the far end of a bad link.

use std::time::Duration;

use serde_json::json;
use tickwire_client::Sight;
use tickwire_games::snake::{Snake, SnakeBot};
use tickwire_netsim::{Peer, World};
use tickwire_protocol::Header;
use tickwire_sim::Plain;

use crate::support::{Picture, Window};

pub const RIVALS: usize = 15;
const FRAME: Duration = Duration::from_millis(16);

pub struct Live {
    pub world: World<Snake>,
    pub window: Window,
}

impl Live {
    /// The player has been watching for five seconds.
    pub fn watching(seed: u64) -> Self {
        let settings = Plain::encode(&json!({"width": 24, "height": 18})).unwrap();
        let mut world = World::new(Header::for_game::<Snake>(&settings, seed).unwrap(), None);
        let player = world.add(|_| ());
        world[player].frame = FRAME;
        let link = &mut world[player].path.impairment;
        (link.lag, link.jitter) = (Duration::from_millis(200), Duration::from_millis(30));
        link.loss_percent = 5.0;
        for _ in 0..RIVALS {
            world.add_player::<SnakeBot>();
        }
        world.run(Duration::from_secs(5));
        let mut live = Self { world, window: Window::default() };
        live.frame();
        live
    }

    /// A bot has been steering for the player for a second.
    pub fn playing(seed: u64) -> Self {
        let mut live = Self::watching(seed);
        live.player().play::<SnakeBot>();
        live.film(1);
        assert!(live.sight().seat.is_some());
        live
    }

    pub fn player(&mut self) -> &mut Peer<Snake> {
        &mut self.world[0]
    }

    pub fn sight(&self) -> Sight<'_, Snake> {
        self.world[0].client.sight().unwrap()
    }

    /// Lets a frame's time pass, and draws.
    pub fn frame(&mut self) -> Picture {
        self.player().effects.clear();
        self.world.run(FRAME);
        let player = &self.world[0];
        self.window.draw_with(&player.client.sight().unwrap(), &player.effects, FRAME.as_secs_f32())
    }

    /// Draws frames for `seconds`, and shows each to `check` with the one before.
    pub fn watch(&mut self, seconds: u64, mut check: impl FnMut(&Self, &Picture, &Picture)) {
        let (end, mut last) = (self.world.now() + Duration::from_secs(seconds), self.frame());
        while self.world.now() < end {
            let picture = self.frame();
            check(self, &last, &picture);
            last = picture;
        }
    }

    pub fn film(&mut self, seconds: u64) {
        self.watch(seconds, |_, _, _| ());
    }
}
