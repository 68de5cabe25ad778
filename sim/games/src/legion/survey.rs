//! What a bot knows: the forces around each town.

use super::players::nearest;
use super::{Action, CELL, Legion, Point, Side, Unit, World};

/// Units are counted in square blocks this wide, so that only blocks need a nearest town.
const BLOCK: i32 = 12 * CELL;

/// The land that is nearer to one town than to any other.
#[derive(Clone, Default)]
pub(super) struct District {
    pub town: Point,
    pub is_held: bool,
    pub is_being_taken: bool,
    /// The bot's units that are in it and on their way to no other.
    pub own: u32,
    /// Those of them that have nothing to do.
    pub idle: u32,
    /// The bot's units that are on their way to it from elsewhere.
    pub coming: u32,
    pub enemies: u32,
    /// Where the enemy stands who is nearest to the town.
    pub enemy_front: Point,
}

impl District {
    pub fn is_threatened(&self, units_per_town: u32) -> bool {
        self.is_being_taken || self.enemies > units_per_town / 8
    }
}

pub(super) struct Survey {
    pub districts: Vec<District>,
    columns: i32,
    /// The index of each block's district.
    blocks: Vec<usize>,
}

impl Survey {
    pub fn new(game: &Legion, side: Side, world: &World) -> Self {
        let terrain = world.terrain();
        let [columns, rows] = [terrain.width(), terrain.height()].map(|it| it * CELL / BLOCK + 1);
        let middle = |it| it * BLOCK + BLOCK / 2;
        let blocks =
            (0..rows * columns).map(|it| Point::new(middle(it % columns), middle(it / columns)));
        let blocks = blocks.map(|at| nearest(&world.sites, at).unwrap_or(0)).collect();
        let districts = game.towns().iter().map(|town| District {
            town: town.at,
            is_held: town.side == side,
            is_being_taken: town.side == side && town.capture.is_some(),
            ..District::default()
        });
        let mut survey = Self { districts: districts.collect(), columns, blocks };
        game.units().iter().for_each(|unit| survey.count(game, side, unit));
        survey
    }

    /// The district that a unit is in, unless it is on its way to another.
    pub fn station(&self, game: &Legion, unit: &Unit) -> Option<usize> {
        Some(self.district_of(unit.at)).filter(|&here| self.destination(game, unit) == here)
    }

    fn destination(&self, game: &Legion, unit: &Unit) -> usize {
        self.district_of(game.route(unit).last().map_or(unit.at, |leg| leg.to))
    }

    fn district_of(&self, at: Point) -> usize {
        self.blocks[(at.y / BLOCK * self.columns + at.x / BLOCK).cast_unsigned() as usize]
    }

    fn count(&mut self, game: &Legion, side: Side, unit: &Unit) {
        let here = self.district_of(unit.at);
        if unit.side != side {
            let district = &mut self.districts[here];
            let distance = |at| district.town.distance_squared(at);
            if district.enemies == 0 || distance(unit.at) < distance(district.enemy_front) {
                district.enemy_front = unit.at;
            }
            district.enemies += 1;
            return;
        }
        let goal = self.destination(game, unit);
        let district = &mut self.districts[goal];
        if goal == here {
            district.own += 1;
            district.idle += u32::from(unit.action == Action::Idle);
        } else {
            district.coming += 1;
        }
    }
}
