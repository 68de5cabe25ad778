//! The units that the player has chosen, and their numbered groups.

use tickwire_games::legion::{Kind, Legion, Side, Unit};
use tickwire_sim::IdSet;
use tickwire_ui::Point;

use super::place;

pub const GROUPS: usize = 9;

/// Each list of ids is in ascending order, as the game's units are.
#[derive(Default)]
pub struct Selection {
    ids: Vec<u32>,
    groups: [Vec<u32>; GROUPS],
}

impl Selection {
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    pub fn clear(&mut self) {
        self.ids.clear();
    }

    /// Tells whether units are selected. They must be asked about in the order of their ids.
    pub fn cursor(&self) -> impl FnMut(&Unit) -> bool {
        let mut rest = &self.ids[..];
        move |unit| {
            while let [first, later @ ..] = rest
                && *first < unit.id
            {
                rest = later;
            }
            rest.first() == Some(&unit.id)
        }
    }

    pub fn units<'a>(&'a self, game: &'a Legion) -> impl Iterator<Item = &'a Unit> {
        let (mut is_selected, count) = (self.cursor(), self.ids.len());
        game.units().iter().filter(move |unit| is_selected(unit)).take(count)
    }

    /// Selects those of a side's units that are wanted: instead of the present ones, or as well.
    pub fn select(
        &mut self,
        game: &Legion,
        side: Side,
        adds: bool,
        wanted: &dyn Fn(&Unit) -> bool,
    ) {
        let mut is_selected = self.cursor();
        let own = game.units().iter().filter(|unit| unit.side == side);
        let chosen = own.filter(move |unit| (adds && is_selected(unit)) || wanted(unit));
        self.ids = chosen.map(|unit| unit.id).collect();
    }

    /// Forgets the dead.
    pub fn prune(&mut self, game: &Legion, side: Side) {
        if !self.is_empty() {
            self.select(game, side, true, &|_| false);
        }
    }

    pub fn store(&mut self, group: usize) {
        self.groups[group].clone_from(&self.ids);
    }

    pub fn recall(&mut self, group: usize, game: &Legion, side: Side) {
        self.ids.clone_from(&self.groups[group]);
        self.prune(game, side);
    }

    /// The units for a command, if there are any.
    pub fn id_set(&self, game: &Legion) -> Option<IdSet> {
        Some(game.id_set(self.cursor())).filter(|set| !set.is_empty())
    }

    /// How many there are of each of [`Kind::ALL`].
    pub fn counts(&self, game: &Legion) -> [u32; Kind::ALL.len()] {
        let mut counts = [0; Kind::ALL.len()];
        self.units(game).for_each(|unit| counts[unit.kind as usize] += 1);
        counts
    }

    /// The unit that is nearest to the middle of them all.
    pub fn leader<'a>(&'a self, game: &'a Legion) -> Option<&'a Unit> {
        let sum = self.units(game).fold(Point::ZERO, |sum, unit| sum + place(unit.at));
        let middle = super::point(sum / self.ids.len().max(1) as f32);
        self.units(game).min_by_key(|unit| unit.at.distance_squared(middle))
    }
}
