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

#[test]
fn a_held_key_takes_the_coin_in_both_windows() {
    let relay = Relay::start(Default::default()).unwrap();
    let header = tickwire::Header::for_game::<Coins>(&Default::default(), 1).unwrap();
    let mut windows = ["ada", "bo"].map(|name| Window::<Coins, Board>::open(&relay, &header, name));
    windows[0].join();
    let coin = windows[0].game().coin;
    windows[0].hold(Key::Right);
    play_until(&mut windows, "ada has scored, and reached the edge", |window| {
        window.shows("ada") && window.game().players[&Seat(0)].at == [270, 0]
    });
    assert_ne!(windows[0].game().coin, coin);
    assert_eq!(windows[0].game().coin, windows[1].game().coin);
}
