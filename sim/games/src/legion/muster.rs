//! Where units come from: the first garrisons, and the companies that towns raise.

use tickwire_sim::Tick;

use super::{CELL, Facing, Kind, Legion, Point, Side, Unit, World};

/// A town raises a company this often.
pub const RAISE_TICKS: Tick = 100;
/// So a town raises all that it supports in a minute.
const COMPANIES_PER_TOWN: u32 = 12;
/// Ids start again from 0 once they pass this, which takes weeks of the largest battles.
pub(super) const LAST_ID: u32 = u32::MAX - (1 << 22);

impl Legion {
    /// Shares half of the world's units between the towns.
    pub(super) fn raise_garrisons(&mut self, world: &World) {
        let mut left = world.max_units() / 2;
        for (&at, towns_left) in world.sites.iter().rev().zip((1..=world.town_count()).rev()) {
            let count = left / towns_left;
            self.raise(Side::NEUTRAL, &Kind::ALL, count, at, world);
            left -= count;
        }
    }

    /// Towns take turns to raise a company, while their side and the world have room for it.
    pub(super) fn raise_companies(&mut self, tick: Tick, world: &World) {
        for index in 0..self.towns.len() {
            let town = self.towns[index];
            if !self.is_turn_of(index, tick, RAISE_TICKS) || town.capture.is_some() {
                continue;
            }
            let (towns, share) = (self.town_counts()[town.side.index()], world.units_per_town());
            // Neutral towns only replace their losses, which leaves room for the players.
            let limit =
                if town.side == Side::NEUTRAL { towns * share / 2 } else { (towns + 1) * share };
            let room = limit.saturating_sub(self.unit_counts()[town.side.index()]);
            let count = share.div_ceil(COMPANIES_PER_TOWN).min(room).min(self.room(world));

            // A company forms anywhere in the camp, so that a waiting army does not pile up.
            let reach = (share.isqrt() / 2).cast_signed() * CELL;
            let [x, y] = [town.at.x, town.at.y].map(|it| self.rng.between(it - reach, it + reach));
            let at = world.terrain().last_open_on_line(town.at, Point::new(x, y));
            let kind = Kind::ALL[self.rng.below(3) as usize];
            self.raise(town.side, &[kind], count, at, world);
        }
    }

    /// Whether a town has its turn, of which each town has one in every `period`.
    pub(super) fn is_turn_of(&self, town: usize, tick: Tick, period: Tick) -> bool {
        tick % period == town as Tick * period / self.towns.len() as Tick
    }

    /// How many more units the world can hold.
    pub(super) fn room(&self, world: &World) -> u32 {
        u32::try_from(self.units.len()).map_or(0, |count| world.max_units().saturating_sub(count))
    }

    /// Adds units around a point, in one band for each of `kinds`. Their ids are consecutive.
    pub(super) fn raise(
        &mut self,
        side: Side,
        kinds: &[Kind],
        count: u32,
        at: Point,
        world: &World,
    ) {
        if self.next_id > LAST_ID {
            self.renumber();
        }
        let mut places = world.terrain().cells_around(at, count as usize);
        places.sort_unstable_by_key(|place| (place.y, place.x));
        for (index, place) in places.iter().enumerate() {
            let kind = kinds[index * kinds.len() / places.len()];
            let [x, y] = [place.x, place.y].map(|it| it + self.rng.between(-CELL / 8, CELL / 8));
            let (id, at, health) = (self.next_id, Point::new(x, y), kind.spec().health);
            self.units.push(Unit {
                id,
                at,
                side,
                kind,
                health,
                facing: Facing(64),
                ..Unit::default()
            });
            self.next_id += 1;
        }
    }

    fn renumber(&mut self) {
        self.next_id = 0;
        for unit in self.units.iter_mut() {
            unit.id = self.next_id;
            self.next_id += 1;
        }
    }
}
