//! What never changes during a match.

use serde::Serialize;
use tickwire_sim::Rng;
use tickwire_sim::geometry::{Bounds, Circle, Fixed, Vec2};

use super::{Class, Island};

/// A ship's centre stays this far inside the world. It exceeds every radius, and is the same for
/// all classes so that a refit never shifts a ship.
const EDGE: i32 = 32;

/// The square that a battle is fought in: the assets of both games.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct World {
    side: i32,
    classes: &'static [Class],
    islands: Vec<Island>,
    scenery_seed: u64,
}

impl World {
    /// A world with nothing in it. `classes` must not be empty.
    pub(crate) fn open(side: i32, classes: &'static [Class], rng: &mut Rng) -> Self {
        Self { side, classes, islands: Vec::new(), scenery_seed: rng.next_u64() }
    }

    pub(crate) fn with_islands(self, rng: &mut Rng) -> Self {
        Self { islands: Island::scatter(self.side, rng), ..self }
    }

    /// The length of each side.
    pub fn side(&self) -> i32 {
        self.side
    }

    /// All of it, from the origin at the top left.
    pub fn bounds(&self) -> Bounds {
        self.inset(0)
    }

    /// The classes that players can have, in the order of their keys. A newcomer has the first.
    pub fn classes(&self) -> &'static [Class] {
        self.classes
    }

    /// Its land. Space has none.
    pub fn islands(&self) -> &[Island] {
        &self.islands
    }

    /// A number for a view to scatter stars, waves or trees by, the same on every client.
    pub fn scenery_seed(&self) -> u64 {
        self.scenery_seed
    }

    /// A lobe of an island that `circle` touches, if there is one.
    pub fn land_under(&self, circle: Circle) -> Option<Circle> {
        self.lobes_near(circle.bounds()).find(|lobe| lobe.overlaps(circle))
    }

    /// How far through `motion`, from 0 to 1, `circle` first touches land.
    #[inline]
    pub fn landfall(&self, circle: Circle, motion: Vec2) -> Option<Fixed> {
        // Every shot asks on every tick, and in Space the answer should cost nothing.
        if self.islands.is_empty() { None } else { self.first_coast(circle, motion) }
    }

    fn first_coast(&self, circle: Circle, motion: Vec2) -> Option<Fixed> {
        let lobes = self.lobes_near(circle.swept_bounds(motion));
        lobes.filter_map(|lobe| circle.sweep(motion, lobe, Vec2::ZERO)).min()
    }

    pub(super) fn centre(&self) -> Vec2 {
        Vec2::int(self.side / 2, self.side / 2)
    }

    /// Where a ship's centre can be.
    pub(super) fn fairway(&self) -> Bounds {
        self.inset(EDGE)
    }

    pub(super) fn inset(&self, margin: i32) -> Bounds {
        Bounds::new(Vec2::int(margin, margin), Vec2::int(self.side - margin, self.side - margin))
    }

    fn lobes_near(&self, area: Bounds) -> impl Iterator<Item = Circle> {
        let near = self.islands.iter().filter(move |island| island.bounds().overlaps(area));
        near.flat_map(Island::lobes).copied()
    }
}
