//! The other players' snakes, which come from the confirmed state.

use std::collections::BTreeMap;

use tickwire_client::Sight;
use tickwire_games::snake::{Serpent, Snake};
use tickwire_sim::Seat;

use super::{easing::Easing, figure::Figure};

#[derive(Debug, Default)]
pub struct Rivals(BTreeMap<Seat, Easing>);

impl Rivals {
    /// The rivals that are on the field, as they should look on this frame.
    pub fn follow<'a>(&mut self, sight: &Sight<'a, Snake>, elapsed_s: f32) -> Vec<Figure<'a>> {
        let mut earlier = std::mem::take(&mut self.0);
        let seats = sight.confirmed.after.snakes().iter().map(Serpent::seat);
        let figures = seats.filter(|&seat| Some(seat) != sight.seat).filter_map(|seat| {
            let mut figure = Figure::new(&sight.confirmed, seat)?;
            let mut easing = earlier.remove(&seat).unwrap_or_default();
            easing.follow(&mut figure, &sight.confirmed, false, elapsed_s);
            self.0.insert(seat, easing);
            Some(figure)
        });
        figures.collect()
    }
}
