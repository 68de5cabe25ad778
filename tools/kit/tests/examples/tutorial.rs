//! What the tutorial adds to Coins.

use tickwire::Seat;
use tickwire::relay::Relay;
use tickwire::ui::Key;

use crate::coins::{Board, Coins};
use crate::support::{Window, play_until};

#[derive(Default)]
struct Chaser([i8; 2]);

impl tickwire::Bot<Coins> for Chaser {
    fn think(&mut self, game: &Coins, think: &mut tickwire::Think<Coins>) {
        if let Some(me) = game.players.get(&think.seat()) {
            let gap = |axis: usize| game.coin[axis].saturating_sub(me.at[axis]);
            let heading = [0, 1].map(|axis| (gap(axis) / 20).signum() as i8);
            // Slow reactions tell the bots apart, and give a person a chance.
            if heading != self.0 && think.rng().chance(1, 5) {
                self.0 = heading;
                think.send(heading);
            }
        }
    }
}

#[allow(dead_code)]
fn main() -> std::process::ExitCode {
    let app = tickwire::app::<Coins>().view::<Board>();
    app.bot::<Chaser>().run()
}

#[test]
fn coins_is_deterministic() {
    tickwire::Check::<Coins>::new().bot::<Chaser>().assert();
}

/// For this release's Coins, and for that of the first.
macro_rules! a_held_key_takes_the_coin_in_both_windows {
    ($test:ident, $example:ident) => {
        #[test]
        fn $test() {
            use crate::$example::{Board, Coins};
            let relay = Relay::start(Default::default()).unwrap();
            let header = tickwire::Header::for_game::<Coins>(&Default::default(), 1).unwrap();
            let open = |name| Window::<Coins, Board>::open(&relay, &header, name);
            let mut windows = ["ada", "bo"].map(open);
            windows[0].join();
            let coin = windows[0].game().coin;
            windows[0].hold(Key::Right);
            play_until(&mut windows, "ada has scored, and reached the edge", |window| {
                window.shows("ada") && window.game().players[&Seat(0)].at == [270, 0]
            });
            assert_ne!(windows[0].game().coin, coin);
            assert_eq!(windows[0].game().coin, windows[1].game().coin);
        }
    };
}

a_held_key_takes_the_coin_in_both_windows!(coins_is_played, coins);
a_held_key_takes_the_coin_in_both_windows!(the_first_release_s_coins_is_played, released_coins);

#[test]
fn bots_agree_on_a_bad_network() {
    use tickwire::testing::{Impairment, Room};
    let mut room = Room::<Coins>::new(&(), 1).unwrap();
    for lag_ms in [20, 300] {
        room.add_bot(Chaser::default(), Impairment::new(lag_ms, 30, 10.0));
    }
    room.run(std::time::Duration::from_secs(60));
    room.verify().unwrap();
}

/// The lines that give it a sprite and a sound, in as much of a view as they need.
mod art {
    use tickwire::ui::{Colour, Frame, Point, Rect, Scene, Shape, Sight, View};
    use tickwire::{Invalid, Simulation};

    use super::{Chaser, Coins};

    #[derive(Default)]
    pub struct Board {
        flash: (Point, f32),
        coin: tickwire::ui::Image,
        chime: tickwire::ui::Sound,
    }

    fn load_board(_: &tickwire::Args) -> Result<Board, Invalid> {
        use tickwire::ui::{Image, Sound, asset};
        let coin = Image::load(asset!("coin.png"))?.nearest();
        let chime = Sound::load(asset!("coin.ogg"))?;
        Ok(Board { coin, chime, ..Board::default() })
    }

    impl View<Coins> for Board {
        fn draw(&mut self, frame: Frame<Coins>) {
            for &taken in frame.effects {
                self.flash = (taken.into(), 1.0);
                frame.scene.play(self.chime);
            }
            let (sight, scene) = (frame.sight, frame.scene);
            let cell = self.coin.cell((16, 16), (frame.clock_s * 10.0) as u32 % 6);
            scene.image(cell, Rect::around(sight.predicted.after.coin, (32, 32)), Colour::WHITE);
        }
    }

    #[allow(dead_code)]
    fn main() -> std::process::ExitCode {
        let app = tickwire::app::<Coins>().view_with(load_board);
        app.bot::<Chaser>().title("Coins").run()
    }

    #[test]
    fn the_coin_is_a_sprite_and_taking_it_is_heard() {
        let state = Simulation::<Coins>::new(&Default::default(), 1).unwrap();
        let (mut scene, sight) = (Scene::new((640, 400)), Sight::new(&state, &state, 0.0, None));
        let mut frame = Frame::new(&mut scene, &sight);
        frame.effects = &[[0, 0]];
        load_board(&Default::default()).unwrap().draw(frame);
        assert!(
            matches!(scene.items()[0].shape, Shape::Image { image, .. } if image.size() == (16, 16).into())
        );
        assert_eq!(scene.sounds().len(), 1);
    }
}
