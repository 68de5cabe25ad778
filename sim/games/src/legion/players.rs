//! Players who come, go, and lose everything.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use tickwire_sim::{Seat, Step, Tick};

use super::{CELL, Effect, Kind, Leg, Legion, Point, Side, World};

/// A player with no town and hardly an army starts again after this many seconds.
const EXILE_SECONDS: u8 = 5;
/// A neutral town calls its strays back this often.
const RECALL_TICKS: Tick = 200;

/// A seated player.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Player {
    /// For how long they have been beaten.
    exile_seconds: u8,
}

impl Legion {
    /// Gives a player a town and an army.
    pub(super) fn settle(&mut self, seat: Seat, step: &mut Step<Self>) {
        let (world, side) = (step.assets(), Side::from(seat));
        self.players[seat.index()] = Some(Player::default());
        let home = self.choose_home(world);
        let town = &mut self.towns[home];
        let (at, former) = (town.at, town.side);
        (town.side, town.capture) = (side, None);

        // The garrison makes way, or the new army would begin inside an enemy's.
        let (army, camp) = (world.units_per_town(), world.camp_radius());
        let mut spare = 2 * army;
        self.units.retain(|unit| {
            let leaves = spare > 0 && unit.side == former && unit.at.is_within(at, camp);
            spare -= u32::from(leaves);
            !leaves
        });
        self.make_room(army, world);
        self.raise(side, &Kind::ALL, army, at, world);
        step.emit(Effect::Settled { seat, at });
    }

    /// Makes a leaver's towns and army neutral. Each unit goes to the nearest of those towns.
    pub(super) fn abandon(&mut self, seat: Seat) {
        let side = Side::from(seat);
        self.players[seat.index()] = None;
        let mut homes = self.sites_of(side);
        for town in &mut self.towns {
            town.capture = town.capture.filter(|(by, _)| *by != side && town.side != side);
            if town.side == side {
                town.side = Side::NEUTRAL;
            }
        }
        if homes.is_empty() {
            homes = self.sites_of(Side::NEUTRAL);
        }
        let mut groups = vec![Vec::new(); homes.len()];
        for (index, unit) in self.units.iter_mut().enumerate().filter(|(_, it)| it.side == side) {
            unit.halt();
            unit.side = Side::NEUTRAL;
            if let Some(home) = nearest(&homes, unit.at) {
                groups[home].push(index);
            }
        }
        for (home, group) in homes.into_iter().zip(groups) {
            self.orders.give(Side::NEUTRAL, Leg::new(home, true), &group, &mut self.units);
        }
    }

    /// Lets beaten players start again, since play is endless.
    pub(super) fn resettle(&mut self, step: &mut Step<Self>) {
        if !step.tick().is_multiple_of(20) {
            return;
        }
        for standing in self.ranking() {
            let Some(player) = &mut self.players[standing.seat.index()] else { continue };
            let remnant = step.assets().units_per_town() / 4;
            let is_beaten = standing.towns == 0 && standing.units <= remnant;
            player.exile_seconds =
                if is_beaten { player.exile_seconds.saturating_add(1) } else { 0 };
            if player.exile_seconds >= EXILE_SECONDS {
                self.settle(standing.seat, step);
            }
        }
    }

    /// Neutral units that a fight has drawn away go back to the nearest neutral town.
    pub(super) fn recall_garrisons(&mut self, tick: Tick, world: &World) {
        for index in 0..self.towns.len() {
            let town = self.towns[index];
            if town.side != Side::NEUTRAL || !self.is_turn_of(index, tick, RECALL_TICKS) {
                continue;
            }
            let homes = self.sites_of(Side::NEUTRAL);
            // When an enemy is about to take the town, everybody is called in.
            let leash = if town.capture.is_some() { 0 } else { 2 * world.camp_radius() };
            let strays = Vec::from_iter((0..self.units.len()).filter(|&index| {
                let unit = &self.units[index];
                unit.side == Side::NEUTRAL
                    && unit.slot().is_none()
                    && !unit.at.is_within(town.at, leash)
                    && unit.at.is_within(town.at, 2 * world.camp_radius() + 32 * CELL)
                    && nearest(&homes, unit.at).is_some_and(|home| homes[home] == town.at)
            }));
            self.orders.give(Side::NEUTRAL, Leg::new(town.at, true), &strays, &mut self.units);
        }
    }

    /// The index of a neutral town, or else of one of the largest player's. It is the one with the
    /// fewest players' units near it, and then the farthest from other players' towns.
    fn choose_home(&self, world: &World) -> usize {
        let giver = largest(self.town_counts());
        let settled = self.towns.iter().filter(|town| ![giver, Side::NEUTRAL].contains(&town.side));
        let settled = Vec::from_iter(settled.map(|town| town.at));
        let mut soldiers = vec![0_u32; self.towns.len()];
        // One unit in eight is enough to tell where the armies are.
        for unit in self.units.iter().step_by(8).filter(|unit| unit.side != Side::NEUTRAL) {
            let near =
                self.towns.iter().map(|it| it.at.is_within(unit.at, 2 * world.camp_radius()));
            soldiers.iter_mut().zip(near).for_each(|(count, is_near)| *count += u32::from(is_near));
        }
        let towns = self.towns.iter().enumerate().filter(|(_, town)| town.side == giver);
        let best = towns.min_by_key(|&(index, town)| {
            (soldiers[index], Reverse(settled.iter().map(|it| it.distance_squared(town.at)).min()))
        });
        best.map_or(0, |(index, _)| index)
    }

    /// Disbands the newest neutral units, or else those of the largest army, until `count` fit.
    fn make_room(&mut self, count: u32, world: &World) {
        let mut counts = self.unit_counts();
        for _ in self.room(world)..count {
            counts[largest(counts).index()] -= 1;
        }
        self.units.retain(|unit| {
            let left = &mut counts[unit.side.index()];
            left.checked_sub(1).map(|fewer| *left = fewer).is_some()
        });
    }

    fn sites_of(&self, side: Side) -> Vec<Point> {
        self.towns.iter().filter(|town| town.side == side).map(|town| town.at).collect()
    }
}

/// The side that gives something up for a newcomer: the neutral one while it has any, and then
/// the one that has most.
fn largest(counts: [u32; Side::COUNT]) -> Side {
    if counts[Side::NEUTRAL.index()] > 0 {
        return Side::NEUTRAL;
    }
    Side::all().max_by_key(|side| counts[side.index()]).unwrap_or_default()
}

/// The index of the place that is nearest to a point.
pub(super) fn nearest(places: &[Point], at: Point) -> Option<usize> {
    (0..places.len()).min_by_key(|&index| places[index].distance_squared(at))
}
