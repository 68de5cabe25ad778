//! The one line that gives a player their first steps, and then their news.

use tickwire_games::legion::{Effect, Legion, Side};
use tickwire_ui::{Colour, Device, Frame, theme};

const NEWS_S: f32 = 4.0;

#[derive(Default)]
pub struct Advice {
    /// Advice for beginners shows until the player has taken a town.
    has_taken_a_town: bool,
    has_lost_a_town: bool,
    /// With its colour, and the seconds for which it still shows.
    news: Option<(&'static str, Colour, f32)>,
}

impl Advice {
    /// Takes a frame's effects, and returns the line for the player of `side`.
    pub fn follow(
        &mut self,
        frame: &Frame<Legion>,
        side: Side,
        has_selection: bool,
    ) -> Option<(&'static str, Colour)> {
        let aged = self.news.map(|(words, ink, left_s)| (words, ink, left_s - frame.elapsed_s));
        self.news = aged.filter(|(.., left_s)| *left_s > 0.0);
        for effect in frame.effects {
            let (words, ink) = match *effect {
                Effect::Captured { by, .. } if by == side => {
                    self.has_taken_a_town = true;
                    ("You have taken a town", theme::ACCENT)
                }
                Effect::Captured { from, .. } if from == side => {
                    self.has_lost_a_town = true;
                    ("You have lost a town", theme::DANGER)
                }
                Effect::Settled { seat, .. } if self.has_lost_a_town && side == seat.into() => {
                    ("You start again, with a new town and army", theme::WARNING)
                }
                _ => continue,
            };
            self.news = Some((words, ink, NEWS_S));
        }
        let step = match (has_selection, frame.device) {
            (false, _) => "Drag over your army to select it",
            (true, Device::Touch) => "Tap a town to attack it",
            (true, _) => "Right-click a town to attack it",
        };
        let step = (!self.has_taken_a_town).then_some((step, theme::TEXT));
        self.news.map(|(words, ink, _)| (words, ink)).or(step)
    }
}
