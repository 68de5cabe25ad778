//! How Snake looks and is steered.
//!
//! The field is drawn in cells: the one at `[x, y]` is the unit square whose corner is there.

mod advice;
mod apples;
mod board;
mod camera;
mod easing;
mod figure;
mod foresight;
mod own;
mod palette;
mod rivals;
mod sounds;
mod sparks;
mod spine;
mod steering;
mod tags;
mod title;

use tickwire_client::Sight;
use tickwire_games::snake::{Cell, Command, Direction, Snake};
use tickwire_ui::{Controls, Device, Frame, Hint, Input, Point, Rank, Rect, Shell, View};

use self::{
    advice::Advice, apples::Apples, foresight::Foresight, own::OwnSnake, rivals::Rivals,
    sounds::Sounds, sparks::Sparks, steering::Steering,
};
use crate::labels::Labels;

/// Draws Snake, and steers it with the arrow keys, WASD, a gamepad or swipes.
///
/// The player's own snake comes from the predicted state, so that it answers at once. Rivals and
/// apples come from the confirmed state, so that they never flicker.
#[derive(Debug, Default)]
pub struct SnakeView {
    advice: Advice,
    apples: Apples,
    foresight: Foresight,
    own: OwnSnake,
    rivals: Rivals,
    sounds: Sounds,
    sparks: Sparks,
    steering: Steering,
}

impl View<Snake> for SnakeView {
    const GOAL: &str = "Eat apples to be the longest snake";
    const SCORE: &str = "Length";
    const SHELL: Shell = crate::SHELL;
    const KEYS: &[Hint] = &[
        Hint::new("↑ ← ↓ → or W A S D", "steer"),
        Hint::new("Swipe", "anywhere to steer").on(Device::Touch),
        Hint::new("Stick or ↑ ← ↓ →", "steer").on(Device::Gamepad),
    ];
    const READS: &[Device] = &[Device::Touch];

    fn draw(
        &mut self,
        Frame { scene, sight, area, elapsed_s, clock_s, effects, jumped, camera, banner, .. }: Frame<Snake>,
    ) {
        if jumped {
            *self = Self { steering: std::mem::take(&mut self.steering), ..Self::default() };
        }
        let game = sight.confirmed.after;
        let mut figures = self.rivals.follow(sight, elapsed_s);
        // The player's own snake comes last, and so lies on top.
        figures.extend(self.own.follow(sight, elapsed_s));
        self.apples.follow(sight, elapsed_s);
        let effects = self.foresight.follow(sight, effects);
        self.sparks.follow(game, &effects, elapsed_s);
        let shot = camera::shoot(camera, game.field(), &figures, area, scene.bounds());
        self.sounds.play(scene, &effects, sight.seat, &shot);

        scene.transformed(shot.to_screen, |scene| {
            board::draw(scene, game.field(), &shot);
            for figure in &figures {
                figure.draw_glow(scene, &shot);
            }
            self.apples.draw(scene, &shot, clock_s);
            self.sparks.draw(scene, &shot);
            for figure in &figures {
                figure.draw(scene, &shot, clock_s);
            }
            if let Some(own) = figures.last().filter(|figure| figure.is_own) {
                self.own.draw_beacon(scene, own, &shot);
            }
        });
        let leader = game.leader().map(|snake| snake.seat());
        let mut labels = Labels::default();
        for figure in figures.iter().rev() {
            tags::draw(scene, figure, Some(figure.snake.seat()) == leader, &shot, &mut labels);
        }
        if let Some(banner) = banner.filter(|_| game.snakes().is_empty()) {
            title::draw(scene, Rect { height: (banner.y - area.y).max(1.0), ..area }, clock_s);
        }
        if !shot.shows_whole_field && banner.is_none() {
            board::draw_map(scene, game.field(), &figures, &shot);
        }
        self.advice.draw(scene, figures.last().filter(|figure| figure.is_own), &shot, elapsed_s);
    }

    fn input(&mut self, input: Input, controls: &mut Controls<Snake>) {
        if let Some(direction) = self.steering.turn_for(input) {
            controls.send(Command::Turn(direction));
        }
    }

    fn score(&self, sight: &Sight<Snake>) -> Option<u32> {
        Some(sight.confirmed.after.snake(sight.seat?)?.length()).filter(|length| *length > 1)
    }

    fn ranking(&self, sight: &Sight<Snake>) -> Option<Vec<Rank>> {
        let mut snakes: Vec<_> = sight.confirmed.after.snakes().iter().collect();
        crate::rank(&mut snakes, |snake| -i64::from(snake.length()));
        let ranks = snakes.into_iter();
        Some(ranks.map(|it| Rank::new(it.seat(), palette::of_player(it), it.length())).collect())
    }
}

fn centre(cell: Cell) -> Point {
    Point::from((cell.x, cell.y)) + (0.5, 0.5)
}

fn radians(direction: Direction) -> f32 {
    Point::from(direction.offset()).angle()
}

/// Rises from 0 to 1 as `progress` does, starting and ending gently.
fn ease(progress: f32) -> f32 {
    let progress = progress.clamp(0.0, 1.0);
    progress * progress * (3.0 - 2.0 * progress)
}
