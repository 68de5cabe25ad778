//! Coins: steer with the arrow keys, and reach the coin before anybody else.

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use tickwire::ui::{Colour, Controls, Frame, Hint, Input, Key, Point, Rank, Rect, Transform, View};
use tickwire::{Event, Game, Invalid, Rng, Seat, Step, client::Sight};

const EDGE: [i16; 2] = [270, 200];

/// The whole state of a match. Positions run from `-EDGE` to `EDGE`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Coins {
    rng: Rng,
    /// Where the coin is.
    pub coin: [i16; 2],
    /// Everybody who has a seat.
    pub players: BTreeMap<Seat, Player>,
}

/// One player's disc.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Player {
    /// Where it is.
    pub at: [i16; 2],
    heading: [i8; 2],
    score: u32,
}

impl Game for Coins {
    const NAME: &str = "coins";
    type Settings = ();
    type Command = [i8; 2]; // The player's new heading.
    type Assets = ();
    type Effect = [i16; 2]; // Where a coin was taken.

    fn new(_: &(), seed: u64) -> Result<(Self, ()), Invalid> {
        let (rng, coin, players) = (Rng::new(seed), [150, 0], BTreeMap::new());
        Ok((Coins { rng, coin, players }, ()))
    }

    fn step(&mut self, step: &mut Step<Self>) {
        for event in step.events() {
            let player = self.players.entry(event.seat()).or_default();
            match event {
                Event::Do { command, .. } => player.heading = command.map(i8::signum),
                Event::Away { .. } => player.heading = [0, 0],
                Event::Leave { seat, .. } => _ = self.players.remove(seat),
                _ => {}
            }
        }
        for (seat, Player { at, heading, score }) in &mut self.players {
            let moved = |axis: usize| at[axis].saturating_add(6 * i16::from(heading[axis]));
            *at = [0, 1].map(|axis| moved(axis).clamp(-EDGE[axis], EDGE[axis]));
            if (0..2).all(|axis| at[axis].abs_diff(self.coin[axis]) < 24) {
                *score = score.saturating_add(1);
                step.emit_for(*seat, self.coin);
                self.coin = EDGE.map(|edge| self.rng.below(2 * edge as u32) as i16 - edge);
            }
        }
    }
}

/// The view. It keeps where the last coin was taken, and the brightness of its flash.
#[derive(Default)]
pub struct Board(Point, f32);

impl View<Coins> for Board {
    const KEYS: &[Hint] = &[Hint::new("↑ ← ↓ →", "steer")];

    fn input(&mut self, input: Input, controls: &mut Controls<Coins>) {
        if input.pressed().is_some() || matches!(input, Input::KeyUp { .. }) {
            let axis = |less, more| controls.is_held(more) as i8 - controls.is_held(less) as i8;
            controls.send([axis(Key::Left, Key::Right), axis(Key::Up, Key::Down)]);
        }
    }

    fn draw(&mut self, frame: Frame<Coins>) {
        let (sight, gold) = (frame.sight, Colour::hex(0xffd35c));
        *self = match frame.effects.last() {
            Some(&taken) => Board(taken.into(), 1.0),
            None => Board(self.0, self.1 - 2.0 * frame.elapsed_s),
        };
        let size = (Point::from(EDGE) + (24, 24)) * 2.0;
        let camera = Transform::fit(size, frame.area).moved(size / 2.0);
        frame.scene.transformed(camera, |scene| {
            scene.rounded_rect(Rect::around((0, 0), size), 16.0, Colour::hex(0x1b2433));
            scene.ring(self.0, 60.0 - 50.0 * self.1, 4.0, gold.faded(self.1));
            scene.glow(sight.predicted.after.coin, 50.0, gold.faded(0.6));
            scene.circle(sight.predicted.after.coin, 9.0, gold);
            for tickwire::Player { seat, name, .. } in sight.players {
                let mine = sight.seat == Some(*seat);
                let time = [sight.confirmed, sight.predicted][usize::from(mine)];
                let place = |game: &Coins| Some(Point::from(game.players.get(seat)?.at));
                if let (Some(from), Some(to)) = (place(time.before), place(time.after)) {
                    let (at, colour) = (from.mix(to, time.blend), colour(*seat));
                    scene.circle(at, 16.0, colour);
                    scene.text(name, at - (0, 28), 13.0, colour).centred();
                }
            }
        });
    }

    fn ranking(&self, sight: &Sight<Coins>) -> Option<Vec<Rank>> {
        let mut players = Vec::from_iter(&sight.confirmed.after.players);
        players.sort_by_key(|(_, player)| std::cmp::Reverse(player.score));
        let rank = |(&seat, player): (_, &Player)| Rank::new(seat, colour(seat), player.score);
        Some(players.into_iter().map(rank).collect())
    }
}

fn colour(seat: Seat) -> Colour {
    Colour::hsl(190.0 + 135.0 * f32::from(seat.0), 0.75, 0.65)
}

fn main() -> std::process::ExitCode {
    tickwire::app::<Coins>().view::<Board>().run()
}
