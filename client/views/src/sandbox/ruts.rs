//! The marks that tracks leave on the ground.

use std::collections::VecDeque;

use tickwire_games::sandbox::Sandbox;
use tickwire_sim::Game;
use tickwire_ui::{Colour, Point, Rect, Scene, Transform};

use super::figures::Figures;

/// The distance from one print to the next.
const STEP: f32 = 12.0;
const LIFE_S: f32 = 2.5;
/// Bounds the prints of all vehicles together, so ruts get shorter in a crowd.
const MAX_PRINTS: usize = 300;

#[derive(Debug, Default)]
pub struct Ruts {
    /// Oldest first, each with its age.
    prints: VecDeque<(Transform, f32)>,
    latest: [Point; Sandbox::SEATS as usize],
}

impl Ruts {
    pub fn follow(&mut self, figures: &Figures, near: Rect, elapsed_s: f32) {
        self.prints.iter_mut().for_each(|(_, age_s)| *age_s += elapsed_s);
        for (seat, figure) in figures.vehicles().filter(|it| near.contains(it.1.at())) {
            let latest = &mut self.latest[seat.index()];
            let way = figure.at() - *latest;
            if way.length() >= STEP {
                let is_trailing = way.length() < 4.0 * STEP;
                *latest =
                    if is_trailing { *latest + way * (STEP / way.length()) } else { figure.at() };
                self.prints.push_back((Transform::at(*latest).rotated(figure.place.angle()), 0.0));
            }
        }
        while self.prints.len() > MAX_PRINTS || self.prints.front().is_some_and(|it| it.1 > LIFE_S)
        {
            self.prints.pop_front();
        }
    }

    pub fn draw(&self, scene: &mut Scene) {
        for &(place, age_s) in &self.prints {
            let colour = Colour::BLACK.faded(0.16 * (1.0 - age_s / LIFE_S));
            scene.transformed(place, |scene| {
                for y in [-19, 19] {
                    scene.rect(Rect::around((0, y), (7, 10)), colour);
                }
            });
        }
    }
}
